//! What OpenCL is: the Khronos registry (cl.xml) and an overlay of the facts that it leaves out.
//!
//! ```no_run
//! use clbind_registry::{Model, Overlay, Registry, Source};
//!
//! let registry = Registry::parse(&[Source::read("cl.xml")?])?;
//! let model = Model::resolve(registry, Overlay::builtin()?);
//! println!("{}", model.constant("CL_DEVICE_NAME").unwrap().type_name);
//! # Ok::<(), clbind_registry::Diagnostic>(())
//! ```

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
mod source;
mod supplement;
mod xml;

pub use constants::Constant;
pub use diagnostic::{Diagnostic, Location, Result, suggestion};
pub use keys::{Property, PropertyList, Query};
pub use model::Model;
pub use overlay::Overlay;
pub use pin::{Pin, Search};
pub use registry::{Definition, Interface, Item, Registry, Requirement, Version};
pub use source::Source;
