//! Handles that point nowhere, and short ways to state what a script expects.

pub use clbind::{Error, Problem, sys::*};
pub use clbind_tests::{
    call,
    recording::{Arg, Arg::*, Expected, NULL, reads, resolve, script, writes},
};
pub use std::{ffi::c_void, ptr::null_mut};

pub const fn address(value: usize) -> *mut c_void {
    std::ptr::without_provenance_mut(value)
}

pub const PLATFORM: cl_platform_id = cl_platform_id::from_raw(address(0x100));
pub const DEVICE: cl_device_id = cl_device_id::from_raw(address(0x200));
pub const OTHER_DEVICE: cl_device_id = cl_device_id::from_raw(address(0x210));
pub const CONTEXT: cl_context = cl_context::from_raw(address(0x300));
pub const QUEUE: cl_command_queue = cl_command_queue::from_raw(address(0x400));
pub const MEM: cl_mem = cl_mem::from_raw(address(0x500));
pub const OTHER_MEM: cl_mem = cl_mem::from_raw(address(0x510));
pub const PROGRAM: cl_program = cl_program::from_raw(address(0x600));
pub const KERNEL: cl_kernel = cl_kernel::from_raw(address(0x700));
pub const EVENT: cl_event = cl_event::from_raw(address(0x800));
pub const EVENTS: [cl_event; 2] = [EVENT, cl_event::from_raw(address(0x810))];
pub const SEMAPHORE: cl_semaphore_khr = cl_semaphore_khr::from_raw(address(0x900));
pub const POINTER: *mut c_void = address(0xA00);
pub const OTHER_POINTER: *mut c_void = address(0xA10);

/// The table of a module, on the recording driver.
macro_rules! table {
    ($module:ident) => {
        unsafe { clbind::$module::Functions::load(resolve) }
    };
}

/// `passes!(wrapper(..) => value; call, ..)`: the wrapper makes these calls and returns the value,
/// which is `()` unless it is given.
macro_rules! passes {
    ($wrapper:expr; $($call:expr),+ $(,)?) => { passes!($wrapper => (); $($call),+) };
    ($wrapper:expr => $value:expr; $($call:expr),+ $(,)?) => {{
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        let result = script([$($call),+], || unsafe { $wrapper });
        assert_eq!(result.unwrap(), $value);
    }};
}

/// `fails!(wrapper(..) => error; call, ..)`: the wrapper makes these calls and returns the error.
macro_rules! fails {
    ($wrapper:expr => $error:expr $(; $($call:expr),+ $(,)?)?) => {{
        #[allow(unused_unsafe, clippy::macro_metavars_in_unsafe)]
        let result = script([$($($call),+)?], || unsafe { $wrapper });
        assert_eq!(result.err(), Some($error));
    }};
}

/// `refuses!(wrapper(..) => "argument", problem)`, without calling the command itself.
macro_rules! refuses {
    ($wrapper:expr => $argument:literal, $problem:expr $(; $($call:expr),+ $(,)?)?) => {{
        #[allow(clippy::macro_metavars_in_unsafe)]
        let result = script([$($($call),+)?], || unsafe { $wrapper });
        match result.err() {
            Some(Error::InvalidArgument { argument, problem, .. }) => {
                assert_eq!((argument, problem), ($argument, $problem))
            }
            other => panic!("not a refusal: {other:?}"),
        }
    }};
}

/// Checks both wrappers of a query, with `value` as the reply to `key`.
macro_rules! answers {
    (
        $table:ident.$typed:ident / $into:ident($($given:expr),*), $key:expr => $value:expr;
        $command:ident($($arg:expr),*), $raw_key:literal
    ) => {{
        let (value, size) = ($value, size_of_val(&$value));
        let call = call!($command($($arg,)* $raw_key, size, writes(&value), writes(&size)));
        passes!($table.$typed($($given,)* $key) => value; call.clone());
        let mut room = vec![0u8; size];
        passes!($table.$into($($given,)* $raw_key, &mut room) => size; call);
        assert_eq!(room, clbind_tests::recording::bytes(&value));
    }};
}

pub(crate) use {answers, fails, passes, refuses, table};

/// `errcode_ret` of a call that succeeds.
pub fn success() -> Arg {
    writes(&0i32)
}

pub fn words<const N: usize>(words: [u64; N]) -> Arg {
    reads(&words)
}

pub fn sizes<const N: usize>(sizes: [usize; N]) -> Arg {
    reads(&sizes)
}

/// The two calls of a query whose reply has no fixed size.
pub fn sized_reply<O: 'static + Copy, T: ?Sized>(
    command: &'static str,
    object: O,
    key: u32,
    reply: &T,
) -> [Expected; 2] {
    let size = size_of_val(reply);
    [
        call!(ask(object, key, 0, NULL, writes(&size))),
        call!(fill(object, key, size, writes(reply), writes(&size))),
    ]
    .map(|call| Expected { command, ..call })
}
