//! `cl_khr_command_buffer`, which the pinned drivers have at other revisions than the registry.

use crate::{images, rig::*};
use clbind::{
    khr_command_buffer::{self as khr, Functions},
    khr_command_buffer_mutable_dispatch as dispatch,
    properties::CommandProperties,
};

/// Records commands with `record`, and runs them once.
unsafe fn replay(
    cl: &Rig,
    record: impl FnOnce(&Functions, cl_command_buffer_khr) -> clbind::Result<()>,
) -> Outcome {
    unsafe {
        let khr = Functions::for_device(&cl.library, cl.device)?;
        let buffer = khr.create_command_buffer(&[cl.queue], &[])?;
        record(&khr, buffer)?;
        khr.finalize_command_buffer(buffer)?;
        assert_eq!(khr.get_command_buffer_info(buffer, khr::info::Queues)?, [cl.queue]);
        counts_references!(
            khr.get_command_buffer_info(buffer, khr::info::ReferenceCount),
            khr.retain_command_buffer(buffer),
            khr.release_command_buffer(buffer)
        );
        khr.enqueue_command_buffer(&[], buffer, &[], None)?;
        cl.finish(cl.queue)?;
        Ok(khr.release_command_buffer(buffer)?)
    }
}

pub unsafe fn command_buffer_revision(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Pocl, Driver::Intel])?;
    let (major, minor, patch) = if cl.driver == Driver::Pocl { (0, 9, 6) } else { (1, 0, 0) };
    let listed = Some(clbind::Version { major, minor, patch });
    unsafe {
        assert_eq!(khr::EXTENSION.device_revision(&cl.library, cl.device)?, listed);
        assert_eq!(khr::EXTENSION.platform_revision(&cl.library, cl.platform)?, listed);
        // Not `?`, by which a refusal would pass for a driver that lacks the extension.
        Functions::for_device(&cl.library, cl.device).unwrap();
        dispatch::Functions::for_platform(&cl.library, cl.platform).unwrap();
    }
    Ok(())
}

pub unsafe fn command_buffer_replays(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let kernel = cl.kernel(ADD)?;
        let first = cl.buffer(&[1, 2, 3, 4])?;
        let second = cl.buffer(&[0; 4])?;
        cl.set_kernel_arg(kernel, 0, &second)?;
        cl.set_kernel_arg(kernel, 1, &10)?;
        replay(cl, |khr, buffer| {
            let mut points = [0; 4];
            khr.command_fill_buffer(
                buffer,
                None,
                &[],
                second,
                &9,
                0,
                16,
                &[],
                Some(&mut points[0]),
                None,
            )?;
            khr.command_copy_buffer(
                buffer,
                None,
                &[],
                first,
                second,
                12,
                0,
                4,
                &[points[0]],
                Some(&mut points[1]),
                None,
            )?;
            let (from, to, region) = (&[0; 3], &[4, 0, 0], &[4, 2, 1]);
            khr.command_copy_buffer_rect(
                buffer,
                None,
                &[],
                first,
                second,
                from,
                to,
                region,
                8,
                0,
                8,
                0,
                &[points[1]],
                Some(&mut points[2]),
                None,
            )?;
            khr.command_barrier_with_wait_list(
                buffer,
                None,
                &[],
                &[points[2]],
                Some(&mut points[3]),
                None,
            )?;
            khr.command_nd_range_kernel(
                buffer,
                None,
                &[],
                kernel,
                None,
                &[4],
                None,
                &points[3..],
                None,
                None,
            )
        })?;
        assert_eq!(cl.contents(second)?, [14, 11, 19, 13]);
    }
    Ok(())
}

pub unsafe fn command_buffer_images(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let values = cl.buffer(&[1, 2, 3, 4, 5, 6])?;
        let [first, second] = [(); 2]
            .map(|()| cl.create_image(cl.context, 0, &images::FORMAT, &images::flat()).unwrap());
        replay(cl, |khr, buffer| {
            let (start, whole, mut points) = (&[0; 3], &[3, 2, 1], [0; 3]);
            khr.command_fill_image(
                buffer,
                None,
                &[],
                first,
                &[9, 0, 0, 0],
                start,
                whole,
                &[],
                Some(&mut points[0]),
                None,
            )?;
            khr.command_copy_buffer_to_image(
                buffer,
                None,
                &[],
                values,
                first,
                4,
                start,
                &[2, 1, 1],
                &[points[0]],
                Some(&mut points[1]),
                None,
            )?;
            khr.command_copy_image(
                buffer,
                None,
                &[],
                first,
                second,
                start,
                start,
                whole,
                &[points[1]],
                Some(&mut points[2]),
                None,
            )?;
            khr.command_copy_image_to_buffer(
                buffer,
                None,
                &[],
                second,
                values,
                start,
                whole,
                0,
                &points[2..],
                None,
                None,
            )
        })?;
        assert_eq!(cl.contents(values)?, [2, 3, 9, 9, 9, 9]);
    }
    Ok(())
}

