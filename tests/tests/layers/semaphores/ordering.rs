//! What waits for what. The late command always comes from another thread, so a wrong order gives a wrong number.

use super::rig::*;
use std::{sync::Barrier, thread};

const EARLY_WAIT: &str = "hangs if a wait is enqueued before its signal";

#[test]
fn one_semaphore_orders_two_queues_again_and_again() {
    on_each_device(|cl| {
        for flags in cl.queue_kinds()? {
            let first = cl.queue(flags)?;
            let second = cl.queue(flags)?;
            let semaphore = cl.semaphore()?;
            let buffer = cl.buffer()?;
            let after = |event| Vec::from_iter((flags == OUT_OF_ORDER).then_some(event));
            for round in 1..=3 {
                let gate = cl.gate(cl.context)?;
                let read = || {
                    let filled = cl.fill(first, buffer, round, &[gate])?;
                    cl.signal(first, &[semaphore], &after(filled))?;
                    cl.read(second, buffer, &after(cl.wait(second, &[semaphore], &[])?))
                };
                assert_eq!(cl.with_late(|| cl.open(gate), read)?, round);
            }
        }
        Ok(())
    });
}

#[test]
fn a_wait_may_come_before_its_signal() {
    on_each_device(|cl| {
        if cl.departs(EARLY_WAIT) {
            return Ok(());
        }
        let first = cl.queue(0)?;
        let second = cl.queue(0)?;
        let semaphore = cl.semaphore()?;
        let buffer = cl.buffer()?;
        for round in 1..=2 {
            let signal = || {
                cl.fill(first, buffer, round, &[])
                    .and(cl.signal(first, &[semaphore], &[]))
                    .map(drop)
            };
            let read = || cl.read(second, buffer, &[cl.wait(second, &[semaphore], &[])?]);
            assert_eq!(cl.with_late(signal, read)?, round);
        }
        Ok(())
    });
}

#[test]
fn an_out_of_order_queue_can_signal_its_own_wait() {
    on_each_device(|cl| unsafe {
        if cl.departs(EARLY_WAIT) || !cl.queue_kinds()?.contains(&OUT_OF_ORDER) {
            return Ok(());
        }
        let (queue, semaphore) = (cl.queue(OUT_OF_ORDER)?, cl.semaphore()?);
        let wait = cl.wait(queue, &[semaphore], &[])?;
        pause();
        assert!(cl.status(wait) > CL_COMPLETE);
        cl.signal(queue, &[semaphore], &[])?;
        cl.wait_for_events(&[wait])
    });
}

#[test]
fn one_call_takes_several_semaphores() {
    on_each_device(|cl| {
        let (first, second, buffer) = (cl.queue(0)?, cl.queue(0)?, cl.buffer()?);
        let all = [cl.semaphore()?, cl.semaphore()?, cl.semaphore()?];
        cl.signal(first, &[all[0], all[2]], &[])?;
        let gate = cl.gate(cl.context)?;
        let read = || {
            cl.fill(first, buffer, 7, &[gate]).and(cl.signal(first, &all[1..2], &[]))?;
            cl.read(second, buffer, &[cl.wait(second, &all, &[])?])
        };
        assert_eq!(cl.with_late(|| cl.open(gate), read)?, 7);
        Ok(())
    });
}

#[test]
fn two_threads_take_turns() {
    on_each_device(|cl| {
        let (semaphores, buffer) = ([cl.semaphore()?, cl.semaphore()?], cl.buffer()?);
        // There a turn starts only when the signal that it waits for is enqueued.
        let pace = cl.departs(EARLY_WAIT).then(|| Barrier::new(2));
        let play = |side: usize| {
            let queue = cl.queue(0)?;
            for turn in 0..100 {
                _ = pace.as_ref().map(Barrier::wait);
                if turn as usize % 2 != side {
                    continue;
                }
                cl.wait(queue, &[semaphores[side]], &[])?;
                assert_eq!(cl.read(queue, buffer, &[])?, turn);
                cl.fill(queue, buffer, turn + 1, &[])?;
                cl.signal(queue, &[semaphores[1 - side]], &[])?;
            }
            Result::Ok(())
        };
        cl.signal(cl.queue(0)?, &semaphores[..1], &[])?;
        thread::scope(|scope| {
            [0, 1]
                .map(|side| scope.spawn(move || play(side)))
                .into_iter()
                .try_for_each(|player| player.join().unwrap())
        })
    });
}

#[test]
fn commands_outlive_the_last_reference() {
    on_each_device(|cl| unsafe {
        let first = cl.queue(0)?;
        let second = cl.queue(0)?;
        let buffer = cl.buffer()?;
        let gate = cl.gate(cl.context)?;
        let semaphore =
            cl.khr.create_semaphore_with_properties(cl.context, &Properties::binary())?;
        let read = || {
            cl.fill(first, buffer, 7, &[gate]).and(cl.signal(first, &[semaphore], &[]))?;
            cl.wait(second, &[semaphore], &[]).and(cl.khr.release_semaphore(semaphore))?;
            cl.read(second, buffer, &[])
        };
        assert_eq!(cl.with_late(|| cl.open(gate), read)?, 7);
        Ok(())
    });
}

#[test]
fn a_wait_completes_although_nothing_of_its_signal_is_kept() {
    on_each_device(|cl| unsafe {
        if cl.departs("hangs if a user event holds a signal up") {
            return Ok(());
        }
        let (first, second, gate) = (cl.queue(0)?, cl.queue(0)?, cl.gate(cl.context)?);
        let semaphore =
            cl.khr.create_semaphore_with_properties(cl.context, &Properties::binary())?;
        cl.khr.enqueue_signal_semaphores(first, &[semaphore], None, &[gate], None)?;
        let wait = cl.wait(second, &[semaphore], &[])?;
        cl.khr.release_semaphore(semaphore).and(cl.open(gate))?;
        cl.wait_for_events(&[wait])
    });
}
