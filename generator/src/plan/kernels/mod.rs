//! Plans a module of typed kernels: the Rust names and types for what an OpenCL C source declares.

pub mod checks;
mod naming;
pub mod set;
pub mod structs;

use super::types::RustCode;
use crate::{
    kernels::declared::{
        self, Data, Declared, Embedded, Number, Parameter, ParameterType, Pointee, Pointer, Scalar,
    },
    names,
};
use checks::Checks;
use naming::Scope;
use structs::PlannedTypes;

/// The plan of one module of typed kernels.
pub struct Module<'a> {
    declared: &'a Declared,
    pub embedded: &'a Embedded,
    /// The path of the crate or the module that has `owned`.
    pub bindings: RustCode,
    pub types: PlannedTypes<'a>,
    pub constants: Vec<Constant>,
    pub kernels: Vec<Kernel<'a>>,
    pub checks: Checks,
}

/// A constant of the source, as a Rust `const`.
pub struct Constant {
    pub name: String,
    pub docs: Vec<String>,
    pub ty: RustCode,
    pub value: RustCode,
}

/// The method that sets one kernel's arguments.
pub struct Kernel<'a> {
    pub name: String,
    pub c_name: &'a str,
    pub c_parameters: Vec<&'a str>,
    pub docs: Vec<String>,
    pub parameters: Vec<KernelArgument>,
}

/// One parameter of a kernel's method.
pub struct KernelArgument {
    pub name: String,
    pub ty: RustCode,
    pub passing: Passing,
}

/// How a method's parameter becomes the kernel's argument.
#[derive(Clone)]
pub enum Passing {
    AsItIs,
    IntoHalf,
    Memory,
    /// The parameter is a number of elements of this type, for which local memory is reserved.
    Local(RustCode),
}

pub fn plan<'a>(declared: &'a Declared, embedded: &'a Embedded, bindings: &str) -> Module<'a> {
    let types = PlannedTypes::new(&declared.types);
    let c_names = declared.kernels.iter().map(|kernel| kernel.name.as_str());
    let mut scope = Scope::new(naming::TAKEN_BY_KERNELS, c_names);
    let kernel = |kernel: &'a declared::Kernel| Kernel {
        name: scope.name(&kernel.name),
        c_name: &kernel.name,
        c_parameters: kernel.parameters.iter().map(|it| it.name.as_str()).collect(),
        docs: naming::paragraphs(kernel.comment.as_ref()),
        parameters: arguments(&types, kernel),
    };
    let kernels = declared.kernels.iter().map(kernel).collect();
    // A struct may have the name of the crate.
    let is_in_crate = bindings.split("::").next() == Some("crate");
    let bindings =
        RustCode(if is_in_crate { bindings.to_owned() } else { format!("::{bindings}") });
    let (constants, checks) = (constants(&declared.constants), checks::all(declared));
    Module { declared, embedded, bindings, types, constants, kernels, checks }
}

fn constants(declared: &[declared::Constant]) -> Vec<Constant> {
    let mut scope =
        Scope::new(naming::TAKEN_BY_CONSTANTS, declared.iter().map(|it| it.name.as_str()));
    let constant = |constant: &declared::Constant| {
        let (ty, value) = match constant.value {
            Number::Integer(scalar, value) => (scalar.rust_name(), value.to_string()),
            Number::Float(value) => ("f32", format!("{value:?}")),
            Number::Double(value) => ("f64", format!("{value:?}")),
        };
        let docs = naming::paragraphs(constant.comment.as_ref());
        let name = scope.name(&constant.name);
        Constant { name, docs, ty: RustCode(ty.into()), value: RustCode(value) }
    };
    declared.iter().map(constant).collect()
}

fn arguments(types: &PlannedTypes<'_>, kernel: &declared::Kernel) -> Vec<KernelArgument> {
    let c_names = kernel.parameters.iter().map(|it| it.name.as_str());
    let mut scope = Scope::new(naming::TAKEN_BY_PARAMETERS, c_names);
    let argument = |Parameter { name, ty: declared, .. }: &Parameter| {
        let (ty, passing) = match declared {
            ParameterType::Value(Data::Scalar(Scalar::Half)) => {
                ("impl ::core::convert::Into<owned::Half>".to_owned(), Passing::IntoHalf)
            }
            _ => argument(declared, |data| types.rust(data)),
        };
        let name = if name.is_empty() { scope.invent("unnamed") } else { scope.name(name) };
        KernelArgument { name, ty: RustCode(ty), passing }
    };
    kernel.parameters.iter().map(argument).collect()
}

/// The type of a method's parameter. `rust` gives that of its value, or of what it points to.
fn argument(parameter: &ParameterType, rust: impl FnOnce(&Data) -> RustCode) -> (String, Passing) {
    let ty = match parameter {
        ParameterType::Pointer(Pointer { is_local: true, target, .. }) => {
            let element =
                if let Pointee::Data(data) = target { rust(data) } else { RustCode("u8".into()) };
            return ("usize".to_owned(), Passing::Local(element));
        }
        ParameterType::Pointer(Pointer { target, .. }) => {
            let element = if let Pointee::Data(data) = target {
                rust(data)
            } else {
                RustCode("owned::Void".into())
            };
            return (format!("impl owned::Global<{element}>"), Passing::Memory);
        }
        ParameterType::Value(data) => rust(data).0,
        ParameterType::Image(image, access) => {
            let access = match *access {
                "__read_only" => "impl owned::image_type::Readable",
                "__write_only" => "impl owned::image_type::Writable",
                _ => "owned::image_type::ReadWrite",
            };
            let image = names::camel_case(image.trim_end_matches("_t"));
            format!("&owned::TypedImage<owned::image_type::{image}, {access}>")
        }
        ParameterType::Sampler => "&owned::Sampler".to_owned(),
        ParameterType::Pipe(_) => "&owned::Pipe".to_owned(),
        ParameterType::Queue => "&owned::Queue".to_owned(),
    };
    (ty, Passing::AsItIs)
}
