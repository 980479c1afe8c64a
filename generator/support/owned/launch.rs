//! The launch of a typed kernel.

extern crate alloc;

use super::{error::Result, kernel::Argument};
use crate::owned::{Event, Kernel, Queue};
use alloc::sync::Arc;

/// A kernel that has its arguments. It can be launched any number of times.
#[derive(Debug)]
#[must_use = "the kernel does not run until it is launched"]
pub struct Launch<'a> {
    pub(crate) kernel: &'a mut Kernel,
    /// The size of work-group that it requires, or zeros.
    required: &'a [usize; 3],
    arguments: u32,
    pub(crate) offset: Sizes,
    local: Sizes,
    pub(crate) events: &'a [&'a Event],
}

/// A number for each of some dimensions, or none.
#[derive(Debug, Default)]
pub struct Sizes([usize; 3], usize);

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
    pub(crate) fn new(kernel: &'a mut Kernel, required: &'a [usize; 3]) -> Self {
        Self {
            kernel,
            required,
            arguments: 0,
            offset: Sizes::default(),
            local: Sizes::default(),
            events: &[],
        }
    }

    /// Sets the next argument. A module of typed kernels calls it.
    ///
    /// # Safety
    ///
    /// `value` must have the type of the next parameter.
    #[doc(hidden)]
    pub unsafe fn set(&mut self, value: impl Argument) -> Result<()> {
        // Nothing else sets this kernel's arguments, so the driver still has the object that it keeps.
        let kept = self.kernel.0.kept.others.get(self.arguments as usize).and_then(Option::as_ref);
        if !kept.zip(value.object()).is_some_and(|(kept, given)| Arc::ptr_eq(kept, given)) {
            self.kernel.check_packets(self.arguments, value.sort())?;
            unsafe { self.kernel.set_arg_unchecked(self.arguments, value) }?;
        }
        self.arguments += 1;
        Ok(())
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
    #[inline]
    pub fn after(self, events: &'a [&'a Event]) -> Self {
        Self { events, ..self }
    }

    /// The size of a work-group for a range of `N` dimensions.
    pub(crate) fn work_group<const N: usize>(&self) -> Option<&[usize]> {
        const { assert!(N >= 1 && N <= 3, "a range has one to three dimensions") };
        self.local.get().or((self.required[0] > 0).then(|| &self.required[..N]))
    }

    /// Enqueues the kernel over a range of one to three dimensions.
    ///
    /// # Safety
    ///
    /// The duties of [`Queue::enqueue_nd_range_kernel`] hold. Above all, the kernel must stay within its memory.
    pub unsafe fn launch<const N: usize>(&self, queue: &Queue, size: [usize; N]) -> Result<Event> {
        let (offset, local) = (self.offset.get(), self.work_group::<N>());
        unsafe { queue.enqueue_nd_range_kernel(self.kernel, offset, &size, local, self.events) }
    }
}
