//! The red zones of a buffer or an allocation: known bytes before and after it, which only a faulty kernel changes.

use super::{
    attachments::{Attachment, Slot},
    pool::Lease,
    zone_bytes::{ZONE, ZoneBytes},
};
use clbind::sys::*;
use clbind_observe::memory::pointer;
use std::sync::{Arc, Mutex};

/// Memory that the checker can copy from and to, by its handle or its address.
#[derive(Clone, Copy)]
pub enum Storage {
    Buffer(u64),
    Svm(u64),
    Usm(u64),
    /// The checker's own memory, which a buffer uses through `CL_MEM_USE_HOST_PTR`.
    Host(u64),
}

pub fn memory_object(handle: u64) -> cl_mem {
    cl_mem::from_raw(pointer(handle).cast())
}

/// A run of bytes in some storage.
#[derive(Clone, Copy)]
pub struct Piece {
    pub storage: Storage,
    pub offset: u64,
    pub length: u64,
    /// The `CL_MEM_FLAGS` of a buffer, which may keep the host from copying it.
    pub flags: u64,
}

/// The larger memory that the checker has made in the place of the program's, which is the middle of it.
pub struct RedZones {
    pub whole: Storage,
    /// Where the program's part starts. It is a multiple of each alignment that the program can rely on.
    pub front: u64,
    pub size: u64,
    /// What `CL_MEM_FLAGS` gives for the buffer that the program has asked for.
    pub flags: u64,
    /// It is locked while the checker copies from or to the zones.
    pub life: Arc<Mutex<Life>>,
    pub bytes: Arc<ZoneBytes>,
}

/// What keeps the zones in existence.
pub struct Life {
    /// Whether the program holds the buffer or the allocation itself.
    pub is_held: bool,
    /// How many of its sub-buffers the driver has not destroyed yet.
    pub sub_buffers: u32,
    /// The larger buffer, if there is one, until this life is over.
    pub lease: Option<Arc<Lease>>,
}

impl Life {
    pub fn is_over(&self) -> bool {
        !self.is_held && self.sub_buffers == 0
    }
}

impl Attachment for RedZones {
    const SLOT: Slot = Slot::KernelChecks;
}

impl RedZones {
    pub fn new(whole: Storage, front: u64, size: u64, flags: u64, bytes: Arc<ZoneBytes>) -> Self {
        let life = Arc::new(Mutex::new(Life { is_held: true, sub_buffers: 0, lease: None }));
        Self { whole, front, size, flags, life, bytes }
    }

    /// The flags that the program expects of its buffer or of a view of that, for which the driver has `own`.
    pub fn expected_flags(&self, own: u64) -> u64 {
        const OF_HOST: u64 = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
        own & !OF_HOST | self.flags & OF_HOST
    }

    /// How much the driver's offset of a sub-buffer exceeds the program's.
    pub fn shift(&self) -> u64 {
        if matches!(self.whole, Storage::Buffer(_)) { self.front } else { 0 }
    }

    /// The zone before the program's part, and the one after it.
    pub fn pieces(&self) -> [Piece; 2] {
        [self.front - ZONE, self.front + self.size].map(|offset| Piece {
            storage: self.whole,
            offset,
            length: ZONE,
            flags: self.flags,
        })
    }

    /// The bytes that those should have.
    pub fn patterns(&self) -> [&'static [u8]; 2] {
        self.pieces().map(|piece| self.bytes.pattern(piece.offset))
    }
}
