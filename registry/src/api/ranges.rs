//! Checks a range of memory in a command's effects against its parameters, and resolves the names in it.

use super::{call::Parameter, fitting::Fitting};
use crate::{
    c::StringResult,
    facts::{
        effects::{Extent, Range},
        role::{Layout, Role},
    },
    overlay::RangeEntry,
};

pub fn fit<'a>(
    fitting: &Fitting<'a>,
    roles: &[Parameter<'a>],
    entry: &RangeEntry,
) -> StringResult<Range<'a>> {
    let RangeEntry {
        memory,
        offset,
        size,
        sizes,
        zero_is_whole,
        origin,
        region,
        pitches,
        pixels_of,
    } = entry;
    if *zero_is_whole && sizes.is_none() {
        return Err("`zero_is_whole` goes with `sizes`".into());
    }
    let number = |name: &String| fitting.typed(name, "size_t");
    let numbers = |name: &String| fitting.typed(name, "const size_t *");
    let (memory, model) = (fitting.find(memory)?, fitting.model);
    let handle = model.handle_name(fitting.ty(memory));
    fitting.expect(memory, handle.is_some() || fitting.pointer(memory).is_ok(), "memory")?;
    let extent = match (offset, size, sizes, origin, region, pitches, pixels_of) {
        (None, None, None, None, None, None, None) => match handle {
            Some("cl_mem") => Extent::Whole,
            Some(_) => Extent::Indirect,
            None => roles.get(memory.position).map_or(Extent::Whole, |own| of_host(&own.role)),
        },
        (_, Some(size), None, None, None, None, None) => {
            Extent::Bytes { offset: offset.as_ref().map(number).transpose()?, size: number(size)? }
        }
        (None, None, Some(sizes), None, None, None, None) => {
            Extent::Each { sizes: numbers(sizes)?, zero_is_whole: *zero_is_whole }
        }
        (None, None, None, Some(origin), Some(region), Some([row, slice]), None) => {
            let (row_pitch, slice_pitch) = (number(row)?, number(slice)?);
            let layout = Layout { region: numbers(region)?, row_pitch, slice_pitch };
            Extent::Rectangle { origin: numbers(origin)?, layout }
        }
        (None, None, None, Some(origin), Some(region), None, None) => {
            Extent::Pixels { origin: numbers(origin)?, region: numbers(region)? }
        }
        (Some(offset), None, None, None, Some(region), None, Some(image)) => Extent::PackedPixels {
            image: fitting.typed(image, "cl_mem")?,
            offset: number(offset)?,
            region: numbers(region)?,
        },
        _ => {
            return Err(format!("the fields of the range of `{}` do not go together", memory.name));
        }
    };
    Ok(Range { memory, extent })
}

/// The extent of host memory, which its role already states.
fn of_host<'a>(role: &Role<'a>) -> Extent<'a> {
    match *role {
        Role::Bytes { count, .. } => Extent::Bytes { offset: None, size: count },
        Role::Rectangle { origin, layout, .. } => Extent::Rectangle { origin, layout },
        Role::Pixels { image, layout, .. } => Extent::HostPixels { image, layout },
        _ => Extent::Whole,
    }
}
