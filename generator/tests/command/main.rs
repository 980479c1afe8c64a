//! The `clbind-gen` command, run as a user runs it.

mod bad_input;
mod diff;
mod folder;
mod installing;
mod mutations;
mod releases;
mod respelling;
mod scratch;
mod selections;
mod vendor;
