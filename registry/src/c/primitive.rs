//! The types that need no declaration.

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
        let int = |bits, signed| Self::Int { bits, signed };
        Some(match name {
            "void" => Self::Void,
            "char" => Self::Char,
            "int8_t" | "signed char" => int(8, true),
            "uint8_t" | "unsigned char" => int(8, false),
            "int16_t" | "short" => int(16, true),
            "uint16_t" | "unsigned short" => int(16, false),
            "int32_t" | "int" => int(32, true),
            "uint32_t" | "unsigned int" => int(32, false),
            "int64_t" | "long long" => int(64, true),
            "uint64_t" | "unsigned long long" => int(64, false),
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
pub fn is_builtin(name: &str) -> bool {
    Primitive::named(name).is_some() || Native::named(name).is_some()
}
