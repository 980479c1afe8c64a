//! Copies memory from and to a device on a queue of the checker's own, so that nothing is added to the program's.

use super::{pinned::Pinned, waiting::wait};
use crate::state::{
    attachments::{Attachment, Slot},
    driver::{Driver, raw},
    handle_types::CONTEXT,
    locks::locked,
    memory::HOST_LIMITS,
    red_zones::{Piece, Storage, memory_object},
    threads::IS_IN_CALLBACK,
};
use clbind::{layer::Next, sys::*};
use clbind_observe::Object;
use std::{
    ffi::c_void,
    mem,
    ptr::{null, null_mut},
    sync::Mutex,
};

/// A buffer, an offset and a length.
type Range = (cl_mem, usize, usize);

/// The checker's queue beside one of the program's. It is made on first use, and released with that one.
#[derive(Default)]
struct Attached(Mutex<Option<SideQueue>>);

impl Attachment for Attached {
    const SLOT: Slot = Slot::KernelChecks;
}

/// An in-order queue, to which we hold a reference.
pub struct SideQueue {
    queue: cl_command_queue,
    context: cl_context,
    /// The functions of its platform, with those of extensions.
    next: Box<Next>,
    pinned: Option<Pinned>,
    /// False once the driver has failed to give pinned memory, and on a CPU, which copies as fast without.
    wants_pinned: bool,
    /// Whether a command has not been seen to end. Later ones would wait behind it.
    is_stuck: bool,
}

/// Runs `work` with the side queue of the program's `queue`, which must be alive. None if there can be none.
pub fn with<T>(
    driver: &Driver,
    queue: &Object,
    work: impl FnOnce(&mut SideQueue) -> Option<T>,
) -> Option<T> {
    let own = &mut *locked(&Attached::get_or_attach(queue, Attached::default).0);
    if own.is_none() {
        *own = SideQueue::new(driver, queue);
    }
    work(own.as_mut().filter(|own| !own.is_stuck)?)
}

pub fn release(driver: &Driver, queue: &Object) {
    let Some(mut own) = Attached::attached_to(queue).and_then(|own| locked(&own.0).take()) else {
        return;
    };
    own.unpin(driver);
    // SAFETY: this is our own reference, and `own` is dropped here.
    _ = unsafe { driver.cl.release_command_queue(own.queue) };
}

impl SideQueue {
    fn new(driver: &Driver, beside: &Object) -> Option<Self> {
        let devices = driver.devices(beside).filter(|devices| devices.version >= Some((1, 2)))?;
        let device = *devices.all.first()?;
        let context = cl_context::from_raw(raw(beside.ancestor(CONTEXT)?.key.1));
        let platform =
            cl_platform_id::from_raw(raw(driver.device(device, CL_DEVICE_PLATFORM).number()));
        let is_cpu = driver.device(device, CL_DEVICE_TYPE).number() & CL_DEVICE_TYPE_CPU != 0;
        let device = cl_device_id::from_raw(raw(device));
        // SAFETY: the program's queue keeps its context and its device alive, and the platform has OpenCL 1.2.
        unsafe {
            let queue = driver.cl.create_command_queue(context, device, 0).ok()?;
            let next = Box::new(driver.next.for_platform(platform));
            Some(Self {
                queue,
                context,
                next,
                pinned: None,
                wants_pinned: !is_cpu,
                is_stuck: false,
            })
        }
    }

    /// The bytes of `pieces`, one after the other.
    ///
    /// # Safety
    ///
    /// Each piece must lie in live memory of the queue's context.
    pub unsafe fn read(&mut self, driver: &Driver, pieces: &[Piece]) -> Option<Vec<u8>> {
        let bytes = vec![0; pieces.iter().map(|piece| piece.length as usize).sum()];
        // SAFETY: the caller ensures the same, and `bytes` is as long as the pieces.
        unsafe { self.transfer(driver, pieces, bytes, false) }
    }

    /// Writes `bytes` to `pieces`.
    ///
    /// # Safety
    ///
    /// Each piece must lie in live memory of the queue's context, and `bytes` must be as long as all of them.
    pub unsafe fn write(
        &mut self,
        driver: &Driver,
        pieces: &[Piece],
        bytes: Vec<u8>,
    ) -> Option<()> {
        // SAFETY: the caller ensures the same.
        unsafe { self.transfer(driver, pieces, bytes, true) }.map(drop)
    }

    /// # Safety
    ///
    /// As for `write`.
    unsafe fn transfer(
        &mut self,
        driver: &Driver,
        pieces: &[Piece],
        mut bytes: Vec<u8>,
        is_write: bool,
    ) -> Option<Vec<u8>> {
        let (own, length) = (bytes.as_mut_ptr(), bytes.len());
        let needs_driver = pieces.iter().any(|piece| !matches!(piece.storage, Storage::Host(_)));
        let pinned = if needs_driver { self.pinned(driver, length) } else { None };
        (!self.is_stuck).then_some(())?;
        let host = pinned.map_or(own, <*mut c_void>::cast);
        // SAFETY: the pieces are live, and `host` has room for them. `bytes` is leaked if the copies may still use it.
        unsafe {
            if is_write {
                own.copy_to(host, length);
            }
            let (mut next, mut has_succeeded) = (host, true);
            for piece in pieces {
                has_succeeded &= self.start_copy(driver, piece, next.cast(), is_write);
                next = next.add(piece.length as usize);
            }
            if needs_driver && self.finish(driver).is_none() {
                if pinned.is_none() {
                    mem::forget(bytes);
                }
                return None;
            }
            if !is_write {
                host.copy_to(own, length);
            }
            has_succeeded.then_some(bytes)
        }
    }

