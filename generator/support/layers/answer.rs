//! How a driver or a layer gives its results to the caller.

extern crate alloc;

use super::{
    query::{Key, Plain},
    tables::BUFFER_KEYS,
};
use crate::sys;
use alloc::{string::String, vec::Vec};
use core::{ffi::c_void, marker::PhantomData, ptr};

/// One call of a `clGet*Info` command, on an `Object`.
///
/// Each key takes a value of the type that the wrappers read for it.
#[derive(Debug)]
#[must_use = "its status is the result of the call"]
pub struct Query<Object> {
    key: u32,
    buffer: ReplyBuffer,
    status: Option<i32>,
    object: PhantomData<Object>,
}

/// The caller's memory for the reply to a query: `param_value` with its size, and `param_value_size_ret`.
#[derive(Debug)]
pub struct ReplyBuffer {
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
    /// For a reply that goes into buffers of the caller's, as a program's binaries do: the sizes of those.
    buffer_sizes: Option<Vec<usize>>,
    /// The contents for those buffers, while their sizes are not known yet.
    unwritten: Option<Vec<Vec<u8>>>,
}

impl<Object> Query<Object> {
    /// Takes the command's last four arguments.
    ///
    /// # Safety
    ///
    /// `value` must be null or have room for `size` bytes, and `size_ret` be null or writable, as the
    /// command's caller promises. For `CL_PROGRAM_BINARIES`, each pointer in `value` must be null or have the room
    /// that this query is going to be given for `CL_PROGRAM_BINARY_SIZES`.
    pub unsafe fn new(key: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> Self {
        Self {
            key,
            buffer: ReplyBuffer { size, value, size_ret, buffer_sizes: None, unwritten: None },
            status: None,
            object: PhantomData,
        }
    }

    /// Replies with `value`, if `key` is what was asked and has no answer yet.
    ///
    /// `ProgramBinaries` needs `ProgramBinarySizes` answered on the same query, before or after it. The sizes say
    /// how much the caller's buffers hold, so without them, or with a larger binary, the status is `CL_INVALID_VALUE`.
    pub fn answer<Value: Answer, Input: ?Sized>(
        mut self,
        key: Key<Object, Value, Input>,
        value: impl FnOnce() -> Value,
    ) -> Self {
        if self.status.is_none() && key.as_raw() == self.key {
            self.status = Some(value().write(&mut self.buffer));
        } else if BUFFER_KEYS.contains(&(self.key, key.as_raw()))
            && self.buffer.buffer_sizes.is_none()
        {
            self.buffer.buffer_sizes = value().into_sizes();
            if let Some(buffers) = self.buffer.unwritten.take() {
                self.status = Some(buffers.write(&mut self.buffer));
            }
        }
        self
    }

    /// The status of the answer, or what `otherwise` gives for a key that has none.
    pub fn or_else(self, otherwise: impl FnOnce() -> i32) -> i32 {
        self.status.unwrap_or_else(otherwise)
    }

    /// The status of the answer. It is `CL_INVALID_VALUE` for a key that has none, or too little room.
    pub fn status(self) -> i32 {
        self.or_else(|| sys::CL_INVALID_VALUE)
    }
}

/// What a [`Query`] can reply with: all that the wrappers read but `Vec<String>`, whose texts must outlive the
/// call. For such a key, reply with pointers under a key from `Key::from_raw`.
pub trait Answer: Write {}

impl<T: Write> Answer for T {}

/// The private half of `Answer`: how a value of this type is written as a reply.
pub trait Write {
    fn write(self, buffer: &mut ReplyBuffer) -> i32;

    /// The value, if it is an array of sizes.
    fn into_sizes(self) -> Option<Vec<usize>>
    where
        Self: Sized,
    {
        None
    }
}

impl ReplyBuffer {
    /// Lets `fill` write `size` bytes, if the caller wants them and has the room.
    fn take(&self, size: usize, fill: impl FnOnce(*mut c_void)) -> i32 {
        if !self.value.is_null() {
            if self.size < size {
                return sys::CL_INVALID_VALUE;
            }
            fill(self.value);
        }
        // SAFETY: the caller of `Query::new` ensures that `size_ret` is null or writable.
        unsafe { set(self.size_ret, size) };
        sys::CL_SUCCESS
    }

