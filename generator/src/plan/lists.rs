//! Plans the builder of each kind of property list, and its setters.

use super::{
    module::Module,
    provenance::Provenance,
    types::{RustCode, TypeMapper},
    wrapper::Pass,
};
use crate::{names, report::Report};
use clbind_registry::{
    Interface, Model, Property, PropertyList, Result, api::Encoding, c::StringResult,
};
use std::collections::HashSet;

const BUILDER_METHODS: [&str; 6] = ["as_words", "clone", "default", "new", "with", "with_list"];
const PROPERTIES_MODULE: [&str; 4] = ["Kind", "Option", "PropertyList", "Rules"];

/// The builder of one kind of property list.
pub struct List<'a> {
    pub facts: &'a PropertyList,
    pub word: RustCode,
    /// Each key whose value is a nested list, with the value that ends that list. This and `required` also have the
    /// keys that are not selected, since a raw list may hold any.
    pub nested: Vec<(u64, i64)>,
    pub required: Vec<(u64, &'a str)>,
    pub keys: Vec<(u64, &'a str)>,
    pub setters: Vec<Setter<'a>>,
}

/// The method of a builder that adds one key and its value.
pub struct Setter<'a> {
    pub name: String,
    pub property: &'a Property,
    pub provenance: Provenance<'a>,
    pub duties: Vec<&'a str>,
    /// The path of the key's constant.
    pub key: RustCode,
    pub ty: RustCode,
    pub conversion: Conversion,
    pub constructors: Vec<Constructor<'a>>,
}

/// How a setter turns its value into an element of the list.
pub enum Conversion {
    Cast,
    FromBool,
    FromFloat,
    FromFunction,
    FromHandle,
}

/// A function that starts a list with one value for the setter's key.
pub struct Constructor<'a> {
    pub name: &'a str,
    pub constant: &'a str,
    pub path: RustCode,
}

/// The lists that a selected command takes or a selected interface has keys for. Each gets the
/// selected keys and the core ones.
pub fn plan<'a>(
    model: &'a Model,
    scope: &[&Interface],
    modules: &[Module<'a>],
    report: &mut Report,
) -> Result<Vec<List<'a>>> {
    let selected: HashSet<&str> = scope.iter().map(|interface| interface.name.as_str()).collect();
    let has_core = scope.iter().any(|interface| interface.core.is_some());
    let taken: HashSet<&str> = modules.iter().flat_map(taken_by).collect();
    let is_selected = |name: &str| {
        model.requirements(name).any(|(owner, _)| selected.contains(owner.name.as_str()))
    };
    let is_core = |name: &str| !has_core && model.is_core(name);
    let is_used = |facts: &&PropertyList| {
        let names = facts.keys.iter().map(|property| &property.key).chain(&facts.words);
        taken.contains(facts.name.as_str()) || names.map(String::as_str).any(is_selected)
    };
    let used = model.property_lists().iter().filter(is_used);
    used.map(|facts| list(model, facts, |key| is_selected(key) || is_core(key), report)).collect()
}

/// The kinds of list that a module's wrappers take.
pub fn taken_by<'a>(module: &Module<'a>) -> impl Iterator<Item = &'a str> {
    module.forms().flat_map(|form| &form.params).filter_map(|param| match param.pass {
        Pass::Properties { list, .. } => Some(list),
        _ => None,
    })
}

fn list<'a>(
    model: &'a Model,
    facts: &'a PropertyList,
    has_setter: impl Fn(&str) -> bool,
    report: &mut Report,
) -> Result<List<'a>> {
    let name = facts.name.as_str();
    if !names::is_type(name) || PROPERTIES_MODULE.contains(&name) || name.ends_with("Properties") {
        return Err(facts.location.error(format!("`{name}` cannot be the name of a list")));
    }
    let mut methods: HashSet<String> = BUILDER_METHODS.into_iter().map(str::to_owned).collect();
    let mut setters = Vec::new();
    for property in facts.keys.iter().filter(|property| has_setter(&property.key)) {
        match setter(model, facts, property, &mut methods) {
            Ok(setter) => setters.push(setter),
            Err(cause) => {
                let cause = format!("`{}`: {cause}", property.key);
                report.misfit(&property.location, &cause, "it has no setter")?;
            }
        }
    }
    let value = |name: &str| model.integer(name).expect("keys are integers");
    let key = |property: &'a Property| (value(&property.key) as u64, property.key.as_str());
    let nested = facts.keys.iter().filter_map(|property| {
        Some((value(&property.key) as u64, value(property.end.as_ref()?) as i64))
    });
    let required = facts.keys.iter().filter(|property| property.required);
    Ok(List {
        facts,
        word: TypeMapper::outside_sys(model).named(&facts.words[0]),
        nested: nested.collect(),
        required: required.map(key).collect(),
        keys: facts.keys.iter().map(key).collect(),
        setters,
    })
}

fn setter<'a>(
    model: &'a Model,
    list: &'a PropertyList,
    property: &'a Property,
    methods: &mut HashSet<String>,
) -> StringResult<Setter<'a>> {
    let (types, naming, in_c) = (TypeMapper::outside_sys(model), model.naming(), &property.value);
    let (ty, conversion) = match model.encoding(property)? {
        Encoding::Boolean => (RustCode("bool".into()), Conversion::FromBool),
        Encoding::Integer | Encoding::Pointer => (types.of(in_c), Conversion::Cast),
        Encoding::Handle => (types.of(in_c), Conversion::FromHandle),
        Encoding::Float => (types.of(in_c), Conversion::FromFloat),
        Encoding::Callback => (types.required_callback(in_c), Conversion::FromFunction),
        _ => {
            let cause = "this version of the generator does not know how its value is written";
            return Err(cause.into());
        }
    };
    let constructors = naming.constructors(property).iter();
    let constructors: Vec<_> = constructors
        .map(|(name, constant)| Constructor { name, constant, path: types.named(constant) })
        .collect();
    let fits = |constructor: &Constructor<'_>| {
        let constant = model.constant(constructor.constant);
        constant.is_some_and(|constant| Some(constant.type_name.as_str()) == in_c.name())
            && property.end.is_none()
            && !model.is_bool(in_c)
    };
    if !constructors.iter().all(fits) {
        let cause = format!("a constructor's constant must be a `{in_c}` that the key takes alone");
        return Err(cause);
    }
    let name = names::property_setter(&property.key, naming.list_prefix(list));
    let is_taken = |name: &&str| !names::is_method(name) || !methods.insert((*name).to_owned());
    let of_constructors = constructors.iter().map(|constructor| constructor.name);
    if let Some(name) = [name.as_str()].into_iter().chain(of_constructors).find(is_taken) {
        return Err(format!("the name `{name}` is taken or is none"));
    }
    Ok(Setter {
        name,
        property,
        provenance: Provenance::of(model, &property.key),
        duties: model.constant_duties(&property.key).collect(),
        key: types.named(&property.key),
        ty,
        conversion,
        constructors,
    })
}

impl List<'_> {
    /// The registry's items that the builder's code names.
    pub fn needs(&self) -> Vec<&str> {
        let mut names = vec![self.facts.words[0].as_str()];
        for Setter { property, constructors, .. } in &self.setters {
            property.value.references(&mut names);
            names.extend(constructors.iter().map(|constructor| constructor.constant));
            names.push(&property.key);
        }
        names
    }
}
