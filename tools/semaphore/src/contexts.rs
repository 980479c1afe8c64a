//! Tracks the devices of each context. For a context of sub-devices PoCL reports their parent, so the real ones are
//! noted when it is created.

use crate::event::Driver;
use clbind::{Result, core_api::info, sys::*};
use std::{collections::HashMap, sync::Mutex};

/// The real devices of each context for which the driver reports others. An entry is removed when a new context gets
/// its handle.
#[derive(Default)]
pub struct Contexts(Mutex<HashMap<cl_context, Vec<cl_device_id>>>);

impl Contexts {
    /// Notes a new context and the devices that it was `given`. There are none if the driver has chosen them.
    ///
    /// # Safety
    ///
    /// `context` must be alive, unless `given` is empty.
    pub unsafe fn created(&self, cl: Driver, context: cl_context, given: &[cl_device_id]) {
        let is_misreported = !given.is_empty()
            // SAFETY: `given` is not empty, so the context is alive.
            && unsafe { cl.get_context_info(context, info::ContextDevices) }
                .is_ok_and(|reported| !given.iter().all(|device| reported.contains(device)));
        let mut all = self.0.lock().unwrap();
        all.remove(&context);
        if is_misreported {
            // A device that is given twice counts once.
            let firsts =
                given.iter().enumerate().filter(|(at, device)| !given[..*at].contains(device));
            all.insert(context, firsts.map(|(_, device)| *device).collect());
        }
    }

    /// The real devices of a context.
    ///
    /// # Safety
    ///
    /// `context` must be alive.
    pub unsafe fn devices(&self, cl: Driver, context: cl_context) -> Result<Vec<cl_device_id>> {
        // SAFETY: the caller ensures that the context is alive.
        let reported = unsafe { cl.get_context_info(context, info::ContextDevices) }?;
        Ok(self.0.lock().unwrap().get(&context).cloned().unwrap_or(reported))
    }
}
