//! What OpenCL is, in terms that hold for any language: how each command is called, what each query
//! answers, how each property is written, and which constants go together.
//!
//! [`Model::usage`](crate::Model::usage) is the place to start.

mod call;
mod callback;
mod closure;
mod conventions;
mod fit;
mod fitting;
mod groups;
mod host_memory;
mod implied;
mod loaders;
pub(crate) mod mistakes;
mod observing;
mod revisions;
mod role;
mod routing;
mod stated;
mod types;
mod usage;
mod values;

pub use crate::overlay::Called;
pub use call::{Call, Callback, Direction, Duty, Given, Implied, Outcome, Parameter};
pub use closure::Closure;
pub use groups::Group;
pub(crate) use groups::STATUSES;
pub use loaders::Exporters;
pub use mistakes::Mistake;
pub use role::{ImageShape, Layout, Null, ParameterId, Role};
pub use routing::{Place, Routing, Step};
pub use usage::Usage;
pub use values::{Answer, Encoding};
