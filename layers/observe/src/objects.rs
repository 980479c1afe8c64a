//! The table of a program's objects.

use crate::references::{References, Release};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

/// How many objects the table remembers although the program has no reference to them.
pub const REMEMBERED: usize = 4096;
/// How many releases of unknown handles it remembers.
const EARLY_RELEASES: usize = 256;

/// The type of memory from `clSVMAlloc` and its kin. The table takes that for an object with one reference.
pub const ALLOCATION: &str = "allocation";

/// A handle's type and its value. A driver may give the same number to objects of two types.
pub type Key = (&'static str, u64);

/// What does not change in an object's life.
#[derive(Debug)]
pub struct Object {
    pub key: Key,
    /// Objects are numbered as they appear. Unlike a handle, a number is not used again.
    pub number: u64,
    /// The command that first gave it to the program.
    pub creator: &'static str,
    /// What it was made from, such as a sub-buffer's buffer or an event's queue.
    pub parent: Option<Arc<Object>>,
    /// In bytes.
    pub size: Option<u64>,
    pub name: Option<String>,
}

impl Object {
    pub(crate) fn new(key: Key, creator: &'static str) -> Self {
        Self { key, number: 0, creator, parent: None, size: None, name: None }
    }

    /// The nearest object of the type `ty` that it belongs to.
    pub fn ancestor(&self, ty: &str) -> Option<&Self> {
        let mut ancestors =
            std::iter::successors(self.parent.as_deref(), |own| own.parent.as_deref());
        ancestors.find(|ancestor| ancestor.key.0 == ty)
    }
}

/// What the program has of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// This many references.
    Held(u32),
    /// The use of it without a reference, as of a platform or a root device.
    Borrowed,
    /// Nothing any more. The driver may still keep it for a command or for another object.
    Released,
}

#[derive(Default)]
pub struct Objects {
    held: References<Key, Arc<Object>>,
    /// Platforms and root devices, which are few and never end.
    lasting: BTreeMap<Key, Arc<Object>>,
    /// The others that the program has no reference to, each with its moment in `order`.
    remembered: BTreeMap<Key, (Arc<Object>, Standing, u64)>,
    order: VecDeque<(Key, u64)>,
    /// A callback can get a new object, and release it, before the call that creates it has returned.
    early_releases: VecDeque<(Key, u64)>,
    moment: u64,
    numbered: u64,
}

impl Objects {
    pub fn find(&self, key: Key) -> Option<(&Arc<Object>, Standing)> {
        let held =
            self.held.get(&key).map(|(object, references)| (object, Standing::Held(references)));
        held.or_else(|| Some((self.lasting.get(&key)?, Standing::Borrowed)))
            .or_else(|| self.remembered.get(&key).map(|(object, standing, _)| (object, *standing)))
    }

    /// The objects to which the program has references, with their numbers.
    pub fn held(&self) -> impl Iterator<Item = (&Object, u32)> {
        self.held.iter().map(|(object, references)| (&**object, references))
    }

    /// A number that is greater than all that it gave before.
    pub(crate) fn now(&mut self) -> u64 {
        self.moment += 1;
        self.moment
    }

    fn numbered(&mut self, object: Object) -> Arc<Object> {
        self.numbered += 1;
        Arc::new(Object { number: self.numbered, ..object })
    }

    /// The program has a reference to `object`, from a call that began at the moment `start`.
    pub(crate) fn create(&mut self, object: Object, start: u64) {
        let (key, object) = (object.key, self.numbered(object));
        let mut since_start =
            self.early_releases.iter().rev().take_while(|(_, moment)| *moment > start);
        if since_start.any(|(released, _)| *released == key) {
            self.forget_early_release(key);
            return self.remember(object, Standing::Released);
        }
        self.remembered.remove(&key);
        // It may be held already: a context has one default queue on each device, however often that is created.
        self.held.add(key, object);
    }

    /// The program has found `object` in a list, as it does platforms and root devices.
    pub(crate) fn discover(&mut self, object: Object) {
        if self.held.get(&object.key).is_none() && !self.lasting.contains_key(&object.key) {
            let object = self.numbered(object);
            self.lasting.insert(object.key, object);
        }
    }

    /// The program may use `object` without a reference.
    pub(crate) fn lend(&mut self, object: Object) {
        if self.held.get(&object.key).is_none() && !self.lasting.contains_key(&object.key) {
            let object = self.numbered(object);
            self.remember(object, Standing::Borrowed);
        }
    }

    /// A program may retain an object that it had released, or has never had, after a query has given it the handle.
    pub(crate) fn retain(&mut self, key: Key, command: &'static str) {
        if !self.held.retain(&key) && !self.lasting.contains_key(&key) {
            let remembered = self.remembered.remove(&key).map(|(object, ..)| object);
            let object = remembered.unwrap_or_else(|| self.numbered(Object::new(key, command)));
            self.held.add(key, object);
        }
    }

    /// Returns whether the program had a reference.
    pub(crate) fn release(&mut self, key: Key) -> bool {
        match self.held.release(key) {
            Release::Kept => {}
            Release::Last(object) => self.remember(object, Standing::Released),
            Release::Unknown => {
                let moment = self.now();
                self.early_releases.push_back((key, moment));
                if self.early_releases.len() > EARLY_RELEASES {
                    self.early_releases.pop_front();
                }
                return false;
            }
        }
        true
    }

    pub(crate) fn forget_early_release(&mut self, key: Key) {
        if let Some(position) =
            self.early_releases.iter().rposition(|(released, _)| *released == key)
        {
            self.early_releases.remove(position);
        }
    }

    fn remember(&mut self, object: Arc<Object>, standing: Standing) {
        let moment = self.now();
        self.order.push_back((object.key, moment));
        self.remembered.insert(object.key, (object, standing, moment));
        if self.order.len() > REMEMBERED
            && let Some((oldest, moment)) = self.order.pop_front()
            // Its handle may stand for a newer object by now.
            && self.remembered.get(&oldest).is_some_and(|(.., since)| *since == moment)
        {
            self.remembered.remove(&oldest);
        }
    }
}
