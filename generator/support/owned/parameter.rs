//! What a kernel's parameter is declared as, and which arguments fit it.

// Calls: Kernel::arg_info, Kernel::info, Program::info

extern crate alloc;

use super::{error::Result, program_state::ProgramState, typed_data::Half};
use crate::{
    owned::{
        Kernel, KernelArgAccessQualifier, KernelArgAddressQualifier as Space, MemObjectType,
        Program, info, lane_type,
    },
    sys,
};
use alloc::{format, string::String};
use core::any::TypeId;

/// The type of a kernel's argument, in as much detail as is needed to check it against a parameter.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum ArgumentType {
    /// A plain value, with its type and its size.
    Value(TypeId, usize),
    /// Global or constant memory, with the type of its elements.
    Pointer(TypeId),
    /// Local memory, with the type of its elements.
    Local(TypeId),
    Image(MemObjectType),
    Sampler,
    /// A pipe, with the size of its packets.
    Pipe(usize),
    Queue,
}

/// The declaration of a kernel's parameter, as `clGetKernelArgInfo` reports it.
pub(crate) struct Parameter {
    space: Space,
    is_image: bool,
    is_pipe: bool,
    type_name: String,
    pub name: String,
}

/// OpenCL C's scalars, each with its Rust type and its size.
#[inline]
fn scalars() -> [(&'static str, TypeId, usize); 11] {
    fn scalar<T: 'static>(name: &'static str) -> (&'static str, TypeId, usize) {
        (name, TypeId::of::<T>(), size_of::<T>())
    }
    [
        scalar::<i8>("char"),
        scalar::<u8>("uchar"),
        scalar::<i16>("short"),
        scalar::<u16>("ushort"),
        scalar::<u16>("half"),
        scalar::<i32>("int"),
        scalar::<u32>("uint"),
        scalar::<i64>("long"),
        scalar::<u64>("ulong"),
        scalar::<f32>("float"),
        scalar::<f64>("double"),
    ]
}

impl Parameter {
    /// The parameter at `index`. There is none if the driver does not report it, or the kernel has no such parameter.
    #[inline]
    pub fn of(kernel: &Kernel, index: u32) -> Option<Self> {
        let program = kernel.info(info::KernelProgram).ok()?;
        if let Some(cached) = program.0.state::<ProgramState>().cached.get() {
            let start = format!("{}\t{index}\t", kernel.info(info::KernelFunctionName).ok()?);
            let line = cached.parameters.lines().find_map(|line| line.strip_prefix(&start))?;
            return Self::parse(line);
        }
        let ask = || -> Result<Self> {
            let qualifiers = kernel.arg_info(index, info::KernelArgTypeQualifier)?;
            Ok(Self {
                space: kernel.arg_info(index, info::KernelArgAddressQualifier)?,
                is_image: kernel.arg_info(index, info::KernelArgAccessQualifier)?
                    != KernelArgAccessQualifier::NONE,
                is_pipe: qualifiers.as_raw() & sys::CL_KERNEL_ARG_TYPE_PIPE != 0,
                type_name: kernel.arg_info(index, info::KernelArgTypeName)?,
                name: kernel.arg_info(index, info::KernelArgName)?,
            })
        };
        ask().ok()
    }

    /// Its line in the cache of programs, as the parameter at `index` of `kernel`.
    #[inline]
    pub fn line(&self, kernel: &str, index: u32) -> String {
        let Self { space, is_image, is_pipe, type_name, name } = self;
        let space = space.as_raw();
        format!("{kernel}\t{index}\t{space}\t{is_image}\t{is_pipe}\t{type_name}\t{name}\n")
    }

