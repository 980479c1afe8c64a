//! Typed queries, and other replies whose size the driver reports.

extern crate alloc;

use super::{
    call::Call,
    error::{Error, Result},
    marshal,
};
use alloc::{string::String, vec::Vec};
use core::{
    ffi::{CStr, c_char, c_void},
    fmt,
    marker::PhantomData,
    mem, ptr,
};

/// A key of a `clGet*Info` command: it asks an `Object` for a `Value`, and may take an `Input`.
///
/// Keys are constants in the `info` module of the core API and of each extension.
pub struct Key<Object, Value, Input: ?Sized = ()> {
    raw: u32,
    /// The key that gives the sizes of the buffers that the caller supplies, or zero.
    sizes: u32,
    types: PhantomData<Signature<Object, Value, Input>>,
}

/// A marker for the three types of a `Key`. A function type keeps the key `Send` and `Sync` whatever they are.
type Signature<Object, Value, Input> = fn(Object, &Input) -> Value;

impl<Object, Value, Input: ?Sized> Key<Object, Value, Input> {
    pub(crate) const fn of(raw: u32) -> Self {
        Self::with_sizes(raw, 0)
    }

    pub(crate) const fn with_sizes(raw: u32, sizes: u32) -> Self {
        Self { raw, sizes, types: PhantomData }
    }

    /// A key that these bindings lack.
    ///
    /// # Safety
    ///
    /// The driver must answer `raw` with a `Value`, and must not read the reply's memory first.
    pub const unsafe fn from_raw(raw: u32) -> Self {
        Self::of(raw)
    }

    /// The same key with another type for the same reply.
    pub(crate) const fn retyped<Other>(self) -> Key<Object, Other, Input> {
        Key::with_sizes(self.raw, self.sizes)
    }

    /// The C constant.
    pub const fn as_raw(self) -> u32 {
        self.raw
    }
}

impl<Object, Value: Plain, Input: ?Sized> Key<Object, Value, Input> {
    /// The same key, for which a reply of no bytes is `None` and not an error.
    pub const fn optional(self) -> Key<Object, Option<Value>, Input> {
        Key::of(self.raw)
    }
}

impl<Object, Value, Input: ?Sized> Clone for Key<Object, Value, Input> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Object, Value, Input: ?Sized> Copy for Key<Object, Value, Input> {}

impl<Object, Value, Input: ?Sized> fmt::Debug for Key<Object, Value, Input> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({:#X})", self.raw)
    }
}

/// What a query can return: a number, handle, pointer, struct or array; `bool` for `cl_bool`;
/// `String` for text, with invalid UTF-8 replaced; a `Vec` of them; or an `Option`.
pub trait Reply: Read {}

impl<T: Read> Reply for T {}

/// What a query can take: `()`, `usize` or `[usize]`.
pub trait Input: Words {}

impl<T: Words + ?Sized> Input for T {}

/// The private half of `Input`: the value as the `size_t` words that a driver gets.
pub trait Words {
    fn words(&self) -> &[usize];
}

impl Words for () {
    #[inline]
    fn words(&self) -> &[usize] {
        &[]
    }
}

impl Words for usize {
    #[inline]
    fn words(&self) -> &[usize] {
        core::slice::from_ref(self)
    }
}

impl Words for [usize] {
    #[inline]
    fn words(&self) -> &[usize] {
        self
    }
}

/// A type that a driver may fill.
///
/// # Safety
///
/// Zeros must be a valid value, and so must every value of its C type.
pub unsafe trait Plain: Copy {}

