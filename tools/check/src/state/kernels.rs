//! What the checker knows of a kernel and its arguments.

use super::{
    attachments::Attachment,
    driver::Driver,
    kernel_functions::KernelFunction,
    locks::locked,
    signature::{Parameter, ParameterKind},
};
use clbind_observe::{Object, process};
use clbind_report::unfinished::Operand;
use std::sync::{Arc, Mutex, atomic::AtomicBool};

/// A kernel's function, and the arguments that are set.
pub struct KernelState {
    pub name: Arc<str>,
    pub function: Arc<KernelFunction>,
    /// One entry for each parameter, which is None until it is set.
    pub arguments: Mutex<Vec<Option<Argument>>>,
    /// Whether it was given memory that we do not track, or that the host may read while it runs.
    pub shares_memory_with_host: AtomicBool,
}

/// What the checker remembers of a kernel argument that has been set.
#[derive(Clone)]
pub struct Argument {
    /// The memory object, allocation or sampler, if it is one.
    pub object: Option<Arc<Object>>,
    /// Its size, if it is local memory.
    pub local_bytes: u64,
    /// How a list of unfinished commands shows it.
    pub operand: Operand,
    /// The thread that set it, until a launch has used it.
    pub setter: Option<u32>,
    /// Another thread that had set it before, and whose value no launch has used.
    pub displaced: Option<u32>,
}

impl Attachment for KernelState {}

impl KernelState {
    pub fn of<'a>(driver: &Driver, kernel: &'a Object) -> &'a Self {
        Self::get_or_attach(kernel, || {
            let function = KernelFunction::of(driver, kernel);
            Self {
                name: kernel.to_string().into(),
                arguments: vec![None; function.parameter_count].into(),
                function,
                shares_memory_with_host: AtomicBool::new(false),
            }
        })
    }

    /// Records that the current thread has set an argument.
    pub fn set_argument(
        &self,
        index: usize,
        object: Option<Arc<Object>>,
        local_bytes: u64,
        operand: Operand,
    ) {
        let thread = process::thread();
        if let Some(place) = locked(&self.arguments).get_mut(index) {
            let displaced =
                place.as_ref().and_then(|earlier| earlier.setter).filter(|other| *other != thread);
            *place =
                Some(Argument { object, local_bytes, operand, setter: Some(thread), displaced });
        }
    }

    fn parameter(&self, index: usize) -> Option<&Parameter> {
        self.function.signature.as_ref()?.get(index)
    }

    pub fn parameter_kind(&self, index: usize) -> Option<ParameterKind> {
        Some(self.parameter(index)?.kind)
    }

    /// Whether the parameter is a pointer into the address space `constant`.
    pub fn is_constant(&self, index: usize) -> bool {
        self.parameter(index).is_some_and(|parameter| parameter.is_constant)
    }

    pub fn describe(&self, index: usize) -> String {
        match self.parameter(index) {
            Some(parameter) => {
                format!("argument {index}, `{}`, of {}", parameter.declaration, self.name)
            }
            None => format!("argument {index} of {}", self.name),
        }
    }
}
