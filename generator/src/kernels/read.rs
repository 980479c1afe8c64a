//! Reads the kernels and the types of a source that clang has parsed.

use super::{
    declared::{Data, Declared, Kernel, Parameter, ParameterType, Pointee, Pointer},
    inactive::ParsedKernel,
    source_file,
    types::{self, TypeReader},
};
use clang::{Entity, EntityKind, PrintingPolicyFlag, Type, TypeKind};
use clbind_registry::{Diagnostic, Result, c::StringResult};
use std::iter;

/// The address spaces, in the order in which clang numbers them from 1.
const ADDRESS_SPACES: [&str; 3] = ["__global", "__local", "__constant"];
const ACCESS_QUALIFIERS: [&str; 3] = ["__read_only", "__write_only", "__read_write"];
const IMAGES: [&str; 8] = [
    "image1d_t",
    "image1d_array_t",
    "image1d_buffer_t",
    "image2d_t",
    "image2d_array_t",
    "image2d_depth_t",
    "image2d_array_depth_t",
    "image3d_t",
];

/// The kernels and the types that have been read from a source.
#[derive(Default)]
pub struct KernelsAndTypes {
    pub declared: Declared,
    /// All kernels, also those that are left out.
    pub parsed_kernels: Vec<ParsedKernel>,
    /// One for each kernel that is left out.
    pub warnings: Vec<Diagnostic>,
}

pub fn read(declarations: &[Entity<'_>]) -> Result<KernelsAndTypes> {
    let (mut types, mut read) = (TypeReader::default(), KernelsAndTypes::default());
    named_types(&mut types, declarations)?;
    types.take_addresses(true);
    let is_definition = |entity: &&Entity<'_>| {
        entity.get_kind() == EntityKind::FunctionDecl && entity.is_definition()
    };
    for &kernel in declarations.iter().filter(is_definition).filter(|it| is_kernel(**it)) {
        let name = kernel.get_name().unwrap_or_default();
        read.parsed_kernels.extend(parsed_kernel(kernel, &name));
        match parameters(&mut types, kernel) {
            Ok(parameters) => {
                let comment = kernel.get_comment();
                read.declared.kernels.push(Kernel { name, comment, parameters });
            }
            Err(cause) => {
                let message = format!("the kernel `{name}` is left out: {cause}");
                read.warnings.push(SourceLine::of(&kernel).error(&message));
            }
        }
    }
    types.take_addresses(false);
    named_types(&mut types, declarations)?;
    read.declared.types = types.named;
    Ok(read)
}

/// Reads each struct, union and enumeration that a host can hold, with its typedefs.
fn named_types<'u>(types: &mut TypeReader<'u>, declarations: &[Entity<'u>]) -> Result<()> {
    for &entity in declarations {
        match entity.get_kind() {
            EntityKind::StructDecl | EntityKind::UnionDecl | EntityKind::EnumDecl
                if entity.is_definition() =>
            {
                _ = types.definition(entity);
            }
            EntityKind::TypedefDecl => {
                let data = entity.get_typedef_underlying_type().map(|ty| types.data(ty));
                if let (Some(Ok(Data::Named(place))), Some(name)) = (data, entity.get_name()) {
                    types.add_name(place, name, entity.get_comment());
                }
            }
            _ => {}
        }
        if let Some(exceeded_limit) = &types.exceeded_limit {
            return Err(SourceLine::of(&entity).error(exceeded_limit));
        }
    }
    Ok(())
}

/// The file and the line of a declaration, as a `#line` gives them.
#[derive(Clone)]
pub struct SourceLine {
    file: String,
    line: u32,
}

impl SourceLine {
    pub fn of(entity: &Entity<'_>) -> Self {
        let (file, line, _) =
            entity.get_location().map(|place| place.get_presumed_location()).unwrap_or_default();
        Self { file, line }
    }

    pub fn error(&self, message: &str) -> Diagnostic {
        Diagnostic::new(format!("{}:{}: {message}", self.file.trim_start_matches("./"), self.line))
    }
}

fn parsed_kernel(kernel: Entity<'_>, name: &str) -> Option<ParsedKernel> {
    let place = kernel.get_location()?.get_expansion_location();
    let file = source_file::identity(&place.file?.get_path());
    Some(ParsedKernel { name: name.to_owned(), place: (file, place.line as usize) })
}

