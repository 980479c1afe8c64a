//! The profiler's implementation of `Layer`.
//!
//! The profiler turns profiling on for every queue and retains events. It overrides each command through which the
//! program could notice that.

use crate::{
    state::{Profiler, key},
    timing::PollScope,
};
use clbind::{
    Version,
    core_api::info,
    implement::Query,
    layer::{Layer, Next, description::Command},
    sys::*,
};
use clbind_observe::{extension_version, memory, query_bytes};
use std::ffi::c_void;

const HANDLE: usize = size_of::<usize>();

impl Profiler {
    fn has_hidden_profiling(&self, queue: cl_command_queue) -> bool {
        let queues = &self.lock().queues;
        queues.by_handle.get(&key(queue)).is_some_and(|queue| queue.has_hidden_profiling)
    }

    /// Whether the driver would have refused to run a command buffer on the `given` queues, had we not turned profiling
    /// on. Before version 0.9.7 of its extension, they must have the same properties as the buffer's own queues.
    ///
    /// # Safety
    ///
    /// `buffer` must be a live command buffer.
    unsafe fn hides_queue_mismatch(
        &self,
        next: &Next,
        buffer: cl_command_buffer_khr,
        given: &[u8],
    ) -> Option<bool> {
        const REVISION_0_9_7: Version = Version { major: 0, minor: 9, patch: 7 };
        // SAFETY: the buffer is alive, and `query_bytes` gives room for `room` bytes.
        let own = query_bytes(|room, value, size| unsafe {
            next.get_command_buffer_info_khr(
                buffer,
                CL_COMMAND_BUFFER_QUEUES_KHR,
                room,
                value,
                size,
            )
        })?;
        let [own, given] =
            [&own[..], given].map(|all| Vec::from_iter(all.chunks_exact(HANDLE).map(memory::word)));
        let has_hidden_profiling =
            |queue| Some(self.lock().queues.by_handle.get(queue)?.has_hidden_profiling);
        let differs = |(own, given)| {
            has_hidden_profiling(own).zip(has_hidden_profiling(given)).is_some_and(|(a, b)| a != b)
        };
        own.iter().zip(&given).find(|pair| own.len() == given.len() && differs(*pair))?;
        let queue = cl_command_queue::from_raw(memory::pointer(own[0]).cast());
        // SAFETY: the command buffer keeps its own queues alive.
        let device = unsafe { self.cl.get_command_queue_info(queue, info::QueueDevice) }.ok()?;
        let device = device.as_raw().addr() as u64;
        // SAFETY: that queue keeps its device alive.
        Some(unsafe { extension_version(next, device, "cl_khr_command_buffer") }? < REVISION_0_9_7)
    }
}

/// Changes the value that a query has written, unless the query failed or asked only for the size. Returns `status`.
///
/// # Safety
///
/// If `status` is a success, `reply` must be null or point to a `T`.
unsafe fn patch_reply<T>(
    status: cl_int,
    reply: *mut c_void,
    change: impl FnOnce(T) -> T,
) -> cl_int {
    if status == CL_SUCCESS && !reply.is_null() {
        // SAFETY: the call has succeeded and `reply` is not null, so it points to a `T`.
        unsafe { reply.cast::<T>().write_unaligned(change(reply.cast::<T>().read_unaligned())) };
    }
    status
}

impl Layer for Profiler {
    const AROUND_OVERRIDES: bool = true;

