//! Setting a kernel's arguments, and launching it.

// Calls: Kernel::info, unsafe Kernel::set_kernel_arg, unsafe Kernel::set_kernel_arg_local
// Calls: unsafe Queue::enqueue_nd_range_kernel

extern crate alloc;

use super::{
    buffer::Buffer,
    checked::Checked,
    error::{Error, Reason, Result},
    image::Image,
    object::Object,
    parameter::{ArgumentType, Parameter},
};
use crate::{
    owned::{Event, Kernel, Queue, Sampler, info},
    sys,
};
use alloc::{sync::Arc, vec::Vec};
use bytemuck::NoUninit;
use core::{
    any::{TypeId, type_name},
    ffi::c_void,
    fmt,
    marker::PhantomData,
};

const COMMAND: &str = "clSetKernelArg";
const HANDLE_SIZE: usize = size_of::<*mut c_void>();

/// What a kernel can be given.
///
/// | Parameter | Argument |
/// |---|---|
/// | A scalar, a vector or a struct | A value of any type that has `bytemuck::NoUninit` |
/// | `global T *`, `constant T *` | `&Buffer<T>`, `&Svm<T>`, `&Usm<T>` or [`Null`] |
/// | `local T *` | [`Local<T>`] |
/// | An image, a sampler, a pipe, a queue | `&Image`, `&Sampler`, `&Pipe`, `&Queue` |
///
/// A type of your own can stand for any of these, as a matrix can for its buffer.
pub trait Argument {
    /// One of the types in the table.
    type Value: Settable;

    /// What the kernel gets.
    fn into_value(self) -> Self::Value;
}

impl<A: Settable> Argument for A {
    type Value = A;

    fn into_value(self) -> A {
        self
    }
}

/// The arguments that this crate knows: how a value is checked against a parameter, and set.
#[doc(hidden)]
pub trait Settable {
    fn argument_type(&self) -> ArgumentType;

    /// What the kernel must keep alive.
    fn object(&self) -> Option<&Arc<Object>> {
        None
    }

    /// Sets the argument. By default that is the handle of `object`, or a null handle.
    ///
    /// The caller must ensure that the parameter takes this type of argument, and keep `object` alive while it is set.
    unsafe fn set(&self, kernel: &mut Kernel, index: u32) -> Result<()> {
        let handle =
            self.object().map_or(sys::cl_mem::NULL, |object| sys::cl_mem::from_raw(object.raw));
        // SAFETY: the handle is null or live, and the caller ensures that the parameter takes its type.
        unsafe { kernel.set_kernel_arg(index, &handle) }
    }
}

/// A kernel's argument in local memory, by its number of elements.
pub struct Local<T>(usize, PhantomData<fn() -> T>);

/// A null pointer, as a kernel's argument in global or constant memory.
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// For each parameter of a kernel, the last type of argument that it has accepted. The same type is not checked again.
#[derive(Default)]
struct AcceptedTypes(Vec<Option<ArgumentType>>);

impl Kernel {
    /// Sets an argument. The kernel keeps an object alive until another argument takes its place.
    ///
    /// An argument of the wrong type is an error that names the parameter. That needs a program that was built with
    /// `-cl-kernel-arg-info`, as by [`Program::from_source`](crate::owned::Program::from_source). Of a struct or a
    /// typedef the driver tells only the name, so there it alone compares the sizes. Without the option, only what
    /// the driver could mistake for a handle is refused, and so are images, samplers, pipes and queues.
    pub fn set_arg<A: Argument>(&mut self, index: u32, value: A) -> Result<&mut Self> {
        let value = value.into_value();
        let (argument_type, place) = (value.argument_type(), index as usize);
        if self.0.state::<AcceptedTypes>().0.get(place) == Some(&Some(argument_type)) {
            // SAFETY: an argument of this type has passed `check_arg` for this parameter before.
            return unsafe { self.set_arg_unchecked(index, value) };
        }
        self.check_arg(index, argument_type, type_name::<A>())?;
        // SAFETY: `check_arg` has refused a plain value, or another type of object, where the driver expects a handle.
        if let Err(error) = unsafe { self.set_arg_unchecked(index, value) } {
            return Err(match error.status() {
                Some(sys::CL_INVALID_ARG_SIZE | sys::CL_INVALID_ARG_VALUE) => {
                    self.argument_error(index, type_name::<A>())
                }
                _ => error,
            });
        }
        *entry(&mut self.0.state_mut::<AcceptedTypes>().0, place) = Some(argument_type);
        Ok(self)
    }

    /// Sets an argument as [`set_arg`](Self::set_arg) does, without a look at the parameter's type.
    ///
    /// # Safety
    ///
    /// If the parameter takes an OpenCL object, `value` must be an object of that kind, or a live handle of one.
    pub unsafe fn set_arg_unchecked(
        &mut self,
        index: u32,
        value: impl Argument,
    ) -> Result<&mut Self> {
        let value = value.into_value();
        let object = value.object();
        object.map_or(Ok(()), |object| Checked::new(COMMAND, &self.0).admit("value", object))?;
        // SAFETY: the caller ensures that the parameter takes this type, and the kernel keeps the object from here on.
        unsafe { value.set(self, index) }?;
        self.0.kept.set_arguments |= 1u64.checked_shl(index).unwrap_or(0);
        let kept = entry(&mut self.0.kept.others, index as usize);
        if kept.as_ref().map(Arc::as_ptr) != object.map(Arc::as_ptr) {
            *kept = object.cloned();
        }
        Ok(self)
    }

