//! The double's C functions.

#![allow(non_snake_case, unsafe_op_in_unsafe_fn, clippy::too_many_arguments)]

use super::{
    Failures, PLATFORMS,
    state::{self, Action, Id, Kind, Queue, Report, State, call, quirks},
};
use clbind::{
    Library,
    bytemuck::{Pod, cast},
    core_api::info,
    implement::{Query, created, list},
    sys::*,
};
use std::{
    ffi::{c_char, c_void},
    ptr::null_mut,
    slice,
    sync::{Arc, Mutex},
};

/// A callback that is given a handle of the type `H` and the user data.
type Notify<H> = Option<unsafe extern "system" fn(H, *mut c_void)>;
/// The callback with which a program frees shared virtual memory itself.
type Free = unsafe extern "system" fn(cl_command_queue, u32, *mut *mut c_void, *mut c_void);

macro_rules! functions {
    ($($name:ident)*) => {
        pub fn table() -> cl_icd_dispatch {
            let mut table = cl_icd_dispatch::REFUSING;
            $(table.$name = Some($name);)*
            table
        }

        /// What a loader would export for a table: the double's own, or that of a layer above it.
        pub fn library_of(table: cl_icd_dispatch) -> Library {
            let find = move |name: &std::ffi::CStr| match name.to_str().unwrap() {
                $(stringify!($name) => table.$name.unwrap() as *mut c_void,)*
                _ => null_mut(),
            };
            unsafe { Library::from_fn(find) }
        }
    };
}

functions! {
    clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clGetExtensionFunctionAddressForPlatform
    clCreateContext clGetContextInfo clRetainContext clReleaseContext clSetContextDestructorCallback
    clCreateCommandQueue clGetCommandQueueInfo clFlush clFinish clReleaseCommandQueue
    clCreateBuffer clReleaseMemObject clSetMemObjectDestructorCallback clBuildProgram
    clCreateUserEvent clSetUserEventStatus clGetEventInfo clSetEventCallback clWaitForEvents clRetainEvent clReleaseEvent
    clEnqueueFillBuffer clEnqueueReadBuffer clEnqueueMarkerWithWaitList clEnqueueNativeKernel clEnqueueSVMFree
}

fn id<H: Pod>(handle: H) -> Id {
    cast(handle)
}

fn handle<H: Pod>(id: Id) -> H {
    cast(id)
}

fn status(work: impl FnOnce(&mut State) -> Result<(), cl_int>) -> cl_int {
    call(work).err().unwrap_or(CL_SUCCESS)
}

unsafe fn ids(events: *const cl_event, count: u32) -> Vec<Id> {
    (0..count as usize).map(|at| id(*events.add(at))).collect()
}

fn notifying<H: Pod>(notify: Notify<H>, object: Id, user_data: *mut c_void) -> Action {
    let user_data = user_data as usize;
    Box::new(move || unsafe { notify.unwrap()(handle(object), user_data as _) })
}

unsafe extern "system" fn clGetPlatformIDs(
    room: u32,
    all: *mut cl_platform_id,
    count: *mut u32,
) -> cl_int {
    list(&Vec::from_iter((1..=PLATFORMS.len()).map(handle)), room, all, count)
}

unsafe extern "system" fn clGetPlatformInfo(
    platform: cl_platform_id,
    key: u32,
    size: usize,
    to: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    Query::new(key, size, to, size_ret)
        .answer(info::PlatformName, || quirks(id(platform)).name.into())
        .answer(info::PlatformVersion, || "OpenCL 3.0 double".into())
        .answer(info::PlatformExtensions, String::new)
        .answer(info::PlatformExtensionsWithVersion, Vec::new)
        .status()
}

unsafe extern "system" fn clGetDeviceIDs(
    platform: cl_platform_id,
    _: u64,
    room: u32,
    all: *mut cl_device_id,
    count: *mut u32,
) -> cl_int {
    list(&[handle(id(platform))], room, all, count)
}

