//! Buffers, whose offsets and sizes count elements.

use crate::rig::{assert_fails_with, assert_refused, on_each_device};
use clbind::owned::*;
use clbind_testkit::need;

#[test]
fn offsets_and_sizes_count_elements() {
    need!(on_each_device(|rig| {
        let (queue, buffer) = (&rig.queue, rig.buffer(&[0u64, 1, 2, 3, 4, 5]));
        let zeros = Buffer::zeroed(&rig.context, 4).unwrap();
        assert_eq!((buffer.len(), buffer.info(info::MemSize).unwrap()), (6, 48));
        queue.enqueue_write_buffer(&buffer, 1, &[10, 20], &[]).unwrap();
        queue.enqueue_fill_buffer(&buffer, &9, 4, 2, &[]).unwrap();
        queue.enqueue_copy_buffer(&buffer, &zeros, 2, 1, 3, &[]).unwrap();
        assert_eq!(rig.read(&buffer), [0, 10, 20, 3, 9, 9]);
        assert_eq!(rig.read(&zeros), [0, 20, 3, 9]);
        let mut two = [0; 2];
        queue.enqueue_read_buffer(&buffer, 2, &mut two, &[]).unwrap();
        assert_eq!(two, [20, 3]);
        assert_eq!(rig.read(&zeros.cast::<[u64; 2]>().unwrap()), [[0, 20], [3, 9]]);
        assert_refused(zeros.cast::<[u64; 3]>(), Reason::Misaligned);
    }));
}

#[test]
fn rectangles_count_elements() {
    need!(on_each_device(|rig| {
        let (grid, mut corner) = (rig.buffer(&Vec::from_iter(0..12u32)), [0; 6]);
        let read = |origin, corner: &mut [u32]| {
            rig.queue.enqueue_read_buffer_rect(
                &grid,
                &origin,
                &[1, 0, 0],
                &[2, 2, 1],
                4,
                0,
                3,
                0,
                corner,
                &[],
            )
        };
        read([2, 1, 0], &mut corner).unwrap();
        assert_eq!(corner, [0, 6, 7, 0, 10, 11]);
        assert_refused(read([3, 1, 0], &mut corner), Reason::OutOfRange);
        assert_refused(read([0, usize::MAX, 0], &mut corner), Reason::OutOfRange);
        assert_fails_with(read([0; 3], &mut corner[1..]), &["`ptr` has 20 bytes"]);
    }));
}

#[test]
fn ranges_past_the_end_never_reach_the_driver() {
    need!(on_each_device(|rig| {
        let (queue, buffer) = (&rig.queue, rig.buffer(&[0u32; 4]));
        let wrapping = usize::MAX / 4;
        for offset in [3, 4, wrapping] {
            let read = queue.enqueue_read_buffer(&buffer, offset, &mut [0; 2], &[]);
            assert_refused(read, Reason::OutOfRange);
            let filled = queue.enqueue_fill_buffer(&buffer, &0, offset, 2, &[]);
            assert_refused(filled, Reason::OutOfRange);
            let copied = queue.enqueue_copy_buffer(&buffer, &buffer, 0, offset, 2, &[]);
            assert_refused(copied, Reason::OutOfRange);
            assert_refused(queue.start_write(&buffer, offset, vec![0; 2], &[]), Reason::OutOfRange);
            assert_refused(queue.map(&buffer, offset..offset + 2), Reason::OutOfRange);
            let part = buffer.sub_buffer(MemFlags::empty(), offset..offset + 2);
            assert_refused(part, Reason::OutOfRange);
        }
        let written = queue.enqueue_write_buffer(&buffer, wrapping + 1, &[0], &[]);
        assert_refused(written, Reason::TooLarge);
        assert_refused(Buffer::<u32>::zeroed(&rig.context, wrapping + 1), Reason::TooLarge);
        let kept = Buffer::create_from_slice(&rig.context, MemFlags::USE_HOST_PTR, &[0]);
        assert_fails_with(kept, &["would let the driver keep host memory"]);
    }));
}

