//! Makes a call, and enters its effects into the table of objects.

use crate::{
    call::{Call, Returned},
    contents::answer,
    memory,
    objects::{ALLOCATION, Key, Object, Objects},
    process::PerProcess,
};
use clbind::layer::{
    Next,
    description::{Command, Handle, Kind, Question, Role},
};
use std::{
    ffi::{CString, c_void},
    sync::{Arc, MutexGuard},
};

pub struct Observer {
    objects: PerProcess<Objects>,
    next: Next,
}

/// What is noted before a call, since by its end a handle may stand for another object.
#[derive(Default)]
struct Before {
    moment: u64,
    /// Of the objects that the call gives.
    parent: Option<Arc<Object>>,
    /// The references that the call gives up, each with whether the program had it.
    released: Vec<(Key, bool)>,
}

impl Observer {
    /// It asks `next` for the size or the name of a new object.
    pub fn new(next: &Next) -> Self {
        Self { objects: PerProcess::default(), next: next.clone() }
    }

    /// No call may be made while this is held.
    pub fn objects(&self) -> MutexGuard<'_, Objects> {
        self.objects.lock(Objects::default)
    }

    /// Takes the inputs, shows them to `starting`, makes the call and takes the outputs.
    ///
    /// A driver may call back into the program, so no lock is held during `starting` or the call.
    pub unsafe fn observe<'a>(
        &self,
        command: &'static Command,
        words: &'a [u64],
        starting: impl FnOnce(&Call<'a>),
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> (Call<'a>, Returned) {
        let mut call = unsafe {
            Call::new(command, words, |position| self.is_ignored(command, words, position))
        };
        starting(&call);
        let before = self.before(&call);
        let returned = unsafe { call.make(pass_on) };
        if !returned.has_succeeded {
            self.take_back(command, &before);
        }
        unsafe { self.after(&call, returned, &before) };
        (call, returned)
    }

    /// An object that the table does not know may have been made in any way.
    fn is_ignored(&self, command: &Command, words: &[u64], position: usize) -> bool {
        let makers = command
            .calls
            .first()
            .map_or(&[][..], |call| call.arguments[position].ignored_if_made_by);
        let is_made_otherwise = |ty| {
            let objects = self.objects();
            objects
                .find((ty, words[0]))
                .is_some_and(|(object, _)| !makers.contains(&object.creator))
        };
        !makers.is_empty() && !type_in(command, 0).is_some_and(is_made_otherwise)
    }

    /// References are given up before the call: once the driver has ended an object, another thread may
    /// get its handle for a new one.
    fn before(&self, call: &Call<'_>) -> Before {
        let effects = call.command.effects;
        let keys = |position: usize| {
            let ty = type_in(call.command, position).unwrap_or(ALLOCATION);
            call.handles(position).map(move |handle| (ty, handle))
        };
        let freed = effects
            .frees
            .filter(|frees| frees.unless.is_none_or(|callback| call.words[callback] == 0));
        let given_up = effects.releases.or(freed.map(|frees| frees.pointer));
        if given_up.is_none() && effects.gives.is_empty() && effects.allocates.is_none() {
            return Before::default();
        }
        let mut objects = self.objects();
        let object_in = |position| Some(objects.find(keys(position).next()?)?.0.clone());
        let parent = match effects.copies {
            Some(original) => object_in(original).and_then(|original| original.parent.clone()),
            None => effects.origin.and_then(object_in),
        };
        let released =
            given_up.into_iter().flat_map(keys).map(|key| (key, objects.release(key))).collect();
        Before { moment: objects.now(), parent, released }
    }

    fn take_back(&self, command: &Command, before: &Before) {
        for &(key, was_held) in &before.released {
            if was_held {
                self.objects().retain(key, command.name)
            } else {
                self.objects().forget_early_release(key)
            }
        }
    }

    unsafe fn after(&self, call: &Call<'_>, returned: Returned, before: &Before) {
        let (command, effects) = (call.command, call.command.effects);
        let new = |key| Object { parent: before.parent.clone(), ..Object::new(key, command.name) };
        // A result counts even after a failure, as a program that did not link does.
        let result = Some(returned.result).filter(|result| *result != 0);
        if let Some((allocation, address)) = effects.allocates.zip(result) {
            let size = Some(call.words[allocation.size]);
            self.objects().create(Object { size, ..new((ALLOCATION, address)) }, before.moment);
        }
        for gift in effects.gives {
            let outputs = gift.output.into_iter().flat_map(|position| call.handles(position));
            let is_listed = gift
                .output
                .is_some_and(|at| matches!(command.parameters[at].role, Role::List { .. }));
            for handle in outputs.chain(result.filter(|_| gift.output.is_none())) {
                let object = new((gift.handle.name, handle));
                if gift.is_owned {
                    let object = unsafe { self.with_facts(object, gift.handle) };
                    self.objects().create(object, before.moment);
                } else if is_listed {
                    self.objects().discover(object);
                } else {
                    self.objects().lend(object);
                }
            }
        }
        if returned.has_succeeded {
            retained(call).for_each(|key| self.objects().retain(key, command.name));
        }
    }

    unsafe fn with_facts(&self, object: Object, ty: &Handle) -> Object {
        let reply =
            |question: Option<Question>| unsafe { ask(&self.next, question?, object.key.1) };
        let text =
            |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned();
        let (size, name) = (
            reply(ty.size_query).map(|bytes| memory::word(&bytes)),
            reply(ty.name_query).map(text),
        );
        Object { size, name, ..object }
    }
}

/// The driver's reply about an object, if it gives one.
pub unsafe fn ask(next: &Next, question: Question, handle: u64) -> Option<Vec<u8>> {
    type Query = unsafe extern "system" fn(*mut u8, u32, usize, *mut u8, *mut usize) -> i32;
    let address = next.symbol(&CString::new(question.command).ok()?);
    let query = unsafe { std::mem::transmute::<*mut c_void, Option<Query>>(address) }?;
    let (object, mut size) = (memory::pointer(handle), 0);
    (unsafe { query(object, question.key, 0, std::ptr::null_mut(), &mut size) } == 0)
        .then_some(())?;
    let mut reply = vec![0; size];
    (unsafe { query(object, question.key, size, reply.as_mut_ptr(), &mut size) } == 0)
        .then_some(reply)
}

/// The type of the handles in a parameter.
fn type_in(command: &Command, position: usize) -> Option<&'static str> {
    match command.parameters[position].shape.kind {
        Kind::Counted(ty) => Some(ty),
        _ => Some(command.calls.first()?.arguments[position].handle?.name),
    }
}

/// The objects that a call retains, or gives in a reply that the caller owns.
fn retained(call: &Call<'_>) -> impl Iterator<Item = Key> {
    let command = call.command;
    let named = command
        .effects
        .retains
        .and_then(|position| Some((type_in(command, position)?, call.words[position])));
    let replies =
        command.parameters.iter().zip(&call.contents).filter_map(|(parameter, contents)| {
            let answer = answer(parameter, call.words).filter(|answer| answer.is_owned)?;
            let Kind::Counted(ty) = answer.shape.kind else { return None };
            Some(contents.words(answer.shape).map(move |handle| (ty, handle)))
        });
    named.into_iter().chain(replies.flatten()).filter(|(_, handle)| *handle != 0)
}
