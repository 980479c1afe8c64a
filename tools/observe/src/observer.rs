//! Passes a call on for a layer, and updates the table of objects with its effects.

use crate::{
    call::{ObservedCall, Returned},
    contents::{CopyLimits, answer},
    kind_names, memory,
    objects::{ALLOCATION, Key, Object, ObjectTable},
    process::PerProcess,
};
use clbind::{
    Version,
    layer::{
        Next,
        description::{Blocking, Command, Handle, InfoQuery, Kind, Parameter, ParameterId, Role},
    },
    sys::{CL_DEVICE_EXTENSIONS_WITH_VERSION, cl_device_id, cl_name_version},
};
use std::{
    ffi::{CString, c_void},
    sync::{Arc, MutexGuard},
};

/// Copies the arguments of each call that a layer shows it, and keeps the table of the program's objects.
pub struct Observer {
    objects: PerProcess<ObjectTable>,
    next: Next,
    limits: CopyLimits,
}

/// What is read from the table before a call. Afterwards a handle may already stand for another object.
#[derive(Default)]
struct BeforeCall {
    tick: u64,
    /// The parent of the objects that the call creates.
    parent: Option<Arc<Object>>,
    /// The references that the call gives up, each with whether the program had it.
    released: Vec<(Key, bool)>,
}

impl Observer {
    /// `next` is used to ask for the size or the name of each new object.
    pub fn new(next: &Next) -> Self {
        Self { objects: PerProcess::default(), next: next.clone(), limits: CopyLimits::CUT }
    }

    pub fn with_limits(self, limits: CopyLimits) -> Self {
        Self { limits, ..self }
    }

    /// The core functions of the next layer or of the driver.
    pub fn next(&self) -> &Next {
        &self.next
    }

    /// Whether a call of `command` can change the table. A layer may skip the observer for other commands.
    #[inline]
    pub fn affects_objects(command: &Command) -> bool {
        !command.effects.gives.is_empty() || Self::counts_references(command)
    }

    #[inline]
    fn counts_references(command: &Command) -> bool {
        let effects = command.effects;
        effects.retains.or(effects.releases).is_some()
            || effects.allocates.is_some()
            || effects.frees.is_some()
            || (command.slot.is_none() && command.parameters.iter().any(has_owned_reply))
    }

