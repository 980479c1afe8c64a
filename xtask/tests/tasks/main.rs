//! The tasks of `cargo xtask`, in scratch checkouts and against a loopback server.

mod arguments;
mod checkout;
mod facts;
mod finding;
mod regen;
mod released;
mod server;
mod update;
