//! Images and samplers.

use crate::rig::*;
use clbind::properties::SamplerProperties;

/// One `i32` to a pixel.
pub const FORMAT: cl_image_format =
    cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_SIGNED_INT32 };

/// An image of three by two pixels.
pub fn flat() -> cl_image_desc {
    cl_image_desc {
        image_type: CL_MEM_OBJECT_IMAGE2D,
        image_width: 3,
        image_height: 2,
        ..Default::default()
    }
}

pub unsafe fn pixels(cl: &Rig, image: cl_mem) -> Outcome<[i32; 6]> {
    let mut pixels = [-1; 6];
    unsafe {
        cl.enqueue_read_image(cl.queue, image, &[0; 3], &[3, 2, 1], 0, 0, &mut pixels, &[], None)
    }?;
    Ok(pixels)
}

pub fn has_images(cl: &Rig) -> Outcome {
    require(unsafe { cl.get_device_info(cl.device, info::DeviceImageSupport) }?, "images")
}

pub unsafe fn image_creation(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let (context, flat, copy) = (cl.context, &flat(), CL_MEM_COPY_HOST_PTR);
        let formats =
            cl.get_supported_image_formats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D)?;
        assert!(formats.contains(&FORMAT));
        for image in [
            cl.create_image(context, 0, &FORMAT, flat)?,
            cl.create_image_with_properties(context, &[], 0, &FORMAT, flat)?,
            cl.create_image_2d(context, 0, &FORMAT, 3, 2, 0)?,
            cl.create_image_3d(context, 0, &FORMAT, 3, 2, 2, 0, 0)?,
        ] {
            assert_eq!(cl.get_image_info(image, info::ImageFormat)?, FORMAT);
            assert_eq!(cl.get_image_info(image, info::ImageWidth)?, 3);
            assert_eq!(cl.get_image_info(image, info::ImageHeight)?, 2);
        }
        let mut host: Vec<i32> = (1..=12).collect();
        let pointer = host.as_mut_ptr().cast();
        for image in [
            cl.create_image_from_ptr(context, copy, &FORMAT, flat, pointer)?,
            cl.create_image_with_properties_from_ptr(context, &[], copy, &FORMAT, flat, pointer)?,
            cl.create_image_2d_from_ptr(context, copy, &FORMAT, 3, 2, 0, pointer)?,
            cl.create_image_3d_from_ptr(context, copy, &FORMAT, 3, 2, 2, 0, 0, pointer)?,
            cl.create_image_from_slice(context, 0, &FORMAT, flat, &host[..6])?,
            cl.create_image_with_properties_from_slice(context, &[], 0, &FORMAT, flat, &host[..6])?,
            cl.create_image_2d_from_slice(context, 0, &FORMAT, 3, 2, 0, &host[..6])?,
            cl.create_image_3d_from_slice(context, 0, &FORMAT, 3, 2, 2, 0, 0, &host)?,
        ] {
            assert_eq!(pixels(cl, image)?, [1, 2, 3, 4, 5, 6]);
        }
        // The driver is the oracle for the size of a pixel, by which slices are checked.
        for format in
            cl.get_supported_image_formats(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D)?
        {
            let image = cl.create_image(context, CL_MEM_READ_ONLY, &format, flat)?;
            let size = cl.get_image_info(image, info::ImageElementSize)?;
            let refusal = cl
                .create_image_from_slice(context, CL_MEM_READ_ONLY, &format, flat, &[0u8])
                .unwrap_err();
            let ending = format!("covers {}", 6 * size);
            assert!(refusal.to_string().ends_with(&ending), "{format:x?}: {refusal}");
        }
    }
    Ok(())
}

