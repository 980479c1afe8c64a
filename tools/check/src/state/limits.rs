//! The limits on a kernel's launches on one device.

use super::driver::{Driver, Reply};
use clbind::sys::*;
use clbind_observe::Object;

/// What a launch of one kernel on one device must keep to. A limit that the driver does not report is not enforced.
pub struct KernelLimits {
    pub device: u64,
    pub is_built: bool,
    pub group_size: u64,
    pub item_sizes: Vec<u64>,
    /// The local size that the kernel requires, or empty if it requires none.
    pub required: Vec<u64>,
    /// The size of the device's local memory.
    pub local_bytes: u64,
    /// How much of that the kernel uses apart from its arguments.
    pub own_local_bytes: u64,
    /// Whether it can follow a pointer into any of the host's memory.
    pub reaches_host_memory: bool,
    /// The largest `size_t`.
    pub largest_size: u64,
    /// Whether a global size may be zero.
    pub allows_zero_size: bool,
    /// Whether all work-groups must have one size.
    pub is_uniform: bool,
}

impl KernelLimits {
    /// Queries the driver. `local_arguments` is the total size of the local arguments that are set now.
    pub fn ask(driver: &Driver, kernel: &Object, device: u64, local_arguments: u64) -> Self {
        let limit =
            |reply: Reply| Some(reply.number()).filter(|limit| *limit != 0).unwrap_or(u64::MAX);
        let version = driver.device(device, CL_DEVICE_VERSION).version().unwrap_or((3, 0));
        let source =
            kernel.parent.as_ref().filter(|program| program.creator == "clCreateProgramWithSource");
        let build = |key| {
            source
                .map(|program| driver.build(program.key.1, device, key))
                .filter(|reply| !reply.0.is_empty())
        };
        let options = build(CL_PROGRAM_BUILD_OPTIONS).map(|options| options.text());
        let can_differ = match version {
            (1, _) => false,
            (2, _) => true,
            _ => driver.device(device, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).number() != 0,
        };
        let has = |option: &str| options.as_ref().is_some_and(|options| options.contains(option));
        let is_old_source = options.is_some()
            && !["-cl-std=CL2", "-cl-std=CL3", "-cl-std=CLC++", "-cl-std=clc++"]
                .into_iter()
                .any(has);
        let mut required =
            driver.work_group(kernel.key.1, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE).words();
        required.retain(|size| *size != 0);
        Self {
            device,
            is_built: build(CL_PROGRAM_BUILD_STATUS)
                .is_none_or(|status| status.number() as i32 == CL_BUILD_SUCCESS),
            group_size: limit(driver.work_group(kernel.key.1, device, CL_KERNEL_WORK_GROUP_SIZE)),
            item_sizes: driver.device(device, CL_DEVICE_MAX_WORK_ITEM_SIZES).words(),
            required,
            local_bytes: limit(driver.device(device, CL_DEVICE_LOCAL_MEM_SIZE)),
            own_local_bytes: local_memory(driver, kernel, device).saturating_sub(local_arguments),
            reaches_host_memory: !is_old_source
                && driver.device(device, CL_DEVICE_SVM_CAPABILITIES).number()
                    & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
                    != 0,
            largest_size: if driver.device(device, CL_DEVICE_ADDRESS_BITS).number() == 32 {
                u32::MAX.into()
            } else {
                u64::MAX
            },
            allows_zero_size: version >= (2, 1),
            is_uniform: !has("-cl-arm-non-uniform-work-group-size")
                && (!can_differ || is_old_source || has("-cl-uniform-work-group-size")),
        }
    }
}

/// How much local memory the kernel uses with the arguments that are set now.
pub fn local_memory(driver: &Driver, kernel: &Object, device: u64) -> u64 {
    driver.work_group(kernel.key.1, device, CL_KERNEL_LOCAL_MEM_SIZE).number()
}
