//! The safe methods that no other test calls, and arguments that no sensible program gives. Each call may fail, but
//! the process goes on, and its queue still works.

#![forbid(unsafe_code)]

use crate::{
    images::{RGBA, counting},
    rig::{Rig, on_those_with},
};
use clbind::owned::*;
use clbind_testkit::need;
use std::ptr;

const SOURCE: &str = "kernel void idle(global int *values, local int *scratch) {}";

/// Prints each call first, so that the one that crashes can be told.
macro_rules! each {
    ($($call:expr;)*) => { $(
        eprintln!("{}", stringify!($call));
        drop($call);
    )* };
}

fn survives(extension: &str, calls: impl Fn(&Rig)) -> clbind_testkit::Need<()> {
    on_those_with(extension, |rig| {
        calls(&rig);
        rig.queue.finish().unwrap();
        assert_eq!(rig.read(&rig.buffer(&[1, 2])), [1, 2]);
    })
}

#[test]
fn on_devices_and_queues() {
    need!(survives("", |Rig { device, context, queue }| {
        let platform = device.info(info::DevicePlatform).unwrap();
        each! {
            platform.unload_compiler();
            platform.device_ids(DeviceType::from_raw(1 << 40));
            platform.extension_function_address_for_platform("");
            device.host_timer();
            device.device_and_host_timer();
            device.info_into(0, &mut [0u8; 3]);
            device.create_sub_devices(&PartitionProperties::new().equally(0));
            device.create_sub_devices(&PartitionProperties::new().by_counts(&[]));
            device.create_sub_devices(&PartitionProperties::new().by_counts(&[u32::MAX, 2]));
            Context::new(&[device, device]);
            context.supported_image_formats(MemFlags::from_raw(!0), MemObjectType::BUFFER);
            context.set_default_device_command_queue(device, queue);
            Queue::create(context, device, CommandQueueProperties::from_raw(!0));
            queue.info(info::QueueDeviceDefault);
            queue.enqueue_barrier();
            queue.enqueue_marker().and_then(|event| queue.enqueue_wait_for_events(&[&event]));
            Sampler::create(context, true, AddressingMode::from_raw(0), FilterMode::from_raw(!0));
        }
    }));
}

#[test]
fn a_device_that_is_asked_for_again_keeps_its_tables() {
    need!(survives("", |Rig { device, queue, .. }| {
        let asked = |context: Context| context.info(info::ContextDevices).unwrap().remove(0);
        assert!(ptr::eq(asked(queue.context()).capabilities(), device.capabilities()));

        let platform = device.info(info::DevicePlatform).unwrap();
        let properties = ContextProperties::new().platform(&platform);
        let of_type = Context::create_from_type(&properties, DeviceType::ALL).unwrap();
        let [first, second] = [of_type.clone(), of_type].map(asked);
        assert!(ptr::eq(first.capabilities(), second.capabilities()));
    }));
}

#[test]
fn a_queue_on_a_device_takes_no_command() {
    let flags =
        CommandQueueProperties::ON_DEVICE | CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let on_device = QueueProperties::new().properties(flags);
    need!(survives("", |rig| {
        let Ok(queue) = Queue::create_with_properties(&rig.context, &rig.device, &on_device) else {
            return println!("it has no such queues");
        };
        let buffer = rig.buffer(&[1, 2]);
        let outcomes = [
            ("clFinish", queue.finish()),
            ("clEnqueueMarker", queue.enqueue_marker().map(drop)),
            ("clEnqueueMarkerWithWaitList", queue.enqueue_marker_with_wait_list(&[]).map(drop)),
            ("clEnqueueReadBuffer", queue.read(&buffer, &mut [0; 2])),
            // An empty read is otherwise turned into a marker.
            ("clEnqueueReadBuffer", queue.enqueue_read_buffer(&buffer, 0, &mut [], &[]).map(drop)),
        ];
        for (called, outcome) in outcomes {
            let Err(Error::Refused { command, reason, .. }) = outcome else {
                panic!("{called} gave {outcome:?}");
            };
            assert_eq!((command, reason), (called, Reason::OnDevice));
        }
    }));
}

