//! Colours for output to a terminal, and protection from control characters in quoted text.

use std::{env, io::IsTerminal};

/// The ANSI escape codes for each style of text. All are empty if the output has no colour.
#[derive(Clone, Copy, Default)]
pub struct Colour {
    pub bad: &'static str,
    pub doubtful: &'static str,
    pub strong: &'static str,
    pub faint: &'static str,
    /// Resets the style.
    pub end: &'static str,
}

impl Colour {
    /// The codes for `stream`. They are empty unless it is a terminal and `NO_COLOR` is unset or empty.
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

/// Replaces control characters. A build log quotes the source, which must not send commands to the terminal.
pub fn without_controls(line: &str) -> String {
    line.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}
