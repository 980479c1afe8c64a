//! The kernels, types and constants of an OpenCL C source, as plain data that does not depend on libclang.

use std::collections::BTreeSet;

/// All that a source declares and that a host program needs to know.
#[derive(Default)]
pub struct Declared {
    pub types: Vec<DeclaredType>,
    pub kernels: Vec<Kernel>,
    pub constants: Vec<Constant>,
    /// The macros that it defines in any branch.
    pub macros: BTreeSet<String>,
}

/// The source text and the build settings that a generated module carries, to build its program at run time.
pub struct Embedded {
    /// The names of the source's files.
    pub file_names: Vec<String>,
    /// The version of OpenCL C, such as `1.2`.
    pub version: String,
    pub defaults: Vec<MacroDefault>,
    /// The source with its includes.
    pub text: String,
    /// The preprocessor directives alone, if a macro names an included file. They compile only if the macro still names
    /// the same file.
    pub directives: Option<String>,
}

/// A `-D` or a `-U`, which holds unless the options of a build name the same macro.
#[derive(Clone)]
pub struct MacroDefault {
    pub name: String,
    pub value: String,
    pub directives: String,
}

/// A macro or a constant of the source whose value no build option can change.
pub struct Constant {
    pub name: String,
    pub comment: Option<String>,
    pub value: Number,
}

/// The value of a constant, with its type.
#[derive(Clone, Copy)]
pub enum Number {
    Integer(Scalar, i128),
    Float(f32),
    Double(f64),
}

/// A scalar type of OpenCL C.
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

/// A type of OpenCL C whose bytes mean the same on the host.
pub enum Data {
    Scalar(Scalar),
    /// An atomic, a `bool`, a `size_t` or a pointer. It has the integer or real type that the host holds it as, and its
    /// C spelling.
    HeldAs(Scalar, String),
    Vector(Scalar, usize),
    Array(Box<Data>, usize),
    /// A struct, a union or an enumeration, by its index in [`Declared::types`].
    Named(usize),
}

/// A struct, a union or an enumeration. In [`Declared::types`] the types of its members come before it.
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

/// The members of a struct or a union, or the constants of an enumeration.
pub enum Body {
    Struct(Vec<Field>),
    Union(Vec<Field>),
    Enum { scalar: Scalar, constants: Vec<(String, i128)> },
}

/// A member of a struct or a union.
pub struct Field {
    /// There is none for an anonymous struct or union.
    pub name: Option<String>,
    pub comment: Option<String>,
    pub offset: usize,
    pub data: Data,
}

/// A kernel function of the source.
pub struct Kernel {
    pub name: String,
    pub comment: Option<String>,
    pub parameters: Vec<Parameter>,
}

/// A kernel's parameter, with its name.
pub struct Parameter {
    /// Its name, which may be empty.
    pub name: String,
    /// The typedef with which the source writes its type, or the type that it points to.
    pub typedef: Option<String>,
    pub ty: ParameterType,
}

/// The type of a kernel's parameter.
pub enum ParameterType {
    Value(Data),
    Pointer(Pointer),
    /// An image, with its type, such as `image2d_t`, and its access qualifier.
    Image(&'static str, &'static str),
    Sampler,
    /// A pipe, with the C spelling of its whole type.
    Pipe(String),
    Queue,
}

/// A kernel parameter that points to global, constant or local memory.
pub struct Pointer {
    pub is_local: bool,
    /// Its address space and its other qualifiers.
    pub qualifiers: String,
    pub target: Pointee,
}

/// What a pointer parameter points to.
pub enum Pointee {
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

impl ParameterType {
    /// The type of its value, or of what it points to.
    pub fn data(&self) -> Option<&Data> {
        match self {
            Self::Value(data) | Self::Pointer(Pointer { target: Pointee::Data(data), .. }) => {
                Some(data)
            }
            _ => None,
        }
    }
}

impl Data {
    /// The type without its array levels.
    pub fn element(&self) -> &Self {
        if let Self::Array(inner, _) = self { inner.element() } else { self }
    }

    /// The index of the declared type that it is, or is an array of.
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
