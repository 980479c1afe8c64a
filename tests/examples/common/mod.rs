//! What the examples on clbind alone share.

use clbind::{
    Library,
    core_api::{self, CL_DEVICE_TYPE_ALL, info},
    sys::*,
};
use std::error::Error;

/// A result with any error, for `main` to print.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A context and a queue on one device, which are released on drop.
pub struct Session {
    pub library: Library,
    pub cl: core_api::Functions,
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

impl Session {
    /// Takes the first device that passes `check`. If there is none, it says what there is and exits
    /// with status 2.
    pub fn open(check: impl Fn(&Library, cl_device_id) -> clbind::Result<()>) -> Result<Self> {
        let library = Library::open()?;
        let cl = core_api::Functions::new(&library);
        let mut refusals = Vec::new();
        for platform in cl.get_platform_ids().unwrap_or_default() {
            for device in
                unsafe { cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL) }.unwrap_or_default()
            {
                let title = unsafe {
                    format!(
                        "{}: {}",
                        cl.get_platform_info(platform, info::PlatformName)?,
                        cl.get_device_info(device, info::DeviceName)?
                    )
                };
                if let Err(error) = check(&library, device) {
                    refusals.push(format!("{title}: {error}"));
                    continue;
                }
                println!("{title}");
                let cl = unsafe { core_api::Functions::for_device(&library, device) }?;
                let context =
                    unsafe { cl.create_context(&[], &[device], None, std::ptr::null_mut()) }?;
                let queue = unsafe { cl.create_command_queue(context, device, 0) }?;
                return Ok(Self { library, cl, device, context, queue });
            }
        }
        eprintln!("No device will do. Devices found: {}", refusals.len());
        refusals.iter().for_each(|refusal| eprintln!("  {refusal}"));
        std::process::exit(2)
    }

    /// Builds the one kernel of `source`. If that fails, the error has the build log.
    pub fn build(&self, source: &str) -> Result<cl_kernel> {
        let cl = &self.cl;
        unsafe {
            let program = cl.create_program_with_source(self.context, &[source])?;
            let kernel =
                match cl.build_program(program, &[self.device], None, None, std::ptr::null_mut()) {
                    Ok(()) => Ok(cl.create_kernels_in_program(program)?[0]),
                    Err(error) => Err(format!(
                        "{error}\n{}",
                        cl.get_program_build_info(program, self.device, info::ProgramBuildLog)?
                    )
                    .into()),
                };
            cl.release_program(program)?;
            kernel
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        unsafe {
            _ = self.cl.release_command_queue(self.queue);
            _ = self.cl.release_context(self.context);
        }
    }
}

/// Runs an example, and prints its error as text.
pub fn report(outcome: Result<()>) -> std::process::ExitCode {
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(1, |()| 0).into()
}
