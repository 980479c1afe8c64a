//! The project's tasks.

mod bench;
mod regen;
mod released;
mod test;
mod tools;
mod update;

use clbind_gen::registry::{Pin, Search, Source};
use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask TASK [--offline] [--root CHECKOUT]

  regen [--check]         Write generated/, or only report what differs
  update TAG [--commit COMMIT] [--sha256 HASH]
                          Move the pin to another release of cl.xml and regenerate
  test [-- ARGS]          Install drivers and tools into .tools/, then run `cargo test ARGS`
  example NAME [-- ARGS]  Run an example on those drivers
  bench [-- GROUP]        Measure each figure beside its peer: builds, generation or calls";

/// The checkout that a task works in.
struct Project {
    root: PathBuf,
    search: Search,
}

impl Project {
    fn pin_file(&self) -> PathBuf {
        self.root.join("registry").join("pin.toml")
    }

    fn pin(&self) -> Result<Pin> {
        Ok(Source::read(self.pin_file())?.parse_toml()?)
    }

    fn cargo(&self) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&self.root);
        if self.search.offline {
            cargo.env("CARGO_NET_OFFLINE", "true");
        }
        cargo
    }
}

/// Runs a command that prints for itself.
fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.status().map_err(|error| format!("cannot run {program}: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("{program} failed ({status})").into()),
    }
}

/// Runs a command and returns what it prints.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => {
            Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim())
                .into())
        }
    }
}

struct Arguments(Vec<String>);

impl Arguments {
    fn flag(&mut self, name: &str) -> bool {
        let position = self.0.iter().position(|argument| argument == name);
        position.map(|position| self.0.remove(position)).is_some()
    }

    /// An option without its value stays behind, and so leads to the usage.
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
    let check = arguments.flag("--check");
    search.read_only = check;
    let (commit, sha256) = (arguments.value("--commit"), arguments.value("--sha256"));
    let project = Project { root, search };
    match arguments.0.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["regen"] => regen::run(&project, check),
        ["update", tag] if !check => update::run(&project, tag, commit, sha256),
        ["test"] => test::run(&project, &passed_on),
        ["example", name] => test::example(&project, name, &passed_on),
        ["bench"] => bench::run(&project, &passed_on),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => Err(format!("no such task\n\n{USAGE}").into()),
    }
}

fn main() -> ExitCode {
    match dispatch() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
