//! The instances of a typed kernel. Each launch borrows one, since an instance holds one set of arguments.

// Calls: Kernel::work_group_info

extern crate std;

use super::{error::Result, kernel::Null, locks::lock, object::Category};
use crate::owned::{Kernel, Program, info};
use core::ops::{Deref, DerefMut};
use std::{
    sync::{Arc, Mutex},
    vec,
    vec::Vec,
};

/// The `Kernel` objects of one typed kernel that no launch is using. It makes more when they run out.
#[derive(Debug)]
pub(crate) struct KernelPool {
    program: Program,
    pub name: &'static str,
    /// The size of work-group that the kernel requires, or zeros.
    pub required: [usize; 3],
    idle: Mutex<Vec<Instance>>,
}

/// One `Kernel` of a pool.
#[derive(Debug)]
pub(crate) struct Instance {
    pub kernel: Kernel,
    /// The indices of the arguments that are buffers, on drivers whose kernels keep their arguments alive. They are set
    /// to null when the instance returns to its pool.
    pub buffers: Vec<u32>,
}

/// An instance that lets go of its arguments and returns to its pool when it is dropped.
#[derive(Debug)]
pub(crate) struct PooledKernel {
    instance: Option<Instance>,
    pub pool: Arc<KernelPool>,
}

impl Instance {
    #[inline]
    fn of(kernel: Kernel) -> Self {
        Self { kernel, buffers: Vec::new() }
    }
}

impl KernelPool {
    #[inline]
    pub fn new(program: &Program, name: &'static str, first: Kernel) -> Result<Self> {
        let devices = program.context().info(info::ContextDevices)?;
        let required = first.work_group_info(devices.first(), info::KernelCompileWorkGroupSize)?;
        let idle = Mutex::new(vec![Instance::of(first)]);
        Ok(Self { program: program.clone(), name, required, idle })
    }

    /// Takes an idle instance, or makes one. The caller must set each argument again, since the objects of the last
    /// launch may have been released.
    #[inline]
    pub fn check_out(self: Arc<Self>) -> Result<PooledKernel> {
        let idle = lock(&self.idle).pop();
        let instance = idle.map_or_else(|| self.program.kernel(self.name).map(Instance::of), Ok)?;
        Ok(PooledKernel { instance: Some(instance), pool: self })
    }
}

impl Deref for PooledKernel {
    type Target = Instance;

    #[inline]
    fn deref(&self) -> &Instance {
        self.instance.as_ref().expect("it is not dropped yet")
    }
}

impl DerefMut for PooledKernel {
    #[inline]
    fn deref_mut(&mut self) -> &mut Instance {
        self.instance.as_mut().expect("it is not dropped yet")
    }
}

impl Drop for PooledKernel {
    #[inline]
    fn drop(&mut self) {
        let Instance { kernel, buffers } = &mut **self;
        for index in buffers.drain(..) {
            // SAFETY: a parameter that takes a buffer takes null too.
            _ = unsafe { kernel.set_arg_unchecked(index, Null) };
        }
        let is_spoilt = kernel.0.shared.faults.svm_argument_sticks
            && kernel.0.kept.iter().any(|kept| kept.handle_type.category == Category::Allocation);
        kernel.0.kept.others.clear();
        if !is_spoilt {
            lock(&self.pool.idle).extend(self.instance.take());
        }
    }
}