#[test]
fn a_sub_buffer_shares_and_keeps_its_parent() {
    need!(on_each_device(|rig| {
        let (step, flags) = (rig.step(), MemFlags::empty());
        let whole = rig.buffer(&Vec::from_iter(0..4 * step as u32));
        let tail = whole.sub_buffer(flags, step..).unwrap();
        let head = whole.sub_buffer(flags, ..step).unwrap();
        let inner = tail.sub_buffer(flags, step..=step + 1).unwrap();
        assert_eq!(rig.read(&inner), [2 * step as u32, 2 * step as u32 + 1]);
        assert_eq!(inner.info(info::MemAssociatedMemobject).unwrap().as_ref(), Some(&*whole));
        let copied = rig.queue.enqueue_copy_buffer(&tail, &inner, step, 0, 2, &[]);
        assert_refused(copied, Reason::Overlaps);
        rig.queue.enqueue_copy_buffer(&head, &inner, 5, 0, 2, &[]).unwrap();
        drop((whole, head, inner));
        assert_eq!(rig.read(&tail)[step..step + 2], [5, 6]);
    }));
}

#[test]
fn a_memory_object_converts_only_to_its_own_kind() {
    need!(on_each_device(|rig| {
        let memory = Memory::from(rig.buffer(&[1u8, 0, 0, 0]));
        let pairs = Buffer::<[u8; 2]>::try_from(memory.clone()).unwrap();
        assert_eq!(rig.read(&pairs), [[1, 0], [0, 0]]);
        assert_refused(Buffer::<u64>::try_from(memory.clone()), Reason::Misaligned);
        assert_refused(Image::try_from(memory.clone()), Reason::WrongKind);
        assert_refused(Pipe::try_from(memory), Reason::WrongKind);
        if rig.device.info(info::DevicePipeSupport).unwrap_or(false) {
            let pipe = Pipe::create(&rig.context, MemFlags::empty(), 4, 8, &PipeProperties::new())
                .unwrap();
            assert_eq!(pipe.pipe_info(info::PipeMaxPackets).unwrap(), 8);
            assert_refused(Buffer::<u8>::try_from(Memory::from(pipe)), Reason::WrongKind);
        }
    }));
}

#[test]
fn sub_buffers_that_are_dropped_do_not_pile_up() {
    need!(on_each_device(|rig| {
        let whole = rig.buffer(&[0u32; 200]);
        let ended = std::sync::Arc::new(());
        for length in 1..=200 {
            let part = whole.sub_buffer(MemFlags::empty(), ..length).unwrap();
            let token = ended.clone();
            unsafe { part.set_destructor_callback_closure(move |_| drop(token)) }.unwrap();
            rig.read(&part);
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
        // On NVIDIA's driver they are released 32 at a time.
        let most = if rig.is_on("NVIDIA") { 40 } else { 10 };
        assert!(std::sync::Arc::strong_count(&ended) < most);
    }));
}

/// In C, this crashes NVIDIA's driver.
#[test]
fn sub_buffers_that_overlap_may_be_dropped_oldest_first() {
    need!(on_each_device(|rig| {
        let whole = rig.buffer(&[1u8; 1024]);
        rig.read(&whole);
        let parts = [512, 256].map(|length| whole.sub_buffer(MemFlags::empty(), ..length).unwrap());
        assert_eq!(parts.each_ref().map(|part| rig.read(part).len()), [512, 256]);
        drop(parts);
        assert_eq!(rig.read(&whole), [1; 1024]);
    }));
}

/// In C, PoCL and NVIDIA's driver divide by the zero.
#[test]
fn a_region_with_a_zero_is_refused() {
    need!(on_each_device(|rig| for region in [[0, 1, 2], [1, 0, 2], [1, 1, 0]] {
        let (queue, bytes, zero) = (&rig.queue, rig.buffer(&[0u8; 64]), [0; 3]);
        let copied = queue.enqueue_copy_buffer_rect(
            &bytes,
            &bytes,
            &[0, 1, 0],
            &zero,
            &region,
            0,
            8,
            0,
            8,
            &[],
        );
        assert_refused(copied, Reason::Empty);
    }));
}

#[test]
fn memory_is_not_made_with_a_flag_that_has_no_name() {
    need!(on_each_device(|rig| {
        let made = Buffer::create_from_slice(&rig.context, MemFlags::from_raw(1 << 50), &[0]);
        assert_refused(made, Reason::UnknownFlags);
    }));
}
