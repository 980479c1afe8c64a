//! Checks the calls that create or map images.

use super::creation;
use crate::{
    checked_call::CheckedCall,
    every_command::{compatibility, handles, values},
    order::never_written,
    state::{
        attachments::Lifecycle,
        driver::raw,
        handle_types::MEMORY,
        memory::{MemoryState, dimensions, is_core},
    },
};
use clbind::{names, sys::*};
use clbind_observe::Object;
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// A copy of the struct that the parameter `name` points to. `T` must be valid for any bytes.
fn given<T: Copy>(checked: &CheckedCall<'_>, name: &str) -> Option<T> {
    let bytes = checked
        .bytes(checked.call.position(name)?)
        .filter(|bytes| bytes.len() == size_of::<T>())?;
    // SAFETY: `bytes` has the size of `T`, which is `cl_image_desc` or `cl_image_format`. Any bytes are valid for
    // those.
    Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
}

/// The image that a call asks for, whether through a `cl_image_desc` or the separate parameters of OpenCL 1.1.
struct ImageRequest {
    ty: u32,
    size: [u64; 3],
    pitches: [u64; 2],
    /// The handle of the buffer or image whose memory it shares, or 0.
    source: u64,
    /// The status for a wrong pitch.
    if_bad_pitch: i32,
}

fn requested_image(checked: &CheckedCall<'_>) -> Option<ImageRequest> {
    if checked.call.position("image_desc").is_none() {
        let is_deep = checked.call.position("image_depth").is_some();
        let ty = if is_deep { CL_MEM_OBJECT_IMAGE3D } else { CL_MEM_OBJECT_IMAGE2D };
        let [width, height, depth] =
            ["image_width", "image_height", "image_depth"].map(|name| checked.word(name));
        return Some(ImageRequest {
            ty,
            size: dimensions(ty, [width, height, depth, 0]),
            pitches: ["image_row_pitch", "image_slice_pitch"].map(|name| checked.word(name)),
            source: 0,
            if_bad_pitch: CL_INVALID_IMAGE_SIZE,
        });
    }
    let own: cl_image_desc = given(checked, "image_desc")?;
    let sizes = [own.image_width, own.image_height, own.image_depth, own.image_array_size];
    Some(ImageRequest {
        ty: own.image_type,
        size: dimensions(own.image_type, sizes.map(|size| size as u64)),
        pitches: [own.image_row_pitch, own.image_slice_pitch].map(|pitch| pitch as u64),
        source: own.mem_object.as_raw().addr() as u64,
        if_bad_pitch: CL_INVALID_IMAGE_DESCRIPTOR,
    })
}

pub fn check(checked: &CheckedCall<'_>) -> Option<()> {
    // An imported image may take its size and its format from elsewhere.
    let context = checked.object(0).filter(|_| values::properties(checked).is_empty())?;
    let (request, format) = (requested_image(checked)?, given(checked, "image_format")?);
    let what = || "`mem_object`".to_owned();
    let source = match request.source {
        0 => None,
        handle => {
            Some(handles::find(checked, (MEMORY, handle), &what, CL_INVALID_IMAGE_DESCRIPTOR)?)
        }
    };
    // An extension's format has limits of its own, and a plane takes its size from its image.
    let is_plain = is_core(&format) && source.as_ref().is_none_or(|source| source.kind != "image");
    if is_plain {
        check_size(checked, context, request.ty, request.size)?;
        check_format(checked, context, request.ty, format);
    }
    if let Some(source) = source {
        Lifecycle::of(&source).may_live_on.store(true, Relaxed);
        never_written::give_up(&source);
        compatibility::check_context(checked, context, &source, CL_INVALID_IMAGE_DESCRIPTOR);
        creation::check_inherited_access(checked, &source);
        check_source(checked, context, &request, is_plain.then_some(&format)?, &source);
    } else if is_plain && request.pitches != [0; 2] && !checked.has_error() {
        let problem = pitch_problem(checked, context, &request, &format)?;
        checked.fail(BAD_PITCH, request.if_bad_pitch, problem);
    }
    Some(())
}

