//! A reference to an event that lasts only until its command ends.
//!
//! On some drivers an event keeps its command's memory alive, and a program may be waiting for that memory's end.

use super::{driver::Driver, locks::locked};
use clbind::sys::*;
use std::{
    ffi::c_void,
    sync::{Arc, Mutex},
};

/// The event while we hold it, and then the status with which its command has ended.
type Shared = Arc<Mutex<Result<cl_event, i32>>>;

/// An event that a callback releases.
pub struct HeldEvent(Shared);

/// Releases the event, unless that has been done.
fn let_go(driver: &Driver, shared: &Shared, status: i32) {
    let held = std::mem::replace(&mut *locked(shared), Err(status));
    // SAFETY: this is our own reference, which only one caller can have taken out.
    held.into_iter().for_each(|event| _ = unsafe { driver.cl.release_event(event) });
}

impl HeldEvent {
    /// # Safety
    ///
    /// This takes a reference to `event` over. `driver` must outlive the command.
    pub unsafe fn new(driver: &Driver, event: cl_event) -> Self {
        /// # Safety
        ///
        /// `data` must be the box that is made below, and is used only once.
        unsafe extern "system" fn on_end(_: cl_event, status: cl_int, data: *mut c_void) {
            // SAFETY: the caller ensures the type of `data`.
            let (driver, shared) = *unsafe { Box::from_raw(data.cast::<(&Driver, Shared)>()) };
            let_go(driver, &shared, status);
        }
        let shared = Arc::new(Mutex::new(Ok(event)));
        let data = Box::into_raw(Box::new((driver, shared.clone())));
        // SAFETY: the event is alive, and `data` is freed by the callback or else here.
        unsafe {
            if driver.next.set_event_callback(event, CL_COMPLETE, Some(on_end), data.cast())
                != CL_SUCCESS
            {
                drop(Box::from_raw(data));
            }
        }
        Self(shared)
    }

    pub fn is(&self, event: cl_event) -> bool {
        *locked(&self.0) == Ok(event)
    }

    /// Its command's status now. The driver is asked, since the callback may come late.
    pub fn status(&self, driver: &Driver) -> i32 {
        // SAFETY: our reference lasts while the lock is held.
        let retain = |event: &cl_event| _ = unsafe { driver.cl.retain_event(*event) };
        let event = match locked(&self.0).inspect(retain) {
            Ok(event) => event,
            Err(status) => return status,
        };
        let status = driver.execution_status(event);
        // SAFETY: this is the reference from above.
        _ = unsafe { driver.cl.release_event(event) };
        status
    }

    pub fn release(self, driver: &Driver) {
        let_go(driver, &self.0, CL_COMPLETE);
    }
}