/// Whether a function is a kernel. libclang shows that keyword only in the printed declaration.
fn is_kernel(function: Entity<'_>) -> bool {
    let printed =
        || function.get_pretty_printer().set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
    let is_keyword = |word: &str| ["kernel", "__kernel"].contains(&word);
    function.has_attributes()
        && printed().split(|c: char| !c.is_alphanumeric() && c != '_').any(is_keyword)
}

fn parameters<'u>(types: &mut TypeReader<'u>, kernel: Entity<'u>) -> StringResult<Vec<Parameter>> {
    // In these, an array has become a pointer.
    let adjusted = kernel.get_type().and_then(|ty| ty.get_canonical_type().get_argument_types());
    let all = kernel.get_arguments().into_iter().flatten().zip(adjusted.into_iter().flatten());
    let read = |(declaration, adjusted): (Entity<'u>, Type<'u>)| {
        let name = declaration.get_name().unwrap_or_default();
        let written = declaration.get_type().unwrap_or(adjusted);
        let ty = parameter_type(types, written, adjusted)
            .map_err(|cause| format!("for its parameter `{name}`, {cause}"))?;
        let outermost = written.get_pointee_type().unwrap_or(written);
        let mut spellings = iter::successors(Some(outermost), |ty| types::unwrapped(*ty));
        let typedef = spellings
            .find(|ty| ty.get_kind() == TypeKind::Typedef)
            .and_then(|ty| ty.get_typedef_name());
        Ok(Parameter { name, typedef, ty })
    };
    all.map(read).collect()
}

fn parameter_type<'u>(
    types: &mut TypeReader<'u>,
    written: Type<'u>,
    adjusted: Type<'u>,
) -> StringResult<ParameterType> {
    match adjusted.get_kind() {
        TypeKind::Pointer => return pointer(types, written, adjusted).map(ParameterType::Pointer),
        TypeKind::OCLSampler => return Ok(ParameterType::Sampler),
        TypeKind::OCLQueue => return Ok(ParameterType::Queue),
        TypeKind::Pipe => return Ok(ParameterType::Pipe(adjusted.get_display_name())),
        _ => {}
    }
    let spelling = adjusted.get_display_name();
    let among = |words: &[&'static str]| {
        words.iter().copied().find(|word| spelling.split(' ').any(|own| own == *word))
    };
    match among(&IMAGES).zip(among(&ACCESS_QUALIFIERS)) {
        Some((image, access)) => Ok(ParameterType::Image(image, access)),
        None => nameable(types, written).map(ParameterType::Value),
    }
}

fn pointer<'u>(
    types: &mut TypeReader<'u>,
    written: Type<'u>,
    adjusted: Type<'u>,
) -> StringResult<Pointer> {
    let to = adjusted.get_pointee_type().ok_or("it points to nothing")?;
    let space = ADDRESS_SPACES
        .get(to.get_address_space().wrapping_sub(1))
        .ok_or("it has no address space")?;
    let qualifiers = [
        Some(*space),
        to.is_const_qualified().then_some("const"),
        to.is_volatile_qualified().then_some("volatile"),
    ];
    let plain =
        iter::successors(Some(written), |ty| types::unwrapped(*ty)).last().unwrap_or(written);
    let undefined =
        to.get_declaration().filter(|declaration| declaration.get_definition().is_none());
    let target = match undefined.and_then(types::spelling) {
        Some(name) => Pointee::Opaque(name),
        None if to.get_kind() == TypeKind::Void => Pointee::Opaque("void".into()),
        None => {
            let element = plain.get_pointee_type().or(plain.get_element_type()).unwrap_or(to);
            Pointee::Data(nameable(types, element)?)
        }
    };
    let qualifiers = qualifiers.into_iter().flatten().collect::<Vec<_>>().join(" ");
    Ok(Pointer { is_local: *space == "__local", qualifiers, target })
}

/// Reads a parameter's type, and refuses one without a name. We check a kernel on a device by declaring it again, which
/// must name each type.
fn nameable<'u>(types: &mut TypeReader<'u>, ty: Type<'u>) -> StringResult<Data> {
    let data = types.data(ty)?;
    match data.named().is_some_and(|place| types.named[place].spelling.is_none()) {
        true => Err("its type has no name".into()),
        false => Ok(data),
    }
}
