//! Shared virtual memory with a type of element.

// Calls: Context::svm_alloc, unsafe Kernel::set_arg_svm_pointer, unsafe Queue::enqueue_svm_map
// Calls: unsafe Queue::enqueue_svm_memcpy, unsafe Queue::enqueue_svm_unmap

extern crate alloc;

use super::{
    allocation::Allocation,
    checked::Checked,
    error::Result,
    kernel::Settable,
    mapped::{Mapped, MappedMut, Mapping},
    new_memory::zeros,
    object::Object,
    parameter::ArgumentType,
    typed_memory::{Global, Pointee, TypedMemory},
    usage::{Access, HostBorrow},
};
use crate::owned::{Kernel, Queue, SvmMemFlags};
use alloc::{boxed::Box, sync::Arc};
use bytemuck::Pod;
use core::{any::TypeId, marker::PhantomData};

/// Shared virtual memory with elements of the type `T`, which the host uses through guards.
///
/// A clone is the same memory. When the last is dropped, that waits for the kernels which have it as an argument,
/// and frees it.
#[derive(Clone, Debug)]
pub struct Svm<T> {
    memory: Allocation,
    elements: PhantomData<fn() -> T>,
}

impl<T: Pod> Svm<T> {
    /// Allocates in the context of `queue`, and has that copy `elements` there. Empty `flags` ask for coarse-grained
    /// memory that kernels may read and write.
    pub fn from_slice(queue: &Queue, flags: SvmMemFlags, elements: &[T]) -> Result<Self> {
        const { assert!(size_of::<T>() > 0, "an element must have a size") };
        let memory = queue.context().svm_alloc(flags, size_of_val(elements), 0)?;
        let first = elements.as_ptr().cast();
        // SAFETY: both sides have this size, and the call blocks.
        unsafe { queue.enqueue_svm_memcpy(true, memory.as_ptr(), first, memory.size, &[]) }?;
        Ok(Self { memory, elements: PhantomData })
    }

    /// The number of its elements.
    #[allow(clippy::len_without_is_empty, reason = "no allocation is empty")]
    pub fn len(&self) -> usize {
        self.memory.size / size_of::<T>()
    }

    /// Its address, which is the same for kernels.
    pub fn as_ptr(&self) -> *mut T {
        self.memory.as_ptr().cast()
    }

    /// Maps it for reading. It first waits for the kernels that have it as an argument, on any queue. If it has
    /// another guard, this one gets a copy.
    pub fn map(&self, queue: &Queue) -> Result<Mapped<T>> {
        self.map_for(Access::Read, queue)
    }

    /// The same for reading and writing. There must be no other guard.
    pub fn map_mut(&self, queue: &Queue) -> Result<MappedMut<T>> {
        self.map_for(Access::Write, queue).map(MappedMut)
    }

    fn map_for(&self, access: Access, queue: &Queue) -> Result<Mapped<T>> {
        let Allocation { object, size } = &self.memory;
        let call = Checked::new("clEnqueueSVMMap", &queue.0);
        call.admit("svm_ptr", object)?;
        let borrow = HostBorrow::new(&call, "svm_ptr", object, 0..*size, access)?;
        let own_queue = queue.clone();
        // SAFETY: the borrow keeps the allocation alive and commands away, and the guard keeps the host within it.
        // A copy has its size, and that call blocks.
        unsafe {
            if borrow.needs_copy {
                let mut copy = zeros::<T>(call.command, self.len())?;
                queue.enqueue_svm_memcpy(true, copy.as_mut_ptr().cast(), object.raw, *size, &[])?;
                return Mapped::new(call.command, Mapping::of_copy(borrow, copy), self.len());
            }
            let event = queue.enqueue_svm_map(false, access.flags(), object.raw, *size, &[])?;
            let unmap = Box::new(move |address| own_queue.enqueue_svm_unmap(address, &[]));
            let mapping = Mapping::after(borrow, object.raw, &event, unmap)?;
            Mapped::new(call.command, mapping, self.len())
        }
    }
}

impl<T: Pod> Settable for &Svm<T> {
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Pointer(TypeId::of::<T>())
    }

    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.memory.object)
    }

    /// The caller must ensure that the parameter is a pointer, and keep the allocation alive while it is set.
    unsafe fn set(&self, kernel: &mut Kernel, index: u32) -> Result<()> {
        // SAFETY: the address is that of a live SVM allocation, which the caller keeps alive.
        unsafe { kernel.set_arg_svm_pointer(index, self.memory.as_ptr()) }
    }
}

impl<E> TypedMemory for Svm<E> {
    type Element = E;
}

impl<T: Pointee<E>, E: Pod> Global<T> for &Svm<E> {}
