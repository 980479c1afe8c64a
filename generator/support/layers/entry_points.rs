//! The functions of `cl_loader_layers`, which a layer's library exports.

#![allow(clippy::missing_safety_doc, reason = "only the macro calls these")]

extern crate std;

use super::{
    answer::Query,
    exit, extension_queries,
    loaded::{Exported, LoadedSite},
    next::Next,
    pinning,
    query::Key,
    site::{PANICKED, Site, guard},
};
use crate::{
    layer::{Layer, commands::COMMANDS, entering},
    sys,
};
use core::{ffi::c_void, sync::atomic::Ordering};
use std::{
    io::{self, Write},
    string::String,
};

/// The number of functions in a dispatch table.
const SLOTS: u32 = (size_of::<sys::cl_icd_dispatch>() / size_of::<usize>()) as u32;

/// Makes this library a layer of `cl_loader_layers` 1.0.0 and 1.0.1.
///
/// It takes the layer's name, its type, and a function that makes one from a [`&Next`](crate::layer::Next). Use it
/// once, in a `cdylib`.
#[macro_export]
macro_rules! export_layer {
    ($name:expr, $layer:ty, $new:expr $(,)?) => {
        const _: () = {
            use $crate::{
                layer::{__export, Next as __Next},
                sys::cl_icd_dispatch as __Table,
            };

            /// The type that ties this library's entry points to its layer.
            enum __Library {}

            impl __export::Exported for __Library {
                type Layer = $layer;

                fn new(next: &__Next) -> $layer {
                    let new: fn(&__Next) -> $layer = $new;
                    new(next)
                }

                fn name() -> impl ::core::fmt::Display {
                    <str as $crate::layer::__export::ToOwned>::to_owned($name)
                }

                #[inline(always)]
                fn state() -> &'static __export::State<$layer> {
                    static STATE: __export::State<$layer> = __export::State::unstarted();
                    &STATE
                }
            }

            #[cfg(all(target_os = "linux", target_env = "gnu"))]
            #[unsafe(link_section = ".fini_array")]
            #[used]
            static __DESTRUCTOR: extern "C" fn() = __export::exiting::<__Library>;

            /// The caller must keep to the specification of `cl_loader_layers`.
            #[unsafe(no_mangle)]
            unsafe extern "system" fn clGetLayerInfo(
                key: u32,
                size: usize,
                value: *mut ::core::ffi::c_void,
                size_ret: *mut usize,
            ) -> i32 {
                // SAFETY: the loader passes the arguments that `cl_loader_layers` specifies.
                unsafe { __export::info($name, key, size, value, size_ret) }
            }

            /// The caller must keep to the specification of `cl_loader_layers`.
            #[unsafe(no_mangle)]
            unsafe extern "system" fn clInitLayer(
                length: u32,
                target: *const __Table,
                length_ret: *mut u32,
                table_ret: *mut *const __Table,
            ) -> i32 {
                // SAFETY: the loader passes the arguments that `cl_loader_layers` specifies.
                unsafe { __export::start::<__Library>(length, target, length_ret, table_ret, None) }
            }

            /// The caller must keep to the specification of `cl_loader_layers`.
            #[unsafe(no_mangle)]
            unsafe extern "system" fn clInitLayerWithProperties(
                length: u32,
                target: *const __Table,
                length_ret: *mut u32,
                table_ret: *mut *const __Table,
                properties: *const u64,
            ) -> i32 {
                // SAFETY: the loader passes the arguments that `cl_loader_layers` specifies.
                unsafe {
                    __export::start::<__Library>(
                        length,
                        target,
                        length_ret,
                        table_ret,
                        Some(properties),
                    )
                }
            }

            /// The caller must keep to the specification of `cl_loader_layers`.
            #[unsafe(no_mangle)]
            unsafe extern "system" fn clDeinitLayer() -> i32 {
                __export::end::<__Library>()
            }
        };
    };
}

