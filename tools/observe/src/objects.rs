//! The table of a program's objects.

use crate::{
    kind_names,
    references::{References, Release},
};
use std::{
    any::Any,
    collections::{BTreeMap, VecDeque},
    fmt,
    sync::{Arc, OnceLock},
};

/// How many objects the table remembers although the program has no reference to them.
pub const REMEMBERED: usize = 4096;
/// How many releases of unknown handles it remembers.
const EARLY_RELEASES: usize = 256;

/// The type of memory from `clSVMAlloc` and its kin. The table takes that for an object with one reference.
pub const ALLOCATION: &str = "allocation";

/// A handle's type and its value. A driver may give the same number to objects of two types.
pub type Key = (&'static str, u64);

/// A key as the table sorts it. Most comparisons then end at the number.
type SortKey = (u64, &'static str);

fn sort_key((ty, handle): Key) -> SortKey {
    (handle, ty)
}

/// What does not change in an object's life.
#[derive(Debug)]
pub struct Object {
    pub key: Key,
    /// Objects are numbered as they appear. Unlike a handle, a number is not used again.
    pub number: u64,
    /// What people call such an object, such as `buffer` or `queue`.
    pub kind: &'static str,
    /// Its place among the objects of that kind, from 1. It is the same in each run that makes the same calls.
    pub ordinal: u64,
    /// The command that first gave it to the program.
    pub creator: &'static str,
    /// What it was made from, such as a sub-buffer's buffer or an event's queue.
    pub parent: Option<Arc<Object>>,
    /// In bytes.
    pub size: Option<u64>,
    pub name: Option<String>,
    /// What a layer knows of it beyond this. That ends with the object, so it needs no table of its own.
    pub attachments: [OnceLock<Box<dyn Any + Send + Sync>>; 3],
}

impl Object {
    pub(crate) fn new(key: Key, creator: &'static str) -> Self {
        let kind = kind_names::of_type(key.0);
        Self {
            key,
            number: 0,
            kind,
            ordinal: 0,
            creator,
            parent: None,
            size: None,
            name: None,
            attachments: Default::default(),
        }
    }

    /// The nearest object of the type `ty` that it belongs to.
    pub fn ancestor(&self, ty: &str) -> Option<&Arc<Self>> {
        self.ancestors().find(|ancestor| ancestor.key.0 == ty)
    }

    pub fn ancestors(&self) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(self.parent.as_ref(), |own| own.parent.as_ref())
    }
}

/// Its short name, such as `buffer#7` or `kernel#3 "saxpy"`.
impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.kind, self.ordinal)?;
        self.name.iter().try_for_each(|name| write!(f, " \"{}\"", name.as_bytes().escape_ascii()))
    }
}

/// What the program has of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// This many references.
    Held(u32),
    /// The use of it without a reference, as of a platform or a root device.
    Borrowed,
    /// Nothing any more. The driver may still keep it for a command or for another object.
    Released,
}

#[derive(Default)]
pub struct ObjectTable {
    held: References<SortKey, Arc<Object>>,
    /// Platforms and root devices, which are few and never end.
    permanent: BTreeMap<SortKey, Arc<Object>>,
    /// The others that the program has no reference to, each with its moment in `order`.
    remembered: BTreeMap<SortKey, (Arc<Object>, Ownership, u64)>,
    order: VecDeque<(SortKey, u64)>,
    /// A callback can get a new object, and release it, before the call that creates it has returned.
    early_releases: VecDeque<(SortKey, u64)>,
    tick: u64,
    numbered: u64,
    /// How many there have been of each kind.
    counts: BTreeMap<&'static str, u64>,
}

impl ObjectTable {
    pub fn find(&self, key: Key) -> Option<(&Arc<Object>, Ownership)> {
        let key = sort_key(key);
        let held =
            self.held.get(&key).map(|(object, references)| (object, Ownership::Held(references)));
        held.or_else(|| Some((self.permanent.get(&key)?, Ownership::Borrowed))).or_else(|| {
            self.remembered.get(&key).map(|(object, ownership, _)| (object, *ownership))
        })
    }

    /// An object of any type that the program may use under this handle.
    pub fn find_usable(&self, handle: u64) -> Option<&Arc<Object>> {
        let keys = (handle, "")..(handle.checked_add(1)?, "");
        let permanent = || self.permanent.range(keys.clone()).map(|(_, object)| object).next();
        self.held.first_in(keys.clone()).or_else(permanent)
    }

