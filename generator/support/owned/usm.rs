//! Intel's unified shared memory with a type of element.

// Calls: Context::device_mem_alloc_intel, Context::host_mem_alloc_intel, Context::shared_mem_alloc_intel
// Calls: unsafe Kernel::set_arg_mem_pointer_intel, unsafe Queue::enqueue_memcpy_intel

extern crate alloc;

use super::{
    allocation::Allocation,
    checked::Checked,
    error::{Reason, Result},
    kernel::Settable,
    mapped::{Mapped, MappedMut, Mapping},
    new_memory::zeros,
    object::Object,
    parameter::ArgumentType,
    typed_memory::{Global, Pointee, TypedMemory},
    usage::{Access, HostBorrow},
};
use crate::owned::{Context, Device, Kernel, MemIntelProperties, Queue, info};
use alloc::{sync::Arc, vec::Vec};
use bytemuck::Pod;
use core::{any::TypeId, marker::PhantomData};

const COPY: &str = "clEnqueueMemcpyINTEL";

/// Unified shared memory with elements of the type `T`: on the host, on a device, or moving between the two.
///
/// A clone is the same memory. When the last is dropped, that waits for the kernels which have it as an argument,
/// and frees it.
#[derive(Clone, Debug)]
pub struct Usm<T> {
    memory: Allocation,
    /// The device whose own memory it is, so that the host cannot reach it.
    device: Option<Device>,
    elements: PhantomData<fn() -> T>,
}

impl<T: Pod> Usm<T> {
    /// A copy of `elements` in the host's memory.
    pub fn host(context: &Context, elements: &[T]) -> Result<Self> {
        let memory =
            context.host_mem_alloc_intel(&MemIntelProperties::new(), size_of_val(elements), 0)?;
        Ok(Self::filled(memory, elements))
    }

    /// A copy of `elements` that moves between the host and `device` as they use it.
    pub fn shared(context: &Context, device: &Device, elements: &[T]) -> Result<Self> {
        let (properties, size) = (MemIntelProperties::new(), size_of_val(elements));
        let memory = context.shared_mem_alloc_intel(Some(device), &properties, size, 0)?;
        Ok(Self::filled(memory, elements))
    }

    /// A copy of `elements` in the memory of the device of `queue`. It cannot be mapped, only copied.
    pub fn device(queue: &Queue, elements: &[T]) -> Result<Self> {
        let device = queue.info(info::QueueDevice)?;
        let (properties, size) = (MemIntelProperties::new(), size_of_val(elements));
        let memory = queue.context().device_mem_alloc_intel(&device, &properties, size, 0)?;
        let usm = Self { memory, device: Some(device), elements: PhantomData };
        usm.copy_from_slice(queue, elements).map(|()| usm)
    }

    fn filled(memory: Allocation, elements: &[T]) -> Self {
        // SAFETY: the host can reach the new memory, which has this size.
        unsafe { memory.as_ptr().copy_from_nonoverlapping(elements.as_ptr().cast(), memory.size) };
        Self { memory, device: None, elements: PhantomData }
    }

    /// The number of its elements.
    #[allow(clippy::len_without_is_empty, reason = "no allocation is empty")]
    pub fn len(&self) -> usize {
        const { assert!(size_of::<T>() > 0, "an element must have a size") };
        self.memory.size / size_of::<T>()
    }

    /// Its address, which is the same for kernels.
    pub fn as_ptr(&self) -> *mut T {
        self.memory.as_ptr().cast()
    }

    /// A guard for reading it. It first waits for the kernels that have it as an argument, on any queue.
    pub fn map(&self) -> Result<Mapped<T>> {
        self.map_for(Access::Read)
    }

    /// The same for reading and writing. There must be no other guard.
    pub fn map_mut(&self) -> Result<MappedMut<T>> {
        self.map_for(Access::Write).map(MappedMut)
    }

    fn map_for(&self, access: Access) -> Result<Mapped<T>> {
        let Allocation { object, size } = &self.memory;
        let call = Checked::new("Usm::map", object);
        call.require(self.device.is_none(), "self", Reason::WrongKind)?;
        let borrow = HostBorrow::new(&call, "self", object, 0..*size, access)?;
        // SAFETY: the host can reach this memory, and the borrow keeps it alive and commands away.
        unsafe { Mapped::new(call.command, Mapping::direct(borrow, object.raw), self.len()) }
    }

    /// Has `queue` copy all of it to the host, after the kernels that have it as an argument, and waits for that.
    pub fn to_vec(&self, queue: &Queue) -> Result<Vec<T>> {
        let _borrow = self.borrow_for(queue, Access::Read)?;
        let mut elements = zeros::<T>(COPY, self.len())?;
        let Allocation { object, size } = &self.memory;
        // SAFETY: both sides have this size, and the call blocks.
        unsafe {
            queue.enqueue_memcpy_intel(true, elements.as_mut_ptr().cast(), object.raw, *size, &[])
        }?;
        Ok(elements)
    }

    /// The same in the other direction. `elements` must be as many as it has.
    pub fn copy_from_slice(&self, queue: &Queue, elements: &[T]) -> Result<()> {
        if elements.len() != self.len() {
            let shorter = if elements.len() < self.len() { "src_ptr" } else { "dst_ptr" };
            return Reason::OutOfRange.refuse(COPY, shorter);
        }
        let _borrow = self.borrow_for(queue, Access::Write)?;
        let Allocation { object, size } = &self.memory;
        let first = elements.as_ptr().cast();
        // SAFETY: both sides have this size, and the call blocks.
        unsafe { queue.enqueue_memcpy_intel(true, object.raw, first, *size, &[]) }.map(drop)
    }

    fn borrow_for(&self, queue: &Queue, access: Access) -> Result<HostBorrow> {
        let Allocation { object, size } = &self.memory;
        let call = Checked::new(COPY, &queue.0);
        call.admit("self", object)?;
        if let Some(device) = &self.device {
            call.require(queue.info(info::QueueDevice)? == *device, "self", Reason::WrongKind)?;
        }
        HostBorrow::new(&call, "self", object, 0..*size, access)
    }
}

impl<T: Pod> Settable for &Usm<T> {
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Pointer(TypeId::of::<T>())
    }

    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.memory.object)
    }

    /// The caller must ensure that the parameter is a pointer, and keep the allocation alive while it is set.
    unsafe fn set(&self, kernel: &mut Kernel, index: u32) -> Result<()> {
        // SAFETY: the address is that of a live USM allocation, which the caller keeps alive.
        unsafe { kernel.set_arg_mem_pointer_intel(index, self.memory.as_ptr()) }
    }
}

impl<E> TypedMemory for Usm<E> {
    type Element = E;
}

impl<T: Pointee<E>, E: Pod> Global<T> for &Usm<E> {}