    /// Locks the table. No OpenCL call may be made while it is locked, since a driver may call back into the program.
    pub fn objects(&self) -> MutexGuard<'_, ObjectTable> {
        self.objects.lock(ObjectTable::default)
    }

    /// Copies the inputs, shows them to `starting`, makes the call and copies the outputs.
    ///
    /// A driver may call back into the program, so no lock is held during `starting` or the call.
    ///
    /// # Safety
    ///
    /// `command`, `words` and `pass_on` must be what `Layer::around` was given.
    pub unsafe fn observe<'a>(
        &self,
        command: &'static Command,
        words: &'a [u64],
        starting: impl FnOnce(&ObservedCall<'a>),
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> (ObservedCall<'a>, Returned) {
        // SAFETY: these are the arguments of `Layer::around`.
        let mut call = unsafe { self.copy_inputs(command, words) };
        starting(&call);
        // SAFETY: `pass_on` belongs to the call whose inputs were just copied.
        let returned = unsafe { self.make_call(&mut call, pass_on) };
        (call, returned)
    }

    /// The first half of `observe`, for a layer that may decide not to make the call.
    ///
    /// # Safety
    ///
    /// `command` and `words` must be what `Layer::around` was given.
    #[inline]
    pub unsafe fn copy_inputs<'a>(
        &self,
        command: &'static Command,
        words: &'a [u64],
    ) -> ObservedCall<'a> {
        // SAFETY: the pointers are the program's own arguments, which `Layer` has it keep valid.
        unsafe {
            ObservedCall::new(command, words, self.limits, |position| {
                self.is_ignored(command, words, position)
            })
        }
    }

    /// The second half of `observe`: makes the call, copies its outputs and updates the table.
    ///
    /// # Safety
    ///
    /// `pass_on` must be what `Layer::around` was given for this call.
    #[inline]
    pub unsafe fn make_call(
        &self,
        call: &mut ObservedCall<'_>,
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> Returned {
        if call.returned_handles().next().is_none() && !Self::counts_references(call.command) {
            // SAFETY: `pass_on` makes this call, and `Layer` has the program give valid outputs.
            return unsafe { call.make(pass_on) };
        }
        let before = self.before(call);
        // SAFETY: `pass_on` makes this call, and `Layer` has the program give valid outputs.
        let returned = unsafe { call.make(pass_on) };
        if !returned.has_succeeded {
            self.undo_releases(call.command, &before);
        }
        // SAFETY: the call has just been made.
        unsafe { self.after(call, returned, &before) };
        returned
    }

    /// Whether the driver may ignore the argument at `position`, because of how the call's first object was created.
    /// That is assumed if the table does not know the object.
    pub fn is_ignored(&self, command: &Command, words: &[u64], position: usize) -> bool {
        let makers = command.parameters[position].ignored_if_made_by;
        let is_made_otherwise = |ty| {
            let objects = self.objects();
            objects.get((ty, words[0])).is_some_and(|object| !makers.contains(&object.creator))
        };
        !makers.is_empty() && !handle_type(command, 0).is_some_and(is_made_otherwise)
    }

    /// Removes the references that the call releases, and finds the parent of what it creates. This cannot wait: once
    /// the driver has destroyed an object, another thread may get its handle for a new one.
    fn before(&self, call: &ObservedCall<'_>) -> BeforeCall {
        let effects = call.command.effects;
        let keys = |ParameterId { position, .. }| {
            let ty = handle_type(call.command, position).unwrap_or(ALLOCATION);
            call.handles(position).map(move |handle| (ty, handle))
        };
        let given_up = effects.releases.or(call.freed());
        if given_up.is_none() && effects.gives.is_empty() && effects.allocates.is_none() {
            return BeforeCall::default();
        }
        let mut objects = self.objects();
        let object_in = |parameter| objects.get(keys(parameter).next()?).cloned();
        let parent = match effects.copies {
            Some(original) => object_in(original).and_then(|original| original.parent.clone()),
            None => effects.origin.and_then(object_in),
        };
        let released =
            given_up.into_iter().flat_map(keys).map(|key| (key, objects.release(key))).collect();
        BeforeCall { tick: objects.now(), parent, released }
    }

    fn undo_releases(&self, command: &Command, before: &BeforeCall) {
        for &(key, was_held) in &before.released {
            if was_held {
                self.objects().retain(key, command.name)
            } else {
                self.objects().forget_early_release(key)
            }
        }
    }

    /// Enters the objects and the references that the call has given to the program.
    ///
    /// # Safety
    ///
    /// `call` must just have been made, and have ended as `returned` says.
    unsafe fn after(&self, call: &ObservedCall<'_>, returned: Returned, before: &BeforeCall) {
        let (command, effects) = (call.command, call.command.effects);
        let new = |key| Object { parent: before.parent.clone(), ..Object::new(key, command.name) };
        // A result counts even after a failure: `clLinkProgram` returns a program that did not link.
        let result = Some(returned.result).filter(|result| *result != 0);
        if let Some((allocation, address)) = effects.allocates.as_ref().zip(result) {
            let size = Some(call.words[allocation.size.position]);
            self.objects().create(Object { size, ..new((ALLOCATION, address)) }, before.tick);
        }
        for given in call.returned_handles() {
            let outputs = given.output.into_iter().flat_map(|output| call.handles(output.position));
            let is_listed = given.output.is_some_and(|at| {
                matches!(command.parameters[at.position].role, Role::List { .. })
            });
            for handle in outputs.chain(result.filter(|_| given.output.is_none())) {
                let object = new((given.handle, handle));
                if given.is_owned {
                    // SAFETY: the driver has just returned this handle with a reference, and the program does not have
                    // it yet.
                    let object = unsafe { self.with_details(object) };
                    self.objects().create(object, before.tick);
                } else if is_listed {
                    self.objects().add_permanent(object);
                } else {
                    self.objects().add_borrowed(object);
                }
            }
        }
        if returned.has_succeeded {
            retained(call).for_each(|key| self.objects().retain(key, command.name));
        }
    }

    /// Adds what only the driver knows of a new object: its size, its name, and the kind of a memory object.
    ///
    /// # Safety
    ///
    /// `object` must be alive, if its type has a query for its size or its name.
    unsafe fn with_details(&self, object: Object) -> Object {
        let Some(ty) = Handle::named(object.key.0) else { return object };
        // SAFETY: the query is from the description of the object's type, and the object is alive.
        let reply =
            |info: Option<InfoQuery>| unsafe { query_object(&self.next, info?, object.key.1) };
        let text =
            |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned();
        let size = reply(ty.size_query).map(|bytes| memory::word(&bytes));
        let name = reply(ty.name_query).map(text);
        let is_memory = ty.name == kind_names::MEMORY;
        // SAFETY: the object is a live memory object.
        let kind = is_memory.then(|| unsafe { kind_names::of_memory(&self.next, object.key.1) });
        Object { size, name, kind: kind.flatten().unwrap_or(object.kind), ..object }
    }
}

