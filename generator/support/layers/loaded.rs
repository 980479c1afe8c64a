//! The global state of a layer that a loader has started: the layer, and the functions that it passes calls to.

extern crate std;

use super::{next::Next, site::Site};
use crate::{
    layer::{Layer, entering},
    sys,
};
use core::{
    cell::UnsafeCell, ffi::c_void, fmt::Display, marker::PhantomData, mem::MaybeUninit, ops::Deref,
};
use std::{
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    vec::Vec,
};

/// How many sets of C functions a layer has. An extension's function is not told its platform, so each platform gets a
/// copy of its own. Set 0 is for the dispatch table. `clGetExtensionFunctionAddress`, which names no platform, takes
/// one of the others.
const FUNCTION_SETS: usize = 17;

/// Ties a library's entry points to its layer. `export_layer!` implements it.
pub trait Exported: 'static {
    /// The user's type.
    type Layer: Layer;
    /// Makes the layer, when a loader starts it.
    fn new(next: &Next) -> Self::Layer;
    /// The layer's name, for messages.
    fn name() -> impl Display {
        "a layer"
    }
    /// The library's one static.
    fn state() -> &'static State<Self::Layer>;
}

/// The static of a layer's library: the layer, its dispatch table, and what comes after it on each platform. Each cell
/// is written before the address of a function that reads it is given out, so calls take no lock.
pub struct State<L> {
    layer: UnsafeCell<MaybeUninit<L>>,
    table: UnsafeCell<sys::cl_icd_dispatch>,
    next: [UnsafeCell<MaybeUninit<Next>>; FUNCTION_SETS],
    /// The platform of each function set from 1 on.
    platforms: Mutex<Vec<Option<sys::cl_platform_id>>>,
    /// It is not behind the lock of `platforms`, which a forked child may find held for ever when it exits.
    is_running: AtomicBool,
    /// Whether the loader is one that never calls `clDeinitLayer`.
    pub(crate) ends_at_exit: AtomicBool,
    /// Whether `Layer::end` has been called, and `Layer::after_end` not yet.
    pub(crate) owes_after_end: AtomicBool,
}

// SAFETY: the cells are written under the lock, before any function that reads them is given out. Threads then only
// share the layer, which is `Sync`, and it is never moved or dropped.
unsafe impl<L: Sync> Sync for State<L> {}

impl<L: Layer> State<L> {
    /// What a library has before a loader starts it.
    pub const fn unstarted() -> Self {
        Self {
            layer: UnsafeCell::new(MaybeUninit::uninit()),
            table: UnsafeCell::new(sys::cl_icd_dispatch::EMPTY),
            next: [const { UnsafeCell::new(MaybeUninit::uninit()) }; FUNCTION_SETS],
            platforms: Mutex::new(Vec::new()),
            is_running: AtomicBool::new(false),
            ends_at_exit: AtomicBool::new(false),
            owes_after_end: AtomicBool::new(false),
        }
    }

    fn platforms(&self) -> MutexGuard<'_, Vec<Option<sys::cl_platform_id>>> {
        self.platforms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the layer with `new`, and returns its dispatch table. It is `None` if the layer is running already.
    pub(crate) fn start(
        &self,
        next: Next,
        new: impl FnOnce(&Next) -> (L, sys::cl_icd_dispatch),
    ) -> Option<*const sys::cl_icd_dispatch> {
        let mut platforms = self.platforms();
        if self.is_running.load(Ordering::Acquire) {
            return None;
        }
        let (layer, table) = new(&next);
        // SAFETY: the lock is held, and no loader calls a layer before it has started it. A loader that restarts one
        // is trusted to have no earlier call still inside it.
        unsafe {
            (*self.layer.get()).write(layer);
            (*self.next[0].get()).write(next);
            *self.table.get() = table;
        }
        platforms.clear();
        self.is_running.store(true, Ordering::Release);
        Some(self.table.get())
    }

    /// Marks the layer as stopped, and returns whether it was running. The layer is never dropped, since other threads
    /// may be inside it.
    pub(crate) fn stop(&self) -> bool {
        self.is_running.swap(false, Ordering::AcqRel)
    }

    /// The function that the layer has put in a slot of its table.
    ///
    /// The caller must ensure that the layer has started, and that `slot` is a position in `cl_icd_dispatch`.
    pub(crate) unsafe fn slot(&self, slot: usize) -> *mut c_void {
        // SAFETY: the caller ensures that `slot` is inside the table, which is written only when the layer starts.
        unsafe { self.table.get().cast::<*mut c_void>().add(slot).read() }
    }

    /// The number of the function set of `platform`, with the functions that its calls are passed to. `new` looks those
    /// up at the first request. It is `None` if all sets are taken, or the layer is not running.
    pub(crate) fn function_set(
        &self,
        platform: Option<sys::cl_platform_id>,
        new: impl FnOnce() -> Next,
    ) -> Option<(usize, &Next)> {
        let find = |all: &Vec<_>| all.iter().position(|known| *known == platform);
        if !self.is_running.load(Ordering::Acquire) {
            return None;
        }
        let known = find(&self.platforms());
        let set = 1 + match known {
            Some(position) => position,
            None => {
                // This calls the driver, so it holds no lock.
                let (next, mut platforms) = (new(), self.platforms());
                if find(&platforms).is_none() {
                    // SAFETY: the lock is held, and this set has not been given out since the layer started.
                    unsafe { (*self.next.get(1 + platforms.len())?.get()).write(next) };
                    platforms.push(platform);
                }
                find(&platforms)?
            }
        };
        // SAFETY: the cell was written before its platform joined the list.
        Some((set, unsafe { (*self.next[set].get()).assume_init_ref() }))
    }
}

/// The `Site` of one function set of a loaded layer. Its functions are given out only after `State` has been filled.
pub struct LoadedSite<E, const SET: usize>(PhantomData<E>);

impl<E: Exported, const SET: usize> Site for LoadedSite<E, SET> {
    type Layer = E::Layer;

    #[inline(always)]
    fn layer() -> &'static E::Layer {
        // SAFETY: this is reached only after `State::start` has written the cell.
        unsafe { (*E::state().layer.get()).assume_init_ref() }
    }

    #[inline(always)]
    fn next() -> impl Deref<Target = Next> {
        // SAFETY: the functions of a set are given out only after its cell has been written.
        unsafe { (*E::state().next[SET].get()).assume_init_ref() }
    }
}

/// The C function for the command at `position`, in a function set other than the dispatch table's.
pub fn function<E: Exported>(set: usize, position: usize) -> *mut c_void {
    macro_rules! at {
        ($($set:literal)*) => { [$(entering::looked_up::<LoadedSite<E, $set>>),*] };
    }
    let sets: [fn(usize) -> *mut c_void; FUNCTION_SETS - 1] =
        at!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
    sets[set - 1](position)
}
