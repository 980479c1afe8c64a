//! Doc comments, and the escaping that keeps text from the input mere text.

use clbind_registry::{Interface, Model, Requirement, c::Signature};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

const WIDTH: usize = 88;
/// No real item has more than a few, and each of them repeats the sentence.
const MAX_OWNERS: usize = 16;

#[derive(Default)]
pub struct Docs {
    lines: Vec<String>,
}

impl Docs {
    pub fn new(paragraph: impl AsRef<str>) -> Self {
        let mut docs = Self::default();
        docs.paragraph(paragraph);
        docs
    }

    fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
    }

    fn wrap(&mut self, text: &str, first: &str, further: &str) {
        let mut line = first.to_owned();
        for word in text.split_whitespace() {
            // Markdown would read anything else at the start of a line as a block.
            let can_start_line =
                word.starts_with(|c: char| c.is_alphabetic() || c == '`' || c == '[');
            if line.len() > first.len() && line.len() + word.len() >= WIDTH && can_start_line {
                self.lines.push(std::mem::replace(&mut line, further.to_owned()));
            }
            line.extend([" ", word]);
        }
        self.lines.push(line);
    }

    /// Adds a paragraph, unless it is empty.
    pub fn paragraph(&mut self, text: impl AsRef<str>) -> &mut Self {
        if !text.as_ref().trim().is_empty() {
            self.gap();
            self.wrap(text.as_ref(), "", "");
        }
        self
    }

    pub fn bullets(&mut self, items: &[String]) -> &mut Self {
        if !items.is_empty() {
            self.gap();
        }
        items.iter().for_each(|item| self.wrap(item, " -", "  "));
        self
    }

    /// Adds a command's C prototype.
    pub fn prototype(&mut self, name: &str, signature: &Signature) -> &mut Self {
        self.gap();
        self.lines.push(" ```c".to_owned());
        let whole = format!(" {};", signature.declare(name));
        if whole.len() <= WIDTH {
            self.lines.push(whole);
        } else {
            self.lines.push(format!(" {}(", signature.result.declare(name)));
            let ending = |at: usize| if at + 1 == signature.params.len() { ");" } else { "," };
            self.lines.extend(
                signature
                    .params
                    .iter()
                    .enumerate()
                    .map(|(at, param)| format!("     {param}{}", ending(at))),
            );
        }
        self.lines.push(" ```".to_owned());
        self
    }

    pub fn inner(&self) -> TokenStream {
        let lines = &self.lines;
        quote! { #(#![doc = #lines])* }
    }
}

impl ToTokens for Docs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let lines = &self.lines;
        tokens.extend(quote! { #(#[doc = #lines])* });
    }
}

/// Prose from an overlay as one line of Markdown, in which only `code` in backticks is markup.
pub fn plain(text: &str) -> String {
    let is_direction_mark =
        |c: char| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let line: String = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace(|c: char| c.is_control() || is_direction_mark(c), "");
    let parts: Vec<&str> = line.split('`').collect();
    let mut escaped = String::new();
    for (position, part) in parts.iter().enumerate() {
        let is_code = position % 2 == 1 && position + 1 < parts.len();
        if is_code && !part.trim().is_empty() && !part.contains('|') && !escaped.ends_with('`') {
            escaped.extend(["`", part, "`"]);
            continue;
        }
        for c in part.chars() {
            let could_start_block =
                escaped.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').is_empty()
                    && c.is_ascii_punctuation();
            if could_start_block || "\\*_[]<>#|~&!:".contains(c) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
    }
    escaped
}

/// `name` as code, linked if there is a usable address.
pub fn linked(name: &str, address: Option<&str>) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._~:/?#@&+=%".contains(c);
    match address.filter(|address| {
        (address.starts_with("https://") || address.starts_with("http://"))
            && address.chars().all(is_plain)
    }) {
        Some(address) => format!("[`{name}`]({address})"),
        None => format!("`{name}`"),
    }
}

/// "a", "a and b", or "a, b and c".
pub fn enumerate(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// A core version or an extension, as a sentence names it.
pub fn title(name: &str) -> String {
    match name.strip_prefix("CL_VERSION_") {
        Some(number) => format!("OpenCL {}", number.replace('_', ".")),
        None => format!("`{name}`"),
    }
}

fn deprecation(requirement: &Requirement) -> String {
    requirement
        .deprecated_in
        .map(|version| format!(" Deprecated since OpenCL {version}."))
        .unwrap_or_default()
}

/// The sentence that says where one interface has an item from.
pub fn since(owner: &Interface, requirement: &Requirement) -> String {
    format!("From {}.{}", title(&owner.name), deprecation(requirement))
}

/// The sentence that says where an item comes from.
pub fn origin(model: &Model, name: &str) -> String {
    let mut owners: Vec<(&Interface, &Requirement)> =
        model.requirements(name).take(MAX_OWNERS).collect();
    owners.dedup_by(|later, earlier| {
        later.0.name == earlier.0.name || (later.0.core.is_some() && earlier.0.core.is_some())
    });
    let titles: Vec<String> = owners.iter().map(|(owner, _)| title(&owner.name)).collect();
    owners
        .first()
        .map(|(_, requirement)| format!("From {}.{}", enumerate(&titles), deprecation(requirement)))
        .unwrap_or_default()
}

/// What the overlay asks of whoever uses a key.
pub fn duties(model: &Model, constant: &str) -> Vec<String> {
    model.overlay().constant_duties(constant).map(plain).collect()
}

/// `#[deprecated]`, if only the overlay keeps the name.
pub fn deprecated(model: &Model, name: &str) -> Option<TokenStream> {
    let note = match model
        .deprecated(name)?
        .replacement
        .as_deref()
        .filter(|name| clbind_registry::c::is_identifier(name))
    {
        Some(replacement) => format!("the registry now has `{replacement}`"),
        None => "the registry no longer has it".to_owned(),
    };
    Some(quote! { #[deprecated = #note] })
}
