//! The command `clbind`, on programs in C, C++ and Python.
#![cfg(target_os = "linux")]

mod check;
mod command;
mod conditions;
mod devices;
mod explain;
mod loaders;
mod places;
mod profile;
mod programs;
mod red_zones;
mod remarks;
mod rules;
mod suppressions;
mod trace;