/// Answers `clGetLayerInfo`.
///
/// The caller must ensure that `value` is null or has `size` bytes, and that `size_ret` is null or writable.
pub unsafe fn info(
    name: &str,
    key: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> i32 {
    // SAFETY: the caller vouches for `value` and `size_ret`.
    unsafe { Query::<()>::new(key, size, value, size_ret) }
        .answer(Key::<(), u32>::of(sys::CL_LAYER_API_VERSION), || sys::CL_LAYER_API_VERSION_100)
        .answer(Key::<(), String>::of(sys::CL_LAYER_NAME), || name.into())
        .status()
}

/// Answers `clInitLayer` or, with `properties`, `clInitLayerWithProperties`. A loader that calls the second ends the
/// layer itself, and forbids an exit handler.
///
/// The caller must ensure that each pointer is null or valid, and that `target` has `length` functions.
pub unsafe fn start<E: Exported>(
    length: u32,
    target: *const sys::cl_icd_dispatch,
    length_ret: *mut u32,
    table_ret: *mut *const sys::cl_icd_dispatch,
    properties: Option<*const u64>,
) -> i32 {
    extern "C" fn at_exit<E: Exported>() {
        _ = if exit::CAN_WAIT { stop::<E>() } else { end::<E>() };
    }
    if length == 0 || target.is_null() || length_ret.is_null() || table_ret.is_null() {
        return sys::CL_INVALID_VALUE;
    }
    // No key is defined yet.
    // SAFETY: the caller ensures that the list is null or has at least its terminator.
    if properties.and_then(|list| unsafe { list.as_ref() }).is_some_and(|key| *key != 0) {
        return sys::CL_INVALID_PROPERTY;
    }
    let new = |next: &Next| {
        let (layer, mut table) = (E::new(next), sys::cl_icd_dispatch::EMPTY);
        let slots = (&raw mut table).cast::<*mut c_void>();
        for (at, command) in COMMANDS.iter().enumerate() {
            let Some(slot) = command.slot else { continue };
            // SAFETY: a command's slot is a position in `cl_icd_dispatch`, and gets a function with that command's
            // signature.
            unsafe { slots.add(slot).write(entering::in_table::<LoadedSite<E, 0>>(at)) };
        }
        extension_queries::install::<E>(&layer, &mut table);
        (layer, table)
    };
    // SAFETY: `target` is not null, so the caller ensures that it has `length` functions.
    match guard(&|| E::state().start(unsafe { Next::from_table(target, length as usize) }, new)) {
        None => PANICKED,
        Some(None) => {
            // The loader drops a layer that refuses, without a word.
            _ = writeln!(
                io::stderr(),
                "{}: this process has a second OpenCL loader, whose calls do not pass the layer; it can serve only one",
                E::name()
            );
            sys::CL_INVALID_OPERATION
        }
        // SAFETY: both outputs were checked for null, and the caller ensures that they are writable.
        Some(Some(table)) => unsafe {
            (*length_ret, *table_ret) = (length.min(SLOTS), table);
            pinning::pin(&LoadedSite::<E, 0>::next().addresses);
            pinning::pin(&[at_exit::<E> as *mut c_void]);
            if properties.is_none() {
                E::state().ends_at_exit.store(true, Ordering::Relaxed);
                exit::at_exit(at_exit::<E>);
            }
            sys::CL_SUCCESS
        },
    }
}

/// Ends the layer, if it is running.
pub fn end<E: Exported>() -> i32 {
    let status = stop::<E>();
    after_end::<E>();
    status
}

/// The destructor of the layer's library.
pub extern "C" fn exiting<E: Exported>() {
    if E::state().ends_at_exit.load(Ordering::Relaxed) {
        // SAFETY: the destructors of a pinned library run only at exit.
        unsafe { exit::after_destructors(after_end::<E>) };
    }
}

extern "C" fn after_end<E: Exported>() {
    if E::state().owes_after_end.swap(false, Ordering::AcqRel) {
        guard(&|| LoadedSite::<E, 0>::layer().after_end());
    }
}

fn stop<E: Exported>() -> i32 {
    if !E::state().stop() {
        return sys::CL_INVALID_OPERATION;
    }
    E::state().owes_after_end.store(true, Ordering::Release);
    guard(&|| LoadedSite::<E, 0>::layer().end(&LoadedSite::<E, 0>::next()))
        .map_or(PANICKED, |()| sys::CL_SUCCESS)
}
