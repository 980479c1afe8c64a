//! Typed kernels, generated and built as a user does, and run on real drivers.

mod compile_fail;
mod header_trees;
mod programs;
mod project;
mod random;
mod real;
mod sources;
mod tutorial;
