//! What all the tests share: where their tools are, and how they say that one is missing.

mod layers;
mod packages;
mod stand_ins;
mod texts;

pub use layers::{pretender, run_traced, semaphore_layer, tracer, under};
pub use packages::{cargo, clbind_dependency, manifest, package, program, scratch_target};
pub use stand_ins::{checked_in, declarations, loading_stand_in, stand_in};
pub use texts::{CodeBlock, code_blocks, commands_up_to, first_code_block, generated_sources};

use clbind_registry::{Pin, Search};
use std::{
    collections::BTreeMap,
    env,
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::Once,
};

/// Something that a test needs, or how to get it.
pub type Need<T> = Result<T, String>;

pub const INSTALL: &str = "`cargo xtask test` gets it, with micromamba, mamba or conda";

/// Unwraps a [`Need`], or reports the test as skipped and leaves it. With `CI=true` that fails.
#[macro_export]
macro_rules! need {
    ($need:expr) => {
        match $need {
            Ok(found) => found,
            Err(reason) => {
                $crate::report_skip(&reason);
                assert!(!$crate::is_ci(), "CI must run every test: {reason}");
                return;
            }
        }
    };
}

pub fn is_ci() -> bool {
    env::var("CI").is_ok_and(|value| value == "true")
}

pub fn report_skip(reason: &str) {
    let line = format!("{}: {reason}\n", std::thread::current().name().unwrap_or("?"));
    // Not `eprintln!`, which the harness swallows when a test passes.
    io::stderr().write_all(format!("SKIPPED {line}").as_bytes()).unwrap();
    if let Some(log) = env::var_os("CLBIND_SKIPS") {
        OpenOptions::new().append(true).open(log).unwrap().write_all(line.as_bytes()).unwrap();
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// A path below the folder that `cargo xtask test` installs into.
pub fn installed(path: &str) -> Need<PathBuf> {
    let found = root().join(".tools").join(path);
    found.exists().then_some(found).ok_or_else(|| format!("there is no .tools/{path}; {INSTALL}"))
}

/// A program on the search path.
pub fn system(program: &str) -> Need<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&folders).map(|folder| folder.join(&name));
    candidates.find(|path| path.is_file()).ok_or_else(|| {
        format!("there is no {program}; install it with the system's package manager")
    })
}

/// The command that builds a driver or a layer in C, on the Khronos headers. `source` starts from the root.
pub fn c_library(source: &str, library: &Path) -> Need<Command> {
    let mut compiler = Command::new(system("cc")?);
    compiler.args(["-shared", "-fPIC", "-w", "-Wl,-Bsymbolic"]);
    compiler.arg("-I").arg(installed("pocl/include")?);
    compiler.arg("-o").arg(library).arg(root().join(source));
    Ok(compiler)
}

/// Makes `command` use Mesa's rusticl and no other driver. It comes from Debian, so on another system, in CI too, its
/// tests are skipped by name and its double has to do.
pub fn on_rusticl(command: &mut Command) -> Option<&mut Command> {
    let Ok(vendors) = installed("rusticl/vendors") else {
        report_skip("on rusticl; `cargo xtask test` gets it on Debian");
        return None;
    };
    let driver = PathBuf::from(fs::read_to_string(vendors.join("rusticl.icd")).unwrap());
    let before = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let libraries = env::split_paths(&before).chain([driver.parent().unwrap().to_owned()]);
    command.env("LD_LIBRARY_PATH", env::join_paths(libraries).unwrap());
    // It finds its built-in functions below the working folder.
    command.current_dir(vendors.with_file_name("tree"));
    Some(command.env("OCL_ICD_VENDORS", &vendors).env("RUSTICL_ENABLE", "llvmpipe"))
}

/// This test program under valgrind, which looks for leaks too, but passes over the bytes that a closure leaves after a
/// failed call.
pub fn under_valgrind(flags: &[&str]) -> Need<Command> {
    let suppressions = root().join("tests/tests/closures.supp");
    let mut valgrind = Command::new(system("valgrind")?);
    valgrind.arg("--leak-check=full").arg(format!("--suppressions={}", suppressions.display()));
    valgrind.args(flags).arg(env::current_exe().unwrap()).env("RUST_BACKTRACE", "0");
    Ok(valgrind)
}

