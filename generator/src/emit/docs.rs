//! Builds the doc comments of generated items, and wraps their lines.

use super::file::LINE_BREAK;
use super::{examples, markdown};
use crate::plan::Plan;
use clbind_registry::{api::Status, c::Signature};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use std::fmt::Display;

const WIDTH: usize = 88;

/// The text of a doc comment. Each line ends in a newline, and starts with a space unless it is empty.
#[derive(Default)]
pub struct Docs(String);

impl Docs {
    pub fn new(paragraph: impl AsRef<str>) -> Self {
        let mut docs = Self::default();
        docs.paragraph(paragraph);
        docs
    }

    /// The comment as `//!` lines, for a file or a module.
    pub fn inner(&self) -> TokenStream {
        let lines = self.lines();
        quote!(#(#![doc = #lines])*)
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator('\n')
    }

    fn gap(&mut self) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
    }

    fn wrap(&mut self, text: &str, first: &str, further: &str) {
        let mut start = self.0.len();
        self.0.push_str(first);
        for word in text.split_whitespace() {
            // Markdown would read anything else at the start of a line as a block.
            let can_start_line =
                || word.starts_with(|c: char| c.is_alphabetic() || c == '`' || c == '[');
            let length = self.0.len() - start;
            if length > first.len() && length + word.len() >= WIDTH && can_start_line() {
                self.0.push('\n');
                start = self.0.len();
                self.0.push_str(further);
            }
            self.0.extend([" ", word]);
        }
        self.0.push('\n');
    }

    /// Starts with the overlay's `summary`, if there is one, and goes on with `paragraph`.
    pub fn summarized(summary: Option<&str>, paragraph: impl AsRef<str>) -> Self {
        let mut docs = Self::new(markdown::plain(summary.unwrap_or_default()));
        docs.paragraph(paragraph);
        docs
    }

    /// Adds a section on the parameters, each given by its name and its summary. Those without one are left out.
    pub fn parameters(
        &mut self,
        parameters: impl IntoIterator<Item = (impl Display, Option<impl AsRef<str>>)>,
    ) -> &mut Self {
        let lines = parameters.into_iter().filter_map(|(name, summary)| {
            Some(format!("`{name}`: {}", markdown::plain(summary?.as_ref())))
        });
        let lines = Vec::from_iter(lines);
        self.paragraph(if lines.is_empty() { "" } else { "# Parameters" }).bullets(lines)
    }

    /// Adds a section on the statuses that a command can fail with.
    pub fn errors(&mut self, statuses: &[Status<'_>]) -> &mut Self {
        let line = |status: &Status<'_>| {
            format!("`{}`: {}.", status.name, markdown::plain(&status.causes.join("; ")))
        };
        let none = if statuses.is_empty() { "No status is listed for this command." } else { "" };
        self.paragraph("# Errors").paragraph(none).bullets(statuses.iter().map(line))
    }

    /// Adds the section with the example for the item `name`, if it has one.
    pub fn example(&mut self, plan: &Plan<'_>, name: &str) -> &mut Self {
        if let Some(section) = examples::section(plan, name) {
            self.gap();
            for line in section.lines() {
                let indent = if line.is_empty() { "" } else { " " };
                self.0.extend([indent, line, "\n"]);
            }
        }
        self
    }

    /// Adds a paragraph, unless it is empty.
    pub fn paragraph(&mut self, text: impl AsRef<str>) -> &mut Self {
        if !text.as_ref().trim().is_empty() {
            self.gap();
            self.wrap(text.as_ref(), "", "");
        }
        self
    }

    pub fn bullets(&mut self, items: impl IntoIterator<Item = String>) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            if position == 0 {
                self.gap();
            }
            self.wrap(&item, " -", "  ");
        }
        self
    }

    /// Adds a command's C prototype.
    pub fn prototype(&mut self, name: &str, signature: &Signature) -> &mut Self {
        let mut text = signature.declare(name);
        if text.len() + " ;".len() > WIDTH && !signature.params.is_empty() {
            let params: Vec<String> = signature.params.iter().map(ToString::to_string).collect();
            text =
                format!("{}(\n     {})", signature.result.declare(name), params.join(",\n     "));
        }
        self.gap();
        self.0.extend([" ```c\n ", &text, ";\n ```\n"]);
        self
    }
}

impl ToTokens for Docs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let lines = self.lines().map(|line| line.trim_end().replace(LINE_BREAK, ""));
        let lines = Vec::from_iter(lines);
        if !lines.is_empty() {
            let text = string_literal(&lines.join(LINE_BREAK));
            tokens.extend(quote!(#[doc = #text]));
        }
    }
}

/// A raw string, unless `text` cannot be one. Escaping the docs and reading them back takes a tenth of a run.
fn string_literal(text: &str) -> Literal {
    format!("r#\"{text}\"#").parse().unwrap_or_else(|_| Literal::string(text))
}
