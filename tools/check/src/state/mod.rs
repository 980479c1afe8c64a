//! What the checker knows of objects, memory and the order of commands. The rules build on this, and nothing here sees
//! the call under way.

pub mod attachments;
pub mod bypass;
pub mod checker;
pub mod clock;
pub mod delays;
pub mod driver;
pub mod events;
pub mod handle_types;
pub mod history;
pub mod host;
pub mod kernels;
pub mod limits;
pub mod locks;
pub mod memory;
pub mod queues;
pub mod region;
pub mod signature;
pub mod threads;
