//! What tests put in the place of a driver: one that follows a script, one that takes each freedom of the
//! specification, and one that passes calls on to a real driver and notes them. Also the way to the real drivers, and
//! readers of what the tools write.

pub mod audit;
pub mod callers;
pub mod double;
pub mod drivers;
pub mod findings;
pub mod observed;
pub mod probe;
pub mod recording;
pub mod spy;
pub mod statuses;
pub mod stubs;
pub mod timeline;

use clbind::sys::cl_name_version;

include!(concat!(env!("OUT_DIR"), "/keys.rs"));

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/using.md")]
struct Using;

#[cfg(doctest)]
#[doc = include_str!("../../docs/owned.md")]
struct Owned;

#[cfg(doctest)]
#[doc = include_str!("../../docs/speed.md")]
struct Speed;

#[cfg(doctest)]
#[doc = include_str!("../../docs/migrating.md")]
struct Migrating;

#[cfg(doctest)]
#[doc = include_str!("../../docs/layers.md")]
struct Layers;

/// An entry of a list of extensions with their versions.
pub fn name_version(name: &str, version: u32) -> cl_name_version {
    let mut entry = cl_name_version { version, ..Default::default() };
    entry.name.iter_mut().zip(name.bytes()).for_each(|(slot, byte)| *slot = byte as _);
    entry
}

pub fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}
