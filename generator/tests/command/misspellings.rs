//! Each field of the overlay that names something, with a misspelt name in it.

use crate::scratch::*;
use clbind_gen::{
    Input, Selection,
    registry::{Overlay, Source},
};
use std::collections::{BTreeMap, BTreeSet};
use toml::{Table, Value};

/// The first is what drivers list, which the registry need not have. The second declares a name.
const FREE: [&str; 2] = ["extensions.*.advertised_as", "types.KEY"];

/// One name in the overlay, and an overlay with only its entry, in which it is misspelt.
struct Case {
    field: String,
    name: String,
    entry: Value,
}

fn misspelt(name: &str) -> String {
    let (head, tail) = name.split_at(name.len() / 2 + 1);
    format!("{head}q{tail}")
}

/// Whether the keys of the table at `path` are the user's, and no fields of the format.
fn has_own_keys(path: &[&str]) -> bool {
    match path {
        ["exported" | "statuses"] => false,
        [_] | ["queries" | "properties" | "statuses", _] => true,
        _ => matches!(path, [.., "params" | "forms" | "counts" | "constructors"] | ["counts", _]),
    }
}

/// A case for each key and each string in `value` that is one of `names`.
fn cases(value: &Value, path: &[&str], names: &BTreeSet<&str>) -> Vec<Case> {
    let case =
        |path: &[&str], name: &str, entry| Case { field: path.join("."), name: name.into(), entry };
    let mut found = Vec::new();
    match value {
        Value::String(name) if names.contains(&**name) => {
            found.push(case(path, name, misspelt(name).into()))
        }
        Value::Array(all) => {
            for (at, value) in all.iter().enumerate() {
                found.extend(cases(value, path, names).into_iter().map(|case| {
                    let mut all = all.clone();
                    all[at] = case.entry;
                    Case { entry: all.into(), ..case }
                }));
            }
        }
        Value::Table(table) => {
            for (key, value) in table {
                let with = |own_key: String, value: Value| {
                    let mut others = if path.len() < 2 { Table::new() } else { table.clone() };
                    others.remove(key);
                    others.insert(own_key, value);
                    Value::Table(others)
                };
                if has_own_keys(path) && names.contains(&**key) {
                    let entry = with(misspelt(key), value.clone());
                    found.push(case(&[path, &["KEY"]].concat(), key, entry));
                }
                let role = value.get("role").and_then(Value::as_str);
                let step = if has_own_keys(path) { role.unwrap_or("*") } else { key };
                for case in cases(value, &[path, &[step]].concat(), names) {
                    found.push(Case { entry: with(key.clone(), case.entry), ..case });
                }
            }
        }
        _ => {}
    }
    found
}

#[test]
fn each_field_that_names_something_is_checked_and_gets_a_suggestion() {
    let xml = std::fs::read_to_string(need!(pinned_registry())).unwrap();
    let after =
        |start, end| xml.split(start).skip(1).filter_map(move |rest| rest.split(end).next());
    let overlays = snapshot(&root().join("registry/overlay")).into_iter();
    let overlays: Vec<Value> = overlays
        .filter(|(path, _)| path.ends_with(".toml"))
        .map(|(_, bytes)| Value::Table(toml::from_slice(&bytes).unwrap()))
        .collect();
    // C's own types are not among what is suggested.
    let names: BTreeSet<&str> = after("name=\"", '"')
        .chain(after("<name>", '<'))
        .filter(|name| name.len() > 4 && !name.ends_with("_t") && !name.starts_with("unsigned"))
        .collect();
    let mut by_field = BTreeMap::new();
    for case in overlays.iter().flat_map(|file| cases(file, &[], &names)) {
        by_field.entry(case.field.clone()).or_insert(case);
    }
    by_field.retain(|field, _| !field.ends_with(".role"));
    assert!(by_field.len() > 60, "{}", by_field.len());

    let (builtin, mut selection) = (Overlay::builtin().unwrap(), Selection::default());
    selection.all = true;
    let is_unnoticed = |Case { name, entry, field }: &&Case| {
        let mut overlay = builtin.clone();
        let outcome = overlay
            .extend(&Source::new("mine.toml", toml::to_string(entry).unwrap()))
            .and_then(|()| Input::with_overlay(Source::new("cl.xml", &xml), overlay, &selection))
            .and_then(|input| clbind_gen::generate(&input.strict(true), &selection));
        let message = outcome.err().map(|error| error.to_string()).unwrap_or_default();
        println!("{field}: {message}");
        !(message.starts_with("mine.toml:") && message.contains(&format!("did you mean `{name}`?")))
    };
    let unnoticed = by_field.values().filter(is_unnoticed).map(|case| &case.field);
    assert_eq!(Vec::from_iter(unnoticed), FREE);
}
