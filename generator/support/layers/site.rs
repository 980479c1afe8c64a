//! How a C function reaches a layer's method.

extern crate std;

use super::{
    next::{Next, position},
    words::{Arguments, from_word, to_word},
};
use crate::{
    layer::{Layer, commands::COMMANDS, entering},
    sys,
};
use core::{
    ffi::{CStr, c_void},
    ops::Deref,
    panic::AssertUnwindSafe,
    ptr,
};

/// The status of a call in which the layer has panicked.
pub const PANICKED: i32 = sys::CL_OUT_OF_RESOURCES;

/// A type through which C functions find a layer, and the functions that it passes calls to.
///
/// [`export_layer!`](crate::export_layer) makes its own. Implement it to use a layer without a loader, as
/// a test's double: see [`function`].
pub trait Site {
    /// The layer's type.
    type Layer: Layer;

    /// The layer.
    fn layer() -> &'static Self::Layer;

    /// What its calls are passed on to.
    fn next() -> impl Deref<Target = Next>;
}

/// A C function that calls the layer's method for the command `name`, or null if there is no such command. It can
/// fill a table of wrappers or a `Library`. [`Layer::changes`] has no effect on it.
pub fn function<S: Site>(name: &CStr) -> *mut c_void {
    position(name).map_or(ptr::null_mut(), |at| match entering::in_table::<S>(at) {
        address if address.is_null() => entering::looked_up::<S>(at),
        address => address,
    })
}

/// Runs the layer's `method` for the command at `position`, inside `Layer::around` if the layer wants that.
///
/// The caller must ensure that `method` is the one for that command, that `arguments` are valid for it, and that each
/// of them and the result fit a word.
#[inline(always)]
pub unsafe fn enter<S: Site, A: Arguments, R>(
    position: usize,
    arguments: A,
    method: A::Method<S::Layer, R>,
) -> R {
    let (layer, next) = (S::layer(), S::next());
    // SAFETY: the caller vouches for the call, and each word is turned back into the type that it was made from.
    unsafe {
        if S::Layer::AROUND_OVERRIDES {
            let call = |words: &[u64]| to_word(A::from_words(words).apply(method, layer, &next));
            from_word(layer.around(&COMMANDS[position], arguments.to_words().as_mut(), call))
        } else {
            arguments.apply(method, layer, &next)
        }
    }
}

/// Runs `call`, and gives `None` if it panics. It is `dyn` so that this is compiled only once for each type of result.
#[inline(always)]
pub fn guard<R>(call: &dyn Fn() -> R) -> Option<R> {
    std::panic::catch_unwind(AssertUnwindSafe(call)).ok()
}
