//! An error names the kernel and the actual values.

use crate::rig::{assert_fails_with, on_each_device};
use clbind::{owned::*, sys::*};
use clbind_testkit::{assert_mentions, need};

#[track_caller]
fn assert_explained<T>(result: Result<T>, status: i32, parts: &[&str]) {
    let error = result.err().expect("it fails");
    assert_eq!(error.status(), Some(status), "{error}");
    assert_mentions(&error.to_string(), parts);
}

#[test]
fn a_launch_names_its_kernel_and_its_mistake() {
    need!(on_each_device(|rig| {
        let source = "kernel void scale(global float *x, float factor, local float *room) { *room = factor; *x *= *room; }";
        let program = Program::from_source(&rig.context, source, "-cl-std=CL1.2");
        let mut kernel = program.unwrap().kernel("scale").unwrap();
        let launch = |kernel: &Kernel, global: usize, local: usize| unsafe {
            rig.queue.enqueue_nd_range_kernel(kernel, None, &[global], Some(&[local]), &[])
        };
        kernel.set_arg(0, &rig.buffer(&[0f32])).unwrap().set_arg(2, Local::<f32>::new(1)).unwrap();
        let unset = "kernel \"scale\": argument 1, `float factor`, was never set";
        assert!(launch(&kernel, 1, 1).unwrap_err().to_string().ends_with(unset));
        kernel.set_arg(1, 2f32).unwrap();
        let indivisible = "the local size 7 does not divide the global size 100";
        let launched = launch(&kernel, 100, 7);
        assert_explained(launched, CL_INVALID_WORK_GROUP_SIZE, &["\"scale\"", indivisible]);
        let most = kernel.work_group_info(Some(&rig.device), info::KernelWorkGroupSize).unwrap();
        let too_large = format!("groups of {} work-items, and it takes 1 to {most}", 64 * most);
        assert_fails_with(launch(&kernel, 64 * most, 64 * most), &[&too_large]);
    }));
}

#[test]
fn other_failures_give_the_values_and_the_limits() {
    need!(on_each_device(|rig| {
        let source = "kernel void add(int a) {} kernel void sub(int a) {}";
        let program = Program::from_source(&rig.context, source, "").unwrap();
        let parts = ["no kernel \"mul\"; it has", "add", "sub"];
        assert_explained(program.kernel("mul"), CL_INVALID_KERNEL_NAME, &parts);

        let (buffer, alignment) = (rig.buffer(&[0u32; 8]), 4 * rig.step());
        let needs = format!("starts at byte 4, and the device needs a multiple of {alignment}");
        // NVIDIA's driver takes any start.
        if !rig.is_on("NVIDIA") {
            let part = buffer.sub_buffer(MemFlags::empty(), 1..);
            assert_explained(part, CL_MISALIGNED_SUB_BUFFER_OFFSET, &[&needs]);
        }
        let beyond = rig.queue.enqueue_fill_buffer(&buffer, &0, 7, 2, &[]);
        assert_fails_with(beyond, &["it has 8 elements, and the call needs 9"]);

        let size = usize::MAX / 8 + 1;
        let most = rig.device.info(info::DeviceMaxMemAllocSize).unwrap();
        let parts = [&*format!("{size} bytes were asked for"), &format!("1 to {most} at once")];
        assert_fails_with(Buffer::<u8>::zeroed(&rig.context, size), &parts);

        let format = ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::FLOAT };
        let width = rig.device.info(info::DeviceImage2dMaxWidth).unwrap();
        let shape = ImageShape::new_2d(width + 1, 1);
        let image = Image::zeroed(&rig.context, MemFlags::READ_ONLY, format, shape);
        let parts = [&*format!("[{}, 1, 0]", width + 1), &format!("allows [{width}, ")];
        assert_fails_with(image, &parts);

        let duration = rig.queue.fill(&buffer, 1).unwrap().duration();
        let parts = ["queue was made without", "PROFILING_ENABLE"];
        assert_explained(duration, CL_PROFILING_INFO_NOT_AVAILABLE, &parts);
    }));
}
