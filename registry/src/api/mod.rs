//! What OpenCL is, in terms that hold for any language: how each command is called, what each query
//! answers, how each property is written, and which constants go together.
//!
//! [`Model::usage`](crate::Model::usage) is the place to start, and [`Model::effects`](crate::Model::effects) says what
//! a command does to objects and memory.

mod call;
mod callback;
mod closure;
mod conventions;
mod counts;
mod fit;
mod fit_effects;
mod fitting;
mod groups;
mod handles;
mod host_memory;
mod implied;
mod loaders;
mod meanings;
mod mistakes;
mod ranges;
mod reading;
mod revisions;
mod routing;
mod rules;
mod stated;
mod types;
mod usage;
mod values;

pub use crate::{
    facts::{FACT_SOURCES, calling::*, effects::*, handles::*, references::*, role::*, rules::*},
    overlay::{Exporters, Fault, Hook, MemoryKind, OwnedCommand, OwnedParameter, Proof},
};
pub use call::{Call, Callback, Parameter};
pub use closure::Closure;
pub use groups::Group;
pub(crate) use groups::STATUSES;
pub use meanings::Status;
pub use mistakes::Mistake;
pub use routing::{Place, Routing, Step};
pub use usage::Usage;
pub use values::{Answer, Encoding};
