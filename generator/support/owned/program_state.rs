//! The hooks that run before calls on programs. They lock a program so that no thread uses it while another changes it,
//! and refuse a program that is in the wrong state for the call.

extern crate std;

use super::{
    checked::Checked,
    error::{Reason, Result},
    object::Object,
};
use crate::{
    core_api::info,
    query::{Key, ProgramBuildInfo, Reply},
    sys,
};
use core::{
    ptr,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};
use std::{
    string::String,
    sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
    vec::Vec,
};

/// The state that is recorded for a program.
#[derive(Default)]
pub(crate) struct ProgramState {
    lock: RwLock<()>,
    /// Whether we have created it from a source. No query tells an empty source from none.
    has_source: AtomicBool,
    pub cached: OnceLock<CachedProgram>,
}

/// What a program from the cache would tell if it had been built from source.
pub(crate) struct CachedProgram {
    pub source: String,
    pub options: String,
    /// A line for each parameter of each kernel, as `Parameter::line` writes it.
    pub parameters: String,
}

/// The locks that one call holds on its programs.
#[derive(Default)]
pub(crate) struct ProgramLocks<'a> {
    changed: Vec<RwLockWriteGuard<'a, ()>>,
    used: Vec<RwLockReadGuard<'a, ()>>,
}

impl<'a> ProgramLocks<'a> {
    /// Locks each program once. All calls take them in one order, so that no two wait for each other.
    #[inline]
    fn new(is_changed: impl Fn(&Object) -> bool, mut programs: Vec<&'a Object>) -> Self {
        programs.sort_by_key(|program| ptr::from_ref(*program));
        programs.dedup_by_key(|program| ptr::from_ref(*program));
        let mut locks = Self::default();
        for program in programs {
            let lock = &program.state::<ProgramState>().lock;
            match is_changed(program) {
                true => locks.changed.push(lock.write().unwrap_or_else(PoisonError::into_inner)),
                false => locks.used.push(lock.read().unwrap_or_else(PoisonError::into_inner)),
            }
        }
        locks
    }

    #[inline]
    pub fn succeeded(self) -> Result<()> {
        Ok(())
    }
}

/// A call that creates a program from a source.
pub(crate) struct FromSource;

impl FromSource {
    #[inline]
    pub fn succeeded(self, program: &Object) -> Result<()> {
        program.state::<ProgramState>().has_source.store(true, Relaxed);
        Ok(())
    }
}

/// The hook of that call.
pub fn creating<I>(_: &Checked<'_>, _: &'static str, _: I) -> Result<FromSource> {
    Ok(FromSource)
}

/// The hook of a call that only uses its programs.
pub fn using<'a>(
    _: &Checked<'_>,
    _: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    Ok(ProgramLocks::new(|_| false, programs.collect()))
}

/// The hook of a call that may change the first of its programs. A query is one: a driver may make binaries when it is
/// asked for their sizes.
pub fn changing<'a>(
    _: &Checked<'_>,
    _: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    let programs: Vec<_> = programs.collect();
    let first = programs.first().map(|first| ptr::from_ref(*first));
    Ok(ProgramLocks::new(|program| Some(ptr::from_ref(program)) == first, programs))
}

/// The hook of a compilation, whose further programs are headers. PoCL and Intel's CPU runtime crash on a header that
/// has no source.
pub fn compiling<'a>(
    call: &Checked<'_>,
    argument: &'static str,
    programs: impl Iterator<Item = &'a Object> + Clone,
) -> Result<ProgramLocks<'a>> {
    let locks = changing(call, argument, programs.clone())?;
    let fits = programs.skip(1).all(has_source);
    call.require(fits, "input_headers", Reason::WrongState).map(|()| locks)
}

/// The hook of a build. It refuses a library, which Intel's CPU runtime accepts and crashes on later. Some options make
/// one of a source too.
pub fn building<'a>(
    call: &Checked<'_>,
    argument: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    let locks = changing(call, argument, programs)?;
    let is_library = binary_types(call.source).any(|ty| ty == sys::CL_PROGRAM_BINARY_TYPE_LIBRARY);
    call.require(!is_library, argument, Reason::WrongState).map(|()| locks)
}

/// The hook of a link. NVIDIA's driver crashes on a program that is linked already, or whose last compilation has
/// failed. rusticl locks each in turn, so it hangs on one that is there twice, or that another thread links too.
pub fn linking<'a>(
    call: &Checked<'_>,
    argument: &'static str,
    programs: impl Iterator<Item = &'a Object> + Clone,
) -> Result<ProgramLocks<'a>> {
    let locks = ProgramLocks::new(|_| true, programs.clone().collect());
    call.require(locks.changed.len() == programs.clone().count(), argument, Reason::Repeated)?;
    let is_unfit = |program| {
        binary_types(program).any(|ty| ty == sys::CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
            || of_each_device(program, info::ProgramBuildStatus)
                .any(|status| status == sys::CL_BUILD_ERROR)
    };
    let fits = !programs.clone().any(is_unfit);
    call.require(fits, argument, Reason::WrongState).map(|()| locks)
}

/// The hook of a call that makes kernels. Intel's CPU runtime crashes on a program that is compiled and not linked.
pub fn making_kernels<'a>(
    call: &Checked<'_>,
    argument: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    let locks = using(call, argument, programs)?;
    let is_unlinked = |ty| {
        [sys::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, sys::CL_PROGRAM_BINARY_TYPE_LIBRARY]
            .contains(&ty)
    };
    let is_executable = |ty| ty == sys::CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    let fits =
        binary_types(call.source).any(is_executable) || !binary_types(call.source).any(is_unlinked);
    call.require(fits, argument, Reason::WrongState).map(|()| locks)
}

impl Checked<'_> {
    /// Refuses to ask for the kernel names of a program that has none, on which NVIDIA's driver crashes. The program
    /// must be locked.
    #[inline]
    pub fn program_key(&self, argument: &'static str, key: u32) -> Result<()> {
        let (program, raw) = (self.source, sys::cl_program::from_raw(self.source.raw));
        // SAFETY: `program` holds a reference to `raw`.
        let has_none =
            || unsafe { program.core().get_program_info(raw, info::ProgramNumKernels) } == Ok(0);
        let crashes = program.shared.faults.empty_kernel_names_crash
            && key == info::ProgramKernelNames.as_raw();
        self.require(!(crashes && has_none()), argument, Reason::NoKernels)
    }
}

/// For a program that other code has made, an empty source counts as none.
#[inline]
fn has_source(program: &Object) -> bool {
    let raw = sys::cl_program::from_raw(program.raw);
    // SAFETY: `program` holds a reference to `raw`.
    let source = || unsafe { program.core().get_program_info(raw, info::ProgramSource) };
    program.state::<ProgramState>().has_source.load(Relaxed)
        || source().is_ok_and(|source| !source.is_empty())
}

#[inline]
fn binary_types(program: &Object) -> impl Iterator<Item = u32> + '_ {
    of_each_device(program, info::ProgramBinaryType)
}

/// The replies to a build query for each of the program's devices. Devices whose query fails are left out.
fn of_each_device<T: Reply + 'static>(
    program: &Object,
    key: Key<ProgramBuildInfo, T>,
) -> impl Iterator<Item = T> + '_ {
    let (core, raw) = (program.core(), sys::cl_program::from_raw(program.raw));
    // SAFETY: the program keeps its context alive, and the context its devices.
    let of = move |device: &_| unsafe { core.get_program_build_info(raw, *device, key) };
    program.shared.devices.iter().flat_map(of)
}
