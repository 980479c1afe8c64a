//! Moves large transfers through pinned memory. A driver does that too, but with one thread, which cannot copy as fast
//! as a GPU's link carries.

// Calls: Queue::enqueue_marker_with_wait_list, Queue::flush, unsafe Queue::enqueue_read_buffer_ptr
// Calls: unsafe Queue::enqueue_write_buffer_ptr

extern crate std;

use super::{
    buffer::Buffer,
    checked::Checked,
    context_state::ContextState,
    error::Result,
    event_lists::{Events, each},
    internal_queue,
    locks::lock,
    object::Object,
    pinned::{self, Pinned},
    queue::QueueState,
    usage::{Access, Uses},
};
use crate::{
    owned::{Context, Event, Queue},
    sys,
};
use bytemuck::Pod;
use core::{mem, num::NonZero, sync::atomic::Ordering::Relaxed};
use std::{
    sync::{Mutex, OnceLock},
    thread,
    vec::Vec,
};

/// The most bytes that one command moves. Each thread has pinned memory for two such pieces.
const PIECE: usize = 2 << 20;
const MOST_THREADS: usize = 8;
/// With fewer cores than this, the driver's own transfer is as fast.
const LEAST_CORES: usize = 4;
/// For fewer bytes than this, starting the threads costs more than they gain.
const LEAST_STAGED: usize = 32 << 20;
/// Pinning the memory takes as long as staging saves on this many bytes, so a context that moves fewer gets none.
const LEAST_IN_ALL: usize = 128 << 20;

/// Whether blocking transfers between a buffer and a slice are *staged*: cut into pieces, which several threads copy
/// through pinned memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Staging {
    /// Large transfers are, on the drivers where that is known to be faster.
    #[default]
    Auto,
    /// Each transfer is one command.
    Never,
    /// Transfers of any size are, on any driver.
    Always,
}

impl Context {
    /// Chooses how the transfers of this context's buffers are made. `Staging::Never` also frees the pinned memory.
    #[inline]
    pub fn set_staging(&self, staging: Staging) {
        self.0.shared.staging.store(staging as u8, Relaxed);
        if staging == Staging::Never {
            lock(&self.0.shared.attached::<StagingState>().pieces).clear();
        }
    }
}

/// What a context keeps for its staged transfers.
#[derive(Default)]
struct StagingState {
    /// Pinned memory, one entry for each thread.
    pieces: Mutex<Vec<Pinned<u8>>>,
    /// How many bytes of its transfers have suited staging.
    suited: Mutex<usize>,
}

/// The host's side of a transfer.
pub(crate) enum HostSlice<'a> {
    Source(&'a [u8]),
    Target(&'a mut [u8]),
}

impl HostSlice<'_> {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Source(bytes) => bytes,
            Self::Target(bytes) => bytes,
        }
    }

    /// Takes up to `most` bytes off its start.
    #[inline]
    fn split_off(&mut self, most: usize) -> Self {
        let length = most.min(self.bytes().len());
        match self {
            Self::Source(bytes) => {
                let (first, rest) = bytes.split_at(length);
                *bytes = rest;
                Self::Source(first)
            }
            Self::Target(bytes) => {
                let (first, rest) = mem::take(bytes).split_at_mut(length);
                *bytes = rest;
                Self::Target(first)
            }
        }
    }
}

#[inline]
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get))
}

/// Whether a transfer of `size` bytes should be staged.
#[inline]
pub fn suits(context: &ContextState, size: usize) -> bool {
    match context.staging.load(Relaxed) {
        chosen if chosen == Staging::Auto as u8 => {
            size >= LEAST_STAGED
                && context.faults.pageable_transfers_are_slow
                && cores() >= LEAST_CORES
        }
        chosen => chosen == Staging::Always as u8 && size > 0,
    }
}

/// Makes a blocking transfer from the byte `offset` of `buffer` on, which must have that range, and returns the event of
/// a piece. With `None` the caller must make it as one command, which then also gives the right error.
pub fn transfer<T: Pod>(
    queue: &Queue,
    buffer: &Buffer<T>,
    offset: usize,
    host: HostSlice<'_>,
    events: &dyn Events,
) -> Option<Event> {
    let (shared, bytes) = (&buffer.0.shared, host.bytes());
    if !suits(shared, bytes.len()) || pinned::contains(shared, bytes.as_ptr().addr()) {
        return None;
    }
    if shared.staging.load(Relaxed) == Staging::Auto as u8 {
        let staging = shared.attached::<StagingState>();
        let mut suited = lock(&staging.suited);
        *suited = suited.saturating_add(bytes.len());
        (*suited >= LEAST_IN_ALL).then_some(())?;
    }
    in_pieces(queue, &buffer.cast().ok()?, offset, host, events)
}

