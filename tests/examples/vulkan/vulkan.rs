//! The Vulkan side: a buffer and two semaphores to export, and the commands that fill and read the buffer.

use crate::chosen::Result;
use ash::{Device, Entry, Instance, khr, vk};
use std::os::fd::{FromRawFd, OwnedFd};

pub const LENGTH: usize = 4 << 20;
pub const SIZE: usize = LENGTH * size_of::<u32>();
/// Filling this often makes Vulkan late, so that a missing wait shows.
const FILLS: usize = 500;
const MEMORY_FD: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const SEMAPHORE_FD: vk::ExternalSemaphoreHandleTypeFlags =
    vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

/// A Vulkan buffer with the memory that is bound to it.
type Buffer = (vk::Buffer, vk::DeviceMemory);

/// A Vulkan device, with the buffer and the two semaphores that it shares with OpenCL.
pub struct Vulkan {
    instance: Instance,
    device: Device,
    family: u32,
    pool: vk::CommandPool,
    shared: Buffer,
    readable: Buffer,
    values: *const u32,
    pub filled: vk::Semaphore,
    pub changed: vk::Semaphore,
    _library: Entry,
}

impl Vulkan {
    /// Takes the device with OpenCL's UUID. Names and order differ between the two.
    pub unsafe fn new(uuid: [u8; 16]) -> Result<Self> {
        unsafe {
            let library =
                Entry::load().map_err(|error| format!("there is no Vulkan loader: {error}"))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
            let instance = library.create_instance(
                &vk::InstanceCreateInfo::default().application_info(&application),
                None,
            );
            let instance =
                instance.map_err(|error| format!("there is no Vulkan 1.1 driver: {error}"))?;
            let is_it = |physical: &vk::PhysicalDevice| {
                let mut identity = vk::PhysicalDeviceIDProperties::default();
                instance.get_physical_device_properties2(
                    *physical,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut identity),
                );
                identity.device_uuid == uuid
            };
            let physical = instance
                .enumerate_physical_devices()?
                .into_iter()
                .find(is_it)
                .ok_or("no Vulkan device has the OpenCL device's UUID")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families
                .iter()
                .position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
            let family = family.ok_or("the Vulkan device has no compute queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let extensions =
                [khr::external_memory_fd::NAME.as_ptr(), khr::external_semaphore_fd::NAME.as_ptr()];
            let wanted = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions);
            let device = instance
                .create_device(physical, &wanted, None)
                .map_err(|error| format!("Vulkan cannot export file descriptors: {error}"))?;

            let kinds = instance.get_physical_device_memory_properties(physical);
            let (shared, readable) = (
                buffer(&device, &kinds, Use::Exported)?,
                buffer(&device, &kinds, Use::ReadByHost)?,
            );
            let semaphore = || {
                let mut export =
                    vk::ExportSemaphoreCreateInfo::default().handle_types(SEMAPHORE_FD);
                device.create_semaphore(
                    &vk::SemaphoreCreateInfo::default().push_next(&mut export),
                    None,
                )
            };
            let (filled, changed) = (semaphore()?, semaphore()?);
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(family),
                None,
            )?;
            let values = device
                .map_memory(readable.1, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?
                .cast();
            Ok(Self {
                instance,
                device,
                family,
                pool,
                shared,
                readable,
                values,
                filled,
                changed,
                _library: library,
            })
        }
    }

    pub unsafe fn export_memory(&self) -> Result<OwnedFd> {
        let wanted = vk::MemoryGetFdInfoKHR::default().memory(self.shared.1).handle_type(MEMORY_FD);
        Ok(unsafe {
            OwnedFd::from_raw_fd(
                khr::external_memory_fd::Device::new(&self.instance, &self.device)
                    .get_memory_fd(&wanted)?,
            )
        })
    }

    pub unsafe fn export_semaphore(&self, semaphore: vk::Semaphore) -> Result<OwnedFd> {
        let wanted =
            vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(SEMAPHORE_FD);
        Ok(unsafe {
            OwnedFd::from_raw_fd(
                khr::external_semaphore_fd::Device::new(&self.instance, &self.device)
                    .get_semaphore_fd(&wanted)?,
            )
        })
    }

    /// It returns before the buffer is filled.
    pub unsafe fn fill(&self, value: u32, is_ordered: bool) -> Result<()> {
        let signalled = Vec::from_iter(is_ordered.then_some(self.filled));
        unsafe {
            self.submit(&[], &signalled, |commands| {
                for _ in 0..FILLS {
                    self.barrier(commands, self.shared.0, [self.family; 2]);
                    self.device.cmd_fill_buffer(commands, self.shared.0, 0, vk::WHOLE_SIZE, value);
                }
                self.barrier(commands, self.shared.0, [self.family, vk::QUEUE_FAMILY_EXTERNAL]);
            })
        }
    }

    pub unsafe fn read(&self, is_ordered: bool) -> Result<&[u32]> {
        let awaited = Vec::from_iter(is_ordered.then_some(self.changed));
        unsafe {
            self.submit(&awaited, &[], |commands| {
                self.barrier(commands, self.shared.0, [vk::QUEUE_FAMILY_EXTERNAL, self.family]);
                self.device.cmd_copy_buffer(
                    commands,
                    self.shared.0,
                    self.readable.0,
                    &[vk::BufferCopy::default().size(SIZE as u64)],
                );
                self.barrier(commands, self.readable.0, [self.family; 2]);
            })?;
            self.device.device_wait_idle()?;
            Ok(std::slice::from_raw_parts(self.values, LENGTH))
        }
    }

    unsafe fn submit(
        &self,
        awaited: &[vk::Semaphore],
        signalled: &[vk::Semaphore],
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<()> {
        let (device, stages) =
            (&self.device, vec![vk::PipelineStageFlags::ALL_COMMANDS; awaited.len()]);
        unsafe {
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default()
                    .command_pool(self.pool)
                    .command_buffer_count(1),
            )?;
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default())?;
            record(commands[0]);
            device.end_command_buffer(commands[0])?;
            let work =
                vk::SubmitInfo::default().wait_semaphores(awaited).wait_dst_stage_mask(&stages);
            let work = work.command_buffers(&commands).signal_semaphores(signalled);
            Ok(device.queue_submit(
                device.get_device_queue(self.family, 0),
                &[work],
                vk::Fence::null(),
            )?)
        }
    }

    /// Makes earlier writes visible, and hands the buffer from one queue family to the other.
    unsafe fn barrier(
        &self,
        commands: vk::CommandBuffer,
        buffer: vk::Buffer,
        [from, to]: [u32; 2],
    ) {
        let (all, access) = (
            vk::PipelineStageFlags::ALL_COMMANDS,
            vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
        );
        let barrier = vk::BufferMemoryBarrier::default()
            .buffer(buffer)
            .size(vk::WHOLE_SIZE)
            .src_access_mask(access)
            .dst_access_mask(access);
        let barriers = [barrier.src_queue_family_index(from).dst_queue_family_index(to)];
        unsafe {
            self.device.cmd_pipeline_barrier(
                commands,
                all,
                all | vk::PipelineStageFlags::HOST,
                vk::DependencyFlags::empty(),
                &[],
                &barriers,
                &[],
            )
        };
    }
}

