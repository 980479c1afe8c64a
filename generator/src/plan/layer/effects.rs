//! Handles and each command's effects, in the terms of `support/layers/effects.rs`.

use super::datum::{
    Datum::{self, Path, Struct},
    fields,
};
use clbind_registry::{
    Model,
    api::{
        Allocation, Blocking, Effects, Extent, Fence, Freeing, Handle, InfoQuery, Layout, Mapping,
        Range, ReturnedHandle, Unmapping,
    },
};

pub fn handle(model: &Model, handle: &Handle<'_>) -> Datum {
    let &Handle { name, retain, release, parent, thread_safe, .. } = handle;
    let [count_query, size_query, name_query] =
        [handle.count_query, handle.size_query, handle.name_query].map(|info_query| {
            let InfoQuery { command, key, .. } = info_query?;
            let key = u32::try_from(model.integer(key)?).ok()?;
            Some(Struct("InfoQuery", fields![command, key: Datum::Number(key.into())]))
        });
    let if_invalid = model.status_for_handle(name).and_then(|status| model.integer(status));
    let if_invalid = if_invalid.filter(|status| i32::try_from(*status).is_ok());
    Struct(
        "Handle",
        fields![
            name,
            retain,
            release,
            parent,
            thread_safe,
            count_query,
            size_query,
            name_query,
            if_invalid
        ],
    )
}

pub fn of(effects: &Effects<'_>) -> Datum {
    let &Effects {
        retains,
        releases,
        origin,
        copies,
        exclusive,
        enqueues,
        records,
        waits_for,
        flushes,
        ..
    } = effects;
    let gives = effects.gives.iter().map(|&ReturnedHandle { output, handle, is_owned, .. }| {
        Struct(
            "ReturnedHandle",
            fields![output, handle: Datum::Handle(handle.to_owned()), is_owned],
        )
    });
    let allocates = effects.allocates.map(|Allocation { size, freed_by, .. }| {
        Struct(
            "Allocation",
            fields![size, freed_by: Datum::slice(freed_by.iter().map(String::as_str))],
        )
    });
    let frees = effects.frees.map(|Freeing { pointer, unless, waits_for_users, .. }| {
        Struct("Freeing", fields![pointer, unless, waits_for_users])
    });
    let maps = effects.maps.map(|Mapping { range, flags, unmapped_by, .. }| {
        Struct("Mapping", fields![range, flags, unmapped_by])
    });
    let unmaps = effects
        .unmaps
        .map(|Unmapping { pointer, memory, .. }| Struct("Unmapping", fields![pointer, memory]));
    let fence = effects.fence.map(|fence| match fence {
        Fence::Barrier => Path("Fence::Barrier"),
        _ => Path("Fence::Marker"),
    });
    let [reads, writes, uses] = [&effects.reads, &effects.writes, &effects.uses]
        .map(|ranges| Datum::slice(ranges.iter().copied()));
    let (gives, keeps) = (Datum::slice(gives), Datum::slice(effects.keeps.iter().copied()));
    let mut all = fields![retains, releases, gives, origin, copies, keeps, exclusive];
    all.extend(fields![allocates, frees, maps, unmaps, enqueues, records, waits_for, fence]);
    all.extend(match effects.blocks {
        Blocking::Always => fields![blocks: Path("Blocking::Always")],
        Blocking::Maybe => fields![blocks: Path("Blocking::Maybe")],
        Blocking::If { flag, .. } => fields![blocks: Datum::of("Blocking::If", flag)],
        Blocking::Without { callback, .. } => {
            fields![blocks: Datum::of("Blocking::Without", callback)]
        }
        _ => Vec::new(),
    });
    all.extend(fields![flushes, reads, writes, uses]);
    Datum::changed("Effects", all, Path("Effects::NONE"))
}

impl From<Range<'_>> for Datum {
    fn from(Range { memory, extent, .. }: Range<'_>) -> Self {
        let extent = match extent {
            Extent::Indirect => Path("Extent::Indirect"),
            Extent::Bytes { offset, size, .. } => Struct("Extent::Bytes", fields![offset, size]),
            Extent::Each { sizes, zero_is_whole, .. } => {
                Struct("Extent::Each", fields![sizes, zero_is_whole])
            }
            Extent::Rectangle { origin, layout, .. } => {
                Struct("Extent::Rectangle", fields![origin, layout])
            }
            Extent::Pixels { origin, region, .. } => {
                Struct("Extent::Pixels", fields![origin, region])
            }
            Extent::HostPixels { image, layout, .. } => {
                Struct("Extent::HostPixels", fields![image, layout])
            }
            Extent::PackedPixels { image, offset, region, .. } => {
                Struct("Extent::PackedPixels", fields![image, offset, region])
            }
            _ => Path("Extent::Whole"),
        };
        Struct("Range", fields![memory, extent])
    }
}

impl From<Layout<'_>> for Datum {
    fn from(Layout { region, row_pitch, slice_pitch, .. }: Layout<'_>) -> Self {
        Struct("Layout", fields![region, row_pitch, slice_pitch])
    }
}
