//! The `clbind-gen` command, run as a user runs it.

mod arguments;
mod bad_input;
mod diff;
mod duties;
mod export;
mod folder;
mod format_1;
mod installing;
mod kills;
mod layers;
mod limits;
mod misspellings;
mod mutations;
mod ordinary_c;
mod owned;
mod profiles;
mod releases;
mod respelling;
mod roles;
mod scratch;
mod selections;
mod supplement;
mod support;
mod typed_kernels;
mod vendor;
mod vendoring;
