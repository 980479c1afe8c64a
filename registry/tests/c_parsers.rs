//! Seeded property tests of the C parsers, with clang as the judge.

use clbind_registry::c::{Declaration, Expr, Primitive, Scope, Value};
use clbind_testkit::{clang, need, run};
use fastrand::Rng;
use std::{fs, path::Path, process::Command};

fn assert_compiles(clang: &Path, source: &str) {
    let folder = tempfile::tempdir().unwrap();
    let source = format!("#include <stddef.h>\n#include <stdint.h>\n{source}");
    fs::write(folder.path().join("check.c"), source).unwrap();
    let mut clang = Command::new(clang);
    clang.current_dir(&folder).args(["--target=x86_64-unknown-linux-gnu", "-ffreestanding"]);
    run(clang.args(["-fwrapv", "-fsyntax-only", "-w", "check.c"])).succeeded();
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// A scope for expressions that has C's built-in types, 64-bit pointers and no constants.
struct Primitives;

impl Scope for Primitives {
    fn pointer_bits(&self) -> u32 {
        64
    }

    fn constant(&self, _: &str) -> Option<Value> {
        None
    }

    fn primitive(&self, name: &str) -> Option<Primitive> {
        Primitive::named(name)
    }
}

fn parse(text: &str) -> Result<Expr, String> {
    Expr::parse(text, &|name| Primitive::named(name).is_some())
}

fn expression(random: &mut Rng, depth: u32) -> String {
    let operand = |random: &mut Rng| expression(random, depth - 1);
    match if depth == 0 { 0 } else { random.u32(..9) } {
        0 | 1 => {
            let value = [
                random.u64(..9),
                random.u64(..70),
                1 << random.u32(..64),
                u64::MAX >> random.u32(..64),
            ][random.usize(..4)];
            let digits = [format!("{value}"), format!("{value:#X}"), format!("0{value:o}")];
            digits[random.usize(..3)].clone() + pick(random, &["", "", "", "u", "LL", "ULL", "l"])
        }
        2 if depth == 1 => {
            pick(random, &["1.5", "2.5e-3", "0.1f", "3.f", ".25", "1e10F"]).to_owned()
        }
        2 => format!("({})", operand(random)),
        3 => format!("{} {}", pick(random, &["-", "+", "~"]), operand(random)),
        4 => {
            let types = [
                "int8_t",
                "uint8_t",
                "short",
                "unsigned int",
                "int",
                "int64_t",
                "uint64_t",
                "size_t",
                "intptr_t",
                "float",
                "double",
            ];
            format!("({}){}", pick(random, &types), operand(random))
        }
        _ => {
            let left = operand(random);
            let operator = pick(random, &["|", "^", "&", "<<", ">>", "+", "-", "*", "/", "%"]);
            let right = operand(random);
            format!("{left} {operator} {right}")
        }
    }
}

#[test]
fn expressions_have_the_value_and_type_that_c_gives_them() {
    let (clang, mut random, mut source) = (need!(clang()), Rng::with_seed(1), String::new());
    for _ in 0..5000 {
        let text = expression(&mut random, 4);
        let Ok(parsed) = parse(&text) else { continue };
        let reparsed = parse(&parsed.to_string());
        assert_eq!(reparsed.as_ref(), Ok(&parsed), "{text} is printed as another expression");
        let (expected, size, signed) = match parsed.evaluate(&Primitives) {
            Ok(Value::Int { value, bits, signed }) => {
                (format!("(__typeof__({text})){}ULL", value as u64), bits / 8, signed)
            }
            Ok(Value::Float(value)) if value.is_finite() => (format!("{value:e}f"), 4, true),
            Ok(Value::Double(value)) if value.is_finite() => (format!("{value:e}"), 8, true),
            _ => continue,
        };
        let has_sign = format!("((__typeof__({text}))-1 < 0) == {}", u8::from(signed));
        let agrees = format!("({text}) == {expected} && sizeof({text}) == {size} && {has_sign}");
        // Real numbers are no part of an integer constant expression; clang 14 folds them only here.
        source += &format!("_Static_assert(__builtin_constant_p(0) ? {agrees} : 0, \"\");\n");
    }
    let count = source.lines().count();
    assert!(count > 2500, "only {count} expressions have a value");
    assert_compiles(&clang, &source);
}

#[test]
fn casts_at_the_edges_of_the_real_types() {
    let value = |text| parse(text).unwrap().evaluate(&Primitives);
    assert!(value("(short)1e10").is_err() && value("(int)(0.0 / 0.0)").is_err());
    assert_eq!(value("(float)0x1000001000000001"), Ok(Value::Float(1.152_921_6e18)));
}

/// A declaration of `name`, built from the inside out.
fn declaration(random: &mut Rng, name: &str, depth: u32) -> String {
    let (mut text, mut is_pointer, mut is_function) = (name.to_owned(), false, false);
    let mut can_be_void = false;
    for _ in 0..random.u32(..4) {
        let inner = if is_pointer { format!("({text})") } else { text.clone() };
        let step = if is_function { 0 } else { random.u32(..4) };
        (is_pointer, is_function, can_be_void) =
            (step < 2 || (step == 3 && !is_pointer), step == 3 && is_pointer, step != 2);
        text = match step {
            2 => format!("{inner}[{}]", random.u32(1..9)),
            _ if is_function => {
                let count = if depth == 0 { 0 } else { random.usize(..3) };
                let params: Vec<String> = (0..count)
                    .map(|at| declaration(random, &format!("p{at}"), depth - 1))
                    .collect();
                let list = if params.is_empty() { "void".into() } else { params.join(", ") };
                format!("{inner}({list})")
            }
            // The model keeps `const` only where a pointer points to it.
            _ if text.starts_with('*') => format!("*{} {text}", pick(random, &["", " const"])),
            _ => format!("*{text}"),
        };
    }
    let types = [
        "void",
        "int",
        "unsigned int",
        "unsigned char",
        "char",
        "size_t",
        "uint64_t",
        "unsigned",
        "float",
        "short",
    ];
    let base = pick(random, &types[usize::from(!can_be_void)..]);
    match random.u32(..4) {
        0 if is_pointer => format!("const {base} {text}"),
        1 if is_pointer => format!("{base} const {text}"),
        _ => format!("{base} {text}"),
    }
}

#[test]
fn declarators_have_the_type_that_c_gives_them() {
    let (clang, mut random, mut source) = (need!(clang()), Rng::with_seed(2), String::new());
    for number in 0..3000 {
        let text = declaration(&mut random, &format!("given{number}"), 2);
        let parsed = Declaration::parse(&text).unwrap_or_else(|cause| panic!("{text}: {cause}"));
        assert_eq!(parsed.name, format!("given{number}"));
        let printed = parsed.ty.declare(&format!("parsed{number}"));
        assert_eq!(Declaration::parse(&printed).unwrap().ty, parsed.ty, "{text}");
        let same = format!("__builtin_types_compatible_p(given{number}, parsed{number})");
        source += &format!("typedef {text}; typedef {printed}; _Static_assert({same}, \"\");\n");
    }
    assert_compiles(&clang, &source);
}

#[test]
fn any_tokens_are_parsed_or_refused_without_a_panic() {
    let mut random = Rng::with_seed(3);
    let tokens: Vec<&str> = "( ) ( ) [ ] * , - ~ << / % int void const unsigned struct x 0 1 64 0x 1e 1.f 18446744073709551615u é \\ # /* ;".split(' ').collect();
    let mut accepted = 0;
    for _ in 0..50_000 {
        let text = (0..random.usize(..8))
            .map(|_| pick(&mut random, &tokens))
            .collect::<Vec<_>>()
            .join(pick(&mut random, &["", " "]));
        accepted += usize::from(Declaration::parse(&text).is_ok());
        accepted +=
            usize::from(parse(&text).and_then(|parsed| parsed.evaluate(&Primitives)).is_ok());
    }
    assert!((100..25_000).contains(&accepted), "{accepted}");
}
