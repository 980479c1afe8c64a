//! A staged transfer cannot be told from one command.

use crate::rig::{Rig, also_on_rusticl, assert_refused, on_each_device};
use clbind::{owned::*, sys::*};
use clbind_testkit::{child, installed, is_child, need, run_traced, tracer};
use clbind_tests::drivers::devices;
use std::{
    env,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
    time::Duration,
};

fn staged(rig: Rig) -> Rig {
    rig.context.set_staging(Staging::Always);
    rig
}

#[test]
fn random_sizes_and_offsets_come_back_byte_for_byte() {
    need!(also_on_rusticl(|rig| {
        let is_gpu = rig.device.title().unwrap().contains("NVIDIA");
        let mut random = fastrand::Rng::with_seed(30);
        let size = if is_gpu { 200 << 20 } else { 24 << 20 };
        let mut noise = vec![0u8; size + 99];
        random.fill(&mut noise);
        let out_of_order = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let queues = [
            rig.queue.clone(),
            Queue::create(&rig.context, &rig.device, out_of_order).unwrap_or(rig.second_queue()),
        ];
        for staging in [Staging::Always, Staging::Auto] {
            rig.context.set_staging(staging);
            let mut expected = noise[..size].to_vec();
            let buffer = rig.buffer(&expected);
            for round in 0..40 {
                let mut range = || {
                    let shift = if round % 2 == 0 { random.u32(0..24) } else { 0 };
                    let length = random.usize(..=size >> shift);
                    let offset = random.usize(..=size - length);
                    let skew = random.usize(..99);
                    (offset, length, skew, &queues[random.usize(..2)])
                };
                let (offset, length, skew, queue) = range();
                queue.enqueue_write_buffer(&buffer, offset, &noise[skew..][..length], &[]).unwrap();
                expected[offset..][..length].copy_from_slice(&noise[skew..][..length]);
                let (offset, length, skew, queue) = range();
                let mut read = vec![0; skew + length];
                queue.enqueue_read_buffer(&buffer, offset, &mut read[skew..], &[]).unwrap();
                assert!(read[skew..] == expected[offset..][..length], "round {round}");
            }
            assert!(rig.read(&buffer) == expected);
        }
    }));
}

#[test]
fn the_setting_and_the_memory_decide_how_many_commands_there_are() {
    let device = need!(devices()).remove(0);
    if let Ok(case) = env::var("CLBIND_TEST_CASE") {
        let rig = Rig::new(&device);
        rig.context.set_staging(if case == "never" { Staging::Never } else { Staging::Always });
        let buffer = Buffer::<u8>::zeroed(&rig.context, 1 << 20).unwrap();
        let pinned = Pinned::zeroed(&rig.queue, 1 << 20).unwrap();
        let ordinary = pinned.to_vec();
        let bytes: &[u8] = if case == "pinned" { &pinned } else { &ordinary };
        return rig.queue.write(&buffer, bytes).unwrap();
    }
    need!(installed("lib"));
    assert!(!is_child());
    for (case, writes) in [("never", 1), ("pinned", 1), ("always", 4)] {
        let (ran, log) = run_traced(child().env("CLBIND_TEST_CASE", case), &[&tracer()]);
        ran.succeeded();
        assert_eq!(log.matches("> clEnqueueWriteBuffer(").count(), writes, "{case}: {log}");
    }
}

#[test]
fn it_keeps_the_order_the_events_and_the_errors() {
    need!(on_each_device(|rig| {
        let (rig, length) = (staged(rig), 1 << 20);
        let (buffer, mut read) = (rig.buffer(&vec![1u32; length]), vec![0; length]);
        let elsewhere = rig.second_queue().fill(&buffer, 2).unwrap();
        let event = rig.queue.enqueue_read_buffer(&buffer, 0, &mut read, &elsewhere).unwrap();
        assert!(read == vec![2; length]);
        assert_eq!(event.info(info::EventCommandType).unwrap().as_raw(), CL_COMMAND_READ_BUFFER);
        assert_eq!(event.info(info::EventCommandQueue).unwrap(), Some(rig.queue.clone()));

        let gate = rig.user_event();
        rig.queue.enqueue_fill_buffer(&buffer, &3, 0, length, &gate).unwrap();
        thread::scope(|scope| {
            let reader = scope.spawn(|| rig.read(&buffer));
            thread::sleep(Duration::from_millis(50));
            // The reader must not keep this from the queue.
            rig.queue.enqueue_marker_with_wait_list(&[]).unwrap();
            gate.complete().unwrap();
            assert!(reader.join().unwrap() == vec![3; length]);
        });

        let hidden =
            Buffer::create_from_slice(&rig.context, MemFlags::HOST_NO_ACCESS, &read).unwrap();
        let error = rig.queue.write(&hidden, &read).unwrap_err();
        assert_eq!(error.status(), Some(CL_INVALID_OPERATION));
        let guard = rig.queue.map(&buffer, length - 1..).unwrap();
        assert_refused(rig.queue.write(&buffer, &read), Reason::Mapped);
        drop(guard);
        assert!(rig.read(&buffer) == vec![3; length]);
        assert_refused(Rig::new(&rig.device).queue.write(&buffer, &read), Reason::OtherContext);
    }));
}

#[test]
fn no_other_threads_command_gets_between_the_pieces() {
    need!(on_each_device(|rig| {
        let (rig, length) = (staged(rig), 1 << 18);
        let (buffer, is_over) = (rig.buffer(&vec![0u32; length]), AtomicBool::new(false));
        let reads = thread::scope(|scope| {
            scope.spawn(|| {
                for value in (0..).take_while(|_| !is_over.load(SeqCst)) {
                    rig.queue.fill(&buffer, value).unwrap().wait().unwrap();
                    thread::sleep(Duration::from_micros(300));
                }
            });
            let is_uniform = |read: Vec<u32>| read == vec![read[0]; length];
            let read = |_| rig.queue.read_to_vec(&buffer).is_ok_and(is_uniform);
            let reads = Vec::from_iter((0..200).map(read));
            is_over.store(true, SeqCst);
            reads
        });
        assert!(!reads.contains(&false));
    }));
}
