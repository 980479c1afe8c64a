//! The parser of the words that name a type.

use super::{StringResult, lexer::Cursor};

/// Words that change neither a type's layout nor how it is passed.
const IGNORED: [&str; 5] = ["CL_CALLBACK", "CL_API_CALL", "CL_API_ENTRY", "volatile", "restrict"];
const INTEGER_WORDS: [&str; 6] = ["signed", "unsigned", "char", "short", "int", "long"];
pub(super) const TAG_KINDS: [&str; 3] = ["struct", "union", "enum"];

/// Skips qualifiers and tells whether `const` was among them.
pub(super) fn qualifiers(cursor: &mut Cursor<'_>) -> bool {
    let mut is_const = false;
    while cursor.peek(0) == "const" || IGNORED.contains(&cursor.peek(0)) {
        is_const |= cursor.next() == "const";
    }
    is_const
}

/// The name of a base type, with C's several spellings of one integer reduced to one.
pub(super) fn base_type(cursor: &mut Cursor<'_>, is_const: &mut bool) -> StringResult<String> {
    if TAG_KINDS.contains(&cursor.peek(0)) {
        return Ok(format!("{} {}", cursor.next(), cursor.identifier()?));
    }
    let mut words = Vec::new();
    while INTEGER_WORDS.contains(&cursor.peek(0)) {
        words.push(cursor.next());
        *is_const |= qualifiers(cursor);
    }
    if words.is_empty() {
        return cursor.identifier().map(str::to_owned).map_err(|_| cursor.expected("a type"));
    }
    let sign =
        match (words.contains(&"unsigned"), words.contains(&"signed") && words.contains(&"char")) {
            (true, _) => "unsigned ",
            (_, true) => "signed ",
            _ => "",
        };
    words.retain(|word| matches!(*word, "char" | "short" | "long"));
    Ok(format!("{sign}{}", if words.is_empty() { "int".to_owned() } else { words.join(" ") }))
}

pub(super) fn starts_integer_type(token: &str) -> bool {
    INTEGER_WORDS.contains(&token)
}
