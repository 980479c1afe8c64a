//! Plans several modules of typed kernels in one file: the types that they share, and a trait for each source that is
//! generated with several sets of macros. Such modules are its *variants*.

use super::{Kernel, KernelArgument, Module, argument, naming::Scope};
use crate::{
    kernels::declared::{Data, Parameter},
    names,
    plan::types::RustCode,
};
use std::{collections::HashMap, path::PathBuf};

const TAKEN_BY_TRAITS: &[&str] = &["Program"];

/// One module of a set, with its name and its source files.
pub struct Member<'a> {
    pub name: &'a str,
    pub sources: Vec<PathBuf>,
    pub module: Module<'a>,
}

/// The plan of a file with several modules of typed kernels.
pub struct Set<'a> {
    pub members: Vec<Member<'a>>,
    pub traits: Vec<Trait<'a>>,
}

/// The trait that the programs of all variants of one source implement.
pub struct Trait<'a> {
    pub name: String,
    /// The indices of its variants in [`Set::members`].
    pub variants: Vec<usize>,
    /// The associated types, each with its type in every variant.
    pub types: Vec<(String, Vec<RustCode>)>,
    /// Its kernels, each with the name of the method in every variant.
    pub kernels: Vec<(Kernel<'a>, Vec<String>)>,
}

/// One variant's module, with the path of each of its declared types from the root of the set.
struct Variant<'m, 'a> {
    module: &'m Module<'a>,
    paths: &'m [String],
}

pub fn plan(mut members: Vec<Member<'_>>) -> Set<'_> {
    let mut known = HashMap::new();
    let paths =
        Vec::from_iter(members.iter_mut().map(|it| it.module.types.share(it.name, &mut known)));
    let mut scope = Scope::new(TAKEN_BY_TRAITS, members.iter().map(|member| member.name));
    let mut traits = Vec::new();
    for (place, member) in members.iter().enumerate() {
        let places =
            Vec::from_iter((0..members.len()).filter(|at| members[*at].sources == member.sources));
        if places.len() > 1 && places[0] == place {
            let stem = member.sources.last().and_then(|path| path.file_stem()).unwrap_or_default();
            let stem = stem.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let stem = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
            let name = scope.invent(&format!("{}Program", names::camel_case(stem)));
            let variants = places
                .iter()
                .map(|at| Variant { module: &members[*at].module, paths: &paths[*at] });
            traits.push(common(name, &Vec::from_iter(variants), places));
        }
    }
    Set { members, traits }
}

/// Plans the trait for some variants. It has the kernels whose parameters are of the same kinds in all of them.
fn common<'a>(name: String, variants: &[Variant<'_, 'a>], places: Vec<usize>) -> Trait<'a> {
    let mut common = Trait { name, variants: places, types: Vec::new(), kernels: Vec::new() };
    let mut scope = Scope::new(&[], [].into_iter());
    let kinds = |parameters: &[Parameter]| {
        Vec::from_iter(parameters.iter().map(|it| argument(&it.ty, |_| RustCode("_".into())).0))
    };
    for kernel in &variants[0].module.kernels {
        let each = variants.iter().map(|Variant { module, .. }| {
            let place = module.kernels.iter().position(|own| own.c_name == kernel.c_name)?;
            let parameters = &module.declared.kernels[place].parameters[..];
            Some((parameters, module.kernels[place].name.clone()))
        });
        let Some((lists, methods)): Option<(Vec<_>, Vec<_>)> = each.collect() else { continue };
        if lists.iter().any(|list| kinds(list) != kinds(lists[0])) {
            continue;
        }
        let parameter = |(at, own): (usize, &KernelArgument)| {
            let each = Vec::from_iter(lists.iter().map(|list| &list[at]));
            let (ty, passing) = match &own.passing {
                // A number of elements is the same for all types.
                local @ super::Passing::Local(_) => (own.ty.0.clone(), local.clone()),
                _ => argument(&each[0].ty, |_| {
                    let otherwise = format!("{}_{}", kernel.name, own.name);
                    common.ty(variants, &each, || {
                        scope.invent(&type_name(variants, &each).unwrap_or(otherwise))
                    })
                }),
            };
            KernelArgument { name: own.name.clone(), ty: RustCode(ty), passing }
        };
        let parameters = kernel.parameters.iter().enumerate().map(parameter).collect();
        let (name, docs) = (kernel.name.clone(), kernel.docs.clone());
        let kernel =
            Kernel { name, c_name: kernel.c_name, c_parameters: Vec::new(), docs, parameters };
        common.kernels.push((kernel, methods));
    }
    common
}

impl Trait<'_> {
    /// The type of a parameter's data if that is the same in `each` variant, and else an associated type.
    fn ty(
        &mut self,
        variants: &[Variant<'_, '_>],
        each: &[&Parameter],
        new_name: impl FnOnce() -> String,
    ) -> RustCode {
        let types = variants.iter().zip(each).filter_map(|(variant, parameter)| {
            let path = |place: usize| format!("super::{}", variant.paths[place]);
            Some(variant.module.types.rust_with(parameter.ty.data()?, &path))
        });
        let types = Vec::from_iter(types);
        if types.iter().all(|ty| *ty == types[0]) {
            return types[0].clone();
        }
        let place = self.types.iter().position(|(_, known)| *known == types).unwrap_or_else(|| {
            self.types.push((new_name(), types));
            self.types.len() - 1
        });
        RustCode(format!("Self::{}", self.types[place].0))
    }
}

/// A name for the associated type of a parameter: the macro that is defined as its type in every variant, or else the
/// name that all variants give that type.
fn type_name(variants: &[Variant<'_, '_>], each: &[&Parameter]) -> Option<String> {
    let written = |variant: &Variant<'_, '_>, parameter: &Parameter| {
        parameter.typedef.clone().or(match parameter.ty.data()? {
            Data::Scalar(scalar) => Some(scalar.c_name().to_owned()),
            Data::Named(place) => variant.module.declared.types[*place].names.first().cloned(),
            _ => None,
        })
    };
    let written =
        Vec::from_iter(variants.iter().zip(each).map(|(variant, it)| written(variant, it)));
    let is_type = |name: &&String| {
        variants.iter().zip(&written).all(|(variant, written)| {
            let default = variant.module.embedded.defaults.iter().rfind(|it| it.name == **name);
            default.is_some_and(|default| Some(&default.value) == written.as_ref())
        })
    };
    let by_macro = variants[0].module.embedded.defaults.iter().map(|it| &it.name).find(is_type);
    let is_same = written.iter().all(|name| *name == written[0]);
    by_macro.cloned().or(written[0].clone().filter(|_| is_same))
}