    fn copy<T: Plain>(&self, values: &[T]) -> i32 {
        let size = size_of_val(values);
        // SAFETY: `take` has checked that `to` has `size` bytes. A copy of bytes needs no alignment.
        self.take(size, |to| unsafe { to.cast::<u8>().copy_from(values.as_ptr().cast(), size) })
    }
}

impl<T: Plain> Write for T {
    fn write(self, buffer: &mut ReplyBuffer) -> i32 {
        buffer.copy(&[self])
    }
}

impl<T: Plain> Write for Option<T> {
    fn write(self, buffer: &mut ReplyBuffer) -> i32 {
        buffer.copy(self.as_slice())
    }
}

impl Write for bool {
    fn write(self, buffer: &mut ReplyBuffer) -> i32 {
        u32::from(self).write(buffer)
    }
}

impl<T: Plain> Write for Vec<T> {
    fn write(self, buffer: &mut ReplyBuffer) -> i32 {
        buffer.copy(&self)
    }

    fn into_sizes(self) -> Option<Vec<usize>> {
        let mut sizes = alloc::vec![0; self.len()];
        let (room, value) = (size_of_val(&sizes[..]), sizes.as_mut_ptr().cast());
        // SAFETY: `value` points to `sizes`, which has `room` bytes and outlives the query.
        let mut query = unsafe { Query::<()>::new(0, room, value, ptr::null_mut()) };
        (size_of::<T>() == size_of::<usize>() && self.write(&mut query.buffer) == sys::CL_SUCCESS)
            .then_some(sizes)
    }
}

impl Write for String {
    fn write(mut self, buffer: &mut ReplyBuffer) -> i32 {
        self.push('\0');
        buffer.copy(self.as_bytes())
    }
}

/// A reply such as a program's binaries. The caller supplies a pointer to a buffer for each, or null to skip it. It has
/// learnt their sizes from another query.
impl Write for Vec<Vec<u8>> {
    fn write(self, buffer: &mut ReplyBuffer) -> i32 {
        let fits = |sizes: &Vec<usize>| {
            self.len() <= sizes.len()
                && self.iter().zip(sizes).all(|(bytes, size)| bytes.len() <= *size)
        };
        if !buffer.value.is_null() && !buffer.buffer_sizes.as_ref().is_some_and(fits) {
            buffer.unwritten = Some(self);
            return sys::CL_INVALID_VALUE;
        }
        buffer.take(self.len() * size_of::<*mut u8>(), |pointers| {
            for (at, bytes) in self.iter().enumerate() {
                // SAFETY: `take` has checked the length of the array, and `fits` that each buffer holds its bytes, by
                // the sizes that the caller of `Query::new` vouches for.
                unsafe {
                    let to = pointers.cast::<*mut u8>().add(at).read_unaligned();
                    if !to.is_null() {
                        to.copy_from(bytes.as_ptr(), bytes.len());
                    }
                }
            }
        })
    }
}

/// Writes an optional output. The caller must ensure that `to` is null or writable.
pub unsafe fn set<T>(to: *mut T, value: T) {
    if !to.is_null() {
        // SAFETY: it is not null, so the caller ensures that it is writable.
        unsafe { to.write(value) };
    }
}

/// Answers a command such as `clGetDeviceIDs` with as many of `items` as fit, and with the number of all.
///
/// # Safety
///
/// `list` must be null or have `room` elements, and `count_ret` be null or writable.
pub unsafe fn list<T: Copy>(items: &[T], room: u32, list: *mut T, count_ret: *mut u32) -> i32 {
    let asks_for_nothing = if list.is_null() { count_ret.is_null() } else { room == 0 };
    if asks_for_nothing {
        return sys::CL_INVALID_VALUE;
    }
    // SAFETY: the caller ensures that `list` has `room` elements, and that `count_ret` is null or writable.
    unsafe {
        if !list.is_null() {
            list.copy_from(items.as_ptr(), items.len().min(room as usize));
        }
        set(count_ret, items.len() as u32);
    }
    sys::CL_SUCCESS
}

/// The result of a command that creates an object: the object, or null with the status.
///
/// # Safety
///
/// `errcode_ret` must be null or writable.
pub unsafe fn created<T: Default>(outcome: Result<T, i32>, errcode_ret: *mut i32) -> T {
    // SAFETY: the caller ensures that `errcode_ret` is null or writable.
    unsafe { set(errcode_ret, outcome.as_ref().err().copied().unwrap_or(sys::CL_SUCCESS)) };
    outcome.unwrap_or_default()
}

/// The status of a command that neither a layer nor the driver implements.
pub const ABSENT: i32 = sys::CL_INVALID_OPERATION;

/// Fails a command that does not return its status: it writes `errcode_ret`, and returns null or zero.
///
/// The caller must ensure that `errcode_ret` is null or writable, and that `R` is a C type.
#[inline]
pub unsafe fn fail<R>(errcode_ret: *mut i32, status: i32) -> R {
    // SAFETY: the caller vouches for `errcode_ret`, and zeros are a value of every C type.
    unsafe {
        set(errcode_ret, status);
        core::mem::zeroed()
    }
}
