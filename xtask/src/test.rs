//! `cargo xtask test` and `cargo xtask example`: install the drivers and tools, and then run cargo with them.

use crate::{
    console::{complain, say},
    khronos, parallel_tests,
    project::{self, Project, Result},
    rusticl, tools,
};
use std::{collections::BTreeSet, fs, process::Command};

/// The older releases that the generator is tested on: tag, commit and SHA-256.
const OLDER_RELEASES: [[&str; 3]; 2] = [
    [
        "v3.0.14",
        "8a5ddd4101834b5e376d286fd1a8c02d5c235e7a",
        "fd2fd3a759b82dd59fb2914c1516070c5bc7bd10cd5c710a2dc3daf0e269ebfc",
    ],
    [
        "v3.0.19",
        "85da0d12c298ffa9eefd2adb1864f2c8193cbe3e",
        "eb5178c428da9e77ede6350bc74ab302890a8e321a44cd84dbf54ea16bdd6946",
    ],
];

/// The test programs of a quick run.
const QUICK: [&str; 9] = [
    "allocations",
    "command",
    "drivers",
    "everyday",
    "groups",
    "meanings",
    "objects",
    "owned",
    "recorded",
];
/// The tests in them that take long, or need more than the drivers.
const NOT_QUICK: [&str; 17] = [
    "a_module_has_it",
    "any_subset",
    "ctypes",
    "export::",
    "from_v3_0_14",
    "installing::",
    "kills::",
    "typed_kernels::",
    "memcheck::",
    "mutations::",
    "older_release",
    "ordinary_c::",
    "random::",
    "releases::",
    "selections::every_",
    "valgrind",
    "vendoring::",
];

pub fn run(project: &Project, arguments: &[String]) -> Result<()> {
    fetch_registries(project, &OLDER_RELEASES)?;
    tools::CLANG.provide(project);
    tools::PYTHON.provide(project);
    khronos::provide(project);
    tools::OLDEST_RUST.provide(project);
    tools::REAL_KERNELS.iter().for_each(|tool| tool.provide(project));
    on_drivers(project, arguments)
}

pub fn quick(project: &Project, arguments: &[String]) -> Result<()> {
    fetch_registries(project, &[])?;
    let programs = QUICK.iter().map(|name| format!("--test={name}"));
    let separator = (!arguments.iter().any(|argument| argument == "--")).then(|| "--".to_owned());
    let skipped = NOT_QUICK.iter().map(|name| format!("--skip={name}"));
    let all = programs.chain(arguments.iter().cloned()).chain(separator).chain(skipped);
    on_drivers(project, &Vec::from_iter(all))?;
    say!("These were the quick tests; `cargo xtask test` runs all.");
    Ok(())
}

/// Runs `cargo test` on the pinned drivers, and lists the tests that said they were skipped.
fn on_drivers(project: &Project, arguments: &[String]) -> Result<()> {
    rusticl::provide(project);
    let skips = tools::folder(project).join("skipped.txt");
    fs::create_dir_all(tools::folder(project))?;
    fs::write(&skips, "")?;
    let cargo_test = |arguments: &[String]| -> Result<Command> {
        let mut cargo = tools::cargo_on_drivers(project)?;
        // Cargo refuses a flag that is given twice.
        let given: Vec<&String> =
            arguments.iter().take_while(|argument| *argument != "--").collect();
        let defaults = ["--workspace", "--no-fail-fast"].into_iter();
        cargo.arg("test").args(defaults.filter(|flag| given.iter().all(|own| own != flag)));
        cargo.args(arguments).env("CLBIND_SKIPS", &skips);
        Ok(cargo)
    };
    let outcome = match arguments {
        [] => parallel_tests::run(project, cargo_test),
        _ => project::run(&mut cargo_test(arguments)?),
    };
    let skipped = fs::read_to_string(&skips)?;
    let skipped: BTreeSet<&str> = skipped.lines().collect();
    say!("Skipped tests: {}", skipped.len());
    skipped.iter().for_each(|line| say!("  {line}"));
    outcome
}

pub fn example(project: &Project, name: &str, arguments: &[String]) -> Result<()> {
    let mut cargo = tools::cargo_on_drivers(project)?;
    cargo.args(["run", "--quiet", "--package", "clbind-tests", "--example", name, "--"]);
    project::run(cargo.args(arguments))
}

/// Gets the pinned cl.xml and the `older` releases. A failure is only a warning here; the tests that need the file
/// report it too.
fn fetch_registries(project: &Project, older: &[[&str; 3]]) -> Result<()> {
    let pinned = project.pin()?;
    let mut wanted = vec![(pinned.clone(), project.search.clone())];
    for &[tag, commit, sha256] in older {
        let (mut pin, mut search) = (pinned.clone(), project.search.clone());
        (pin.tag, pin.commit, pin.sha256) = (tag.into(), commit.into(), sha256.into());
        (search.named, search.cache) =
            (None, Some(tools::folder(project).join("registry").join(tag).join("cl.xml")));
        wanted.push((pin, search));
    }
    for error in wanted.iter().filter_map(|(pin, search)| pin.find(search).err()) {
        complain!("warning: {error}");
    }
    Ok(())
}
