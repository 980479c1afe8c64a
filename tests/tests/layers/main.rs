//! Layers, drivers and doubles that are written with `clbind`.

#![cfg(target_os = "linux")]

mod driver;
mod implement;
mod loaders;
mod loading;
mod observer;
mod programs;
mod semaphores;
mod trace;
mod trace_hazards;
