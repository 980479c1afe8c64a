//! The platforms of objects that give no sign of theirs. Entries are never removed, so reading takes no
//! lock; a new object at the address of a dead one takes its entry over.

extern crate alloc;

use alloc::boxed::Box;
use core::{
    ffi::c_void,
    ptr::null_mut,
    sync::atomic::{AtomicPtr, Ordering},
};

struct Node {
    object: *mut c_void,
    platform: AtomicPtr<c_void>,
    next: *mut Node,
}

/// A prime, since addresses are aligned.
const CHAINS: usize = 509;

static HEADS: [AtomicPtr<Node>; CHAINS] = [const { AtomicPtr::new(null_mut()) }; CHAINS];

#[inline]
fn node(object: *mut c_void) -> Option<&'static Node> {
    let mut next = HEADS[object.addr() % CHAINS].load(Ordering::Acquire);
    // SAFETY: nodes are complete before they are published, and are never freed.
    while let Some(node) = unsafe { next.as_ref() } {
        if node.object == object {
            return Some(node);
        }
        next = node.next;
    }
    None
}

/// The platform, or null.
#[inline]
pub fn get(object: *mut c_void) -> *mut c_void {
    node(object).map_or(null_mut(), |node| node.platform.load(Ordering::Acquire))
}

#[inline]
pub fn insert(object: *mut c_void, platform: *mut c_void) {
    if let Some(node) = node(object) {
        return node.platform.store(platform, Ordering::Release);
    }
    let new = Box::into_raw(Box::new(Node {
        object,
        platform: AtomicPtr::new(platform),
        next: null_mut(),
    }));
    _ = HEADS[object.addr() % CHAINS].fetch_update(Ordering::AcqRel, Ordering::Acquire, |first| {
        // SAFETY: no other thread has the node yet.
        unsafe { (*new).next = first };
        Some(new)
    });
}
