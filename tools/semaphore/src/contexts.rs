//! The devices of each context. PoCL names their parent in the place of sub-devices, so they are noted at its creation.

use crate::event::Driver;
use clbind::{Result, core_api::info, sys::*};
use std::{collections::HashMap, sync::Mutex};

/// It has only the contexts whose devices the driver misreports. An entry goes when a new context gets its handle.
#[derive(Default)]
pub struct Contexts(Mutex<HashMap<cl_context, Vec<cl_device_id>>>);

impl Contexts {
    /// `given` is empty if the driver has chosen the devices.
    pub unsafe fn created(&self, cl: Driver, context: cl_context, given: &[cl_device_id]) {
        let is_misreported = !given.is_empty()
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

    pub unsafe fn devices(&self, cl: Driver, context: cl_context) -> Result<Vec<cl_device_id>> {
        let reported = unsafe { cl.get_context_info(context, info::ContextDevices) }?;
        Ok(self.0.lock().unwrap().get(&context).cloned().unwrap_or(reported))
    }
}
