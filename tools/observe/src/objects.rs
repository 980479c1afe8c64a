//! The table of a program's OpenCL objects, and of its references to them.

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

/// How many released or borrowed objects the table remembers.
pub const REMEMBERED: usize = 4096;
/// How many releases of unknown handles it remembers.
const EARLY_RELEASES: usize = 256;

/// The type name for memory from `clSVMAlloc` and similar commands. The table treats such memory as an object with one
/// reference.
pub const ALLOCATION: &str = "allocation";

/// A handle's type name and its value. Both are needed, since a driver may give one value to objects of two types.
pub type Key = (&'static str, u64);

/// A `Key` with the value first, so that most comparisons never reach the type name.
type SortKey = (u64, &'static str);

fn sort_key((ty, handle): Key) -> SortKey {
    (handle, ty)
}

/// An OpenCL object, with the facts about it that never change.
#[derive(Debug)]
pub struct Object {
    pub key: Key,
    /// A serial number among all objects. Unlike a handle, it is never reused.
    pub number: u64,
    /// Its short type name, such as `buffer` or `queue`.
    pub kind: &'static str,
    /// A serial number among the objects of that kind, from 1. It is the same in each run that makes the same calls.
    pub ordinal: u64,
    /// The command that first gave it to the program.
    pub creator: &'static str,
    /// What it was made from, such as a sub-buffer's buffer or an event's queue.
    pub parent: Option<Arc<Object>>,
    /// In bytes.
    pub size: Option<u64>,
    /// The name that the driver reports, such as a kernel's.
    pub name: Option<String>,
    /// Slots for a layer's own data about the object. The data is dropped with the object, so it needs no table of its
    /// own.
    pub attachments: [OnceLock<Box<dyn Any + Send + Sync>>; 4],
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

    /// The layer's data in `slot`, which `new` makes on first use.
    pub fn get_or_attach<T: Any + Send + Sync>(&self, slot: usize, new: impl FnOnce() -> T) -> &T {
        let attachment = self.attachments[slot].get_or_init(|| Box::new(new()));
        attachment.downcast_ref().expect("a type of object has one type of note in each slot")
    }

    /// The nearest object of the type `ty` among its parent, that one's parent, and so on.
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

/// Whether the program owns references to an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// It owns this many references.
    Held(u32),
    /// It may use the object without a reference, as with a platform, a root device or a handle from a query.
    Borrowed,
    /// It has released its last reference. The driver may still keep the object for a command or another object.
    Released,
}

/// The objects that the program holds or borrows, and those that it has released recently.
#[derive(Default)]
pub struct ObjectTable {
    held: References<SortKey, Arc<Object>>,
    /// Platforms and root devices, which are few and are never destroyed.
    permanent: BTreeMap<SortKey, Arc<Object>>,
    /// The other objects that the program has no reference to, each with the tick at which it was entered.
    remembered: BTreeMap<SortKey, (Arc<Object>, Ownership, u64)>,
    /// The entries of `remembered`, oldest first.
    order: VecDeque<(SortKey, u64)>,
    /// Releases of unknown handles, each with its tick. A callback can get a new object, and release it, before the
    /// call that creates it has returned.
    early_releases: VecDeque<(SortKey, u64)>,
    /// A counter that orders the table's changes.
    tick: u64,
    /// The serial number of the newest object.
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

    /// The object under `key`, whether or not the program still owns it.
    pub fn get(&self, key: Key) -> Option<&Arc<Object>> {
        self.find(key).map(|(object, _)| object)
    }

    /// An object of any type that the program may use under this handle.
    pub fn find_usable(&self, handle: u64) -> Option<&Arc<Object>> {
        let keys = (handle, "")..(handle.checked_add(1)?, "");
        let permanent = || self.permanent.range(keys.clone()).map(|(_, object)| object).next();
        self.held.first_in(keys.clone()).or_else(permanent)
    }

    /// The objects to which the program has references, each with its reference count.
    pub fn held(&self) -> impl Iterator<Item = (&Object, u32)> {
        self.held.iter().map(|(object, references)| (&**object, references))
    }

    /// Advances the tick, and returns it.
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

    /// Adds a new object with one reference. The call that created it began at the tick `start`.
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

    /// Adds an object that the program has found in a list, such as a platform or a root device.
    pub(crate) fn add_permanent(&mut self, object: Object) {
        if !self.is_usable(sort_key(object.key)) {
            let object = self.numbered(object);
            self.permanent.insert(sort_key(object.key), object);
        }
    }

    /// Adds an object that the program may use without a reference.
    pub(crate) fn add_borrowed(&mut self, object: Object) {
        if !self.is_usable(sort_key(object.key)) {
            let object = self.numbered(object);
            self.remember(object, Ownership::Borrowed);
        }
    }

    /// Records that a query has returned this handle. So the object is alive, even if the table has it as released.
    pub fn add_from_query(&mut self, key: Key, query: &'static str) {
        match self.find(key) {
            None => self.add_borrowed(Object::new(key, query)),
            Some((object, Ownership::Released)) => {
                self.remember(object.clone(), Ownership::Borrowed)
            }
            Some(_) => {}
        }
    }

    /// Enters a released object again, because a callback has received it and the table may have forgotten it.
    pub fn restore_for_callback(&mut self, object: &Arc<Object>) {
        if !self.is_usable(sort_key(object.key)) {
            self.remember(object.clone(), Ownership::Released);
        }
    }

    /// Adds a platform or a root device that the program has obtained through a call that we did not see.
    pub fn add_root(&mut self, key: Key, command: &'static str) {
        self.add_permanent(Object::new(key, command));
    }

    /// Adds a reference. A program may retain an object that it has released, or never owned, if a query gave it the
    /// handle.
    pub(crate) fn retain(&mut self, own: Key, command: &'static str) {
        let key = sort_key(own);
        if !self.held.retain(&key) && !self.permanent.contains_key(&key) {
            let remembered = self.remembered.remove(&key).map(|(object, ..)| object);
            let object = remembered.unwrap_or_else(|| self.numbered(Object::new(own, command)));
            self.held.add(key, object);
        }
    }

    /// Removes a reference, and returns whether the program had one.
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
