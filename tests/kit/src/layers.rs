//! The layers that tests run programs under.

use crate::{Need, Ran, built, c_library, run};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

pub fn tracer() -> PathBuf {
    built("libclbind_trace.so")
}

/// The emulation of `cl_khr_semaphore`.
pub fn semaphore_layer() -> PathBuf {
    built("libclbind_semaphore_layer.so")
}

/// The layer of pretend.c, which makes a driver look like another. Each test program builds it once.
pub fn pretender() -> Need<PathBuf> {
    static BUILT: OnceLock<Need<PathBuf>> = OnceLock::new();
    let build = || {
        let library = env::current_exe().unwrap().with_extension("pretend.so");
        run(&mut c_library("tests/tests/tools/pretend.c", &library)?).succeeded();
        Ok(library)
    };
    BUILT.get_or_init(build).clone()
}

/// The last of `layers` is nearest to the program.
pub fn under<'a>(command: &'a mut Command, layers: &[&Path]) -> &'a mut Command {
    command.env("OPENCL_LAYERS", env::join_paths(layers).unwrap())
}

/// Runs a program under `layers`, of which one is the tracer, and returns the log too.
pub fn run_traced(command: &mut Command, layers: &[&Path]) -> (Ran, String) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let ran = run(under(command, layers).env("CLBIND_TRACE", log.path()));
    (ran, fs::read_to_string(log).unwrap())
}