    /// The objects to which the program has references, with their numbers.
    pub fn held(&self) -> impl Iterator<Item = (&Object, u32)> {
        self.held.iter().map(|(object, references)| (&**object, references))
    }

    /// A number that is greater than all that it gave before.
    pub(crate) fn now(&mut self) -> u64 {
        self.tick += 1;
        self.tick
    }

    fn numbered(&mut self, object: Object) -> Arc<Object> {
        self.numbered += 1;
        let count = self.counts.entry(object.kind).or_default();
        *count += 1;
        Arc::new(Object { number: self.numbered, ordinal: *count, ..object })
    }

    /// The program has a reference to `object`, from a call that began at the moment `start`.
    pub(crate) fn create(&mut self, object: Object, start: u64) {
        let (key, object) = (sort_key(object.key), self.numbered(object));
        let mut since_start =
            self.early_releases.iter().rev().take_while(|(_, tick)| *tick > start);
        if since_start.any(|(released, _)| *released == key) {
            self.forget_early_release(object.key);
            return self.remember(object, Ownership::Released);
        }
        self.remembered.remove(&key);
        // It may be held already: a context has one default queue on each device, however often that is created.
        self.held.add(key, object);
    }

    fn is_usable(&self, key: SortKey) -> bool {
        self.held.get(&key).is_some() || self.permanent.contains_key(&key)
    }

    /// The program has found `object` in a list, as it does platforms and root devices.
    pub(crate) fn add_permanent(&mut self, object: Object) {
        if !self.is_usable(sort_key(object.key)) {
            let object = self.numbered(object);
            self.permanent.insert(sort_key(object.key), object);
        }
    }

    /// The program may use `object` without a reference.
    pub(crate) fn add_borrowed(&mut self, object: Object) {
        if !self.is_usable(sort_key(object.key)) {
            let object = self.numbered(object);
            self.remember(object, Ownership::Borrowed);
        }
    }

    /// A query has given the program this handle, so the object is alive, whatever the table says.
    pub fn add_from_query(&mut self, key: Key, query: &'static str) {
        match self.find(key) {
            None => self.add_borrowed(Object::new(key, query)),
            Some((object, Ownership::Released)) => {
                self.remember(object.clone(), Ownership::Borrowed)
            }
            Some(_) => {}
        }
    }

    /// The driver has given a callback this object, which the table may have forgotten since its last release.
    pub fn restore_for_callback(&mut self, object: &Arc<Object>) {
        if !self.is_usable(sort_key(object.key)) {
            self.remember(object.clone(), Ownership::Released);
        }
    }

    /// The driver lists this platform or root device, which the program has come by in another way.
    pub fn add_root(&mut self, key: Key, command: &'static str) {
        self.add_permanent(Object::new(key, command));
    }

    /// A program may retain an object that it had released, or has never had, after a query has given it the handle.
    pub(crate) fn retain(&mut self, own: Key, command: &'static str) {
        let key = sort_key(own);
        if !self.held.retain(&key) && !self.permanent.contains_key(&key) {
            let remembered = self.remembered.remove(&key).map(|(object, ..)| object);
            let object = remembered.unwrap_or_else(|| self.numbered(Object::new(own, command)));
            self.held.add(key, object);
        }
    }

    /// Returns whether the program had a reference.
    pub(crate) fn release(&mut self, key: Key) -> bool {
        let key = sort_key(key);
        match self.held.release(key) {
            Release::Kept => {}
            Release::Last(object) => self.remember(object, Ownership::Released),
            Release::Unknown => {
                let tick = self.now();
                self.early_releases.push_back((key, tick));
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
            self.early_releases.iter().rposition(|(released, _)| *released == sort_key(key))
        {
            self.early_releases.remove(position);
        }
    }

    fn remember(&mut self, object: Arc<Object>, ownership: Ownership) {
        let tick = self.now();
        self.order.push_back((sort_key(object.key), tick));
        self.remembered.insert(sort_key(object.key), (object, ownership, tick));
        if self.order.len() > REMEMBERED
            && let Some((oldest, tick)) = self.order.pop_front()
            // Its handle may stand for a newer object by now.
            && self.remembered.get(&oldest).is_some_and(|(.., since)| *since == tick)
        {
            self.remembered.remove(&oldest);
        }
    }
}
