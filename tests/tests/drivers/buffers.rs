//! Buffers and pipes.

use crate::rig::*;
use clbind::{ext_buffer_device_address, pocl_content_size, properties::MemProperties};

pub unsafe fn transfers(cl: &Rig) -> Outcome {
    unsafe {
        let (queue, source) = (cl.queue, cl.buffer(&[1, 2, 3, 4])?);
        let target = cl.create_buffer(cl.context, CL_MEM_READ_WRITE, 24)?;
        cl.enqueue_fill_buffer(queue, target, &9, 0, 24, &[], None)?;
        cl.enqueue_copy_buffer(queue, source, target, 8, 4, 8, &[], None)?;
        cl.enqueue_write_buffer(queue, target, 16, &[7], &[], None)?;
        cl.enqueue_migrate_mem_objects(queue, &[source, target], 0, &[], None)?;
        assert_eq!(cl.contents(target)?, [9, 3, 4, 9, 7, 9]);

        let (given, mut taken, mut done) = ([5, 6], [0; 3], cl_event::NULL);
        cl.enqueue_write_buffer_ptr(queue, target, false, 0, 8, given.as_ptr().cast(), &[], None)?;
        cl.enqueue_read_buffer_ptr(
            queue,
            target,
            false,
            0,
            12,
            taken.as_mut_ptr().cast(),
            &[],
            Some(&mut done),
        )?;
        cl.flush(queue)?;
        cl.wait_for_events(&[done])?;
        assert_eq!(taken, [5, 6, 4]);
        let past_the_end = cl.enqueue_read_buffer(queue, target, 20, &mut taken, &[], None);
        assert_eq!(past_the_end.unwrap_err().status(), Some(CL_INVALID_VALUE));
    }
    Ok(())
}

pub unsafe fn rectangles(cl: &Rig) -> Outcome {
    unsafe {
        // Buffers have rows of three values; the rectangle is two by two.
        let (queue, first, second) = (cl.queue, cl.buffer(&[0; 6])?, cl.buffer(&[0; 6])?);
        let (start, inset, region, host) = (&[0; 3], &[4, 0, 0], &[8, 2, 1], [1, 2, 3, 4]);
        cl.enqueue_write_buffer_rect(
            queue,
            first,
            inset,
            start,
            region,
            12,
            0,
            0,
            0,
            &host,
            &[],
            None,
        )?;
        assert_eq!(cl.contents(first)?, [0, 1, 2, 0, 3, 4]);
        cl.enqueue_copy_buffer_rect(
            queue,
            first,
            second,
            inset,
            start,
            region,
            12,
            0,
            12,
            0,
            &[],
            None,
        )?;
        assert_eq!(cl.contents(second)?, [1, 2, 0, 3, 4, 0]);
        let mut wide = [0; 7];
        cl.enqueue_read_buffer_rect(
            queue,
            second,
            start,
            inset,
            region,
            12,
            0,
            16,
            0,
            &mut wide,
            &[],
            None,
        )?;
        assert_eq!(wide, [0, 1, 2, 0, 0, 3, 4]);

        let mut packed = [0; 4];
        cl.enqueue_write_buffer_rect_ptr(
            queue,
            first,
            false,
            start,
            start,
            region,
            12,
            0,
            0,
            0,
            host.as_ptr().cast(),
            &[],
            None,
        )?;
        cl.enqueue_read_buffer_rect_ptr(
            queue,
            first,
            true,
            inset,
            start,
            region,
            12,
            0,
            0,
            0,
            packed.as_mut_ptr().cast(),
            &[],
            None,
        )?;
        assert_eq!(packed, [2, 2, 4, 4]);
    }
    Ok(())
}

pub unsafe fn mapping(cl: &Rig) -> Outcome {
    unsafe {
        let mut host = [1, 2, 3];
        let buffer = cl.create_buffer_from_ptr(
            cl.context,
            CL_MEM_USE_HOST_PTR,
            12,
            host.as_mut_ptr().cast(),
        )?;
        let mapped = cl.enqueue_map_buffer(
            cl.queue,
            buffer,
            true,
            CL_MAP_READ | CL_MAP_WRITE,
            4,
            8,
            &[],
            None,
        )?;
        assert_eq!(mapped, (&raw mut host[1]).cast());
        *mapped.cast::<i32>() *= 10;
        cl.enqueue_unmap_mem_object(cl.queue, buffer, mapped, &[], None)?;
        assert_eq!(cl.contents(buffer)?, [1, 20, 3]);
        Ok(cl.release_mem_object(buffer)?)
    }
}

