//! Prints, for everyday work on the preferred device, the median nanoseconds on `owned`, on opencl3 and on ocl.

mod turns;

use clbind::owned::*;
use opencl3::{command_queue::CommandQueue, memory::ClMem};
use std::{error::Error, hint::black_box, ptr};
use turns::compare_in_rounds;

const SOURCE: &str = "kernel void idle(float a, global uint *x, global uint *y) {}";
const MIB: usize = 1 << 20;
/// The sizes in bytes, each with its name, its rounds and the calls in each.
const SIZES: [(usize, &str, usize, u32); 6] = [
    (64, "64 bytes", 101, 20),
    (64 << 10, "64 KiB", 101, 10),
    (MIB, "1 MiB", 61, 3),
    (4 * MIB, "4 MiB", 41, 1),
    (32 * MIB, "32 MiB", 21, 1),
    (256 * MIB, "256 MiB", 11, 1),
];

/// A context and a queue of each binding.
struct Contenders {
    context: Context,
    queue: Queue,
    context3: opencl3::context::Context,
    queue3: CommandQueue,
    ocl: ocl::ProQue,
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::preferred()?;
    let is_gpu = device.info(info::DeviceType)?.contains(DeviceType::GPU);
    println!("{}: {}", device.title()?.replace(": ", ", "), u8::from(is_gpu));
    let (raw, platform) = (device.as_raw().as_raw(), device.capabilities().platform().as_raw());
    let context = Context::new(&[&device])?;
    let context3 = opencl3::context::Context::from_device(&opencl3::device::Device::new(raw))?;
    let ocl = ocl::ProQue::builder()
        .platform(unsafe { ocl::core::PlatformId::from_raw(platform) }.into())
        .device(ocl::Device::from(unsafe { ocl::core::DeviceId::from_raw(raw) }))
        .src(SOURCE)
        .build()?;
    let (queue, queue3) = (Queue::new(&context, &device)?, CommandQueue::create_default(&context3, 0)?);
    let all = Contenders { context, queue, context3, queue3, ocl };
    all.launches()?;
    for (size, name, rounds, calls) in SIZES {
        all.transfers(size / 4, |work, contenders| {
            compare_in_rounds(rounds, &format!("{work}, {name}"), calls, contenders, || {})
        })?;
    }
    all.zeroed(256 * MIB / 4);
    all.pinned(256 * MIB / 4)
}

impl Contenders {
    fn buffer3(&self, flags: u64, length: usize) -> opencl3::memory::Buffer<u32> {
        unsafe { opencl3::memory::Buffer::create(&self.context3, flags, length, ptr::null_mut()) }.unwrap()
    }

    fn ocl_buffer(&self, length: usize) -> ocl::Buffer<u32> {
        ocl::Buffer::builder().queue(self.ocl.queue().clone()).len(length).build().unwrap()
    }

    fn launches(&self) -> Result<(), Box<dyn Error>> {
        let (x, x3, ocl_x) = (Buffer::<u32>::zeroed(&self.context, 16)?, self.buffer3(0, 16), self.ocl_buffer(16));
        let mut kernel = Program::from_source(&self.context, SOURCE, "")?.kernel("idle")?;
        let program3 = opencl3::program::Program::create_and_build_from_source(&self.context3, SOURCE, "")?;
        let kernel3 = opencl3::kernel::Kernel::create(&program3, "idle")?;
        let ocl_kernel = self.ocl.kernel_builder("idle").global_work_size(1).arg(0f32).arg(&ocl_x).arg(&ocl_x).build()?;
        let contenders: [&mut dyn FnMut(); 3] = [
            &mut || {
                kernel.set_arg(0, 2f32).unwrap().set_arg(1, &x).unwrap().set_arg(2, &x).unwrap();
                unsafe { kernel.launch(&self.queue, [1]) }.unwrap();
            },
            &mut || unsafe {
                kernel3.set_arg(0, &2f32).unwrap();
                (1..3).for_each(|index| kernel3.set_arg(index, &x3.get()).unwrap());
                self.queue3.enqueue_nd_range_kernel(kernel3.get(), 1, ptr::null(), &1, ptr::null(), &[]).unwrap();
            },
            &mut || {
                ocl_kernel.set_arg(0, 2f32).unwrap();
                (1..3).for_each(|index| ocl_kernel.set_arg(index, &ocl_x).unwrap());
                // The others get an event too, which costs a GPU's driver much of a launch's time.
                unsafe { ocl_kernel.cmd().enew(&mut ocl::Event::empty()).enq() }.unwrap();
            },
        ];
        compare_in_rounds(101, "Three arguments and a launch", 200, contenders, || {
            self.queue.finish().unwrap();
            self.queue3.finish().unwrap();
            self.ocl.finish().unwrap();
        });
        Ok(())
    }

