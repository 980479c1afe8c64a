//! Brings a folder up to date with the generated files.

mod changes;
mod transaction;

pub use changes::{Changes, MARKER};
