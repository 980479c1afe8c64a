//! A new variant of a fact's type stops the build, until the code that acts on such facts handles it.

use clbind_testkit::{cargo, copy_folder, root, run};
use std::{collections::BTreeSet, fs, path::Path};

const FILES: [&str; 4] = ["calling.rs", "effects.rs", "role.rs", "rules.rs"];

/// Copies the facts' files from `folder` of the checkout, adds a variant to each enum that `is_chosen`, and names those.
fn plant(copy: &Path, folder: &str, is_chosen: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let mut planted = BTreeSet::new();
    for file in FILES.map(|file| Path::new(folder).join(file)) {
        let mut text = String::new();
        for line in fs::read_to_string(root().join(&file)).unwrap().lines() {
            text.extend([line, "\n"]);
            let name =
                line.strip_prefix("pub enum ").and_then(|rest| rest.split(['<', ' ']).next());
            if let Some(name) = name.filter(|name| is_chosen(name)) {
                text += &format!("/// New.\nPlanted{name},\n");
                planted.insert(name.to_owned());
            }
        }
        fs::write(copy.join(file), text).unwrap();
    }
    planted
}

/// The enums whose new variant some `match` of `package` does not cover.
fn unhandled(copy: &Path, package: &str) -> BTreeSet<String> {
    let check =
        ["check", "--offline", "--no-default-features", "--message-format=short", "-p", package];
    let errors = run(cargo(copy).args(check)).stderr;
    let missing = errors.lines().filter(|line| line.contains("error[E0004]"));
    let names = missing.flat_map(|line| line.split("::Planted").skip(1));
    names
        .filter_map(|rest| rest.split(|c: char| !c.is_alphabetic()).next())
        .map(String::from)
        .collect()
}

#[test]
fn a_planted_variant_of_each_kind_of_fact_does_not_compile() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path();
    for part in ["generated", "generator", "registry", "stand-ins", "tests", "tools", "xtask"] {
        copy_folder(&root().join(part), &copy.join(part));
    }
    for file in ["Cargo.toml", "Cargo.lock"] {
        fs::copy(root().join(file), copy.join(file)).unwrap();
    }
    let all = plant(copy, "registry/src/facts", |_| true);
    let in_registry = unhandled(copy, "clbind-registry");
    // The generator is compiled only once the registry is.
    plant(copy, "registry/src/facts", |name| !in_registry.contains(name));
    let in_generator = unhandled(copy, "clbind-gen");
    plant(copy, "generated/src/support", |_| true);
    let [in_checker, in_profiler] =
        ["clbind-check", "clbind-profile"].map(|tool| unhandled(copy, tool));
    assert_eq!(Vec::from_iter(&in_checker), ["Blocking", "Demand", "Extent", "Fence"]);
    assert_eq!(Vec::from_iter(&in_profiler), ["Blocking", "Extent"]);
    assert_eq!(&(&in_registry | &in_generator) | &in_checker, all);
}
