//! Changes the calls that make or free memory, so that it has red zones.
//!
//! The program gets the middle of some larger memory. So kernels and transfers need no change. Only sub-buffers and
//! frees do, and the queries in `replies`.

use super::buffers::{self, Backing, Request};
use crate::{
    checked_call::CheckedCall,
    state::{
        attachments::Attachment,
        driver::{Driver, raw},
        locks::locked,
        memory::PLAIN_FLAGS,
        red_zones::{RedZones, Storage, memory_object},
        zone_bytes::{ZONE, ZoneBytes},
    },
};
use clbind::{implement::created, sys::*};
use clbind_observe::{Object, Returned};
use std::{cell::Cell, sync::Arc};

/// How a call must change because of red zones. Each `usize` is the position of a parameter.
pub enum Padding {
    /// `positions` are those of the flags, the size, the host pointer and the status.
    NewBuffer { front: u64, positions: [usize; 4], backing: Backing, made: Cell<Option<RedZones>> },
    NewAllocation {
        front: u64,
        size: usize,
        storage: fn(u64) -> Storage,
        made: Cell<Option<RedZones>>,
    },
    /// A sub-buffer is made from the larger buffer, since the program's is one itself.
    SubBuffer { whole: u64, region: cl_buffer_region },
    /// The driver gets the starts of the larger allocations, in an array if the command takes one.
    Free { position: usize, addresses: Vec<usize>, is_array: bool, freed: Vec<Arc<Object>> },
}

impl Padding {
    /// None if the call needs no change. `freed` has the allocations that it frees.
    pub fn of(checked: &CheckedCall<'_>, freed: &[Arc<Object>]) -> Option<Self> {
        match checked.call.command.name {
            "clCreateSubBuffer" => sub_buffer(checked),
            _ if !freed.is_empty() => free(checked, freed),
            _ if checked.has_error() || checked.word("properties") != 0 => None,
            "clCreateBuffer"
            | "clCreateBufferWithProperties"
            | "clCreateBufferWithPropertiesINTEL" => new_buffer(checked),
            "clSVMAlloc" => new_allocation(checked, Storage::Svm),
            // A call that bypasses us might free the address that we have moved.
            "clDeviceMemAllocINTEL" | "clHostMemAllocINTEL" | "clSharedMemAllocINTEL"
                if checked.checker.bypass.is_ruled_out() =>
            {
                new_allocation(checked, Storage::Usm)
            }
            _ => None,
        }
    }

    /// # Safety
    ///
    /// `words` and `pass_on` must belong to the call that `of` was given.
    pub unsafe fn make(
        &self,
        driver: &Driver,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let with = |changes: &[(usize, u64)]| {
            let mut words = words.to_vec();
            changes.iter().for_each(|(position, word)| words[*position] = *word);
            pass_on(&words)
        };
        match *self {
            Self::NewBuffer {
                front,
                positions: [flags, size, host, status],
                ref backing,
                ref made,
            } => {
                let reuse = || backing.reuse(driver, words[flags], words[size], front);
                if let Some((buffer, zones)) = (words[host] == 0).then(reuse).flatten() {
                    made.set(Some(zones));
                    // SAFETY: this is the program's `errcode_ret`, which the driver would have written too.
                    return unsafe { created(Ok(buffer), raw(words[status]).cast()) };
                }
                // The program's own buffer comes first, for the driver's status and its reply for the flags.
                let asked @ 1.. = pass_on(words) else { return 0 };
                let reported_flags = driver.memory(asked, CL_MEM_FLAGS).number();
                let request = Request {
                    flags: words[flags],
                    reported_flags,
                    size: words[size],
                    contents: words[host],
                    front,
                };
                let create = |own_flags, own_size, address| {
                    with(&[(flags, own_flags), (size, own_size), (host, address), (status, 0)])
                };
                // SAFETY: the driver has just read the contents.
                let Some((buffer, zones)) = (unsafe { request.make(driver, backing, &create) })
                else {
                    return asked;
                };
                made.set(Some(zones));
                // SAFETY: the program gets the other buffer, so this reference is ours.
                _ = unsafe { driver.cl.release_mem_object(memory_object(asked)) };
                buffer
            }
            Self::NewAllocation { front, size, storage, ref made } => {
                match with(&[(size, front + words[size] + ZONE)]) {
                    0 => pass_on(words),
                    whole => {
                        let bytes = ZoneBytes::new();
                        made.set(Some(RedZones::new(storage(whole), front, words[size], 0, bytes)));
                        whole + front
                    }
                }
            }
            Self::SubBuffer { whole, ref region } => {
                with(&[(0, whole), (3, (&raw const *region).expose_provenance() as u64)])
            }
            Self::Free { position, ref addresses, is_array, .. } => {
                let word =
                    if is_array { addresses.as_ptr().expose_provenance() } else { addresses[0] };
                with(&[(position, word as u64)])
            }
        }
    }

