//! Typed kernels, generated and built as a user does, and run on real drivers.

mod compile_fail;
mod programs;
mod project;
mod random;
mod real;
mod tutorial;