/// Runs the query `info` on an object. Returns the bytes of the reply, or None if the driver refuses.
///
/// # Safety
///
/// `info` must come from the description of a handle type, and `handle` must be a live object of that type.
pub unsafe fn query_object(next: &Next, info: InfoQuery, handle: u64) -> Option<Vec<u8>> {
    /// The signature that all `clGet*Info` functions with one handle share.
    type Query = unsafe extern "system" fn(*mut u8, u32, usize, *mut u8, *mut usize) -> i32;
    let address = next.symbol(&CString::new(info.command).ok()?);
    // SAFETY: the address is null or that of a `clGet*Info` function with one handle, which has this signature.
    let query = unsafe { std::mem::transmute::<*mut c_void, Option<Query>>(address) }?;
    // SAFETY: the object is alive, and `query_bytes` gives a buffer of `room` bytes.
    query_bytes(|room, value, size| unsafe {
        query(memory::pointer(handle), info.key.value as u32, room, value.cast(), size)
    })
}

/// Runs a `clGet*Info` query twice, for the size and then for the value. `query` takes the last three arguments of such
/// a function.
pub fn query_bytes(query: impl Fn(usize, *mut c_void, *mut usize) -> i32) -> Option<Vec<u8>> {
    let mut size = 0;
    (query(0, std::ptr::null_mut(), &mut size) == 0).then_some(())?;
    let mut reply = vec![0u8; size];
    (query(size, reply.as_mut_ptr().cast(), &mut size) == 0).then_some(reply)
}

/// The version of a device's extension, if the driver reports it.
///
/// # Safety
///
/// `device` must be a live device.
pub unsafe fn extension_version(next: &Next, device: u64, extension: &str) -> Option<Version> {
    let (device, key) =
        (cl_device_id::from_raw(memory::pointer(device).cast()), CL_DEVICE_EXTENSIONS_WITH_VERSION);
    // SAFETY: the device is alive, and `query_bytes` gives a buffer of `room` bytes.
    let all = query_bytes(|room, value, size| unsafe {
        next.get_device_info(device, key, room, value, size)
    })?;
    all.chunks_exact(size_of::<cl_name_version>()).find_map(|entry| {
        let (version, name) = entry.split_at(size_of::<u32>());
        name.strip_prefix(extension.as_bytes())?
            .starts_with(b"\0")
            .then(|| Version::from_packed(memory::word(version) as u32))
    })
}

/// Whether a query can return a reference that the caller must release. No query of the core API does.
fn has_owned_reply(parameter: &Parameter) -> bool {
    parameter.answers.iter().any(|answer| answer.is_owned)
}

/// Whether `command` builds, compiles or links. Only those commands block unless they are given a callback.
#[inline]
pub fn is_build(command: &Command) -> bool {
    matches!(command.effects.blocks, Blocking::Without { .. })
}

/// The type of the handles in a parameter.
pub fn handle_type(command: &Command, position: usize) -> Option<&'static str> {
    match command.parameters[position].shape.kind {
        Kind::Counted(ty) => Some(ty),
        _ => Some(command.parameters[position].handle?.name),
    }
}

/// The objects that a call retains, or gives in a reply that the caller owns.
fn retained(call: &ObservedCall<'_>) -> impl Iterator<Item = Key> {
    let command = call.command;
    let named = command.effects.retains.and_then(|ParameterId { position, .. }| {
        Some((handle_type(command, position)?, call.words[position]))
    });
    let replies =
        command.parameters.iter().zip(&call.contents).filter_map(|(parameter, contents)| {
            let answer = answer(parameter, call.words).filter(|answer| answer.is_owned)?;
            let Kind::Counted(ty) = answer.shape.kind else { return None };
            Some(contents.words(answer.shape).map(move |handle| (ty, handle)))
        });
    named.into_iter().chain(replies.flatten()).filter(|(_, handle)| *handle != 0)
}
