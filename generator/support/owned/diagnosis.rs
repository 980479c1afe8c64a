//! Finds the mistake in a call's arguments. `owned` asks after a call has failed, and `clbind check` before each call.
//! It is no part of the released interface.

extern crate alloc;

use crate::{
    core_api::{Functions, info},
    sys,
};
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::fmt::Display;

/// What is wrong with a call.
pub struct Mistake {
    /// Which condition of the specification it breaks.
    pub condition: Condition,
    /// The status that the specification has for it.
    pub status: i32,
    /// A sentence with the actual values.
    pub message: String,
}

/// The conditions that this module knows. Each is a rule of the checker.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Condition {
    WorkDimensions,
    GlobalSize,
    RequiredGroupSize,
    GroupSize,
    GroupDimension,
    IndivisibleSize,
    LocalMemory,
    MisalignedSubBuffer,
    NoSuchKernel,
}

impl Condition {
    #[inline]
    fn broken(self, status: i32, message: String) -> Option<Mistake> {
        Some(Mistake { condition: self, status, message })
    }
}

/// What a launch of one kernel on one device must keep to. A limit that the driver does not report is not enforced.
pub struct LaunchLimits {
    group_size: u64,
    item_sizes: Vec<u64>,
    /// The local size that the kernel requires, or empty if it requires none.
    pub required: Vec<u64>,
    /// The size of the device's local memory.
    pub local_bytes: u64,
    /// The largest `size_t`.
    largest_size: u64,
    allows_zero_size: bool,
    /// Whether all work-groups must have one size.
    is_uniform: bool,
    /// Whether it is known to be built from OpenCL C 1.2 or older.
    pub is_old_source: bool,
}

impl LaunchLimits {
    /// `options` are those of the program's build, if that was from source.
    ///
    /// # Safety
    ///
    /// The handles must be live, and of the driver of `cl`.
    #[inline]
    pub unsafe fn ask(
        cl: &Functions,
        kernel: sys::cl_kernel,
        device: sys::cl_device_id,
        options: Option<&str>,
    ) -> Self {
        let limit = |limit: Option<u64>| limit.filter(|limit| *limit != 0).unwrap_or(u64::MAX);
        let sizes = |sizes: &[usize]| {
            sizes.iter().map(|size| *size as u64).filter(|size| *size != 0).collect()
        };
        let has = |option: &str| options.is_some_and(|options| options.contains(option));
        let newer_versions = ["-cl-std=CL2", "-cl-std=CL3", "-cl-std=CLC++", "-cl-std=clc++"];
        let is_old_source = options.is_some() && !newer_versions.into_iter().any(has);
        // SAFETY: the caller ensures that the handles are live.
        unsafe {
            let version = cl.get_device_info(device, info::DeviceVersion).unwrap_or_default();
            let is = |start| version.starts_with(start);
            let mut has_non_uniform = [0u32];
            let key = sys::CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT;
            _ = cl.get_device_info_into(device, key, &mut has_non_uniform);
            let can_differ = !is("OpenCL 1.") && (is("OpenCL 2.") || has_non_uniform != [0]);
            let group_size =
                cl.get_kernel_work_group_info(kernel, Some(device), info::KernelWorkGroupSize);
            let key = info::KernelCompileWorkGroupSize;
            let required = cl.get_kernel_work_group_info(kernel, Some(device), key);
            let is_narrow = cl.get_device_info(device, info::DeviceAddressBits) == Ok(32);
            let item_sizes = cl.get_device_info(device, info::DeviceMaxWorkItemSizes);
            Self {
                group_size: limit(group_size.ok().map(|size| size as u64)),
                item_sizes: sizes(&item_sizes.unwrap_or_default()),
                required: sizes(&required.unwrap_or_default()),
                local_bytes: limit(cl.get_device_info(device, info::DeviceLocalMemSize).ok()),
                largest_size: if is_narrow { u32::MAX.into() } else { u64::MAX },
                allows_zero_size: !is("OpenCL 1.") && !is("OpenCL 2.0"),
                is_uniform: !has("-cl-arm-non-uniform-work-group-size")
                    && (!can_differ || is_old_source || has("-cl-uniform-work-group-size")),
                is_old_source,
            }
        }
    }

    /// Judges the work sizes of a launch. One that is not given is empty.
    #[inline]
    pub fn sizes(
        &self,
        kernel: &dyn Display,
        dimensions: u64,
        [offset, global, local]: [&[u64]; 3],
    ) -> Option<Mistake> {
        if dimensions > self.item_sizes.len() as u64 && !self.item_sizes.is_empty() {
            let message =
                format!("`work_dim` is {dimensions}, and the device has {}", self.item_sizes.len());
            return Condition::WorkDimensions.broken(sys::CL_INVALID_WORK_DIMENSION, message);
        }
        self.global_size(offset, global).or_else(|| self.local_size(kernel, global, local))
    }

