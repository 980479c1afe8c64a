//! The lists in facts.

/// The model builds its lists. In a generated crate they are static slices.
pub type List<'a, T> = Vec<T>;
