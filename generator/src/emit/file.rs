//! A Rust file in the making. Only irregular code goes through the formatter: most of the output is docs,
//! declarations and wrappers, and parsing those would take most of the time.

use super::{breaking, docs::Docs, tokens::parsed};
use crate::plan::about::{Condition, Dropped};
use proc_macro2::TokenStream;
use quote::quote;
use std::borrow::Borrow;

/// The formatter's.
const MARGIN: usize = 89;
const INDENT: &str = "    ";

#[derive(Default)]
pub struct File {
    text: String,
    /// What stands before the brace that is open.
    block: Option<TokenStream>,
}

impl File {
    pub fn new(docs: &Docs) -> Self {
        let mut file = Self::default();
        docs.lines().for_each(|line| _ = file.line(&["//!", line]));
        file
    }

    fn indent(&self) -> &'static str {
        if self.block.is_some() { INDENT } else { "" }
    }

    fn fits(&self, length: usize) -> bool {
        self.indent().len() + length <= MARGIN
    }

    /// Text that is never broken.
    pub fn line(&mut self, parts: &[&str]) -> &mut Self {
        self.text.push_str(self.indent());
        self.text.extend(parts.iter().copied());
        self.text.push('\n');
        self
    }

    /// Code that is laid out already, because it is nearly the same wherever it stands.
    pub fn verbatim(&mut self, code: &str) -> &mut Self {
        code.lines().fold(self, |file, line| file.line(&[line]))
    }

    pub fn docs(&mut self, docs: &Docs) -> &mut Self {
        docs.lines().fold(self, |file, line| file.line(&["///", line]))
    }

    /// Lets a search for the C name find the next item, which is called `name`.
    pub fn alias(&mut self, c_name: &str, name: &str) -> &mut Self {
        match format!("alias = \"{c_name}\"") {
            _ if c_name == name => self,
            alias if self.fits(alias.len() + "#[doc()]".len()) => {
                self.line(&["#[doc(", &alias, ")]"])
            }
            alias => self.line(&["#[doc("]).line(&[INDENT, &alias]).line(&[")]"]),
        }
    }

    pub fn deprecated(&mut self, dropped: Option<Dropped<'_>>) -> &mut Self {
        match dropped.map(|dropped| dropped.replacement) {
            Some(Some(name)) => {
                self.line(&["#[deprecated = \"the registry now has `", name, "`\"]"])
            }
            Some(None) => self.line(&["#[deprecated = \"the registry no longer has it\"]"]),
            None => self,
        }
    }

    /// Makes the next item depend on a feature, if there is one.
    pub fn gate(&mut self, feature: Option<&str>) -> &mut Self {
        feature
            .into_iter()
            .fold(self, |file, name| file.line(&["#[cfg(feature = \"", name, "\")]"]))
    }

    /// Makes the next item depend on all of `conditions`.
    pub fn when(&mut self, conditions: &[Condition<'_>]) -> &mut Self {
        conditions.iter().fold(self, |file, Condition { feature, is_on }| match is_on {
            true => file.gate(Some(feature)),
            false => file.line(&["#[cfg(not(feature = \"", feature, "\"))]"]),
        })
    }

    /// A constant, an alias or a field. One that is too long goes on after its `=` or its `:`.
    pub fn declaration(&mut self, text: &str) -> &mut Self {
        match text.find("= ").or_else(|| text.find(": ")).filter(|_| !self.fits(text.len())) {
            Some(sign) => self.line(&[&text[..=sign]]).line(&[INDENT, &text[sign + 2..]]),
            None => self.line(&[text]),
        }
    }

    /// Items between `open` and `close`, which get a line each unless all fit on one.
    pub fn list(&mut self, open: &str, items: &[impl Borrow<str>], close: &str) -> &mut Self {
        let all = items.join(", ");
        if self.fits(open.len() + all.len() + close.len()) {
            return self.line(&[open, &all, close]);
        }
        items
            .iter()
            .fold(self.line(&[open]), |file, item| file.line(&[INDENT, item.borrow(), ","]))
            .line(&[close])
    }

    /// The same `depth` levels further in, with as many items on a line as fit.
    pub fn filled(&mut self, depth: usize, open: &str, items: &[String], close: &str) -> &mut Self {
        let (margin, all) = (INDENT.repeat(depth), items.join(", "));
        if self.fits(margin.len() + open.len() + all.len() + close.len()) {
            return self.line(&[&margin, open, &all, close]);
        }
        self.line(&[&margin, open]);
        let mut line = String::new();
        for item in items {
            if !line.is_empty()
                && !self.fits(margin.len() + INDENT.len() + line.len() + item.len() + 1)
            {
                self.line(&[&margin, INDENT, std::mem::take(&mut line).trim_end()]);
            }
            line.extend([item, ", "]);
        }
        self.line(&[&margin, INDENT, line.trim_end()]).line(&[&margin, close])
    }

    /// A function whose statements are one line each, unless they are too long.
    pub fn function(&mut self, head: &str, statements: &[String]) -> &mut Self {
        let (width, head) = (MARGIN - self.indent().len(), format!("{head} {{"));
        let body = statements.iter().map(|statement| (statement, INDENT.len()));
        for (code, indent) in [(&head, 0)].into_iter().chain(body) {
            breaking::lines(code, indent, width, &mut |indent, line| {
                _ = self.line(&[&" ".repeat(indent), line])
            });
        }
        self.line(&["}"])
    }

    pub fn code(&mut self, tokens: TokenStream) -> &mut Self {
        let Some(head) = &self.block else {
            self.text += &formatted(tokens);
            return self;
        };
        let block = formatted(quote!(#head { #tokens }));
        self.text += block
            .split_once('\n')
            .and_then(|(_, rest)| rest.strip_suffix("}\n"))
            .unwrap_or_default();
        self
    }

    /// Braces after `head`, at the top of the file.
    pub fn block(&mut self, head: &str, fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.line(&[head, " {"]).block = Some(parsed(head));
        fill(self);
        self.block = None;
        self.line(&["}"])
    }

    /// The text, with a blank line before each item that follows another. The formatter writes none.
    pub fn finish(&self) -> String {
        let mut spaced = String::with_capacity(self.text.len() + self.text.len() / 16);
        let mut before = "";
        for line in self.text.split_inclusive('\n') {
            let now = line.trim_ascii();
            if are_apart(before, now) {
                spaced.push('\n');
            }
            spaced.push_str(line);
            before = now;
        }
        spaced
    }
}

fn formatted(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the emitters write valid Rust"))
}

fn are_apart(before: &str, now: &str) -> bool {
    let starts_item =
        || ["///", "#[", "impl", "unsafe impl"].iter().any(|start| now.starts_with(start));
    match before.as_bytes() {
        [b'/', b'/', b'!', ..] => !now.starts_with("//!"),
        [b'/', b'/', ..] => false,
        [b'#', b'!', b'[', .., b']'] => !now.starts_with("#!["),
        [.., b'}' | b';'] => {
            starts_item() && !(before.starts_with("unsafe impl") && now.starts_with("unsafe impl"))
        }
        _ => false,
    }
}
