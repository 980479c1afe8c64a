//! Closures on a driver that calls back when the test says so. valgrind sees to their memory.

use crate::fixtures::*;
use clbind_tests::probe::probe;
use std::{cell::Cell, ffi::c_char};

/// A callback that is given a handle and the user data.
type Notify = unsafe extern "system" fn(*mut c_void, *mut c_void);
/// The error callback of a context.
type Report = unsafe extern "system" fn(*const c_char, *const u8, usize, *mut c_void);

thread_local! {
    static KEPT: Cell<Option<(Notify, *mut c_void)>> = const { Cell::new(None) };
    /// Whether the driver calls back at once, and its status.
    static PLAN: Cell<(bool, i32)> = const { Cell::new((false, 0)) };
}

unsafe extern "system" fn keep(object: *mut c_void, notify: Notify, user_data: *mut c_void) -> i32 {
    KEPT.set(Some((notify, user_data)));
    if PLAN.get().0 {
        unsafe { notify(object, user_data) };
    }
    PLAN.get().1
}

fn call_back() {
    let (notify, user_data) = KEPT.take().unwrap();
    unsafe { notify(POINTER, user_data) };
}

unsafe extern "system" fn build(
    program: *mut c_void,
    _: u32,
    _: usize,
    _: usize,
    notify: Notify,
    user_data: *mut c_void,
) -> i32 {
    unsafe { keep(program, notify, user_data) }
}

#[test]
fn a_build_may_call_back_before_or_after_it_fails_or_never() {
    let cl = unsafe { clbind::core_api::Functions::load(|_| build as _) };
    for (at_once, status, later, calls) in [
        (true, 0, false, 1),
        (false, 0, true, 1),
        (true, CL_BUILD_PROGRAM_FAILURE, false, 1),
        (false, CL_BUILD_PROGRAM_FAILURE, true, 0),
        (true, CL_INVALID_BUILD_OPTIONS, false, 1),
        (false, CL_INVALID_BUILD_OPTIONS, false, 0),
        (false, CL_INVALID_BUILD_OPTIONS, true, 0),
    ] {
        PLAN.set((at_once, status));
        let (owned, counts) = probe();
        let built = unsafe { cl.build_program_closure(PROGRAM, &[], None, move |_| owned.call()) };
        assert_eq!(built.is_ok(), status == 0);
        later.then(call_back);
        assert_eq!(counts.now(), [calls, 1], "{at_once} {status}");
    }
}

#[test]
fn a_closure_is_dropped_if_the_driver_is_not_reached() {
    let cl = table!(core_api);
    let none = unsafe { clbind::core_api::Functions::load(|_| null_mut()) };
    let [(first, refused), (second, missing), (third, unshared)] = [(); 3].map(|()| probe());
    unsafe {
        cl.set_program_release_callback_closure(cl_program::NULL, move |_| first.call())
            .unwrap_err();
        none.enqueue_native_kernel_closure(QUEUE, move |_| second.call(), &[], &[], None)
            .unwrap_err();
        cl.create_context_without_devices_closure(&[], move |_, _| third.call()).unwrap_err();
    }
    assert_eq!([refused.now(), missing.now(), unshared.now()], [[0, 1]; 3]);
}

#[test]
fn a_contexts_closure_gets_each_report_until_the_context_ends() {
    thread_local!(static REPORT: Cell<Option<(Report, *mut c_void)>> = const { Cell::new(None) });
    unsafe extern "system" fn create(
        _: usize,
        _: u32,
        _: usize,
        report: Report,
        user_data: *mut c_void,
        _: *mut i32,
    ) -> cl_context {
        REPORT.set(Some((report, user_data)));
        CONTEXT
    }
    let cl = unsafe {
        clbind::core_api::Functions::load(|name| {
            if name == c"clCreateContext" { create as _ } else { keep as _ }
        })
    };
    let ((owned, counts), (sender, receiver)) = (probe(), std::sync::mpsc::channel());
    unsafe {
        let note = move |text: &std::ffi::CStr, details: &[u8]| {
            owned.call();
            sender.send((text.to_owned(), details.to_vec())).unwrap();
        };
        cl.create_context_closure(&[], &[DEVICE], note).unwrap();
        let (report, user_data) = REPORT.take().unwrap();
        report(c"hot".as_ptr(), [1, 2].as_ptr(), 2, user_data);
        report(std::ptr::null(), std::ptr::null(), 9, user_data);
    }
    assert_eq!(counts.now(), [2, 0]);
    call_back();
    assert_eq!(counts.now(), [2, 1]);
    assert_eq!(
        Vec::from_iter(receiver),
        [(c"hot".to_owned(), vec![1, 2]), (c"".to_owned(), vec![])]
    );
}

#[test]
fn the_vendors_closures() {
    type Free = unsafe extern "system" fn(cl_command_queue, u32, *const *mut c_void, *mut c_void);
    unsafe extern "system" fn free(
        queue: cl_command_queue,
        count: u32,
        pointers: *const *mut c_void,
        free: Free,
        user_data: *mut c_void,
    ) -> i32 {
        unsafe { free(queue, count, pointers, user_data) };
        0
    }
    type Live = unsafe extern "system" fn(*mut c_void, *mut c_void, *const c_char, u32);
    unsafe extern "system" fn report(_: cl_platform_id, report: Live, user_data: *mut c_void) {
        (1..3).for_each(|count| unsafe { report(user_data, POINTER, c"cl_mem".as_ptr(), count) });
    }
    let ([(first, destroyed), (second, freed)], mut live) = ([(); 2].map(|()| probe()), Vec::new());
    unsafe {
        let apple = clbind::apple_setmemobjectdestructor::Functions::load(|_| keep as _);
        apple.set_mem_object_destructor_closure(MEM, move |_| first.call()).unwrap();
        call_back();
        let arm = clbind::arm_shared_virtual_memory::Functions::load(|_| free as _);
        let check = move |queue, pointers: &[*mut c_void]| {
            (queue == QUEUE && pointers == [POINTER]).then(|| second.call()).unwrap()
        };
        arm.enqueue_svm_free_closure(QUEUE, &[POINTER], check, &[], None).unwrap();
        let altera = clbind::altera_live_object_tracking::Functions::load(|_| report as _);
        altera
            .report_live_objects_closure(PLATFORM, |object, name, count| {
                live.push((object, name.to_owned(), count))
            })
            .unwrap();
    }
    assert_eq!([destroyed.now(), freed.now()], [[1, 1]; 2]);
    assert_eq!(live, [1, 2].map(|count| (POINTER, c"cl_mem".to_owned(), count)));
}
