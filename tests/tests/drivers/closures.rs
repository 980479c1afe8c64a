//! Each closure is called as often as its form says, and dropped exactly once.

use crate::rig::*;
use clbind_testkit::{assert_mentions, child, is_child, need, run, under_valgrind};
use clbind_tests::{drivers::platforms, probe::probe};
use std::{env, process::Command, sync::mpsc};

pub unsafe fn closures_of_events_and_objects(cl: &Rig) -> Outcome {
    unsafe {
        // These do not call back for a user event that fails.
        let is_silent = matches!(cl.driver, Driver::DebianPocl | Driver::Rusticl);
        for &status in &[CL_COMPLETE, -1][..if is_silent { 1 } else { 2 }] {
            let gate = cl.create_user_event(cl.context)?;
            let (owned, counts) = probe();
            let (sender, receiver) = mpsc::channel();
            cl.set_event_callback_closure(gate, CL_COMPLETE, move |event, status| {
                owned.call();
                sender.send((event, status)).unwrap();
            })?;
            assert_eq!(counts.now(), [0, 0]);
            cl.set_user_event_status(gate, status)?;
            assert_eq!(counts.when_dropped(), [1, 1]);
            assert_eq!(receiver.recv().unwrap(), (gate, status));
            let (owned, counts) = probe();
            let refusal = cl.set_event_callback_closure(gate, 77, move |_, _| owned.call());
            assert_eq!(refusal.unwrap_err().status(), Some(CL_INVALID_VALUE));
            assert_eq!(counts.now(), [0, 1]);
            cl.release_event(gate)?;
        }
        let (buffer, (owned, counts)) = (cl.buffer(&[0])?, probe());
        cl.set_mem_object_destructor_callback_closure(buffer, move |_| owned.call())?;
        assert_eq!(counts.now(), [0, 0]);
        cl.release_mem_object(buffer)?;
        assert_eq!(counts.when_dropped(), [1, 1]);
    }
    Ok(())
}

pub unsafe fn closures_of_contexts(cl: &Rig) -> Outcome {
    require(cl.raw().clSetContextDestructorCallback.is_some(), "OpenCL 3.0")?;
    let platform = [CL_CONTEXT_PLATFORM, cl.platform.as_raw() as _, 0];
    unsafe {
        let [(first, of_list), (second, of_type), (third, of_end), (fourth, of_failure)] =
            [(); 4].map(|()| probe());
        let contexts = [
            cl.create_context_closure(&[], &[cl.device], move |_, _| first.call())?,
            cl.create_context_from_type_closure(&platform, CL_DEVICE_TYPE_ALL, move |_, _| {
                second.call()
            })?,
        ];
        cl.set_context_destructor_callback_closure(contexts[0], move |_| third.call())?;
        assert_eq!([of_list.now(), of_type.now(), of_end.now()], [[0, 0]; 3]);
        contexts.into_iter().try_for_each(|context| cl.release_context(context))?;
        assert_eq!(of_list.when_dropped(), [0, 1]);
        assert_eq!(of_type.when_dropped(), [0, 1]);
        assert_eq!(of_end.when_dropped(), [1, 1]);
        cl.create_context_from_type_closure(&platform, 0, move |_, _| fourth.call()).unwrap_err();
        assert_eq!(of_failure.now()[1], 1);
    }
    Ok(())
}

pub unsafe fn closures_of_programs(cl: &Rig) -> Outcome {
    unsafe {
        // A driver may fail a build and call back too, or only call back.
        for (source, options, expected) in [
            (ADD, c"", CL_BUILD_SUCCESS),
            ("wrong", c"", CL_BUILD_ERROR),
            (ADD, c"-no-such-option", CL_BUILD_ERROR),
        ] {
            let program = cl.create_program_with_source(cl.context, &[source])?;
            let (owned, counts) = probe();
            let outcome =
                cl.build_program_closure(program, &[], Some(options), move |_| owned.call());
            let [calls, drops] = if outcome.is_ok() { counts.when_dropped() } else { counts.now() };
            assert!(
                drops == 1 && (calls == 1 || (calls == 0 && outcome.is_err())),
                "{source}: {calls} {drops}"
            );
            let status = cl.get_program_build_info(program, cl.device, info::ProgramBuildStatus)?;
            assert_eq!(status == CL_BUILD_SUCCESS, expected == CL_BUILD_SUCCESS);
            cl.release_program(program)?;
        }
        cl.is_pinned()?;
        let [(first, compiled), (second, linked), (third, refused)] = [(); 3].map(|()| probe());
        let object = cl.create_program_with_source(cl.context, &[ADD])?;
        cl.compile_program_closure(object, &[], None, &[], &[], move |_| first.call())?;
        assert_eq!(compiled.when_dropped(), [1, 1]);
        let program = cl
            .link_program_closure(cl.context, &[], None, &[object], move |_| second.call())
            .map_err(clbind::Error::from)?;
        assert_eq!(linked.when_dropped(), [1, 1]);
        cl.link_program_closure(cl.context, &[], None, &[], move |_| third.call()).unwrap_err();
        assert_eq!(refused.now(), [0, 1]);
        [program, object].into_iter().try_for_each(|program| cl.release_program(program))?;
    }
    Ok(())
}