// SAFETY: every bit pattern is a `u8`.
unsafe impl Plain for u8 {}
// SAFETY: every bit pattern is an `i8`.
unsafe impl Plain for i8 {}
// SAFETY: every bit pattern is a `u16`.
unsafe impl Plain for u16 {}
// SAFETY: every bit pattern is an `i16`.
unsafe impl Plain for i16 {}
// SAFETY: every bit pattern is a `u32`.
unsafe impl Plain for u32 {}
// SAFETY: every bit pattern is an `i32`.
unsafe impl Plain for i32 {}
// SAFETY: every bit pattern is a `u64`.
unsafe impl Plain for u64 {}
// SAFETY: every bit pattern is an `i64`.
unsafe impl Plain for i64 {}
// SAFETY: every bit pattern is a `usize`.
unsafe impl Plain for usize {}
// SAFETY: every bit pattern is an `isize`.
unsafe impl Plain for isize {}
// SAFETY: every bit pattern is an `f32`.
unsafe impl Plain for f32 {}
// SAFETY: every bit pattern is an `f64`.
unsafe impl Plain for f64 {}
// SAFETY: a raw pointer may have any address, null included.
unsafe impl<T> Plain for *mut T {}
// SAFETY: a raw pointer may have any address, null included.
unsafe impl<T> Plain for *const T {}
// SAFETY: an array is valid if each of its elements is.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

#[inline]
pub fn zeroed<T: Plain>() -> T {
    // SAFETY: zeros are a `Plain` value.
    unsafe { mem::zeroed() }
}

/// The type of a `clGet*Info` function for objects with the handle type `H`.
pub type GetInfo<H> = unsafe extern "system" fn(H, u32, usize, *mut c_void, *mut usize) -> i32;

/// A closure that calls a `clGet*Info` function on one object. It takes the last four arguments: `param_name`,
/// `param_value_size`, `param_value` and `param_value_size_ret`.
pub trait Fetch: FnMut(u32, usize, *mut c_void, *mut usize) -> i32 {}

impl<F: FnMut(u32, usize, *mut c_void, *mut usize) -> i32> Fetch for F {}

/// The private half of `Reply`: how a value of this type is fetched from a driver.
pub trait Read: Sized {
    /// `key` must be one that the driver answers with this type.
    fn read(call: Call, key: u32, sizes: u32, fetch: impl Fetch) -> Result<Self>;
}

impl<T: Plain> Read for T {
    #[inline]
    fn read(call: Call, key: u32, _: u32, mut fetch: impl Fetch) -> Result<Self> {
        let (mut value, mut size) = (zeroed::<T>(), size_of::<T>());
        call.status(fetch(key, size, (&raw mut value).cast(), &mut size))?;
        if size != size_of::<T>() {
            return call.bad_reply(size, size_of::<T>());
        }
        Ok(value)
    }
}

impl<T: Plain> Read for Option<T> {
    #[inline]
    fn read(call: Call, key: u32, _: u32, fetch: impl Fetch) -> Result<Self> {
        match T::read(call, key, 0, fetch) {
            Err(Error::ReplySize { size: 0, .. }) => Ok(None),
            reply => reply.map(Some),
        }
    }
}

impl Read for bool {
    #[inline]
    fn read(call: Call, key: u32, _: u32, fetch: impl Fetch) -> Result<Self> {
        Ok(u32::read(call, key, 0, fetch)? != 0)
    }
}

impl<T: Plain> Read for Vec<T> {
    fn read(call: Call, key: u32, _: u32, mut fetch: impl Fetch) -> Result<Self> {
        let items = |size: usize| match size % size_of::<T>() {
            0 => Ok(size / size_of::<T>()),
            _ => call.bad_reply(size, size_of::<T>()),
        };
        const { assert!(size_of::<T>() > 0) };
        let mut size = 0;
        call.status(fetch(key, 0, ptr::null_mut(), &mut size))?;
        let mut values = zeroed_vec::<T>(call, items(size)?)?;
        if size > 0 {
            let written =
                call.reply(&mut values, |size, value, size_ret| fetch(key, size, value, size_ret))?;
            values.truncate(items(written)?);
        }
        Ok(values)
    }
}

impl Read for String {
    fn read(call: Call, key: u32, _: u32, fetch: impl Fetch) -> Result<Self> {
        let mut bytes = Vec::<u8>::read(call, key, 0, fetch)?;
        if let Ok(text) = CStr::from_bytes_until_nul(&bytes) {
            bytes.truncate(text.count_bytes());
        }
        Ok(match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
        })
    }
}