    fn transfers(&self, length: usize, compare: impl Fn(&str, [&mut dyn FnMut(); 3])) -> Result<()> {
        let Self { context, queue, queue3, .. } = self;
        let data = Vec::from_iter(0..length as u32);
        let (buffer, mut buffer3, ocl_buffer) = (Buffer::zeroed(context, length)?, self.buffer3(0, length), self.ocl_buffer(length));
        let write3 = |buffer: &mut _| _ = unsafe { queue3.enqueue_write_buffer(buffer, 1, 0, &data, &[]) }.unwrap();
        let ocl_write = |buffer: &ocl::Buffer<u32>| buffer.write(&data).enq().unwrap();
        compare("Writing", [&mut || queue.write(&buffer, &data).unwrap(), &mut || write3(&mut buffer3), &mut || ocl_write(&ocl_buffer)]);

        let read3 = |buffer: &_, to: &mut [u32]| _ = unsafe { queue3.enqueue_read_buffer(buffer, 1, 0, to, &[]) }.unwrap();
        let ocl_read = |buffer: &ocl::Buffer<u32>, to: &mut [u32]| buffer.read(to).enq().unwrap();
        let [mut to, mut to3, mut ocl_to] = [(); 3].map(|()| vec![1; length]);
        compare("Reading", [&mut || queue.read(&buffer, &mut to).unwrap(), &mut || read3(&buffer3, &mut to3), &mut || ocl_read(&ocl_buffer, &mut ocl_to)]);
        assert!(to == data && to3 == data && ocl_to == data);
        compare("`read_to_vec`", [
            &mut || _ = black_box(queue.read_to_vec(&buffer).unwrap()),
            &mut || read3(&buffer3, &mut vec![0; length]),
            &mut || ocl_read(&ocl_buffer, &mut vec![0; length]),
        ]);
        // A driver may put work off until a buffer's first use, which here is a copy of one element.
        compare("`from_slice`", [
            &mut || self.first_use(&Buffer::from_slice(context, &data).unwrap(), &buffer),
            &mut || {
                let mut new = self.buffer3(0, length);
                write3(&mut new);
                unsafe { queue3.enqueue_copy_buffer(&new, &mut buffer3, 0, 0, 4, &[]) }.unwrap().wait().unwrap();
            },
            &mut || {
                let new = self.ocl_buffer(length);
                ocl_write(&new);
                new.copy(&ocl_buffer, None, Some(1)).enq().unwrap();
                self.ocl.finish().unwrap();
            },
        ]);
        Ok(())
    }

    fn first_use(&self, new: &Buffer<u32>, other: &Buffer<u32>) {
        self.queue.enqueue_copy_buffer(new, other, 0, 0, 1, &[]).unwrap().wait().unwrap();
    }

