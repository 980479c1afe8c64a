//! The commands whose outcome `--kernels` looks at.

use super::{
    attachments::Attachment, held_event::HeldEvent, kernels::KernelState, locks::locked,
    memory::shared_root, red_zones::RedZones, unfinished::EntryId,
};
use crate::output::CallSite;
use clbind_observe::Object;
use std::sync::Arc;

/// Memory with red zones that a kernel is given.
#[derive(Clone)]
pub struct KernelMemory {
    /// The buffer or the allocation that owns the storage.
    pub object: Arc<Object>,
    /// Which argument of which kernel it is.
    pub argument: String,
}

impl KernelMemory {
    /// Such memory among the arguments that are set now.
    pub fn of(kernel: &KernelState) -> Vec<Self> {
        let arguments = locked(&kernel.arguments);
        let memory = arguments.iter().enumerate().filter_map(|(index, argument)| {
            let object = shared_root(argument.as_ref()?.object.as_ref()?);
            RedZones::attached_to(object)?;
            Some(Self { object: object.clone(), argument: kernel.describe(index) })
        });
        memory.collect()
    }

    /// Joins the entries of each object, since nothing tells through which of them it was written.
    pub fn merged(all: Vec<Self>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        for memory in all {
            match merged.iter_mut().find(|own| own.object.number == memory.object.number) {
                Some(own) if own.argument.contains(&memory.argument) => {}
                Some(own) => own.argument += &format!(" or {}", memory.argument),
                None => merged.push(memory),
            }
        }
        merged
    }

    pub fn zones(&self) -> &RedZones {
        RedZones::attached_to(&self.object).expect("only memory with red zones is listed")
    }
}

/// A command that was not waited for, and that is judged once it has ended.
pub struct WatchedCommand {
    pub event: HeldEvent,
    pub command: EnqueuedCommand,
    pub entry: EntryId,
    /// Whether it may be waiting for the host in a way that we do not see. No later command is waited for meanwhile.
    pub may_need_host: bool,
    pub site: CallSite,
}

/// What is needed to judge a command.
pub struct EnqueuedCommand {
    pub queue: Arc<Object>,
    /// The name of its kernel or its command.
    pub actor: String,
    pub memory: Vec<KernelMemory>,
}