fn check_source(
    checked: &CheckedCall<'_>,
    context: &Object,
    request: &ImageRequest,
    format: &cl_image_format,
    source: &Object,
) -> Option<()> {
    let size = source.size.filter(|_| source.kind == "buffer" && !checked.has_error())?;
    let [width, rows, slices] = request.size;
    let row = request.pitches[0].max(width * checked.checker.driver.pixel_size(context, format)?);
    let needed = row.saturating_mul(rows * slices);
    if needed > size {
        let message = format!("the image needs {needed} bytes of {source}, which has {size}");
        checked.fail(OUT_OF_RANGE, CL_INVALID_IMAGE_DESCRIPTOR, message);
    }
    Some(())
}

pub fn check_mapping(checked: &CheckedCall<'_>) -> Option<()> {
    let (position, object) = (checked.call.position("image_slice_pitch")?, checked.first(MEMORY)?);
    let image = MemoryState::of(&checked.checker.driver, object).image.as_ref()?;
    if rows_of_a_slice(image.ty, image.size[1]).is_some() && checked.call.words[position] == 0 {
        let message = format!("`image_slice_pitch` is null, and {object} has slices");
        checked.fail(NULL_POINTER, CL_INVALID_VALUE, message);
    }
    Some(())
}

/// How many rows one slice has. None for a type of image that has no slices.
fn rows_of_a_slice(ty: u32, height: u64) -> Option<u64> {
    match ty {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => Some(1),
        CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D => Some(height),
        _ => None,
    }
}

fn pitch_problem(
    checked: &CheckedCall<'_>,
    context: &Object,
    request: &ImageRequest,
    format: &cl_image_format,
) -> Option<String> {
    let ([given_row, slice], [width, height, _]) = (request.pitches, request.size);
    let rows = rows_of_a_slice(request.ty, height);
    if checked.word("host_ptr") == 0 {
        return Some(format!(
            "the pitches are {given_row} and {slice}, but must be 0 without a host pointer"
        ));
    }
    let pixel = checked.checker.driver.pixel_size(context, format)?;
    let row = if given_row == 0 { width * pixel } else { given_row };
    if row < width * pixel || row % pixel != 0 {
        return Some(format!(
            "the row pitch is {row}, and a row has {width} pixels of {pixel} bytes"
        ));
    }
    let rows = rows.filter(|rows| slice != 0 && (slice / row < *rows || slice % row != 0))?;
    Some(format!(
        "the slice pitch is {slice}, and must be a multiple of the row pitch, {row}, that holds {rows} rows"
    ))
}

fn check_size(checked: &CheckedCall<'_>, context: &Object, ty: u32, size: [u64; 3]) -> Option<()> {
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
        let most = checked.checker.driver.most(context, *key)?;
        if own == 0 || own > most {
            let limit = if own == 0 {
                "none may be 0".to_owned()
            } else {
                format!("{} is {most}", names::cl_device_info(*key))
            };
            let message =
                format!("the image's dimensions are {:?}, and {limit}", &size[..limits.len()]);
            checked.fail(IMAGE_SIZE, CL_INVALID_IMAGE_SIZE, message);
            return None;
        }
    }
    Some(())
}

/// Reports a format that is supported for no kind of access. Each kind is queried, since the list of formats depends on
/// the flags.
fn check_format(
    checked: &CheckedCall<'_>,
    context: &Arc<Object>,
    ty: u32,
    format: cl_image_format,
) {
    let order = names::cl_channel_order(format.image_channel_order);
    let data = names::cl_channel_type(format.image_channel_data_type);
    let (context, cl) = (cl_context::from_raw(raw(context.key.1)), &checked.checker.driver.cl);
    let lacks = |flags| {
        // SAFETY: the context is one of the call's live objects.
        unsafe { cl.get_supported_image_formats(context, flags, ty) }
            .is_ok_and(|formats| !formats.contains(&format))
    };
    let core = [CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE];
    let immutable = Some(checked.word("flags") & CL_MEM_IMMUTABLE_EXT).filter(|flags| *flags != 0);
    if core.into_iter().chain(immutable).all(lacks) {
        let message = format!(
            "no device supports {order} with {data} for a {}",
            names::cl_mem_object_type(ty)
        );
        checked.fail(IMAGE_FORMAT, CL_IMAGE_FORMAT_NOT_SUPPORTED, message);
    }
}