impl Read for Vec<String> {
    fn read(call: Call, key: u32, _: u32, fetch: impl Fetch) -> Result<Self> {
        let mut texts = Self::new();
        for pointer in Vec::<*mut c_char>::read(call, key, 0, fetch)? {
            call.created(pointer)?;
            // SAFETY: for a key of this type the driver returns C strings that it keeps alive.
            texts.push(unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned());
        }
        Ok(texts)
    }
}

impl Read for Vec<Vec<u8>> {
    fn read(call: Call, key: u32, sizes: u32, mut fetch: impl Fetch) -> Result<Self> {
        let (mut buffers, mut pointers) = (Self::new(), Vec::new());
        for size in Vec::<usize>::read(call, sizes, 0, &mut fetch)? {
            buffers.push(zeroed_vec(call, size)?);
            pointers.push(marshal::slice_mut(&mut buffers[pointers.len()]));
        }
        // There is nothing to fetch, and rusticl 22.3 would crash.
        if buffers.iter().all(Vec::is_empty) {
            return Ok(buffers);
        }
        let written =
            call.reply(&mut pointers, |size, value, size_ret| fetch(key, size, value, size_ret))?;
        buffers.truncate(written / size_of::<*mut u8>());
        Ok(buffers)
    }
}

/// A buffer of `count` zeroed items, so that none is uninitialised whatever the driver writes. An absurd count from a
/// driver is an error, not an abort.
fn zeroed_vec<T: Plain>(call: Call, count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    if values.try_reserve_exact(count).is_err() {
        return call.bad_reply(count.saturating_mul(size_of::<T>()), size_of::<T>());
    }
    values.resize(count, zeroed());
    Ok(values)
}

impl Call {
    #[inline]
    pub fn query<O, T: Reply, I: ?Sized>(
        self,
        key: Key<O, T, I>,
        fetch: impl FnMut(u32, usize, *mut c_void, *mut usize) -> i32,
    ) -> Result<T> {
        T::read(self, key.raw, key.sizes, fetch)
    }

    /// Makes a query through a raw function pointer, for support code that has no wrappers.
    ///
    /// The caller must ensure that `object` is a live object of the driver of `function`, and that `key` gives a `T`.
    #[inline]
    pub unsafe fn ask<H: Copy, T: Reply>(
        self,
        function: Option<GetInfo<H>>,
        object: H,
        key: u32,
    ) -> Result<T> {
        let function = self.function(function)?;
        // SAFETY: the caller vouches for `object`, and `read` passes a buffer of `size` bytes.
        T::read(self, key, 0, |key, size, value, size_ret| unsafe {
            function(object, key, size, value, size_ret)
        })
    }

    /// Lets the driver fill `values`, and returns the size of its reply. Without room, it only
    /// asks for the size.
    #[inline]
    pub fn reply<T>(
        self,
        values: &mut [T],
        fetch: impl FnOnce(usize, *mut c_void, *mut usize) -> i32,
    ) -> Result<usize> {
        let room = size_of_val(values);
        let pointer = if room == 0 { ptr::null_mut() } else { values.as_mut_ptr().cast() };
        let mut size = room;
        self.status(fetch(room, pointer, &mut size))?;
        if room > 0 && size > room { self.bad_reply(size, room) } else { Ok(size) }
    }

    /// Asks for the number of items and then for the items, of which there may be fewer by then.
    pub fn list<T: Plain>(
        self,
        mut fetch: impl FnMut(u32, *mut T, *mut u32) -> i32,
    ) -> Result<Vec<T>> {
        let mut count = 0;
        self.status(fetch(0, ptr::null_mut(), &mut count))?;
        let mut values = zeroed_vec(self, count as usize)?;
        if count > 0 {
            self.status(fetch(count, values.as_mut_ptr(), &mut count))?;
            values.truncate(count as usize);
        }
        Ok(values)
    }
}
