//! Wrappers that take slices, and property lists of ordinary length, do not allocate.

use clbind::{
    core_api, intel_create_buffer_with_properties as intel, khr_semaphore, properties::*, sys::*,
};
use clbind_tests::stubs::resolve;
use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ffi::c_void,
    hint::black_box,
    ptr,
};

/// A global allocator that counts each thread's allocations.
struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<T>(body: impl FnOnce() -> T) -> usize {
    let before = ALLOCATIONS.get();
    black_box(body());
    ALLOCATIONS.get() - before
}

const HANDLE: *mut c_void = ptr::dangling_mut();

#[test]
fn loading_calling_and_refusing_allocate_nothing() {
    let (context, device) = (cl_context::from_raw(HANDLE), cl_device_id::from_raw(HANDLE));
    let (queue, kernel) = (cl_command_queue::from_raw(HANDLE), cl_kernel::from_raw(HANDLE));
    let count = allocations(|| unsafe {
        let cl = core_api::Functions::load(resolve);
        let khr = khr_semaphore::Functions::load(resolve);
        let properties = SemaphoreProperties::binary().device_handle_list_khr(&[device; 8]);
        let semaphore = khr.create_semaphore_with_properties(context, &properties).unwrap();
        khr.enqueue_wait_semaphores(
            queue,
            &[semaphore],
            Some(&[1]),
            &[cl_event::from_raw(HANDLE)],
            None,
        )
        .unwrap();
        khr.enqueue_wait_semaphores(queue, &[semaphore], Some(&[]), &[], None).unwrap_err();
        cl.set_kernel_arg(kernel, 0, &1.5f32).unwrap();
        cl.get_device_info(device, core_api::info::DeviceMaxComputeUnits).unwrap();
        intel::Functions::load(resolve)
            .create_buffer_with_properties_from_slice(context, &[0x4213, 1, 0], 0, &[1, 2])
            .unwrap()
    });
    assert_eq!(count, 0);
}

#[test]
fn a_list_allocates_only_past_24_words() {
    let list =
        |length| move || (1..=length).fold(QueueProperties::new(), |list, key| list.with(key, 0));
    assert_eq!(allocations(list(11)), 0);
    assert_ne!(allocations(list(12)), 0);
}

#[test]
fn names_print_and_parse_without_allocating() {
    use std::io::Write;
    let mut line = [0; 64];
    let print = || write!(&mut line[..], "{:64}", clbind::names::cl_device_type(0x502)).unwrap();
    assert_eq!(allocations(print), 0);
    let text = std::str::from_utf8(&line).unwrap();
    let parse = || assert_eq!(clbind::names::parse::cl_device_type(text), Some(0x502));
    assert_eq!(allocations(parse), 0);
}

#[test]
fn setting_arguments_and_launching_on_owning_types_allocate_nothing() {
    use clbind::owned::{Buffer, Context, Device, Program, Queue};
    let device = clbind_testkit::need!(Device::preferred().map_err(|error| error.to_string()));
    let context = Context::new(&[&device]).unwrap();
    let queue = Queue::new(&context, &device).unwrap();
    let source = "kernel void idle(float a, global float *x, global float *y) {}";
    let mut kernel = Program::from_source(&context, source, "").unwrap().kernel("idle").unwrap();
    let buffers = [(); 2].map(|()| Buffer::<f32>::zeroed(&context, 1).unwrap());
    let mut launch = |turn: usize| {
        let (x, y) = (&buffers[turn % 2], &buffers[1 - turn % 2]);
        kernel.set_arg(0, 2f32).unwrap().set_arg(1, x).unwrap().set_arg(2, y).unwrap();
        let first = unsafe { kernel.launch(&queue, [1]) }.unwrap();
        unsafe { queue.enqueue_nd_range_kernel(&kernel, None, &[1], None, &[&first]) }
            .unwrap()
            .wait()
            .unwrap();
    };
    // The first time, the kernel looks at its parameters' types.
    assert_ne!(allocations(|| launch(0)), 0);
    assert_eq!(allocations(|| (1..20).for_each(launch)), 0);
}
