//! What an OpenCL C source declares, as far as a host must know it.

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Declared {
    pub types: Vec<DeclaredType>,
    pub kernels: Vec<Kernel>,
    pub constants: Vec<Constant>,
    /// The macros that it defines in any branch.
    pub macros: BTreeSet<String>,
}

/// What a module embeds.
pub struct Embedded {
    /// The names of the source's files.
    pub file_names: Vec<String>,
    /// The version of OpenCL C, such as `1.2`.
    pub version: String,
    pub defaults: Vec<MacroDefault>,
    /// The source with its includes.
    pub text: String,
    /// Its directives alone, if a macro names a file. They compile only if that is still the same file.
    pub directives: Option<String>,
}

/// A `-D` or a `-U`, which holds unless the options of a build name the same macro.
pub struct MacroDefault {
    pub name: String,
    pub value: String,
    pub directives: String,
}

/// A number that no option can change.
pub struct Constant {
    pub name: String,
    pub comment: Option<String>,
    pub value: Number,
}

#[derive(Clone, Copy)]
pub enum Number {
    Integer(Scalar, i128),
    Float(f32),
    Double(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

/// A type that a host can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Scalar(Scalar),
    /// An atomic, a `bool`, a `size_t` or a pointer: the number that has its usual size, and how C writes it.
    HeldAs(Scalar, String),
    Vector(Scalar, usize),
    Array(Box<Data>, usize),
    /// A place among the declared types.
    Named(usize),
}

/// A struct, a union or an enumeration. Those that it is made of come before it.
pub struct DeclaredType {
    /// How C writes it, unless it has no name.
    pub spelling: Option<String>,
    /// Its typedefs, and then its tag.
    pub names: Vec<String>,
    pub comment: Option<String>,
    pub size: usize,
    pub alignment: usize,
    pub body: Body,
}

pub enum Body {
    Struct(Vec<Field>),
    Union(Vec<Field>),
    Enum { scalar: Scalar, constants: Vec<(String, i128)> },
}

pub struct Field {
    /// There is none for an anonymous struct or union.
    pub name: Option<String>,
    pub comment: Option<String>,
    pub offset: usize,
    pub data: Data,
}

pub struct Kernel {
    pub name: String,
    pub comment: Option<String>,
    pub parameters: Vec<NamedParameter>,
}

pub struct NamedParameter {
    /// It may be empty.
    pub name: String,
    /// The typedef that its type, or that of what it points to, is written with.
    pub typedef: Option<String>,
    pub kind: Parameter,
}

pub enum Parameter {
    Value(Data),
    Pointer(Pointer),
    /// With its type, such as `image2d_t`, and its access qualifier.
    Image(&'static str, &'static str),
    Sampler,
    /// With its whole type.
    Pipe(String),
    Queue,
}

pub struct Pointer {
    pub is_local: bool,
    /// Its address space and its other qualifiers.
    pub qualifiers: String,
    pub target: Target,
}

pub enum Target {
    Data(Data),
    /// `void`, or a struct that is never defined, as C writes it.
    Opaque(String),
}

impl Scalar {
    pub fn c_name(self) -> &'static str {
        self.names_and_size().0
    }

    pub fn rust_name(self) -> &'static str {
        self.names_and_size().1
    }

    /// Its size in bytes.
    pub fn size(self) -> usize {
        self.names_and_size().2
    }

    fn names_and_size(self) -> (&'static str, &'static str, usize) {
        match self {
            Self::Char => ("char", "i8", 1),
            Self::UChar => ("uchar", "u8", 1),
            Self::Short => ("short", "i16", 2),
            Self::UShort => ("ushort", "u16", 2),
            Self::Int => ("int", "i32", 4),
            Self::UInt => ("uint", "u32", 4),
            Self::Long => ("long", "i64", 8),
            Self::ULong => ("ulong", "u64", 8),
            Self::Half => ("half", "owned::Half", 2),
            Self::Float => ("float", "f32", 4),
            Self::Double => ("double", "f64", 8),
        }
    }
}

impl Body {
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Struct(fields) | Self::Union(fields) => fields,
            Self::Enum { .. } => &[],
        }
    }
}

impl Parameter {
    /// Its value, or what it points to.
    pub fn data(&self) -> Option<&Data> {
        match self {
            Self::Value(data) | Self::Pointer(Pointer { target: Target::Data(data), .. }) => {
                Some(data)
            }
            _ => None,
        }
    }
}

impl Data {
    /// What it is an array of, or else itself.
    pub fn element(&self) -> &Self {
        if let Self::Array(inner, _) = self { inner.element() } else { self }
    }

    /// The place of the declared type that it is, or is an array of.
    pub fn named(&self) -> Option<usize> {
        if let Self::Named(place) = self.element() { Some(*place) } else { None }
    }

    /// Its size and its alignment. A vector of three lanes has those of four.
    pub fn layout(&self, types: &[DeclaredType]) -> (usize, usize) {
        match self {
            Self::Scalar(scalar) | Self::HeldAs(scalar, _) => (scalar.size(), scalar.size()),
            Self::Vector(scalar, lanes) => [scalar.size() * lanes.next_power_of_two(); 2].into(),
            Self::Array(element, length) => {
                let (size, alignment) = element.layout(types);
                (size * length, alignment)
            }
            Self::Named(place) => (types[*place].size, types[*place].alignment),
        }
    }
}
