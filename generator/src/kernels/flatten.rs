//! Joins a source and its includes into one text, whose `#line` directives keep the files' names and lines.
//!
//! Conditions and macros stay as they are, for the device to evaluate. Where an include depends on them, we have a
//! *question* for clang: it compiles the text's directives alone, with a variable that records the answer. The text is
//! then built again with those answers, until none changes.

use super::{
    compiler::{self, Compiler, ParseMode},
    lexer::{self, Token},
    limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES},
    source_file::{self, MAX_BYTES, SourceFile},
};
use clbind_registry::{Diagnostic, Result};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem,
    ops::Range,
    path::{Path, PathBuf},
    rc::Rc,
};

/// The most copies of a file that are embedded in case a device reaches its include. Beyond those, a file is copied
/// only where clang reaches the include.
const SPARE_COPIES: usize = 8;
/// The limit on the total size of those copies of one file.
const SPARE_BYTES: usize = 1 << 20;

/// The start of the directives that clang is asked about. It makes `__has_include` expand to itself, so that answers
/// show it.
const BEFORE_DIRECTIVES: &str = "#pragma clang diagnostic ignored \"-Weverything\"
#define __has_include(header) __has_include(header)
#define CLBIND_QUOTED(tokens) #tokens
#define CLBIND_EXPANDED(tokens) CLBIND_QUOTED(tokens)
";

/// One visit to a directive, whose file may be included several times. It is the index of the source, the offset of
/// each `#include` on the way, and the directive's own offset.
type Occurrence = Vec<usize>;

/// A source with its includes, joined into one text.
#[derive(Default)]
pub struct FlatSource {
    pub text: String,
    /// The directives of `text` alone. They compile only if the macros that name files expand as they did for clang.
    pub directives: String,
    /// Whether a macro gives the name of an included file.
    pub has_computed_names: bool,
    /// The parts of `text` that are in a conditional other than an include guard.
    pub conditional: Vec<Range<usize>>,
    /// The Khronos extensions that a pragma names.
    pub extensions: BTreeSet<String>,
    /// Each file that is embedded, from the sources on.
    pub files: Vec<Rc<SourceFile>>,
    /// The files that a `__has_include` has found.
    pub asked_for: Vec<PathBuf>,
}

/// A branch of a conditional, or the whole text.
#[derive(Default)]
struct Branch {
    /// Where its `#if` is in the text, and in the directives.
    starts: [usize; 2],
    /// The files that are embedded in it, by their identity.
    embedded: HashSet<PathBuf>,
}

/// The state of one attempt to join the files, with the answers that clang has given so far.
#[derive(Default)]
struct Iteration {
    flat: FlatSource,
    questions: Vec<Occurrence>,
    branches: Vec<Branch>,
    /// The identities of the files that are being included.
    open: Vec<PathBuf>,
    copies: HashMap<PathBuf, usize>,
    includes: usize,
    /// The macros that expand to a `__has_include`.
    asking_macros: BTreeSet<String>,
}

/// Joins the files of a source. It keeps the files and clang's answers from one iteration to the next.
struct Flattener<'a> {
    compiler: &'a Compiler<'a>,
    files: Vec<Rc<SourceFile>>,
    /// The file for each header's name, by the folder of the file that names it.
    found: HashMap<(PathBuf, String), Option<PathBuf>>,
    /// What some tokens expand to at each occurrence that clang has reached, in parentheses.
    answers: HashMap<Occurrence, String>,
    iteration: Iteration,
}

pub fn flatten(compiler: &Compiler<'_>, sources: &[PathBuf]) -> Result<FlatSource> {
    let read = |path: &PathBuf| {
        SourceFile::read(path, path.file_name().unwrap_or_default().into()).map(Rc::new)
    };
    let sources = sources.iter().map(read).collect::<Result<Vec<_>>>()?;
    let mut flattener = Flattener {
        compiler,
        files: sources.clone(),
        found: HashMap::new(),
        answers: HashMap::new(),
        iteration: Iteration::default(),
    };
    loop {
        flattener.iteration.flat.directives += BEFORE_DIRECTIVES;
        flattener.iteration.branches.push(Branch::default());
        for (number, source) in sources.iter().enumerate() {
            flattener.append(source, &[number])?;
        }
        let iteration = mem::take(&mut flattener.iteration);
        if !flattener.learn(&iteration)? {
            return Ok(FlatSource { files: flattener.files, ..iteration.flat });
        }
    }
}

