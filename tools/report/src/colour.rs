//! Colour, for terminals alone.

use std::{env, io::IsTerminal};

/// The codes that begin and end each style, or nothing.
#[derive(Clone, Copy, Default)]
pub struct Colour {
    pub bad: &'static str,
    pub doubtful: &'static str,
    pub strong: &'static str,
    pub faint: &'static str,
    pub end: &'static str,
}

impl Colour {
    pub fn of(stream: &impl IsTerminal) -> Self {
        if !stream.is_terminal() || env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            return Self::default();
        }
        Self {
            bad: "\x1b[1;31m",
            doubtful: "\x1b[1;33m",
            strong: "\x1b[1m",
            faint: "\x1b[2m",
            end: "\x1b[0m",
        }
    }
}

/// A build log quotes the source, which must not steer the terminal.
pub fn without_controls(line: &str) -> String {
    line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}
