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
    ///
    /// The caller must ensure that `F` is the type of a pointer to the command, that `linked` is its address in the
    /// library or null, and that the handle in `origin` is null or live.
    #[inline]
    pub unsafe fn find<F>(&self, linked: *mut c_void, origin: Origin) -> Result<F, i32> {
        let mut address = self.shared.load(Ordering::Acquire);
        if address.is_null() {
            // SAFETY: the caller vouches for `linked` and `origin`.
            address = unsafe { self.address(linked, origin) }?;
        }
        if address.is_null() {
            Err(CL_INVALID_OPERATION)
        } else {
            // SAFETY: the address is that of the command, and the caller ensures that `F` is its pointer type.
            Ok(unsafe { mem::transmute_copy(&address) })
        }
    }

    /// The caller must ensure of `linked` and `origin` what `find` asks.
    #[inline]
    unsafe fn address(&self, linked: *mut c_void, origin: Origin) -> Result<*mut c_void, i32> {
        let mut known = self.functions.load(Ordering::Acquire);
        if known.is_null() {
            let functions = match origin {
                // SAFETY: it only asks the library for the address of a name.
                Origin::Library => unsafe { self.command.in_library() },
                // SAFETY: the caller ensures that `linked` is null or the command's address.
                _ => unsafe { self.command.on_platforms(linked) }?,
            };
            // Threads that get here together have found the same, and the first one's list stays.
            let own = Box::into_raw(Box::new(functions));
            let published =
                self.functions.compare_exchange(known, own, Ordering::AcqRel, Ordering::Acquire);
            known = match published {
                Ok(_) => own,
                Err(first) => {
                    // SAFETY: `own` came from a box above, and was not published.
                    drop(unsafe { Box::from_raw(own) });
                    first
                }
            };
        }
        // SAFETY: it is not null here, and a published list is never changed or freed.
        let functions = unsafe { &(&*known)[..] };
        let address = functions.first().map_or(null_mut(), |function| function.address);
        if functions.iter().any(|function| function.address != address) {
            // SAFETY: the caller ensures that the handle in `origin` is null or live.
            return Ok(unsafe { choose(functions, origin) }?.address);
        }
        if !address.is_null() {
            self.shared.store(address, Ordering::Release);
        }
        Ok(address)
    }

    /// Records the platform of a new object of an extension, if several platforms could have made it.
    ///
    /// The caller must ensure that `find` has succeeded with `origin`, and that the handle in that is still live.
    #[inline]
    pub unsafe fn note(&self, object: Handle, origin: Origin) {
        // SAFETY: the `find` before this has published the list, which is never changed or freed.
        let functions = unsafe { &(&*self.functions.load(Ordering::Acquire))[..] };
        if object.is_null() || only_provider(functions).is_some() {
            return;
        }
        // SAFETY: the caller ensures that the handle in `origin` is still live.
        if let Ok(function) = unsafe { choose(functions, origin) } {
            object_platforms::insert(object, function.platform);
        }
    }

    /// Calls `note` for the `count` objects that a call has written, unless `objects` is null.
    ///
    /// The caller must ensure what `note` asks, and that `objects` is null or has `count` handles.
    #[inline]
    pub unsafe fn note_all(&self, objects: *const Handle, count: usize, origin: Origin) {
        for at in (0..count).filter(|_| !objects.is_null()) {
            // SAFETY: `at` is below `count`, and the caller ensures the rest.
            unsafe { self.note(objects.add(at).read(), origin) };
        }
    }
}

/// Picks the platform that `origin` belongs to. The caller must ensure that its handle is null or live.
#[inline]
unsafe fn choose(functions: &[PlatformFunction], origin: Origin) -> Result<&PlatformFunction, i32> {
    let of = |platform: Handle| functions.iter().find(|function| function.platform == platform);
    match origin {
        Origin::Object(object, _, status) | Origin::Private(object, status) if object.is_null() => {
            Err(status)
        }
        // SAFETY: it is a core object and not null, so the caller ensures that it is live.
        Origin::Object(object, route, status) => match unsafe { by_table(functions, object) } {
            Some(function) => Ok(function),
            // SAFETY: `object` is live, and the generator has made `route` for its type.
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
///
/// The caller must ensure that `object` is a live object of a core type.
#[inline]
unsafe fn by_table(functions: &[PlatformFunction], object: Handle) -> Option<&PlatformFunction> {
    if functions.iter().any(|function| function.table.is_null()) {
        return None;
    }
    // SAFETY: every platform is behind an ICD loader, and the caller ensures that `object` is a live core object.
    let table = unsafe { dispatch_table(object) };
    let mut matching = functions.iter().filter(|function| function.table == table);
    matching.next().filter(|_| matching.next().is_none())
}

/// Follows the queries of `route` from `object` to its platform. The caller must ensure that `object` is live, and of
/// the type that `route` starts at.
#[inline]
unsafe fn platform_of(mut object: Handle, route: &[Step]) -> Result<Handle, i32> {
    let mut reply = MaybeUninit::<[Handle; MANY]>::uninit();
    let first = reply.as_mut_ptr().cast::<Handle>();
    for &Step { query, key, room } in route {
        // SAFETY: `reply` has room for `MANY` handles, which no step exceeds. Each query gets what the one before gave.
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
///
/// The caller must ensure that `handles` is null or has `count` elements.
#[inline]
pub unsafe fn first(handles: *const Handle, count: usize) -> Handle {
    // SAFETY: the array is not null, and has at least one element.
    if handles.is_null() || count == 0 { null_mut() } else { unsafe { handles.read() } }
}

/// The value of `key` in a list of pairs, or null.
///
/// The caller must ensure that `list` is null or ends in a zero key.
#[inline]
pub unsafe fn listed(list: *const Handle, key: usize) -> Handle {
    // SAFETY: the list is not null, and the walk asks for no word behind its terminator.
    let word = |at| (!list.is_null()).then(|| unsafe { list.add(at).read() }.addr() as u64);
    let entry = property_walk::entries(word, |_| None).find(|entry| entry.key == key as u64);
    // SAFETY: the walk has read this word already.
    entry.map_or(null_mut(), |entry| unsafe { list.add(entry.values.start).read() })
}