    pub fn after(&self, checked: &CheckedCall<'_>, returned: Returned) {
        match self {
            Self::NewBuffer { made, .. } | Self::NewAllocation { made, .. } => {
                if let Some((zones, object)) = made.take().zip(checked.created().pop()) {
                    RedZones::get_or_attach(&object, || zones);
                }
            }
            Self::SubBuffer { .. } if returned.has_succeeded => {
                if let Some(buffer) = checked.object(0) {
                    buffers::keep_alive(&checked.checker.driver, buffer, returned.result);
                }
            }
            Self::Free { freed, .. } if !returned.has_succeeded => {
                let zones = freed.iter().filter_map(|allocation| RedZones::attached_to(allocation));
                zones.for_each(|zones| locked(&zones.life).is_held = true);
            }
            Self::SubBuffer { .. } | Self::Free { .. } => {}
        }
    }
}

/// How many bytes go before new memory of the call's context. None if that can have no red zones: between several
/// devices, a driver may move the larger memory as a whole while the program uses it.
fn front(checked: &CheckedCall<'_>) -> Option<u64> {
    let driver = &checked.checker.driver;
    let devices = driver.devices(checked.object(0)?)?;
    let [device] = devices.all[..] else { return None };
    (devices.version >= Some((1, 2)) && !devices.have("cl_khr_unified_svm")).then_some(())?;
    let alignment = driver.device(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN).number() / 8;
    let front = ZONE.max(alignment).max(checked.word("alignment"));
    checked.word("size").checked_add(front + ZONE).and(Some(front))
}

fn new_buffer(checked: &CheckedCall<'_>) -> Option<Padding> {
    // With `CL_MEM_USE_HOST_PTR` the memory is the program's own.
    (checked.word("flags") & !(PLAIN_FLAGS | CL_MEM_COPY_HOST_PTR) == 0).then_some(())?;
    let front = front(checked)?;
    let position = |name| checked.call.position(name);
    let positions =
        [position("flags")?, position("size")?, position("host_ptr")?, checked.status_place()?];
    let backing = Backing::of(&checked.checker.driver, checked.object(0)?, front).clone();
    Some(Padding::NewBuffer { front, positions, backing, made: Cell::new(None) })
}

fn new_allocation(checked: &CheckedCall<'_>, storage: fn(u64) -> Storage) -> Option<Padding> {
    let front = front(checked)?;
    let size = checked.call.position("size")?;
    Some(Padding::NewAllocation { front, size, storage, made: Cell::new(None) })
}

fn sub_buffer(checked: &CheckedCall<'_>) -> Option<Padding> {
    let zones = RedZones::attached_to(checked.object(0)?)?;
    let Storage::Buffer(whole) = zones.whole else { return None };
    let [origin, size] = checked.sub_buffer_region()?;
    // A region that the driver would refuse must not fit because of the zone after it.
    let beyond = if origin.saturating_add(size) > zones.size { zones.front } else { 0 };
    let origin = origin.saturating_add(zones.front + beyond) as usize;
    Some(Padding::SubBuffer { whole, region: cl_buffer_region { origin, size: size as usize } })
}

fn free(checked: &CheckedCall<'_>, freed: &[Arc<Object>]) -> Option<Padding> {
    freed.iter().find(|allocation| RedZones::attached_to(allocation).is_some())?;
    freed.iter().for_each(|allocation| buffers::release(allocation));
    let position = checked.call.command.effects.frees?.pointer.position;
    let is_array = checked.call.command.parameters[position].is_followed;
    let given = if is_array {
        checked.numbers(position).to_vec()
    } else {
        vec![checked.call.words[position]]
    };
    let start = |address: u64| {
        let allocation = freed.iter().find(|own| own.key.1 == address);
        let zones = allocation.and_then(|own| RedZones::attached_to(own));
        (address - zones.map_or(0, |zones| zones.front)) as usize
    };
    let addresses = given.into_iter().map(start).collect();
    Some(Padding::Free { position, addresses, is_array, freed: freed.to_vec() })
}
