//! Typed kernels: a Rust module for the kernels and the structs of an OpenCL C source.

pub mod declared;
mod directives;
mod flatten;
pub mod options;
mod parse;
mod read;
mod types;
