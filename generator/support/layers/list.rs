//! The list type of the files that describe commands, which are shared with the generator's model.

/// A list in a command's description. A layer's descriptions are static data, so here it is a slice.
pub type List<'a, T> = &'a [T];
