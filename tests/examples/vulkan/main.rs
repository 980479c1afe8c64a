//! Vulkan fills a buffer, an OpenCL kernel changes it and Vulkan reads it, ordered by two imported semaphores
//! and nothing else. With `--unordered` it leaves them out, and the numbers come out wrong.

#[cfg(unix)]
#[path = "../chosen/mod.rs"]
mod chosen;
#[cfg(unix)]
mod opencl;
#[cfg(unix)]
mod vulkan;

#[cfg(unix)]
fn main() -> chosen::Result<()> {
    opencl::run(!std::env::args().any(|argument| argument == "--unordered"))
}

#[cfg(not(unix))]
fn main() -> Result<(), &'static str> {
    Err("this example shares file descriptors, so it needs Unix")
}
