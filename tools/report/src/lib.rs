//! How clbind's tools report what they see, and what they share with the command `clbind`. It is internal, and may
//! change in any release.

mod colour;
pub mod journal;
mod json;
mod log;
pub mod remote_flag;
pub mod rules;
pub mod settings;
mod system;
mod text;
mod values;

pub use colour::{Colour, without_controls};
pub use log::Log;
pub use text::Printer;
pub use values::{Value, shown_parameters};
