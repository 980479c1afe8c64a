//! Runs libclang on OpenCL C, with the options that make it behave like a device's compiler.

use super::{declared::MacroDefault, macros};
use clang::{Entity, EvaluationResult, Index, Parser, TranslationUnit, Unsaved};
use clbind_registry::{Diagnostic, Result};
use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

/// clang's options for every run. The target has every extension, and the layouts of the specification. Drivers take
/// `asm` as a keyword.
const LANGUAGE: [&str; 8] =
    ["-x", "cl", "-target", "spir64", "-w", "-fasm", "-fparse-all-comments", "-ferror-limit=0"];

/// The name of the text that includes the user's files.
pub const FILES_UNIT: &str = "clbind-files.cl";

/// libclang, with the options of one source.
pub struct Compiler<'a> {
    pub index: &'a Index<'a>,
    pub folders: &'a [PathBuf],
    /// The version of OpenCL C, such as `1.2`.
    pub version: &'a str,
    pub defaults: &'a [MacroDefault],
}

/// What kind of text clang is given, and how much of it is parsed.
#[derive(Clone, Copy, PartialEq)]
pub enum ParseMode {
    /// A text that includes the user's files.
    Files,
    /// A text that includes the user's files, with the bodies of functions skipped.
    Declarations,
    /// The text that a module embeds, which must compile without the user's files.
    Embedded,
}

impl<'a> Compiler<'a> {
    /// Parses `text` behind the macros that a device with `extensions` has.
    pub fn parse(
        &self,
        mode: ParseMode,
        extensions: &BTreeSet<String>,
        text: &str,
    ) -> Result<TranslationUnit<'a>> {
        // clang reads 3.1 as 3.0, which has the same syntax.
        let version = format!("-cl-std=CL{}", self.version.min("3.0"));
        let mut arguments = Vec::from_iter(LANGUAGE.map(String::from));
        arguments.extend([version].into_iter().chain(own_headers()));
        let path = match mode {
            ParseMode::Embedded => "/clbind/embedded.cl",
            ParseMode::Files | ParseMode::Declarations => {
                arguments.extend(self.folder_options());
                FILES_UNIT
            }
        };
        let mut parser = self.index.parser(path);
        parser.arguments(&arguments).skip_function_bodies(mode == ParseMode::Declarations);
        parsed(parser.unsaved(&[Unsaved::new(path, self.head(extensions) + text)]))
    }

    /// What [`parse`](Self::parse) puts before a text.
    pub fn head(&self, extensions: &BTreeSet<String>) -> String {
        let defaults = self.defaults.iter().map(|default| &*default.directives);
        let predefined = macros::predefined(self.version, extensions);
        format!("{predefined}#line 1 \"-D\"\n{}", String::from_iter(defaults))
    }

    /// The file that clang finds for `header`, such as `"a.h"` or `<a.h>`, in a file of `folder`.
    pub fn find(&self, folder: &Path, header: &str) -> Result<Option<PathBuf>> {
        let path = folder.join("clbind-lookup.c").to_string_lossy().into_owned();
        let path = if path.starts_with('-') { format!("./{path}") } else { path };
        let options = ["-nostdinc", "-undef"].map(String::from).into_iter();
        let mut parser = self.index.parser(&path);
        parser.arguments(&Vec::from_iter(options.chain(self.folder_options())));
        parser.single_file_parse(true).detailed_preprocessing_record(true);
        let unit = parsed(parser.unsaved(&[Unsaved::new(&path, format!("#include {header}\n"))]))?;
        let found = unit.get_entity().get_children().iter().find_map(Entity::get_file);
        Ok(found.map(|file| {
            file.get_path().components().skip_while(|step| *step == Component::CurDir).collect()
        }))
    }

    fn folder_options(&self) -> impl Iterator<Item = String> {
        self.folders.iter().map(|folder| format!("-I{}", Path::new(".").join(folder).display()))
    }
}

fn parsed<'a>(parser: &Parser<'a>) -> Result<TranslationUnit<'a>> {
    parser.parse().map_err(|error| Diagnostic::new(format!("libclang has failed: {error}")))
}

/// The option that adds Debian's folder for clang's own headers, which is not where libclang looks.
fn own_headers() -> Option<String> {
    let version = clang::get_version();
    let (major, _) = version.split_once("version ")?.1.split_once('.')?;
    Some(format!("-idirafter/usr/lib/clang/{major}/include"))
}

/// The declarations at the top of a unit, without those of clang's own headers.
pub fn declarations<'u>(unit: &'u TranslationUnit<'_>) -> Vec<Entity<'u>> {
    let mut all = unit.get_entity().get_children();
    all.retain(|entity| !entity.is_in_system_header());
    all
}

/// The text that a variable is initialised with.
pub fn string_value(variable: &Entity<'_>) -> Option<String> {
    match variable.evaluate()? {
        EvaluationResult::String(text) => Some(text.to_string_lossy().into_owned()),
        _ => None,
    }
}