pub unsafe fn buffer_lifetimes(cl: &Rig) -> Outcome {
    unsafe {
        let origin = cl.get_device_info(cl.device, info::DeviceMemBaseAddrAlign)? as usize / 8;
        let whole = cl.buffer(&(0..4096).collect::<Vec<_>>())?;
        let part = cl.create_sub_buffer(whole, 0, &cl_buffer_region { origin, size: 8 })?;
        assert_eq!(cl.contents(part)?, [origin as i32 / 4, origin as i32 / 4 + 1]);
        assert_eq!(cl.get_mem_object_info(part, info::MemAssociatedMemobject)?, whole);

        let (buffer, destroyed) = (cl.buffer(&[1])?, CallCounter::new());
        cl.set_mem_object_destructor_callback(buffer, CallCounter::count, destroyed.user_data())?;
        counts_references!(
            cl.get_mem_object_info(buffer, info::MemReferenceCount),
            cl.retain_mem_object(buffer),
            cl.release_mem_object(buffer)
        );
        assert_eq!(destroyed.so_far(), 0);
        cl.release_mem_object(buffer)?;
        destroyed.await_one();
    }
    Ok(())
}

pub unsafe fn buffers_with_properties(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let mut host = [3, 4];
        let empty = cl.create_buffer_with_properties(cl.context, &[], 0, 20)?;
        let copied = cl.create_buffer_with_properties_from_slice(cl.context, &[0], 0, &[1, 2])?;
        let pointed = cl.create_buffer_with_properties_from_ptr(
            cl.context,
            &[],
            CL_MEM_COPY_HOST_PTR,
            8,
            host.as_mut_ptr().cast(),
        )?;
        assert_eq!(cl.get_mem_object_info(empty, info::MemSize)?, 20);
        assert_eq!([cl.contents(copied)?, cl.contents(pointed)?], [[1, 2], [3, 4]]);
    }
    Ok(())
}

pub unsafe fn content_size(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Pocl])?;
    unsafe {
        let pocl = pocl_content_size::Functions::load(cl.resolver());
        let (source, target) = (cl.buffer(&[1, 2, 3, 4])?, cl.buffer(&[0; 4])?);
        pocl.set_content_size_buffer(source, cl.create_buffer_from_slice(cl.context, 0, &[8u64])?)?;
        cl.enqueue_copy_buffer(cl.queue, source, target, 0, 0, 16, &[], None)?;
        assert_eq!(cl.contents(target)?, [1, 2, 0, 0]);
    }
    Ok(())
}

pub unsafe fn device_addresses(cl: &Rig) -> Outcome {
    cl.lists(ext_buffer_device_address::EXTENSION)?;
    unsafe {
        let ext = ext_buffer_device_address::Functions::for_device(&cl.library, cl.device)?;
        let properties = MemProperties::new().device_private_address_ext(true);
        let buffer =
            cl.create_buffer_with_properties_from_slice(cl.context, &properties, 0, &[1, 2, 3])?;
        let address =
            cl.get_mem_object_info(buffer, ext_buffer_device_address::info::MemDeviceAddress)?[0];
        let kernel = cl.kernel(ADD)?;
        ext.set_kernel_arg_device_pointer(kernel, 0, address + 4)?;
        cl.set_kernel_arg(kernel, 1, &10)?;
        cl.enqueue_nd_range_kernel(cl.queue, kernel, None, &[2], None, &[], None)?;
        assert_eq!(cl.contents(buffer)?, [1, 12, 13]);
    }
    Ok(())
}

pub unsafe fn pipes(cl: &Rig) -> Outcome {
    unsafe {
        require(cl.raw().clCreateBufferWithProperties.is_some(), "OpenCL 3.0")?;
        require(cl.get_device_info(cl.device, info::DevicePipeSupport)?, "pipes")?;
        let pipe = cl.create_pipe(cl.context, 0, 4, 16, &[])?;
        assert_eq!(cl.get_pipe_info(pipe, info::PipePacketSize)?, 4);
        assert_eq!(cl.get_pipe_info(pipe, info::PipeMaxPackets)?, 16);
    }
    Ok(())
}

/// PoCL refuses a size of zero whatever the pointer, against the specification.
pub unsafe fn empty_transfers(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Intel])?;
    unsafe {
        let buffer = cl.buffer(&[7])?;
        cl.enqueue_write_buffer(cl.queue, buffer, 0, &[0i32; 0], &[], None)?;
        cl.enqueue_read_buffer(cl.queue, buffer, 0, &mut [0i32; 0], &[], None)?;
        assert_eq!(cl.contents(buffer)?, [7]);
    }
    Ok(())
}
