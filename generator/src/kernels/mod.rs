//! Reads an OpenCL C source with libclang, for typed kernels: a Rust module with a method for each kernel, and its
//! structs.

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
