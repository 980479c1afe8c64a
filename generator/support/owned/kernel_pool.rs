//! The instances of a typed kernel. Each launch borrows one, since an instance holds one set of arguments.

extern crate std;

use super::{error::Result, locks::lock};
use crate::owned::{Kernel, Program, info};
use core::ops::{Deref, DerefMut};
use std::{
    sync::{Arc, Mutex},
    vec,
    vec::Vec,
};

#[derive(Debug)]
pub struct KernelPool {
    program: Program,
    pub name: &'static str,
    /// The size of work-group that the kernel requires, or zeros.
    pub required: [usize; 3],
    idle: Mutex<Vec<Kernel>>,
}

/// An instance that lets go of its arguments and returns to its pool when it is dropped.
#[derive(Debug)]
pub struct PooledKernel {
    kernel: Option<Kernel>,
    pub pool: Arc<KernelPool>,
}

impl KernelPool {
    #[inline]
    pub fn new(program: &Program, name: &'static str, first: Kernel) -> Result<Self> {
        let devices = program.context().info(info::ContextDevices)?;
        let required = first.work_group_info(devices.first(), info::KernelCompileWorkGroupSize)?;
        Ok(Self { program: program.clone(), name, required, idle: Mutex::new(vec![first]) })
    }

    /// The caller must set each argument again, since the objects of the last launch may have ended.
    #[inline]
    pub fn lend(self: Arc<Self>) -> Result<PooledKernel> {
        let idle = lock(&self.idle).pop();
        let kernel = idle.map_or_else(|| self.program.kernel(self.name), Ok)?;
        Ok(PooledKernel { kernel: Some(kernel), pool: self })
    }
}

impl Deref for PooledKernel {
    type Target = Kernel;

    #[inline]
    fn deref(&self) -> &Kernel {
        self.kernel.as_ref().expect("it is not dropped yet")
    }
}

impl DerefMut for PooledKernel {
    #[inline]
    fn deref_mut(&mut self) -> &mut Kernel {
        self.kernel.as_mut().expect("it is not dropped yet")
    }
}

impl Drop for PooledKernel {
    #[inline]
    fn drop(&mut self) {
        self.0.kept.others.clear();
        lock(&self.pool.idle).extend(self.kernel.take());
    }
}
