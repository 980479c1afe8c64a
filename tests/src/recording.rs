//! The recording driver. It does no OpenCL: it compares each call with a script and answers as the
//! script says, which proves marshalling and nothing more.

use crate::callers;
use clbind::layer::{self, Layer, Next, Site, description::Command};
use std::{
    any::Any,
    cell::RefCell,
    collections::VecDeque,
    ffi::{CStr, c_void},
    ops::Deref,
    slice,
};

/// What the script expects of one argument.
#[derive(Clone, Debug)]
pub enum Arg {
    Is(u64),
    NonNull,
    /// A pointer to these bytes.
    Reads(Vec<u8>),
    /// A pointer through which the driver writes these bytes.
    Writes(Vec<u8>),
    /// An array of pointers.
    Each(Vec<Arg>),
    /// An array of one pointer, this far past the argument at this position.
    PointsInto {
        position: usize,
        offset: u64,
    },
}

pub const NULL: Arg = Arg::Is(0);

pub fn bytes<T: ?Sized>(value: &T) -> Vec<u8> {
    // SAFETY: tests give values without padding.
    unsafe { slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of_val(value)) }.to_vec()
}

pub fn reads<T: ?Sized>(value: &T) -> Arg {
    Arg::Reads(bytes(value))
}

pub fn writes<T: ?Sized>(value: &T) -> Arg {
    Arg::Writes(bytes(value))
}

/// An [`Arg`], or a number, handle or pointer that is expected as it is.
pub fn arg<T: Any>(value: T) -> Arg {
    (&value as &dyn Any).downcast_ref().cloned().unwrap_or_else(|| Arg::Is(word(value)))
}

pub fn word<T>(value: T) -> u64 {
    match bytes(&value)[..] {
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        ref all => u64::from_ne_bytes(all.try_into().expect("arguments have 4 bytes or 8")),
    }
}

/// One call of the script.
#[derive(Clone, Debug)]
pub struct Expected {
    pub command: &'static str,
    pub args: Vec<Arg>,
    pub result: u64,
}

/// `call!(clFoo(args) => result)`; the result is zero unless it is given.
#[macro_export]
macro_rules! call {
    ($command:ident($($arg:expr),* $(,)?) $(=> $result:expr)?) => {
        $crate::recording::Expected {
            command: stringify!($command),
            args: vec![$($crate::recording::arg($arg)),*],
            result: [$($crate::recording::word($result),)? 0][0],
        }
    };
}

thread_local! {
    static SCRIPT: RefCell<VecDeque<Expected>> = RefCell::default();
    static FAULTS: RefCell<Vec<String>> = RefCell::default();
}

/// A layer that answers each call from the script, and passes none on.
struct Recording;

impl Layer for Recording {
    unsafe fn around(
        &self,
        command: &Command,
        arguments: &mut [u64],
        _: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        unsafe { answer(command.name, arguments) }
    }
}

impl Site for Recording {
    type Layer = Self;

    fn layer() -> &'static Self {
        &Self
    }

    fn next() -> impl Deref<Target = Next> {
        &Next::EMPTY
    }
}

/// A resolver that has every function.
pub fn resolve(name: &CStr) -> *mut c_void {
    layer::function::<Recording>(name)
}

/// Runs `body`, and checks that it makes exactly these calls.
#[track_caller]
pub fn script<T>(calls: impl IntoIterator<Item = Expected>, body: impl FnOnce() -> T) -> T {
    SCRIPT.set(calls.into_iter().collect());
    let result = body();
    let (faults, unmade) = (FAULTS.take(), SCRIPT.take());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(unmade.is_empty(), "these calls were not made: {unmade:x?}");
    result
}

/// A panic would only fail the call, so faults are kept for [`script`].
unsafe fn answer(command: &str, words: &[u64]) -> u64 {
    let fault = |text: String| FAULTS.with_borrow_mut(|faults| faults.push(text));
    let expected = SCRIPT.with_borrow_mut(VecDeque::pop_front);
    let Some(expected) =
        expected.filter(|call| call.command == command && call.args.len() == words.len())
    else {
        fault(format!("unexpected call: {command}{words:x?}"));
        return 0;
    };
    callers::log(command);
    for (position, (arg, word)) in expected.args.iter().zip(words).enumerate() {
        if !unsafe { serve(arg, *word, words) } {
            fault(format!("{command}: argument {position} is {word:#x}, not {arg:x?}"));
        }
    }
    expected.result
}

unsafe fn serve(arg: &Arg, word: u64, words: &[u64]) -> bool {
    let pointer = word as usize as *mut u8;
    let element = |index: usize| unsafe { pointer.cast::<usize>().add(index).read() } as u64;
    match arg {
        Arg::Is(expected) => word == *expected,
        _ if pointer.is_null() => false,
        Arg::NonNull => true,
        Arg::Reads(bytes) => unsafe { slice::from_raw_parts(pointer, bytes.len()) == bytes },
        Arg::Writes(bytes) => {
            unsafe { pointer.copy_from(bytes.as_ptr(), bytes.len()) };
            true
        }
        Arg::Each(args) => {
            args.iter().enumerate().all(|(index, arg)| unsafe { serve(arg, element(index), words) })
        }
        Arg::PointsInto { position, offset } => element(0) == words[*position] + offset,
    }
}
