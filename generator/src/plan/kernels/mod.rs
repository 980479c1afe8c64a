//! A module of typed kernels.

mod checks;
mod naming;
pub mod structs;

use super::types::Rust;
use crate::{
    kernels::declared::{self, Data, Declared, Parameter, Pointer, Scalar, Target},
    names,
};
use naming::Scope;
use structs::Types;

pub struct Module<'a> {
    /// The name of the source's file.
    pub file: &'a str,
    /// That file with its macros and its includes.
    pub source: &'a str,
    pub options: &'a str,
    /// The path of the crate or the module that has `owned`.
    pub bindings: Rust,
    pub types: Vec<structs::Type>,
    pub kernels: Vec<Kernel<'a>>,
    /// The subject and the code of each check that a device agrees.
    pub checks: Vec<[String; 2]>,
}

pub struct Kernel<'a> {
    pub name: String,
    pub c_name: &'a str,
    pub c_parameters: Vec<&'a str>,
    pub docs: Vec<String>,
    pub parameters: Vec<Argument>,
}

pub struct Argument {
    pub name: String,
    pub ty: Rust,
    pub passing: Passing,
}

pub enum Passing {
    AsItIs,
    IntoHalf,
    /// It is a number of elements of this type.
    Local(Rust),
}

pub fn plan<'a>(
    declared: &'a Declared,
    [file, source, options, bindings]: [&'a str; 4],
) -> Module<'a> {
    let types = Types::new(&declared.types);
    let mut scope = Scope::new(
        naming::TAKEN_BY_KERNELS,
        declared.kernels.iter().map(|kernel| kernel.name.as_str()),
    );
    let kernel = |kernel: &'a declared::Kernel| Kernel {
        name: scope.name(&kernel.name),
        c_name: &kernel.name,
        c_parameters: kernel.parameters.iter().map(|(name, _)| name.as_str()).collect(),
        docs: naming::paragraphs(kernel.comment.as_ref()),
        parameters: arguments(&types, kernel),
    };
    let kernels = declared.kernels.iter().map(kernel).collect();
    // A struct may have the name of the crate.
    let bindings = Rust(if bindings.split("::").next() == Some("crate") {
        bindings.to_owned()
    } else {
        format!("::{bindings}")
    });
    Module {
        file,
        source,
        options,
        bindings,
        types: types.planned,
        kernels,
        checks: checks::all(declared),
    }
}

fn arguments(types: &Types<'_>, kernel: &declared::Kernel) -> Vec<Argument> {
    let mut scope = Scope::new(
        naming::TAKEN_BY_PARAMETERS,
        kernel.parameters.iter().map(|(name, _)| name.as_str()),
    );
    let argument = |(name, parameter): &(String, Parameter)| {
        let (ty, passing) = argument(types, parameter);
        Argument {
            name: if name.is_empty() { scope.invent("unnamed") } else { scope.name(name) },
            ty: Rust(ty),
            passing,
        }
    };
    kernel.parameters.iter().map(argument).collect()
}

fn argument(types: &Types<'_>, parameter: &Parameter) -> (String, Passing) {
    let ty = match parameter {
        Parameter::Value(Data::Scalar(Scalar::Half)) => {
            return ("impl ::core::convert::Into<owned::Half>".to_owned(), Passing::IntoHalf);
        }
        Parameter::Pointer(Pointer { is_local: true, target, .. }) => {
            let element =
                if let Target::Data(data) = target { types.rust(data) } else { Rust("u8".into()) };
            return ("usize".to_owned(), Passing::Local(element));
        }
        Parameter::Value(data) => types.rust(data).0,
        Parameter::Pointer(Pointer { target: Target::Data(data), .. }) => {
            format!("impl owned::Global<{}>", types.rust(data))
        }
        Parameter::Pointer(_) => "impl owned::Global<owned::Void>".to_owned(),
        Parameter::Image(image, access) => {
            let access = match *access {
                "__read_only" => "impl owned::image_type::Readable",
                "__write_only" => "impl owned::image_type::Writable",
                _ => "owned::image_type::ReadWrite",
            };
            format!(
                "&owned::TypedImage<owned::image_type::{}, {access}>",
                names::camel_case(image.trim_end_matches("_t"))
            )
        }
        Parameter::Sampler => "&owned::Sampler".to_owned(),
        Parameter::Pipe(_) => "&owned::Pipe".to_owned(),
        Parameter::Queue => "&owned::Queue".to_owned(),
    };
    (ty, Passing::AsItIs)
}
