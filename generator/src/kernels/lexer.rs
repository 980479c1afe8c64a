//! Splits OpenCL C into tokens and directives, also in the branches that clang skips and a device may take.

/// A word, a number, a literal, or one character of punctuation.
#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t str,
    pub offset: usize,
    starts_line: bool,
}

/// A `#define`.
pub struct Definition<'t> {
    pub name: Token<'t>,
    pub has_parameters: bool,
    /// All that follows the name.
    pub rest: &'t [Token<'t>],
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }

    pub fn is_word(&self) -> bool {
        let first = self.text.as_bytes()[0];
        is_in_word(first) && !first.is_ascii_digit()
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The tokens of `text`, without its comments. Lines must end in `\n`.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut offset, mut starts_line) = (Vec::new(), 0, true);
    while offset < text.len() {
        let rest = &text[offset..];
        let (length, is_token) = match rest.as_bytes() {
            [b'\n', ..] => {
                starts_line = true;
                (1, false)
            }
            [b' ' | b'\t' | 0x0B | 0x0C, ..] => (1, false),
            [b'/', b'/', ..] => (to_line_end(rest, None), false),
            [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false),
            [b'\\', ..] => splice(rest).map_or((1, true), |length| (length, false)),
            [quote @ (b'"' | b'\''), ..] => (to_line_end(rest, Some(*quote)), true),
            [b'%', b':', ..] => (2, true),
            [b'?', b'?', b'=', ..] => (3, true),
            bytes => (bytes.iter().take_while(|byte| is_in_word(**byte)).count().max(1), true),
        };
        if is_token {
            tokens.push(Token { text: &rest[..length], offset, starts_line });
            starts_line = false;
        }
        offset += length;
    }
    tokens
}

/// The length of the line continuation that `text` starts with: a backslash, any spaces, and a newline.
fn splice(text: &str) -> Option<usize> {
    let rest = text[1..].trim_start_matches([' ', '\t']).strip_prefix('\n')?;
    Some(text.len() - rest.len())
}

/// The length of a comment, or of a literal up to its closing `quote`. Both end with their line at the latest.
fn to_line_end(text: &str, quote: Option<u8>) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.as_bytes().get(length) {
        length += match byte {
            b'\n' => return length,
            b'\\' => splice(&text[length..]).unwrap_or(1 + usize::from(quote.is_some())),
            _ if Some(byte) == quote => return length + 1,
            _ => 1,
        };
    }
    text.len()
}

pub fn lines<'t>(tokens: &'t [Token<'t>]) -> impl Iterator<Item = &'t [Token<'t>]> {
    tokens.chunk_by(|_, next| !next.starts_line)
}

/// The name of a line's directive, and what follows that.
pub fn directive<'t>(line: &'t [Token<'t>]) -> Option<(&'t str, &'t [Token<'t>])> {
    match line {
        [Token { text: "#" | "%:" | "??=", .. }, name, rest @ ..] => Some((name.text, rest)),
        _ => None,
    }
}

pub fn definition<'t>(line: &'t [Token<'t>]) -> Option<Definition<'t>> {
    let ("define", [name, rest @ ..]) = directive(line)? else { return None };
    let has_parameters = rest.first().is_some_and(|it| it.text == "(" && it.offset == name.end());
    Some(Definition { name: *name, has_parameters, rest })
}

pub fn texts<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    tokens.iter().map(|token| token.text).collect()
}

/// How many tokens are in the parentheses that `tokens` start with, those included. It is 0 if there are none.
pub fn parenthesized(tokens: &[Token<'_>]) -> usize {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        depth <= 0
    });
    last.filter(|last| *last > 0).map_or(0, |last| last + 1)
}