    fn zeroed(&self, length: usize) {
        let Self { context, queue, queue3, .. } = self;
        let buffers: [&mut dyn FnMut(); 2] = [
            &mut || _ = queue.enqueue_read_buffer(&Buffer::zeroed(context, length).unwrap(), 0, &mut [1u32], &[]).unwrap(),
            &mut || unsafe {
                let mut new = self.buffer3(0, length);
                queue3.enqueue_fill_buffer(&mut new, &[0], 0, 4 * length, &[]).unwrap();
                queue3.enqueue_read_buffer(&new, 1, 0, &mut [1], &[]).unwrap();
            },
        ];
        compare_in_rounds(21, "A zeroed buffer, 256 MiB", 1, buffers, || {});

        let format = ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::FLOAT };
        let (side, mut pixel, mut pixel3) = ((length / 4).isqrt(), [1f32; 4], [1f32; 4]);
        let mut shape3: opencl3::types::cl_image_desc = unsafe { std::mem::zeroed() };
        (shape3.image_type, shape3.image_width, shape3.image_height) = (MemObjectType::IMAGE2D.as_raw(), side, side);
        let format3 = opencl3::types::cl_image_format {
            image_channel_order: format.order.as_raw(),
            image_channel_data_type: format.data_type.as_raw(),
        };
        let images: [&mut dyn FnMut(); 2] = [
            &mut || {
                let new = Image::zeroed(context, MemFlags::READ_WRITE, format, ImageShape::new_2d(side, side)).unwrap();
                queue.enqueue_read_image(&new, &[0; 3], &[1; 3], 0, 0, &mut pixel, &[]).unwrap();
            },
            &mut || unsafe {
                let mut new = opencl3::memory::Image::create(&self.context3, 0, &format3, &shape3, ptr::null_mut()).unwrap();
                let (origin, all, one, black) = ([0; 3], [side, side, 1], [1; 3], [0f32; 4]);
                queue3.enqueue_fill_image(&mut new, black.as_ptr().cast(), origin.as_ptr(), all.as_ptr(), &[]).unwrap();
                let to = pixel3.as_mut_ptr().cast();
                queue3.enqueue_read_image(&new, 1, origin.as_ptr(), one.as_ptr(), 0, 0, to, &[]).unwrap();
            },
        ];
        compare_in_rounds(21, "A zeroed image, 256 MiB", 1, images, || {});
    }

    fn pinned(&self, length: usize) -> Result<(), Box<dyn Error>> {
        let Self { context, queue, queue3, .. } = self;
        let (buffer, mut pinned) = (Buffer::<u32>::zeroed(context, length)?, Pinned::zeroed(queue, length)?);
        let (mut buffer3, host3) = (self.buffer3(0, length), self.buffer3(MemFlags::ALLOC_HOST_PTR.as_raw(), length));
        let (flags, mut address) = ((MapFlags::READ | MapFlags::WRITE).as_raw(), ptr::null_mut());
        let pinned3 = unsafe {
            queue3.enqueue_map_buffer(&host3, 1, flags, 0, 4 * length, &mut address, &[])?;
            std::slice::from_raw_parts_mut(address.cast::<u32>(), length)
        };
        pinned3.fill(0);
        let writes: [&mut dyn FnMut(); 2] = [
            &mut || queue.write(&buffer, &pinned).unwrap(),
            &mut || _ = unsafe { queue3.enqueue_write_buffer(&mut buffer3, 1, 0, pinned3, &[]) }.unwrap(),
        ];
        compare_in_rounds(11, "Writing from `Pinned`, 256 MiB", 1, writes, || {});
        let reads: [&mut dyn FnMut(); 2] = [
            &mut || queue.read(&buffer, &mut pinned).unwrap(),
            &mut || _ = unsafe { queue3.enqueue_read_buffer(&buffer3, 1, 0, pinned3, &[]) }.unwrap(),
        ];
        compare_in_rounds(11, "Reading into `Pinned`, 256 MiB", 1, reads, || {});
        Ok(unsafe { queue3.enqueue_unmap_mem_object(host3.get(), address, &[]) }?.wait()?)
    }
}
