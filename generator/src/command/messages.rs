//! Errors and warnings on standard error.

use clbind_gen::registry::Diagnostic;
use std::{
    fmt,
    io::{self, Write},
};

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic when the reader has gone away.
pub fn complain(message: fmt::Arguments<'_>) {
    _ = writeln!(io::stderr(), "{message}");
}

/// Prints each warning on a line.
pub fn warn(warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| complain(format_args!("warning: {warning}")));
}
