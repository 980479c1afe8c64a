//! Has clang read a source twice: as its files, and as the one text that a module embeds. Both must mean the same.

use super::{
    compiler::{self, Compiler, ParseMode},
    constants::Constants,
    declared::{Declared, Embedded, MacroDefault},
    errors,
    flatten::{self, FlatSource},
    inactive, lexer, limits,
    read::{self, SourceLine},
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
    if !errors::of(&of_files).is_empty() || !in_files.iter().any(is_end) {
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
    meaning.refuse_difference(&of_text, &in_text)?;

    let defined = definitions.iter().map(|definition| definition.name.text.to_owned());
    declared.macros = defined.chain(compiler.defaults.iter().map(|it| it.name.clone())).collect();
    let failed = errors::failed_probes(&of_text);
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
    let mistakes = errors::real_errors(&errors::of(&whole));
    let mut lines = Vec::from_iter(mistakes.iter().map(errors::shown));
    if lines.is_empty() {
        let outside = compiler.parse(ParseMode::Declarations, &flat.extensions, includes)?;
        lines.extend(errors::of(&outside).iter().map(errors::shown));
    }
    let hint = match lines.first() {
        None => return Ok(()),
        Some(first) if first.contains("opencl-c-base.h") => INSTALL.to_owned(),
        Some(_) => format!("It was read as OpenCL C {}.", compiler.version),
    };
    lines.truncate(errors::MOST_SHOWN);
    Err(Diagnostic::new(format!("{}\n{hint}", lines.join("\n"))))
}

/// What the files mean to clang, kept for the comparison with the joined text.
struct Meaning {
    /// Each top-level declaration as [`printed`] gives it.
    declarations: Vec<(String, SourceLine)>,
    /// The text of each error.
    errors: Vec<String>,
}

/// A declaration as clang prints it, with macros expanded.
fn printed(declaration: &Entity<'_>) -> String {
    let printer = declaration.get_pretty_printer();
    printer.set_flag(PrintingPolicyFlag::PrintAnonymousTagLocations, false).print()
}

impl Meaning {
    fn of(unit: &TranslationUnit<'_>, declarations: &[Entity<'_>]) -> Self {
        Self {
            declarations: declarations.iter().map(|it| (printed(it), SourceLine::of(it))).collect(),
            errors: errors::of(unit).iter().map(|error| error.get_text()).collect(),
        }
    }

    /// Checks that the joined text, which clang has read as `unit`, means the same.
    fn refuse_difference(
        &self,
        unit: &TranslationUnit<'_>,
        declarations: &[Entity<'_>],
    ) -> Result<()> {
        let new_error =
            errors::of(unit).into_iter().find(|error| !self.errors.contains(&error.get_text()));
        let cause = match (new_error, self.first_difference(declarations)) {
            (Some(error), _) => errors::shown(&error),
            (None, Some(place)) => place.error("this declaration would differ").to_string(),
            (None, None) => return Ok(()),
        };
        Err(Diagnostic::new(format!(
            "the source cannot be embedded, since as one text it would not mean what its files mean:\n{cause}"
        )))
    }

    /// The place of the first declaration that differs, or that only one side has.
    fn first_difference(&self, declarations: &[Entity<'_>]) -> Option<SourceLine> {
        let pairs = self.declarations.iter().zip(declarations);
        let same = pairs.take_while(|((own, _), other)| *own == printed(other)).count();
        match self.declarations.get(same) {
            Some((_, place)) => Some(place.clone()),
            None => declarations.get(same).map(SourceLine::of),
        }
    }
}
