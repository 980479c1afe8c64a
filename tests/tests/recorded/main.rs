//! What each wrapper passes to the recording driver, and makes of its answers. No OpenCL runs here.
//! The words that the scripts expect are written as numbers from the Khronos headers.

mod awkward_drivers;
mod capabilities;
mod closures;
mod command_buffer;
mod constructors;
mod core_api;
mod errors;
mod fixtures;
mod host_memory;
mod intel_buffer;
mod interop;
mod memcheck;
mod property_lists;
mod queries;
mod queue;
mod rare_calls;
mod semaphore;
mod shared_memory;
mod statuses;
mod supplement;
mod vendors;
