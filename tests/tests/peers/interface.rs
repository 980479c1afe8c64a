//! Every public name with its type and its features, and every value, on both sides.

use crate::published::{Project, Side, dependency, package, source};
use clbind_testkit::{Need, declarations, need, root, run, stand_in};
use std::{collections::BTreeSet, fs, path::Path, process::Command};

/// Names for one type.
const SAME: [(&str, &str); 10] = [
    ("::std::os::raw::c_uchar", " u8"),
    ("libc::size_t", "usize"),
    ("libc::intptr_t", "isize"),
    ("libc::c_int", "i32"),
    ("libc::c_uchar", "u8"),
    ("::core::ffi::c_uchar", " u8"),
    ("c_uchar", "u8"),
    ("libc::c_", "c_"),
    ("::Option", "Option"),
    // Signatures have the alias, of whose two targets a listing shows the first.
    ("*const crate::_cl_image_desc_anon_union", "*const crate::_cl_image_desc"),
];

const LOADER: &str = " [feature = \"loader\"]";
const NO_LOADER: &str = " [not (feature = \"loader\")]";
const STATIC: &str = " [feature = \"static\"]";

/// A line is `PATH: FACT [CONDITION]...`, so equal lines hold under every set of features.
fn listing(folder: &Path) -> BTreeSet<String> {
    let lines = xtask::interface::list(&|path| fs::read_to_string(folder.join(path)).ok()).unwrap();
    let lengths: Vec<(String, String)> = lines
        .iter()
        .filter_map(|line| {
            line.split_once(": const usize = ").or(line.split_once(": const libc::size_t = "))
        })
        .map(|(name, value)| (format!("; crate::{name}]"), format!("; {value}]")))
        .collect();
    let plain = |line: &String| {
        let same = SAME.iter().filter(|_| !line.contains(": use ")).copied();
        let pairs = same.chain(lengths.iter().map(|(name, value)| (&**name, &**value)));
        let line = pairs.fold(line.clone(), |line, (from, to)| line.replace(from, to));
        // Values are compared by a program; a foreign function is unsafe without saying so.
        let line =
            if line.contains(": const ") { line.split(" = ").next().unwrap() } else { &line };
        line.replace(": extern \"system\" fn", ": unsafe extern \"system\" fn")
    };
    lines.iter().map(plain).collect()
}

/// What a program prints of each constant, macro and layout that the original has.
fn values(name: &str, side: Side, original: &BTreeSet<String>) -> Need<BTreeSet<String>> {
    let mut main = format!(
        "use {}::*;\nfn main() {{ let all: &[(&str, i128)] = &[\n",
        package(name).replace('-', "_")
    );
    for (path, fact) in original
        .iter()
        .filter(|line| !line.ends_with(']') || line.contains("#[repr"))
        .filter_map(|line| line.split_once(": "))
    {
        let expressions = match fact {
            _ if fact.starts_with("const fn") && fact.contains(',') => {
                vec![format!("{path}(3, 1, 4)")]
            }
            _ if fact.starts_with("const fn") => vec![format!("{path}(0x7EDC_BA98)")],
            _ if fact.starts_with("const ") => vec![path.to_owned()],
            _ if fact.contains("struct {") || fact.contains("union {") => {
                ["size_of", "align_of"].map(|of| format!("{of}::<{path}>()")).into()
            }
            _ => continue,
        };
        for expression in &expressions {
            main += &format!("({expression:?}, {expression} as i128),\n");
        }
    }
    main += "]; all.iter().for_each(|(name, value)| println!(\"{name} = {value}\")) }";
    // The original cl-sys does not compile without its defaults.
    let features: &[&str] = if name == "cl-sys" { &["default"] } else { &[] };
    let title = format!("values-{name}");
    let project = Project::program(&title, side, name, &dependency(name, features), &main)?;
    let ran = run(&mut Command::new(project.build())).succeeded();
    assert_eq!(project.is_patched(name), side == Side::StandIn);
    Ok(ran.stdout.lines().map(str::to_owned).collect())
}

fn compare(name: &str, least_names: usize, least_values: usize) {
    let (mut original, mut ours) = (listing(&need!(source(name))), listing(&need!(stand_in(name))));
    ours.extend(listing(&need!(declarations(name))));
    // The program below reaches the inner crate's names through the outer one.
    ours.retain(|line| !line.contains("declarations"));
    // The comparison is of the crates that link, and 0.2 always has the inner crate's `static`.
    let always: &[&str] =
        if name == "opencl-sys@0.2" { &[NO_LOADER, STATIC] } else { &[NO_LOADER] };
    let plain =
        |line| always.iter().fold(line, |line: String, condition| line.replace(condition, ""));
    let mut ours: BTreeSet<String> = ours
        .into_iter()
        .filter(|line| !line.contains(LOADER) && (always.len() == 1 || line != "static: feature"))
        .map(plain)
        .collect();
    let printed = [Side::Original, Side::StandIn].map(|side| values(name, side, &original));
    assert!(original.len() > least_names, "{}", original.len());
    for (lines, printed) in [&mut original, &mut ours].into_iter().zip(printed) {
        let printed = need!(printed);
        assert!(printed.len() > least_values, "{}", printed.len());
        lines.extend(printed);
    }
    let lost = xtask::interface::breaks(&original, &ours).into_iter();
    let new = ours.difference(&original).filter(|line| !xtask::interface::is_order(line));
    let found: BTreeSet<String> =
        lost.map(|line| format!("- {line}")).chain(new.map(|line| format!("+ {line}"))).collect();

    let file =
        fs::read_to_string(root().join(format!("tests/tests/peers/{name}.differences"))).unwrap();
    for paragraph in file.replace("\r\n", "\n").split("\n\n") {
        assert!(paragraph.starts_with("# "), "no explanation for:\n{paragraph}");
    }
    let listed: BTreeSet<String> =
        file.lines().filter(|line| line.starts_with(['-', '+'])).map(str::to_owned).collect();
    let lines = |one: &BTreeSet<String>, other| {
        one.difference(other).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    assert!(
        found == listed,
        "not listed:\n{}\nlisted, but not so:\n{}",
        lines(&found, &listed),
        lines(&listed, &found)
    );

    let manual = fs::read_to_string(root().join("docs/stand-ins.md")).unwrap();
    for line in found.iter().filter(|line| line.starts_with('-') && !line.contains(": ")) {
        let corrected = line[2..].split([' ', '(']).next().unwrap();
        assert!(manual.contains(&format!("`{corrected}`")), "the manual does not list {corrected}");
    }
}

#[test]
fn opencl_sys_differs_only_as_listed() {
    compare("opencl-sys", 2100, 1150);
}

#[test]
fn opencl_sys_0_2_differs_only_as_listed() {
    compare("opencl-sys@0.2", 1500, 1000);
}

#[test]
fn cl_sys_differs_only_as_listed() {
    compare("cl-sys", 690, 450);
}
