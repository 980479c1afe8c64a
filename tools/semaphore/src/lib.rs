//! Emulates binary semaphores of `cl_khr_semaphore` 1.0.0 with events, on drivers that lack them.
//!
//! A signal is a command that does nothing. A wait is one that waits for a user event for each semaphore,
//! which completes with the signal that the wait is paired with.

#![warn(clippy::undocumented_unsafe_blocks)]

mod command_types;
mod contexts;
mod enqueue;
mod event;
mod gate_thread;
mod pairing;
mod semaphore;

use clbind::{
    Version, core_api,
    implement::{Query, created},
    khr_semaphore::{NAME, info},
    layer::{Change, Layer, Next},
    sys::*,
};
use command_types::CommandTypes;
use contexts::Contexts;
use enqueue::SemaphoreCommand;
use event::Driver;
use gate_thread::GateThread;
use semaphore::Semaphores;
use std::{
    ffi::{c_char, c_void},
    slice,
};

/// The callback through which a context reports errors.
type ContextCallback = unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void);

const ADDED: Change = Change::Add(NAME, Version { major: 1, minor: 0, patch: 0 });

/// The layer that adds `cl_khr_semaphore`.
struct SemaphoreLayer {
    cl: Driver,
    semaphores: Semaphores,
    contexts: Contexts,
    command_types: CommandTypes,
    gate_thread: &'static GateThread,
}

clbind::export_layer!("clbind-semaphore-layer", SemaphoreLayer, |next| SemaphoreLayer {
    cl: Box::leak(Box::new(core_api::Functions::new(&next.library()))),
    semaphores: Semaphores::default(),
    contexts: Contexts::default(),
    command_types: CommandTypes::default(),
    gate_thread: Box::leak(Box::default()),
});

fn status(outcome: Result<(), cl_int>) -> cl_int {
    outcome.err().unwrap_or(CL_SUCCESS)
}

impl SemaphoreLayer {
    /// Enqueues a wait or a signal, and gives the program its event if it asks for one.
    ///
    /// # Safety
    ///
    /// The same as for `SemaphoreCommand::run`, and `event_ret` must be null or writable.
    unsafe fn enqueue(&self, command: SemaphoreCommand, event_ret: *mut cl_event) -> cl_int {
        // SAFETY: the caller ensures what `run` needs.
        let enqueued = unsafe { command.run(self.cl, &self.semaphores, self.gate_thread) };
        status(enqueued.and_then(|event| {
            // SAFETY: the caller ensures that it is null or writable.
            if let Some(to) = unsafe { event_ret.as_mut() } {
                *to = event.share()?;
                self.command_types.add(*to, command.kind);
            }
            Ok(())
        }))
    }
}

impl Layer for SemaphoreLayer {
    fn changes(&self) -> &[Change] {
        &[ADDED]
    }

    /// The emulation needs `clEnqueueFillBuffer`, which is from OpenCL 1.2.
    unsafe fn applies(&self, next: &Next, platform: cl_platform_id, change: Change) -> bool {
        // SAFETY: the caller gives a valid platform.
        let cl = unsafe { core_api::Functions::for_platform(&next.library(), platform) };
        cl.is_ok_and(|cl| cl.raw().clEnqueueFillBuffer.is_some())
            // SAFETY: the caller gives a valid platform.
            && unsafe { change.is_needed(next, platform) }
    }

    fn end(&self, _: &Next) {
        self.gate_thread.stop();
    }

    unsafe fn get_platform_info(
        &self,
        next: &Next,
        platform: cl_platform_id,
        key: cl_platform_info,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        // SAFETY: the arguments are the program's own, and the platform is its own or the default one.
        unsafe {
            let meant =
                || if platform.is_null() { next.default_platform() } else { Some(platform) };
            if key != CL_PLATFORM_SEMAPHORE_TYPES_KHR
                || !meant().is_some_and(|meant| self.applies(next, meant, ADDED))
            {
                return next.get_platform_info(platform, key, size, value, size_ret);
            }
            Query::new(key, size, value, size_ret)
                .answer(info::PlatformSemaphoreTypes, || vec![CL_SEMAPHORE_TYPE_BINARY_KHR])
                .status()
        }
    }

