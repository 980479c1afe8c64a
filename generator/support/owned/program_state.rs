//! Keeps the uses of a program apart from its changes, and refuses a program that is in the wrong state for a call.

extern crate std;

use super::{
    checked::Checked,
    error::{Reason, Result},
    object::Object,
};
use crate::{core_api::info, sys};
use core::ptr;
use std::{
    sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard},
    vec::Vec,
};

/// The locks of one call's programs.
#[derive(Default)]
pub struct ProgramLocks<'a> {
    changed: Option<RwLockWriteGuard<'a, ()>>,
    used: Vec<RwLockReadGuard<'a, ()>>,
}

impl<'a> ProgramLocks<'a> {
    /// Locks each program once. All calls take them in one order, so that no two wait for each other.
    #[inline]
    fn new(changed: Option<&'a Object>, mut programs: Vec<&'a Object>) -> Self {
        programs.sort_by_key(|program| ptr::from_ref(*program));
        programs.dedup_by_key(|program| ptr::from_ref(*program));
        let mut locks = Self::default();
        for program in programs {
            let lock = program.state::<RwLock<()>>();
            match changed.is_some_and(|changed| ptr::eq(changed, program)) {
                true => locks.changed = Some(lock.write().unwrap_or_else(PoisonError::into_inner)),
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

/// For a call that only uses its programs.
pub fn using<'a>(
    _: &Checked<'_>,
    _: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    Ok(ProgramLocks::new(None, programs.collect()))
}

/// For a call that may change the first of its programs. A driver may make binaries when it is asked for their sizes.
pub fn changing<'a>(
    _: &Checked<'_>,
    _: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    let programs: Vec<_> = programs.collect();
    Ok(ProgramLocks::new(programs.first().copied(), programs))
}

/// For a call that makes kernels. Intel's CPU runtime crashes on a program that is compiled and not linked.
pub fn making_kernels<'a>(
    call: &Checked<'_>,
    argument: &'static str,
    programs: impl Iterator<Item = &'a Object>,
) -> Result<ProgramLocks<'a>> {
    let locks = using(call, argument, programs)?;
    let is_unlinked = |ty| {
        [sys::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, sys::CL_PROGRAM_BINARY_TYPE_LIBRARY].contains(&ty)
    };
    let is_executable = |ty| ty == sys::CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    let fits = binary_types(call.source).any(is_executable) || !binary_types(call.source).any(is_unlinked);
    call.require(fits, argument, Reason::WrongState).map(|()| locks)
}

/// What the program has for each device that tells.
#[inline]
fn binary_types(program: &Object) -> impl Iterator<Item = u32> {
    let (core, raw) = (program.core(), sys::cl_program::from_raw(program.raw));
    // SAFETY: the program keeps its context, and that its devices.
    let of = move |device: &_| unsafe { core.get_program_build_info(raw, *device, info::ProgramBinaryType) };
    program.home.devices.iter().flat_map(of)
}
