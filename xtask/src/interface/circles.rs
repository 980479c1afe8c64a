//! Tests of the project's own structure: no modules import each other in a circle, and the generator's stages keep to
//! their inputs. They live here because they resolve paths with the same code as the listing.

use super::modules::{DefinitionKind, Id, Target, Tree};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// For each module, the others that define something that it names, and the paths into other crates.
type Uses = BTreeMap<String, BTreeSet<String>>;

fn paths(tokens: TokenStream, found: &mut Vec<Vec<String>>) {
    let (mut path, mut colons) = (Vec::new(), 0);
    for token in tokens {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => colons += 1,
            TokenTree::Ident(name) if std::mem::take(&mut colons) == 2 => {
                path.push(name.to_string())
            }
            other => {
                found.push(std::mem::take(&mut path));
                colons = 0;
                match other {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) => paths(group.stream(), found),
                    _ => {}
                }
            }
        }
    }
    found.push(path);
}

fn name(tree: &Tree, id: Id) -> String {
    match &tree.definitions[id] {
        _ if id == 0 => "crate".to_owned(),
        module if matches!(module.kind, DefinitionKind::Module(_)) => {
            format!("{}::{}", name(tree, module.parent), module.name)
        }
        item => name(tree, item.parent),
    }
}

fn uses(read: super::modules::Read<'_>) -> Uses {
    let tree = Tree::read(read).unwrap();
    let mut named: BTreeMap<Id, Vec<Vec<String>>> = BTreeMap::new();
    for (id, definition) in tree.definitions.iter().enumerate() {
        match &definition.kind {
            DefinitionKind::Module(scope) => named
                .entry(id)
                .or_default()
                .extend(scope.imports.values().flatten().map(|import| import.path.clone())),
            DefinitionKind::Item(item) => {
                paths(item.to_token_stream(), named.entry(definition.parent).or_default())
            }
            DefinitionKind::Foreign(..) => {}
        }
    }
    tree.impls.iter().for_each(|block| {
        paths(block.block.to_token_stream(), named.entry(block.module).or_default())
    });
    let of_module = |(module, paths): (Id, Vec<Vec<String>>)| {
        let targets =
            paths.iter().filter(|path| path.len() > 1).flat_map(|path| tree.resolve(module, path));
        let names = targets.map(|target| match target {
            Target::Local(id, _) => name(&tree, id),
            Target::External(path) => path.join("::"),
        });
        (name(&tree, module), names.filter(|other| *other != name(&tree, module)).collect())
    };
    named.into_iter().map(of_module).collect()
}

/// The source without its top-level macro calls, which the reader refuses. Those of the tools import nothing.
fn without_macro_calls(source: &str) -> String {
    let mut file = syn::parse_file(source).unwrap();
    file.items.retain(|item| !matches!(item, syn::Item::Macro(call) if call.ident.is_none()));
    file.to_token_stream().to_string()
}

fn uses_of(root_file: &str) -> Uses {
    let root_file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root_file);
    uses(&|path| {
        fs::read_to_string(match path {
            "src/lib.rs" => root_file.clone(),
            _ => root_file.parent()?.join(path.strip_prefix("src/")?),
        })
        .ok()
        .map(|text| without_macro_calls(&text))
    })
}

/// The modules that are in an import circle, or on a path between two circles, with their imports of each other.
fn circles(mut uses: Uses) -> Uses {
    loop {
        let before = uses.clone();
        uses.values_mut().for_each(|used| used.retain(|other| before.contains_key(other)));
        uses.retain(|module, used| {
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if uses == before {
            return uses;
        }
    }
}

#[test]
fn a_circle_is_found_through_a_re_export_and_a_path_in_a_body() {
    let source = "mod a { use crate::B; pub fn f() {} } mod b { pub struct B; fn g() { \
        crate::a::f() } } mod c { use crate::a; } pub use b::B;";
    let found = circles(uses(&|_| Some(source.to_owned())));
    assert_eq!(found.keys().collect::<Vec<_>>(), ["crate::a", "crate::b"]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut support = uses_of("generated/src/lib.rs");
    support.retain(|module, _| module.starts_with("crate::support::"));
    let roots = [
        "registry/src/lib.rs",
        "generator/src/lib.rs",
        "generator/src/command/main.rs",
        "tools/check/src/lib.rs",
        "tools/command/src/main.rs",
        "tools/observe/src/lib.rs",
        "tools/profile/src/lib.rs",
        "tools/report/src/lib.rs",
        "tools/semaphore/src/lib.rs",
        "tools/trace/src/lib.rs",
        "xtask/src/lib.rs",
        "xtask/src/main.rs",
        "tests/benches/figures/main.rs",
    ];
    let found: Vec<Uses> = roots
        .map(uses_of)
        .into_iter()
        .chain([support])
        .map(circles)
        .filter(|found| !found.is_empty())
        .collect();
    assert_eq!(found, []);
}

#[test]
fn emitters_cannot_ask_the_model() {
    let uses = uses_of("generator/src/lib.rs");
    let sources_of_facts = |folder: &str| -> BTreeSet<&str> {
        let used =
            uses.iter().filter(|(module, _)| module.starts_with(folder)).flat_map(|(_, used)| used);
        let is_source = |path: &&str| {
            ["crate::input", "crate::names", "crate::selection"].contains(path)
                || [
                    "clbind_registry::Model",
                    "clbind_registry::Overlay",
                    "clbind_registry::Registry",
                ]
                .contains(path)
        };
        used.map(String::as_str).filter(is_source).collect()
    };
    assert_eq!(sources_of_facts("crate::emit"), BTreeSet::new());
    assert!(sources_of_facts("crate::plan").contains("clbind_registry::Model"));
}

/// The words of `source` that reach the overlay or name a command, outside comments.
fn beyond_the_plan(source: TokenStream) -> Vec<String> {
    let is_command = |word: &&str| {
        word.strip_prefix("cl").is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    let found = source.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) if group.stream().to_string().starts_with("doc =") => Vec::new(),
        TokenTree::Group(group) => beyond_the_plan(group.stream()),
        TokenTree::Ident(name) if name == "overlay" || name == "Overlay" => vec![name.to_string()],
        other => {
            let text = other.to_string();
            text.split(|c: char| !c.is_alphanumeric())
                .filter(is_command)
                .map(String::from)
                .collect()
        }
    });
    found.collect()
}

#[test]
fn plans_and_emitters_cannot_reach_the_overlay_and_name_no_command() {
    let planted = r#"/// As `clFlush`.
        fn f() { model.overlay().command("clFinish"); }"#;
    assert_eq!(beyond_the_plan(planted.parse().unwrap()), ["overlay", "clFinish"]);
    let generator = clbind_testkit::snapshot(&clbind_testkit::root().join("generator/src"));
    let walled = generator.iter().filter(|(path, _)| {
        ["plan/", "emit/", "report.rs", "names.rs"].iter().any(|start| path.starts_with(start))
    });
    assert!(walled.clone().count() > 50);
    for (path, bytes) in walled {
        let found = beyond_the_plan(str::from_utf8(bytes).unwrap().parse().unwrap());
        assert_eq!(found, [""; 0], "in {path}");
    }
}
