//! Rust names for the names of a kernel's source. Each stays as it is unless Rust or the module has a use for it.

use crate::names;
use std::collections::HashSet;

pub const TAKEN_BY_TYPES: &[&str] = &[
    "Program",
    "bytemuck",
    "f32",
    "f64",
    "generated",
    "generated_constants",
    "i16",
    "i32",
    "i64",
    "i8",
    "owned",
    "str",
    "sys",
    "u16",
    "u32",
    "u64",
    "u8",
    "usize",
    "bool",
];
pub const TAKEN_BY_KERNELS: &[&str] =
    &["build", "build_with_options", "has_kernel", "program", "try_clone"];
pub const TAKEN_BY_CONSTANTS: &[&str] = &["CHECKS", "SOURCE", "TYPED_SOURCE"];
pub const TAKEN_BY_PARAMETERS: &[&str] = &["Err", "None", "Ok", "Some", "launch"];

/// Hands out the Rust names of one scope. A name that has to change gets underscores, and never takes the name of
/// another C item.
pub struct Scope {
    reserved: &'static [&'static str],
    /// The C names of the items that have not been named yet, which are reserved for them.
    waiting: HashSet<String>,
    given: HashSet<String>,
}

impl Scope {
    pub fn new<'n>(
        reserved: &'static [&'static str],
        c_names: impl Iterator<Item = &'n str>,
    ) -> Self {
        Self { reserved, waiting: c_names.map(str::to_owned).collect(), given: HashSet::new() }
    }

    /// The name for something of the source.
    pub fn name(&mut self, c_name: &str) -> String {
        self.waiting.remove(c_name);
        self.invent(c_name)
    }

    /// A name like `wish` for something that the source does not name.
    pub fn invent(&mut self, wish: &str) -> String {
        // C also allows `$`, and letters that Rust's lints refuse.
        let name = wish.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        names::unique(name, |name| {
            !names::is_keyword(name)
                && !self.reserved.contains(&name)
                && !self.waiting.contains(name)
                && self.given.insert(name.to_owned())
        })
    }
}

/// A comment without its markers, as paragraphs.
pub fn paragraphs(comment: Option<&String>) -> Vec<String> {
    let lines = comment.into_iter().flat_map(|text| text.lines()).map(|line| {
        let line = line
            .trim()
            .trim_end_matches("*/")
            .trim_end_matches('*')
            .trim_start_matches(['/', '*', '!']);
        line.strip_prefix('<').unwrap_or(line).trim()
    });
    let lines: Vec<&str> = lines.collect();
    lines
        .split(|line| line.is_empty())
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join(" "))
        .collect()
}
