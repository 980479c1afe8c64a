//! The table of objects in `tools/observe`.

use clbind::sys::*;
use clbind_observe::{Key, Object, Ownership, Ownership::*, REMEMBERED};
use clbind_tests::observed::{CONTEXT, OBSERVER, functions};
use std::{
    ffi::c_void,
    ptr::{null, null_mut, without_provenance_mut},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
};

/// The tests share one table, and one of them makes it forget.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn find(ty: &'static str, handle: *mut c_void) -> Option<(Arc<Object>, Ownership)> {
    let key: Key = (ty, handle.addr() as u64);
    OBSERVER.objects().find(key).map(|(object, ownership)| (object.clone(), ownership))
}

fn ownership(ty: &'static str, handle: *mut c_void) -> Option<Ownership> {
    Some(find(ty, handle)?.1)
}

unsafe fn linked(notify: Option<unsafe extern "system" fn(cl_program, *mut c_void)>) -> cl_program {
    let link = functions().raw().clLinkProgram.unwrap();
    unsafe { link(CONTEXT, 0, null(), null(), 0, null(), notify, null_mut(), null_mut()) }
}

#[test]
fn an_object_has_its_references_its_parent_and_its_creator() {
    let (cl, _turn) = (functions(), turn());
    unsafe {
        let program = linked(None);
        let first = cl.create_kernel(program, c"k").unwrap();
        cl.retain_program(program).unwrap();
        assert_eq!(ownership("cl_program", program.as_raw()), Some(Held(2)));
        (0..2).for_each(|_| cl.release_program(program).unwrap());
        assert_eq!(ownership("cl_program", program.as_raw()), Some(Released));

        let (clone, held) = find("cl_kernel", cl.clone_kernel(first).unwrap().as_raw()).unwrap();
        let parent = clone.parent.as_ref().unwrap();
        assert_eq!(
            (clone.creator, held, parent.creator),
            ("clCloneKernel", Held(1), "clLinkProgram")
        );
        assert_eq!(clone.ancestor("cl_program").unwrap().key.1, program.as_raw().addr() as u64);
        // Its kernels have kept it alive, so the program may take it up again.
        cl.retain_program(program).unwrap();
        let (again, held) = find("cl_program", program.as_raw()).unwrap();
        assert_eq!((again.number, held), (parent.number, Held(1)));

        cl.release_kernel(first).unwrap_err();
        assert_eq!(ownership("cl_kernel", first.as_raw()), Some(Held(1)));
    }
}

#[test]
fn released_objects_are_forgotten_after_a_while_and_a_root_device_never() {
    let (cl, _turn) = (functions(), turn());
    unsafe {
        let platform = cl_platform_id::from_raw(without_provenance_mut(24));
        let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap()[0];
        cl.release_device(device).unwrap();
        let passing = || {
            let event = cl.create_user_event(CONTEXT).unwrap();
            cl.release_event(event).unwrap();
            event.as_raw()
        };
        let events = Vec::from_iter((0..=REMEMBERED).map(|_| passing()));
        assert_eq!([0, 1].map(|at| ownership("cl_event", events[at])), [None, Some(Released)]);
        assert_eq!(ownership("cl_device_id", device.as_raw()), Some(Borrowed));
    }
}

#[test]
fn threads_may_get_a_handle_while_its_release_has_not_returned() {
    let (cl, _turn) = (functions(), turn());
    let work = || {
        let mut last = 0;
        for _ in 0..2000 {
            let sampler = unsafe { cl.create_sampler(CONTEXT, false, 0, 0) }.unwrap();
            thread::yield_now();
            let (object, held) = find("cl_sampler", sampler.as_raw()).unwrap();
            assert!(held == Held(1) && object.number > last, "{held:?} {object:?}");
            last = object.number;
            unsafe { cl.release_sampler(sampler) }.unwrap();
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
    assert_eq!(OBSERVER.objects().held().filter(|(own, _)| own.key.0 == "cl_sampler").count(), 0);
}

#[test]
fn a_callback_may_count_an_object_before_its_creation_has_returned() {
    unsafe extern "system" fn release(program: cl_program, _: *mut c_void) {
        unsafe { functions().release_program(program) }.unwrap();
    }
    unsafe extern "system" fn retain(program: cl_program, _: *mut c_void) {
        unsafe { functions().retain_program(program) }.unwrap();
    }
    let _turn = turn();
    let found = [release, retain].map(|notify| {
        let (program, held) = find("cl_program", unsafe { linked(Some(notify)) }.as_raw()).unwrap();
        (program.creator, held)
    });
    assert_eq!(found, [("clLinkProgram", Released), ("clLinkProgram", Held(2))]);
}

#[test]
fn a_forked_child_has_a_table_of_its_own_even_if_the_parents_is_locked() {
    let (cl, _turn) = (functions(), turn());
    unsafe {
        let inherited = cl.create_user_event(CONTEXT).unwrap();
        let locked = OBSERVER.objects();
        let child = libc::fork();
        if child == 0 {
            libc::alarm(10);
            let is_done =
                cl.release_event(inherited).is_ok() && cl.create_user_event(CONTEXT).is_ok();
            libc::_exit(if is_done { OBSERVER.objects().held().count() as i32 } else { 99 });
        }
        drop(locked);
        let mut status = 0;
        libc::waitpid(child, &mut status, 0);
        assert_eq!((libc::WIFEXITED(status), libc::WEXITSTATUS(status)), (true, 1));
        assert_eq!(ownership("cl_event", inherited.as_raw()), Some(Held(1)));
    }
}
