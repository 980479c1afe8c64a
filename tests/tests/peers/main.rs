//! The stand-in crates, against the crates that they replace and under the bindings that stand on those.
//! All of these come from the package registry, as cargo fetches them.
#![cfg(target_os = "linux")]

mod drivers;
mod interface;
mod loading;
mod one_line;
mod published;
mod suites;
mod windows;
