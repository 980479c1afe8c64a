//! When the driver gets a release, as its destructor callbacks and its counts tell.

use crate::rig::{Rig, also_on_rusticl, on_each_device};
use clbind::owned::*;
use clbind_testkit::need;
use std::{mem, sync::mpsc, time::Duration};

const SOON: Duration = Duration::from_secs(20);

fn watched(rig: &Rig, ended: &mpsc::Sender<()>) -> Buffer<u32> {
    let (buffer, ended) = (rig.buffer(&[1u32; 4]), ended.clone());
    unsafe { buffer.set_destructor_callback_closure(move |_| _ = ended.send(())) }.unwrap();
    buffer
}

#[test]
fn only_what_a_waiting_command_uses_is_kept() {
    need!(on_each_device(|rig| {
        let (gate, (ended, has_ended)) = (rig.user_event(), mpsc::channel());
        drop(watched(&rig, &ended));
        has_ended.recv_timeout(SOON).unwrap();

        let used = watched(&rig, &ended);
        let filled = rig.queue.enqueue_fill_buffer(&used, &2, 0, 4, &[&gate]).unwrap();
        let other = unsafe { Memory::borrow_raw(&rig.context, used.as_raw()) }.unwrap();
        let references = || other.info(info::MemReferenceCount).unwrap();
        let before = references();
        drop(used);
        assert_eq!(references(), before);
        gate.complete().unwrap();
        filled.wait().unwrap();
        drop((other, filled, rig));
        has_ended.recv_timeout(SOON).unwrap();
    }));
}

#[test]
fn a_pipeline_that_always_has_a_user_event_unset_releases_as_it_goes() {
    need!(also_on_rusticl(|rig| {
        let (mut gate, (ended, has_ended)) = (rig.user_event(), mpsc::channel());
        for step in 0..300 {
            let filled = rig.queue.enqueue_fill_buffer(&watched(&rig, &ended), &2, 0, 4, &[&gate]);
            mem::replace(&mut gate, rig.user_event()).complete().unwrap();
            filled.unwrap().wait().unwrap();
            if step >= 10 {
                has_ended.recv_timeout(SOON).unwrap();
            }
        }
    }));
}

#[test]
fn sub_buffers_that_overlap_the_last_are_released_and_lose_nothing() {
    need!(on_each_device(|rig| for lengths in [1, 500] {
        let whole = Buffer::<u32>::zeroed(&rig.context, 4096).unwrap();
        let mut kernel = rig.kernel("kernel void count(global uint *p) { p[0]++; }");
        for step in 0..2000 {
            let part = whole.sub_buffer(MemFlags::empty(), ..64 + step % lengths).unwrap();
            unsafe { kernel.set_arg(0, &part).unwrap().launch(&rig.queue, [1]) }.unwrap();
            // NVIDIA's driver cannot release those that overlap a live one.
            if step % 20 == 0 {
                kernel.set_arg(0, Null).unwrap();
            }
            rig.queue.finish().unwrap();
        }
        assert!(whole.info(info::MemReferenceCount).unwrap() < 200);
        assert_eq!(rig.read(&whole)[0], 2000);
    }));
}

/// In C, PoCL keeps the event of each of these commands.
#[test]
fn a_buffer_whose_sub_buffers_were_dropped_leaks_no_event() {
    need!(on_each_device(|rig| {
        let whole = Buffer::<u32>::zeroed(&rig.context, 4096).unwrap();
        let fill = || rig.queue.enqueue_fill_buffer(&whole, &1, 0, 4, &[]).unwrap();
        let part = whole.sub_buffer(MemFlags::empty(), ..5).unwrap();
        fill().wait().unwrap();
        std::thread::sleep(Duration::from_millis(50));
        drop(part);
        (0..200).for_each(|_| fill().wait().unwrap());
        // An event of PoCL's has a reference to its queue.
        assert!(rig.queue.info(info::QueueReferenceCount).unwrap() < 50);
    }));
}

/// In C, this crashes NVIDIA's driver.
#[test]
fn sub_buffers_may_be_made_while_other_threads_use_their_memory() {
    need!(on_each_device(|rig| for _ in 0..100 {
        let whole = rig.buffer(&[0u8; 1024]);
        std::thread::scope(|scope| {
            for place in 1..=4 {
                let (whole, queue) = (&whole, rig.second_queue());
                scope.spawn(move || {
                    for step in 1..=5 {
                        let part = whole.sub_buffer(MemFlags::empty(), ..7 * place * step).unwrap();
                        queue.enqueue_fill_buffer(&part, &1, 0, 4, &[]).unwrap();
                        assert_eq!(queue.read_to_vec(whole).unwrap()[0], 1);
                    }
                });
            }
        });
    }));
}
