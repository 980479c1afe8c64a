//! Stand-ins for a driver's functions: one that follows a script, and one that passes calls on to
//! a real driver and notes them.

pub mod callers;
pub mod exit;
pub mod probe;
pub mod recording;
pub mod spy;

include!(concat!(env!("OUT_DIR"), "/keys.rs"));

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/using.md")]
struct Using;

#[cfg(doctest)]
#[doc = include_str!("../../docs/migrating.md")]
struct Migrating;

#[cfg(doctest)]
#[doc = include_str!("../../docs/layers.md")]
struct Layers;
