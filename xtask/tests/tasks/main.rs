//! `cargo xtask regen` and `update`, in scratch checkouts and against a loopback server.

mod checkout;
mod finding;
mod regen;
mod server;
mod update;
