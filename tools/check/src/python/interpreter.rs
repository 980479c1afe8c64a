//! The C interface of CPython 3.10 or later, as far as reading a thread's frames needs it.

use clbind_report::frames::Frame;
use std::{
    ffi::{CStr, c_char, c_int, c_void},
    mem::transmute_copy,
    ptr::{null, null_mut},
};

const MOST_FRAMES: usize = 32;

/// A `PyObject *` or a `PyThreadState *`.
pub type Pointer = *mut c_void;

/// The functions of the interpreter in this process.
pub struct Interpreter {
    pub is_initialized: unsafe extern "C" fn() -> c_int,
    pub own_thread: unsafe extern "C" fn() -> Pointer,
    pub running_thread: unsafe extern "C" fn() -> Pointer,
    /// It ends the thread by unwinding if the interpreter shuts down meanwhile.
    pub take_gil: unsafe extern "C-unwind" fn() -> c_int,
    pub release_gil: unsafe extern "C" fn(c_int),
    disable_collector: unsafe extern "C" fn() -> c_int,
    enable_collector: unsafe extern "C" fn() -> c_int,
    fetch_error: unsafe extern "C" fn(*mut Pointer, *mut Pointer, *mut Pointer),
    restore_error: unsafe extern "C" fn(Pointer, Pointer, Pointer),
    top_frame: unsafe extern "C" fn(Pointer) -> Pointer,
    caller: unsafe extern "C" fn(Pointer) -> Pointer,
    code: unsafe extern "C" fn(Pointer) -> Pointer,
    line: unsafe extern "C" fn(Pointer) -> c_int,
    attribute: unsafe extern "C" fn(Pointer, *const c_char) -> Pointer,
    utf8: unsafe extern "C" fn(Pointer) -> *const c_char,
    release: unsafe extern "C" fn(Pointer),
}

/// The function `name`, if this process has it.
///
/// # Safety
///
/// `F` must be the type of a pointer to that function.
unsafe fn function<F>(name: &CStr) -> Option<F> {
    // SAFETY: the name ends in a NUL, and the caller ensures the type.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        (!address.is_null()).then(|| transmute_copy(&address))
    }
}

impl Interpreter {
    pub fn find() -> Option<Self> {
        // SAFETY: the fields have the types that Python.h gives these functions.
        unsafe {
            Some(Self {
                is_initialized: function(c"Py_IsInitialized")?,
                own_thread: function(c"PyGILState_GetThisThreadState")?,
                running_thread: function(c"PyThreadState_GetUnchecked")
                    .or_else(|| function(c"_PyThreadState_UncheckedGet"))?,
                take_gil: function(c"PyGILState_Ensure")?,
                release_gil: function(c"PyGILState_Release")?,
                disable_collector: function(c"PyGC_Disable")?,
                enable_collector: function(c"PyGC_Enable")?,
                fetch_error: function(c"PyErr_Fetch")?,
                restore_error: function(c"PyErr_Restore")?,
                top_frame: function(c"PyThreadState_GetFrame")?,
                caller: function(c"PyFrame_GetBack")?,
                code: function(c"PyFrame_GetCode")?,
                line: function(c"PyFrame_GetLineNumber")?,
                attribute: function(c"PyObject_GetAttrString")?,
                utf8: function(c"PyUnicode_AsUTF8")?,
                release: function(c"Py_DecRef")?,
            })
        }
    }

    /// The frames of `thread`, innermost first. It runs no finalizer, and keeps an exception that is being raised.
    ///
    /// # Safety
    ///
    /// The current thread must hold the GIL, and `thread` must be alive.
    pub unsafe fn frames(&self, thread: Pointer) -> Vec<Frame> {
        let (mut frames, [mut kind, mut value, mut traceback]) = (Vec::new(), [null_mut(); 3]);
        // SAFETY: we hold the GIL. Each new reference is released once, and `Py_DecRef` takes null.
        unsafe {
            let was_collecting = (self.disable_collector)() != 0;
            (self.fetch_error)(&mut kind, &mut value, &mut traceback);
            let mut frame = (self.top_frame)(thread);
            while !frame.is_null() && frames.len() < MOST_FRAMES {
                let (code, line) = ((self.code)(frame), (self.line)(frame) as u32);
                let source = self.text(code, c"co_filename").map(|file| (file.into(), line));
                frames.push(Frame { binary: None, source, function: self.text(code, c"co_name") });
                let caller = (self.caller)(frame);
                [code, frame].into_iter().for_each(|object| (self.release)(object));
                frame = caller;
            }
            (self.release)(frame);
            (self.restore_error)(kind, value, traceback);
            was_collecting.then(|| (self.enable_collector)());
        }
        frames
    }

    /// The string in the attribute `name` of `object`.
    ///
    /// # Safety
    ///
    /// The current thread must hold the GIL, and `object` must be alive.
    unsafe fn text(&self, object: Pointer, name: &CStr) -> Option<String> {
        // SAFETY: we hold the GIL, and the bytes are copied before their string is released.
        unsafe {
            let string = (self.attribute)(object, name.as_ptr());
            let bytes = if string.is_null() { null() } else { (self.utf8)(string) };
            let text = (!bytes.is_null()).then(|| CStr::from_ptr(bytes).to_string_lossy().into());
            (self.release)(string);
            text
        }
    }
}
