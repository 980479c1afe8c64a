#![doc = include_str!("../README.md")]

pub mod c;
mod constants;
mod depends;
mod diagnostic;
pub mod diff;
mod keys;
mod model;
mod order;
pub mod overlay;
mod parse;
mod pin;
mod registry;
mod revisions;
mod sizes;
mod source;
mod supplement;
mod tags;
mod unmatched;
mod xml;

pub use constants::Constant;
pub use diagnostic::{Diagnostic, Location, Result, suggestion};
pub use keys::{Property, PropertyList, Query};
pub use model::Model;
pub use overlay::Overlay;
pub use pin::{Pin, Search};
pub use registry::{Definition, Interface, Item, Registry, Requirement, Version};
pub use source::Source;
