//! While the host has a slice of a device's memory, nothing changes it.

use crate::rig::{Rig, assert_refused, on_each_device, on_those_with, open_soon};
use clbind::owned::*;
use clbind_testkit::need;
use std::{mem, panic, thread, time::Duration};

const DOUBLE: &str = "kernel void twice(global uint *values) { values[get_global_id(0)] *= 2; }";

#[test]
fn commands_and_guards_exclude_each_other() {
    need!(on_each_device(|rig| {
        let (queue, step) = (&rig.queue, rig.step());
        let (buffer, mut kernel) = (rig.buffer(&vec![1u32; 2 * step]), rig.kernel(DOUBLE));
        let tail = buffer.sub_buffer(MemFlags::empty(), step..).unwrap();
        kernel.set_arg(0, &tail).unwrap();

        assert!(queue.map_mut(&buffer, step..step).unwrap().is_empty());
        let (reading, again) = (queue.map(&buffer, ..).unwrap(), queue.map(&tail, ..).unwrap());
        assert_eq!((reading.len(), rig.read(&tail).len()), (2 * step, step));
        assert_eq!(again[..], reading[step..]);
        assert_refused(queue.enqueue_fill_buffer(&tail, &0, 0, 1, &[]), Reason::Mapped);
        assert_refused(queue.map_mut(&tail, ..1), Reason::Mapped);
        drop((reading, again));

        let mut head = queue.map_mut(&buffer, ..step).unwrap();
        let mut rest = queue.map_mut(&tail, ..).unwrap();
        (head[0], rest[0]) = (5, 6);
        assert_refused(queue.map(&buffer.cast::<u8>().unwrap(), 3..4), Reason::Mapped);
        assert_refused(queue.read_to_vec(&buffer), Reason::Mapped);
        assert_refused(unsafe { kernel.launch(queue, [step]) }, Reason::Mapped);
        let parent = tail.info(info::MemAssociatedMemobject).unwrap().unwrap();
        assert_refused(queue.map(&Buffer::<u32>::try_from(parent).unwrap(), ..), Reason::Mapped);
        head.unmap().unwrap();
        drop(rest);
        unsafe { kernel.launch(queue, [step]) }.unwrap();
        assert_eq!([0, step].map(|at| rig.read(&buffer)[at]), [5, 12]);
    }));
}

#[test]
fn a_guard_waits_for_commands_on_other_queues() {
    need!(on_each_device(|rig| {
        let (buffer, gate) = (rig.buffer(&[0u32; 4]), rig.user_event());
        rig.second_queue().enqueue_fill_buffer(&buffer, &7, 0, 4, &[&gate]).unwrap();
        let opener = open_soon(gate);
        assert_eq!(*rig.queue.map(&buffer, ..).unwrap(), [7; 4]);
        opener.join().unwrap();
    }));
}

#[test]
fn a_guard_outlives_all_else_and_survives_forgetting_and_panics() {
    need!(on_each_device(|rig| {
        let buffer = rig.buffer(&[3u32; 4]);
        let unwinding = panic::AssertUnwindSafe(|| {
            let mut guard = rig.queue.map_mut(&buffer, ..).unwrap();
            guard[0] = 4;
            panic::resume_unwind(Box::new(()));
        });
        panic::catch_unwind(unwinding).unwrap_err();
        let guard = rig.queue.map(&buffer, ..).unwrap();
        let forgotten = rig.buffer(&[0u32]);
        mem::forget(rig.queue.map_mut(&forgotten, ..).unwrap());
        assert_refused(rig.queue.read_to_vec(&forgotten), Reason::Mapped);
        drop((rig, buffer));
        assert_eq!(*guard, [4, 3, 3, 3]);
    }));
}

fn launch_behind(rig: &Rig, kernel: &Kernel, gate: &Event) -> Event {
    unsafe { rig.second_queue().enqueue_nd_range_kernel(kernel, None, &[3], None, &[gate]) }
        .unwrap()
}

#[test]
fn svm() {
    need!(on_each_device(|rig| {
        let (queue, mut kernel) = (&rig.queue, rig.kernel(DOUBLE));
        let svm = Svm::from_slice(queue, SvmMemFlags::empty(), &[1u32, 2, 3]).unwrap();
        let mut guard = svm.map_mut(queue).unwrap();
        guard[2] = 10;
        kernel.set_arg(0, &svm).unwrap();
        assert_refused(svm.map(queue), Reason::Mapped);
        assert_refused(unsafe { kernel.launch(queue, [3]) }, Reason::Mapped);
        guard.unmap().unwrap();
        let gate = rig.user_event();
        launch_behind(&rig, &kernel, &gate);
        let opener = open_soon(gate);
        let guards = [(); 2].map(|()| svm.map(queue).unwrap());
        opener.join().unwrap();
        for guard in guards {
            assert_eq!(*guard, [2, 4, 20]);
            guard.unmap().unwrap();
        }

        // Nothing but the pending launch is left to keep the memory.
        let gate = rig.user_event();
        let launched = launch_behind(&rig, &kernel, &gate);
        drop((svm, kernel));
        gate.complete().unwrap();
        assert_eq!(launched.status().unwrap(), ExecutionStatus::COMPLETE);
    }));
}

#[test]
fn usm() {
    need!(on_those_with("cl_intel_unified_shared_memory", |rig| {
        let (mut kernel, start) = (rig.kernel(DOUBLE), [1u32, 2, 3]);
        let kinds = [
            Usm::host(&rig.context, &start),
            Usm::shared(&rig.context, &rig.device, &start),
            Usm::device(&rig.queue, &start),
        ];
        for (usm, is_on_device) in kinds.map(Result::unwrap).iter().zip([false, false, true]) {
            kernel.set_arg(0, usm).unwrap();
            let gate = rig.user_event();
            launch_behind(&rig, &kernel, &gate);
            let opener = open_soon(gate);
            assert_eq!(usm.to_vec(&rig.queue).unwrap(), [2, 4, 6]);
            opener.join().unwrap();
            assert_refused(usm.copy_from_slice(&rig.queue, &[0; 4]), Reason::OutOfRange);
            if is_on_device {
                assert_refused(usm.map(), Reason::WrongKind);
                continue;
            }
            let mut guard = usm.map_mut().unwrap();
            guard[0] = 9;
            assert_refused(usm.to_vec(&rig.queue), Reason::Mapped);
            drop(guard);
            assert_eq!(*usm.map().unwrap(), [9, 4, 6]);
        }
    }));
}

/// In C, this crashes PoCL, whose unmap ends the mapping that has yet to be made.
#[test]
fn a_range_may_be_mapped_and_unmapped_while_another_map_of_it_is_held_up() {
    need!(on_each_device(|rig| {
        let (buffer, gate) = (rig.buffer(&[4u32; 16]), rig.user_event());
        let (other, pause) = (rig.second_queue(), || thread::sleep(Duration::from_millis(100)));
        rig.queue.enqueue_marker_with_wait_list(&gate).unwrap();
        thread::scope(|scope| {
            for queue in [&rig.queue, &other] {
                scope.spawn(|| assert_eq!(*queue.map(&buffer, ..).unwrap(), [4; 16]));
                pause();
            }
            gate.complete().unwrap();
        });
    }));
}
