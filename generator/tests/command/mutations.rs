//! A small registry with its overlay, and a profile, with words changed at random: the result is a message, or output that compiles.

use crate::scratch::*;
use clbind_gen::{
    Input, Output, Profile, Selection,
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

/// Replaces one word of some texts with another, in all its places or in a few.
struct Mutator<'a> {
    words: Vec<&'a str>,
    random: fastrand::Rng,
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl<'a> Mutator<'a> {
    fn new(texts: &[&'a str]) -> Self {
        let words = texts.iter().flat_map(|text| text.split(|c| !is_word(c)));
        let seed = std::env::var("CLBIND_SEED").map_or(1, |seed| seed.parse().unwrap());
        let random = fastrand::Rng::with_seed(seed);
        Self { words: words.filter(|word| !word.is_empty()).collect(), random }
    }

    /// The texts with a change, and what the change is.
    fn mutate<const N: usize>(&mut self, texts: [&str; N]) -> ([String; N], String) {
        let [old, new] = [(); 2].map(|()| *self.random.choice(&self.words).unwrap());
        let share = self.random.choice([0.2, 1.]).unwrap();
        let mut changed = |piece: &str| match piece.strip_prefix(old) {
            Some(rest) if !rest.starts_with(is_word) && self.random.f32() < share => {
                format!("{new}{rest}")
            }
            _ => piece.to_owned(),
        };
        let texts =
            texts.map(|text| text.split_inclusive(|c| !is_word(c)).map(&mut changed).collect());
        (texts, format!("`{new}` for `{old}`"))
    }
}

#[test]
fn no_change_causes_a_panic_or_output_that_does_not_compile() {
    assert_eq!(generate(XML, OVERLAY).unwrap().summary.wrapped, 2);
    let odd_words = "_ self Self 1e500 99999999999 SIZE_MAX float type type_ long";
    let (mut mutator, mut outputs) = (Mutator::new(&[XML, OVERLAY, odd_words]), BTreeMap::new());
    for _ in 0..700 {
        let ([xml, toml], change) = mutator.mutate([XML, OVERLAY]);
        let outcome = std::panic::catch_unwind(|| generate(&xml, &toml));
        if let Ok(output) = outcome.unwrap_or_else(|_| panic!("with {change}")) {
            outputs.insert(output.files, change);
        }
    }
    assert!((50..650).contains(&outputs.len()), "{}", outputs.len());
    compile_together(outputs);
}

/// Each output is a module of one crate.
fn compile_together(outputs: impl IntoIterator<Item = (BTreeMap<String, String>, String)>) {
    let (scratch, mut modules) = (Scratch::small(), String::new());
    for (number, (files, change)) in outputs.into_iter().enumerate() {
        println!("case{number}: {change}");
        for (path, text) in &files {
            scratch.write(&format!("all/src/case{number}/{path}"), text);
        }
        modules += &format!("pub mod case{number};\n");
    }
    scratch.write("all/src/lib.rs", &modules);
    scratch.write_manifest("all", "mutants", BYTEMUCK);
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
        let output = generate(&XML.replace(old, new), &OVERLAY.replace(old, new)).unwrap();
        (output.files, new.to_owned())
    }));
}

#[test]
fn no_change_of_a_profile_causes_a_panic_or_a_crate_that_does_not_compile() {
    const RENAMED: [&str; 9] = [
        "cl_int",
        "cl_uint",
        "cl_float",
        "cl_float4",
        "cl_mem",
        "cl_image_format",
        "CL_TRUE",
        "CL_VERSION_MAJOR_BITS",
        "clFinish",
    ];
    let scratch = need!(Scratch::new());
    let input = scratch.input();
    // Two crates of one workspace cannot link the same library.
    let profile = edited(include_str!("format_1/profile.toml"), "links = \"OpenCL\"\n", "");
    let odd_words = "status function result destination lookup api servers ENTRY support root context major \
        cl_int cl_mem cl_float4 c_void c_int u32 void self Self _ 01 distinct Aligned16 Option Copy libc alloc f x raw ".repeat(8);
    let (mut mutator, mut crates) = (Mutator::new(&[&profile, &odd_words]), Vec::new());
    let wanted = std::env::var("CLBIND_CRATES").map_or(24, |count| count.parse().unwrap());
    let mut refusals = 0;
    while crates.len() < wanted {
        let (text, change) = if mutator.random.bool() {
            let ([text], change) = mutator.mutate([&profile]);
            (text, change)
        } else {
            let item = mutator.random.choice(RENAMED).unwrap();
            let line = format!("{item} = '{}'", mutator.random.choice(&mutator.words).unwrap());
            (edited(&profile, "[names]", &format!("[names]\n{line}")), line)
        };
        let name = format!("case{}", crates.len());
        // The generator cannot know what libc has.
        if text == profile || !text.contains("\"fan-sys\"") || !text.contains("[\"size_t\"]") {
            continue;
        }
        println!("{name}: {change}");
        scratch.write("mine.toml", &text.replace("fan-sys", &name));
        let found = Profile::find(&scratch.path("mine.toml"));
        match found.and_then(|profile| clbind_gen::stand_in(&input, &profile)) {
            Ok(output) => {
                output.compare(&scratch.path(&name)).unwrap().apply().unwrap();
                crates.push(name);
            }
            Err(error) => {
                let place =
                    error.to_string().split_once("mine.toml:").map(|(_, rest)| rest.to_owned());
                assert!(place.is_some_and(|line| line.starts_with(char::is_numeric)), "{error}");
                refusals += 1;
            }
        }
    }
    assert!(refusals > 20, "{refusals}");
    let members = format!("members = {crates:?}\ndefault-members = {crates:?}");
    scratch.write("Cargo.toml", &format!("[workspace]\nresolver = '3'\n{members}"));
    for features in ["--no-default-features", "--all-features"] {
        scratch.cargo("", &format!("check --keep-going {features}")).succeeded();
    }
}
