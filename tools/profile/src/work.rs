//! Finds out from a command's description whether it runs a kernel, or how many bytes it transfers.

use crate::state::{Profiler, Work};
use clbind::{
    core_api::info,
    layer::description::{Command, Extent, Range},
    sys::cl_mem,
};
use clbind_observe::{handle_type, memory};

fn ranges(command: &Command) -> impl Iterator<Item = &Range<'static>> {
    let effects = command.effects;
    effects
        .reads
        .iter()
        .chain(effects.writes)
        .chain(effects.uses)
        .chain(effects.maps.iter().map(|mapping| &mapping.range))
}

/// Whether a command is worth timing. A marker, a barrier or a semaphore's wait takes no time on the device.
pub fn is_work(command: &Command) -> bool {
    ranges(command).next().is_some() || command.effects.unmaps.is_some()
}

impl Profiler {
    /// What the command that a call has just enqueued does.
    ///
    /// # Safety
    ///
    /// The call must have succeeded with these `words`, which shows that they are valid.
    pub unsafe fn work(&self, command: &'static Command, words: &[u64]) -> Work {
        let indirect = ranges(command).find(|range| range.extent == Extent::Indirect);
        let kernel = indirect.and_then(|range| {
            let key = (handle_type(command, range.memory.position)?, words[range.memory.position]);
            self.observer.objects().find(key).map(|(object, _)| object.clone())
        });
        if let Some(kernel) = kernel.filter(|kernel| kernel.name.is_some()) {
            return Work::Kernel(kernel);
        }
        // SAFETY: the call has succeeded, and the range is one of its command's.
        let bytes = ranges(command).find_map(|range| unsafe { self.bytes(range, words) });
        Work::Transfer { command: command.name, bytes: bytes.unwrap_or(0) }
    }

    /// The size of `range` in bytes, if the arguments tell it.
    ///
    /// # Safety
    ///
    /// The same as for `work`, and `range` must be one of that command's.
    unsafe fn bytes(&self, range: &Range, words: &[u64]) -> Option<u64> {
        let volume = |region: usize| {
            // SAFETY: the call has succeeded, so its region is an array of three sizes.
            let sizes = unsafe { memory::readable(words[region], 3 * size_of::<usize>()) };
            sizes.chunks_exact(size_of::<usize>()).map(memory::word).fold(1, u64::saturating_mul)
        };
        match range.extent {
            Extent::Bytes { size, .. } => Some(words[size.position]),
            Extent::Rectangle { layout, .. } => Some(volume(layout.region.position)),
            Extent::Pixels { region, .. } => {
                let image = cl_mem::from_raw(memory::pointer(words[range.memory.position]).cast());
                // SAFETY: the call has just succeeded with this image.
                let pixel =
                    unsafe { self.cl.get_image_info(image, info::ImageElementSize) }.ok()?;
                Some(volume(region.position).saturating_mul(pixel as u64))
            }
            Extent::Whole
            | Extent::Indirect
            | Extent::Each { .. }
            | Extent::HostPixels { .. }
            | Extent::PackedPixels { .. } => None,
        }
    }
}
