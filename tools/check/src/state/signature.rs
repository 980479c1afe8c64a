//! Finds out the names and the types of a kernel's parameters.

use super::{
    attachments::Attachment,
    driver::{Driver, raw},
    handle_types::CONTEXT,
    locks::locked,
};
use clbind::sys::*;
use clbind_observe::Object;
use std::{
    collections::BTreeMap,
    ffi::CString,
    ptr::null_mut,
    sync::{Arc, Mutex},
};

/// The kind of argument that a kernel's parameter takes.
#[derive(Clone, Copy, PartialEq)]
pub enum ParameterKind {
    Buffer {
        is_const: bool,
    },
    /// An image, with its type if we know that, and its access qualifier.
    Image(Option<u32>, u32),
    Pipe,
    Local,
    Sampler,
    Queue,
    /// A plain value, with its size unless the program has defined its type.
    Value(Option<u64>),
}

/// One parameter of a kernel.
pub struct Parameter {
    /// As in the source, such as `global float *y`.
    pub declaration: String,
    pub kind: ParameterKind,
}

/// The parameters of a kernel, in order.
pub type Signature = Arc<[Parameter]>;

/// The kernels' signatures from our own build of a program's source, with the options that the program's build had.
///
/// A driver need only describe parameters if the build had `-cl-kernel-arg-info`. The program's own build must not
/// change, so we build a copy with that option.
#[derive(Default)]
struct SecondBuild(Mutex<Option<(String, BTreeMap<String, Signature>)>>);

impl Attachment for SecondBuild {}

/// The signature of a kernel. None if it comes from a binary without that information, or is built in. A built-in
/// kernel's extension says what it takes: Intel's take an accelerator for a `sampler_t`.
pub fn of(driver: &Driver, kernel: &Object) -> Option<Signature> {
    if kernel
        .parent
        .as_ref()
        .is_some_and(|program| program.creator == "clCreateProgramWithBuiltInKernels")
    {
        return None;
    }
    if let Some(signature) = from_driver(driver, kernel.key.1) {
        return Some(signature);
    }
    let program =
        kernel.parent.as_ref().filter(|program| program.creator == "clCreateProgramWithSource")?;
    let device = *driver.program(program.key.1, CL_PROGRAM_DEVICES).words().first()?;
    let options = driver.build(program.key.1, device, CL_PROGRAM_BUILD_OPTIONS).text();
    let mut second = locked(&SecondBuild::get_or_attach(program, SecondBuild::default).0);
    if second.as_ref().is_none_or(|(built_with, _)| *built_with != options) {
        let kernels = build_again(driver, program, device, &options).unwrap_or_default();
        *second = Some((options, kernels));
    }
    second.as_ref()?.1.get(kernel.name.as_ref()?).cloned()
}

fn build_again(
    driver: &Driver,
    program: &Object,
    device: u64,
    options: &str,
) -> Option<BTreeMap<String, Signature>> {
    let (cl, context) = (&driver.cl, cl_context::from_raw(raw(program.ancestor(CONTEXT)?.key.1)));
    let (source, options) = (
        driver.program(program.key.1, CL_PROGRAM_SOURCE).0,
        CString::new(format!("{options} -w -cl-kernel-arg-info")).ok()?,
    );
    // SAFETY: the kernel keeps its program and its context alive, and what is made here is released here.
    unsafe {
        let copy = cl.create_program_with_source(context, &[source.strip_suffix(b"\0")?]).ok()?;
        let built = cl.build_program(
            copy,
            &[cl_device_id::from_raw(raw(device))],
            Some(&options),
            None,
            null_mut(),
        );
        let mut signatures = BTreeMap::new();
        for kernel in built.and_then(|()| cl.create_kernels_in_program(copy)).unwrap_or_default() {
            let handle = kernel.as_raw().expose_provenance() as u64;
            signatures.extend(from_driver(driver, handle).map(|signature| {
                (driver.kernel(handle, CL_KERNEL_FUNCTION_NAME).text(), signature)
            }));
            _ = cl.release_kernel(kernel);
        }
        _ = cl.release_program(copy);
        Some(signatures)
    }
}