unsafe extern "system" fn clGetDeviceInfo(
    device: cl_device_id,
    key: u32,
    size: usize,
    to: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    Query::new(key, size, to, size_ret)
        .answer(info::DevicePlatform, || handle(id(device)))
        .answer(info::DeviceVersion, || "OpenCL 3.0 double".into())
        .answer(info::DeviceExtensions, String::new)
        .answer(info::DeviceExtensionsWithVersion, Vec::new)
        .answer(info::DeviceQueueOnHostProperties, || CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        .answer(info::DevicePartitionMaxSubDevices, || 0)
        .status()
}

extern "system" fn clGetExtensionFunctionAddressForPlatform(
    _: cl_platform_id,
    _: *const c_char,
) -> *mut c_void {
    null_mut()
}

/// It refuses any property, and reports that.
unsafe extern "system" fn clCreateContext(
    properties: *const isize,
    _: u32,
    devices: *const cl_device_id,
    report: Option<Report>,
    user_data: *mut c_void,
    status: *mut cl_int,
) -> cl_context {
    let (platform, report) = (id(*devices), report.map(|report| (report, user_data as usize)));
    let outcome = call(|state| {
        if properties.is_null() {
            return Ok(handle(state.add(platform, 0, Kind::Context(report))));
        }
        state.due.extend(
            report.map(|report| (quirks(platform).callbacks, state::reporting(report, c"refused"))),
        );
        Err(CL_INVALID_PROPERTY)
    });
    created(outcome, status)
}

unsafe extern "system" fn clGetContextInfo(
    context: cl_context,
    key: u32,
    size: usize,
    to: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    call(|state| match state.get(id(context), CL_INVALID_CONTEXT) {
        Ok(object) => Query::new(key, size, to, size_ret)
            .answer(info::ContextDevices, || vec![handle(object.platform)])
            .status(),
        Err(status) => status,
    })
}

extern "system" fn clRetainContext(context: cl_context) -> cl_int {
    status(|state| state.get(id(context), CL_INVALID_CONTEXT).map(|object| object.references += 1))
}

extern "system" fn clReleaseContext(context: cl_context) -> cl_int {
    status(|state| state.release(id(context), CL_INVALID_CONTEXT))
}

extern "system" fn clSetContextDestructorCallback(
    context: cl_context,
    notify: Notify<cl_context>,
    user_data: *mut c_void,
) -> cl_int {
    let action = notifying(notify, id(context), user_data);
    status(|state| {
        state.get(id(context), CL_INVALID_CONTEXT).map(|object| object.destructors.push(action))
    })
}

fn in_context<H: Pod>(context: cl_context, kind: Kind) -> Result<H, cl_int> {
    call(|state| {
        let platform = state.get(id(context), CL_INVALID_CONTEXT)?.platform;
        Ok(handle(state.add(platform, id(context), kind)))
    })
}

unsafe extern "system" fn clCreateCommandQueue(
    context: cl_context,
    _: cl_device_id,
    flags: u64,
    status: *mut cl_int,
) -> cl_command_queue {
    let is_in_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
    created(in_context(context, Kind::Queue(Queue { is_in_order, pending: Vec::new() })), status)
}

unsafe extern "system" fn clGetCommandQueueInfo(
    queue: cl_command_queue,
    key: u32,
    size: usize,
    to: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    call(|state| match state.get(id(queue), CL_INVALID_COMMAND_QUEUE) {
        Ok(object) => Query::new(key, size, to, size_ret)
            .answer(info::QueueContext, || handle(object.context))
            .answer(info::QueueDevice, || handle(object.platform))
            .status(),
        Err(status) => status,
    })
}

extern "system" fn clFlush(queue: cl_command_queue) -> cl_int {
    status(|state| {
        state.get(id(queue), CL_INVALID_COMMAND_QUEUE).map(drop).map(|()| state.flush(id(queue)))
    })
}

extern "system" fn clFinish(queue: cl_command_queue) -> cl_int {
    let status = clFlush(queue);
    drop(state::wait(|state| state.queue(id(queue)).pending.is_empty()));
    status
}

extern "system" fn clReleaseCommandQueue(queue: cl_command_queue) -> cl_int {
    clFlush(queue);
    status(|state| state.release(id(queue), CL_INVALID_COMMAND_QUEUE))
}

unsafe extern "system" fn clCreateBuffer(
    context: cl_context,
    _: u64,
    size: usize,
    host: *mut c_void,
    status: *mut cl_int,
) -> cl_mem {
    let bytes = if host.is_null() {
        vec![0; size]
    } else {
        slice::from_raw_parts(host.cast(), size).to_vec()
    };
    created(in_context(context, Kind::Buffer(Arc::new(Mutex::new(bytes)))), status)
}

extern "system" fn clReleaseMemObject(buffer: cl_mem) -> cl_int {
    status(|state| state.release(id(buffer), CL_INVALID_MEM_OBJECT))
}

extern "system" fn clSetMemObjectDestructorCallback(
    buffer: cl_mem,
    notify: Notify<cl_mem>,
    user_data: *mut c_void,
) -> cl_int {
    let action = notifying(notify, id(buffer), user_data);
    status(|state| {
        state.get(id(buffer), CL_INVALID_MEM_OBJECT).map(|object| object.destructors.push(action))
    })
}

/// A program is its platform's number, and the options are the status to return. It calls back whatever that is.
unsafe extern "system" fn clBuildProgram(
    program: cl_program,
    _: u32,
    _: *const cl_device_id,
    options: *const c_char,
    notify: Notify<cl_program>,
    user_data: *mut c_void,
) -> cl_int {
    call(|state| {
        state.due.push((quirks(id(program)).callbacks, notifying(notify, id(program), user_data)))
    });
    std::ffi::CStr::from_ptr(options).to_str().unwrap().parse().unwrap()
}

unsafe extern "system" fn clCreateUserEvent(context: cl_context, status: *mut cl_int) -> cl_event {
    let outcome = call(|state| {
        state.get(id(context), CL_INVALID_CONTEXT)?;
        Ok(handle(state.add_event(id(context), CL_COMMAND_USER)))
    });
    created(outcome, status)
}

extern "system" fn clSetUserEventStatus(event: cl_event, new: cl_int) -> cl_int {
    status(|state| {
        state.get(id(event), CL_INVALID_EVENT)?;
        state.end(id(event), new);
        state.advance();
        Ok(())
    })
}

unsafe extern "system" fn clGetEventInfo(
    event: cl_event,
    key: u32,
    size: usize,
    to: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    call(|state| {
        let Ok(object) = state.get(id(event), CL_INVALID_EVENT) else { return CL_INVALID_EVENT };
        let context = object.context;
        let failures = quirks(object.platform).failures;
        let event = state.event(id(event));
        let is_hidden = failures == Failures::OnlyByCallback && event.queue != 0;
        Query::new(key, size, to, size_ret)
            .answer(info::EventContext, || handle(context))
            .answer(info::EventCommandQueue, || handle(event.queue))
            .answer(info::EventCommandType, || event.command_type)
            .answer(info::EventCommandExecutionStatus, || {
                if is_hidden { event.status.max(0) } else { event.status }
            })
            .status()
    })
}

extern "system" fn clSetEventCallback(
    event: cl_event,
    trigger: cl_int,
    notify: Option<unsafe extern "system" fn(cl_event, cl_int, *mut c_void)>,
    user_data: *mut c_void,
) -> cl_int {
    let user_data = user_data as usize;
    let callback =
        Box::new(move |status| unsafe { notify.unwrap()(event, status, user_data as _) });
    status(|state| {
        state.get(id(event), CL_INVALID_EVENT)?;
        state.event(id(event)).callbacks.push((trigger, callback));
        if let ended @ ..=CL_COMPLETE = state.event(id(event)).status {
            state.end(id(event), ended);
        }
        Ok(())
    })
}

unsafe extern "system" fn clWaitForEvents(count: u32, events: *const cl_event) -> cl_int {
    let events = ids(events, count);
    for event in &events {
        call(|state| {
            Some(state.event(*event).queue)
                .filter(|queue| *queue != 0 && state.event(*event).status > 0)
                .map(|queue| state.flush(queue))
        });
    }
    let mut state =
        state::wait(|state| events.iter().all(|event| state.event(*event).status <= CL_COMPLETE));
    let has_failed = events.iter().any(|event| state.event(*event).status < 0);
    if has_failed { CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST } else { CL_SUCCESS }
}

extern "system" fn clRetainEvent(event: cl_event) -> cl_int {
    status(|state| state.get(id(event), CL_INVALID_EVENT).map(|object| object.references += 1))
}

extern "system" fn clReleaseEvent(event: cl_event) -> cl_int {
    status(|state| state.release(id(event), CL_INVALID_EVENT))
}

/// Gives the program its reference to a command's event, or releases that if it has not asked for one.
unsafe fn hand_over(state: &mut State, own: Id, event: *mut cl_event) -> Result<(), cl_int> {
    match event.as_mut() {
        Some(place) => *place = handle(own),
        None => state.release(own, CL_INVALID_EVENT)?,
    }
    Ok(())
}

unsafe fn enqueue(
    queue: cl_command_queue,
    kind: cl_command_type,
    after: Vec<Id>,
    work: Action,
    event: *mut cl_event,
) -> cl_int {
    status(|state| {
        let own = state.enqueue(id(queue), kind, after, work)?;
        hand_over(state, own, event)
    })
}

fn contents(buffer: cl_mem) -> Arc<Mutex<Vec<u8>>> {
    call(|state| match &state.get(id(buffer), CL_INVALID_MEM_OBJECT).unwrap().kind {
        Kind::Buffer(bytes) => bytes.clone(),
        _ => panic!("{buffer:?} is no buffer"),
    })
}

/// It fills the whole buffer with one pattern.
unsafe extern "system" fn clEnqueueFillBuffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    pattern: *const c_void,
    size: usize,
    _: usize,
    _: usize,
    count: u32,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let bytes = contents(buffer);
    let pattern = slice::from_raw_parts(pattern.cast::<u8>(), size).to_vec();
    let fill = Box::new(move || *bytes.lock().unwrap() = pattern);
    enqueue(queue, CL_COMMAND_FILL_BUFFER, ids(after, count), fill, event)
}

