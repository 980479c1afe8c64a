//! The numbers that a run reports.

use std::fmt;

/// How much was generated.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// Extensions, with those that the selected ones depend on.
    pub extensions: usize,
    /// Commands in function tables.
    pub commands: usize,
    /// Those of them that have a wrapper.
    pub wrapped: usize,
    /// Constants and macros.
    pub constants: usize,
    /// Typed query keys.
    pub queries: usize,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { extensions, commands, wrapped, constants, queries } = self;
        write!(
            f,
            "extensions: {extensions}, commands: {commands} ({wrapped} wrapped), constants and \
             macros: {constants}, typed queries: {queries}"
        )
    }
}
