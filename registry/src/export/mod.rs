//! The model as a document for generators in other languages. The docs of its types become the
//! descriptions in export.schema.json, so they are written for those generators' authors.

mod callbacks;
mod commands;
mod constants;
mod declarations;
mod handles;
mod interfaces;
mod keys;
mod reading;
mod shape;

use crate::{
    Diagnostic, Interface, Item, Model, Release, Result,
    api::{Closure, Group},
};
use serde::Serialize;
use std::collections::BTreeMap;

const FORMAT: u32 = 1;

/// A JSON object whose keys are C names.
type ByName<'a, T> = BTreeMap<&'a str, T>;

/// Some or all of OpenCL, with all that it refers to. Serialised as JSON, it is the export format.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Export<'a> {
    /// A later export may add members and kinds. Any other change gets another number.
    #[cfg_attr(test, schemars(extend("const" = FORMAT)))]
    format: u32,
    /// The cl.xml that it is made from. Null if that is not known.
    registry: Option<&'a Release>,
    /// The core versions.
    versions: ByName<'a, interfaces::CoreVersion<'a>>,
    extensions: ByName<'a, interfaces::Extension<'a>>,
    commands: ByName<'a, commands::Command<'a>>,
    /// The commands in the slots of `cl_icd_dispatch`, in order. Null stands for one that the export lacks.
    dispatch: Vec<Option<&'a str>>,
    /// By their C type.
    handles: ByName<'a, handles::HandleType<'a>>,
    /// Every type that is no struct or union.
    types: ByName<'a, declarations::NamedType<'a>>,
    /// The structs and unions.
    structs: ByName<'a, declarations::Struct<'a>>,
    constants: ByName<'a, constants::Constant<'a>>,
    /// The macros that take parameters.
    macros: ByName<'a, constants::Macro<'a>>,
    /// By their C type. Where that has other uses too, by an owner, a dot and a word.
    groups: ByName<'a, Group<'a>>,
    /// By the C type of their keys, and then by key.
    queries: ByName<'a, ByName<'a, keys::Query<'a>>>,
    /// By the C type of their words.
    property_lists: ByName<'a, keys::PropertyList<'a>>,
    #[serde(skip)]
    warnings: Vec<Diagnostic>,
    #[serde(skip)]
    misfits: Vec<Diagnostic>,
}

impl<'a> Export<'a> {
    /// Exports `interfaces` and, with `everything`, also the declarations that none of them has.
    pub fn new(model: &'a Model, interfaces: &[&'a Interface], everything: bool) -> Result<Self> {
        let mut closure = Closure::new(model, |_, _| Ok(()));
        for requirement in interfaces.iter().flat_map(|interface| &interface.requires) {
            closure.require(&requirement.name, &requirement.location)?;
        }
        closure.require_statuses();
        let warnings = if everything { closure.require_the_rest() } else { Vec::new() };
        // Each part may bring items for the others: a query brings a handle, and that its release.
        let (commands, handles, property_lists, queries, misfits) = loop {
            let (before, mut misfits) = (closure.size(), Vec::new());
            let commands = commands::all(model, &mut closure, &mut misfits)?;
            let handles = handles::all(model, &mut closure)?;
            let lists = keys::lists(model, &mut closure, &mut misfits)?;
            let queries = keys::queries(model, &mut closure, &mut misfits)?;
            if closure.size() == before {
                break (commands, handles, lists, queries, misfits);
            }
        };
        let slots = model.dispatch().iter().map(String::as_str);
        let groups = constants::groups(model, &mut closure);
        let items = closure.items();
        Ok(Self {
            format: FORMAT,
            versions: interfaces
                .iter()
                .filter_map(|interface| interfaces::core_version(interface))
                .collect(),
            extensions: interfaces
                .iter()
                .filter_map(|interface| interfaces::extension(model, interface))
                .collect(),
            registry: None,
            dispatch: slots.map(|name| commands.contains_key(name).then_some(name)).collect(),
            commands,
            handles,
            types: by_name(&items, |item| declarations::named_type(model, item)),
            structs: by_name(&items, |item| declarations::aggregate(model, item)),
            constants: by_name(&items, |item| constants::constant(model, item)),
            macros: by_name(&items, |item| constants::function(model, item)),
            groups,
            queries,
            property_lists,
            warnings,
            misfits,
        })
    }

    /// Names the cl.xml that the model is made from.
    #[must_use]
    pub fn of_release(self, release: &'a Release) -> Self {
        Self { registry: Some(release), ..self }
    }

    /// The declarations that were left out because of a defect.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The overlay's entries that do not fit. Such a command has no roles, and such a key is left out.
    pub fn misfits(&self) -> &[Diagnostic] {
        &self.misfits
    }
}

fn by_name<'a, T>(items: &[&'a Item], export: impl Fn(&'a Item) -> Option<T>) -> ByName<'a, T> {
    items.iter().filter_map(|item| Some((item.name.as_str(), export(item)?))).collect()
}

#[test]
fn the_schema_is_that_of_the_types() {
    let generator =
        schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
    let derived = serde_json::to_string_pretty(&generator.into_root_schema_for::<Export<'_>>())
        .unwrap()
        + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/export.schema.json");
    if std::env::var_os("CLBIND_WRITE_SCHEMA").is_some() {
        std::fs::write(path, &derived).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap();
    assert!(
        stored.lines().eq(derived.lines()),
        "{path} is out of date; run this test with CLBIND_WRITE_SCHEMA=1"
    );
}
