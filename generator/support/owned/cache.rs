//! A cache of built programs.

// Calls: Context::info, Kernel::info, Program::build, Program::create_kernels_in_program, Program::info
// Calls: unsafe Program::create_with_binary

extern crate std;

use super::{
    cache_folder::CacheFolder,
    cache_key::key,
    error::Result,
    locks::lock,
    parameter::Parameter,
    program::ContextBuilder,
    program_state::{CachedProgram, ProgramState},
};
use crate::owned::{Context, Device, Program, info};
use std::{path::PathBuf, string::String, sync::Arc, vec::Vec};

const DEFAULT_LIMIT: u64 = 256 << 20;

/// A folder of built programs, so that a source is compiled once and not at each start. Processes can share it.
///
/// A driver runs what the folder holds, so only those whom you trust should be able to write to it.
#[derive(Clone, Debug)]
pub struct ProgramCache(CacheFolder);

impl ProgramCache {
    /// A cache in `path`, which is made when the first program is stored. If that fails, programs are only built.
    pub fn in_folder(path: impl Into<PathBuf>) -> Self {
        Self(CacheFolder { path: path.into(), limit: DEFAULT_LIMIT })
    }

    /// Sets how many bytes the cache may take, which is 256 MiB at first. The programs that were used longest ago go
    /// first.
    #[inline]
    pub fn with_limit(self, bytes: u64) -> Self {
        Self(CacheFolder { limit: bytes, ..self.0 })
    }

    /// Has [`Program::from_source`] and the modules of typed kernels use this cache in `context`.
    #[inline]
    pub fn attach(&self, context: &Context) {
        let cache = self.clone();
        let build = move |context: &Context, source: &str, options: &str| {
            cache.build(context, source, options)
        };
        *lock(&context.0.shared.attached::<ContextBuilder>().0) = Some(Arc::new(build));
    }

    /// Builds as [`Program::from_source`] does, but from the stored binaries if nothing that they depend on has
    /// changed. Such a program has no source or log to query.
    #[inline]
    pub fn build(&self, context: &Context, source: &str, options: &str) -> Result<Program> {
        let devices = context.info(info::ContextDevices)?;
        let Some(before) = key(&devices, source, options) else {
            return Program::built_by_driver(context, source, options);
        };
        let stored = self.0.read(&before);
        let restored =
            stored.and_then(|fields| restore(context, &devices, source, options, fields));
        if let Some(program) = restored {
            return Ok(program);
        }
        let program = Program::built_by_driver(context, source, options)?;
        if let Some(fields) = fields(&program, &devices) {
            // An included file may have changed during the build.
            if key(&devices, source, options) == Some(before) {
                _ = self.0.write(&before, &fields);
            }
        }
        Ok(program)
    }
}

/// What is stored of a program: a binary for each device, and then the declarations of its kernels' parameters.
#[inline]
fn fields(program: &Program, devices: &[Device]) -> Option<Vec<Vec<u8>>> {
    program.info(info::ProgramDevices).ok().filter(|own| own == devices)?;
    let mut fields =
        program.info(info::ProgramBinaries).ok().filter(|all| !all.iter().any(Vec::is_empty))?;
    let mut parameters = String::new();
    for kernel in program.create_kernels_in_program().ok()? {
        let name = kernel.info(info::KernelFunctionName).ok()?;
        for index in 0..kernel.info(info::KernelNumArgs).ok()? {
            if let Some(parameter) = Parameter::of(&kernel, index) {
                parameters += &parameter.line(&name, index);
            }
        }
    }
    fields.push(parameters.into_bytes());
    Some(fields)
}

#[inline]
fn restore(
    context: &Context,
    devices: &[Device],
    source: &str,
    options: &str,
    mut fields: Vec<Vec<u8>>,
) -> Option<Program> {
    let parameters = String::from_utf8(fields.pop()?).ok()?;
    let devices = Vec::from_iter(devices);
    // SAFETY: the entry's hash shows that these are the binaries which this driver has given for these devices.
    let program = unsafe { Program::create_with_binary(context, &devices, &fields, None) }.ok()?;
    program.build(&[], Some(options)).ok()?;
    let cached = CachedProgram { source: source.into(), options: options.into(), parameters };
    program.0.state::<ProgramState>().cached.set(cached).ok()?;
    Some(program)
}
