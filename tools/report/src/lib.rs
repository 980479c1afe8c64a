//! How clbind's tools tell what they see, and what they share with the command `clbind`. It is internal, and may
//! change in any release.

mod arguments;
mod colour;
pub mod journal;
mod log;
pub mod marks;
pub mod rules;
pub mod settings;
mod system;
mod values;

pub use colour::{Colour, without_controls};
pub use log::Log;
pub use values::{Form, Printer};
