//! The launch of a typed kernel.

extern crate alloc;

use super::{
    checked::Checked,
    error::{Reason, Result},
    event_lists::{Events, each},
    kernel::{Null, Settable},
    kernel_pool::PooledKernel,
    object::{Category, Object},
    parameter::ArgumentType,
    typed_memory::Global,
};
use crate::{
    core_api,
    owned::{Device, Event, Queue, info},
    sys,
};
use alloc::vec::Vec;

/// A kernel that has its arguments. It can be launched any number of times, and keeps them alive until it is dropped.
#[derive(Debug)]
#[must_use = "the kernel does not run until it is launched"]
pub struct Launch<'a> {
    pub(crate) instance: PooledKernel,
    arguments: u32,
    pub(crate) offset: Sizes,
    local: Sizes,
    rounds_up: bool,
    pub(crate) events: Vec<&'a Event>,
}

/// A work size or an offset: up to three numbers, and how many of them count. With none, it is not set.
#[derive(Debug, Default)]
pub(crate) struct Sizes([usize; 3], usize);

impl Sizes {
    fn new<const N: usize>(sizes: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 3, "a range has one to three dimensions") };
        Self(core::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(0)), N)
    }

    #[inline]
    pub fn get(&self) -> Option<&[usize]> {
        (self.1 > 0).then(|| &self.0[..self.1])
    }
}

impl<'a> Launch<'a> {
    #[inline]
    pub(crate) fn new(instance: PooledKernel) -> Self {
        let (offset, local) = Default::default();
        Self { instance, arguments: 0, offset, local, rounds_up: false, events: Vec::new() }
    }

    /// Sets the next argument. A module of typed kernels calls it.
    ///
    /// # Safety
    ///
    /// `value` must have the type of the next parameter.
    #[doc(hidden)]
    pub unsafe fn set(&mut self, value: impl Settable) -> Result<()> {
        let (index, kernel) = (self.arguments, &mut self.instance.kernel);
        match value.argument_type() {
            // A pipe's type does not tell the size of its packets.
            ArgumentType::Pipe(_) => kernel.set_arg(index, value),
            // SAFETY: the caller ensures that `value` has the type of this parameter.
            _ => unsafe { kernel.set_arg_unchecked(index, value) },
        }?;
        self.arguments += 1;
        Ok(())
    }

    /// The same for a pointer to `T`.
    ///
    /// # Safety
    ///
    /// The next parameter must be such a pointer, in global or constant memory.
    #[doc(hidden)]
    pub unsafe fn set_memory<T, G: Global<T>>(&mut self, value: G) -> Result<()> {
        // SAFETY: the caller ensures that the parameter is a pointer, which may be null.
        let Some(memory) = value.memory() else { return unsafe { self.set(Null) } };
        if let Some(object) = memory.object().filter(|_| align_of::<T>() > G::ALIGNMENT) {
            let is_aligned = host_address(object)? % align_of::<T>() == 0;
            let call = Checked::new("clSetKernelArg", object);
            call.require(is_aligned, "value", Reason::Misaligned)?;
        }
        let is_kept = memory.object().is_some_and(|it| {
            it.shared.faults.kernel_keeps_arguments && it.handle_type.category == Category::Memory
        });
        if is_kept {
            self.instance.buffers.push(self.arguments);
        }
        // SAFETY: the caller ensures that the parameter is a pointer to `T`, which is what `G` stands for.
        unsafe { self.set(memory) }
    }

    /// The first global ID in each dimension, if that is not zero.
    pub fn offset<const N: usize>(self, offset: [usize; N]) -> Self {
        Self { offset: Sizes::new(offset), ..self }
    }

    /// The size of a work-group. Without it, that is the kernel's `reqd_work_group_size`, or else the driver's choice.
    pub fn local<const N: usize>(self, size: [usize; N]) -> Self {
        Self { local: Sizes::new(size), ..self }
    }

    /// The events that the launch waits for.
    pub fn after(self, events: &'a (impl Events + ?Sized)) -> Self {
        Self { events: each(events).collect(), ..self }
    }

    /// Rounds the size of each range up to whole work-groups, if [`local`](Self::local) or the kernel gives their size.
    /// The kernel must then pass over the further work-items.
    #[inline]
    pub fn round_up(self) -> Self {
        Self { rounds_up: true, ..self }
    }

    /// The most work-items that a work-group of this kernel can have on `device`.
    #[inline]
    pub fn max_work_group_size(&self, device: &Device) -> Result<usize> {
        self.instance.kernel.work_group_info(Some(device), info::KernelWorkGroupSize)
    }

    /// The global and the local work size of a launch over `size`.
    pub(crate) fn sizes<const N: usize>(
        &self,
        command: &'static str,
        mut size: [usize; N],
    ) -> Result<([usize; N], Option<&[usize]>)> {
        const { assert!(N >= 1 && N <= 3, "a range has one to three dimensions") };
        let required = &self.instance.pool.required;
        let local = self.local.get().or((required[0] > 0).then(|| &required[..N]));
        let groups = local.filter(|_| self.rounds_up).unwrap_or_default();
        for (size, group) in size.iter_mut().zip(groups) {
            match size.checked_next_multiple_of(*group.max(&1)) {
                Some(rounded) => *size = rounded,
                None => return Reason::TooLarge.refuse(command, "size"),
            }
        }
        Ok((size, local))
    }

    /// Enqueues the kernel over a range of one to three dimensions.
    ///
    /// # Safety
    ///
    /// The duties of [`Queue::enqueue_nd_range_kernel`] hold. Above all, the kernel must stay within its memory.
    pub unsafe fn launch<const N: usize>(&self, queue: &Queue, size: [usize; N]) -> Result<Event> {
        let offset = self.offset.get();
        let (size, local) = self.sizes("clEnqueueNDRangeKernel", size)?;
        // SAFETY: the caller takes on the duties of this call.
        unsafe {
            queue.enqueue_nd_range_kernel(&self.instance.kernel, offset, &size, local, &self.events)
        }
    }
}

/// The address of an allocation, or of the host memory that a buffer uses. For any other buffer it is 0, which counts
/// as aligned for every type.
#[inline]
fn host_address(memory: &Object) -> Result<usize> {
    let (raw, key) = (sys::cl_mem::from_raw(memory.raw), core_api::info::MemHostPtr);
    match memory.handle_type.category {
        // SAFETY: `memory` holds a reference to the buffer.
        Category::Memory => Ok(unsafe { memory.core().get_mem_object_info(raw, key) }?.addr()),
        _ => Ok(memory.raw.addr()),
    }
}