    unsafe fn get_device_info(
        &self,
        next: &Next,
        device: cl_device_id,
        key: cl_device_info,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        // SAFETY: the arguments are the program's own, and the platform is that of its device.
        unsafe {
            let platform = || self.cl.get_device_info(device, core_api::info::DevicePlatform);
            if key != CL_DEVICE_SEMAPHORE_TYPES_KHR
                || !platform().is_ok_and(|platform| self.applies(next, platform, ADDED))
            {
                return next.get_device_info(device, key, size, value, size_ret);
            }
            Query::new(key, size, value, size_ret)
                .answer(info::DeviceSemaphoreTypes, || vec![CL_SEMAPHORE_TYPE_BINARY_KHR])
                .status()
        }
    }

    unsafe fn create_context(
        &self,
        next: &Next,
        properties: *const cl_context_properties,
        count: cl_uint,
        devices: *const cl_device_id,
        report: Option<ContextCallback>,
        user_data: *mut c_void,
        errcode_ret: *mut cl_int,
    ) -> cl_context {
        // SAFETY: the arguments are the program's own. If the driver has made a context, `devices` is null or has
        // `count` handles.
        unsafe {
            let context =
                next.create_context(properties, count, devices, report, user_data, errcode_ret);
            if !context.is_null() {
                let given = if devices.is_null() {
                    &[]
                } else {
                    slice::from_raw_parts(devices, count as usize)
                };
                self.contexts.created(self.cl, context, given);
            }
            context
        }
    }

    unsafe fn create_context_from_type(
        &self,
        next: &Next,
        properties: *const cl_context_properties,
        kind: cl_device_type,
        report: Option<ContextCallback>,
        user_data: *mut c_void,
        errcode_ret: *mut cl_int,
    ) -> cl_context {
        // SAFETY: the arguments are the program's own. `created` does not use the context without devices, so it may be
        // null.
        unsafe {
            let context =
                next.create_context_from_type(properties, kind, report, user_data, errcode_ret);
            self.contexts.created(self.cl, context, &[]);
            context
        }
    }

    unsafe fn create_semaphore_with_properties_khr(
        &self,
        _: &Next,
        context: cl_context,
        properties: *const cl_semaphore_properties_khr,
        errcode_ret: *mut cl_int,
    ) -> cl_semaphore_khr {
        // SAFETY: the context, the property list and `errcode_ret` are the program's own arguments.
        unsafe {
            let devices = self.contexts.devices(self.cl, context).map_err(cl_int::from);
            let create =
                |devices: Vec<_>| self.semaphores.create(self.cl, context, &devices, properties);
            created(devices.and_then(create), errcode_ret)
        }
    }

    unsafe fn retain_semaphore_khr(&self, _: &Next, semaphore: cl_semaphore_khr) -> cl_int {
        self.semaphores.retain(semaphore)
    }

    unsafe fn release_semaphore_khr(&self, _: &Next, semaphore: cl_semaphore_khr) -> cl_int {
        self.semaphores.release(semaphore)
    }

    unsafe fn get_semaphore_info_khr(
        &self,
        _: &Next,
        semaphore: cl_semaphore_khr,
        key: cl_semaphore_info_khr,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        let Ok((semaphore, references)) = self.semaphores.get(semaphore) else {
            return CL_INVALID_SEMAPHORE_KHR;
        };
        // SAFETY: these are the program's own buffer, its size, and its place for the reply's size.
        unsafe { Query::new(key, size, value, size_ret) }
            .answer(info::Context, || semaphore.context)
            .answer(info::ReferenceCount, || references)
            .answer(info::Properties, || semaphore.properties.clone())
            .answer(info::Type, || CL_SEMAPHORE_TYPE_BINARY_KHR)
            .answer(info::Payload, || semaphore.pairing.is_signalled().into())
            .answer(info::DeviceHandleList, || vec![semaphore.device])
            .status()
    }

