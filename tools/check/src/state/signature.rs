//! Finds out the names and the types of a kernel's parameters.

use super::{driver::Driver, handle_types::PROGRAM, source::Source, type_sizes::TypeSizes};
use clbind::sys::*;
use clbind_observe::Object;
use std::{collections::BTreeMap, sync::Arc};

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
    /// A plain value, with its size if we know that.
    Value(Option<u64>),
}

/// One parameter of a kernel.
#[derive(Clone)]
pub struct Parameter {
    /// As in the source, such as `global float *y`.
    pub declaration: String,
    pub kind: ParameterKind,
    /// The name of its type, without qualifiers.
    ty: String,
    /// Whether it points into the address space `constant`.
    pub is_constant: bool,
}

/// The parameters of a kernel, in order.
pub type Signature = Arc<[Parameter]>;

/// What our own builds of a program's source have told.
#[derive(Default)]
pub struct FromCopies {
    /// By the kernel's name. A driver need only describe parameters if the build had `-cl-kernel-arg-info`.
    signatures: Option<BTreeMap<String, Signature>>,
    sizes: TypeSizes,
}

/// The signature of a kernel. None if it comes from a binary without that information, or is built in. A built-in
/// kernel's extension says what it takes: Intel's take an accelerator for a `sampler_t`.
pub fn of(driver: &Driver, kernel: &Object, known: &mut FromCopies) -> Option<Signature> {
    let program = kernel.ancestor(PROGRAM);
    if program.is_some_and(|program| program.creator == "clCreateProgramWithBuiltInKernels") {
        return None;
    }
    let told = from_driver(driver, kernel.key.1);
    let is_unsized = |parameter: &Parameter| parameter.kind == ParameterKind::Value(None);
    let source = || Source::of(driver, program?);
    let signature = told.or_else(|| from_second_build(&source()?, kernel.name.as_ref()?, known))?;
    let Some(source) = signature.iter().any(is_unsized).then(source).flatten() else {
        return Some(signature);
    };
    let types = signature.iter().filter(|own| is_unsized(own)).map(|own| &*own.ty);
    known.sizes.find(&source, types);
    let mut sized = signature.to_vec();
    for parameter in sized.iter_mut().filter(|own| is_unsized(own)) {
        parameter.kind = ParameterKind::Value(known.sizes.of(&parameter.ty));
    }
    Some(sized.into())
}

fn from_second_build(
    source: &Source<'_>,
    kernel: &str,
    known: &mut FromCopies,
) -> Option<Signature> {
    let build = || source.build_copy("", |kernel| from_driver(source.driver, kernel));
    known.signatures.get_or_insert_with(build).get(kernel).cloned()
}

/// The signature that `clGetKernelArgInfo` reports, if it does.
fn from_driver(driver: &Driver, kernel: u64) -> Option<Signature> {
    (0..driver.kernel(kernel, CL_KERNEL_NUM_ARGS).number() as u32)
        .map(|index| parameter(driver, kernel, index))
        .collect()
}

fn parameter(driver: &Driver, kernel: u64, index: u32) -> Option<Parameter> {
    let ask = |key| driver.parameter(kernel, index, key);
    let ty = Some(ask(CL_KERNEL_ARG_TYPE_NAME).text()).filter(|ty| !ty.is_empty())?;
    let name = ask(CL_KERNEL_ARG_NAME).text();
    let [space, access] = [CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_QUALIFIER]
        .map(|key| ask(key).number() as u32);
    let qualifiers = ask(CL_KERNEL_ARG_TYPE_QUALIFIER).number();
    let is_const = qualifiers & CL_KERNEL_ARG_TYPE_CONST != 0;
    let (image, is_pointer) = (ParameterKind::Image(image_type(&ty), access), ty.ends_with('*'));
    let (before, kind) = match space {
        _ if qualifiers & CL_KERNEL_ARG_TYPE_PIPE != 0 => ("pipe ", ParameterKind::Pipe),
        _ if access == CL_KERNEL_ARG_ACCESS_READ_ONLY && !is_pointer => ("read_only ", image),
        _ if access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && !is_pointer => ("write_only ", image),
        _ if access == CL_KERNEL_ARG_ACCESS_READ_WRITE && !is_pointer => ("read_write ", image),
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
        is_constant: space == CL_KERNEL_ARG_ADDRESS_CONSTANT,
        ty,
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
