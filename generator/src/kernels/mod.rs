//! Typed kernels: a Rust module for the kernels and the structs of an OpenCL C source.

mod compiler;
mod constants;
pub mod declared;
mod errors;
mod flatten;
mod inactive;
pub mod lexer;
mod limits;
mod macros;
pub mod options;
mod parse;
mod read;
pub mod set;
mod source_file;
mod types;
