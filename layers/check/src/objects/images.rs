//! New images.

use super::{creation, memory::dimensions};
use crate::{
    driver::raw,
    every_command::{belonging, handles, values},
    notes::{Life, MEMORY},
    visit::Visit,
};
use clbind::{names, sys::*};
use clbind_observe::Object;
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// The struct that the parameter `name` points to.
fn given<T: Copy>(visit: &Visit<'_>, name: &str) -> Option<T> {
    let bytes =
        visit.bytes(visit.call.position(name)?).filter(|bytes| bytes.len() == size_of::<T>())?;
    // SAFETY: both structs have only numbers and a handle.
    Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
}

pub fn check(visit: &Visit<'_>) -> Option<()> {
    // An imported image may take its size and its format from elsewhere.
    let context = visit.object(0).filter(|_| values::properties(visit).is_empty())?;
    let (ty, sizes, row_pitch, source) = match visit.call.position("image_desc") {
        Some(_) => {
            let own: cl_image_desc = given(visit, "image_desc")?;
            let sizes = [own.image_width, own.image_height, own.image_depth, own.image_array_size]
                .map(|size| size as u64);
            (
                own.image_type,
                sizes,
                own.image_row_pitch as u64,
                own.mem_object.as_raw().addr() as u64,
            )
        }
        None => {
            let ty = if visit.call.position("image_depth").is_some() {
                CL_MEM_OBJECT_IMAGE3D
            } else {
                CL_MEM_OBJECT_IMAGE2D
            };
            (
                ty,
                ["image_width", "image_height", "image_depth", ""].map(|name| visit.word(name)),
                visit.word("image_row_pitch"),
                0,
            )
        }
    };
    check_size(visit, context, ty, dimensions(ty, sizes))?;
    if source != 0 {
        let source = handles::find(
            visit,
            (MEMORY, source),
            &|| "`mem_object`".to_owned(),
            CL_INVALID_IMAGE_DESCRIPTOR,
        )?;
        Life::of(&source).may_live_on.store(true, Relaxed);
        belonging::check_context(visit, context, &source, CL_INVALID_IMAGE_DESCRIPTOR);
        creation::check_rights(visit, &source);
    } else if row_pitch != 0 && visit.word("host_ptr") == 0 {
        let status = if visit.call.position("image_desc").is_some() {
            CL_INVALID_IMAGE_DESCRIPTOR
        } else {
            CL_INVALID_IMAGE_SIZE
        };
        visit.fail(
            BAD_PITCH,
            status,
            format!("the row pitch is {row_pitch}, but must be 0 without a host pointer"),
        );
    }
    check_format(visit, context, ty, given(visit, "image_format")?)
}

fn check_size(visit: &Visit<'_>, context: &Object, ty: u32, size: [u64; 3]) -> Option<()> {
    let (width, height, length) =
        (CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    let limits: &[u32] = match ty {
        CL_MEM_OBJECT_IMAGE1D => &[width],
        CL_MEM_OBJECT_IMAGE1D_BUFFER => &[CL_DEVICE_IMAGE_MAX_BUFFER_SIZE],
        CL_MEM_OBJECT_IMAGE1D_ARRAY => &[width, length],
        CL_MEM_OBJECT_IMAGE2D => &[width, height],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => &[width, height, length],
        CL_MEM_OBJECT_IMAGE3D => &[
            CL_DEVICE_IMAGE3D_MAX_WIDTH,
            CL_DEVICE_IMAGE3D_MAX_HEIGHT,
            CL_DEVICE_IMAGE3D_MAX_DEPTH,
        ],
        _ => return None,
    };
    for (own, key) in size.into_iter().zip(limits) {
        let most = visit.check.driver.most(context, *key)?;
        if own == 0 || own > most {
            let limit = if own == 0 {
                "none may be 0".to_owned()
            } else {
                format!("{} is {most}", names::cl_device_info(*key))
            };
            visit.fail(
                IMAGE_SIZE,
                CL_INVALID_IMAGE_SIZE,
                format!("the image's dimensions are {:?}, and {limit}", &size[..limits.len()]),
            );
            return None;
        }
    }
    Some(())
}

/// A format that we do not know may be a vendor's, which need not be listed.
fn check_format(
    visit: &Visit<'_>,
    context: &Arc<Object>,
    ty: u32,
    format: cl_image_format,
) -> Option<()> {
    let (order, data) = (
        names::cl_channel_order(format.image_channel_order),
        names::cl_channel_type(format.image_channel_data_type),
    );
    let (context, cl) = (cl_context::from_raw(raw(context.key.1)), &visit.check.driver.cl);
    let listed = [CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE]
        .map(|flags| unsafe { cl.get_supported_image_formats(context, flags, ty) }.ok());
    let is_core = format.image_channel_order <= CL_ABGR && order.is_known() && data.is_known();
    if is_core
        && listed
            .iter()
            .all(|formats| formats.as_ref().is_some_and(|formats| !formats.contains(&format)))
    {
        visit.fail(
            IMAGE_FORMAT,
            CL_IMAGE_FORMAT_NOT_SUPPORTED,
            format!(
                "no device supports {order} with {data} for a {}",
                names::cl_mem_object_type(ty)
            ),
        );
    }
    Some(())
}
