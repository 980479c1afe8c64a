//! Works out which memory a transfer or a mapping accesses, and checks that each range fits its object.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    state::{
        handle_types::{MEMORY, QUEUE},
        memory::{AccessMode, Image, MemoryAccess, MemoryState, RegionAccess, is_sub_buffer},
        region::Region,
    },
};
use clbind::{
    layer::description::{Extent, Layout, ParameterId, Range},
    sys::*,
};
use clbind_observe::{Object, handle_type};
use clbind_report::rules::*;
use std::sync::Arc;

/// The memory that the call's command reads, writes or maps. Kernel arguments are left to `launch`.
pub fn accesses(checked: &CheckedCall<'_>) -> Vec<MemoryAccess> {
    let (effects, mut accesses) = (checked.call.command.effects, Vec::new());
    let mapped = effects.maps.as_ref().map(|mapping| {
        let writes = checked.call.words[mapping.flags.position]
            & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)
            != 0;
        (&mapping.range, if writes { AccessMode::Writes } else { AccessMode::Reads })
    });
    let [reads, writes] =
        [(effects.reads, AccessMode::Reads), (effects.writes, AccessMode::Writes)]
            .map(|(ranges, mode)| ranges.iter().map(move |range| (range, mode)));
    for (range, mode) in reads.chain(writes).chain(mapped) {
        match range.extent {
            Extent::Indirect | Extent::Each { .. } => {}
            Extent::Whole => {
                let mode = if mode == AccessMode::Writes { AccessMode::MayWrite } else { mode };
                let objects = checked.objects_at(range.memory.position);
                for object in objects.filter(|object| object.key.0 == MEMORY) {
                    accesses.push(MemoryAccess::within(&checked.checker.driver, object, mode));
                }
            }
            _ if checked.has_error() => {}
            _ => accesses.extend(access_of(checked, range, mode)),
        }
    }
    if let [source, destination] = &accesses[..] {
        check_copy(checked, source, destination);
    }
    accesses
}

fn access_of(checked: &CheckedCall<'_>, range: &Range, mode: AccessMode) -> Option<MemoryAccess> {
    let exact = |memory, region| {
        Some(MemoryAccess { memory, extent: RegionAccess { region, mode, is_exact: true } })
    };
    if handle_type(checked.call.command, range.memory.position) != Some(MEMORY) {
        let region = in_bytes(checked, range)?.moved(checked.call.words[range.memory.position]);
        let allocation = checked.checker.host().allocation_at(region.start);
        if let Some(allocation) = &allocation {
            let base = allocation.key.1;
            fits(checked, allocation, region.start - base, region.end() - base, None)?;
        }
        return exact(allocation, region);
    }
    let (object, is_of_pixels) =
        (checked.object(range.memory.position)?, matches!(range.extent, Extent::Pixels { .. }));
    let memory = MemoryState::of(&checked.checker.driver, object);
    let wanted = if is_of_pixels { "image" } else { "buffer" };
    if object.kind != wanted {
        let message = format!(
            "`{}` is {object}, and the command is for {wanted}s",
            checked.name(range.memory.position)
        );
        checked.fail(WRONG_MEMORY_KIND, CL_INVALID_MEM_OBJECT, message);
        return None;
    }
    if let Extent::Pixels { origin, region, .. } = range.extent {
        let image = memory.image.as_ref()?;
        let region = in_pixels(checked, object, image, origin.position, region.position)?;
        return exact(Some(object.clone()), region);
    }
    let region = in_bytes(checked, range)?;
    fits(checked, object, region.start, region.end(), Some(CL_INVALID_VALUE))?;
    check_alignment(checked, object);
    exact(Some(object.clone()), region.moved(memory.offset))
}

/// Reports a range of bytes that goes beyond `object`. Returns Some if it is known to fit.
fn fits(
    checked: &CheckedCall<'_>,
    object: &Object,
    start: u64,
    end: u64,
    status: Option<i32>,
) -> Option<()> {
    let size = object.size?;
    if end > size {
        let message =
            format!("the command uses bytes {start} to {end} of {object}, which has {size}");
        checked.report(Finding { status, ..Finding::new(OUT_OF_RANGE, message) });
    }
    (end <= size).then_some(())
}

/// Checks a sub-buffer's alignment for the queue's device, since it may suit only some devices of its context.
pub fn check_alignment(checked: &CheckedCall<'_>, object: &Arc<Object>) {
    let driver = &checked.checker.driver;
    if is_sub_buffer(object) && driver.devices(object).is_some_and(|devices| devices.all.len() > 1)
    {
        checked.first(QUEUE).into_iter().for_each(|queue| {
            super::creation::check_origin(checked, queue, MemoryState::of(driver, object).offset)
        });
    }
}

fn triple(checked: &CheckedCall<'_>, position: usize) -> Option<[u64; 3]> {
    checked.numbers(position).first_chunk().copied()
}

fn region_size(checked: &CheckedCall<'_>, position: usize) -> Option<[u64; 3]> {
    let size = triple(checked, position)?;
    if size.contains(&0) {
        let message = format!(
            "`{}` is {size:?}; a dimension that is not used must be 1",
            checked.name(position)
        );
        checked.fail(EMPTY_REGION, CL_INVALID_VALUE, message);
    }
    (!size.contains(&0)).then_some(size)
}

