//! Embeds every file of `overlay/`, so that a new one needs no Rust.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=overlay");
    let mut names = Vec::new();
    for entry in fs::read_dir("overlay")? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| {
        (name.ends_with(".toml") || name.ends_with(".xml")) && !name.starts_with('.')
    });
    names.sort();
    let entries: String = names
        .iter()
        .map(|name| {
            format!(
                "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/overlay/\", {name:?}))),\n"
            )
        })
        .collect();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("overlay.rs"), format!("&[{entries}]"))
}