    /// Refuses an argument that does not fit its parameter. If the driver does not tell the declaration, this probes
    /// the parameter with null arguments.
    #[inline]
    fn check_arg(
        &mut self,
        index: u32,
        argument_type: ArgumentType,
        given: &'static str,
    ) -> Result<()> {
        let parameter = Parameter::of(self, index);
        let could_be_handle = matches!(argument_type, ArgumentType::Value(_, HANDLE_SIZE));
        let fits = match (parameter, argument_type) {
            // A typedef may stand for a sampler or a queue.
            (Some(declared), _) if could_be_handle && declared.number().is_none() => {
                declared.takes(argument_type) && self.takes_zero(index)
            }
            (Some(declared), _) => declared.takes(argument_type),
            _ if index >= self.info(info::KernelNumArgs)? => false,
            _ if could_be_handle => !self.takes_null(index) && self.takes_zero(index),
            (_, ArgumentType::Value(..) | ArgumentType::Local(_)) => true,
            (_, ArgumentType::Pointer(_)) => self.takes_null(index),
            _ => return Reason::Unchecked.refuse(COMMAND, "value"),
        };
        if fits {
            self.check_packets(index, argument_type)
        } else {
            Err(self.argument_error(index, given))
        }
    }

    /// Refuses a pipe whose packets have another size than those of its parameter.
    #[inline]
    fn check_packets(&self, index: u32, argument_type: ArgumentType) -> Result<()> {
        let ArgumentType::Pipe(given) = argument_type else { return Ok(()) };
        match Parameter::of(self, index).and_then(|parameter| parameter.size(self).ok()) {
            Some(size) if size == given => Ok(()),
            Some(_) => Err(self.argument_error(index, "Pipe with packets of another size")),
            None => Reason::Unchecked.refuse(COMMAND, "value"),
        }
    }

    /// Whether the parameter accepts a null handle. By the specification, it is then a pointer or a plain value.
    #[inline]
    fn takes_zero(&mut self, index: u32) -> bool {
        // SAFETY: a driver refuses a null handle where it needs an object, and does not follow it.
        unsafe { self.set_kernel_arg(index, &0usize) }.is_ok()
    }

    /// Whether the parameter accepts a null `arg_value`. It is then a pointer.
    #[inline]
    fn takes_null(&mut self, index: u32) -> bool {
        // SAFETY: no value is passed, so the driver has nothing to follow.
        unsafe { self.set_kernel_arg_local(index, HANDLE_SIZE) }.is_ok()
    }

    #[cold]
    #[inline]
    fn argument_error(&self, index: u32, given: &'static str) -> Error {
        let declared = Parameter::of(self, index).map(|parameter| parameter.declaration());
        let kernel = self.info(info::KernelFunctionName).unwrap_or_default();
        Error::Argument { kernel, index, declared, given }
    }

    /// Enqueues the kernel over a range of one to three dimensions, and lets the driver choose the work-groups.
    ///
    /// # Safety
    ///
    /// The duties of [`Queue::enqueue_nd_range_kernel`] hold. Above all, the kernel must stay within its memory.
    pub unsafe fn launch<const N: usize>(&self, queue: &Queue, size: [usize; N]) -> Result<Event> {
        // SAFETY: the caller takes on the duties of this call.
        unsafe { queue.enqueue_nd_range_kernel(self, None, &size, None, &[]) }
    }
}

/// The entry for the parameter at `place`, for which the list grows if need be. It is called only after the driver has
/// accepted an argument there, so `place` is small.
fn entry<T>(entries: &mut Vec<Option<T>>, place: usize) -> &mut Option<T> {
    if entries.len() <= place {
        entries.resize_with(place + 1, || None);
    }
    &mut entries[place]
}

impl<T: NoUninit> Settable for T {
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Value(TypeId::of::<T>(), size_of::<T>())
    }

    /// The caller must ensure that the value is a live handle if the parameter takes an object.
    unsafe fn set(&self, kernel: &mut Kernel, index: u32) -> Result<()> {
        // SAFETY: the caller ensures that the driver takes no plain value for a handle.
        unsafe { kernel.set_kernel_arg(index, self) }
    }
}

impl<T> Local<T> {
    /// Room for `length` elements in each work-group.
    pub fn new(length: usize) -> Self {
        Self(length, PhantomData)
    }
}

impl<T: 'static> Settable for Local<T> {
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Local(TypeId::of::<T>())
    }

    /// The caller must ensure that the parameter is a pointer to local memory.
    unsafe fn set(&self, kernel: &mut Kernel, index: u32) -> Result<()> {
        let size = Checked::new(COMMAND, &kernel.0).bytes::<T>("value", self.0)?;
        // SAFETY: only a size is passed, so the driver has nothing to follow.
        unsafe { kernel.set_kernel_arg_local(index, size) }
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<T> {}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Local([{}; {}])", type_name::<T>(), self.0)
    }
}

impl Settable for Null {
    #[inline]
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Pointer(TypeId::of::<()>())
    }
}

impl<T: 'static> Settable for &Buffer<T> {
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Pointer(TypeId::of::<T>())
    }

    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.0)
    }
}

impl Settable for &Image {
    #[inline]
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Image(self.shape().kind())
    }

    #[inline]
    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.0)
    }
}

impl Settable for &Sampler {
    #[inline]
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Sampler
    }

    #[inline]
    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.0)
    }
}

impl Settable for &Queue {
    #[inline]
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Queue
    }

    #[inline]
    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.0)
    }
}
