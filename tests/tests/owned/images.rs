//! Images of each shape.

use crate::rig::{Rig, also_on_rusticl, assert_fails_with, assert_refused, on_each_device};
use clbind::owned::*;
use clbind_testkit::need;

pub const RGBA: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::UNSIGNED_INT32 };

/// An image whose channels count up from zero.
pub fn counting(rig: &Rig, shape: ImageShape) -> (Image, Vec<u32>) {
    let channels = Vec::from_iter(0..4 * shape.region().iter().product::<usize>() as u32);
    (Image::from_slice(&rig.context, MemFlags::empty(), RGBA, shape, &channels).unwrap(), channels)
}

#[test]
fn each_shape_is_read_and_mapped_whole() {
    let shapes = [
        ImageShape::new_1d(3),
        ImageShape::array_1d(3, 2),
        ImageShape::new_2d(3, 2),
        ImageShape::array_2d(3, 2, 2),
        ImageShape::new_3d(3, 2, 2),
    ];
    need!(on_each_device(|rig| for shape in shapes {
        let (image, mut channels) = counting(&rig, shape);
        assert_eq!((image.shape(), image.format(), image.pixel_size()), (shape, RGBA, 16));
        let mut guard = rig.queue.map_image::<u32>(&image).unwrap();
        let [_, rows, slices] = shape.region();
        let all = (0..slices).flat_map(|slice| (0..rows).map(move |row| (row, slice)));
        let mapped = Vec::from_iter(all.flat_map(|(row, slice)| guard.row(row, slice).to_vec()));
        assert_eq!(mapped, channels, "{shape:?}");
        (guard.row_mut(rows - 1, slices - 1)[11], *channels.last_mut().unwrap()) = (99, 99);
        assert_refused(rig.queue.read_image_to_vec::<u32>(&image), Reason::Mapped);
        guard.unmap().unwrap();
        assert_eq!(rig.queue.read_image_to_vec::<u32>(&image).unwrap(), channels);
        let zeroed = Image::zeroed(&rig.context, MemFlags::empty(), RGBA, shape).unwrap();
        assert_eq!(rig.queue.read_image_to_vec::<u32>(&zeroed).unwrap(), vec![0; channels.len()]);
    }));
}

#[test]
fn regions_are_checked_and_any_slice_will_do() {
    need!(on_each_device(|rig| {
        let (queue, (image, _)) = (&rig.queue, counting(&rig, ImageShape::new_2d(3, 2)));
        let mut room = [0u32; 8];
        // At least three of these are not aligned for a pixel.
        for start in 0..4 {
            let pixel = &mut room[start..start + 4];
            queue.enqueue_read_image(&image, &[2, 1, 0], &[1; 3], 0, 0, pixel, &[]).unwrap();
            assert_eq!(pixel, [20, 21, 22, 23]);
            queue.enqueue_write_image(&image, &[0; 3], &[1; 3], 0, 0, pixel, &[]).unwrap();
        }
        let buffer = Buffer::<u32>::zeroed(&rig.context, 8).unwrap();
        queue.enqueue_copy_image_to_buffer(&image, &buffer, &[0; 3], &[1; 3], 4, &[]).unwrap();
        assert_eq!(rig.read(&buffer), [0, 0, 0, 0, 20, 21, 22, 23]);
        let copied =
            queue.enqueue_copy_image_to_buffer(&image, &buffer, &[0; 3], &[2, 1, 1], 4, &[]);
        assert_refused(copied, Reason::OutOfRange);
        for origin in [[3, 0, 0], [0, 2, 0], [0, 0, 1], [usize::MAX, 0, 0]] {
            let filled = queue.enqueue_fill_image(&image, &[0u32; 4], &origin, &[1; 3], &[]);
            assert_refused(filled, Reason::OutOfRange);
        }
        let shape = ImageShape::new_2d(3, 2);
        let short = Image::from_slice(&rig.context, MemFlags::empty(), RGBA, shape, &room);
        assert_fails_with(short, &["has 32 bytes, but the call covers 96"]);

        let written =
            queue.start_write_image(&image, &[1, 0, 0], &[1; 3], vec![7u32; 4], &[]).unwrap();
        let read =
            queue.start_read_image(&image, &[0; 3], &[2, 1, 1], vec![0u32; 8], &[written.event()]);
        assert_eq!(read.unwrap().wait().unwrap(), [20, 21, 22, 23, 7, 7, 7, 7]);
        let short = queue.start_read_image(&image, &[0; 3], &[2, 1, 1], vec![0u32; 7], &[]);
        assert_refused(short, Reason::OutOfRange);
    }));
}

#[test]
fn a_colour_must_be_of_its_images_kind() {
    need!(on_each_device(|rig| {
        let format = ImageFormat { data_type: ChannelType::UNORM_INT8, ..RGBA };
        let shape = ImageShape::new_2d(1, 1);
        let normalized = Image::zeroed(&rig.context, MemFlags::empty(), format, shape).unwrap();
        let (queue, integral, all) = (&rig.queue, counting(&rig, shape).0, [1; 3]);
        let wrong = [
            queue.enqueue_fill_image(&normalized, &[255u32; 4], &[0; 3], &all, &[]),
            queue.enqueue_fill_image(&integral, &[1f32; 4], &[0; 3], &all, &[]),
            queue.enqueue_fill_image(&integral, &[-1i32; 4], &[0; 3], &all, &[]),
        ];
        wrong.into_iter().for_each(|filled| assert_refused(filled, Reason::WrongColor));
        queue.enqueue_fill_image(&normalized, &[1f32; 4], &[0; 3], &all, &[]).unwrap();
        assert_eq!(queue.read_image_to_vec::<u8>(&normalized).unwrap(), [255; 4]);
        queue.enqueue_fill_image(&integral, &[7u32; 4], &[0; 3], &all, &[]).unwrap();
        assert_eq!(queue.read_image_to_vec::<u32>(&integral).unwrap(), [7; 4]);
    }));
}

#[test]
fn a_sub_buffer_is_copied_to_an_image_or_refused() {
    need!(also_on_rusticl(|rig| {
        let (image, start) = (counting(&rig, ImageShape::new_2d(1, 1)).0, rig.step());
        let whole = rig.buffer(&Vec::from_iter(0..4 * start as u32));
        let part = whole.sub_buffer(MemFlags::empty(), start..).unwrap();
        let copied =
            rig.queue.enqueue_copy_buffer_to_image(&part, &image, 0, &[0; 3], &[1; 3], &[]);
        if rig.is_on("rusticl") {
            return assert_refused(copied, Reason::SubBuffer);
        }
        assert_eq!(rig.queue.read_image_to_vec::<u32>(&image).unwrap()[0], start as u32);
    }));
}
