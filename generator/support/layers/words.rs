//! Turns a command's arguments and result into `u64` words and back, so that `Layer::around` can treat all commands
//! alike. A type *fits a word* if it is `()`, a number, a handle or a pointer.

use super::next::Next;
use crate::layer::{Layer, commands::COMMANDS};
use core::{ffi::c_void, mem::transmute_copy, ptr};

/// The arguments of a command, as a tuple.
pub trait Arguments {
    /// The method of a layer `L` that takes them.
    type Method<L, R>: Copy;

    /// The caller must ensure that each argument fits a word, and that `words` are values of their types.
    unsafe fn from_words(words: &[u64]) -> Self;

    /// Calls `method` with these arguments. The caller must ensure that they are valid for its command.
    unsafe fn apply<L, R>(self, method: Self::Method<L, R>, layer: &L, next: &Next) -> R;

    /// The caller must ensure that each argument fits a word.
    unsafe fn to_words(self) -> impl AsMut<[u64]>;

    /// Calls a C function with `words`. The caller must ensure that it takes these types and returns `R`, and that the
    /// words are valid arguments for it.
    unsafe fn call<R>(function: *mut c_void, words: &[u64]) -> R;
}

/// Passes the command at `position` on to `next`, by way of `Layer::around` unless the call is inside that already.
///
/// The caller must ensure that `A` and `R` are the types of that command and fit words, and that `arguments` are valid
/// for it.
#[inline(always)]
pub unsafe fn pass_on<L: Layer + ?Sized, A: Arguments, R>(
    layer: &L,
    next: &Next,
    position: usize,
    arguments: A,
) -> R {
    // SAFETY: the address is that of the command, whose types the caller vouches for. Each word goes back to its type.
    unsafe {
        let call = |words: &[u64]| to_word(A::call::<R>(next.addresses[position], words));
        let mut words = arguments.to_words();
        from_word(if L::AROUND_OVERRIDES {
            call(words.as_mut())
        } else {
            layer.around(&COMMANDS[position], words.as_mut(), call)
        })
    }
}

/// The caller must ensure that `T` fits a word.
#[inline(always)]
pub unsafe fn to_word<T>(value: T) -> u64 {
    // SAFETY: each arm reads exactly the size of a `T`, which has no padding.
    unsafe {
        match size_of::<T>() {
            size if size == size_of::<usize>() => {
                transmute_copy::<T, *mut u8>(&value).expose_provenance() as u64
            }
            1 => transmute_copy::<T, u8>(&value).into(),
            2 => transmute_copy::<T, u16>(&value).into(),
            4 => transmute_copy::<T, u32>(&value).into(),
            8 => transmute_copy(&value),
            _ => 0,
        }
    }
}

/// The caller must ensure that `T` fits a word.
#[inline(always)]
pub unsafe fn from_word<T>(word: u64) -> T {
    // SAFETY: no arm reads more than its source has, and every bit pattern is a value of such a type.
    unsafe {
        match size_of::<T>() {
            size if size == size_of::<usize>() => {
                transmute_copy(&ptr::with_exposed_provenance_mut::<u8>(word as usize))
            }
            1 => transmute_copy(&(word as u8)),
            2 => transmute_copy(&(word as u16)),
            4 => transmute_copy(&(word as u32)),
            _ => transmute_copy(&word),
        }
    }
}
