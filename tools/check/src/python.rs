//! Reads the current thread's Python frames, through the C interface of CPython 3.10 or later.
//!
//! That needs the global interpreter lock (GIL), which bindings often release round an OpenCL call. The caller must not
//! wait for it, since its holder may be waiting for a lock that the caller has. So unless Python has no other
//! thread, a new one takes the GIL and reads the caller's frames, and the caller gives up if that takes long.

use crate::state::locks::locked;
use clbind_report::frames::Frame;
use std::{
    ffi::{CStr, c_char, c_int, c_void},
    mem::{ManuallyDrop, transmute_copy, zeroed},
    ptr::{null, null_mut},
    sync::{Arc, Condvar, Mutex, OnceLock},
    time::Duration,
};

const MOST_FRAMES: usize = 32;
/// How long the caller waits. A running thread hands the GIL over after 5 ms.
const PATIENCE: Duration = Duration::from_millis(250);

/// A `PyObject *` or a `PyThreadState *`.
type Pointer = *mut c_void;

/// The functions of the interpreter in this process.
struct Interpreter {
    is_initialized: unsafe extern "C" fn() -> c_int,
    own_thread: unsafe extern "C" fn() -> Pointer,
    running_thread: unsafe extern "C" fn() -> Pointer,
    main_interpreter: unsafe extern "C" fn() -> Pointer,
    first_thread: unsafe extern "C" fn(Pointer) -> Pointer,
    next_thread: unsafe extern "C" fn(Pointer) -> Pointer,
    /// It ends the thread by unwinding if the interpreter shuts down meanwhile.
    take_gil: unsafe extern "C-unwind" fn() -> c_int,
    release_gil: unsafe extern "C" fn(c_int),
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
    fn find() -> Option<Self> {
        // SAFETY: the fields have the types that Python.h gives these functions.
        unsafe {
            Some(Self {
                is_initialized: function(c"Py_IsInitialized")?,
                own_thread: function(c"PyGILState_GetThisThreadState")?,
                running_thread: function(c"PyThreadState_GetUnchecked")
                    .or_else(|| function(c"_PyThreadState_UncheckedGet"))?,
                main_interpreter: function(c"PyInterpreterState_Main")?,
                first_thread: function(c"PyInterpreterState_ThreadHead")?,
                next_thread: function(c"PyThreadState_Next")?,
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
    unsafe fn frames(&self, thread: Pointer) -> Vec<Frame> {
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

/// What a caller without the GIL shares with the thread that reads its frames.
struct Request {
    python: &'static Interpreter,
    /// The address of the caller's thread state for as long as it waits, and the answer.
    state: Mutex<(Option<usize>, Vec<Frame>)>,
    answered: Condvar,
}

/// The Python frames of this thread. A thread that runs no Python, such as a driver's, has none.
pub fn frames() -> Vec<Frame> {
    static PYTHON: OnceLock<Option<Interpreter>> = OnceLock::new();
    let Some(python) = PYTHON.get_or_init(Interpreter::find) else { return Vec::new() };
    // SAFETY: `frames` is called only while this thread holds the GIL. The others need none, and follow no pointer but
    // that to our own thread's state.
    unsafe {
        let own = if (python.is_initialized)() == 0 { null_mut() } else { (python.own_thread)() };
        match own {
            _ if own.is_null() => Vec::new(),
            _ if own == (python.running_thread)() => python.frames(own),
            _ if (python.first_thread)((python.main_interpreter)()) == own
                && (python.next_thread)(own).is_null() =>
            {
                let gil = (python.take_gil)();
                let frames = python.frames(own);
                (python.release_gil)(gil);
                frames
            }
            _ => ask_another_thread(python, own),
        }
    }
}

fn ask_another_thread(python: &'static Interpreter, own: Pointer) -> Vec<Frame> {
    let state = Mutex::new((Some(own.expose_provenance()), Vec::new()));
    let request = Arc::new(Request { python, state, answered: Condvar::new() });
    let shared = Arc::into_raw(request.clone());
    // A thread of `std` would abort the process if `take_gil` ended it.
    // SAFETY: `answer` is called as a C function, and takes the reference in `shared` over.
    unsafe {
        let (mut thread, start) = (zeroed(), transmute_copy(&(answer as *const ())));
        if libc::pthread_create(&mut thread, null(), start, shared.cast_mut().cast()) != 0 {
            drop(Arc::from_raw(shared));
            return Vec::new();
        }
        libc::pthread_detach(thread);
    }
    let is_open = |(thread, _): &mut (Option<usize>, _)| thread.is_some();
    let waited = request.answered.wait_timeout_while(locked(&request.state), PATIENCE, is_open);
    waited.map(|(mut state, _)| std::mem::take(&mut *state).1).unwrap_or_default()
}

/// Reads the frames of the thread that has made `request`, if that still waits.
///
/// # Safety
///
/// `request` must come from `Arc::into_raw`.
unsafe extern "C-unwind" fn answer(request: *const Request) -> Pointer {
    // SAFETY: the caller ensures the pointer's origin. Nothing needs dropping while `take_gil` may unwind. The waiting
    // thread cannot go on, and so stays alive, while we hold the state's lock.
    unsafe {
        let request = ManuallyDrop::new(Arc::from_raw(request));
        let python = request.python;
        let gil = (python.take_gil)();
        let (request, mut frames) = (ManuallyDrop::into_inner(request), Vec::new());
        let mut state = locked(&request.state);
        if let Some(thread) = state.0 {
            frames = python.frames(std::ptr::with_exposed_provenance_mut(thread));
        }
        (python.release_gil)(gil);
        *state = (None, frames);
        request.answered.notify_one();
    }
    null_mut()
}