pub unsafe fn image_transfers(cl: &Rig) -> Outcome {
    has_images(cl)?;
    unsafe {
        let (queue, buffer) = (cl.queue, cl.buffer(&[10, 20, 30])?);
        let [first, second] =
            [(); 2].map(|()| cl.create_image(cl.context, 0, &FORMAT, &flat()).unwrap());
        cl.enqueue_fill_image(queue, first, &[9, 0, 0, 0], &[0; 3], &[3, 2, 1], &[], None)?;
        cl.enqueue_write_image(
            queue,
            first,
            &[1, 0, 0],
            &[2, 2, 1],
            12,
            0,
            &[1, 2, 0, 3, 4],
            &[],
            None,
        )?;
        assert_eq!(pixels(cl, first)?, [9, 1, 2, 9, 3, 4]);
        cl.enqueue_copy_image(queue, first, second, &[0, 1, 0], &[0; 3], &[3, 1, 1], &[], None)?;
        cl.enqueue_copy_buffer_to_image(
            queue,
            buffer,
            second,
            0,
            &[0, 1, 0],
            &[3, 1, 1],
            &[],
            None,
        )?;
        assert_eq!(pixels(cl, second)?, [9, 3, 4, 10, 20, 30]);
        cl.enqueue_copy_image_to_buffer(
            queue,
            first,
            buffer,
            &[2, 0, 0],
            &[1, 2, 1],
            4,
            &[],
            None,
        )?;
        assert_eq!(cl.contents(buffer)?, [10, 2, 4]);

        let (given, mut taken) = (77, [0; 2]);
        cl.enqueue_write_image_ptr(
            queue,
            first,
            false,
            &[0; 3],
            &[1; 3],
            0,
            0,
            (&raw const given).cast(),
            &[],
            None,
        )?;
        cl.enqueue_read_image_ptr(
            queue,
            first,
            true,
            &[0; 3],
            &[2, 1, 1],
            0,
            0,
            taken.as_mut_ptr().cast(),
            &[],
            None,
        )?;
        assert_eq!(taken, [77, 1]);
        let (mapped, row_pitch, _) =
            cl.enqueue_map_image(queue, second, true, CL_MAP_READ, &[0; 3], &[3, 2, 1], &[], None)?;
        assert_eq!(*mapped.byte_add(row_pitch).cast::<[i32; 3]>(), [10, 20, 30]);
        Ok(cl.enqueue_unmap_mem_object(queue, second, mapped, &[], None)?)
    }
}

pub unsafe fn samplers(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let properties = SamplerProperties::new()
            .normalized_coords(false)
            .addressing_mode(CL_ADDRESS_CLAMP_TO_EDGE)
            .filter_mode(CL_FILTER_LINEAR);
        for sampler in [
            cl.create_sampler(cl.context, false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR)?,
            cl.create_sampler_with_properties(cl.context, &properties)?,
        ] {
            assert!(!cl.get_sampler_info(sampler, info::SamplerNormalizedCoords)?);
            assert_eq!(
                cl.get_sampler_info(sampler, info::SamplerAddressingMode)?,
                CL_ADDRESS_CLAMP_TO_EDGE
            );
            assert_eq!(cl.get_sampler_info(sampler, info::SamplerFilterMode)?, CL_FILTER_LINEAR);
            counts_references!(
                cl.get_sampler_info(sampler, info::SamplerReferenceCount),
                cl.retain_sampler(sampler),
                cl.release_sampler(sampler)
            );
        }
    }
    Ok(())
}

pub unsafe fn depth_images(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Intel])?;
    unsafe {
        let format =
            cl_image_format { image_channel_order: CL_DEPTH, image_channel_data_type: CL_FLOAT };
        let (image, mut depths) = (cl.create_image(cl.context, 0, &format, &flat())?, [0f32; 6]);
        cl.enqueue_fill_image(cl.queue, image, &0.25f32, &[0; 3], &[3, 2, 1], &[], None)?;
        cl.enqueue_read_image(cl.queue, image, &[0; 3], &[3, 2, 1], 0, 0, &mut depths, &[], None)?;
        assert_eq!(depths, [0.25; 6]);
    }
    Ok(())
}
