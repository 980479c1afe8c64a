//! Reads one file of OpenCL C, and finds its directives and its include guard.

use super::lexer::{self, Token};
use clbind_registry::{Diagnostic, Result};
use std::{
    fs::{self, File},
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
};

/// The limit for one file, and for a source with all its includes.
pub const MAX_BYTES: usize = 16 << 20;

/// The text of one OpenCL C file, with the places of its directives.
pub struct SourceFile {
    /// The path at which it was found, for messages.
    pub path: PathBuf,
    /// Its canonical path, which is the same however it is reached.
    pub identity: PathBuf,
    /// Its path without the folders that differ from one machine to the next.
    pub name: PathBuf,
    pub text: String,
    /// The range of each directive in `text`, from its `#` to the end of its last token.
    pub directives: Vec<Range<usize>>,
    pub guard: Option<IncludeGuard>,
    pub has_pragma_once: bool,
}

/// An `#ifndef` round all of a file, whose macro the file defines first.
pub struct IncludeGuard {
    pub name: String,
    /// Where its `#ifndef` and its `#endif` start.
    pub offsets: [usize; 2],
}

impl SourceFile {
    pub fn read(path: &Path, name: PathBuf) -> Result<Self> {
        let (shown, mut bytes) = (path.display(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::new(format!("cannot read {shown}: {error}")))?;
        let text = as_text(&bytes);
        if let Some((before, _)) = text.split_once('\0') {
            let line = before.matches('\n').count() + 1;
            let message = format!("{shown}:{line}: it has a NUL; save the file as UTF-8");
            return Err(Diagnostic::new(message));
        }
        let tokens = lexer::tokens(&text);
        let (once, lines): (Vec<_>, Vec<_>) = lexer::lines(&tokens).partition(|line| is_once(line));
        let directives = lexer::lines(&tokens).filter(|line| lexer::directive(line).is_some());
        Ok(Self {
            path: path.to_owned(),
            identity: identity(path),
            name,
            directives: directives.map(|line| line[0].offset..line[line.len() - 1].end()).collect(),
            guard: include_guard(&lines),
            has_pragma_once: !once.is_empty(),
            text,
        })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// A `#line` that gives the next line this file's name and the number `line`. Characters that would need an escape
    /// are replaced.
    pub fn line_directive(&self, line: usize) -> String {
        let is_plain = |c: char| c != '"' && c != '?' && !c.is_control();
        let name = self.name.to_string_lossy().replace('\\', "/").replace(|c| !is_plain(c), "_");
        format!("\n#line {line} \"{name}\"\n")
    }
}

pub fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The bytes as text with Unix line ends. A byte that is no UTF-8 becomes an octal escape, which in a literal is that
/// byte again.
fn as_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:o}")));
    }
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

fn is_once(line: &[Token<'_>]) -> bool {
    matches!(lexer::directive(line), Some(("pragma", [Token { text: "once", .. }, ..])))
}

fn include_guard(lines: &[&[Token<'_>]]) -> Option<IncludeGuard> {
    let [first, second, inner @ .., last] = lines else { return None };
    let (opening, condition) = lexer::directive(first)?;
    let (("ifndef", &[name]) | ("if", &["!", "defined", name] | &["!", "defined", "(", name, ")"])) =
        (opening, &*lexer::texts(condition))
    else {
        return None;
    };
    // With another value, it is a default that an option may override.
    lexer::definition(second)
        .filter(|it| it.name.text == name && matches!(*lexer::texts(it.rest), [] | ["1"]))?;
    let mut depth = 0usize;
    for (directive, _) in inner.iter().filter_map(|line| lexer::directive(line)) {
        match directive {
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth = depth.checked_sub(1)?,
            "else" | "elif" | "elifdef" | "elifndef" if depth == 0 => return None,
            _ => {}
        }
    }
    (depth == 0 && lexer::directive(last)?.0 == "endif")
        .then(|| IncludeGuard { name: name.to_owned(), offsets: [first[0].offset, last[0].offset] })
}