#[inline]
fn in_pieces(
    queue: &Queue,
    buffer: &Buffer<u8>,
    offset: usize,
    host: HostSlice<'_>,
    events: &dyn Events,
) -> Option<Event> {
    // Other bindings' commands cannot be kept out, and a thread that sets a user event must not be.
    if queue.0.is_foreign || queue.0.shared.deferred.has_unset_user_event() {
        return None;
    }
    let (size, mut uses) = (host.bytes().len(), Uses::default());
    let access = if matches!(host, HostSlice::Source(_)) { Access::Write } else { Access::Read };
    uses.add(&Checked::new("", &queue.0), "buffer", &buffer.0, offset..offset + size, access)
        .ok()?;

    let staging = buffer.0.shared.attached::<StagingState>();
    let mut pieces = staging.pieces.try_lock().ok()?;
    let threads = size.div_ceil(PIECE).clamp(2, cores().clamp(2, MOST_THREADS));
    let own = internal_queue::of(&buffer.context()).ok()?;
    while pieces.len() < threads {
        pieces.push(Pinned::unwritten(&own.context(), &own, 2 * PIECE).ok()?);
    }

    // The queue is locked only when all that the transfer waits for has ended, so that the lock cannot cause a hang.
    let state = QueueState::of(&queue.0);
    let mut count = state.command_count();
    if state.flags & sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 || each(events).len() > 0 {
        queue.enqueue_marker_with_wait_list(events).ok()?.wait().ok()?;
        count += 1;
    }
    let _alone = state.lock_after(count)?;

    // A second owner of the queue has a lock of its own.
    let raw = queue.0.retain_raw();
    let unlocked = Object::new(Queue::HANDLE_TYPE, &queue.0.shared, raw, queue.0.kept.clone());
    let staged = StagedTransfer {
        queue: Queue(unlocked.into()),
        buffer,
        piece: size.div_ceil(2 * threads).next_multiple_of(4096).min(PIECE),
        rest: Mutex::new((offset, host)),
    };
    let mut event = staged.run(&mut pieces[..threads])?;
    event.0.kept.origin = Some(queue.0.clone());
    Some(event)
}

/// What the threads of one transfer share.
struct StagedTransfer<'a, 'h> {
    queue: Queue,
    buffer: &'a Buffer<u8>,
    /// The bytes of each piece but the last.
    piece: usize,
    /// The offset in the buffer and the host's bytes that no thread has taken yet.
    rest: Mutex<(usize, HostSlice<'h>)>,
}

impl<'h> StagedTransfer<'_, 'h> {
    /// Works on this thread and on one more for each further entry of `pinned`, as far as the system gives those.
    #[inline]
    fn run(&self, pinned: &mut [Pinned<u8>]) -> Option<Event> {
        let (own, others) = pinned.split_first_mut()?;
        let outcomes: Vec<_> = thread::scope(|scope| {
            let helpers = Vec::from_iter(others.iter_mut().map_while(|pinned| {
                let builder = thread::Builder::new().name("clbind-staging".into());
                builder.spawn_scoped(scope, || self.work(pinned)).ok()
            }));
            let outcome = self.work(own).ok();
            helpers.into_iter().map(|helper| helper.join().ok()?.ok()).chain([outcome]).collect()
        });
        outcomes.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten().next()
    }

    /// Moves pieces through the two halves of `pinned` in turn until none is left. It returns the event of its last.
    #[inline]
    fn work(&self, pinned: &mut [u8]) -> Result<Option<Event>> {
        let (mut free, mut other) = pinned.split_at_mut(PIECE);
        let (mut under_way, mut last): (Option<Piece<'h>>, _) = (None, None);
        loop {
            let next = self.start(free)?;
            if let Some(piece) = mem::replace(&mut under_way, next) {
                last = Some(piece.finish(other)?);
            }
            if under_way.is_none() {
                return Ok(last);
            }
            mem::swap(&mut free, &mut other);
        }
    }

    /// Enqueues the next piece, if there is one. The caller must leave `pinned` alone while the result lives.
    #[inline]
    fn start(&self, pinned: &mut [u8]) -> Result<Option<Piece<'h>>> {
        let Self { queue, buffer, .. } = self;
        let mut rest = lock(&self.rest);
        let (offset, host) = (rest.0, rest.1.split_off(self.piece));
        let size = host.bytes().len();
        rest.0 += size;
        drop(rest);
        let event = match &host {
            _ if size == 0 => return Ok(None),
            HostSlice::Source(bytes) => {
                pinned[..size].copy_from_slice(bytes);
                let first = pinned.as_ptr();
                // SAFETY: `pinned` has `size` bytes, and a `Piece` does not end before its command.
                unsafe { queue.enqueue_write_buffer_ptr(buffer, false, offset, size, first, &[]) }?
            }
            // SAFETY: the same holds.
            HostSlice::Target(_) => unsafe {
                queue.enqueue_read_buffer_ptr(buffer, false, offset, size, pinned.as_mut_ptr(), &[])
            }?,
        };
        let piece = Piece { event, host };
        queue.flush().map(|()| Some(piece))
    }
}

/// A piece that is under way. Dropping it waits for its command.
struct Piece<'h> {
    event: Event,
    host: HostSlice<'h>,
}

impl Piece<'_> {
    #[inline]
    fn finish(mut self, pinned: &[u8]) -> Result<Event> {
        self.event.wait()?;
        if let HostSlice::Target(bytes) = &mut self.host {
            bytes.copy_from_slice(&pinned[..bytes.len()]);
        }
        Ok(self.event.clone())
    }
}

impl Drop for Piece<'_> {
    #[inline]
    fn drop(&mut self) {
        _ = self.event.wait_until_ended();
    }
}