/// It reads the whole buffer, and blocks.
unsafe extern "system" fn clEnqueueReadBuffer(
    queue: cl_command_queue,
    buffer: cl_mem,
    _: u32,
    _: usize,
    size: usize,
    to: *mut c_void,
    count: u32,
    after: *const cl_event,
    _: *mut cl_event,
) -> cl_int {
    let (bytes, to, mut event) = (contents(buffer), to as usize, cl_event::NULL);
    let read = Box::new(move || (to as *mut u8).copy_from(bytes.lock().unwrap().as_ptr(), size));
    enqueue(queue, CL_COMMAND_READ_BUFFER, ids(after, count), read, &mut event);
    let status = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    status
}

unsafe extern "system" fn clEnqueueMarkerWithWaitList(
    queue: cl_command_queue,
    count: u32,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    enqueue(queue, CL_COMMAND_MARKER, ids(after, count), Box::new(|| {}), event)
}

unsafe extern "system" fn clEnqueueNativeKernel(
    queue: cl_command_queue,
    function: Option<unsafe extern "system" fn(*mut c_void)>,
    block: *mut c_void,
    size: usize,
    _: u32,
    _: *const cl_mem,
    _: *mut *const c_void,
    count: u32,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let mut block = slice::from_raw_parts(block.cast::<u8>(), size).to_vec();
    let run = Box::new(move || function.unwrap()(block.as_mut_ptr().cast()));
    enqueue(queue, CL_COMMAND_NATIVE_KERNEL, ids(after, count), run, event)
}

/// As in Intel's driver for GPUs, the function is the event's oldest callback. So it is called after all others, also
/// if the command fails, and it gets the program's own array.
unsafe extern "system" fn clEnqueueSVMFree(
    queue: cl_command_queue,
    length: u32,
    pointers: *mut *mut c_void,
    free: Option<Free>,
    user_data: *mut c_void,
    count: u32,
    after: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let (pointers, user_data) = (pointers as usize, user_data as usize);
    let callback = Box::new(move |_| free.unwrap()(queue, length, pointers as _, user_data as _));
    status(|state| {
        let own =
            state.enqueue(id(queue), CL_COMMAND_SVM_FREE, ids(after, count), Box::new(|| {}))?;
        state.event(own).callbacks.push((CL_COMPLETE, callback));
        hand_over(state, own, event)
    })
}