#[test]
fn on_memory() {
    need!(survives("", |rig| {
        let (Rig { context, queue, .. }, none) = (rig, MemFlags::empty());
        let (buffer, image) =
            (rig.buffer(&[[0u8; 3]; 64]), counting(rig, ImageShape::new_2d(2, 2)).0);
        each! {
            Buffer::<u8>::zeroed(context, 0);
            Buffer::create_from_slice(context, MemFlags::from_raw(1 << 50), &[0]);
            Buffer::create_from_slice(context, MemFlags::HOST_NO_ACCESS, &[0]).and_then(|it| queue.map(&it, ..));
            buffer.sub_buffer(none, ..0);
            buffer.sub_buffer(none, 1..);
            buffer.gl_object_info();
            queue.enqueue_read_buffer(&buffer, 64, &mut [], &[]);
            queue.start_write(&buffer, 0, Vec::new(), &[]).map(Transfer::wait);
            queue.enqueue_fill_buffer(&buffer, &[1; 3], 0, 64, &[]);
            queue.enqueue_copy_buffer(&buffer, &buffer, 0, 1, 8, &[]);
            queue.enqueue_copy_buffer(&buffer, &buffer, 0, 0, 0, &[]);
            queue.enqueue_copy_buffer_rect(&buffer, &buffer, &[0; 3], &[0; 3], &[0; 3], 0, 0, 0, 0, &[]);
            queue.enqueue_write_buffer_rect(&buffer, &[0; 3], &[0; 3], &[1, 0, 9], 0, 0, 0, 0, &[[0; 3]; 64], &[]);
            Image::zeroed(context, none, RGBA, ImageShape::new_2d(0, 0));
            Image::zeroed(context, none, RGBA, ImageShape::new_3d(1 << 30, 1 << 30, 1 << 30));
            Image::zeroed(context, none, ImageFormat { order: ChannelOrder::RGB, ..RGBA }, ImageShape::new_1d(4));
            Image::create_2d_from_slice(context, none, &RGBA, 2, 2, 1, &[0u32; 16]);
            Image::create_3d_from_slice(context, none, &RGBA, 1, 1, 2, 0, 0, &[0u32; 8]);
            queue.enqueue_fill_image(&image, &1f32, &[0, 0, 0, 7], &[2, 2, 1], &[]);
            queue.enqueue_copy_image(&image, &image, &[0; 3], &[0; 3], &[0; 3], &[]);
            queue.enqueue_read_image(&image, &[0; 3], &[2, 2, 1], 1, 1, &mut [0u32; 16], &[]);
            context.svm_alloc(SvmMemFlags::from_raw(!0), 1, 3);
            context.svm_alloc(SvmMemFlags::empty(), usize::MAX, 0);
            Svm::<u8>::from_slice(queue, SvmMemFlags::empty(), &[]);
            Usm::<u8>::host(context, &[]);
            context.host_mem_alloc_intel(&MemIntelProperties::new(), usize::MAX, 1 << 31);
            Pipe::create(context, none, 0, 0, &PipeProperties::new());
        }
    }));
}

#[test]
fn on_programs() {
    need!(survives("", |rig| {
        let Rig { device, context, queue } = rig;
        let unbuilt = Program::create_with_source(context, &[SOURCE]).unwrap();
        let program = Program::from_source(context, SOURCE, "").unwrap();
        let mut kernel = program.kernel("idle").unwrap();
        each! {
            Program::create_with_source(context, &[""]).and_then(|it| it.build(&[], None));
            Program::from_source(context, SOURCE, "-nonsense \"");
            Program::link(context, &[], None, &[&unbuilt, &program]);
            unbuilt.kernel("idle");
            unbuilt.create_kernels_in_program();
            unbuilt.info(info::ProgramBinaries);
            unbuilt.info(info::ProgramKernelNames);
            unbuilt.set_specialization_constant(0, &1);
            unbuilt.compile(&[], None, &[&program], &[""]);
            program.build(&[device], None);
            program.kernel("");
            kernel.set_arg(1, Local::<u64>::new(0));
            kernel.set_arg(1, Local::<i32>::new(usize::MAX / 4));
            kernel.set_arg(0, ());
            kernel.work_group_info(None, info::KernelLocalMemSize);
            kernel.sub_group_info(None, info::KernelMaxSubGroupSizeForNdrange, &[]);
            queue.kernel_suggested_local_work_size_khr(&kernel, None, &[0], &mut [0]);
            queue.enqueue_read_host_pipe_intel(&program, "absent", &mut [0], &[]);
        }
    }));
}

#[test]
fn on_command_buffers() {
    need!(survives("cl_khr_command_buffer", |rig| {
        let (properties, plain, buffer) =
            (CommandBufferProperties::new(), CommandProperties::new(), rig.buffer(&[0; 4]));
        let mut commands = CommandBuffer::create(&[&rig.queue], &properties).unwrap();
        each! {
            CommandBuffer::create(&[&rig.queue, &rig.queue], &properties);
            commands.command_barrier_with_wait_list(None, &plain, &[0, u32::MAX], None);
            commands.command_fill_buffer(Some(&rig.second_queue()), &plain, &buffer, &0, 0, 4, &[], None);
            commands.command_copy_buffer(None, &plain, &buffer, &buffer, 0, 2, 2, &[9], None);
            commands.command_copy_buffer(None, &plain, &buffer, &buffer, 0, 2, 2, &[], Some(&mut Default::default()));
            commands.finalize();
            commands.finalize();
            commands.command_fill_buffer(None, &plain, &buffer, &0, 0, 4, &[], None);
        }
    }));
}
