//! Has clang read a source twice: as its files, and as the one text that a module embeds. Both must mean the same.

use super::{
    compiler::{self, Compiler, ParseMode},
    constants::{Constants, PROBE_FILE},
    declared::{Declared, Embedded, MacroDefault},
    errors,
    flatten::{self, FlatSource},
    inactive, lexer, limits, read,
};
use crate::plan::origin::file_name;
use clang::{Clang, Entity, Index, PrintingPolicyFlag, TranslationUnit};
use clbind_registry::{Diagnostic, Result};
use std::{
    panic::resume_unwind,
    path::PathBuf,
    sync::{Mutex, PoisonError},
    thread,
};

const INSTALL: &str = "Typed kernels need libclang 14 or later. Install `libclang-dev` on Debian \
    and Ubuntu, `clang-devel` on Fedora, `clang` and `libclang` from conda-forge, or LLVM on \
    Windows and macOS. If it is installed, set LIBCLANG_PATH to its folder.";
/// The stack of the thread that runs libclang, which recurses as deeply as an expression is nested.
const STACK_BYTES: usize = 64 << 20;
/// The name of a typedef that we add after the source. It is at file scope only if the source has closed all its
/// brackets.
const END: &str = "clbind_end";

/// A source that libclang has read: what it declares, and the text to embed.
pub struct ParsedSource {
    pub declared: Declared,
    pub embedded: Embedded,
    /// The files that it was made from.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

pub fn parse(
    sources: &[PathBuf],
    folders: &[PathBuf],
    defaults: &[MacroDefault],
    version: &str,
) -> Result<ParsedSource> {
    // The bindings allow one user of libclang at a time.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    let work = || {
        let clang = Clang::new().map_err(|cause| Diagnostic::new(format!("{cause}\n{INSTALL}")))?;
        let index = Index::new(&clang, false, false);
        parse_with(&Compiler { index: &index, folders, version, defaults }, sources)
    };
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let worker =
            worker.map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn parse_with(compiler: &Compiler<'_>, sources: &[PathBuf]) -> Result<ParsedSource> {
    let flat = flatten::flatten(compiler, sources)?;
    limits::check(&flat.files)?;
    let tokens = lexer::tokens(&flat.text);
    let definitions = Vec::from_iter(lexer::lines(&tokens).filter_map(lexer::definition));
    let constants = Constants::new(&flat, &tokens, &definitions, compiler.defaults);
    let end = format!("\ntypedef char {END};\n{}", constants.probes());

    let includes = includes(sources);
    let of_files =
        compiler.parse(ParseMode::Files, &flat.extensions, &format!("{includes}{end}"))?;
    let in_files = compiler::declarations(&of_files);
    if !errors::of(&of_files, PROBE_FILE).is_empty() || !in_files.iter().any(is_end) {
        refuse_mistakes(compiler, &flat, &includes)?;
    }
    let read::KernelsAndTypes { mut declared, parsed_kernels, mut warnings } =
        read::read(&in_files)?;
    warnings.extend(inactive::warnings(&flat.files, &definitions, &parsed_kernels));
    let meaning = Meaning::of(&of_files, &in_files);
    // The second parse is faster in the memory of the first.
    drop(in_files);
    drop(of_files);

    let of_text =
        compiler.parse(ParseMode::Embedded, &flat.extensions, &format!("{}{end}", flat.text))?;
    let in_text = compiler::declarations(&of_text);
    refuse_difference(&meaning, &Meaning::of(&of_text, &in_text))?;

    let defined = definitions.iter().map(|definition| definition.name.text.to_owned());
    declared.macros = defined.chain(compiler.defaults.iter().map(|it| it.name.clone())).collect();
    let failed =
        errors::of(&of_text, "").into_iter().map(|it| it.get_location().get_presumed_location());
    let failed = Vec::from_iter(failed.filter(|it| it.0 == PROBE_FILE).map(|it| it.1 as usize));
    let start = compiler.head(&flat.extensions).len();
    declared.constants = constants.read((&in_text, start), &failed, &declared.macros);
    let embedded = Embedded {
        file_names: sources.iter().map(|path| file_name(path)).collect(),
        version: compiler.version.to_owned(),
        defaults: compiler.defaults.to_vec(),
        text: flat.text,
        directives: flat.has_computed_names.then_some(flat.directives),
    };
    let files = flat.files.iter().map(|file| file.path.clone()).chain(flat.asked_for).collect();
    Ok(ParsedSource { declared, embedded, files, warnings })
}

fn is_end(declaration: &Entity<'_>) -> bool {
    declaration.get_name().is_some_and(|name| name == END)
}

fn includes(sources: &[PathBuf]) -> String {
    let include = |path: &PathBuf| match path.to_string_lossy() {
        text if text.contains('"') => {
            format!("#include <{}>\n", std::path::absolute(path).unwrap_or_default().display())
        }
        text => format!("#include \"{text}\"\n"),
    };
    sources.iter().map(include).collect()
}

/// Returns clang's errors. Inside function bodies, those that a vendor's compiler might accept are ignored.
fn refuse_mistakes(compiler: &Compiler<'_>, flat: &FlatSource, includes: &str) -> Result<()> {
    let whole = compiler.parse(ParseMode::Files, &flat.extensions, includes)?;
    let mistakes = errors::real_errors(&errors::of(&whole, PROBE_FILE));
    let mut lines = Vec::from_iter(mistakes.iter().map(errors::shown));
    if lines.is_empty() {
        let outside = compiler.parse(ParseMode::Declarations, &flat.extensions, includes)?;
        lines.extend(errors::of(&outside, PROBE_FILE).iter().map(errors::shown));
    }
    let hint = match lines.first() {
        None => return Ok(()),
        Some(first) if first.contains("opencl-c-base.h") => INSTALL.to_owned(),
        Some(_) => format!("It was read as OpenCL C {}.", compiler.version),
    };
    lines.truncate(errors::MOST_SHOWN);
    Err(Diagnostic::new(format!("{}\n{hint}", lines.join("\n"))))
}

/// What a translation unit means to clang.
struct Meaning {
    /// Each top-level declaration as clang prints it, with macros expanded, and the error if it differs.
    declarations: Vec<(String, Diagnostic)>,
    /// The text of each error, by itself and as it is shown.
    errors: Vec<(String, String)>,
}

impl Meaning {
    fn of(unit: &TranslationUnit<'_>, declarations: &[Entity<'_>]) -> Self {
        let declaration = |entity: &Entity<'_>| {
            let printer = entity.get_pretty_printer();
            let printed =
                printer.set_flag(PrintingPolicyFlag::PrintAnonymousTagLocations, false).print();
            (printed, read::at(*entity, "this declaration would differ"))
        };
        let errors = errors::of(unit, PROBE_FILE);
        Self {
            declarations: declarations.iter().map(declaration).collect(),
            errors: errors.iter().map(|error| (error.get_text(), errors::shown(error))).collect(),
        }
    }
}

/// Checks that the joined text means what the files mean.
fn refuse_difference(files: &Meaning, text: &Meaning) -> Result<()> {
    let pair = |at: usize| [files, text].map(|own| own.declarations.get(at));
    let mut pairs = (0..files.declarations.len().max(text.declarations.len())).map(pair);
    let differing = pairs.find(|[one, other]| one.map(|it| &it.0) != other.map(|it| &it.0));
    let new_error =
        text.errors.iter().find(|error| files.errors.iter().all(|own| own.0 != error.0));
    let cause = match (new_error, differing.and_then(|[one, other]| one.or(other))) {
        (Some((_, shown)), _) => shown.clone(),
        (None, Some((_, error))) => error.to_string(),
        (None, None) => return Ok(()),
    };
    Err(Diagnostic::new(format!(
        "the source cannot be embedded, since as one text it would not mean what its files mean:\n{cause}"
    )))
}
