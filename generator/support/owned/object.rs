//! `Object`, which is inside every owning type: one reference to an OpenCL object, with what it keeps alive.

extern crate std;

use super::{
    context_state::{self, ContextState},
    dependency::Dependency,
    error::{Error, Result},
    locks::lock,
    pending::PendingCommands,
};
use crate::{Library, core_api, support::call::Call, sys};
use core::{any::Any, ffi::c_void, fmt, hash, mem};
use std::{
    boxed::Box,
    sync::{Arc, Mutex, OnceLock},
    vec::Vec,
};

/// A function that retains or releases an object.
///
/// Its caller must ensure that the handle is live, and own the reference that a release gives up.
pub(crate) type RetainOrRelease = unsafe fn(&Object) -> Result<()>;

/// A type of handle, with the functions that retain and release it. Each function that frees allocations, such as
/// `clSVMFree`, has one too.
#[doc(hidden)]
pub struct HandleType {
    pub name: &'static str,
    pub category: Category,
    pub retain: Option<RetainOrRelease>,
    pub release: Option<RetainOrRelease>,
    /// Runs before the release of an object that has a state, and returns whether the release should go ahead.
    pub before_release: Option<fn(&Object) -> bool>,
}

/// The types of handle that the hand-written code treats in their own way.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Category {
    Platform,
    Device,
    Context,
    Queue,
    Event,
    Memory,
    Allocation,
    Other,
}

/// One reference to an OpenCL object, which is released when this is dropped.
#[doc(hidden)]
pub struct Object {
    pub raw: *mut c_void,
    pub handle_type: &'static HandleType,
    pub shared: Arc<ContextState>,
    pub kept: KeptAlive,
    /// Whether other code or another API may use it too, so that we do not see all of its uses.
    pub is_foreign: bool,
    /// The user events that an event's command waits for.
    pub dependency: Option<Arc<Dependency>>,
    /// The commands that use it and were enqueued while its context had a user event with no status. They are boxed,
    /// since few objects get any, and a small `Object` is quicker to make and to move.
    pub commands: Mutex<Option<Box<PendingCommands>>>,
    /// Whether dropping it releases.
    is_counted: bool,
    /// What another file records of it, such as the users of a buffer. Most objects never get any.
    state: OnceLock<Box<dyn Any + Send + Sync>>,
}

// SAFETY: a driver takes a handle from any thread, and the other fields are `Send`.
unsafe impl Send for Object {}
// SAFETY: OpenCL's calls are thread-safe. The few objects that are not are held in an `Exclusive`, which is not `Sync`.
unsafe impl Sync for Object {}

/// The objects that an `Object` keeps alive.
#[derive(Clone, Default)]
#[doc(hidden)]
pub struct KeptAlive {
    /// The object that it was made from. It has a field of its own, so that the usual case does not allocate.
    pub origin: Option<Arc<Object>>,
    /// Any further objects. A kernel has its arguments here, by their index.
    pub others: Vec<Option<Arc<Object>>>,
    /// A bit for each of a kernel's first 64 arguments that has been set. A copy of the kernel gets it with them.
    pub set_arguments: u64,
}

impl KeptAlive {
    #[inline]
    pub fn push(&mut self, object: &Arc<Object>) {
        match self.origin {
            None => self.origin = Some(object.clone()),
            Some(_) => self.others.push(Some(object.clone())),
        }
    }

    #[inline]
    pub fn extend(&mut self, other: &Self) {
        match self.origin.is_none() && self.others.is_empty() {
            // The copy of a kernel needs its arguments in their places.
            true => self.clone_from(other),
            false => self.others.extend(other.iter().cloned().map(Some)),
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        self.origin.iter().chain(self.others.iter().flatten())
    }

    #[inline]
    fn find(&self, handle_type: &HandleType, raw: *mut c_void) -> Option<&Arc<Object>> {
        self.iter().find_map(|object| {
            match object.raw == raw && object.handle_type.name == handle_type.name {
                true => Some(object),
                false => object.kept.find(handle_type, raw),
            }
        })
    }
}

/// Whether the caller hands its own reference to a handle over, or the new owner must retain one.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum Reference {
    Given,
    Borrowed,
}

impl Object {
    /// Takes over one reference to `raw`, which belongs to the context or the platform of `shared`.
    #[inline]
    pub fn new(
        handle_type: &'static HandleType,
        shared: &Arc<ContextState>,
        raw: *mut c_void,
        kept: KeptAlive,
    ) -> Self {
        Self {
            raw,
            handle_type,
            shared: shared.clone(),
            kept,
            is_foreign: false,
            dependency: None,
            commands: Mutex::default(),
            is_counted: true,
            state: OnceLock::new(),
        }
    }