pub unsafe fn closures_of_commands(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let (buffers, (owned, counts)) = ([cl.buffer(&[5])?, cl.buffer(&[0])?], probe());
        let double = move |addresses: &[*mut c_void]| {
            owned.call();
            *addresses[1].cast::<i32>() = *addresses[0].cast::<i32>() * 2;
        };
        let mut event = cl_event::NULL;
        cl.enqueue_native_kernel_closure(cl.queue, double, &buffers, &[], Some(&mut event))?;
        assert_eq!((cl.contents(buffers[1])?, counts.when_dropped()), ([10], [1, 1]));
        assert_eq!(cl.get_event_info(event, info::EventCommandType)?, CL_COMMAND_NATIVE_KERNEL);
        cl.release_event(event)?;
        buffers.into_iter().try_for_each(|buffer| cl.release_mem_object(buffer))?;

        let memory = cl.svm_alloc(cl.context, CL_MEM_READ_WRITE, 8, 0)?;
        let (owned, counts) = probe();
        let (sender, receiver) = mpsc::channel();
        let free = move |_, pointers: &[*mut c_void]| {
            owned.call();
            sender.send(pointers.iter().map(|pointer| pointer.addr()).collect::<Vec<_>>()).unwrap();
        };
        cl.enqueue_svm_free_closure(cl.queue, &[memory], free, &[], None)?;
        cl.finish(cl.queue)?;
        assert_eq!(counts.when_dropped(), [1, 1]);
        assert_eq!(receiver.recv().unwrap(), [memory.addr()]);
        cl.svm_free(cl.context, memory)?;

        // A command that waits for a failed event never runs, of which PoCL 6.0 does not tell.
        if cl.driver == Driver::DebianPocl {
            return Ok(());
        }
        let queue = cl.create_command_queue(cl.context, cl.device, 0)?;
        let gate = cl.create_user_event(cl.context)?;
        let [(first, cancelled), (second, refused)] = [(); 2].map(|()| probe());
        let run = move |_: &[_]| first.call();
        cl.enqueue_native_kernel_closure(queue, run, &[], &[gate], Some(&mut event))?;
        let (sender, receiver) = mpsc::channel();
        let report = move |_, status| sender.send(status).unwrap();
        cl.set_event_callback_closure(event, CL_COMPLETE, report)?;
        cl.flush(queue)?;
        cl.set_user_event_status(gate, -1)?;
        assert_eq!(cancelled.when_dropped(), [0, 1]);
        // PoCL gives its callback `CL_COMPLETE`.
        assert!(receiver.recv().unwrap() < 0);
        cl.release_event(event)?;
        cl.enqueue_native_kernel_closure(
            queue,
            move |_| second.call(),
            &[],
            &[cl_event::NULL],
            None,
        )
        .unwrap_err();
        assert_eq!(refused.now(), [0, 1]);
        cl.release_event(gate)?;
        cl.release_command_queue(queue)?;
    }
    Ok(())
}

#[test]
fn a_panic_in_a_closure_ends_the_process_before_the_driver() {
    need!(platforms());
    if is_child() {
        _ = std::panic::catch_unwind(|| {
            on_platform(0, |cl| unsafe {
                let (buffer, (_held, counts)) = (cl.buffer(&[0])?, probe());
                cl.set_mem_object_destructor_callback_closure(buffer, |_| {
                    panic!("in the closure")
                })?;
                cl.release_mem_object(buffer)?;
                counts.when_dropped();
                Ok(())
            })
        });
        std::process::exit(0);
    }
    let ran = run(child().env("RUST_BACKTRACE", "0"));
    assert!(!ran.success);
    assert_mentions(&ran.stderr, &["in the closure", "aborting"]);
}

#[test]
fn closures_on_rusticl() {
    let mut command = Command::new(env::current_exe().unwrap());
    if clbind_testkit::on_rusticl(&mut command).is_some() {
        let ran = run(command.args(["--nocapture", "closures_of_events", "closures_of_contexts"]));
        assert_mentions(&ran.succeeded().stdout, &["rusticl", "2 passed"]);
    }
}

/// Building a program under valgrind takes minutes, so those closures meet it on the recording driver. The
/// drivers have errors and leaks of their own, so only those count whose stack has a closure's support.
#[test]
fn closures_under_valgrind() {
    need!(on_each_platform(|cl| cl.is_pinned()));
    let flags = ["--undef-value-errors=no", "--num-callers=12", "--read-inline-info=no"];
    let tests = ["closures_of_events", "closures_of_contexts", "closures_of_commands"];
    let ran = run(need!(under_valgrind(&flags)).args(tests)).succeeded();
    assert_mentions(&ran.stdout, &["3 passed"]);
    assert_mentions(&ran.stderr, &["ERROR SUMMARY"]);
    let is_ours = |report: &&str| {
        report.contains("support::closure")
            || report.contains("support::events")
            || report.contains("trampoline")
    };
    let ours: Vec<&str> = ran.stderr.split("== \n").filter(is_ours).collect();
    assert!(ours.is_empty(), "{}", ours.join("\n"));
}
