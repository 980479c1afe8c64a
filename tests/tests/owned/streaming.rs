//! Pinned memory, transfers that own it, and maps that leave the rest of a buffer free.

use crate::rig::{also_on_rusticl, assert_refused, on_each_device};
use clbind::owned::*;
use clbind_testkit::{assert_mentions, built, need, run};
use clbind_tests::drivers::devices;
use std::{
    process::Command,
    sync::{Arc, mpsc},
    time::Duration,
};

#[test]
fn transfers_own_any_memory() {
    need!(also_on_rusticl(|rig| {
        let (queue, buffer) = (&rig.queue, rig.buffer(&[0u32; 3]));
        let mut pinned = Pinned::<u32>::zeroed(queue, 3).unwrap();
        assert_eq!(*pinned, [0; 3]);
        pinned[1] = 7;
        let pinned = queue.start_write(&buffer, 0, pinned, &[]).unwrap().wait().unwrap();
        assert_eq!(queue.start_read(&buffer, 0, [1; 3], &[]).unwrap().wait().unwrap(), [0, 7, 0]);
        queue.start_write(&buffer, 1, Arc::<[u32]>::from([8, 9]), &[]).unwrap().wait().unwrap();
        let refused = queue.start_read(&buffer, 1, pinned, &[]).unwrap_err();
        let read = queue.start_read(&buffer, 0, refused.data, &[]).unwrap();
        assert_eq!(*read.wait().unwrap(), [0, 8, 9]);
        assert!(Pinned::<u32>::zeroed(queue, 0).unwrap().is_empty());
    }));
}

#[test]
fn a_dropped_transfer_drops_its_memory_only_after_its_command() {
    #[derive(Default)]
    struct Watched(Pinned<u32>, Option<mpsc::Sender<()>>);
    impl AsRef<[u32]> for Watched {
        fn as_ref(&self) -> &[u32] {
            &self.0
        }
    }
    need!(also_on_rusticl(|rig| {
        let (buffer, gate) = (rig.buffer(&[1u32; 3]), rig.user_event());
        rig.queue.enqueue_marker_with_wait_list(&gate).unwrap();
        let (sender, dropped) = mpsc::channel();
        let memory = Watched(Pinned::zeroed(&rig.queue, 3).unwrap(), Some(sender));
        assert!(memory.1.is_some());
        drop(rig.queue.start_write(&buffer, 0, memory, &[]).unwrap());
        let early = dropped.recv_timeout(Duration::from_millis(50));
        assert_eq!(early, Err(mpsc::RecvTimeoutError::Timeout));
        gate.complete().unwrap();
        let late = dropped.recv_timeout(Duration::from_secs(60));
        assert_eq!(late, Err(mpsc::RecvTimeoutError::Disconnected));
        assert_eq!(rig.read(&buffer), [0; 3]);
    }));
}

#[test]
fn a_map_has_the_access_that_the_flags_allow() {
    need!(on_each_device(|rig| {
        let queue = &rig.queue;
        let [input, output] = [MemFlags::HOST_WRITE_ONLY, MemFlags::HOST_READ_ONLY]
            .map(|flags| Buffer::create_from_slice(&rig.context, flags, &[1u32, 2]).unwrap());
        queue.map_mut(&input, 1..).unwrap()[0] = 5;
        let copied = queue.copy(&input, &output).unwrap();
        assert_eq!(*rig.second_queue().map_after(&output, .., &copied).unwrap(), [1, 5]);
        let failed = rig.user_event();
        let event = Event::clone(&failed);
        drop(failed);
        assert!(matches!(queue.map_mut_after(&input, .., &event), Err(Error::Failed { .. })));

        let format =
            ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::UNSIGNED_INT8 };
        let [input, output] = [MemFlags::HOST_WRITE_ONLY, MemFlags::HOST_READ_ONLY].map(|flags| {
            Image::zeroed(&rig.context, flags, format, ImageShape::new_2d(1, 1)).unwrap()
        });
        queue.map_image::<u32>(&input).unwrap().row_mut(0, 0)[0] = 6;
        queue.enqueue_copy_image(&input, &output, &[0; 3], &[0; 3], &[1; 3], &[]).unwrap();
        assert_eq!(queue.map_image_read_only::<u32>(&output).unwrap().row(0, 0), [6]);
    }));
}

#[test]
fn a_map_leaves_a_disjoint_part_free() {
    need!(also_on_rusticl(|rig| {
        let (queue, step) = (&rig.queue, rig.step());
        let buffer = rig.buffer(&vec![1u32; 2 * step]);
        let [head, tail] = [0, step]
            .map(|start| buffer.sub_buffer(MemFlags::empty(), start..start + step).unwrap());
        let mut kernel = rig.kernel("kernel void twice(global uint *values) { *values *= 2; }");
        kernel.set_arg(0, &tail).unwrap();
        let mut guard = queue.map_mut(&head, ..).unwrap();
        guard.fill(2);
        queue.fill(&tail, 3).unwrap();
        unsafe { kernel.launch(queue, [1]) }.unwrap();
        assert_eq!((rig.read(&tail)[0], guard[0]), (6, 2));
        drop(guard);
        assert_eq!([0, step].map(|at| rig.read(&buffer)[at]), [2, 6]);

        // The specification does not promise this for a single object.
        let buffer = rig.buffer(&[1u32; 4]);
        let mut guard = queue.map_mut(&buffer, ..2).unwrap();
        guard[1] = 4;
        assert_refused(queue.enqueue_write_buffer(&buffer, 1, &[5, 5], &[]), Reason::Mapped);
        let written = queue.enqueue_write_buffer(&buffer, 2, &[5, 5], &[]);
        if rig.is_on("rusticl") {
            return assert_refused(written, Reason::Mapped);
        }
        assert_eq!((written.is_ok(), &*guard), (true, &[1, 4][..]));
        drop(guard);
        let gate = rig.user_event();
        assert_eq!(rig.read(&buffer), [1, 4, 5, 5]);
        let filled = rig.second_queue().enqueue_fill_buffer(&buffer, &6, 2, 2, &gate).unwrap();
        queue.map_mut(&buffer, ..2).map(|mut guard| guard[0] = 7).unwrap();
        gate.complete().unwrap();
        filled.wait().unwrap();
        assert_eq!(rig.read(&buffer), [7, 4, 6, 6]);
    }));
}

#[test]
fn the_example_gives_right_values() {
    need!(devices());
    let printed = run(Command::new(built("examples/streaming")).arg("--small")).succeeded().stdout;
    assert_mentions(&printed, &["all values are right", "two queues"]);
}
