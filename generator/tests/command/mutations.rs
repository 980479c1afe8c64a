//! A small registry and its overlay with words changed at random: the result is a message, or output that compiles.

use crate::scratch::{BYTEMUCK, Scratch};
use clbind_gen::{
    Input, Output, Selection,
    registry::{Overlay, Result, Source, diff::Diff},
};
use std::collections::BTreeMap;

const XML: &str = include_str!("sample.xml");
const OVERLAY: &str = include_str!("sample.toml");

fn generate(xml: &str, toml: &str) -> Result<Output> {
    let (mut selection, mut overlay) = (Selection::default(), Overlay::default());
    (selection.all, selection.module) = (true, true);
    overlay.extend(&Source::new("sample.toml", toml))?;
    let input = Input::with_overlay(Source::new("sample.xml", xml), overlay, &selection)?;
    _ = Diff::between(input.model(), input.model());
    clbind_gen::generate(&input, &selection)
}

#[test]
fn no_change_causes_a_panic_or_output_that_does_not_compile() {
    assert_eq!(generate(XML, OVERLAY).unwrap().summary.wrapped, 2);
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = [XML, OVERLAY].into_iter().flat_map(|text| text.split(|c| !is_word(c)));
    let words: Vec<&str> = words
        .chain([
            "_",
            "self",
            "Self",
            "1e500",
            "99999999999",
            "SIZE_MAX",
            "float",
            "type",
            "type_",
            "long",
        ])
        .filter(|word| !word.is_empty())
        .collect();
    let seed = std::env::var("CLBIND_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (mut random, mut outputs) = (fastrand::Rng::with_seed(seed), BTreeMap::new());
    for _ in 0..1500 {
        let (old, new) = (random.choice(&words).unwrap(), random.choice(&words).unwrap());
        let share = random.choice([0.2, 1.]).unwrap();
        let [xml, toml] = [XML, OVERLAY].map(|text| {
            let pieces =
                text.split_inclusive(|c| !is_word(c)).map(|piece| match piece.strip_prefix(old) {
                    Some(rest) if !rest.starts_with(is_word) && random.f32() < share => {
                        format!("{new}{rest}")
                    }
                    _ => piece.to_owned(),
                });
            pieces.collect::<String>()
        });
        let outcome = std::panic::catch_unwind(|| generate(&xml, &toml));
        if let Ok(output) = outcome.unwrap_or_else(|_| panic!("with `{new}` for `{old}`")) {
            outputs.insert(output.files, format!("`{new}` for `{old}`"));
        }
    }
    assert!((100..1400).contains(&outputs.len()), "{}", outputs.len());
    compile_together(outputs);
}

/// Each output is a module of one crate.
fn compile_together(outputs: impl IntoIterator<Item = (BTreeMap<String, String>, String)>) {
    let (scratch, mut modules) = (Scratch::small(), String::new());
    for (number, (files, change)) in outputs.into_iter().enumerate() {
        println!("case{number}: {change}");
        files
            .iter()
            .for_each(|(path, text)| scratch.write(&format!("all/src/case{number}/{path}"), text));
        modules += &format!("pub mod case{number};\n");
    }
    scratch.write("all/src/lib.rs", &modules);
    scratch.write("all/Cargo.toml", &clbind_testkit::manifest("mutants", BYTEMUCK));
    // Some of rustc's errors, such as on overflow, come only when it builds.
    scratch.cargo("all", "build").succeeded();
}

#[test]
fn odd_types_and_names_give_code_that_compiles() {
    let chain = "speed | ".repeat(400) + "speed";
    let changes = [
        (">int32_t<", ">uint32_t<"),
        ("&amp; CL_FAN_MASK", "&amp; 99999999999"),
        ("cl_fan_info", "Kind"),
        ("&amp; CL_FAN_MASK", &format!("| {chain}")),
        ("&lt;&lt; 4", "&lt;&lt; 40"),
        ("/ 2", "/ 0"),
        ("(3 - 1)", "(1 - 3)"),
        ("right", "Left"),
        ("(right)", "1"),
    ];
    compile_together(changes.map(|(old, new)| {
        (
            generate(&XML.replace(old, new), &OVERLAY.replace(old, new)).unwrap().files,
            new.to_owned(),
        )
    }));
}
