//! Finds out from a command's description which kernel it runs at which sizes, or how many bytes it transfers.

use crate::{
    programs,
    state::{Profiler, Work},
};
use clbind::{
    core_api::info,
    layer::description::{Command, Extent, Range},
    sys::{cl_command_queue, cl_kernel, cl_mem},
};
use clbind_observe::{Object, handle_type, memory};
use clbind_report::journal::Details;
use std::{array, slice, sync::atomic::Ordering::Relaxed};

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
            self.observer.objects().get(key).cloned()
        });
        if let Some(kernel) = kernel.filter(|kernel| kernel.name.is_some()) {
            // SAFETY: the call has succeeded with this kernel.
            let details = unsafe { self.launch_details(command, words, &kernel) };
            return Work::Kernel(kernel, details);
        }
        // SAFETY: the call has succeeded, and the range is one of its command's.
        let bytes = ranges(command).find_map(|range| unsafe { self.bytes(range, words) });
        Work::Transfer { command: command.name, bytes: bytes.unwrap_or(0) }
    }

    /// The program, the sizes and the preferred multiple of a launch.
    ///
    /// # Safety
    ///
    /// The same as for `work`, and `kernel` must be that of the call.
    unsafe fn launch_details(&self, command: &Command, words: &[u64], kernel: &Object) -> Details {
        let dimensions = command.parameters.iter().position(|own| own.name == "work_dim");
        let sizes = |after: usize| {
            let Some(at) = dimensions.filter(|at| words[at + after] != 0) else { return [0; 3] };
            let (first, count) = (memory::pointer(words[at + after]).cast(), words[at] as usize);
            // SAFETY: the call has succeeded, so the array has `work_dim` sizes.
            let sizes: &[usize] = unsafe { slice::from_raw_parts(first, count) };
            array::from_fn(|index| sizes.get(index).map_or(0, |size| *size as u64))
        };
        // It is asked of the device of the kernel's first launch.
        // SAFETY: the call has succeeded, so its queue and its kernel are alive.
        let ask = || unsafe {
            let queue = cl_command_queue::from_raw(memory::pointer(words[0]).cast());
            let handle = cl_kernel::from_raw(memory::pointer(kernel.key.1).cast());
            let device = self.cl.get_command_queue_info(queue, info::QueueDevice).ok();
            let key = info::KernelPreferredWorkGroupSizeMultiple;
            self.cl.get_kernel_work_group_info(handle, device, key).unwrap_or(0) as u64
        };
        let program = kernel.parent.as_ref();
        Details {
            program: program.map_or(0, |program| programs::identity(program).load(Relaxed)),
            global: if dimensions.is_some() { sizes(2) } else { [1, 0, 0] },
            local: sizes(3),
            preferred_multiple: *kernel.get_or_attach(0, ask),
            ..Details::default()
        }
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
