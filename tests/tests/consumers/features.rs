//! The crate's features.

use clbind_testkit::{cargo, need, program, root, run, system};
use clbind_tests::json_lines;
use std::process::Command;

#[test]
fn each_feature_builds_alone_without_warnings() {
    let manifest = std::fs::read_to_string(root().join("generated/Cargo.toml")).unwrap();
    let table = manifest.split_once("[features]").unwrap().1;
    let features: Vec<&str> =
        table.lines().filter_map(|line| Some(line.split_once(" = ")?.0)).collect();
    assert!(features.len() >= 146 + 6, "{features:?}");
    // An extension without functions needs no further support code, so those are built together.
    let has_only_constants = |feature: &&str| {
        let module = std::fs::read_to_string(root().join(format!("generated/src/{feature}.rs")));
        let stands_alone = table.replace('\r', "").contains(&format!("\n{feature} = []"));
        stands_alone
            && module.is_ok_and(|text| {
                text.contains("pub const NAME") && !text.contains("struct Functions")
            })
    };
    let (plain, others): (Vec<&str>, Vec<_>) = features.into_iter().partition(has_only_constants);
    let together = plain.join(",");
    for feature in others.into_iter().chain([&together, ""]) {
        println!("{feature}");
        let mut check = cargo(root());
        // A folder of its own, because this takes long and would hold up the other tests.
        check.env("CARGO_TARGET_DIR", root().join("target/features"));
        check.args(["check", "--package", "clbind"]);
        run(check.args(["--no-default-features", "--features", feature])).succeeded();
    }
}

/// One function without `#[inline]` would bring the code of all that it calls and drops, and slow every build.
#[test]
fn a_build_with_owned_compiles_none_of_its_functions_in_advance() {
    let project = program("in_advance", &["owned"], "fn main() {}");
    let built = run(cargo(project.path()).args(["build", "--message-format=json"])).succeeded();
    let messages = json_lines(&built.stdout);
    let library = messages.iter().find(|message| message["target"]["name"] == "clbind").unwrap();
    let mut list = Command::new(need!(system("nm")));
    list.args(["--demangle", "--defined-only"]).arg(library["filenames"][0].as_str().unwrap());
    let symbols = run(&mut list).succeeded().stdout;
    let is_function = |line: &&str| line.contains(" T ") && !line.contains("assert_");
    let own = symbols.lines().filter(|line| line.contains("owned::"));
    assert!(own.clone().any(|line| line.ends_with("WAITERS")), "{symbols}");
    assert_eq!(Vec::from_iter(own.filter(is_function)), [""; 0]);
}
