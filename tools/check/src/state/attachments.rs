//! Attaches the checker's own data to an object in the observer's table, so that it is dropped with the object.

use super::{clock::CommandId, sampled_place::SampledPlace};
use crate::{finding::Finding, place::Place};
use clbind_observe::Object;
use std::sync::{
    Mutex, OnceLock,
    atomic::{AtomicBool, AtomicU32},
};

/// One of an object's four slots for attachments.
pub enum Slot {
    /// Every object's `Lifecycle`.
    Lifecycle,
    /// The `Devices` of a platform, device, context or queue, or the access history of memory.
    Shared,
    /// The state that is specific to the object's type, such as `KernelState`.
    OfItsType,
    /// What `--kernels` adds to memory, a queue or a context.
    KernelChecks,
}

/// A type of data that can be attached to an object.
pub trait Attachment: Send + Sync + Sized + 'static {
    const SLOT: Slot = Slot::OfItsType;

    fn get_or_attach(object: &Object, new: impl FnOnce() -> Self) -> &Self {
        object.get_or_attach(Self::SLOT as usize, new)
    }

    fn attached_to(object: &Object) -> Option<&Self> {
        object.attachments[Self::SLOT as usize].get()?.downcast_ref()
    }
}

/// Where an object was created and released, and who may still be using it.
#[derive(Default)]
pub struct Lifecycle {
    pub made: OnceLock<Place>,
    pub released: Mutex<Place>,
    /// Whether it may be in use after its last release: by a callback, or through an object that keeps it.
    pub may_live_on: AtomicBool,
    /// The command that frees it, if it is an allocation for which one is enqueued.
    pub freed_by: OnceLock<CommandId>,
    /// The thread that is in a call which needs the object to itself, or 0.
    pub exclusive_thread: AtomicU32,
    /// Where the commands that use it are enqueued.
    pub used: Mutex<SampledPlace>,
}

impl Attachment for Lifecycle {
    const SLOT: Slot = Slot::Lifecycle;
}

impl Lifecycle {
    pub fn of(object: &Object) -> &Self {
        Self::get_or_attach(object, Self::default)
    }

    pub fn made(object: &Object) -> Place {
        Self::of(object).made.get().cloned().unwrap_or_default()
    }

    /// Adds to `finding` where `object` was made.
    pub fn note_made(finding: Finding, object: &Object) -> Finding {
        finding.note(format!("{object} was made"), &Self::made(object))
    }
}
