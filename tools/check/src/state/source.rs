//! Builds a copy of a program, to learn what its own build does not tell. That build must not change.

use super::{
    driver::{Driver, raw},
    handle_types::CONTEXT,
};
use clbind::sys::*;
use clbind_observe::Object;
use std::{collections::BTreeMap, ffi::CString, ptr::null_mut};

/// A live program that has been built from source.
pub struct Source<'a> {
    pub driver: &'a Driver,
    program: &'a Object,
    /// The copy is built for the first.
    pub devices: Vec<u64>,
    options: String,
}

impl<'a> Source<'a> {
    /// None if the program does not come from source.
    pub fn of(driver: &'a Driver, program: &'a Object) -> Option<Self> {
        (program.creator == "clCreateProgramWithSource").then_some(())?;
        let devices = driver.program(program.key.1, CL_PROGRAM_DEVICES).words();
        let options = driver.build(program.key.1, *devices.first()?, CL_PROGRAM_BUILD_OPTIONS);
        Some(Self { driver, program, devices, options: options.text() })
    }

    /// Builds the source with `addition` after it, and with `-cl-kernel-arg-info`. Returns what `ask` says of the handle
    /// of each kernel, by the kernel's name. That is empty if the build fails.
    pub fn build_copy<T>(
        &self,
        addition: &str,
        ask: impl Fn(u64) -> Option<T>,
    ) -> BTreeMap<String, T> {
        let (cl, mut answers) = (&self.driver.cl, BTreeMap::new());
        let source = self.driver.program(self.program.key.1, CL_PROGRAM_SOURCE).0;
        let options = CString::new(format!("{} -w -cl-kernel-arg-info", self.options));
        let (Some(context), Some(source), Ok(options)) =
            (self.program.ancestor(CONTEXT), source.strip_suffix(b"\0"), options)
        else {
            return answers;
        };
        let context = cl_context::from_raw(raw(context.key.1));
        let device = cl_device_id::from_raw(raw(self.devices[0]));
        let text = [source, addition.as_bytes()].concat();
        // SAFETY: the program keeps its context and its devices alive, and what is made here is released here.
        unsafe {
            let Ok(copy) = cl.create_program_with_source(context, &[&text[..]]) else {
                return answers;
            };
            let built = cl.build_program(copy, &[device], Some(&options), None, null_mut());
            for kernel in
                built.and_then(|()| cl.create_kernels_in_program(copy)).unwrap_or_default()
            {
                let handle = kernel.as_raw().expose_provenance() as u64;
                let name = || self.driver.kernel(handle, CL_KERNEL_FUNCTION_NAME).text();
                answers.extend(ask(handle).map(|answer| (name(), answer)));
                _ = cl.release_kernel(kernel);
            }
            _ = cl.release_program(copy);
        }
        answers
    }
}
