//! The command `clbind`, on programs in C.
#![cfg(target_os = "linux")]

mod check;
mod command;
mod explain;
mod loaders;
mod profile;
mod programs;
mod rules;
mod trace;
