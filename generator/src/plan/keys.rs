//! The typed query keys of each module, and the setters of each kind of property list.

use super::{
    Module, Report,
    ctypes::{BOOL, is_bool, is_callback, is_fillable},
    wrapper::Pass,
};
use crate::names;
use clbind_registry::{
    Definition, Interface, Model, Property, PropertyList, Query, Result,
    c::{Primitive, Type},
};
use std::collections::{HashMap, HashSet};

const BUILDER_METHODS: [&str; 6] = ["as_words", "clone", "default", "new", "with", "with_list"];
const PROPERTIES_MODULE: [&str; 4] = ["Kind", "Option", "PropertyList", "Rules"];

pub struct QueryKey<'a> {
    pub name: String,
    pub query: &'a Query,
    pub answer: Answer<'a>,
    pub input: Option<Argument>,
}

/// The Rust form of a query's result.
pub enum Answer<'a> {
    Bool,
    Text,
    Texts,
    Buffers,
    One(&'a Type),
    Many(&'a Type),
}

pub enum Argument {
    One,
    Many,
}

pub struct List<'a> {
    pub facts: &'a PropertyList,
    pub setters: Vec<Setter<'a>>,
}

pub struct Setter<'a> {
    pub name: String,
    pub property: &'a Property,
    pub encoding: Encoding,
}

/// How a value becomes a word.
#[derive(Clone, Copy)]
pub enum Encoding {
    Bool,
    Cast,
    Handle,
    /// The bits of a `float` in the low half of the word.
    Float,
    Callback,
}

pub fn add_query_keys<'a>(
    model: &'a Model,
    modules: &mut [Module<'a>],
    report: &mut Report,
) -> Result<()> {
    let positions: HashMap<&str, usize> = modules
        .iter()
        .enumerate()
        .flat_map(|(position, module)| {
            module.interfaces.iter().map(move |interface| (interface.name.as_str(), position))
        })
        .collect();
    let mut placed = HashSet::new();
    let mut taken = HashSet::new();
    for query in model.queries() {
        let owners = |name: &str| {
            model.requirements(name).map(|(owner, _)| owner).collect::<Vec<&Interface>>()
        };
        let (key_owners, object_owners) = (owners(&query.key), owners(&query.key_type));
        let is_core = |owners: &[&Interface]| owners.iter().any(|owner| owner.core.is_some());
        // A core constant that an extension's own query takes belongs with that query.
        let owners =
            if is_core(&key_owners) && !is_core(&object_owners) && !object_owners.is_empty() {
                object_owners
            } else {
                key_owners
            };
        for owner in owners {
            let Some(&position) = positions
                .get(owner.name.as_str())
                .filter(|position| placed.insert((**position, &query.key, &query.key_type)))
            else {
                continue;
            };
            let name = names::query_key(&query.key, &query.prefix, owner);
            let planned = match names::is_type(&name)
                && names::is_type(&names::query_object(&query.key_type))
                && taken.insert((position, name.clone()))
            {
                true => answer(model, query).and_then(|answer| {
                    Ok(QueryKey { name, query, answer, input: argument(query)? })
                }),
                false => Err(format!("the name `{name}` is taken or is none")),
            };
            match planned {
                Ok(key) => modules[position].keys.push(key),
                Err(cause) => report.misfit(
                    &query.location,
                    &format!("`{}`: {cause}", query.key),
                    "it has no typed key",
                )?,
            }
        }
    }
    Ok(())
}

fn answer<'a>(model: &Model, query: &'a Query) -> std::result::Result<Answer<'a>, String> {
    let points_to = |ty: &Type, name| ty.pointee().is_some_and(|(to, _)| to.name() == Some(name));
    match (&query.result, &query.sizes) {
        (Type::Array(element, None), Some(_)) if points_to(element, "unsigned char") => {
            Ok(Answer::Buffers)
        }
        (_, Some(_)) => Err("`sizes` goes with the result `unsigned char *[]`".into()),
        (ty, _) if !is_fillable(model, ty) => {
            Err("a query cannot return a function or C's `bool`".into())
        }
        (Type::Array(element, None), _) if element.name() == Some("char") => Ok(Answer::Text),
        (Type::Array(element, None), _) if points_to(element, "char") => Ok(Answer::Texts),
        (Type::Array(element, None), _) => Ok(Answer::Many(element)),
        (ty, _) if is_bool(model, ty) => Ok(Answer::Bool),
        (ty, _) => Ok(Answer::One(ty)),
    }
}

