//! What clbind's layers share: code that copies a call's arguments, and a table of the program's OpenCL objects.
//!
//! It works from the commands' descriptions alone, and has no code for any one command. It is internal, and may change
//! in any release.

#![warn(clippy::undocumented_unsafe_blocks)]

mod added_event;
mod call;
mod contents;
pub mod kind_names;
pub mod memory;
mod objects;
mod observer;
pub mod process;
mod references;

pub use added_event::AddedEvent;
pub use call::{ObservedCall, Returned};
pub use contents::{Contents, CopyLimits, Text, answer};
pub use objects::{ALLOCATION, Key, Object, ObjectTable, Ownership, REMEMBERED};
pub use observer::{Observer, extension_version, handle_type, is_build, query_bytes, query_object};
pub use references::{References, Release};