    #[inline]
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        // SAFETY: these are our own arguments, unchanged.
        unsafe { self.call(command, arguments, &pass_on) }
    }

    fn end(&self, _: &Next) {
        // SAFETY: a layer ends before the driver is unloaded.
        unsafe { self.collect(PollScope::All) };
    }

    unsafe fn create_command_queue(
        &self,
        next: &Next,
        context: cl_context,
        device: cl_device_id,
        bits: u64,
        status: *mut cl_int,
    ) -> cl_command_queue {
        // SAFETY: the closure creates a queue from the program's own context and device.
        unsafe {
            self.create_with_bits(bits, status, |bits, status| {
                next.create_command_queue(context, device, bits, status)
            })
        }
    }

    unsafe fn create_command_queue_with_properties(
        &self,
        next: &Next,
        context: cl_context,
        device: cl_device_id,
        list: *const u64,
        status: *mut cl_int,
    ) -> cl_command_queue {
        // SAFETY: `list` is the program's own, and the closure creates a queue from its context and device.
        unsafe {
            self.create_with_list(list, status, |list, status| {
                next.create_command_queue_with_properties(context, device, list, status)
            })
        }
    }

    unsafe fn create_command_queue_with_properties_khr(
        &self,
        next: &Next,
        context: cl_context,
        device: cl_device_id,
        list: *const u64,
        status: *mut cl_int,
    ) -> cl_command_queue {
        // SAFETY: `list` is the program's own, and the closure creates a queue from its context and device.
        unsafe {
            self.create_with_list(list, status, |list, status| {
                next.create_command_queue_with_properties_khr(context, device, list, status)
            })
        }
    }

    unsafe fn enqueue_command_buffer_khr(
        &self,
        next: &Next,
        count: u32,
        queues: *mut cl_command_queue,
        buffer: cl_command_buffer_khr,
        waits: u32,
        wait_list: *const cl_event,
        event: *mut cl_event,
    ) -> cl_int {
        // SAFETY: the program's array has `count` queues.
        let given =
            unsafe { memory::readable(queues.expose_provenance() as u64, count as usize * HANDLE) };
        if !given.is_empty()
            // SAFETY: the program is enqueuing this command buffer, so it is alive.
            && unsafe { self.hides_queue_mismatch(next, buffer, &given) } == Some(true)
        {
            return CL_INCOMPATIBLE_COMMAND_QUEUE_KHR;
        }
        // SAFETY: these are the program's own arguments.
        unsafe { next.enqueue_command_buffer_khr(count, queues, buffer, waits, wait_list, event) }
    }

    unsafe fn set_command_queue_property(
        &self,
        next: &Next,
        queue: cl_command_queue,
        bits: u64,
        enable: cl_bool,
        former: *mut u64,
    ) -> cl_int {
        let hidden = if self.has_hidden_profiling(queue) { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: these are the program's own arguments.
        let status = unsafe { next.set_command_queue_property(queue, bits, enable, former) };
        if status == CL_SUCCESS
            && bits & hidden != 0
            && let Some(own) = self.lock().queues.by_handle.get_mut(&key(queue))
        {
            own.has_hidden_profiling = false;
        }
        // SAFETY: on success the driver has written the former properties to `former`, unless that is null.
        unsafe { patch_reply(status, former.cast(), |former: u64| former & !hidden) }
    }

    unsafe fn get_command_queue_info(
        &self,
        next: &Next,
        queue: cl_command_queue,
        name: u32,
        room: usize,
        reply: *mut c_void,
        size: *mut usize,
    ) -> cl_int {
        let list = || self.lock().queues.by_handle.get(&key(queue))?.list.clone();
        if name == CL_QUEUE_PROPERTIES_ARRAY
            && let Some(list) = list()
        {
            // SAFETY: these are the program's own buffer, its size, and its place for the reply's size.
            return unsafe { Query::new(name, room, reply, size) }
                .answer(info::QueuePropertiesArray, || list)
                .status();
        }
        // SAFETY: these are the program's own arguments.
        let status = unsafe { next.get_command_queue_info(queue, name, room, reply, size) };
        if name == CL_QUEUE_PROPERTIES && self.has_hidden_profiling(queue) {
            // SAFETY: on success the driver has written this key's 64-bit flags to `reply`, unless that is null.
            return unsafe {
                patch_reply(status, reply, |bits: u64| bits & !CL_QUEUE_PROFILING_ENABLE)
            };
        }
        status
    }

    unsafe fn get_event_info(
        &self,
        next: &Next,
        event: cl_event,
        name: u32,
        room: usize,
        reply: *mut c_void,
        size: *mut usize,
    ) -> cl_int {
        // SAFETY: these are the program's own arguments.
        let status = unsafe { next.get_event_info(event, name, room, reply, size) };
        if name == CL_EVENT_COMMAND_EXECUTION_STATUS {
            // SAFETY: the driver is loaded during a call.
            unsafe { self.collect(PollScope::Oldest) };
        }
        if name == CL_EVENT_REFERENCE_COUNT && self.lock().pending.is_shared(event) {
            // SAFETY: on success the driver has written this key's `cl_uint` to `reply`, unless that is null.
            return unsafe { patch_reply(status, reply, |count: u32| count.saturating_sub(1)) };
        }
        status
    }

    unsafe fn get_event_profiling_info(
        &self,
        next: &Next,
        event: cl_event,
        name: u32,
        room: usize,
        reply: *mut c_void,
        size: *mut usize,
    ) -> cl_int {
        // SAFETY: the program is querying this event, so it is alive.
        match unsafe { self.cl.get_event_info(event, info::EventCommandQueue) } {
            Ok(queue) if self.has_hidden_profiling(queue) => CL_PROFILING_INFO_NOT_AVAILABLE,
            // SAFETY: these are the program's own arguments.
            _ => unsafe { next.get_event_profiling_info(event, name, room, reply, size) },
        }
    }
}
