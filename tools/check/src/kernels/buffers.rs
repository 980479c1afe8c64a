//! Makes buffers with red zones, and keeps the larger memory alive for as long as the program uses its part.
//!
//! The program gets a sub-buffer of a larger buffer. Some drivers make no image of a sub-buffer, though. There it gets a
//! buffer that uses the middle of some host memory.

use crate::state::{
    attachments::{Attachment, Slot},
    driver::{Driver, raw},
    locks::locked,
    pool::{LargerBuffer, Lease, Pool},
    red_zones::{Life, RedZones, Storage, memory_object},
    zone_bytes::{ZONE, ZoneBytes},
};
use clbind::sys::*;
use clbind_observe::{Object, memory::pointer};
use memmap2::MmapMut;
use std::{
    ffi::c_void,
    ptr::null_mut,
    sync::{Arc, Mutex},
};

/// Makes a buffer with the program's own command, from flags, a size and a host pointer. Returns 0 if that fails.
pub type Create<'a> = &'a dyn Fn(u64, u64, u64) -> u64;

/// A buffer that the program has asked for, and that the driver has accepted.
pub struct Request {
    pub flags: u64,
    /// What `CL_MEM_FLAGS` gives for it.
    pub reported_flags: u64,
    pub size: u64,
    /// The address of its first contents, or 0.
    pub contents: u64,
    /// How many bytes go before it.
    pub front: u64,
}

impl Request {
    fn total(&self) -> u64 {
        self.front + self.size + ZONE
    }

    /// Host memory for the buffer and its zones, with the first contents in the middle. Pages that nothing touches cost
    /// no memory.
    ///
    /// # Safety
    ///
    /// The contents must be readable.
    unsafe fn host_memory(&self) -> Option<MmapMut> {
        let mut memory = MmapMut::map_anon(self.total() as usize).ok()?;
        let middle = &mut memory[self.front as usize..][..self.size as usize];
        if self.contents != 0 {
            // SAFETY: the caller ensures that the source is readable, and `middle` is as long.
            unsafe { pointer(self.contents).copy_to(middle.as_mut_ptr(), middle.len()) };
        }
        Some(memory)
    }

    /// The buffer with its zones.
    ///
    /// # Safety
    ///
    /// The contents must be readable.
    pub unsafe fn make(
        &self,
        driver: &Driver,
        backing: &Backing,
        create: Create<'_>,
    ) -> Option<(u64, RedZones)> {
        // SAFETY: the caller ensures the same.
        unsafe {
            match backing {
                Backing::LargerBuffers(pool) => {
                    middle_of(driver, pool, self.new_larger_buffer(create)?, self.front)
                }
                Backing::HostMemory => self.in_host_memory(driver, create),
            }
        }
    }

    /// # Safety
    ///
    /// The contents must be readable.
    unsafe fn new_larger_buffer(&self, create: Create<'_>) -> Option<LargerBuffer> {
        // SAFETY: the caller ensures the same.
        let contents = if self.contents == 0 { None } else { Some(unsafe { self.host_memory() }?) };
        let address = contents.as_ref().map_or(0, |own| own.as_ptr().expose_provenance() as u64);
        let handle = memory_object(create(self.flags, self.total(), address));
        let Self { flags, reported_flags, .. } = *self;
        let (size, zones) = (self.total(), ZoneBytes::new());
        (!handle.is_null()).then_some(LargerBuffer { handle, flags, reported_flags, size, zones })
    }

    /// The buffer in host memory, with its zones. If the driver works on a copy of that, no overrun is seen.
    ///
    /// # Safety
    ///
    /// The contents must be readable.
    unsafe fn in_host_memory(
        &self,
        driver: &Driver,
        create: Create<'_>,
    ) -> Option<(u64, RedZones)> {
        // SAFETY: the caller ensures the same.
        let mut memory = unsafe { self.host_memory() }?;
        let whole = memory.as_mut_ptr().expose_provenance() as u64;
        let flags = self.reported_flags & !(CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
            | CL_MEM_USE_HOST_PTR;
        let buffer = Some(create(flags, self.size, whole + self.front)).filter(|own| *own != 0)?;
        let zones = RedZones::new(
            Storage::Host(whole),
            self.front,
            self.size,
            self.reported_flags,
            ZoneBytes::new(),
        );
        let life = zones.life.clone();
        let free = move || {
            locked(&life).is_held = false;
            drop(memory);
        };
        // SAFETY: the buffer is new.
        unsafe { on_destruction(driver, buffer, Box::new(free)) };
        Some((buffer, zones))
    }
}

/// A sub-buffer of `buffer` that starts at `front`, with its zones. `buffer` goes into `pool` when that is destroyed.
fn middle_of(
    driver: &Driver,
    pool: &Arc<Pool>,
    buffer: LargerBuffer,
    front: u64,
) -> Option<(u64, RedZones)> {
    let (whole, size) = (buffer.handle, buffer.size - front - ZONE);
    let storage = Storage::Buffer(whole.as_raw().expose_provenance() as u64);
    let zones = RedZones::new(storage, front, size, buffer.reported_flags, buffer.zones.clone());
    let lease = Arc::new(Lease { buffer, pool: pool.clone() });
    let region = cl_buffer_region { origin: front as usize, size: size as usize };
    // SAFETY: the lease keeps the larger buffer alive.
    let middle = unsafe { driver.cl.create_sub_buffer(whole, 0, &region) }.ok()?;
    let middle = middle.as_raw().expose_provenance() as u64;
    locked(&zones.life).lease = Some(lease.clone());
    // Commands and images can use the buffer after the program has released it.
    // SAFETY: the buffer is new.
    unsafe { on_destruction(driver, middle, Box::new(move || drop(lease))) };
    Some((middle, zones))
}

/// Where the buffers of a context get their red zones from.
#[derive(Clone)]
pub enum Backing {
    LargerBuffers(Arc<Pool>),
    HostMemory,
}

impl Attachment for Backing {
    const SLOT: Slot = Slot::KernelChecks;
}

impl Backing {
    /// It is chosen once for each live `context`. `front` is a valid start for a sub-buffer.
    pub fn of<'a>(driver: &Driver, context: &'a Object, front: u64) -> &'a Self {
        let limit = |key| driver.most(context, key).unwrap_or(0);
        Self::get_or_attach(context, || {
            if limit(CL_DEVICE_IMAGE_SUPPORT) != 0
                && refuses_image_of_sub_buffer(driver, context, front)
            {
                return Self::HostMemory;
            }
            Self::LargerBuffers(Pool::new(&driver.cl, limit(CL_DEVICE_GLOBAL_MEM_SIZE)).into())
        })
    }

    /// A buffer with its zones, if the pool has a larger one that was made for the same request.
    pub fn reuse(
        &self,
        driver: &Driver,
        flags: u64,
        size: u64,
        front: u64,
    ) -> Option<(u64, RedZones)> {
        let Self::LargerBuffers(pool) = self else { return None };
        middle_of(driver, pool, pool.take(flags, front + size + ZONE)?, front)
    }
}

