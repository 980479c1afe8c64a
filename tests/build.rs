//! Lists clbind's query keys, so that tests cover them all without naming each.

use std::{collections::BTreeMap, env, fs, io, path::Path};

const SOURCES: &str = "../generated/src";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={SOURCES}");
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("keys.rs"), keys()?)
}

/// For each kind of object a macro, `DeviceInfo!(visit)`, that calls `visit!(key, "path")` for each key.
fn keys() -> io::Result<String> {
    let mut files =
        vec![("core_api".to_owned(), fs::read_to_string(format!("{SOURCES}/core_api/info.rs"))?)];
    for entry in fs::read_dir(SOURCES)? {
        let path = entry?.path();
        if let Some(module) = path.file_stem().filter(|_| path.is_file()) {
            files.push((module.to_string_lossy().into_owned(), fs::read_to_string(&path)?));
        }
    }
    files.sort();
    let mut objects: BTreeMap<String, String> = BTreeMap::new();
    for (module, text) in files {
        let compact: String = text.split_whitespace().collect();
        for (name, object) in compact.split("pubconst").skip(1).filter_map(key_and_object) {
            *objects.entry(object.to_owned()).or_default() +=
                &format!("$visit!(clbind::{module}::info::{name}, \"{module}::{name}\");\n");
        }
    }
    let define = |(object, visits): (&String, &String)| {
        format!("#[macro_export] macro_rules! {object} {{ ($visit:ident) => {{ {visits} }} }}\n")
    };
    Ok(objects.iter().map(define).collect())
}

/// Splits `Name:Key<query::Object,..`.
fn key_and_object(constant: &str) -> Option<(&str, &str)> {
    let (name, ty) = constant.split_once(':')?;
    Some((name, ty.strip_prefix("Key<query::")?.split_once(',')?.0))
}