    /// The address of `length` bytes of pinned memory. None if the copies must do without.
    fn pinned(&mut self, driver: &Driver, length: usize) -> Option<*mut c_void> {
        if self.pinned.as_ref().is_some_and(|own| own.length < length) {
            self.unpin(driver);
        }
        if self.pinned.is_none() && self.wants_pinned {
            // SAFETY: the queue is ours, and keeps its context alive.
            self.pinned = unsafe { Pinned::start(driver, self.context, self.queue, length) };
            if self.pinned.is_none() || self.finish(driver).is_none() {
                self.wants_pinned = false;
                self.unpin(driver);
            }
        }
        Some(self.pinned.as_ref()?.address)
    }

    /// Frees the pinned memory. It waits for that if it can, since a driver may crash if the program exits during a command.
    fn unpin(&mut self, driver: &Driver) {
        let Some(pinned) = self.pinned.take() else { return };
        // SAFETY: the queue is ours, and no later copy gets the address.
        unsafe { pinned.unmap(driver, self.queue) };
        if !self.is_stuck && !IS_IN_CALLBACK.get() {
            self.finish(driver);
        }
        pinned.release(driver);
    }

    /// Waits for the queue's commands. None if one has failed, or if the queue is stuck.
    fn finish(&mut self, driver: &Driver) -> Option<()> {
        let mut event = cl_event::NULL;
        // SAFETY: the queue is ours, and so is the event if there is one.
        let status = unsafe {
            let marked = self.next.enqueue_marker_with_wait_list(self.queue, 0, null(), &mut event);
            let status = (marked == CL_SUCCESS).then(|| wait(driver, self.queue, event)).flatten();
            _ = driver.cl.release_event(event);
            status
        };
        self.is_stuck = status.is_none();
        (status == Some(CL_COMPLETE)).then_some(())
    }

    /// Starts to copy `piece` to `host` or, if it `is_write`, from there. Returns whether the driver has accepted that.
    ///
    /// # Safety
    ///
    /// The piece must be live, and `host` must have room for it until the copy has ended.
    unsafe fn start_copy(
        &self,
        driver: &Driver,
        piece: &Piece,
        host: *mut c_void,
        is_write: bool,
    ) -> bool {
        let (next, queue, length) = (&self.next, self.queue, piece.length as usize);
        let ends = |address| {
            if is_write {
                (raw(address + piece.offset), host)
            } else {
                (host, raw(address + piece.offset))
            }
        };
        // SAFETY: the caller ensures that both sides are live.
        unsafe {
            match piece.storage {
                Storage::Host(address) => {
                    let (to, from) = ends(address);
                    from.copy_to(to, length);
                    true
                }
                Storage::Svm(address) => {
                    let (to, from) = ends(address);
                    next.enqueue_svm_memcpy(
                        queue,
                        CL_FALSE,
                        to,
                        from,
                        length,
                        0,
                        null(),
                        null_mut(),
                    ) == CL_SUCCESS
                }
                Storage::Usm(address) => {
                    let (to, from) = ends(address);
                    next.enqueue_memcpy_intel(
                        queue,
                        CL_FALSE,
                        to,
                        from,
                        length,
                        0,
                        null(),
                        null_mut(),
                    ) == CL_SUCCESS
                }
                Storage::Buffer(buffer) => {
                    let is_open = piece.flags & HOST_LIMITS == 0;
                    let copy =
                        if is_open { Self::with_buffer } else { Self::through_another_buffer };
                    let range = (memory_object(buffer), piece.offset as usize, length);
                    copy(self, driver, range, host, is_write).is_ok()
                }
            }
        }
    }

    /// # Safety
    ///
    /// As for `start_copy`.
    unsafe fn with_buffer(
        &self,
        driver: &Driver,
        (buffer, offset, length): Range,
        host: *mut c_void,
        is_write: bool,
    ) -> clbind::Result<()> {
        let (cl, queue) = (&driver.cl, self.queue);
        // SAFETY: the caller ensures that both sides are live.
        unsafe {
            if is_write {
                cl.enqueue_write_buffer_ptr(queue, buffer, false, offset, length, host, &[], None)
            } else {
                cl.enqueue_read_buffer_ptr(queue, buffer, false, offset, length, host, &[], None)
            }
        }
    }

    /// The same for a buffer that the host may not read, or may not write.
    ///
    /// # Safety
    ///
    /// As for `start_copy`.
    unsafe fn through_another_buffer(
        &self,
        driver: &Driver,
        (buffer, offset, length): Range,
        host: *mut c_void,
        is_write: bool,
    ) -> clbind::Result<()> {
        let (cl, queue) = (&driver.cl, self.queue);
        // SAFETY: the caller ensures that both sides are live. The driver keeps the other buffer until its commands end.
        unsafe {
            let other = cl.create_buffer(self.context, CL_MEM_READ_WRITE, length)?;
            let with_host = || self.with_buffer(driver, (other, 0, length), host, is_write);
            let started = match is_write {
                true => with_host().and_then(|()| {
                    cl.enqueue_copy_buffer(queue, other, buffer, 0, offset, length, &[], None)
                }),
                false => cl
                    .enqueue_copy_buffer(queue, buffer, other, offset, 0, length, &[], None)
                    .and_then(|()| with_host()),
            };
            cl.release_mem_object(other).and(started)
        }
    }
}
