#![doc = include_str!("../README.md")]

pub mod api;
// What the docs hide is public only for `clbind-gen`, and may change in any release.
#[doc(hidden)]
pub mod c;
mod depends;
mod diagnostic;
pub mod diff;
mod export;
mod facts;
mod listings;
mod model;
mod naming;
mod overlay;
mod owned;
mod parse;
mod pin;
mod registry;
mod release;
mod resolve;
mod source;
mod tags;
mod version;
mod xml;

pub use diagnostic::{Diagnostic, Location, Result, not_in_registry, suggestion};
pub use export::Export;
pub use model::{Constant, Model, Property, PropertyList, Query};
#[doc(hidden)]
pub use naming::Naming;
pub use overlay::Overlay;
pub use pin::{Pin, Search};
pub use registry::{Definition, Interface, Item, Registry, Requirement};
#[doc(hidden)]
pub use release::Release;
pub use source::Source;
pub use version::Version;