fn argument(query: &Query) -> std::result::Result<Option<Argument>, String> {
    match &query.input {
        None => Ok(None),
        Some(Type::Array(element, None)) if element.name() == Some("size_t") => {
            Ok(Some(Argument::Many))
        }
        Some(ty) if ty.name() == Some("size_t") => Ok(Some(Argument::One)),
        Some(_) => Err("`input` must be `size_t` or `size_t[]`".into()),
    }
}

/// The lists that a selected command takes or a selected interface has keys for. Each gets the
/// selected keys and the core ones.
pub fn lists<'a>(
    model: &'a Model,
    scope: &[&Interface],
    modules: &[Module<'a>],
    report: &mut Report,
) -> Result<Vec<List<'a>>> {
    let selected: HashSet<&str> = scope.iter().map(|interface| interface.name.as_str()).collect();
    let has_core = scope.iter().any(|interface| interface.core.is_some());
    let forms = modules
        .iter()
        .flat_map(|module| &module.commands)
        .flat_map(|command| command.forms.iter().flatten());
    let taken: HashSet<&str> = forms
        .flat_map(|form| &form.params)
        .filter_map(|param| match param.pass {
            Pass::Properties { list, .. } => Some(list),
            _ => None,
        })
        .collect();
    let is_selected = |name: &str| {
        model.requirements(name).any(|(owner, _)| selected.contains(owner.name.as_str()))
    };
    let is_core =
        |name: &str| !has_core && model.requirements(name).any(|(owner, _)| owner.core.is_some());
    let mut lists = Vec::new();
    for facts in model.property_lists() {
        let has_keys = facts.keys.iter().any(|property| is_selected(&property.key));
        if !taken.contains(facts.name.as_str())
            && !has_keys
            && !facts.words.iter().any(|word| is_selected(word))
        {
            continue;
        }
        if !names::is_type(&facts.name)
            || PROPERTIES_MODULE.contains(&facts.name.as_str())
            || facts.name.ends_with("Properties")
        {
            return Err(facts
                .location
                .error(format!("`{}` cannot be the name of a list", facts.name)));
        }
        let mut methods: HashSet<String> = BUILDER_METHODS.into_iter().map(str::to_owned).collect();
        let mut setters = Vec::new();
        for property in facts
            .keys
            .iter()
            .filter(|property| is_selected(&property.key) || is_core(&property.key))
        {
            match setter(model, facts, property, &mut methods) {
                Ok(setter) => setters.push(setter),
                Err(cause) => report.misfit(
                    &property.location,
                    &format!("`{}`: {cause}", property.key),
                    "it has no setter",
                )?,
            }
        }
        lists.push(List { facts, setters });
    }
    Ok(lists)
}

fn setter<'a>(
    model: &Model,
    list: &PropertyList,
    property: &'a Property,
    methods: &mut HashSet<String>,
) -> std::result::Result<Setter<'a>, String> {
    let (registry, ty) = (model.registry(), &property.value);
    let encoding = match ty.name().and_then(|name| registry.primitive(name)) {
        _ if is_bool(model, ty) => Encoding::Bool,
        Some(Primitive::Float) => Encoding::Float,
        Some(primitive) if primitive.is_integer() => Encoding::Cast,
        _ if registry.native(ty).is_some() => Encoding::Cast,
        _ if registry.definition_of(ty) == Some(&Definition::Handle) => Encoding::Handle,
        _ if is_callback(model, ty) && ty.name().is_none() => Encoding::Callback,
        _ if registry.underlying(ty).pointee().is_some() && !is_callback(model, ty) => {
            Encoding::Cast
        }
        _ => return Err(format!("`{ty}` does not fit a word")),
    };
    let is_typed_alike = |value: &String| {
        model.constant(value).is_some_and(|constant| Some(constant.type_name.as_str()) == ty.name())
    };
    if !property.constructors.iter().all(|(_, value)| {
        is_typed_alike(value) && property.end.is_none() && ty.name() != Some(BOOL)
    }) {
        return Err(format!("a constructor's constant must be a `{ty}` that the key takes alone"));
    }
    let name = names::property_setter(&property.key, &list.prefix);
    let mut all_names = [name.clone()]
        .into_iter()
        .chain(property.constructors.iter().map(|(name, _)| name.clone()));
    match all_names.find(|name| !names::is_method(name) || !methods.insert(name.clone())) {
        Some(name) => Err(format!("the name `{name}` is taken or is none")),
        None => Ok(Setter { name, property, encoding }),
    }
}

impl List<'_> {
    pub fn needs(&self) -> Vec<&str> {
        let mut names = vec![self.facts.words[0].as_str()];
        for Setter { property, .. } in &self.setters {
            property.value.references(&mut names);
            let constants = property.constructors.iter().map(|(_, value)| value);
            names.extend(constants.chain([&property.key]).map(String::as_str));
        }
        names
    }
}