    /// Reads such a line, without its kernel and its index.
    #[inline]
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split('\t');
        Some(Self {
            space: Space::from_raw(fields.next()?.parse().ok()?),
            is_image: fields.next()?.parse().ok()?,
            is_pipe: fields.next()?.parse().ok()?,
            type_name: fields.next()?.into(),
            name: fields.next()?.into(),
        })
    }

    /// Its type, or that of what it points to.
    #[inline]
    fn element(&self) -> &str {
        self.type_name.trim_end_matches(['*', ' '])
    }

    /// The scalar and the size of that type, if it is a built-in scalar or vector.
    #[inline]
    pub fn number(&self) -> Option<(TypeId, usize)> {
        let stem = self.element().trim_end_matches(|c: char| c.is_ascii_digit());
        let (_, scalar, size) = scalars().into_iter().find(|scalar| scalar.0 == stem)?;
        let lanes = match &self.element()[stem.len()..] {
            "" => 1,
            "2" => 2,
            "3" | "4" => 4,
            "8" => 8,
            "16" => 16,
            _ => return None,
        };
        Some((scalar, size * lanes))
    }

    /// Whether an argument of the type `given` may fit. In doubt it does, since a driver reports only the name of a
    /// struct or a typedef.
    #[inline]
    pub fn takes(&self, given: ArgumentType) -> bool {
        let is_same_scalar = |given| {
            let given =
                if given == TypeId::of::<Half>() { TypeId::of::<u16>() } else { lane_type(given) };
            let is_number = scalars().iter().any(|scalar| scalar.1 == given);
            !is_number || self.number().is_none_or(|(scalar, _)| scalar == given)
        };
        let name = self.element();
        match given {
            _ if self.is_pipe => matches!(given, ArgumentType::Pipe(_)),
            ArgumentType::Image(kind) if self.is_image => {
                !name.starts_with("image") || is_image_type(name, kind)
            }
            _ if self.is_image => false,
            ArgumentType::Local(element) if self.space == Space::LOCAL => is_same_scalar(element),
            ArgumentType::Pointer(element)
                if [Space::GLOBAL, Space::CONSTANT].contains(&self.space) =>
            {
                is_same_scalar(element)
            }
            _ if self.type_name == "sampler_t" => given == ArgumentType::Sampler,
            _ if self.type_name == "queue_t" => given == ArgumentType::Queue,
            ArgumentType::Value(ty, size) if self.space == Space::PRIVATE => {
                is_same_scalar(ty) && self.number().is_none_or(|number| number.1 == size)
            }
            _ => false,
        }
    }

    /// The size of its type, or of a pipe's packets. A driver tells only the name of a struct or a typedef, so that
    /// size is found by building the source once more, with a kernel whose work-group has it.
    #[inline]
    pub fn size(&self, kernel: &Kernel) -> Result<usize> {
        if let Some((_, size)) = self.number() {
            return Ok(size);
        }
        let (program, name) = (kernel.info(info::KernelProgram)?, self.element());
        let device = &program.info(info::ProgramDevices)?[0];
        let (source, options) = program.source_and_options(device)?;
        let source = format!(
            "{source}\n__kernel __attribute__((reqd_work_group_size(sizeof({name}), 1, 1))) void clbind_size(void) {{}}"
        );
        let copy = Program::create_with_source(&program.context(), &[&source])?;
        copy.build(&[device], Some(&options))?;
        let probe = copy.kernel("clbind_size")?;
        Ok(probe.work_group_info(Some(device), info::KernelCompileWorkGroupSize)?[0])
    }

    /// Its declaration in OpenCL C, for an error.
    #[inline]
    pub fn declaration(&self) -> String {
        let qualifier = match self.space {
            _ if self.is_pipe => "pipe ",
            _ if self.is_image => "",
            Space::GLOBAL => "global ",
            Space::CONSTANT => "constant ",
            Space::LOCAL => "local ",
            _ => "",
        };
        let element = self.element();
        format!("{qualifier}{element} {}{}", self.type_name[element.len()..].trim(), self.name)
    }
}

/// Whether `name`, such as `image2d_array_depth_t`, is a type for images of this kind.
#[inline]
fn is_image_type(name: &str, kind: MemObjectType) -> bool {
    let stem = name.trim_end_matches("_t").trim_end_matches("_depth").trim_end_matches("_msaa");
    match kind {
        MemObjectType::IMAGE1D => stem == "image1d",
        MemObjectType::IMAGE1D_ARRAY => stem == "image1d_array",
        MemObjectType::IMAGE1D_BUFFER => stem == "image1d_buffer",
        MemObjectType::IMAGE2D => stem == "image2d",
        MemObjectType::IMAGE2D_ARRAY => stem == "image2d_array",
        MemObjectType::IMAGE3D => stem == "image3d",
        _ => true,
    }
}