    /// An object for the context of `shared`. It releases nothing, since `shared` holds the reference.
    #[inline]
    pub fn context(handle_type: &'static HandleType, shared: &Arc<ContextState>) -> Self {
        let mut context =
            Self::new(handle_type, shared, shared.context.as_raw(), KeptAlive::default());
        context.is_counted = false;
        context
    }

    /// Gives a new platform, device or context the `ContextState` of its own that it needs.
    ///
    /// The caller must ensure that its handle is live and of its type, and that it owns a reference if it is a context.
    #[inline]
    pub unsafe fn with_own_state(mut self) -> Result<Self> {
        let category = self.handle_type.category;
        if !matches!(category, Category::Platform | Category::Device | Category::Context) {
            return Ok(self);
        }
        // SAFETY: the caller ensures that the handle is live. A context's reference passes to the new state below.
        let mut shared = unsafe { own_state(self.handle_type, &self.shared.library, self.raw) }?;
        if category == Category::Context {
            // PoCL reports the parent of a sub-device as the context's device.
            let given = self.kept.iter().map(|device| sys::cl_device_id::from_raw(device.raw));
            if self.kept.origin.is_some() {
                shared.devices = given.chain(shared.devices.iter().copied()).collect();
            }
            for device in self.kept.iter() {
                lock(&shared.device_objects).push(device.clone());
            }
            self.is_counted = false;
        }
        self.shared = Arc::new(shared);
        Ok(self)
    }

    /// An object that other code has made, in the context or on the platform of `parent`. Without a parent it is a
    /// platform, a device or a context of the system's library.
    ///
    /// The caller must ensure that `raw` is null or such a live handle of this type, and own a reference if that is
    /// `Given`.
    #[inline]
    pub unsafe fn import(
        handle_type: &'static HandleType,
        parent: Option<&Self>,
        raw: *mut c_void,
        reference: Reference,
    ) -> Result<Self> {
        Call(handle_type.name).non_null("raw", raw)?;
        let Some(parent) = parent else {
            let library = context_state::system_library()?;
            // SAFETY: without a parent, the caller ensures that `raw` is a live handle of the system's library.
            return unsafe { Self::of_library(handle_type, &library, raw, reference) };
        };
        let mut object = Self::new(handle_type, &parent.shared, raw, KeptAlive::default());
        object.is_foreign = true;
        // SAFETY: the caller ensures that `raw` is live.
        if reference == Reference::Borrowed { unsafe { object.retained() } } else { Ok(object) }
    }

    /// A platform, a device or a context of `library`.
    ///
    /// The caller must ensure that `raw` is a live handle of this type, and own a reference if that is `Given`.
    #[inline]
    pub unsafe fn of_library(
        handle_type: &'static HandleType,
        library: &Arc<Library>,
        raw: *mut c_void,
        reference: Reference,
    ) -> Result<Self> {
        // SAFETY: the caller ensures that `raw` is live. The reference for a context's state is given, or added below.
        let mut shared = Arc::new(unsafe { own_state(handle_type, library, raw) }?);
        let mut object = Self::new(handle_type, &shared, raw, KeptAlive::default());
        if reference == Reference::Borrowed {
            // SAFETY: the caller ensures that `raw` is live.
            object = unsafe { object.retained() }.inspect_err(|_| {
                // No reference was added, so the state of a context has none to release.
                if let Some(state) = Arc::get_mut(&mut shared) {
                    state.context = sys::cl_context::NULL;
                }
            })?;
        }
        object.is_counted &= handle_type.category != Category::Context;
        Ok(object)
    }

    /// Retains the handle, so that dropping this can release it. Before OpenCL 1.2, devices have no references.
    ///
    /// The caller must ensure that the handle is live.
    #[inline]
    unsafe fn retained(mut self) -> Result<Self> {
        self.is_counted = false;
        // SAFETY: the caller ensures that the handle is live.
        match self.handle_type.retain.map(|retain| unsafe { retain(&self) }) {
            Some(Ok(())) => self.is_counted = true,
            Some(Err(Error::Call(crate::Error::Missing { .. }))) | None => {}
            Some(Err(error)) => return Err(error),
        }
        Ok(self)
    }

    /// An `Object` for a handle that a query of this object has returned. If this object or its context keeps that one
    /// alive already, the same `Object` is returned, so that both share its state.
    ///
    /// The caller must ensure that `raw` is null or a live handle of this type from this object's platform.
    #[inline]
    pub unsafe fn related(
        &self,
        handle_type: &'static HandleType,
        raw: *mut c_void,
    ) -> Result<Arc<Self>> {
        Call(handle_type.name).created(raw)?;
        if handle_type.category == Category::Context && raw == self.shared.context.as_raw() {
            return Ok(Arc::new(Self::context(handle_type, &self.shared)));
        }
        if let Some(object) = self.kept.find(handle_type, raw) {
            return Ok(object.clone());
        }
        let is_device = handle_type.category == Category::Device;
        if is_device {
            if let Some(device) = self.known_device(raw) {
                return Ok(device);
            }
        }
        // SAFETY: the caller ensures that `raw` is live, and `import` retains it.
        let object = unsafe { Self::import(handle_type, Some(self), raw, Reference::Borrowed) }?;
        // SAFETY: the object has just retained its handle.
        let object = Arc::new(unsafe { object.with_own_state() }?);
        if is_device {
            lock(&self.shared.device_objects).push(object.clone());
        }
        Ok(object)
    }

