//! Finds, for one call, the function of the driver that the call's handle belongs to.
//! Functions are inline so that no code is built for a program that calls none.

extern crate alloc;

pub use super::platform_functions::Command;

use super::{
    api::{CL_INVALID_OPERATION, CL_SUCCESS, MANY, Step},
    object_platforms,
    platform_functions::{Handle, PlatformFunction, dispatch_table},
    property_walk,
};
use alloc::{boxed::Box, vec::Vec};
use core::{
    ffi::c_void,
    mem::{self, MaybeUninit},
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};

/// The argument that decides which driver a call is for. The `i32` is the call's status if no driver has the handle.
#[derive(Clone, Copy)]
pub enum Origin {
    /// There is no such argument: the library itself has the function.
    Library,
    /// An object of the core API, with the queries that lead to its platform.
    Object(Handle, &'static [Step], i32),
    /// An object that only its own extension can query. Its handle may be a mere number.
    Private(Handle, i32),
    /// A platform, or null for the first that has the function.
    Preferred(Handle, i32),
}

/// The cached lookup of one command. Each function of the stand-in crate has one in a static.
pub struct Entry {
    command: Command,
    /// The address, if all platforms have the same.
    shared: AtomicPtr<c_void>,
    /// What each platform gives for the command, or null before the first call. The list is never changed or freed.
    functions: AtomicPtr<Vec<PlatformFunction>>,
}

impl Entry {
    #[inline]
    pub const fn new(command: Command) -> Self {
        Self { command, shared: AtomicPtr::new(null_mut()), functions: AtomicPtr::new(null_mut()) }
    }

    /// The function that serves a call from `origin`, or the status with which that call fails.
    #[inline]
    pub unsafe fn find<F>(&self, linked: *mut c_void, origin: Origin) -> Result<F, i32> {
        let mut address = self.shared.load(Ordering::Acquire);
        if address.is_null() {
            address = unsafe { self.address(linked, origin) }?;
        }
        if address.is_null() {
            Err(CL_INVALID_OPERATION)
        } else {
            Ok(unsafe { mem::transmute_copy(&address) })
        }
    }

    #[inline]
    unsafe fn address(&self, linked: *mut c_void, origin: Origin) -> Result<*mut c_void, i32> {
        let mut known = self.functions.load(Ordering::Acquire);
        if known.is_null() {
            let functions = match origin {
                Origin::Library => unsafe { self.command.in_library() },
                _ => unsafe { self.command.on_platforms(linked) }?,
            };
            // Threads that get here together have found the same, and the first one's list stays.
            let own = Box::into_raw(Box::new(functions));
            known = match self.functions.compare_exchange(
                known,
                own,
                Ordering::AcqRel,
                Ordering::Acquire,
            ) {
                Ok(_) => own,
                Err(first) => {
                    drop(unsafe { Box::from_raw(own) });
                    first
                }
            };
        }
        let functions = unsafe { &(&*known)[..] };
        let address = functions.first().map_or(null_mut(), |function| function.address);
        if functions.iter().any(|function| function.address != address) {
            return Ok(unsafe { choose(functions, origin) }?.address);
        }
        if !address.is_null() {
            self.shared.store(address, Ordering::Release);
        }
        Ok(address)
    }

    /// Records the platform of a new object of an extension, if several platforms could have made it.
    #[inline]
    pub unsafe fn note(&self, object: Handle, origin: Origin) {
        let functions = unsafe { &(&*self.functions.load(Ordering::Acquire))[..] };
        if object.is_null() || only_provider(functions).is_some() {
            return;
        }
        if let Ok(function) = unsafe { choose(functions, origin) } {
            object_platforms::insert(object, function.platform);
        }
    }

    /// Calls `note` for the `count` objects that a call has written, unless `objects` is null.
    #[inline]
    pub unsafe fn note_all(&self, objects: *const Handle, count: usize, origin: Origin) {
        for at in (0..count).filter(|_| !objects.is_null()) {
            unsafe { self.note(objects.add(at).read(), origin) };
        }
    }
}

#[inline]
unsafe fn choose(functions: &[PlatformFunction], origin: Origin) -> Result<&PlatformFunction, i32> {
    let of = |platform: Handle| functions.iter().find(|function| function.platform == platform);
    match origin {
        Origin::Object(object, _, status) | Origin::Private(object, status) if object.is_null() => {
            Err(status)
        }
        Origin::Object(object, route, status) => match unsafe { by_table(functions, object) } {
            Some(function) => Ok(function),
            None => of(unsafe { platform_of(object, route) }?).ok_or(status),
        },
        Origin::Private(object, status) => {
            only_provider(functions).or_else(|| of(object_platforms::get(object)?)).ok_or(status)
        }
        Origin::Preferred(platform, status) if !platform.is_null() => of(platform).ok_or(status),
        _ => functions
            .iter()
            .find(|function| !function.address.is_null())
            .ok_or(CL_INVALID_OPERATION),
    }
}

/// A platform that has the function, if all that have it give the same address.
#[inline]
fn only_provider(functions: &[PlatformFunction]) -> Option<&PlatformFunction> {
    let mut providers = functions.iter().filter(|function| !function.address.is_null());
    providers.next().filter(|first| providers.all(|other| other.address == first.address))
}

/// The platform with the same dispatch table as `object`, if there is exactly one. That is how the ICD loader finds a
/// driver too.
#[inline]
unsafe fn by_table(functions: &[PlatformFunction], object: Handle) -> Option<&PlatformFunction> {
    if functions.iter().any(|function| function.table.is_null()) {
        return None;
    }
    let table = unsafe { dispatch_table(object) };
    let mut matching = functions.iter().filter(|function| function.table == table);
    matching.next().filter(|_| matching.next().is_none())
}

#[inline]
unsafe fn platform_of(mut object: Handle, route: &[Step]) -> Result<Handle, i32> {
    let mut reply = MaybeUninit::<[Handle; MANY]>::uninit();
    let first = reply.as_mut_ptr().cast::<Handle>();
    for &Step { query, key, room } in route {
        unsafe {
            first.write(null_mut());
            match query(object, key, room * size_of::<Handle>(), first.cast(), null_mut()) {
                CL_SUCCESS => object = first.read(),
                status => return Err(status),
            }
        }
    }
    Ok(object)
}

/// The first handle of an array, or null.
#[inline]
pub unsafe fn first(handles: *const Handle, count: usize) -> Handle {
    if handles.is_null() || count == 0 { null_mut() } else { unsafe { handles.read() } }
}

/// The value of `key` in a list of pairs, or null.
#[inline]
pub unsafe fn listed(list: *const Handle, key: usize) -> Handle {
    let word = |at| (!list.is_null()).then(|| unsafe { list.add(at).read() }.addr() as u64);
    let entry = property_walk::entries(word, |_| None).find(|entry| entry.key == key as u64);
    entry.map_or(null_mut(), |entry| unsafe { list.add(entry.values.start).read() })
}
