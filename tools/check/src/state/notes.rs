//! What the checker knows of an object, kept with the object.

use super::clock::Moment;
use crate::place::Place;
use clbind_observe::Object;
use std::sync::{
    Mutex, OnceLock,
    atomic::{AtomicBool, AtomicU32},
};

pub const CONTEXT: &str = "cl_context";
pub const DEVICE: &str = "cl_device_id";
pub const EVENT: &str = "cl_event";
pub const KERNEL: &str = "cl_kernel";
pub const PLATFORM: &str = "cl_platform_id";
pub const PROGRAM: &str = "cl_program";
pub const QUEUE: &str = "cl_command_queue";
pub const SAMPLER: &str = "cl_sampler";
pub const SEMAPHORE: &str = "cl_semaphore_khr";
pub use clbind_observe::kinds::MEMORY;

pub enum Slot {
    Life,
    /// The devices of an object that stands for some, or the uses of one that is memory.
    Shared,
    /// Each type of object has one type of note here.
    OfItsType,
}

pub trait Note: Send + Sync + Sized + 'static {
    const SLOT: Slot = Slot::OfItsType;

    fn on(object: &Object, new: impl FnOnce() -> Self) -> &Self {
        let note = object.notes[Self::SLOT as usize].get_or_init(|| Box::new(new()));
        note.downcast_ref().expect("a type of object has one type of note in each slot")
    }

    fn if_on(object: &Object) -> Option<&Self> {
        object.notes[Self::SLOT as usize].get()?.downcast_ref()
    }
}

#[derive(Default)]
pub struct Life {
    pub made: OnceLock<Place>,
    pub released: Mutex<Place>,
    /// Whether it may be in use after its last release: by a callback, or through an object that keeps it.
    pub may_live_on: AtomicBool,
    /// The command that frees it, if it is an allocation for which one is enqueued.
    pub freed_by: OnceLock<Moment>,
    /// The thread that has it to itself for a call, or 0.
    pub user: AtomicU32,
}

impl Note for Life {
    const SLOT: Slot = Slot::Life;
}

impl Life {
    pub fn of(object: &Object) -> &Self {
        Self::on(object, Self::default)
    }

    pub fn made(object: &Object) -> Place {
        Self::of(object).made.get().cloned().unwrap_or_default()
    }
}
