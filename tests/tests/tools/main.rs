//! The command `clbind`, on programs in C.
#![cfg(target_os = "linux")]

mod command;
mod profile;
mod programs;
mod trace;
