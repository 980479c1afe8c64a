//! What the checker knows of objects, memory and the order of commands. The rules build on this, and nothing here sees
//! the call under way.

pub mod attachments;
pub mod bypass;
pub mod checker;
pub mod clock;
pub mod command_buffers;
pub mod delays;
pub mod driver;
pub mod events;
pub mod handle_types;
pub mod held_event;
pub mod history;
pub mod host;
pub mod kernel_functions;
pub mod kernels;
pub mod limits;
pub mod locks;
pub mod memory;
pub mod polling;
pub mod pool;
pub mod queues;
pub mod red_zones;
pub mod region;
pub mod sampled_place;
pub mod signature;
pub mod source;
pub mod threads;
pub mod type_sizes;
pub mod unfinished;
pub mod watched;
pub mod written;
pub mod zone_bytes;
