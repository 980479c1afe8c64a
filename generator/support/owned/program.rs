//! Building a program.

// Calls: Kernel::create, Program::build, Program::build_info, Program::create_with_source, Program::info

extern crate std;

use super::{
    error::{Error, Result},
    locks::lock,
    program_state::ProgramState,
};
use crate::{
    core_api::info,
    owned::{Context, Device, Kernel, Program},
};
use std::{
    format,
    string::String,
    sync::{Arc, Mutex},
    vec::Vec,
};

/// A function that builds a source with some options.
type Build = dyn Fn(&Context, &str, &str) -> Result<Program> + Send + Sync;

/// What builds a context's sources in the driver's place, if the program has attached a cache.
#[derive(Default)]
pub(crate) struct ContextBuilder(pub Mutex<Option<Arc<Build>>>);

impl Program {
    /// Builds OpenCL C for all devices of `context`. If that fails, the error has the compiler's log.
    ///
    /// It adds `-cl-kernel-arg-info` to the options, so that the arguments of its kernels can be checked. NVIDIA's
    /// compiler then fails on a kernel without parameters, so there a failed build is tried again without it.
    #[inline]
    pub fn from_source(context: &Context, source: &str, options: &str) -> Result<Self> {
        let builder = lock(&context.0.shared.attached::<ContextBuilder>().0).clone();
        match builder {
            Some(build) => build(context, source, options),
            None => Self::built_by_driver(context, source, options),
        }
    }

    /// The same, whatever cache the context has.
    #[inline]
    pub(crate) fn built_by_driver(context: &Context, source: &str, options: &str) -> Result<Self> {
        let program = Self::create_with_source(context, &[source])?;
        let build = |added: &str| program.build(&[], Some(format!("{added}{options}").trim_end()));
        let can_tell = context.0.core().raw().clGetKernelArgInfo.is_some();
        match build(if can_tell { "-cl-kernel-arg-info " } else { "" }) {
            Err(_) if can_tell && context.0.shared.faults.argument_info_fails_build => build("")?,
            built => built?,
        }
        Ok(program)
    }

    /// A new instance of the kernel of this name, with no arguments yet.
    #[inline]
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Kernel::create(self, name)
    }

    /// What it was built from for `device`, also if it comes from the cache.
    #[inline]
    pub(crate) fn source_and_options(&self, device: &Device) -> Result<(String, String)> {
        match self.0.state::<ProgramState>().cached.get() {
            Some(cached) => Ok((cached.source.clone(), cached.options.clone())),
            None => Ok((
                self.info(info::ProgramSource)?,
                self.build_info(device, info::ProgramBuildOptions)?,
            )),
        }
    }
}

/// Adds what the compiler has written to an error of the driver's.
#[cold]
#[inline]
pub fn with_log(program: Option<&Program>, error: crate::Error) -> Error {
    if error.status().is_none() {
        return error.into();
    }
    let mut logs: Vec<String> = Vec::new();
    // A link that fails need not leave a program to ask.
    if let Some(program) = program {
        let (core, key) = (program.0.core(), info::ProgramBuildLog);
        for device in &program.0.shared.devices {
            // SAFETY: the program keeps its context alive, and the context its devices.
            let log = unsafe { core.get_program_build_info(program.as_raw(), *device, key) };
            logs.extend(log.ok().filter(|log| !log.trim().is_empty() && !logs.contains(log)));
        }
    }
    Error::Build { error, log: logs.join("\n").trim_end().into() }
}
