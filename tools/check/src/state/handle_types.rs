//! The names of the handle types, as they appear in an object's key and in a command's description.

pub const COMMAND_BUFFER: &str = "cl_command_buffer_khr";
pub const CONTEXT: &str = "cl_context";
pub const DEVICE: &str = "cl_device_id";
pub const EVENT: &str = "cl_event";
pub const KERNEL: &str = "cl_kernel";
pub const PLATFORM: &str = "cl_platform_id";
pub const PROGRAM: &str = "cl_program";
pub const QUEUE: &str = "cl_command_queue";
pub const SAMPLER: &str = "cl_sampler";
pub const SEMAPHORE: &str = "cl_semaphore_khr";
pub use clbind_observe::kind_names::MEMORY;
