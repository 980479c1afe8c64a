//! The part of the tasks that their tests use too: the listing of a crate's public interface.

pub mod interface;
