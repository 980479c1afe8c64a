//! C's built-in types and those of `<stdint.h>`, which need no declaration in the registry.

/// A type that C or `<stdint.h>` defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// `void`.
    Void,
    /// `char`, whose sign depends on the target.
    Char,
    /// An integer of fixed width.
    Int {
        /// Its width.
        bits: u32,
        /// Whether it has a sign.
        signed: bool,
    },
    /// An integer as wide as a pointer.
    Size {
        /// Whether it has a sign.
        signed: bool,
    },
    /// `float`.
    Float,
    /// `double`.
    Double,
}

impl Primitive {
    pub(crate) const U32: Self = Self::Int { bits: 32, signed: false };
    pub(crate) const U64: Self = Self::Int { bits: 64, signed: false };

    /// The primitive called `name`. `long` is none: its width differs between 64-bit targets.
    pub fn named(name: &str) -> Option<Self> {
        let signed = |bits| Self::Int { bits, signed: true };
        let unsigned = |bits| Self::Int { bits, signed: false };
        Some(match name {
            "void" => Self::Void,
            "char" => Self::Char,
            "int8_t" | "signed char" => signed(8),
            "uint8_t" | "unsigned char" => unsigned(8),
            "int16_t" | "short" => signed(16),
            "uint16_t" | "unsigned short" => unsigned(16),
            "int32_t" | "int" => signed(32),
            "uint32_t" | "unsigned int" => unsigned(32),
            "int64_t" | "long long" => signed(64),
            "uint64_t" | "unsigned long long" => unsigned(64),
            "intptr_t" | "ptrdiff_t" => Self::Size { signed: true },
            "size_t" | "uintptr_t" => Self::Size { signed: false },
            "float" => Self::Float,
            "double" => Self::Double,
            _ => return None,
        })
    }

    /// Whether it holds whole numbers.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Char | Self::Int { .. } | Self::Size { .. })
    }
}

/// A type of C that is no [`Primitive`], because the target decides its size or its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Native {
    /// `bool` or `_Bool`.
    Bool,
    /// `long`, which has at least 32 bits.
    Long,
    /// `unsigned long`.
    UnsignedLong,
}

impl Native {
    /// The type called `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "bool" | "_Bool" => Some(Self::Bool),
            "long" => Some(Self::Long),
            "unsigned long" => Some(Self::UnsignedLong),
            _ => None,
        }
    }
}

/// Whether `name` is a type that needs no declaration.
pub(crate) fn is_builtin(name: &str) -> bool {
    Primitive::named(name).is_some() || Native::named(name).is_some()
}
