//! The limits on a kernel's launches on one device.

use super::{
    driver::{Driver, raw},
    handle_types::PROGRAM,
};
use clbind::{owned::diagnosis::LaunchLimits, sys::*};
use clbind_observe::Object;

/// What is known of one kernel function on one device.
pub struct KernelLimits {
    pub device: u64,
    pub is_built: bool,
    pub launch: LaunchLimits,
    /// How much local memory the kernel uses apart from its arguments.
    pub own_local_bytes: u64,
    /// How many `constant` arguments the device takes, and how many bytes each may have. 0 if it does not say.
    pub constant_arguments: u64,
    pub constant_bytes: u64,
    /// Whether it can follow a pointer into any of the host's memory.
    pub reaches_host_memory: bool,
}

impl KernelLimits {
    /// Queries the driver. `local_arguments` is the total size of the local arguments that are set now.
    pub fn ask(driver: &Driver, kernel: &Object, device: u64, local_arguments: u64) -> Self {
        let source = kernel
            .ancestor(PROGRAM)
            .filter(|program| program.creator == "clCreateProgramWithSource");
        let build = |key| {
            source
                .map(|program| driver.build(program.key.1, device, key))
                .filter(|reply| !reply.0.is_empty())
        };
        let options = build(CL_PROGRAM_BUILD_OPTIONS).map(|options| options.text());
        let handles = (cl_kernel::from_raw(raw(kernel.key.1)), cl_device_id::from_raw(raw(device)));
        // SAFETY: the kernel is alive, and the device is that of a live queue.
        let launch =
            unsafe { LaunchLimits::ask(&driver.cl, handles.0, handles.1, options.as_deref()) };
        Self {
            device,
            is_built: build(CL_PROGRAM_BUILD_STATUS)
                .is_none_or(|status| status.number() as i32 == CL_BUILD_SUCCESS),
            own_local_bytes: local_memory(driver, kernel, device).saturating_sub(local_arguments),
            constant_arguments: driver.device(device, CL_DEVICE_MAX_CONSTANT_ARGS).number(),
            constant_bytes: driver.device(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).number(),
            reaches_host_memory: !launch.is_old_source
                && driver.device(device, CL_DEVICE_SVM_CAPABILITIES).number()
                    & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
                    != 0,
            launch,
        }
    }
}

/// How much local memory the kernel uses with the arguments that are set now.
pub fn local_memory(driver: &Driver, kernel: &Object, device: u64) -> u64 {
    driver.work_group(kernel.key.1, device, CL_KERNEL_LOCAL_MEM_SIZE).number()
}
