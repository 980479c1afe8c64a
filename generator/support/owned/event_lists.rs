//! The collections that a method takes as a wait list.

extern crate alloc;

use crate::owned::Event;
use alloc::{collections::VecDeque, vec::Vec};

/// The events that a command waits for: `&[]` for none, or a reference to one event, to an `Option`, or to an array, a
/// slice, a `Vec` or a `VecDeque` of events or of references to them. `Vec::from_iter` makes one of any other collection.
pub trait Events {
    /// The event at `index`, or `None` past the last.
    fn event_at(&self, index: usize) -> Option<&Event>;
}

/// The arrays that are `Events`. An empty one has only one type of element, so that `&[]` needs no type.
#[doc(hidden)]
pub trait EventArray {}

impl EventArray for [&Event; 0] {}

/// Each event of `events`.
pub fn each<E: Events + ?Sized>(events: &E) -> impl ExactSizeIterator<Item = &Event> + Clone {
    let count = (0..usize::MAX).map_while(|index| events.event_at(index)).count();
    (0..count).map(|index| events.event_at(index).expect("a wait list does not change"))
}

impl AsRef<Event> for Event {
    #[inline]
    fn as_ref(&self) -> &Self {
        self
    }
}

impl Events for Event {
    #[inline]
    fn event_at(&self, index: usize) -> Option<&Event> {
        (index == 0).then_some(self)
    }
}

impl<E: Events + ?Sized> Events for &E {
    fn event_at(&self, index: usize) -> Option<&Event> {
        E::event_at(self, index)
    }
}

impl<E: AsRef<Event>> Events for Option<E> {
    fn event_at(&self, index: usize) -> Option<&Event> {
        self.as_slice().event_at(index)
    }
}

impl<E: AsRef<Event>> Events for [E] {
    fn event_at(&self, index: usize) -> Option<&Event> {
        self.get(index).map(E::as_ref)
    }
}

impl<E: AsRef<Event>, const N: usize> Events for [E; N]
where
    Self: EventArray,
{
    fn event_at(&self, index: usize) -> Option<&Event> {
        self.as_slice().event_at(index)
    }
}

impl<E: AsRef<Event>> Events for Vec<E> {
    fn event_at(&self, index: usize) -> Option<&Event> {
        self.as_slice().event_at(index)
    }
}

impl<E: AsRef<Event>> Events for VecDeque<E> {
    fn event_at(&self, index: usize) -> Option<&Event> {
        self.get(index).map(E::as_ref)
    }
}