    #[inline]
    fn global_size(&self, offset: &[u64], global: &[u64]) -> Option<Mistake> {
        if !self.allows_zero_size && (global.is_empty() || global.contains(&0)) {
            let global = shown(global);
            let message =
                format!("the global size is {global}, and the device is older than OpenCL 2.1");
            return Condition::GlobalSize.broken(sys::CL_INVALID_GLOBAL_WORK_SIZE, message);
        }
        let largest = self.largest_size;
        let is_beyond = |(size, offset): &(&u64, &u64)| {
            size.checked_add(**offset).is_none_or(|end| end > largest)
        };
        global.iter().zip(offset.iter().chain([0].iter().cycle())).find(is_beyond)?;
        let status = match global.iter().any(|size| *size > largest) {
            true => sys::CL_INVALID_GLOBAL_WORK_SIZE,
            false => sys::CL_INVALID_GLOBAL_OFFSET,
        };
        let (global, offset) = (shown(global), shown(offset));
        let message =
            format!("the global size {global} from the offset {offset} ends beyond {largest}");
        Condition::GlobalSize.broken(status, message)
    }

    #[inline]
    fn local_size(&self, kernel: &dyn Display, global: &[u64], local: &[u64]) -> Option<Mistake> {
        local.first()?;
        let Self { required, group_size, item_sizes, .. } = self;
        let items = local.iter().copied().fold(1, u64::saturating_mul);
        let differs = |(at, size): (usize, &u64)| local.get(at).unwrap_or(&1) != size;
        let leaves_rest = |(global, local): (&u64, &u64)| global % local != 0;
        let mut status = sys::CL_INVALID_WORK_GROUP_SIZE;
        let (condition, problem) = if required.iter().enumerate().any(differs) {
            let problem = format!("is not the {required:?} that {kernel} requires");
            (Condition::RequiredGroupSize, problem)
        } else if items == 0 || items > *group_size {
            let problem =
                format!("makes groups of {items} work-items, and {kernel} takes 1 to {group_size}");
            (Condition::GroupSize, problem)
        } else if local.iter().zip(item_sizes).any(|(size, most)| size > most) {
            status = sys::CL_INVALID_WORK_ITEM_SIZE;
            (Condition::GroupDimension, format!("exceeds the device's {item_sizes:?}"))
        } else if self.is_uniform && global.iter().zip(local).any(leaves_rest) {
            let problem = format!("does not divide the global size {}", shown(global));
            (Condition::IndivisibleSize, problem)
        } else {
            return None;
        };
        condition.broken(status, format!("the local size {} {problem}", shown(local)))
    }

    /// Judges the `total` bytes of local memory that a kernel needs. `parts` says what takes them, after a comma.
    #[inline]
    pub fn local_memory(&self, kernel: &dyn Display, total: u64, parts: &str) -> Option<Mistake> {
        let most = Some(self.local_bytes).filter(|most| total > *most)?;
        let message = format!(
            "{kernel} needs {total} bytes of local memory{parts}, and CL_DEVICE_LOCAL_MEM_SIZE is {most}"
        );
        Condition::LocalMemory.broken(sys::CL_OUT_OF_RESOURCES, message)
    }
}

#[inline]
fn shown(sizes: &[u64]) -> String {
    if let [one] = sizes { one.to_string() } else { format!("{sizes:?}") }
}

/// Judges the first byte of a sub-buffer, which must be aligned for at least one of `devices`.
///
/// # Safety
///
/// The devices must be live, and of the driver of `cl`.
#[inline]
pub unsafe fn sub_buffer_origin(
    cl: &Functions,
    devices: &[sys::cl_device_id],
    origin: u64,
) -> Option<Mistake> {
    let bits = |device: &_| {
        // SAFETY: the caller ensures that the devices are live.
        unsafe { cl.get_device_info(*device, info::DeviceMemBaseAddrAlign) }.unwrap_or(0)
    };
    let bytes = u64::from(devices.iter().map(bits).min()? / 8);
    origin.checked_rem(bytes).filter(|rest| *rest != 0)?;
    let message = format!(
        "the sub-buffer starts at byte {origin}, and the device needs a multiple of {bytes}"
    );
    Condition::MisalignedSubBuffer.broken(sys::CL_MISALIGNED_SUB_BUFFER_OFFSET, message)
}

/// Judges the name of a kernel that is asked of a built program. `subject` is what the message calls the program.
///
/// # Safety
///
/// The program must be live, and of the driver of `cl`.
#[inline]
pub unsafe fn kernel_name(
    cl: &Functions,
    program: sys::cl_program,
    subject: &dyn Display,
    asked: &[u8],
) -> Option<Mistake> {
    // SAFETY: the caller ensures that the program is live.
    let names = unsafe {
        // NVIDIA's driver crashes if it is asked for the names of no kernels.
        cl.get_program_info(program, info::ProgramNumKernels).ok().filter(|count| *count > 0)?;
        cl.get_program_info(program, info::ProgramKernelNames).ok()?
    };
    if names.is_empty() || names.split(';').any(|name| name.as_bytes() == asked) {
        return None;
    }
    let (asked, names) = (asked.escape_ascii(), names.replace(';', ", "));
    let message = format!("{subject} has no kernel \"{asked}\"; it has {}", names.escape_debug());
    Condition::NoSuchKernel.broken(sys::CL_INVALID_KERNEL_NAME, message)
}
