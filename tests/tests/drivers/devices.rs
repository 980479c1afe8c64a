//! Platforms, devices, contexts and queues.

use crate::rig::*;
use clbind::{
    loader_info,
    properties::{ContextProperties, PartitionProperties, QueueProperties},
};

pub unsafe fn contexts(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let properties = ContextProperties::new().platform(cl.platform);
        let destroyed = CallCounter::new();
        let context =
            cl.create_context_from_type(&properties, CL_DEVICE_TYPE_CPU, None, null_mut())?;
        assert_eq!(cl.get_context_info(context, info::ContextDevices)?, [cl.device]);
        assert_eq!(cl.get_context_info(context, info::ContextProperties)?, properties.as_words());
        cl.set_context_destructor_callback(context, CallCounter::count, destroyed.user_data())?;
        counts_references!(
            cl.get_context_info(context, info::ContextReferenceCount),
            cl.retain_context(context),
            cl.release_context(context)
        );
        cl.release_context(context)?;
        destroyed.await_one();
    }
    Ok(())
}

pub unsafe fn queues(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let properties = QueueProperties::new().properties(CL_QUEUE_PROFILING_ENABLE);
        let queue = cl.create_command_queue_with_properties(cl.context, cl.device, &properties)?;
        assert_eq!(
            cl.get_command_queue_info(queue, info::QueueProperties)?,
            CL_QUEUE_PROFILING_ENABLE
        );
        assert_eq!(
            cl.get_command_queue_info(queue, info::QueuePropertiesArray)?,
            properties.as_words()
        );
        counts_references!(
            cl.get_command_queue_info(queue, info::QueueReferenceCount),
            cl.retain_command_queue(queue),
            cl.release_command_queue(queue)
        );
        Ok(cl.release_command_queue(queue)?)
    }
}

pub unsafe fn old_queue_commands(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let kernel = cl.kernel(ADD)?;
        let buffer = cl.buffer(&[1, 2])?;
        let gate = cl.create_user_event(cl.context)?;
        cl.set_kernel_arg(kernel, 0, &buffer)?;
        cl.set_kernel_arg(kernel, 1, &5)?;
        match cl.driver {
            Driver::Intel => cl.enqueue_wait_for_events(cl.queue, &[gate])?,
            _ => cl.enqueue_barrier_with_wait_list(cl.queue, &[gate], None)?,
        }
        cl.enqueue_task(cl.queue, kernel, &[], None)?;
        cl.enqueue_barrier(cl.queue)?;
        let marker = cl.enqueue_marker(cl.queue)?;
        assert!(cl.get_event_info(marker, info::EventCommandExecutionStatus)? > CL_COMPLETE);
        cl.set_user_event_status(gate, CL_COMPLETE)?;
        assert_eq!(cl.contents(buffer)?, [6, 2]);
    }
    Ok(())
}

pub unsafe fn device_queues(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Intel])?;
    unsafe {
        let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let properties = QueueProperties::new().properties(on_device).size(1 << 14);
        let queue = cl.create_command_queue_with_properties(cl.context, cl.device, &properties)?;
        cl.set_default_device_command_queue(cl.context, cl.device, queue)?;
        assert_eq!(cl.get_command_queue_info(queue, info::QueueDeviceDefault)?, queue);
        assert_eq!(cl.get_command_queue_info(queue, info::QueueSize)?, 1 << 14);
    }
    Ok(())
}

pub unsafe fn sub_devices(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let units = cl.get_device_info(cl.device, info::DeviceMaxComputeUnits)?;
        require(units > 1, "two compute units")?;
        for (properties, count) in [
            (PartitionProperties::new().equally(1), units),
            (PartitionProperties::new().by_counts(&[1]), 1),
        ] {
            let parts = cl.create_sub_devices(cl.device, &properties)?;
            assert_eq!(parts.len(), count as usize);
            assert_eq!(cl.get_device_info(parts[0], info::DeviceParentDevice)?, cl.device);
            assert_eq!(cl.get_device_info(parts[0], info::DeviceMaxComputeUnits)?, 1);
            counts_references!(
                cl.get_device_info(parts[0], info::DeviceReferenceCount),
                cl.retain_device(parts[0]),
                cl.release_device(parts[0])
            );
            parts.into_iter().try_for_each(|part| cl.release_device(part))?;
        }
    }
    Ok(())
}

pub unsafe fn timers(cl: &Rig) -> Outcome {
    unsafe {
        require(cl.raw().clGetHostTimer.is_some(), "OpenCL 2.1")?;
        let resolution = cl.get_platform_info(cl.platform, info::PlatformHostTimerResolution)?;
        require(resolution > 0, "timers")?;
        let before = cl.get_host_timer(cl.device)?;
        let (device, host) = cl.get_device_and_host_timer(cl.device)?;
        let after = cl.get_host_timer(cl.device)?;
        assert!(0 < before && before <= host && host <= after && device > 0);
    }
    Ok(())
}

pub unsafe fn addresses(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        let (name, unknown) = (c"clHostMemAllocINTEL", c"clNoSuchFunctionKHR");
        assert!(!cl.get_extension_function_address_for_platform(cl.platform, name)?.is_null());
        assert!(cl.get_extension_function_address_for_platform(cl.platform, unknown)?.is_null());
        assert!(cl.library.symbol(name).is_null(), "the loader does not export it");
        assert!(!cl.get_extension_function_address(c"clGetICDLoaderInfoOCLICD")?.is_null());
        let icd = clbind::khr_icd::Functions::load(cl.resolver());
        assert_eq!(icd.icd_get_platform_ids()?, [cl.platform]);
        if cl.driver == Driver::Pocl {
            assert!(!icd.icd_get_function_address_for_platform(cl.platform, c"clFlush")?.is_null());
        }
    }
    Ok(())
}

pub unsafe fn loader_info(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    let loader = loader_info::Functions::for_library(&cl.library)?;
    let (name, mut bytes) = (loader.get_icd_loader_info(loader_info::info::Name)?, [0u8; 64]);
    assert_eq!(name, "OpenCL ICD Loader");
    assert_eq!(loader.get_icd_loader_info_into(CL_ICDL_NAME, &mut bytes)?, name.len() + 1);
    Ok(())
}

pub unsafe fn sub_devices_by_name(cl: &Rig) -> Outcome {
    cl.is_one_of(&[Driver::Intel])?;
    unsafe {
        let named =
            cl.create_sub_devices(cl.device, &PartitionProperties::new().by_names_intel(&[0]))?;
        assert_eq!(cl.get_device_info(named[0], info::DeviceMaxComputeUnits)?, 1);
        Ok(cl.release_device(named[0])?)
    }
}

pub unsafe fn null_platform(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    unsafe {
        // ocl-icd chooses its first platform.
        let (first, null) = (cl.get_platform_ids()?[0], cl_platform_id::NULL);
        assert_eq!(
            cl.get_platform_info(null, info::PlatformName)?,
            cl.get_platform_info(first, info::PlatformName)?
        );
        assert_eq!(
            cl.get_device_ids(null, CL_DEVICE_TYPE_ALL)?,
            cl.get_device_ids(first, CL_DEVICE_TYPE_ALL)?
        );
    }
    Ok(())
}

pub unsafe fn names_with_versions(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    for listed in unsafe { cl.get_device_info(cl.device, info::DeviceExtensionsWithVersion) }? {
        assert_eq!(listed, clbind_tests::name_version(&listed.name(), listed.version));
    }
    Ok(())
}