/// The signature that `clGetKernelArgInfo` reports, if it does.
fn from_driver(driver: &Driver, kernel: u64) -> Option<Signature> {
    (0..driver.kernel(kernel, CL_KERNEL_NUM_ARGS).number() as u32)
        .map(|index| parameter(driver, kernel, index))
        .collect()
}

fn parameter(driver: &Driver, kernel: u64, index: u32) -> Option<Parameter> {
    let ask = |key| driver.parameter(kernel, index, key);
    let (ty, name) = (
        Some(ask(CL_KERNEL_ARG_TYPE_NAME).text()).filter(|ty| !ty.is_empty())?,
        ask(CL_KERNEL_ARG_NAME).text(),
    );
    let [space, access] = [CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_QUALIFIER]
        .map(|key| ask(key).number() as u32);
    let qualifiers = ask(CL_KERNEL_ARG_TYPE_QUALIFIER).number();
    let is_const = qualifiers & CL_KERNEL_ARG_TYPE_CONST != 0;
    let (before, kind) = match space {
        _ if qualifiers & CL_KERNEL_ARG_TYPE_PIPE != 0 => ("pipe ", ParameterKind::Pipe),
        _ if access == CL_KERNEL_ARG_ACCESS_READ_ONLY && !ty.ends_with('*') => {
            ("read_only ", ParameterKind::Image(image_type(&ty), access))
        }
        _ if access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && !ty.ends_with('*') => {
            ("write_only ", ParameterKind::Image(image_type(&ty), access))
        }
        _ if access == CL_KERNEL_ARG_ACCESS_READ_WRITE && !ty.ends_with('*') => {
            ("read_write ", ParameterKind::Image(image_type(&ty), access))
        }
        _ if ty == "sampler_t" => ("", ParameterKind::Sampler),
        _ if ty == "queue_t" => ("", ParameterKind::Queue),
        CL_KERNEL_ARG_ADDRESS_LOCAL => ("local ", ParameterKind::Local),
        CL_KERNEL_ARG_ADDRESS_CONSTANT => ("constant ", ParameterKind::Buffer { is_const: true }),
        CL_KERNEL_ARG_ADDRESS_GLOBAL => {
            (if is_const { "global const " } else { "global " }, ParameterKind::Buffer { is_const })
        }
        _ => ("", ParameterKind::Value(size_of_type(&ty))),
    };
    let stars = &ty[ty.trim_end_matches('*').len()..];
    Some(Parameter {
        declaration: format!("{before}{} {stars}{name}", ty.trim_end_matches(['*', ' ']))
            .escape_debug()
            .to_string(),
        kind,
    })
}

fn image_type(name: &str) -> Option<u32> {
    Some(match name {
        "image1d_t" => CL_MEM_OBJECT_IMAGE1D,
        "image1d_array_t" => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        "image1d_buffer_t" => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        "image2d_t" => CL_MEM_OBJECT_IMAGE2D,
        "image2d_array_t" => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        "image3d_t" => CL_MEM_OBJECT_IMAGE3D,
        _ => return None,
    })
}

/// The size of a built-in scalar or vector type. A vector of three is as large as one of four.
fn size_of_type(name: &str) -> Option<u64> {
    let element = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let size = match element {
        "char" | "uchar" => 1,
        "short" | "ushort" | "half" => 2,
        "int" | "uint" | "float" => 4,
        "long" | "ulong" | "double" => 8,
        _ => return None,
    };
    let lanes = [("", 1), ("2", 2), ("3", 4), ("4", 4), ("8", 8), ("16", 16)];
    lanes
        .into_iter()
        .find(|(suffix, _)| *suffix == &name[element.len()..])
        .map(|(_, lanes)| size * lanes)
}