pub fn clang() -> Need<PathBuf> {
    installed("clang/bin/clang-19").or_else(|reason| system("clang").map_err(|_| reason))
}

/// The pinned cl.xml. Tests never download.
pub fn pinned_registry() -> Need<PathBuf> {
    let pin = Pin::builtin().unwrap();
    let search = Search::new(Some(root()));
    let mut candidates =
        search.named.into_iter().chain(search.cache).chain(pin.mirror_files(root()));
    let is_pinned = |path: &PathBuf| {
        clbind_registry::Source::read(path).is_ok_and(|source| source.sha256() == pin.sha256)
    };
    candidates.find(is_pinned).ok_or_else(|| {
        format!("there is no cl.xml {}; set CL_XML, or let `cargo xtask test` get it", pin.tag)
    })
}

/// A release of cl.xml by its tag.
pub fn registry(tag: &str) -> Need<PathBuf> {
    let mut pin = Pin::builtin().unwrap();
    if pin.tag == tag {
        return pinned_registry();
    }
    pin.tag = tag.to_owned();
    let mut candidates =
        installed(&format!("registry/{tag}/cl.xml")).into_iter().chain(pin.mirror_files(root()));
    candidates
        .find(|path| path.is_file())
        .ok_or_else(|| format!("there is no cl.xml {tag}; `cargo xtask test` gets it"))
}

/// What a command printed, and whether it succeeded.
pub struct Ran {
    pub success: bool,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.success, "the command failed:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks for a failure, and no panic, whose message has all of `parts`.
    #[track_caller]
    pub fn failed_with(self, parts: &[&str]) -> Self {
        let has_failed = self.code.is_some_and(|code| code != 0);
        assert!(has_failed, "no failure:\n{}\n{}", self.stdout, self.stderr);
        assert!(!self.stderr.contains("panicked at"), "{}", self.stderr);
        assert_mentions(&self.stderr, parts);
        self
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

pub fn run(command: &mut Command) -> Ran {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ran {
        success: status.success(),
        code: status.code(),
        stdout: text(&stdout),
        stderr: text(&stderr),
    }
}

/// The exit code of a command whose standard output and error are pipes that nobody reads.
pub fn status_without_readers(command: &mut Command) -> Option<i32> {
    let closed = || io::pipe().unwrap().1;
    command.stdout(closed()).stderr(closed()).status().unwrap().code()
}

/// A program, an example or a library of this workspace, by its path below `target/debug`.
pub fn built(path: &str) -> PathBuf {
    static BUILD: Once = Once::new();
    BUILD.call_once(|| {
        // With the examples and this profile, cargo finds all that `cargo test` has built.
        let arguments = ["build", "--profile", "test", "--lib", "--bins", "--examples"];
        run(Command::new(env!("CARGO")).current_dir(root()).args(arguments)).succeeded();
    });
    env::current_exe().unwrap().ancestors().nth(3).unwrap().join("debug").join(path)
}

/// In a test's own program, it says that the test is to do its work and not to start another.
pub const CHILD: &str = "CLBIND_CHILD";

/// Whether this process was started by [`child`].
pub fn is_child() -> bool {
    env::var_os(CHILD).is_some()
}

/// This test again, in a process of its own.
pub fn child() -> Command {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]).env(CHILD, "1");
    child
}

/// Writes files below `folder`.
pub fn write_files(folder: &Path, files: &[(&str, &str)]) {
    for (path, text) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// Every file below `folder` with its bytes, by its relative path.
pub fn snapshot(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.exists() {
            let name = path.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

pub fn copy_folder(from: &Path, to: &Path) {
    for (path, bytes) in snapshot(from) {
        fs::create_dir_all(to.join(&path).parent().unwrap()).unwrap();
        fs::write(to.join(path), bytes).unwrap();
    }
}

/// Replaces the first `old` in `text`, which must have one.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is not there to be replaced");
    text.replacen(old, new, 1)
}
