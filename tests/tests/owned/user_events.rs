//! User events that fail.

#![forbid(unsafe_code)]

use crate::{
    executors::block_on,
    rig::{also_on_rusticl, on_each_device},
};
use clbind::{owned::*, sys};
use clbind_testkit::need;
use std::{thread, time::Duration};

#[track_caller]
fn assert_failed<T>(result: Result<T, impl Into<Error>>) {
    let error: Error = result.err().expect("it has failed").into();
    assert_eq!(error.status(), Some(sys::CL_INVALID_OPERATION), "{error}");
}

#[test]
fn one_that_is_dropped_fails_its_waiters_however_they_wait() {
    need!(also_on_rusticl(|rig| {
        let (buffer, gate) = (rig.buffer(&[1u32]), rig.user_event());
        let filled = rig.queue.enqueue_fill_buffer(&buffer, &2, 0, 1, &[&gate]).unwrap();
        let read = rig.second_queue().start_read(&buffer, 0, vec![5], &[&gate]).unwrap();
        let (queue, waited) = (rig.second_queue(), Event::clone(&gate));
        thread::scope(|scope| {
            let polling = scope.spawn(|| block_on(&filled));
            let blocking =
                scope.spawn(|| queue.enqueue_read_buffer(&buffer, 0, &mut [0], &[&waited]));
            thread::sleep(Duration::from_millis(100));
            drop(gate);
            assert_failed(polling.join().unwrap());
            assert_failed(blocking.join().unwrap());
        });
        assert_failed(waited.wait());
        assert!(matches!(filled.wait(), Err(Error::Failed { .. })));
        assert_failed(block_on(&filled));
        assert_failed(Event::wait_for_events(&[&filled]));
        let failure = block_on(read).unwrap_err();
        assert!(matches!(failure.error, Error::Failed { .. }));
        assert_eq!(failure.data.len(), 1);
        // A command that is given an event which has failed already.
        assert_failed(queue.enqueue_fill_buffer(&buffer, &3, 0, 1, &[&waited]));
    }));
}

/// In C, this crashes Intel's CPU runtime.
#[test]
fn a_command_may_wait_for_several_that_fail() {
    need!(also_on_rusticl(|rig| {
        let (buffer, gate) = (rig.buffer(&[1u32]), rig.user_event());
        let fill =
            |waits: &[&Event]| rig.second_queue().enqueue_fill_buffer(&buffer, &2, 0, 1, waits);
        let first = fill(&[&gate, &gate]).unwrap();
        let last = fill(&[&first, &gate]).unwrap();
        gate.set_status(ExecutionStatus::from_raw(-7)).unwrap();
        assert_eq!(last.wait().unwrap_err().status(), Some(-7));
        assert_eq!(first.status().unwrap().as_raw(), -7);
    }));
}

/// In C, the read overtakes the fill on PoCL.
#[test]
fn a_queue_keeps_its_order_after_a_failure() {
    need!(also_on_rusticl(|rig| {
        let [slow, dropped] = [(); 2].map(|()| rig.user_event());
        let buffer = rig.buffer(&[1u32; 4]);
        rig.queue.enqueue_fill_buffer(&buffer, &9, 0, 4, &[&slow]).unwrap();
        rig.queue.enqueue_marker_with_wait_list(&[&dropped]).unwrap();
        drop(dropped);
        thread::scope(|scope| {
            scope.spawn(|| {
                thread::sleep(Duration::from_millis(200));
                slow.complete().unwrap();
            });
            assert_eq!(rig.read(&buffer), [9; 4]);
        });
    }));
}

/// In C, this hangs Intel's CPU runtime.
#[test]
fn an_out_of_order_queue_may_be_left_with_a_user_event_unset() {
    need!(on_each_device(|rig| {
        let disorder = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let queue = Queue::create(&rig.context, &rig.device, disorder).unwrap();
        let (buffer, gate) = (rig.buffer(&[1u32; 4]), rig.user_event());
        let filled = queue.enqueue_fill_buffer(&buffer, &9, 0, 4, &[&gate]).unwrap();
        queue.enqueue_barrier_with_wait_list(&[]).unwrap();
        drop((gate, buffer, queue));
        assert_failed(filled.wait());
    }));
}