pub unsafe fn command_buffer_svm(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let [first, second] =
            [(); 2].map(|()| cl.svm_alloc(cl.context, CL_MEM_READ_WRITE, 8, 0).unwrap());
        replay(cl, |khr, buffer| {
            let mut filled = 0;
            khr.command_svm_mem_fill(
                buffer,
                None,
                &[],
                first,
                &7,
                8,
                &[],
                Some(&mut filled),
                None,
            )?;
            khr.command_svm_memcpy(buffer, None, &[], second, first, 8, &[filled], None, None)
        })?;
        cl.enqueue_svm_map(cl.queue, true, CL_MAP_READ, second, 8, &[], None)?;
        assert_eq!(*second.cast::<[i32; 2]>(), [7, 7]);
    }
    Ok(())
}

/// A finalised buffer with one mutable command, which adds 1 to the first two of `values`.
pub unsafe fn mutable(
    cl: &Rig,
    values: cl_mem,
) -> Outcome<(Functions, cl_command_buffer_khr, cl_mutable_command_khr)> {
    unsafe {
        let khr = Functions::for_device(&cl.library, cl.device)?;
        let kernel = cl.kernel(ADD)?;
        let mut command = cl_mutable_command_khr::NULL;
        cl.set_kernel_arg(kernel, 0, &values)?;
        cl.set_kernel_arg(kernel, 1, &1)?;
        let mutable = khr::Properties::new().flags_khr(CL_COMMAND_BUFFER_MUTABLE_KHR);
        let buffer = khr.create_command_buffer(&[cl.queue], &mutable)?;
        let properties = CommandProperties::new()
            .mutable_dispatch_updatable_fields_khr(CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR);
        khr.command_nd_range_kernel(
            buffer,
            None,
            &properties,
            kernel,
            None,
            &[2],
            None,
            &[],
            None,
            Some(&mut command),
        )?;
        khr.finalize_command_buffer(buffer)?;
        Ok((khr, buffer, command))
    }
}

pub unsafe fn command_buffer_mutation(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let values = cl.buffer(&[1, 2, 3, 4, 5])?;
        let (khr, buffer, command) = mutable(cl, values)?;
        let dispatch = dispatch::Functions::for_device(&cl.library, cl.device)?;
        let work_size = dispatch
            .get_mutable_command_info(command, dispatch::info::MutableDispatchGlobalWorkSize)?;
        assert_eq!(work_size[0], 2);
        let config = cl_mutable_dispatch_config_khr {
            command,
            work_dim: 1,
            global_work_size: &4,
            ..Default::default()
        };
        dispatch.update_mutable_commands(
            buffer,
            &[CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR],
            &[(&raw const config).cast()],
        )?;
        khr.enqueue_command_buffer(&[], buffer, &[], None)?;
        assert_eq!(cl.contents(values)?, [2, 3, 4, 5, 5]);
    }
    Ok(())
}

pub unsafe fn command_buffer_remapping(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Pocl])?;
    unsafe {
        let values = cl.buffer(&[1, 2, 3])?;
        let khr = Functions::for_device(&cl.library, cl.device)?;
        let buffer = khr.create_command_buffer(&[cl.queue], &[])?;
        khr.command_fill_buffer(buffer, None, &[], values, &9, 0, 8, &[], None, None)?;
        khr.finalize_command_buffer(buffer)?;
        let queue = cl.create_command_queue(cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE)?;
        let multi =
            clbind::khr_command_buffer_multi_device::Functions::for_device(&cl.library, cl.device)?;
        let remapped = multi.remap_command_buffer(buffer, false, &[queue], &[], &mut [])?;
        assert_eq!(khr.get_command_buffer_info(remapped, khr::info::Queues)?, [queue]);
        khr.enqueue_command_buffer(&[], remapped, &[], None)?;
        cl.finish(queue)?;
        assert_eq!(cl.contents(values)?, [9, 9, 3]);
    }
    Ok(())
}
