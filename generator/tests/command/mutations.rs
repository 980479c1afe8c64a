//! A small registry and its overlay with words changed at random: the result is output or a message.

use crate::scratch::{Scratch, need};
use clbind_gen::{
    Input, Output, Selection,
    registry::{Overlay, Result, Source, diff::Diff},
};

const XML: &str = include_str!("sample.xml");
const OVERLAY: &str = include_str!("sample.toml");

fn generate(xml: &str, toml: &str) -> Result<Output> {
    let (mut selection, mut overlay) = (Selection::default(), Overlay::default());
    selection.all = true;
    overlay.extend(&Source::new("sample.toml", toml))?;
    let input = Input::with_overlay(Source::new("sample.xml", xml), overlay, &selection)?;
    _ = Diff::between(input.model(), input.model());
    clbind_gen::generate(&input, &selection)
}

#[test]
fn no_change_causes_a_panic() {
    assert_eq!(generate(XML, OVERLAY).unwrap().summary.wrapped, 2);
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = [XML, OVERLAY].into_iter().flat_map(|text| text.split(|c| !is_word(c)));
    let words: Vec<&str> = words
        .chain(["_", "self", "Self", "1e500", "99999999999", "SIZE_MAX", "float"])
        .filter(|word| !word.is_empty())
        .collect();
    let (mut random, mut generated) = (fastrand::Rng::with_seed(1), 0);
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
        generated +=
            usize::from(outcome.unwrap_or_else(|_| panic!("with `{new}` for `{old}`")).is_ok());
    }
    assert!((100..1400).contains(&generated), "{generated}");
}

#[test]
fn odd_types_and_names_give_code_that_compiles() {
    let scratch = need!(Scratch::new());
    let chain = "speed | ".repeat(400) + "speed";
    for (old, new) in [
        (">int32_t<", ">uint32_t<"),
        ("&amp; CL_FAN_MASK", "&amp; 99999999999"),
        ("cl_fan_info", "Kind"),
        ("&amp; CL_FAN_MASK", &format!("| {chain}")),
    ] {
        let output = generate(&XML.replace(old, new), &OVERLAY.replace(old, new)).unwrap();
        output.compare(&scratch.path("odd")).unwrap().apply().unwrap();
        scratch.cargo("odd", "check").succeeded();
    }
}
