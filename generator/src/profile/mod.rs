//! A profile: the interface of another `-sys` crate, as data. docs/stand-ins.md is its manual.

mod builtin;
mod chain;
mod file;

pub(crate) use file::{
    Abi, CDeclaration, Dispatch, Extra, Handles, Name, Pick, Pointer, Struct, Style, Table,
};

use chain::Chain;
use clbind_registry::{Diagnostic, Location, Result, Source};
use file::File;
use std::{path::Path, sync::Arc};
use toml::Spanned;

/// The names, features and types of a crate that other bindings are written against.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(crate) file: Arc<File>,
    chain: Chain,
    pub(crate) always_loads: bool,
}

impl Profile {
    /// The built-in profile of this name, or else the file at this path.
    pub fn find(name: &Path) -> Result<Self> {
        let chain = Chain::read(name)?;
        Ok(Self { file: Arc::new(chain.merged()?), chain, always_loads: false })
    }

    /// The names of the built-in profiles, each as `crate@series`. A crate's newest series comes first.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::names()
    }

    /// The profile as it is written, without the one that it extends.
    pub fn text(&self) -> &str {
        self.chain.own().source.text()
    }

    /// The name and the version of the crate that the profile describes.
    pub fn package(&self) -> (&str, &str) {
        (self.file.package.name.get_ref(), self.file.package.version.get_ref())
    }

    /// Whether the crate always opens OpenCL at run time, and so never links it.
    #[must_use]
    pub fn loader(self, always_loads: bool) -> Self {
        Self { always_loads, ..self }
    }

    /// The value of `--profile` that selects this profile.
    pub(crate) fn argument(&self) -> &str {
        &self.chain.own().name
    }

    /// The user's files that it is made of, each by its name.
    pub(crate) fn own_files(&self) -> impl Iterator<Item = (&str, &Source)> {
        let files = self.chain.parts().iter().filter(|part| part.path.is_some());
        files.map(|part| (part.name.as_str(), &part.source))
    }

    pub(crate) fn location(&self, offset: usize) -> Location {
        self.chain.location(offset)
    }

    /// An error at the line of `value`.
    pub(crate) fn error<T>(&self, value: &Spanned<T>, message: impl Into<String>) -> Diagnostic {
        self.location(value.span().start).error(message)
    }

    /// An error at the line that gives the crate the name `name`.
    pub(crate) fn error_at_name(&self, name: &str, message: String) -> Diagnostic {
        let gives = |given: &&Name| match given.get_ref().split_once("{}") {
            Some((prefix, suffix)) => name.starts_with(prefix) && name.ends_with(suffix),
            None => given.get_ref() == name,
        };
        let found = self.file.given_names().find(gives);
        self.error(found.unwrap_or(&self.file.package.name), message)
    }
}