/// What a buffer is for, which decides the kind of memory that it gets.
#[derive(PartialEq)]
enum Use {
    Exported,
    ReadByHost,
}

unsafe fn buffer(
    device: &Device,
    kinds: &vk::PhysicalDeviceMemoryProperties,
    purpose: Use,
) -> Result<Buffer> {
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(MEMORY_FD);
    let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MEMORY_FD);
    let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
    let (mut wanted, mut memory) = (
        vk::BufferCreateInfo::default().size(SIZE as u64).usage(usage),
        vk::MemoryAllocateInfo::default(),
    );
    let mut flags = vk::MemoryPropertyFlags::HOST_VISIBLE
        | vk::MemoryPropertyFlags::HOST_COHERENT
        | vk::MemoryPropertyFlags::HOST_CACHED;
    if purpose == Use::Exported {
        (wanted, memory, flags) = (
            wanted.push_next(&mut external),
            memory.push_next(&mut export),
            vk::MemoryPropertyFlags::DEVICE_LOCAL,
        );
    }
    unsafe {
        let buffer = device.create_buffer(&wanted, None)?;
        let needs = device.get_buffer_memory_requirements(buffer);
        let fits = |kind: &u32| {
            needs.memory_type_bits >> kind & 1 == 1
                && kinds.memory_types[*kind as usize].property_flags.contains(flags)
        };
        let kind =
            (0..kinds.memory_type_count).find(fits).ok_or("Vulkan has no memory for the buffer")?;
        let memory = device
            .allocate_memory(&memory.allocation_size(needs.size).memory_type_index(kind), None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, memory))
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        unsafe {
            _ = self.device.device_wait_idle();
            for (buffer, memory) in [self.shared, self.readable] {
                self.device.destroy_buffer(buffer, None);
                self.device.free_memory(memory, None);
            }
            [self.filled, self.changed]
                .into_iter()
                .for_each(|semaphore| self.device.destroy_semaphore(semaphore, None));
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
