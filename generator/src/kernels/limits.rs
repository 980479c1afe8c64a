//! The limits on a source. Beyond them libclang runs out of stack, or takes very long.

use super::{lexer, source_file::SourceFile};
use clbind_registry::{Diagnostic, Result};
use std::{collections::HashMap, rc::Rc};

/// The most includes in one program.
pub const MAX_INCLUDES: usize = 10_000;
/// The deepest nesting of includes, which is clang's own limit.
pub const MAX_INCLUDE_DEPTH: usize = 200;
/// The most members of a type, counting those of its members.
pub const MAX_MEMBERS: usize = 10_000;
/// The deepest nesting of typedefs, arrays and structs, and the most casts and unary operators in a row.
pub const MAX_NESTING: usize = 256;
/// The most tokens in one expression.
const MAX_TOKENS: usize = 10_000;
const MAX_ELSE_IFS: usize = 2_000;

/// The counts that are compared with the limits, for the expression that is being read.
#[derive(Default)]
struct Expression {
    tokens: usize,
    prefixes: usize,
    /// The open brackets.
    brackets: Vec<Bracket>,
    else_ifs: usize,
}

/// A bracket that has been opened and not yet closed.
enum Bracket {
    Parenthesis,
    /// It has the length of the `else if` chain before it, which goes on when it is closed.
    Brace(usize),
}

/// Refuses a source that would crash libclang. A macro counts as the tokens of its definition.
pub fn check(files: &[Rc<SourceFile>]) -> Result<()> {
    let mut macros = HashMap::new();
    // A header comes later in the list than the file that uses its macros.
    for file in files.iter().rev() {
        let (tokens, mut code) = (lexer::tokens(&file.text), Expression::default());
        for line in lexer::lines(&tokens) {
            let (definition, mut own) = (lexer::definition(line), Expression::default());
            let (expression, words) = match (&definition, lexer::directive(line)) {
                (Some(definition), _) => (&mut own, definition.rest),
                (None, Some((_, rest))) => (&mut own, rest),
                (None, None) => (&mut code, line),
            };
            let words = lexer::texts(words);
            let exceeded_limit =
                (1..=words.len()).find_map(|end| expression.add(&words[..end], &macros));
            // Each file has the level 0 once it is embedded, and clang reads the sources at the level 1.
            let level = || "`__INCLUDE_LEVEL__` has no meaning in an embedded source".to_owned();
            if let Some(exceeded_limit) =
                exceeded_limit.or(words.contains(&"__INCLUDE_LEVEL__").then(level))
            {
                let line = file.text[..line[0].offset].matches('\n').count() + 1;
                let path = file.path.display();
                return Err(Diagnostic::new(format!("{path}:{line}: {exceeded_limit}")));
            }
            // A macro with statements ends the expression that it is used in.
            let size = (!words.iter().any(|word| [";", "{"].contains(word))).then_some(own.tokens);
            macros.extend(definition.map(|it| (it.name.text.to_owned(), size)));
        }
    }
    Ok(())
}

impl Expression {
    /// Counts the last of `words`. Returns a message if the expression now exceeds a limit.
    fn add(&mut self, words: &[&str], macros: &HashMap<String, Option<usize>>) -> Option<String> {
        let word = words[words.len() - 1];
        match words {
            [.., "else", "if"] => self.else_ifs += 1,
            [.., "if"] => self.else_ifs = 0,
            [.., "("] => self.brackets.push(Bracket::Parenthesis),
            [.., "{"] => self.brackets.push(Bracket::Brace(self.else_ifs)),
            [.., ")" | "}"] => {
                if let Some(Bracket::Brace(before)) = self.brackets.pop() {
                    self.else_ifs = before;
                }
            }
            _ => {}
        }
        self.prefixes = match words {
            [.., ")", "+" | "-" | "*" | "&"] => 0,
            [.., "!" | "~" | "+" | "-" | "*" | "&" | "sizeof"] | [.., "(", _, ")"] => {
                self.prefixes + 1
            }
            [.., "("] | [.., "(", _] => self.prefixes,
            _ => 0,
        };
        let is_in_list = !matches!(self.brackets.last(), Some(Bracket::Parenthesis));
        self.tokens = match (word, macros.get(word)) {
            (";" | "{" | "}", _) | (_, Some(None)) => 0,
            (",", _) if is_in_list => 0,
            (_, size) => self.tokens + size.copied().flatten().unwrap_or(1),
        };
        let limits = [
            (self.tokens, MAX_TOKENS, "tokens in one expression"),
            (self.prefixes, MAX_NESTING, "casts or unary operators in a row"),
            (self.else_ifs, MAX_ELSE_IFS, "`else if` in a row"),
        ];
        let (_, limit, what) = limits.into_iter().find(|(count, limit, _)| count > limit)?;
        Some(format!("it passes the limit of {limit} {what}"))
    }
}