/// The name of a header that `text` starts with, with its quotes or brackets.
fn header_name(text: &str) -> Option<&str> {
    let close = if text.starts_with('<') { '>' } else { text.starts_with('"').then_some('"')? };
    Some(&text[..text[1..].find(close)? + 2])
}

/// The part of `text` from the first of `tokens` to the last.
fn spanned<'t>(text: &'t str, tokens: &[Token<'_>]) -> &'t str {
    tokens.first().zip(tokens.last()).map_or("", |(first, last)| &text[first.offset..last.end()])
}

impl Flattener<'_> {
    /// Has clang answer the questions of an iteration, and tells whether any answer is new.
    fn learn(&mut self, Iteration { flat, questions, .. }: &Iteration) -> Result<bool> {
        if questions.is_empty() {
            return Ok(false);
        }
        let text = format!("#define CLBIND_ASKING\n{}", flat.directives);
        let unit = self.compiler.parse(ParseMode::Embedded, &flat.extensions, &text)?;
        let answer = |variable| {
            let value = compiler::string_value(&variable)?;
            let number: usize =
                variable.get_name()?.strip_prefix("clbind_answer_")?.parse().ok()?;
            Some((questions.get(number)?, value))
        };
        let mut is_new = false;
        for (occurrence, value) in compiler::declarations(&unit).into_iter().filter_map(answer) {
            is_new |= self.answers.insert(occurrence.clone(), value.clone()) != Some(value);
        }
        Ok(is_new)
    }

    /// Directives that have clang tell what `tokens` expand to, if it gets there.
    fn question(&mut self, occurrence: &[usize], tokens: &str) -> String {
        let number = self.iteration.questions.len();
        self.iteration.questions.push(occurrence.to_vec());
        format!(
            "#undef CLBIND_TEXT\n#define CLBIND_TEXT CLBIND_EXPANDED(({tokens}))\n#ifdef CLBIND_ASKING\n\
             __constant char *__constant clbind_answer_{number} = CLBIND_TEXT;\n#endif\n"
        )
    }

    /// What `tokens` expand to, in parentheses. The question goes to `offset` in the directives, with a check that a
    /// device gives the same answer. `place` is a `#line` for that check.
    fn expansion(
        &mut self,
        occurrence: &[usize],
        tokens: &str,
        (offset, place): (usize, &str),
    ) -> Option<String> {
        let (question, answer) = (self.question(occurrence, tokens), self.answers.get(occurrence));
        let bytes = answer.iter().flat_map(|answer| answer.bytes()).enumerate();
        let is_same = bytes.map(|(at, byte)| format!(" && CLBIND_TEXT[{at}] == '\\{byte:o}'"));
        let check = format!(
            "enum {{ clbind_same_file_{} = 1 / (sizeof(CLBIND_TEXT) == {}{}) }};\n",
            self.iteration.questions.len(),
            answer.map_or(0, |answer| answer.len() + 1),
            String::from_iter(is_same)
        );
        self.iteration.flat.directives.insert_str(offset, &format!("{question}{place}{check}"));
        self.iteration.flat.has_computed_names = true;
        answer.cloned()
    }

    fn find(&mut self, from: &SourceFile, header: &str) -> Result<Option<PathBuf>> {
        let key = (from.folder().to_owned(), header.to_owned());
        if !self.found.contains_key(&key) {
            self.found.insert(key.clone(), self.compiler.find(from.folder(), header)?);
        }
        Ok(self.found[&key].clone())
    }

    /// Reads the file at `path`, unless it has been read. `header` is how `from` names it in its `#include`.
    fn load(&mut self, from: &SourceFile, path: &Path, header: &str) -> Result<Rc<SourceFile>> {
        if let Some(known) = self.files.iter().find(|file| file.path == path) {
            return Ok(known.clone());
        }
        let written = &header[1..header.len() - 1];
        let beside = source_file::identity(&from.folder().join(written));
        let name = match Path::new(written) {
            written if written.is_absolute() => path.file_name().unwrap_or_default().into(),
            written if beside == source_file::identity(path) => from.name.with_file_name(written),
            written => written.to_owned(),
        };
        self.files.push(Rc::new(SourceFile::read(path, name)?));
        Ok(self.files[self.files.len() - 1].clone())
    }

    /// Adds a directive to the text and to the directives.
    fn push_directive(&mut self, directive: &str) {
        self.iteration.flat.text += directive;
        self.iteration.flat.directives.extend([directive, "\n"]);
    }

    /// The macro that stands for a file's `#pragma once`.
    fn once_macro(&self, file: &SourceFile) -> Option<String> {
        let number = self.files.iter().position(|other| other.identity == file.identity)?;
        file.has_pragma_once.then(|| format!("CLBIND_INCLUDED_{number}"))
    }

    fn append(&mut self, file: &SourceFile, occurrence: &[usize]) -> Result<()> {
        self.iteration.includes += 1;
        if self.iteration.flat.text.len() + file.text.len() > MAX_BYTES
            || self.iteration.open.len() > MAX_INCLUDE_DEPTH
            || self.iteration.includes > MAX_INCLUDES
        {
            return Err(Diagnostic::new(format!(
                "{}: the source passes the limit of {} MiB, {MAX_INCLUDES} includes or \
                 {MAX_INCLUDE_DEPTH} levels of them",
                file.path.display(),
                MAX_BYTES >> 20
            )));
        }
        self.iteration.open.push(file.identity.clone());
        self.branch().embedded.insert(file.identity.clone());
        *self.iteration.copies.entry(file.identity.clone()).or_default() += 1;
        let once = self.once_macro(file);
        if let Some(name) = &once {
            self.push_directive(&format!("\n#ifndef {name}"));
        }
        self.iteration.flat.text += &file.line_directive(1);
        let (mut copied, mut line, mut is_shifted) = (0, 1, false);
        for bytes in &file.directives {
            let [before, own] = [copied..bytes.start, bytes.clone()].map(|bytes| &file.text[bytes]);
            self.iteration.flat.text += before;
            line += before.matches('\n').count();
            let start = self.iteration.flat.text.len();
            let ends_branch =
                self.directive(file, own, &[occurrence, &[bytes.start]].concat(), line)?;
            (copied, line) = (bytes.end, line + own.matches('\n').count());
            // A `#line` in a branch that is skipped has no effect, so another follows the branch.
            let is_changed = self.iteration.flat.text[start..] != *own;
            is_shifted |= is_changed;
            if is_changed || (is_shifted && ends_branch) {
                self.iteration.flat.text += &file.line_directive(line);
            }
        }
        // The last line may end in a backslash.
        self.iteration.flat.text.extend([&file.text[copied..], "\n\n"]);
        if once.is_some() {
            self.push_directive("#endif\n");
        }
        self.iteration.open.pop();
        Ok(())
    }

    fn branch(&mut self) -> &mut Branch {
        self.iteration.branches.last_mut().expect("the whole text is one")
    }

    /// Adds one directive, or the text that replaces it, and tells whether it ends a branch of a conditional.
    fn directive(
        &mut self,
        file: &SourceFile,
        text: &str,
        occurrence: &[usize],
        line: usize,
    ) -> Result<bool> {
        let tokens = lexer::tokens(text);
        let (name, rest) = lexer::directive(&tokens).expect("it is a directive");
        let is_guard = (file.guard.as_ref())
            .is_some_and(|guard| guard.offsets.contains(&occurrence[occurrence.len() - 1]));
        let Iteration { flat, branches, asking_macros, .. } = &mut self.iteration;
        match (name, &*lexer::texts(rest)) {
            _ if is_guard => self.push_directive(text),
            ("include", _) => self.include(file, spanned(text, rest), occurrence, line)?,
            ("if" | "ifdef" | "ifndef" | "elif" | "elifdef" | "elifndef" | "else", _) => {
                if name.starts_with("if") {
                    let starts = [flat.text.len(), flat.directives.len()];
                    branches.push(Branch { starts, embedded: HashSet::new() });
                }
                self.branch().embedded.clear();
                let text = match name {
                    "if" | "elif" => self.condition(file, text, occurrence, line)?,
                    _ => text.to_owned(),
                };
                self.push_directive(&text);
            }
            ("endif", _) => {
                if let [_, .., ended] = &branches[..] {
                    flat.conditional.push(ended.starts[0]..flat.text.len());
                    branches.pop();
                }
                self.push_directive(text);
            }
            ("define", [defined, body @ ..]) => {
                if body.iter().any(|word| *word == "__has_include" || asking_macros.contains(*word))
                {
                    asking_macros.insert(defined.to_string());
                }
                self.push_directive(text);
            }
            ("undef", _) | ("pragma", ["push_macro" | "pop_macro", ..]) => {
                self.push_directive(text)
            }
            ("pragma", ["once", ..]) => {
                let name = self.once_macro(file).unwrap_or_default();
                self.push_directive(&format!("#define {name}"));
            }
            ("pragma", ["OPENCL", "EXTENSION", extension, ..])
                if extension.starts_with("cl_khr_") =>
            {
                flat.extensions.insert(extension.to_string());
                flat.text += text;
            }
            _ => flat.text += text,
        }
        Ok(name.starts_with("el") || name == "endif")
    }

    fn include(
        &mut self,
        file: &SourceFile,
        operand: &str,
        occurrence: &[usize],
        line: usize,
    ) -> Result<()> {
        let expanded = match header_name(operand) {
            Some(_) => Some(format!("({operand})")),
            None => {
                let end = self.iteration.flat.directives.len();
                self.expansion(occurrence, operand, (end, &file.line_directive(line)))
            }
        };
        let header = expanded.as_ref().and_then(|text| header_name(text[1..].trim_start()));
        let path = header.map(|header| self.find(file, header)).transpose()?.flatten();
        let Some((header, path)) = header.zip(path) else {
            // A device may have this file, or never come here.
            self.iteration.flat.text += &format!("#include {operand}");
            return Ok(());
        };
        let inner = self.load(file, &path, header)?;
        let guard =
            self.once_macro(&inner).or(inner.guard.as_ref().map(|guard| guard.name.clone()));
        let Iteration { branches, open, copies, .. } = &self.iteration;
        let is_embedded =
            || branches.iter().any(|branch| branch.embedded.contains(&inner.identity));
        let copies = copies.get(&inner.identity).copied().unwrap_or(0);
        let is_worth_a_copy = !(open.contains(&inner.identity) || guard.is_some() && is_embedded())
            && copies < SPARE_COPIES
            && copies * inner.text.len() < SPARE_BYTES;
        // This question has another occurrence than that for the file's name.
        let entry = [occurrence, &[usize::MAX]].concat();
        if is_worth_a_copy || self.answers.contains_key(&entry) {
            return self.append(&inner, occurrence);
        }
        let (question, place) = (self.question(&entry, ""), file.line_directive(line));
        let [open, close] = match guard {
            Some(guard) => [format!("#ifndef {guard}\n"), "\n#endif\n".to_owned()],
            None => Default::default(),
        };
        self.iteration.flat.directives.extend([&*open, &question, &close]);
        self.iteration.flat.text += &format!(
            "{open}{place}#error This include was not reached when the module was generated. \
             Generate it with these macros.{close}"
        );
        Ok(())
    }

    /// An `#if` or an `#elif` with clang's answer in the place of each `__has_include`, also of those in macros.
    fn condition(
        &mut self,
        file: &SourceFile,
        text: &str,
        occurrence: &[usize],
        line: usize,
    ) -> Result<String> {
        let tokens = lexer::tokens(text);
        let (mut replaced, mut copied) = (String::new(), 0);
        for (at, token) in tokens.iter().enumerate() {
            let is_builtin = token.text == "__has_include";
            if token.offset < copied
                || !(is_builtin || self.iteration.asking_macros.contains(token.text))
                || matches!(*lexer::texts(&tokens[..at]), [.., "defined"] | [.., "defined", "("])
            {
                continue;
            }
            let call = &tokens[at..=at + lexer::parenthesized(&tokens[at + 1..])];
            let is_literal =
                is_builtin && call.get(2).is_some_and(|it| it.text.starts_with(['"', '<']));
            let expansion = match is_literal {
                true => Some(spanned(text, call).to_owned()),
                // No macro has changed since the `#if`, or this branch would not be tried.
                false => {
                    let (start, own) = (self.branch().starts[1], [occurrence, &[at]].concat());
                    self.expansion(&own, spanned(text, call), (start, &file.line_directive(line)))
                }
            };
            replaced += &text[copied..token.offset];
            replaced += &self.answered(file, expansion.as_deref().unwrap_or("0"))?;
            copied = call[call.len() - 1].end();
        }
        Ok(replaced + &text[copied..])
    }

    /// `expression` with 1 or 0 for each `__has_include` of a header's name.
    fn answered(&mut self, file: &SourceFile, expression: &str) -> Result<String> {
        let split = expression.split_once("__has_include").and_then(|(before, rest)| {
            let rest = rest.trim_start().strip_prefix('(')?.trim_start();
            let header = header_name(rest)?;
            Some((before, header, rest[header.len()..].trim_start().strip_prefix(')')?))
        });
        let Some((before, header, rest)) = split else { return Ok(expression.to_owned()) };
        let found = self.find(file, header)?;
        let is_found = found.is_some();
        self.iteration.flat.asked_for.extend(found);
        Ok(format!("{before}({}){}", u8::from(is_found), self.answered(file, rest)?))
    }
}
