//! What an OpenCL C source declares, as far as a host must know it.

pub struct Declared {
    pub types: Vec<Named>,
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, Copy, PartialEq)]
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

/// A type whose layout is the same on every device.
#[derive(Clone, PartialEq)]
pub enum Data {
    Scalar(Scalar),
    /// With the name of its atomic type.
    Atomic(Scalar, String),
    Vector(Scalar, usize),
    Array(Box<Data>, usize),
    /// A place among the declared types.
    Named(usize),
}

/// A struct, a union or an enumeration. Those that it is made of come before it.
pub struct Named {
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
    /// Each with its name, which may be empty.
    pub parameters: Vec<(String, Parameter)>,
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
    /// Its names in OpenCL C and in Rust, and its size.
    pub fn facts(self) -> (&'static str, &'static str, usize) {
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

impl Data {
    /// The place of the declared type that it is, or is an array of.
    pub fn named(&self) -> Option<usize> {
        match self {
            Self::Array(element, _) => element.named(),
            Self::Named(place) => Some(*place),
            _ => None,
        }
    }

    /// Its size and its alignment. A vector of three lanes has those of four.
    pub fn layout(&self, types: &[Named]) -> (usize, usize) {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar, _) => (scalar.facts().2, scalar.facts().2),
            Self::Vector(scalar, lanes) => [scalar.facts().2 * lanes.next_power_of_two(); 2].into(),
            Self::Array(element, length) => {
                let (size, alignment) = element.layout(types);
                (size * length, alignment)
            }
            Self::Named(place) => (types[*place].size, types[*place].alignment),
        }
    }
}