    #[inline]
    fn known_device(&self, raw: *mut c_void) -> Option<Arc<Self>> {
        for device in lock(&self.shared.device_objects).iter() {
            let device: Arc<Self> = device.clone().downcast().ok()?;
            if device.raw == raw {
                return Some(device);
            }
        }
        None
    }

    /// Retains the handle and returns it. The caller must release that reference.
    #[inline]
    pub fn retain_raw(&self) -> *mut c_void {
        // SAFETY: `self` keeps the handle alive.
        match self.handle_type.retain.map(|retain| unsafe { retain(self) }) {
            None | Some(Ok(()) | Err(Error::Call(crate::Error::Missing { .. }))) => self.raw,
            Some(Err(error)) => panic!("{error}"),
        }
    }

    #[inline]
    pub fn core(&self) -> &core_api::Functions {
        &self.shared.capabilities.core_api
    }

    /// Its state, which is made at the first use. Each object must always be asked for the same type.
    pub fn state<S: Any + Default + Send + Sync>(&self) -> &S {
        self.state_or(S::default)
    }

    pub fn state_or<S: Any + Send + Sync>(&self, new: impl FnOnce() -> S) -> &S {
        self.state.get_or_init(|| Box::new(new())).downcast_ref().expect("it has one state")
    }

    pub fn state_mut<S: Any + Default + Send + Sync>(&mut self) -> &mut S {
        self.state::<S>();
        self.state.get_mut().and_then(|state| state.downcast_mut()).expect("it has one state")
    }

    #[inline]
    pub fn has_state(&self) -> bool {
        self.state.get().is_some()
    }

    pub fn existing_state<S: Any>(&self) -> Option<&S> {
        self.state.get()?.downcast_ref()
    }
}

/// Makes the `ContextState` of a platform, a device or a context.
///
/// The caller must ensure that `raw` is a live handle of this type from `library`. The state of a context takes over
/// one of the caller's references.
#[inline]
unsafe fn own_state(
    handle_type: &HandleType,
    library: &Arc<Library>,
    raw: *mut c_void,
) -> Result<ContextState> {
    // SAFETY: the caller ensures that `raw` is live, and each arm takes it as the type that it has.
    unsafe {
        match handle_type.category {
            Category::Platform => {
                ContextState::of_platform(library, sys::cl_platform_id::from_raw(raw))
            }
            Category::Device => ContextState::of_device(library, sys::cl_device_id::from_raw(raw)),
            _ => ContextState::of_context(library, sys::cl_context::from_raw(raw)),
        }
    }
}

impl Object {
    /// Hands its reference to the context's deferred releases, unless its commands have ended. Returns whether it did.
    #[cold]
    #[inline]
    fn defer_release(&mut self) -> bool {
        self.shared.deferred.release_ended();
        let Some(mut commands) = lock(&self.commands).take() else { return false };
        if commands.have_ended() {
            return false;
        }
        // A queue's release would have flushed it, and its commands may never end without that.
        if self.handle_type.category == Category::Queue {
            // SAFETY: the queue is not released yet.
            _ = unsafe { self.core().flush(sys::cl_command_queue::from_raw(self.raw)) };
        }
        let mut later =
            Self::new(self.handle_type, &self.shared, self.raw, mem::take(&mut self.kept));
        later.state = mem::take(&mut self.state);
        self.shared.deferred.add(*commands, Box::new(later));
        true
    }
}

impl Drop for Object {
    #[inline]
    fn drop(&mut self) {
        let Some(release) = self.handle_type.release.filter(|_| self.is_counted) else { return };
        let may_be_held_up = self.handle_type.category != Category::Event
            && self.shared.deferred.has_unset_user_event();
        if may_be_held_up && self.defer_release() {
            return;
        }
        let before_release = self.handle_type.before_release.filter(|_| self.has_state());
        if before_release.is_none_or(|before_release| before_release(self)) {
            let is_allocation = self.handle_type.category == Category::Allocation;
            let _lock = is_allocation.then(|| self.shared.lock_allocating());
            // Nothing can be done about a release that fails.
            // SAFETY: `is_counted` says that this object owns a reference, and it is not used again.
            _ = unsafe { release(self) };
        }
    }
}

impl PartialEq for Object {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
            && self.shared.capabilities.platform() == other.shared.capabilities.platform()
    }
}

impl Eq for Object {}

impl hash::Hash for Object {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.raw.hash(state);
    }
}

impl fmt::Debug for Object {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