/// Whether the driver of a live `context` refuses to make an image of a sub-buffer, as PoCL does.
fn refuses_image_of_sub_buffer(driver: &Driver, context: &Object, front: u64) -> bool {
    let (cl, handle) = (&driver.cl, cl_context::from_raw(raw(context.key.1)));
    let format =
        cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_UNORM_INT8 };
    // SAFETY: the context is alive, zeros are a valid description, and what is made here is released here.
    unsafe {
        let Ok(whole) = cl.create_buffer(handle, CL_MEM_READ_WRITE, 2 * front as usize) else {
            return false;
        };
        let region = cl_buffer_region { origin: front as usize, size: 64 };
        let part = cl.create_sub_buffer(whole, 0, &region).unwrap_or_default();
        let shape = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE1D_BUFFER,
            image_width: 16,
            mem_object: part,
            ..std::mem::zeroed()
        };
        let image = driver.next.create_image(handle, 0, &format, &shape, null_mut(), null_mut());
        [image, part, whole].into_iter().for_each(|own| _ = cl.release_mem_object(own));
        image.is_null()
    }
}

/// Has `work` run when the driver destroys `buffer`. If the driver refuses that, it never runs, and is leaked.
///
/// # Safety
///
/// The buffer must be alive, and what `work` borrows must outlive it.
unsafe fn on_destruction(driver: &Driver, buffer: u64, work: Box<dyn FnOnce() + Send + '_>) {
    /// # Safety
    ///
    /// `data` must be the box that is made below, and is used only once.
    unsafe extern "system" fn run(_: cl_mem, data: *mut c_void) {
        // SAFETY: the caller ensures the type of `data`.
        unsafe { Box::from_raw(data.cast::<Box<dyn FnOnce()>>())() };
    }
    let data = Box::into_raw(Box::new(work as Box<dyn FnOnce()>)).cast();
    // SAFETY: the caller ensures that the buffer is alive, and a driver runs each callback once.
    unsafe {
        driver.next.set_mem_object_destructor_callback(memory_object(buffer), Some(run), data)
    };
}

/// Makes the program's live `buffer` last as long as `part`, which is its new sub-buffer to the program but a sibling to
/// the driver.
pub fn keep_alive(driver: &Driver, buffer: &Object, part: u64) {
    let Some(zones) = RedZones::attached_to(buffer) else { return };
    let (handle, life) = (memory_object(buffer.key.1), zones.life.clone());
    match &mut *locked(&life) {
        life if life.is_over() => return,
        life => life.sub_buffers += 1,
    }
    // SAFETY: both buffers are alive, a layer is never dropped, and the callback releases the reference taken here.
    unsafe {
        _ = driver.cl.retain_mem_object(handle);
        let release = move || {
            _ = driver.cl.release_mem_object(handle);
            let_go(&life, |life| life.sub_buffers -= 1);
        };
        on_destruction(driver, part, Box::new(release));
    }
}

/// Releases the unused larger buffers of a `context` that the program has released.
pub fn close_pool(context: &Object) {
    if let Some(Backing::LargerBuffers(pool)) = Backing::attached_to(context) {
        pool.close();
    }
}

/// Notes that the program has released or freed `object`. Host memory lasts until its buffer is destroyed.
pub fn release(object: &Object) {
    if let Some(zones) = RedZones::attached_to(object)
        && !matches!(zones.whole, Storage::Host(_))
    {
        let_go(&zones.life, |life| life.is_held = false);
    }
}

/// Applies `change`, and gives up the larger buffer if the life is over after that.
fn let_go(life: &Mutex<Life>, change: impl FnOnce(&mut Life)) {
    let mut life = locked(life);
    change(&mut life);
    let lease = if life.is_over() { life.lease.take() } else { None };
    drop(life);
    drop(lease);
}
