//! Finds a kernel that changes a buffer with `CL_MEM_READ_ONLY`, by comparing its contents before and after a launch.

use super::side_queue;
use crate::{
    checked_call::CheckedCall,
    every_command::handles,
    finding::Finding,
    state::{
        attachments::Lifecycle,
        kernels::KernelState,
        locks::locked,
        memory::{MemoryState, root},
        red_zones::{Piece, Storage},
        signature::ParameterKind,
    },
};
use clbind::sys::CL_MEM_READ_ONLY;
use clbind_observe::Object;
use clbind_report::rules::READ_ONLY_WRITTEN;
use std::sync::Arc;

/// How many bytes at the start of a buffer are compared.
const MOST_BYTES: u64 = 16 << 20;

/// The contents of a read-only argument before its launch.
pub struct Snapshot {
    argument: String,
    buffer: Arc<Object>,
    bytes: Vec<u8>,
}

fn contents(checked: &CheckedCall<'_>, queue: &Object, buffer: &Object) -> Option<Vec<u8>> {
    let driver = &checked.checker.driver;
    let length = buffer.size?.min(MOST_BYTES);
    handles::is_usable(checked, buffer).then_some(())?;
    let flags = MemoryState::of(driver, buffer).flags;
    let piece = Piece { storage: Storage::Buffer(buffer.key.1), offset: 0, length, flags };
    // SAFETY: the program holds the buffer, which is an argument of a kernel in the queue's context.
    side_queue::with(driver, queue, |side| unsafe { side.read(driver, &[piece]) })
}

/// Copies the read-only buffers whose parameters are not `const`. All earlier commands must have ended.
pub fn snapshots(checked: &CheckedCall<'_>, queue: &Object, kernel: &KernelState) -> Vec<Snapshot> {
    let arguments = locked(&kernel.arguments).clone();
    let objects = arguments
        .iter()
        .enumerate()
        .filter_map(|(index, own)| Some((index, own.as_ref()?.object.as_ref()?)));
    let is_read_only = |object: &Object| {
        object.kind == "buffer"
            && handles::is_usable(checked, object)
            && MemoryState::of(&checked.checker.driver, object).flags & CL_MEM_READ_ONLY != 0
    };
    // Another argument may rightly write the same storage: the whole buffer, an image of it, or an allocation under it.
    let may_share = |buffer: &Object, other: &Object| match other.kind {
        "buffer" | "sampler" | "queue" => {
            root(other).number == root(buffer).number && !is_read_only(other)
        }
        _ => true,
    };
    let suspects = objects.clone().filter(|(index, buffer)| {
        let kind = kernel.parameter_kind(*index);
        kind.is_none_or(|kind| kind == ParameterKind::Buffer { is_const: false })
            && is_read_only(buffer)
            && !objects.clone().any(|(_, other)| may_share(buffer, other))
    });
    let snapshot = |(index, buffer): (usize, &Arc<Object>)| {
        let argument = kernel.describe(index);
        let bytes = contents(checked, queue, buffer)?;
        Some(Snapshot { argument, buffer: buffer.clone(), bytes })
    };
    suspects.filter_map(snapshot).collect()
}

impl Snapshot {
    /// The finding, if the buffer has changed.
    pub fn compare(&self, checked: &CheckedCall<'_>, queue: &Object) -> Option<Finding> {
        let Self { argument, buffer, bytes } = self;
        let changed = super::verdicts::changed(bytes, &contents(checked, queue, buffer)?)?;
        let message = format!(
            "{argument} was written in bytes {} to {} of {buffer}, which was made with CL_MEM_READ_ONLY",
            changed.start, changed.end
        );
        Some(Lifecycle::note_made(Finding::new(READ_ONLY_WRITTEN, message), buffer))
    }
}
