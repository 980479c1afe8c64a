//! Layers, drivers and doubles that are written with `clbind`.

#![cfg(target_os = "linux")]

mod built;
mod doubles;
mod driver;
mod loaders;
mod loading;
mod semaphores;
mod trace;
