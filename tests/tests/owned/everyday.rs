//! The calls on whole buffers, and the other conveniences of every day.

use crate::rig::{Rig, also_on_rusticl, assert_fails_with, assert_refused, on_each_device};
use bytemuck::Pod;
use clbind::owned::*;
use clbind_testkit::need;
use std::{collections::VecDeque, fmt::Debug};

fn whole_buffers<T: Pod + PartialEq + Debug>(rig: &Rig, [first, second]: [T; 2]) {
    for length in [0, 1, 7, 30_001] {
        let from = Buffer::zeroed(&rig.context, length).unwrap();
        let to = rig.buffer(&vec![first; length]);
        assert_eq!((from.len(), to.is_empty()), (length, length == 0));
        assert!(rig.read(&from) == vec![T::zeroed(); length]);
        rig.queue.fill(&from, second).unwrap();
        rig.queue.copy(&from, &to).unwrap();
        let mut read = vec![first; length];
        rig.queue.read(&to, &mut read).unwrap();
        assert!(read == vec![second; length]);
        rig.queue.write(&to, &vec![first; length]).unwrap();
        assert!(rig.read(&to) == vec![first; length]);
    }
}

#[test]
fn whole_buffers_take_any_element_and_none() {
    need!(also_on_rusticl(|rig| {
        whole_buffers(&rig, [1u8, 2]);
        whole_buffers(&rig, [[1u8, 2, 3], [4, 5, 6]]);
        whole_buffers(&rig, [[1f32, 2., 3.], [4., 5., 6.]]);
        whole_buffers(&rig, [[1u64; 32], std::array::from_fn(|place| place as u64)]);
    }));
}

#[test]
fn a_fill_of_twelve_bytes_keeps_to_its_range_and_its_wait_list() {
    need!(on_each_device(|rig| {
        let (buffer, gate) = (rig.buffer(&vec![[9u32; 3]; 20_000]), rig.user_event());
        let filled =
            rig.second_queue().enqueue_fill_buffer(&buffer, &[1, 2, 3], 1, 19_998, &gate).unwrap();
        assert_ne!(filled.status().unwrap(), ExecutionStatus::COMPLETE);
        gate.complete().unwrap();
        filled.wait().unwrap();
        assert!(rig.read(&buffer) == [&[[9; 3]], &vec![[1, 2, 3]; 19_998][..], &[[9; 3]]].concat());
        rig.queue.enqueue_read_buffer(&buffer, 20_000, &mut [], &[]).unwrap();
        rig.queue.start_read(&buffer, 0, Vec::new(), &[]).unwrap().wait().unwrap();
        let beyond = rig.queue.enqueue_read_buffer(&buffer, 20_001, &mut [], &[]);
        assert_refused(beyond, Reason::OutOfRange);
    }));
}

#[test]
fn unequal_lengths_are_refused_with_both() {
    need!(on_each_device(|rig| {
        let (three, two) = (rig.buffer(&[1, 2, 3]), rig.buffer(&[4, 5]));
        let queue = &rig.queue;
        for outcome in [
            queue.read(&three, &mut [0; 2]),
            queue.write(&three, &[0; 2]),
            queue.copy(&three, &two).map(drop),
        ] {
            assert_fails_with(outcome.clone(), &["it has 2 elements, not 3"]);
            assert_refused(outcome, Reason::WrongLength);
        }
        assert_eq!((rig.read(&three), rig.read(&two)), (vec![1, 2, 3], vec![4, 5]));
        assert_eq!(queue.device().unwrap(), rig.device);
    }));
}

#[test]
fn each_kind_of_collection_is_a_wait_list() {
    need!(on_each_device(|rig| {
        let done = rig.queue.enqueue_marker_with_wait_list(&[]).unwrap();
        let gate = rig.user_event();
        let both = vec![done.clone(), Event::clone(&gate)];
        fn behind(rig: &Rig, events: &(impl Events + ?Sized)) -> Event {
            rig.second_queue().enqueue_marker_with_wait_list(events).unwrap()
        }
        let waiting = [
            behind(&rig, &gate),
            behind(&rig, &Some(&gate)),
            behind(&rig, &[&done, &gate]),
            behind(&rig, &[&gate, &done]),
            behind(&rig, &both),
            behind(&rig, &both[1..]),
            behind(&rig, &VecDeque::from_iter(&both)),
        ];
        behind(&rig, &None::<Event>).wait().unwrap();
        assert!(waiting.iter().all(|event| event.status().unwrap() != ExecutionStatus::COMPLETE));
        gate.set_status(ExecutionStatus::from_raw(-7)).unwrap();
        assert!(waiting.iter().all(|event| event.wait().unwrap_err().status() == Some(-7)));
        assert_eq!(Event::wait_for_all(&both).unwrap_err().status(), Some(-7));
    }));
}

#[test]
fn a_type_of_the_programs_own_is_an_argument() {
    struct Matrix(Buffer<f32>);
    impl<'a> Argument for &'a Matrix {
        type Value = &'a Buffer<f32>;

        fn into_value(self) -> Self::Value {
            &self.0
        }
    }
    need!(on_each_device(|rig| {
        let mut kernel = rig.kernel("kernel void add(global float *x, float y) { *x += y; }");
        let matrix = Matrix(rig.buffer(&[1.]));
        assert_fails_with(kernel.set_arg(1, &matrix), &["float y", "Matrix"]);
        kernel.set_arg(0, &matrix).unwrap().set_arg(1, 2f32).unwrap();
        unsafe { kernel.launch(&rig.queue, [1]) }.unwrap();
        assert_eq!(rig.read(&matrix.0), [3.]);
    }));
}

#[test]
fn large_zeroed_memory_is_zero_in_each_format() {
    need!(also_on_rusticl(|rig| {
        // The next allocation of this size is likely to get the same bytes.
        let soil = |size: usize| drop(rig.read(&rig.buffer(&vec![0xFFu8; size])));
        for size in [1 << 16, (1 << 16) + 1, 1 << 20] {
            soil(size);
            assert!(rig.read(&Buffer::<u8>::zeroed(&rig.context, size).unwrap()) == vec![0; size]);
        }
        let (flags, shape) = (MemFlags::READ_ONLY, ImageShape::new_2d(257, 256));
        let formats = rig.context.supported_image_formats(flags, shape.kind()).unwrap();
        let floats = ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::FLOAT };
        assert!(formats.contains(&floats));
        for format in formats {
            let image = match Image::zeroed(&rig.context, flags, format, shape) {
                Err(error) if error.reason() == Some(Reason::UnknownFormat) => continue,
                image => image.unwrap(),
            };
            assert_eq!(image.image_info(info::ImageFormat).unwrap(), format);
            let size = 257 * 256 * image.pixel_size();
            let soiled = Image::from_slice(&rig.context, flags, format, shape, &vec![0xFFu8; size]);
            drop((image, soiled));
            let image = Image::zeroed(&rig.context, flags, format, shape).unwrap();
            let bytes = rig.queue.read_image_to_vec::<u8>(&image).unwrap();
            assert!(bytes == vec![0; size], "{format:?}");
        }
    }));
}
