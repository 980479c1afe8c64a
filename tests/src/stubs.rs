//! A function of the right signature for each command.

use crate::{recording, spy};
use std::{ffi::c_void, mem};

type Address = fn() -> *mut c_void;

const STUBS: &[(&str, Address)] = include!(concat!(env!("OUT_DIR"), "/stubs.rs"));

pub fn address(command: &str) -> *mut c_void {
    let stub = STUBS.iter().find(|(name, _)| *name == command);
    stub.unwrap_or_else(|| panic!("clbind has no {command}")).1()
}

/// `F` must be the command's pointer type.
pub unsafe fn function<F>(command: &str) -> F {
    unsafe { mem::transmute_copy(&address(command)) }
}

/// The bits of an argument or a result.
pub fn word<T>(value: &T) -> u64 {
    // SAFETY: arguments are integers or pointers, so the size tells which.
    unsafe {
        match size_of::<T>() {
            0 => 0,
            4 => mem::transmute_copy::<T, u32>(value).into(),
            8 => mem::transmute_copy::<T, u64>(value),
            size => panic!("no argument has {size} bytes"),
        }
    }
}

fn from_word<T>(word: u64) -> T {
    // SAFETY: results are nothing, integers or pointers.
    unsafe {
        match size_of::<T>() {
            8 => mem::transmute_copy(&word),
            _ => mem::transmute_copy(&(word as u32)),
        }
    }
}

trait Stub {
    fn address<const ID: usize>() -> *mut c_void;
}

macro_rules! stubs {
    (@one $($arg:ident)*) => {
        #[allow(non_snake_case)]
        impl<R, $($arg),*> Stub for unsafe extern "system" fn($($arg),*) -> R {
            fn address<const ID: usize>() -> *mut c_void {
                unsafe extern "system" fn stub<const ID: usize, R, $($arg),*>($($arg: $arg),*) -> R {
                    let command = STUBS[ID].0;
                    let Some(real) = spy::real_address(command) else {
                        return from_word(unsafe { recording::answer(command, &[$(word(&$arg)),*]) });
                    };
                    let result = unsafe { mem::transmute::<*mut c_void, unsafe extern "system" fn($($arg),*) -> R>(real)($($arg),*) };
                    // A status of zero or a pointer that is not null.
                    if (word(&result) == 0) != (size_of::<R>() == size_of::<usize>()) {
                        spy::note_success(command);
                    }
                    result
                }
                stub::<ID, R, $($arg),*> as *mut c_void
            }
        }
    };
    () => { stubs!(@one); };
    ($first:ident $($rest:ident)*) => {
        stubs!(@one $first $($rest)*);
        stubs!($($rest)*);
    };
}

stubs!(A B C D E F G H I J K L M N O P);
