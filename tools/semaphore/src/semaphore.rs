//! The semaphores, their handles and their properties.

use crate::{event::Driver, pairing::Pairing};
use clbind::{Problem, implement::Entries, properties, sys::*};
use clbind_observe::{References, Release};
use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

/// An emulated binary semaphore.
pub struct Semaphore {
    cl: Driver,
    /// The semaphore holds a reference to it.
    pub context: cl_context,
    pub device: cl_device_id,
    pub properties: Vec<cl_semaphore_properties_khr>,
    pub pairing: Pairing,
}

/// The live semaphores and their reference counts. A handle is a serial number that is never reused, so a stale one is
/// always detected.
#[derive(Default)]
pub struct Semaphores {
    live: Mutex<References<usize, Arc<Semaphore>>>,
    made: AtomicUsize,
}

impl Semaphores {
    /// Creates a semaphore in a context that has these `devices`, from the property `list`.
    ///
    /// # Safety
    ///
    /// `context` must be alive, and `list` must be null or a terminated property list.
    pub unsafe fn create(
        &self,
        cl: Driver,
        context: cl_context,
        devices: &[cl_device_id],
        list: *const cl_semaphore_properties_khr,
    ) -> Result<cl_semaphore_khr, cl_int> {
        // SAFETY: the caller ensures that the list is null or terminated.
        let entries = unsafe { Entries::from_ptr(list) }.map_err(|problem| match problem {
            Problem::MissingKey(_) => CL_INVALID_VALUE,
            _ => CL_INVALID_PROPERTY,
        })?;
        let (device, properties) = (device(&entries, devices)?, entries.as_words().to_vec());
        // SAFETY: the caller ensures that the context is alive.
        unsafe { cl.retain_context(context) }?;
        let semaphore = Semaphore { cl, context, device, properties, pairing: Pairing::default() };
        let number = self.made.fetch_add(1, Ordering::Relaxed) + 1;
        let handle = cl_semaphore_khr::from_raw(std::ptr::without_provenance_mut(number));
        self.live.lock().unwrap().add(number, Arc::new(semaphore));
        Ok(handle)
    }

    pub fn get(&self, handle: cl_semaphore_khr) -> Result<(Arc<Semaphore>, cl_uint), cl_int> {
        let live = self.live.lock().unwrap();
        let (semaphore, references) =
            live.get(&handle.as_raw().addr()).ok_or(CL_INVALID_SEMAPHORE_KHR)?;
        Ok((semaphore.clone(), references))
    }

    pub fn retain(&self, handle: cl_semaphore_khr) -> cl_int {
        if self.live.lock().unwrap().retain(&handle.as_raw().addr()) {
            CL_SUCCESS
        } else {
            CL_INVALID_SEMAPHORE_KHR
        }
    }

    /// Releases a reference. The last one destroys the semaphore at once, since commands that are paired do not need
    /// it.
    pub fn release(&self, handle: cl_semaphore_khr) -> cl_int {
        // It is dropped outside the lock: that calls the driver, which may call back into the program.
        let released = self.live.lock().unwrap().release(handle.as_raw().addr());
        if matches!(released, Release::Unknown) { CL_INVALID_SEMAPHORE_KHR } else { CL_SUCCESS }
    }
}

/// Checks the properties, and returns the one of the context's `devices` that the semaphore is for.
fn device(
    entries: &Entries<'_, properties::Semaphore>,
    devices: &[cl_device_id],
) -> Result<cl_device_id, cl_int> {
    let mut named = None;
    for (key, value) in entries.iter() {
        match (key.try_into(), value) {
            (Ok(CL_SEMAPHORE_TYPE_KHR), &[kind]) if kind == CL_SEMAPHORE_TYPE_BINARY_KHR.into() => {
            }
            (Ok(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR), _) => named = Some(value),
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    match (named, devices) {
        (None, &[only]) => Ok(only),
        (None, _) => Err(CL_INVALID_PROPERTY),
        (Some(list), _) => {
            let is_named = |device: &cl_device_id| list == [device.as_raw().addr() as u64];
            devices.iter().copied().find(is_named).ok_or(CL_INVALID_DEVICE)
        }
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        drop(std::mem::take(&mut self.pairing));
        // SAFETY: this is the reference that `create` took, and it is released only here.
        _ = unsafe { self.cl.release_context(self.context) };
    }
}
