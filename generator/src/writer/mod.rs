//! Brings a folder up to date with the generated files.

mod changes;
#[cfg(feature = "kernels")]
pub mod single;
mod transaction;

pub use changes::{Changes, MARKER};
