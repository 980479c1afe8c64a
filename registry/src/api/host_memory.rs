//! Checks the roles for host memory, such as the pointer of a transfer, whose size follows from other parameters.

use super::fitting::Fitting;
use crate::{
    c::StringResult,
    facts::{
        references::ParameterId,
        role::{ImageShape, Layout, Null, Role},
    },
};

/// A parameter, or why the overlay's name for it does not fit.
type Id<'a> = StringResult<ParameterId<'a>>;

fn number<'a>(fitting: &mut Fitting<'a>, name: &str) -> Id<'a> {
    Ok(fitting
        .rely_on(fitting.typed(name, "size_t")?, "a plain value", |role| *role == Role::Value))
}

pub fn triple<'a>(fitting: &mut Fitting<'a>, name: &str) -> Id<'a> {
    let is_triple =
        |role: &Role<'_>| *role == Role::Array { length: 3, max_length: None, nullable: false };
    Ok(fitting.rely_on(fitting.typed(name, "const size_t *")?, "an array of 3", is_triple))
}

pub fn boolean<'a>(fitting: &mut Fitting<'a>, name: &str) -> Id<'a> {
    Ok(fitting
        .rely_on(fitting.typed(name, "cl_bool")?, "a `cl_bool`", |role| *role == Role::Boolean))
}

pub fn memory_object<'a>(fitting: &mut Fitting<'a>, name: &str) -> Id<'a> {
    let is_required = |role: &Role<'_>| *role == Role::Handle { null: Null::Invalid };
    Ok(fitting.rely_on(fitting.typed(name, "cl_mem")?, "a required handle", is_required))
}

fn reference<'a>(fitting: &mut Fitting<'a>, name: &str, ty: &str) -> Id<'a> {
    let is_required = |role: &Role<'_>| *role == Role::Reference { nullable: false };
    Ok(fitting.rely_on(fitting.typed(name, ty)?, "a required reference", is_required))
}

pub fn layout<'a>(
    fitting: &mut Fitting<'a>,
    [region, row_pitch, slice_pitch]: [&str; 3],
) -> StringResult<Layout<'a>> {
    Ok(Layout {
        region: triple(fitting, region)?,
        row_pitch: number(fitting, row_pitch)?,
        slice_pitch: number(fitting, slice_pitch)?,
    })
}

/// Checks that `id` can be the host pointer of a new memory object, and gives the parameter `flags` its role.
pub fn flags<'a>(fitting: &mut Fitting<'a>, id: ParameterId<'a>, flags: &str) -> Id<'a> {
    fitting.expect(id, fitting.untyped(id)?, "a `void *` without `const`")?;
    fitting.claim(flags, "cl_mem_flags", Role::MemoryFlags)
}

pub fn image<'a>(
    fitting: &mut Fitting<'a>,
    id: ParameterId<'a>,
    flags_name: &str,
    format: &str,
    shape: &[String],
) -> StringResult<Role<'a>> {
    let dimensions = match shape {
        [descriptor] => ImageShape::Described {
            descriptor: reference(fitting, descriptor, "const cl_image_desc *")?,
        },
        [width, height, row_pitch] => ImageShape::Flat {
            width: number(fitting, width)?,
            height: number(fitting, height)?,
            row_pitch: number(fitting, row_pitch)?,
        },
        [width, height, depth, row_pitch, slice_pitch] => ImageShape::Solid {
            width: number(fitting, width)?,
            height: number(fitting, height)?,
            depth: number(fitting, depth)?,
            row_pitch: number(fitting, row_pitch)?,
            slice_pitch: number(fitting, slice_pitch)?,
        },
        _ => return Err("`shape` names one, three or five parameters".into()),
    };
    let format = reference(fitting, format, "const cl_image_format *")?;
    Ok(Role::HostImage { flags: flags(fitting, id, flags_name)?, format, dimensions })
}
