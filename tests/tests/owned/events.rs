//! Waiting, and transfers that do not block.

use crate::{executors::block_on, rig::on_each_device};
use clbind::{owned::*, sys};
use clbind_testkit::need;
use std::{mem, thread, time::Duration};

#[test]
fn a_transfer_gives_its_memory_back() {
    need!(on_each_device(|rig| {
        let (buffer, gate) = (rig.buffer(&[0u32; 4]), rig.user_event());
        let data = vec![1, 2, 3];
        let address = data.as_ptr();
        let written = rig.queue.start_write(&buffer, 1, data, &[&gate]).unwrap();
        let read =
            rig.second_queue().start_read(&buffer, 0, vec![9; 4], &[written.event()]).unwrap();
        assert!(written.event().status().unwrap().as_raw() > sys::CL_COMPLETE);
        gate.complete().unwrap();
        assert_eq!(block_on(read).unwrap(), [0, 1, 2, 3]);
        let data = written.wait().unwrap();
        assert_eq!(data.as_ptr(), address);
        assert_eq!(rig.queue.start_read(&buffer, 2, data, &[]).unwrap_err().data, [1, 2, 3]);
    }));
}

/// Memory of this size goes back to the system when it is freed, so a driver that still wrote to it would crash.
#[test]
fn a_transfer_that_is_dropped_or_forgotten_keeps_its_memory() {
    const LENGTH: usize = 40 << 20;
    need!(on_each_device(|rig| {
        let buffer = Buffer::<u8>::zeroed(&rig.context, LENGTH).unwrap();
        let gate = rig.user_event();
        drop(rig.queue.start_write(&buffer, 0, vec![7; LENGTH], &[&gate]).unwrap());
        drop(rig.queue.start_read(&buffer, 0, vec![0; LENGTH], &[]).unwrap());
        mem::forget(rig.queue.start_read(&buffer, 0, vec![0; LENGTH], &[]).unwrap());
        gate.complete().unwrap();
        assert_eq!(rig.queue.map(&buffer, LENGTH - 1..).unwrap()[0], 7);
    }));
}

#[test]
fn a_command_is_profiled() {
    need!(on_each_device(|rig| {
        let profiling = CommandQueueProperties::PROFILING_ENABLE;
        let queue = Queue::create(&rig.context, &rig.device, profiling).unwrap();
        let buffer = Buffer::<u32>::zeroed(&rig.context, 1 << 20).unwrap();
        let event = queue.enqueue_fill_buffer(&buffer, &1, 0, buffer.len(), &[]).unwrap();
        let duration = event.duration().unwrap();
        let [start, end] = [info::ProfilingCommandStart, info::ProfilingCommandEnd]
            .map(|key| event.profiling_info(key).unwrap());
        assert!(end > start && duration == Duration::from_nanos(end - start));
        let unprofiled =
            rig.queue.enqueue_marker_with_wait_list(&[]).unwrap().duration().unwrap_err();
        assert_eq!(unprofiled.status(), Some(sys::CL_PROFILING_INFO_NOT_AVAILABLE));
    }));
}

#[test]
fn a_long_wait_list_arrives_whole() {
    need!(on_each_device(|rig| for length in [16, 17, 40] {
        let mut gates = Vec::from_iter((0..length).map(|_| rig.user_event()));
        let events = Vec::from_iter(gates.iter().map(|gate| &**gate));
        let marker = rig.queue.enqueue_marker_with_wait_list(&events).unwrap();
        let last = gates.pop().unwrap();
        gates.into_iter().for_each(|gate| gate.complete().unwrap());
        rig.queue.flush().unwrap();
        thread::sleep(Duration::from_millis(20));
        assert!(marker.status().unwrap().as_raw() > sys::CL_COMPLETE);
        last.complete().unwrap();
        marker.wait().unwrap();
    }));
}

/// In C, this can crash PoCL by the sub-buffer, and Intel's CPU runtime by the queue.
#[test]
fn everything_may_be_dropped_while_its_commands_run() {
    need!(on_each_device(|rig| for _ in 0..100 {
        let disorder = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let queue = Queue::create(&rig.context, &rig.device, disorder).unwrap();
        let whole = Buffer::<u32>::zeroed(&rig.context, 1 << 16).unwrap();
        let part = whole.sub_buffer(MemFlags::empty(), ..rig.step() + 1).unwrap();
        let filled = queue.enqueue_fill_buffer(&whole, &1, 0, whole.len(), &[]).unwrap();
        drop((whole, part, queue));
        filled.wait().unwrap();
    }));
}
