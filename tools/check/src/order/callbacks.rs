//! Wraps the program's callbacks, since a callback tells the host that commands have ended. Ours records that, and then
//! calls the program's.

use super::host;
use crate::{
    checked_call::CheckedCall,
    every_command::{failures, handles},
    state::{
        attachments::Attachment,
        checker::Checker,
        clock::Clock,
        driver::raw,
        events::EventState,
        handle_types::{EVENT, MEMORY},
        history,
        threads::IS_IN_CALLBACK,
    },
};
use clbind::sys::{CL_COMPLETE, CL_RUNNING, CL_SUCCESS, cl_event};
use clbind_observe::{Object, memory::pointer, process::without_cancellation};
use std::{ffi::c_void, mem::transmute, sync::Arc};

/// The signature of an event's callback.
type Notify = unsafe extern "system" fn(cl_event, i32, *mut c_void);

/// A callback that the program sets on an event, or for the destruction of a memory object.
#[derive(Clone)]
pub struct Callback<'a> {
    checker: &'a Checker,
    object: Arc<Object>,
    /// The position of the callback among the call's parameters. The user data follows it.
    position: usize,
    /// The program's function and data.
    theirs: [u64; 2],
}

impl<'a> Callback<'a> {
    pub fn of(checked: &CheckedCall<'a>) -> Option<Self> {
        let position = handles::callback(checked)?;
        let object = checked.object(0).filter(|object| [EVENT, MEMORY].contains(&object.key.0))?;
        let theirs = *checked.call.words[position..].first_chunk()?;
        Some(Self { checker: checked.checker, object: object.clone(), position, theirs })
    }

    /// Makes the call with our callback in the place of the program's.
    pub fn register(&self, words: &[u64], pass_on: &dyn Fn(&[u64]) -> u64) -> u64 {
        let ours = match self.object.key.0 {
            EVENT => on_event as *const (),
            _ => on_end_of_memory as *const (),
        };
        // A layer is never dropped, so it outlives the callback.
        let (mut words, data) = (words.to_vec(), Box::into_raw(Box::new(self.clone())));
        words[self.position] = ours.expose_provenance() as u64;
        words[self.position + 1] = data.expose_provenance() as u64;
        let status = pass_on(&words);
        if status as i32 != CL_SUCCESS {
            // SAFETY: the call has failed, so the driver has not kept the box and will not call back.
            drop(unsafe { Box::from_raw(data) });
        }
        status
    }

    /// Registers the callback for `CL_COMPLETE` on its event, after the program's own call has returned.
    ///
    /// # Safety
    ///
    /// The object must be an event, and the caller must hold a reference to it.
    pub unsafe fn set_on_completion(&self) {
        let words = [self.object.key.1, CL_COMPLETE as u64, 0, 0];
        // SAFETY: the caller has a reference to the event, and the other words are our callback and its data.
        self.register(&words, &|words| unsafe {
            let event = cl_event::from_raw(raw(words[0]));
            let ours = transmute::<*mut u8, Notify>(pointer(words[2]));
            let next = &self.checker.driver.next;
            next.set_event_callback(event, CL_COMPLETE, Some(ours), raw(words[3])) as u64
        });
    }

    fn on_completion(&self, clock: Clock) {
        clock.mark_ended();
        let findings = host::changes_of_ended_transfers(self.checker);
        findings.iter().for_each(|finding| self.checker.output.write(finding, None));
    }
}

/// Our callback for an event.
///
/// # Safety
///
/// `data` must be the box that `register` made, and is used only once.
unsafe extern "system-unwind" fn on_event(
    event: *mut c_void,
    status: i32,
    data: *mut Callback<'_>,
) {
    /// The program's callback. It may unwind, if its thread is cancelled or it throws.
    type Theirs = unsafe extern "system-unwind" fn(*mut c_void, i32, *mut u8);
    let [function, data] = without_cancellation(|| {
        // SAFETY: `data` is the box that `register` made, and a driver calls each callback once.
        let callback = unsafe { Box::from_raw(data) };
        let (checker, object) = (callback.checker, &callback.object);
        // The program may use the event here, however long ago it has released it.
        checker.observer.objects().restore_for_callback(object);
        if let Some(own) = EventState::attached_to(object).filter(|_| status <= CL_RUNNING) {
            callback.on_completion(own.clock.clone());
            if status < 0 && !own.is_user_event() {
                checker.output.write(&failures::failed_command(checker, object, status), None);
            } else if status == CL_COMPLETE {
                checker.unfinished().remove_ended();
            }
        }
        callback.theirs
    });
    let outer = IS_IN_CALLBACK.replace(true);
    // SAFETY: the program has given this function for this call.
    unsafe { transmute::<*mut u8, Theirs>(pointer(function))(event, status, pointer(data)) };
    IS_IN_CALLBACK.set(outer);
}

/// Our callback for the destruction of a memory object.
///
/// # Safety
///
/// `data` must be the box that `register` made, and is used only once.
unsafe extern "system-unwind" fn on_end_of_memory(memory: *mut c_void, data: *mut Callback<'_>) {
    /// The program's destructor callback, which may unwind too.
    type Theirs = unsafe extern "system-unwind" fn(*mut c_void, *mut u8);
    let [function, data] = without_cancellation(|| {
        // SAFETY: `data` is the box that `register` made, and a driver calls each callback once.
        let callback = unsafe { Box::from_raw(data) };
        callback.on_completion(history::users(&callback.object));
        callback.theirs
    });
    let outer = IS_IN_CALLBACK.replace(true);
    // SAFETY: the program has given this function for this call.
    unsafe { transmute::<*mut u8, Theirs>(pointer(function))(memory, pointer(data)) };
    IS_IN_CALLBACK.set(outer);
}
