//! Turns C names into Rust names, and knows which names Rust or the generated code has taken.

use clbind_registry::{Interface, Naming, c::Signature};
use std::collections::HashSet;

const KEYWORDS: &[&str] = &[
    "_", "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The names that generated code itself uses, and that an item of the registry therefore cannot have.
const TAKEN_BY_ITEMS: &[&str] = &[
    "Aligned2",
    "Aligned4",
    "Aligned8",
    "Aligned16",
    "Aligned32",
    "Aligned64",
    "Aligned128",
    "Accepted",
    "Call",
    "Cow",
    "CStr",
    "Data",
    "EXTENSION",
    "Err",
    "Error",
    "Extension",
    "Extent",
    "Failure",
    "From",
    "Functions",
    "HostForms",
    "ImageSize",
    "Input",
    "Key",
    "Library",
    "NAME",
    "NoUninit",
    "None",
    "Ok",
    "Option",
    "Owner",
    "Plain",
    "Platform",
    "Pod",
    "Properties",
    "PropertyList",
    "REVISION",
    "Raw",
    "Reply",
    "Result",
    "Revisions",
    "Send",
    "Some",
    "String",
    "Sync",
    "Vec",
    "Version",
    "Zeroable",
    "Default",
    "alloc",
    "bool",
    "bytemuck",
    "c_char",
    "c_void",
    "closure",
    "commands",
    "constants",
    "core",
    "dispatch",
    "events",
    "f32",
    "f64",
    "fmt",
    "i16",
    "i32",
    "i64",
    "i8",
    "info",
    "isize",
    "linked",
    "listed_flags",
    "marshal",
    "platform_of",
    "pointers",
    "properties",
    "ptr",
    "query",
    "str",
    "sys",
    "types",
    "u16",
    "u32",
    "u64",
    "u8",
    "usize",
    "vectors",
    "zeroed",
];

/// Modules, features and files that a crate has whatever its extensions.
const TAKEN_BY_MODULES: &[&str] = &[
    "alloc",
    "bytemuck",
    "cache",
    "capabilities",
    "core",
    "core_api",
    "driver",
    "default",
    "experimental",
    "fd",
    "half",
    "hmac_sha256",
    "implement",
    "layer",
    "lib",
    "libloading",
    "link",
    "loader",
    "main",
    "names",
    "owned",
    "properties",
    "query",
    "std",
    "support",
    "sys",
];

/// A wrapper's own variables and the functions that it calls.
const TAKEN_BY_WRAPPERS: &[&str] = &[
    "addresses",
    "call",
    "carried",
    "closure",
    "destination",
    "extent",
    "forms",
    "function",
    "kept",
    "key",
    "listed",
    "listed_flags",
    "needed",
    "platform_of",
    "result",
    "shape",
    "size_of_val",
    "status",
    "trampoline",
    "watched",
    "zeroed",
];

pub const CORE_MODULE: &str = "core_api";

pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// Whether a C name can be a Rust item's.
pub fn is_free_for_item(name: &str) -> bool {
    !is_keyword(name) && !TAKEN_BY_ITEMS.contains(&name)
}

/// Whether a name is free for a function, in the form that Rust's lints want.
pub fn is_method(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(is_allowed)
        && !name.contains("__")
        && !is_keyword(name)
}

/// An extension's name in lower case without `cl_`, unless a digit would then come first.
pub fn module(extension: &str) -> String {
    let lower = extension.to_lowercase();
    match lower.strip_prefix("cl_").unwrap_or(&lower) {
        stem if stem.starts_with(|c: char| c.is_ascii_digit()) => format!("cl_{stem}"),
        stem => stem.to_owned(),
    }
}

pub fn is_crate(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(is_allowed)
}

pub fn is_free_for_module(name: &str) -> bool {
    is_method(name) && !TAKEN_BY_MODULES.contains(&name)
}

pub fn field(name: &str) -> String {
    if is_keyword(name) { format!("{name}_") } else { name.to_owned() }
}

pub fn parameter(name: &str) -> String {
    match snake_case(name, &[]) {
        name if is_method(&name) && !TAKEN_BY_WRAPPERS.contains(&name.as_str()) => name,
        name if name.starts_with(|c: char| c.is_ascii_lowercase()) => format!("{name}_"),
        name => format!("param_{name}"),
    }
}

/// `name` with as many underscores behind it as it takes for `claim` to accept it.
pub fn unique(mut name: String, mut claim: impl FnMut(&str) -> bool) -> String {
    while !claim(&name) {
        name.push('_');
    }
    name
}

/// The Rust names of names that share a scope. One that `convert` leaves alone stays as it is, and
/// another gets underscores until it is free.
pub fn distinct<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    convert: fn(&str) -> String,
) -> Vec<String> {
    let mut taken: HashSet<String> =
        names.clone().filter(|name| convert(name) == *name).map(str::to_owned).collect();
    let free_name = |name: &str| {
        unique(convert(name), |converted| converted == name || taken.insert(converted.to_owned()))
    };
    names.map(free_name).collect()
}

/// The Rust names of a function's parameters.
pub fn parameters(signature: &Signature) -> Vec<String> {
    distinct(signature.params.iter().map(|param| param.name.as_str()), parameter)
}

