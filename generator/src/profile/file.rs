//! The keys of a profile.

use clbind_registry::{
    Version,
    c::{Declaration, Member, Signature, Type, is_identifier},
};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

pub type Name = Spanned<String>;
pub type Table<T> = BTreeMap<Name, T>;
/// Core versions, extensions, names and prefixes with `*`. Each adds to those before it or, after `!`, takes away.
pub type Pick = Vec<Name>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    #[serde(rename = "format")]
    _format: Option<u32>,
    pub package: Package,
    #[serde(default)]
    pub items: Pick,
    #[serde(default)]
    pub functions: Pick,
    #[serde(default)]
    pub absent_commands: Pick,
    #[serde(default)]
    pub style: Style,
    #[serde(default)]
    pub features: Table<Pick>,
    #[serde(default)]
    pub hiding_features: Table<Pick>,
    #[serde(default)]
    pub modules: Table<Pick>,
    #[serde(default)]
    pub reexports: Table<Reexports>,
    #[serde(default)]
    pub pointer_types: Vec<PointerTypes>,
    #[serde(default)]
    pub names: Table<Name>,
    #[serde(default)]
    pub constant_types: Table<Pick>,
    #[serde(default)]
    pub parameter_types: Table<CDeclaration>,
    #[serde(default)]
    pub omitted_parameters: Vec<Name>,
    #[serde(default)]
    pub old_signatures: Table<OldSignature>,
    #[serde(default)]
    pub structs: Table<Struct>,
    pub dispatch: Option<Dispatch>,
    #[serde(default)]
    pub extra: Extra,
    #[serde(default)]
    pub windows: Windows,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    pub name: Name,
    pub version: Name,
    pub links: Option<String>,
    #[serde(default)]
    pub default_features: Vec<Name>,
    /// Features that are always on, and that the crate does not offer.
    #[serde(default)]
    pub fixed_features: Vec<Name>,
    /// The feature with which the crate opens OpenCL at run time.
    pub loader_feature: Option<Name>,
    /// The names to re-export from libc. If there are any, the crate `libc` is re-exported too.
    #[serde(default)]
    pub from_libc: Vec<Name>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub handles: Handles,
    pub callbacks: Pointer,
    pub unsigned_text: bool,
    pub linked_up_to: Option<CoreVersion>,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handles {
    #[default]
    Raw,
    Distinct,
}

/// How a pointer to a function is written.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pointer {
    pub abi: Abi,
    #[serde(rename = "unsafe")]
    pub is_unsafe: bool,
    pub optional: bool,
}

impl Default for Pointer {
    fn default() -> Self {
        Self { abi: Abi::System, is_unsafe: true, optional: true }
    }
}

#[derive(Debug, Deserialize)]
pub enum Abi {
    C,
    #[serde(rename = "system")]
    System,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reexports {
    /// The modules whose every item is re-exported.
    pub modules: Vec<Name>,
    /// The C names whose items are re-exported, from whichever module has them.
    pub names: Pick,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PointerTypes {
    pub of: Pick,
    /// In each, `{}` stands for the command.
    pub names: Vec<Name>,
    pub module: Option<Name>,
    #[serde(default)]
    pub style: Pointer,
    #[serde(default)]
    pub parameter_types: Table<CDeclaration>,
}

impl File {
    /// The Rust names that the profile invents, and after them its patterns for names.
    pub fn given_names(&self) -> impl Iterator<Item = &Name> {
        let of_structs = self.structs.values().flat_map(|stated| {
            let with =
                stated.with_union.iter().flat_map(|with| [&with.name, &with.field, &with.union]);
            stated.name.iter().chain(stated.fields.values()).chain(with)
        });
        let of_dispatch = self.dispatch.iter().flat_map(|stated| {
            stated.words.values().flat_map(|word| &word.name).chain([&stated.name])
        });
        let modules = self.modules.keys().chain(self.reexports.keys());
        let of_rules =
            self.pointer_types.iter().flat_map(|rule| rule.module.iter().chain(&rule.names));
        let own = self.names.values().chain(of_structs).chain(of_dispatch);
        own.chain(self.extra.names()).chain(modules).chain(of_rules)
    }

    /// The entries for the functions, and for each rule of pointer types.
    pub fn all_parameter_types(&self) -> impl Iterator<Item = (&Name, &CDeclaration)> {
        self.pointer_types
            .iter()
            .flat_map(|rule| &rule.parameter_types)
            .chain(&self.parameter_types)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Struct {
    pub name: Option<Name>,
    #[serde(default)]
    pub fields: Table<Name>,
    pub with_union: Option<WithUnion>,
}

/// A second struct, in which an anonymous union is a real one. With the feature, the C name stands for it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WithUnion {
    pub feature: Name,
    pub name: Name,
    pub field: Name,
    pub union: Name,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub name: Name,
    pub pointer_type: Name,
    pub last_slot: Option<Name>,
    #[serde(default)]
    pub words: Table<Word>,
}

/// A slot that is a plain number when a feature is on or, after `!`, off.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Word {
    pub feature: Name,
    pub name: Option<Name>,
}

/// What the registry does not have.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extra {
    pub aliases: Table<CDeclaration>,
    /// Grouped by the name of their type.
    pub constants: Table<Table<i64>>,
    pub structs: Table<Members>,
    /// The constants that keep their value, although the registry now has another.
    pub old_values: Vec<Name>,
}

impl Extra {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        let constants = self.constants.values().flat_map(Table::keys);
        self.aliases.keys().chain(self.structs.keys()).chain(constants)
    }

    pub fn has(&self, name: &str) -> bool {
        self.has_type(name) || self.constants.values().any(|all| all.contains_key(name))
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.aliases.contains_key(name) || self.structs.contains_key(name)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Windows {
    pub sdks: Vec<Sdk>,
    pub first_only: bool,
    pub folders: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sdk {
    pub variable: String,
    pub x86_64: String,
    pub other: String,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CDeclaration(pub Declaration);

#[derive(Debug, Deserialize)]
#[serde(try_from = "CDeclaration")]
pub struct OldSignature {
    pub pointer: Type,
    pub signature: Signature,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<CDeclaration>")]
pub struct Members(pub Vec<Member>);

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CoreVersion(pub Version);

impl TryFrom<String> for CDeclaration {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Declaration::parse(&text).map(Self)
    }
}

impl TryFrom<CDeclaration> for OldSignature {
    type Error = &'static str;

    fn try_from(CDeclaration(Declaration { ty, .. }): CDeclaration) -> Result<Self, &'static str> {
        match ty.pointee() {
            Some((Type::Function(signature), _)) => {
                Ok(Self { signature: Signature::clone(signature), pointer: ty })
            }
            _ => Err("expected a pointer to a function, such as `cl_int (*)(cl_mem memory)`"),
        }
    }
}

impl TryFrom<Vec<CDeclaration>> for Members {
    type Error = &'static str;

    fn try_from(fields: Vec<CDeclaration>) -> Result<Self, &'static str> {
        let names: std::collections::HashSet<&str> =
            fields.iter().map(|field| field.0.name.as_str()).collect();
        match !fields.is_empty()
            && names.len() == fields.len()
            && names.into_iter().all(is_identifier)
        {
            true => Ok(Self(fields.into_iter().map(|field| Member::Field(field.0)).collect())),
            false => Err("a struct needs members, each with a name of its own"),
        }
    }
}

impl TryFrom<String> for CoreVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}
