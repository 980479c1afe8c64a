//! Typed flags and enumerations. Each is an alias of `Flags` or `Enum`, with a marker type for its group of constants.

use crate::{names::Name, support::query::Plain};
use core::{
    fmt, hash,
    marker::PhantomData,
    ops::{BitAnd, BitOr, BitOrAssign, Not, Sub},
};

/// A marker type for the constants that one kind of number can be, such as those of `cl_mem_flags`.
pub trait Group: PartialEq {
    /// The C type of its values.
    type Raw: Plain + Default + Eq + hash::Hash;

    /// What prints a value by name.
    fn name(raw: Self::Raw) -> Name;
}

/// A set of the flags of one group, which combine with `|`. Its default has none.
///
/// It keeps bits that have no name, and passes them on to the driver. Only safe methods that make memory refuse them.
#[derive(PartialEq)]
#[repr(transparent)]
pub struct Flags<G: Group>(G::Raw, PhantomData<G>);

/// One of the values of a group. It keeps a value that has no name, so a `match` needs a last arm for those.
#[derive(PartialEq)]
#[repr(transparent)]
pub struct Enum<G: Group>(G::Raw, PhantomData<G>);

impl<G: Group> Flags<G> {
    /// Any bits, with names or without.
    pub const fn from_raw(raw: G::Raw) -> Self {
        Self(raw, PhantomData)
    }

    /// The bits, as C has them.
    pub const fn as_raw(self) -> G::Raw {
        self.0
    }

    /// No flag.
    pub fn empty() -> Self {
        Self::from_raw(G::Raw::default())
    }

    /// Whether it has no flag.
    pub fn is_empty(self) -> bool {
        self == Self::empty()
    }

    /// Whether it has each of `flags`.
    pub fn contains(self, flags: Self) -> bool
    where
        G::Raw: BitAnd<Output = G::Raw>,
    {
        self & flags == flags
    }
}

impl<G: Group> Enum<G> {
    /// Any value, with a name or without.
    pub const fn from_raw(raw: G::Raw) -> Self {
        Self(raw, PhantomData)
    }

    /// The value, as C has it.
    pub const fn as_raw(self) -> G::Raw {
        self.0
    }
}

impl<G: Group> Default for Flags<G> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<G: Group<Raw: BitOr<Output = G::Raw>>> BitOr for Flags<G> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::from_raw(self.0 | other.0)
    }
}

impl<G: Group<Raw: BitOr<Output = G::Raw>>> BitOrAssign for Flags<G> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<G: Group<Raw: BitAnd<Output = G::Raw>>> BitAnd for Flags<G> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::from_raw(self.0 & other.0)
    }
}

/// The flags of the first that the second lacks.
impl<G: Group<Raw: BitAnd<Output = G::Raw> + Not<Output = G::Raw>>> Sub for Flags<G> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::from_raw(self.0 & !other.0)
    }
}

// A derive would demand each of these traits of the markers too, which slows every build.

// SAFETY: it is transparent over `G::Raw`, which is `Plain`, and may have any value of that.
unsafe impl<G: Group> Plain for Flags<G> {}

impl<G: Group> Copy for Flags<G> {}

impl<G: Group> Eq for Flags<G> {}

impl<G: Group> Clone for Flags<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Group> hash::Hash for Flags<G> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<G: Group> fmt::Display for Flags<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&G::name(self.0), f)
    }
}

impl<G: Group> fmt::Debug for Flags<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

// SAFETY: it is transparent over `G::Raw`, which is `Plain`, and may have any value of that.
unsafe impl<G: Group> Plain for Enum<G> {}

impl<G: Group> Copy for Enum<G> {}

impl<G: Group> Eq for Enum<G> {}

impl<G: Group> Clone for Enum<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Group> hash::Hash for Enum<G> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<G: Group> fmt::Display for Enum<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&G::name(self.0), f)
    }
}

impl<G: Group> fmt::Debug for Enum<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