/// The name without the suffix of the vendor whose extension `owner` is.
pub fn without_vendor<'a>(name: &'a str, owner: &Interface) -> &'a str {
    let vendor = owner.name.split('_').nth(1).filter(|_| owner.core.is_none()).unwrap_or_default();
    match name.split_at_checked(name.len().saturating_sub(vendor.len())) {
        Some((stem, suffix))
            if suffix.eq_ignore_ascii_case(vendor)
                && suffix.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()) =>
        {
            stem.trim_end_matches('_')
        }
        _ => name,
    }
}

/// The vendor's suffix of a command, in lower case, or nothing.
pub fn vendor(command: &str, owner: &Interface) -> String {
    command[without_vendor(command, owner).len()..].trim_start_matches('_').to_lowercase()
}

/// `get_device_ids` for `clGetDeviceIDs`.
fn method(command: &str, naming: Naming<'_>) -> String {
    snake_case(command.strip_prefix("cl").unwrap_or(command), &naming.words().collect::<Vec<_>>())
}

pub fn wrapper(command: &str, owner: &Interface, naming: Naming<'_>) -> String {
    method(without_vendor(command, owner), naming)
}

/// The name of a command's method in the trait `Layer`. It keeps the vendor's suffix, since all commands are in that
/// one trait.
pub fn layer_method(command: &str, owner: Option<&Interface>, naming: Naming<'_>) -> String {
    let Some(owner) = owner else { return method(command, naming) };
    let (name, vendor) = (wrapper(command, owner, naming), vendor(command, owner));
    if vendor.is_empty() { name } else { format!("{name}_{vendor}") }
}

pub fn layer_parameter(name: &str) -> String {
    let name = parameter(name);
    if ["next", "pass_on"].contains(&name.as_str()) { name + "_" } else { name }
}

/// The part of a key's name after `prefix`, or else after `CL_`.
fn key_stem<'a>(key: &'a str, prefix: &str) -> &'a str {
    let after = |prefix: &str| {
        key.strip_prefix(prefix)
            .filter(|rest| !prefix.is_empty() && rest.starts_with(char::is_alphabetic))
    };
    after(prefix).or(after("CL_")).unwrap_or(key)
}

pub fn query_key(key: &str, prefix: &str, owner: &Interface) -> String {
    camel_case(key_stem(without_vendor(key, owner), prefix))
}

/// The name of a key's setter. It keeps the vendor's suffix, since the keys of all vendors are in one builder.
pub fn property_setter(key: &str, prefix: &str) -> String {
    key_stem(key, prefix).to_lowercase()
}

/// `DeviceInfo` for `cl_device_info`, and `SemaphoreTypeKhr` for `cl_semaphore_type_khr`.
pub fn type_name(c_name: &str) -> String {
    camel_case(c_name.strip_prefix("cl_").unwrap_or(c_name))
}

pub fn is_type(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric())
        && !is_keyword(name)
}

pub fn camel_case(name: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    name.split('_').filter(|word| !word.is_empty()).map(capitalised).collect()
}

/// Splits an ASCII name at its capitals, keeping acronyms, `2D` and the given `words` whole.
pub fn snake_case(name: &str, words: &[(&str, &str)]) -> String {
    let known = |rest: &str| {
        words
            .iter()
            .filter(|word| !word.0.is_empty() && rest.starts_with(word.0))
            .max_by_key(|word| word.0.len())
    };
    let mut parts = Vec::new();
    let mut rest = name.trim_start_matches('_');
    while !rest.is_empty() {
        let bytes = rest.as_bytes();
        let starts_word = |at: usize| {
            let before_lower = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            match (bytes[at - 1], bytes[at]) {
                (_, b'_') => true,
                (before, b'A'..=b'Z') => {
                    before.is_ascii_lowercase() || before_lower || known(&rest[at..]).is_some()
                }
                (before, b'0'..=b'9') => {
                    !before.is_ascii_digit() && bytes.get(at + 1) == Some(&b'D')
                }
                _ => false,
            }
        };
        let (length, part) = match known(rest) {
            Some((word, snake)) => (word.len(), (*snake).to_owned()),
            None => {
                let length = (1..bytes.len()).find(|at| starts_word(*at)).unwrap_or(bytes.len());
                (length, rest[..length].to_lowercase())
            }
        };
        parts.push(part);
        rest = rest[length..].trim_start_matches('_');
    }
    parts.join("_")
}

#[cfg(test)]
mod tests {
    use syn::{Item, UseTree};

    fn imported(tree: &UseTree) -> Vec<String> {
        match tree {
            UseTree::Path(path) => {
                let named = |name| if name == "self" { path.ident.to_string() } else { name };
                imported(&path.tree).into_iter().map(named).collect()
            }
            UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
            UseTree::Name(name) => vec![name.ident.to_string()],
            UseTree::Rename(_) | UseTree::Glob(_) => panic!("the prelude has only plain names"),
        }
    }

    #[test]
    fn no_item_can_hide_a_name_of_the_prelude() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../generated/src/support/mod.rs");
        let text = std::fs::read_to_string(path).unwrap();
        let prelude: syn::ItemMod =
            syn::parse_str(&text[text.find("pub mod prelude").unwrap()..]).unwrap();
        let names = Vec::from_iter(prelude.content.unwrap().1.iter().flat_map(|item| match item {
            Item::Use(import) => imported(&import.tree),
            _ => Vec::new(),
        }));
        assert!(names.iter().any(|name| name == "marshal"));
        let free = Vec::from_iter(names.iter().filter(|name| super::is_free_for_item(name)));
        assert!(free.is_empty(), "{free:?}");
    }
}
