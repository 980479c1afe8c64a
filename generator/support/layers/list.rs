//! The lists in a command's facts.

pub type List<'a, T> = &'a [T];
