//! Has clang parse a source as a device will get it.

use super::{
    declared::Declared,
    flatten::{Flat, Flattener},
    read,
};
use clang::{Clang, EntityKind, Index, TranslationUnit, Unsaved, diagnostic::Severity};
use clbind_registry::{Diagnostic, Result};
use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

const UNIT: &str = "clbind-kernels.cl";
const INSTALL: &str = "Typed kernels need libclang 14 or later. Install `libclang-dev` on Debian and Ubuntu, `clang-devel` on Fedora, \
`clang` and `libclang` from conda-forge, or LLVM on Windows and macOS. If it is installed, set LIBCLANG_PATH to its folder.";

pub struct Parsed {
    pub declared: Declared,
    /// The source with its includes.
    pub text: String,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// `head` stands before the source, and `version` is the option that chooses the language.
pub fn parse(path: &Path, folders: &[PathBuf], head: &str, version: &str) -> Result<Parsed> {
    // The bindings allow one user of libclang at a time.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    let clang = Clang::new().map_err(|cause| Diagnostic::new(format!("{cause}\n{INSTALL}")))?;
    let index = Index::new(&clang, false, false);
    let mut flattener = Flattener::new(&index, folders);
    loop {
        let flat = flattener.flatten(head, path)?;
        let files: Vec<PathBuf> = flattener.files.iter().map(|file| file.path.clone()).collect();
        let beside = files.iter().filter_map(|file| file.parent());
        let unit =
            unit(&index, &flat, beside.chain(folders.iter().map(PathBuf::as_path)), version)?;
        // Only clang can tell which file a macro names. The next round embeds that.
        let known = flattener.computed.len();
        flattener.computed.extend(outside_includes(&unit, &flat));
        if flattener.computed.len() == known {
            check(&unit, version)?;
            let (declared, warnings) = read::declared(&unit);
            return Ok(Parsed { declared, text: flat.with_names, files, warnings });
        }
    }
}

fn unit<'i, 'p>(
    index: &'i Index<'_>,
    flat: &Flat,
    folders: impl Iterator<Item = &'p Path>,
    version: &str,
) -> Result<TranslationUnit<'i>> {
    // This target has every extension, and the layouts of the specification.
    let fixed =
        ["-x", "cl", "-target", "spir64", "-w", "-fparse-all-comments", version].map(String::from);
    let folders = folders.map(|folder| format!("-I{}", Path::new(".").join(folder).display()));
    let mut parser = index.parser(UNIT);
    parser
        .arguments(&Vec::from_iter(fixed.into_iter().chain(folders).chain(own_headers())))
        .unsaved(&[Unsaved::new(UNIT, &flat.with_paths)]);
    let unit = parser.detailed_preprocessing_record(has_include(flat)).parse();
    unit.map_err(|error| Diagnostic::new(format!("libclang has failed: {error}")))
}

/// libclang looks for its headers beside itself, but Debian's are elsewhere.
fn own_headers() -> Option<String> {
    let version = clang::get_version();
    let (major, _) = version.split_once("version ")?.1.split_once('.')?;
    Some(format!("-idirafter/usr/lib/clang/{major}/include"))
}

fn has_include(flat: &Flat) -> bool {
    flat.with_paths.contains("include")
}

/// The files that clang has read from disk for a directive of ours, each with the path and the line of that.
fn outside_includes(unit: &TranslationUnit<'_>, flat: &Flat) -> Vec<((String, usize), PathBuf)> {
    let children = if has_include(flat) { unit.get_entity().get_children() } else { Vec::new() };
    let directives =
        children.into_iter().filter(|child| child.get_kind() == EntityKind::InclusionDirective);
    let included =
        directives.filter(|directive| directive.is_in_main_file()).filter_map(|directive| {
            let (file, line, _) = directive.get_location()?.get_presumed_location();
            let included = directive
                .get_file()
                .filter(|file| !file.get_location(1, 1).is_in_system_header())?;
            Some(((file, line as usize), included.get_path()))
        });
    included.collect()
}

/// The error has clang's messages.
fn check(unit: &TranslationUnit<'_>, version: &str) -> Result<()> {
    let line = |diagnostic: &clang::diagnostic::Diagnostic<'_>| match diagnostic
        .get_location()
        .get_presumed_location()
    {
        (file, ..) if file.is_empty() => diagnostic.get_text(),
        (file, line, column) => format!("{file}:{line}:{column}: {}", diagnostic.get_text()),
    };
    let mut lines = Vec::new();
    for error in unit
        .get_diagnostics()
        .iter()
        .filter(|diagnostic| diagnostic.get_severity() >= Severity::Error)
    {
        lines.push(line(error));
        lines.extend(error.get_children().iter().map(|note| format!("  {}", line(note))));
    }
    let hint = match lines.first() {
        None => return Ok(()),
        Some(first) if first.contains("opencl-c-base.h") => INSTALL.to_owned(),
        Some(_) => format!("It was read as OpenCL C {}.", version.trim_start_matches("-cl-std=CL")),
    };
    Err(Diagnostic::new(format!("{}\n{hint}", lines.join("\n"))))
}
