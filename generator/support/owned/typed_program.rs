//! The program behind a module of typed kernels.

extern crate std;

use super::{
    error::{Error, Result},
    kernel_pool::KernelPool,
    launch::Launch,
    parameter::Parameter,
    typed_build::{self, Built},
    typed_source::TypedSource,
};
use crate::{
    owned::{Context, Program, info},
    sys,
};
use std::{format, string::String, sync::Arc, vec::Vec};

/// The built program of a module that `clbind-gen kernels` has written, with its kernels. Only such a module uses it.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct TypedProgram {
    program: Program,
    /// The instances of each kernel, or why the devices cannot run it.
    kernels: Vec<Result<Arc<KernelPool>>>,
}

impl TypedProgram {
    #[inline]
    pub fn build(context: &Context, source: &TypedSource, options: &str) -> Result<Self> {
        for device in context.info(info::ContextDevices)? {
            if device.info(info::DeviceEndianLittle)? != cfg!(target_endian = "little") {
                let subject = "the order of bytes".into();
                return Err(Error::Mismatch { subject, log: String::new() });
            }
        }
        let Built { program, refusals } = typed_build::build(context, source, options)?;
        let mut kernels = Vec::new();
        for ((name, parameters, _), refusal) in source.kernels.iter().zip(refusals) {
            match pool(&program, name, parameters, refusal) {
                pool @ (Ok(_) | Err(Error::Mismatch { .. })) => kernels.push(pool),
                Err(error) => return Err(error),
            }
        }
        Ok(Self { program, kernels })
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.program
    }

    #[inline]
    pub fn has_kernel(&self, name: &str) -> bool {
        self.kernels.iter().flatten().any(|pool| pool.name == name)
    }

    /// Starts to give arguments to the kernel at this place in the source's list.
    #[inline]
    pub fn kernel(&self, place: usize) -> Result<Launch<'static>> {
        Ok(Launch::new(self.kernels[place].clone()?.check_out()?))
    }
}

/// Makes the pool of the kernel `name`, and checks that its parameters are those of the module. `refusal` is the
/// compiler's message if it has refused the module's declaration of the kernel.
#[inline]
fn pool(
    program: &Program,
    name: &'static str,
    parameters: &[&str],
    refusal: Option<String>,
) -> Result<Arc<KernelPool>> {
    let lacking = [Some(sys::CL_INVALID_KERNEL_NAME), Some(sys::CL_INVALID_KERNEL_DEFINITION)];
    let kernel = program.kernel(name).map_err(|error| match lacking.contains(&error.status()) {
        true => Error::Mismatch {
            subject: format!("whether there is a kernel `{name}`"),
            log: String::new(),
        },
        false => error,
    })?;
    // The second declaration has only types, and would not show that two parameters of one type have changed places.
    let is_elsewhere = |(place, own): (u32, &&str)| {
        let seen = Parameter::of(&kernel, place).map(|parameter| parameter.name);
        seen.is_some_and(|seen| !seen.is_empty() && seen != *own && parameters.contains(&&*seen))
    };
    if refusal.is_some() || (0..).zip(parameters).any(is_elsewhere) {
        let subject = format!("the parameters of the kernel `{name}`");
        return Err(Error::Mismatch { subject, log: refusal.unwrap_or_default() });
    }
    KernelPool::new(program, name, kernel).map(Arc::new)
}
