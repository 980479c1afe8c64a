//! The format of a profile file, as serde reads it. docs/stand-ins.md explains each key.

use clbind_registry::{
    Version,
    c::{Declaration, Member, Signature, Type, is_identifier},
};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// A string with its place in the file, for messages.
pub type Name = Spanned<String>;
/// A TOML table whose keys remember their place in the file.
pub type Table<T> = BTreeMap<Name, T>;
/// A list that selects C names. Each entry is a core version, an extension, a name, or a prefix and `*`. It adds to the
/// entries before it or, after `!`, takes away.
pub type Pick = Vec<Name>;

/// A whole profile, after it has been merged with those that it extends.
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

/// The table `[package]`: the name, the version and the Cargo features of the crate that is replaced.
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

/// The table `[style]`: how the crate writes handles, callbacks and text, and what it links.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub handles: Handles,
    pub callbacks: Pointer,
    pub unsigned_text: bool,
    pub linked_up_to: Option<Version>,
}

/// Whether handles are aliases of `*mut c_void`, or distinct types.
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

/// The calling convention in the type of a function pointer.
#[derive(Debug, Deserialize)]
pub enum Abi {
    C,
    #[serde(rename = "system")]
    System,
}

/// An entry of `[reexports]`: what one module re-exports from the others.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reexports {
    /// The modules whose every item is re-exported.
    pub modules: Vec<Name>,
    /// The C names whose items are re-exported, from whichever module has them.
    pub names: Pick,
}

/// An entry of `[[pointer_types]]`: a rule that declares a function pointer type for each of some commands.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PointerTypes {
    pub of: Pick,
    /// The patterns for the types' names. In each, `{}` stands for the command.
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
        let of_rules = self.pointer_types.iter().flat_map(|rule| &rule.parameter_types);
        of_rules.chain(&self.parameter_types)
    }
}

/// An entry of `[structs]`: other names for one of the registry's structs and its fields.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Struct {
    pub name: Option<Name>,
    #[serde(default)]
    pub fields: Table<Name>,
    pub with_union: Option<WithUnion>,
}

/// A second form of a struct, in which its anonymous union is a Rust union. With the feature on, the C name stands for
/// this form.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WithUnion {
    pub feature: Name,
    pub name: Name,
    pub field: Name,
    pub union: Name,
}

/// The table `[dispatch]`: how the crate declares the ICD dispatch table.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub name: Name,
    pub pointer_type: Name,
    pub last_slot: Option<Name>,
    #[serde(default)]
    pub words: Table<Word>,
}

/// A slot of the dispatch table that is a plain integer when a feature is on or, after `!`, off.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Word {
    pub feature: Name,
    pub name: Option<Name>,
}

/// The table `[extra]`: the crate's declarations that the registry does not have.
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

/// The table `[windows]`: where the linker looks for OpenCL.lib.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Windows {
    pub sdks: Vec<Sdk>,
    pub first_only: bool,
    pub folders: Vec<String>,
}

/// A vendor's SDK: the variable that names its folder, and the subfolders with OpenCL.lib for x86-64 and for other
/// targets.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sdk {
    pub variable: String,
    pub x86_64: String,
    pub other: String,
}

/// A C type or declaration that is read from a TOML string.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct CDeclaration(pub Declaration);

/// The signature that the crate gives a command, and that the registry has since changed.
#[derive(Debug, Deserialize)]
#[serde(try_from = "CDeclaration")]
pub struct OldSignature {
    pub pointer: Type,
    pub signature: Signature,
}

/// The members of a struct that the profile declares, each with a name of its own.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<CDeclaration>")]
pub struct Members(pub Vec<Member>);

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
        let are_distinct = names.len() == fields.len();
        if fields.is_empty() || !are_distinct || !names.into_iter().all(is_identifier) {
            return Err("a struct needs members, each with a name of its own");
        }
        Ok(Self(fields.into_iter().map(|field| Member::Field(field.0)).collect()))
    }
}
