//! Finds the kernels that a file has and clang has not seen, because they are in a branch that it skips.

use super::{
    lexer::{self, Definition, Token},
    source_file::SourceFile,
};
use clbind_registry::Diagnostic;
use std::{collections::HashSet, path::PathBuf, rc::Rc};

const KEYWORDS: [&str; 4] = ["kernel", "__kernel", "kernel_exec", "__kernel_exec"];

/// The name and the place of a kernel that clang has parsed.
pub struct ParsedKernel {
    pub name: String,
    /// The identity of its file, and its line there.
    pub place: (PathBuf, usize),
}

/// The macros that stand for the keyword `kernel`, and those that stand for whole kernels.
#[derive(Default)]
struct KernelMacros<'t> {
    keywords: HashSet<&'t str>,
    whole: HashSet<&'t str>,
}

/// A warning for each kernel of `files` that is not among `parsed_kernels`.
pub fn warnings(
    files: &[Rc<SourceFile>],
    definitions: &[Definition<'_>],
    parsed_kernels: &[ParsedKernel],
) -> Vec<Diagnostic> {
    let (macros, mut warnings) = (KernelMacros::of(definitions), Vec::new());
    let mut names: HashSet<&str> =
        parsed_kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    for file in files {
        let tokens = lexer::tokens(&file.text);
        let lines = lexer::lines(&tokens).filter(|line| lexer::directive(line).is_none());
        let code = Vec::from_iter(lines.flatten().copied());
        for name in (0..code.len()).filter_map(|at| macros.kernel_name(&code[at..])) {
            let text = &file.text[name[0].offset..name[name.len() - 1].end()];
            if !names.insert(text) {
                continue;
            }
            let line = file.text[..name[0].offset].matches('\n').count() + 1;
            let is_here = |it: &ParsedKernel| it.place.1 == line && it.place.0 == file.identity;
            if !parsed_kernels.iter().any(is_here) {
                warnings.push(Diagnostic::new(format!(
                    "{}:{line}: the kernel `{text}` is left out: with these macros, it is in a branch that is skipped",
                    file.path.display()
                )));
            }
        }
    }
    warnings
}

impl<'t> KernelMacros<'t> {
    fn of(definitions: &[Definition<'t>]) -> Self {
        let mut macros = Self { keywords: KEYWORDS.into(), ..Self::default() };
        for Definition { name, rest, .. } in definitions {
            let has = |words: &HashSet<&str>| rest.iter().any(|token| words.contains(token.text));
            let has_name = rest.windows(2).any(|pair| pair[0].text == "void" && pair[1].is_word());
            if has(&macros.whole) || (has(&macros.keywords) && has_name) {
                macros.whole.insert(name.text);
            } else if has(&macros.keywords) {
                macros.keywords.insert(name.text);
            }
        }
        macros
    }

    /// If `code` starts with the definition of a kernel, its name, or the use of a macro that makes it.
    fn kernel_name<'c>(&self, code: &'c [Token<'c>]) -> Option<&'c [Token<'c>]> {
        if self.whole.contains(code[0].text) {
            return Some(&code[..=lexer::parenthesized(&code[1..])]);
        } else if !self.keywords.contains(code[0].text) {
            return None;
        }
        // The name is the last word with parentheses that is no attribute. A macro that makes it has two pairs.
        let (mut at, mut name) = (1, None);
        while !["{", ";", "}"].contains(&code.get(at)?.text) {
            let first = lexer::parenthesized(&code[at + 1..]);
            let second = lexer::parenthesized(&code[at + 1 + first..]);
            if code[at].is_word() && first > 0 && !code[at].text.starts_with("__attribute") {
                name = Some(&code[at..=at + if second > 0 { first } else { 0 }]);
            }
            at += 1 + first + second;
        }
        name.filter(|_| code[at].text == "{")
    }
}