fn in_pixels(
    checked: &CheckedCall<'_>,
    object: &Object,
    image: &Image,
    origin: usize,
    region: usize,
) -> Option<Region> {
    let (origin, size) =
        (triple(checked, origin).filter(|_| !image.has_levels)?, region_size(checked, region)?);
    if (0..3).any(|at| origin[at].saturating_add(size[at]) > image.size[at]) {
        let message = format!(
            "the command uses {size:?} pixels from {origin:?} of {object}, which has {:?}",
            image.size
        );
        checked.fail(OUT_OF_RANGE, CL_INVALID_VALUE, message);
        return None;
    }
    Some(Region::rectangular(0, origin, size, [image.size[0], image.size[0] * image.size[1]]))
}

fn in_bytes(checked: &CheckedCall<'_>, range: &Range) -> Option<Region> {
    let words = checked.call.words;
    let image_at = |position| {
        MemoryState::of(&checked.checker.driver, checked.object(position)?).image.as_ref()
    };
    match range.extent {
        Extent::Bytes { offset, size, .. } => Some(Region::contiguous(
            offset.map_or(0, |offset| words[offset.position]),
            words[size.position],
        )),
        Extent::Rectangle { origin, layout, .. } => {
            let size = region_size(checked, layout.region.position)?;
            let origin = triple(checked, origin.position)?;
            Some(Region::rectangular(0, origin, size, pitches(checked, layout, size, None)?))
        }
        Extent::HostPixels { image, layout, .. } => {
            let (image, [width, rows, slices]) =
                (image_at(image.position)?, region_size(checked, layout.region.position)?);
            // Each image of such an array is one row, and they are a slice apart.
            let (rows, slices) =
                if image.ty == CL_MEM_OBJECT_IMAGE1D_ARRAY { (1, rows) } else { (rows, slices) };
            let size = [width.saturating_mul(image.pixel?), rows, slices];
            Some(Region::rectangular(0, [0; 3], size, pitches(checked, layout, size, Some(image))?))
        }
        Extent::PackedPixels { image, offset, region, .. } => Some(Region::contiguous(
            words[offset.position],
            region_size(checked, region.position)?
                .into_iter()
                .fold(image_at(image.position)?.pixel?, u64::saturating_mul),
        )),
        Extent::Whole | Extent::Indirect | Extent::Each { .. } | Extent::Pixels { .. } => None,
    }
}

/// The row and slice pitches, with defaults for those that are zero. A bad one is reported, and gives None.
fn pitches(
    checked: &CheckedCall<'_>,
    layout: Layout,
    [width, rows, _]: [u64; 3],
    image: Option<&Image>,
) -> Option<[u64; 2]> {
    let [given_row, given_slice] = [layout.row_pitch, layout.slice_pitch]
        .map(|position| checked.call.words[position.position]);
    let row = if given_row == 0 { width } else { given_row };
    let packed = row.saturating_mul(rows);
    let is_flat = image
        .is_some_and(|image| [CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D].contains(&image.ty));
    let (ParameterId { position, .. }, problem) = match given_slice {
        _ if row < width => (layout.row_pitch, format!("a row has {width} bytes")),
        0 => return Some([row, packed]),
        _ if is_flat => (layout.slice_pitch, "must be 0 for an image without slices".to_owned()),
        slice if slice < packed => (layout.slice_pitch, format!("a slice has {packed} bytes")),
        slice if image.is_none() && slice % row != 0 => {
            (layout.slice_pitch, format!("must be a multiple of the row pitch, {row}"))
        }
        slice => return Some([row, slice]),
    };
    let (name, given) = (checked.name(position), checked.call.words[position]);
    let message = format!("`{name}` is {given}, but {problem}");
    checked.fail(BAD_PITCH, CL_INVALID_VALUE, message);
    None
}

fn check_copy(checked: &CheckedCall<'_>, source: &MemoryAccess, destination: &MemoryAccess) {
    let is_copy = source.extent.is_exact && destination.extent.is_exact;
    if is_copy
        && source.shares_storage(destination)
        && source.extent.region.overlaps(&destination.extent.region)
    {
        let [from, to] = [source, destination].map(|access| {
            format!("{} to {}", access.extent.region.start, access.extent.region.end())
        });
        let message = format!(
            "the source, {}, and the destination, {}, overlap: they lie from {from} and from {to}",
            source.name(),
            destination.name()
        );
        checked.fail(COPY_OVERLAP, CL_MEM_COPY_OVERLAP, message);
    }
    let format = |access: &MemoryAccess| {
        let memory = MemoryState::of(&checked.checker.driver, access.memory.as_ref()?);
        Some(memory.image.as_ref()?.format)
    };
    if is_copy && format(source).zip(format(destination)).is_some_and(|(one, other)| one != other) {
        let message =
            format!("{} and {} have different formats", source.name(), destination.name());
        checked.fail(FORMAT_MISMATCH, CL_IMAGE_FORMAT_MISMATCH, message);
    }
}
