//! The preprocessor directives of a file that matter for embedding it, found among clang's tokens.

use clang::{Index, Unsaved, source::SourceRange, token::TokenKind};
use clbind_registry::{Diagnostic, Result};
use std::ops::Range;

/// With this before it, clang only splits a file into tokens.
const SKIP: &str = "#if 0\n";

pub struct Directive {
    /// From its `#` to the end of its last token or comment.
    pub bytes: Range<usize>,
    pub kind: Kind,
}

pub enum Kind {
    Include {
        name: String,
        is_quoted: bool,
    },
    /// Its file is named by a macro.
    ComputedInclude,
    Once,
    /// It ends a branch, in which the preprocessor may have skipped a `#line`.
    BranchEnd,
}

/// All of them, also in branches that clang does not take, since a device may.
pub fn find(index: &Index<'_>, text: &str) -> Result<Vec<Directive>> {
    if !text.contains("include") && !text.contains("once") {
        return Ok(Vec::new());
    }
    let mut lines: Vec<Vec<(Range<usize>, bool)>> = Vec::new();
    let mut last_end = 0;
    for (bytes, is_comment) in tokens(index, text)? {
        let gap = text[last_end..bytes.start].replace("\\\n", "");
        last_end = bytes.end;
        match lines.last_mut().filter(|_| !gap.contains('\n')) {
            Some(line) => line.push((bytes, is_comment)),
            None => lines.push(vec![(bytes, is_comment)]),
        }
    }
    Ok(lines.iter().filter_map(|line| directive(text, line)).collect())
}

/// The bytes of each token, and whether it is a comment.
fn tokens(index: &Index<'_>, text: &str) -> Result<Vec<(Range<usize>, bool)>> {
    let (name, skipped) = ("tokens.c", format!("{SKIP}{text}\n"));
    let unit = index.parser(name).unsaved(&[Unsaved::new(name, &skipped)]).parse();
    let unit = unit.map_err(|error| Diagnostic::new(format!("libclang has failed: {error}")))?;
    let file = unit.get_file(name).expect("it was parsed");
    let [start, end] =
        [SKIP.len(), skipped.len()].map(|offset| file.get_offset_location(offset as u32));
    let token = |token: &clang::token::Token<'_>| {
        let ends = [token.get_range().get_start(), token.get_range().get_end()];
        let [start, end] =
            ends.map(|end| (end.get_file_location().offset as usize - SKIP.len()).min(text.len()));
        (start..end, token.get_kind() == TokenKind::Comment)
    };
    Ok(SourceRange::new(start, end).tokenize().iter().map(token).collect())
}

fn directive(text: &str, line: &[(Range<usize>, bool)]) -> Option<Directive> {
    let mut tokens =
        line.iter().filter(|(_, is_comment)| !is_comment).map(|(bytes, _)| bytes.clone());
    let start = tokens.next().filter(|hash| &text[hash.clone()] == "#")?.start;
    let end = line.last()?.0.end;
    let kind = match &text[tokens.next()?] {
        "else" | "elif" | "endif" => Kind::BranchEnd,
        "pragma" if &text[tokens.next()?] == "once" => Kind::Once,
        "include" => {
            let rest = &text[tokens.next()?.start..end];
            let between =
                |open, close| Some(rest.strip_prefix(open)?.split_once(close)?.0.to_owned());
            match (between('"', '"'), between('<', '>')) {
                (Some(name), _) => Kind::Include { name, is_quoted: true },
                (_, Some(name)) => Kind::Include { name, is_quoted: false },
                _ => Kind::ComputedInclude,
            }
        }
        _ => return None,
    };
    Some(Directive { bytes: start..end, kind })
}
