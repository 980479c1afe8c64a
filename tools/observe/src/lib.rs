//! What clbind's own layers share: one walk through a call's arguments, and one table of objects.
//!
//! It works from the descriptions of the commands alone, and has no code for any one of them. It is internal, and may
//! change in any release.

#![allow(clippy::missing_safety_doc, reason = "each needs what `Layer::around` is given")]

mod call;
mod contents;
pub mod kinds;
pub mod memory;
mod objects;
mod observer;
pub mod process;
mod references;

pub use call::{Call, Returned};
pub use contents::{Contents, Limits, Text, answer};
pub use objects::{ALLOCATION, Key, Object, Objects, REMEMBERED, Standing};
pub use observer::{Observer, ask, reply, revision, type_in};
pub use references::{References, Release};