    unsafe fn enqueue_wait_semaphores_khr(
        &self,
        _: &Next,
        queue: cl_command_queue,
        count: cl_uint,
        semaphores: *const cl_semaphore_khr,
        _: *const cl_semaphore_payload_khr,
        event_count: cl_uint,
        events: *const cl_event,
        event_ret: *mut cl_event,
    ) -> cl_int {
        let (kind, semaphores, events) =
            (CL_COMMAND_SEMAPHORE_WAIT_KHR, (semaphores, count), (events, event_count));
        // SAFETY: these are the program's own arguments, each list with its count.
        unsafe { self.enqueue(SemaphoreCommand { kind, queue, semaphores, events }, event_ret) }
    }

    unsafe fn enqueue_signal_semaphores_khr(
        &self,
        _: &Next,
        queue: cl_command_queue,
        count: cl_uint,
        semaphores: *const cl_semaphore_khr,
        _: *const cl_semaphore_payload_khr,
        event_count: cl_uint,
        events: *const cl_event,
        event_ret: *mut cl_event,
    ) -> cl_int {
        let (kind, semaphores, events) =
            (CL_COMMAND_SEMAPHORE_SIGNAL_KHR, (semaphores, count), (events, event_count));
        // SAFETY: these are the program's own arguments, each list with its count.
        unsafe { self.enqueue(SemaphoreCommand { kind, queue, semaphores, events }, event_ret) }
    }

    unsafe fn get_event_info(
        &self,
        next: &Next,
        event: cl_event,
        key: cl_event_info,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        // SAFETY: the program's own arguments are either answered or passed on.
        unsafe {
            match (key == CL_EVENT_COMMAND_TYPE).then(|| self.command_types.of(event)).flatten() {
                Some(kind) => Query::new(key, size, value, size_ret)
                    .answer(core_api::info::EventCommandType, || kind)
                    .status(),
                None => next.get_event_info(event, key, size, value, size_ret),
            }
        }
    }

    unsafe fn retain_event(&self, next: &Next, event: cl_event) -> cl_int {
        self.command_types.retain(event);
        // SAFETY: this is the program's own argument.
        unsafe { next.retain_event(event) }
    }

    unsafe fn release_event(&self, next: &Next, event: cl_event) -> cl_int {
        // Forget it before the release, since the driver may then use the address again at once.
        self.command_types.release(event);
        // SAFETY: this is the program's own argument.
        unsafe { next.release_event(event) }
    }

    /// A callback may ask for the type of an event that the program has released.
    unsafe fn set_event_callback(
        &self,
        next: &Next,
        event: cl_event,
        trigger: cl_int,
        notify: Option<unsafe extern "system" fn(cl_event, cl_int, *mut c_void)>,
        user_data: *mut c_void,
    ) -> cl_int {
        let Some((notify, kind)) = notify.zip(self.command_types.of(event)) else {
            // SAFETY: these are the program's own arguments.
            return unsafe { next.set_event_callback(event, trigger, notify, user_data) };
        };
        let user_data = user_data.expose_provenance();
        let call = move |event, status| {
            let user_data = std::ptr::with_exposed_provenance_mut(user_data);
            // SAFETY: the program has given this function and this data for this event.
            command_types::in_callback(event, kind, || unsafe { notify(event, status, user_data) });
        };
        // SAFETY: the program's event is alive during its call, and the closure borrows nothing.
        let outcome = unsafe { self.cl.set_event_callback_closure(event, trigger, call) };
        status(outcome.map_err(cl_int::from))
    }
}
