//! What clbind's tools share with each other and with the command `clbind`: the printing of arguments, logs, settings,
//! the profiler's records, and the checker's rules and findings. It is internal, and may change in any release.

#![warn(clippy::undocumented_unsafe_blocks)]

mod colour;
pub mod findings;
pub mod frames;
pub mod journal;
mod json;
mod log;
pub mod remote_flag;
pub mod rules;
pub mod settings;
pub mod suppressions;
mod system;
mod text;
pub mod unfinished;
mod units;
mod values;

pub use colour::{Colour, without_controls};
pub use log::Log;
pub use text::Printer;
pub use units::{bytes, duration, scaled};
pub use values::{Value, shown_parameters};
