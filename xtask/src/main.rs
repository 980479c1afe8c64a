//! `cargo xtask`: the project's maintenance tasks. This file reads the command line and starts one.

#![warn(clippy::print_stderr, clippy::print_stdout)]

mod bench;
mod console;
mod cross;
mod install;
mod khronos;
mod parallel_tests;
mod project;
mod prove;
mod reference;
mod regen;
mod released;
mod rusticl;
mod test;
mod tools;
mod update;

use clbind_gen::registry::Search;
use console::{complain, say};
use project::{Project, Result};
use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

const USAGE: &str = "\
Usage: cargo xtask TASK [--offline] [--root CHECKOUT]

  install --prefix DIR    Install the command `clbind` as DIR/bin/clbind, with its layers
  regen [--check]         Write generated/ and stand-ins/, or only report what differs
  update TAG [--commit COMMIT] [--sha256 HASH] [--accept NAME]...
                          Move the pin to another release of cl.xml and regenerate
  released [--record]     Check the crates against xtask/released/, or add to it what they have gained
  test [-- ARGS]          Install drivers and tools into .tools/, then run `cargo test ARGS`
  test --quick [-- ARGS]  Install only the drivers, and test generating, the wrappers and the drivers
  prove [-- ARGS]         Install pyopencl, OpenCV and clpeak, and run them under the command `clbind`
  cross TARGET [-- ARGS]  Run the driver tests as `i686` Linux, or as `windows` under Wine
  example NAME [-- ARGS]  Run an example on those drivers
  bench [-- GROUP]        Measure each figure beside its peer: one group of docs/figures.md, or all";

const TASKS: [&str; 10] = [
    "install", "regen", "update", "released", "test", "prove", "cross", "example", "bench", "help",
];

/// The command-line arguments that nothing has taken yet.
struct Arguments(Vec<String>);

impl Arguments {
    /// Takes the task's name. Options may stand before it.
    fn task(&mut self) -> String {
        let is_task = |argument: &String| TASKS.contains(&argument.as_str());
        self.0.iter().position(is_task).map(|position| self.0.remove(position)).unwrap_or_default()
    }

    fn flag(&mut self, name: &str) -> bool {
        let position = self.0.iter().position(|argument| argument == name);
        position.map(|position| self.0.remove(position)).is_some()
    }

    /// Takes an option and its value. One without a value is left, so that the usage is printed.
    fn value(&mut self, name: &str) -> Option<String> {
        let position = self.0.windows(2).position(|pair| pair[0] == name)?;
        self.0.drain(position..position + 2).next_back()
    }
}

fn dispatch() -> Result<()> {
    let mut all = env::args().skip(1);
    let mut arguments = Arguments(all.by_ref().take_while(|argument| argument != "--").collect());
    let passed_on: Vec<String> = all.collect();
    // Cargo sets the variable at run time too, which stays right when a checkout is moved or copied.
    let manifest =
        env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    let root = arguments
        .value("--root")
        .map_or_else(|| manifest.parent().unwrap_or(Path::new("..")).to_owned(), PathBuf::from);
    let root = std::path::absolute(root)?;
    let mut search = Search::new(Some(&root));
    search.offline |= arguments.flag("--offline");
    // Each task takes its own options, so that another's is left over and refused.
    let task = arguments.task();
    let check = task == "regen" && arguments.flag("--check");
    let record = task == "released" && arguments.flag("--record");
    let quick = task == "test" && arguments.flag("--quick");
    let prefix = (task == "install").then(|| arguments.value("--prefix")).flatten();
    let update = (task == "update").then(|| update::Options {
        commit: arguments.value("--commit"),
        sha256: arguments.value("--sha256"),
        accepted: std::iter::from_fn(|| arguments.value("--accept")).collect(),
    });
    search.read_only = check;
    let project = Project { root, search };
    let rest: Vec<&str> = arguments.0.iter().map(String::as_str).collect();
    match (task.as_str(), &rest[..], &passed_on[..]) {
        ("install", [], []) if let Some(prefix) = &prefix => {
            install::run(&project, Path::new(prefix))
        }
        ("regen", [], []) if check => regen::check(&project),
        ("regen", [], []) => regen::run(&project),
        ("update", [tag], []) => update::run(&project, tag, update.unwrap_or_default()),
        ("released", [], []) if record => released::record(&project),
        ("released", [], []) => released::check(&project),
        ("test", [], _) if quick => test::quick(&project, &passed_on),
        ("test", [], _) => test::run(&project, &passed_on),
        ("prove", [], _) => prove::run(&project, &passed_on),
        ("cross", [target], _) => cross::run(&project, target, &passed_on),
        ("example", [name], _) => test::example(&project, name, &passed_on),
        ("bench", [], _) => bench::run(&project, &passed_on),
        ("help", [], _) | (_, ["--help" | "-h"], _) => {
            say!("{USAGE}");
            Ok(())
        }
        _ => {
            let given = env::args().skip(1).collect::<Vec<_>>().join(" ");
            Err(format!("no such task: `{given}`\n\n{USAGE}").into())
        }
    }
}

fn main() -> ExitCode {
    match dispatch() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            complain!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
