//! Splits C text into tokens, and has the cursor with which the parsers read them.

/// A result whose error is only a message. The caller adds the file and the line.
pub type StringResult<T> = Result<T, String>;

/// The most tokens in one text. The longest real declaration has about a hundred tokens. The limit also bounds the
/// depth of the trees that are built from them.
const MAX_TOKENS: usize = 1024;
const MAX_NESTING: usize = 32;
const MAX_NAME: usize = 200;

/// Whether `name` is a C identifier of at most 200 ASCII characters.
pub fn is_identifier(name: &str) -> bool {
    name.len() <= MAX_NAME
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Checks that `name` is a C identifier.
pub(crate) fn check_name(name: &str) -> StringResult<()> {
    match is_identifier(name) {
        true => Ok(()),
        false if name.len() > MAX_NAME => {
            Err(format!("the name is longer than the limit of {MAX_NAME} characters"))
        }
        false => Err("the name is not a C identifier".into()),
    }
}

/// The tokens of a text, and a parser's position in them.
pub(super) struct Cursor<'a> {
    tokens: Vec<&'a str>,
    position: usize,
    nesting: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> StringResult<Self> {
        let mut tokens = Vec::new();
        let mut rest = text;
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\\');
            if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment.split_once("*/").ok_or("a comment is never closed")?.1;
            } else if rest.starts_with("//") {
                rest = rest.split_once('\n').map_or("", |(_, next_line)| next_line);
            } else if rest.is_empty() {
                return Ok(Self { tokens, position: 0, nesting: 0 });
            } else if tokens.len() == MAX_TOKENS {
                return Err(format!("longer than the limit of {MAX_TOKENS} tokens"));
            } else {
                let (token, after) = rest.split_at(token_length(rest)?);
                tokens.push(token);
                rest = after;
            }
        }
    }

    /// Parses all of `text` with `parse`.
    pub fn whole<T>(
        text: &'a str,
        parse: impl FnOnce(&mut Self) -> StringResult<T>,
    ) -> StringResult<T> {
        let mut cursor = Self::new(text)?;
        let parsed = parse(&mut cursor)?;
        match cursor.peek(0) {
            "" => Ok(parsed),
            extra => Err(format!("unexpected `{extra}`")),
        }
    }

    /// The token `ahead` places on, or "" past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.position + ahead).copied().unwrap_or("")
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek(0);
        self.position += 1;
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek(0) == token;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, token: &str) -> StringResult<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn identifier(&mut self) -> StringResult<&'a str> {
        if is_identifier(self.peek(0)) { Ok(self.next()) } else { Err(self.expected("a name")) }
    }

    pub fn expected(&self, what: &str) -> String {
        match self.peek(0) {
            "" => format!("expected {what}, found the end"),
            found => format!("expected {what}, found `{found}`"),
        }
    }

    /// Runs a recursive step of a parser, and refuses input that nests too deeply.
    pub fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> StringResult<T>,
    ) -> StringResult<T> {
        if self.nesting == MAX_NESTING {
            return Err(format!("nested deeper than the limit of {MAX_NESTING}"));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }
}

fn token_length(text: &str) -> StringResult<usize> {
    let bytes = text.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let length = match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let continues = |at: &usize| match bytes[*at] {
                b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E'),
                byte => byte == b'.' || is_word(&byte),
            };
            1 + (1..bytes.len()).take_while(continues).count()
        }
        [first, ..] if is_word(first) => bytes.iter().take_while(|byte| is_word(byte)).count(),
        // `--` and `++` are lexed only so that they are refused, as in C.
        [first, second, ..] if first == second && b"<>=+-&|".contains(first) => 2,
        [first, ..] if b"()[]{},;*#+-/%&|^~=".contains(first) => 1,
        [b':', ..] => return Err("bit-fields and `?:` are not supported".into()),
        _ => return Err(format!("unexpected character {:?}", text.chars().next().unwrap_or(' '))),
    };
    if length > MAX_NAME {
        return Err(format!("a word is longer than the limit of {MAX_NAME} characters"));
    }
    Ok(length)
}
