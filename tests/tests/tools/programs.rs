//! The programs of this folder, with the command and without it.

use clbind_testkit::{Need, Ran, built, installed, pretender, root, run, system};
use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    process::Command,
    sync::{Mutex, PoisonError},
};

pub const DRIVERS: [&str; 2] = ["pocl", "intel"];

/// Runs `compiler` with the Khronos headers and the loader.
pub fn compile_with_opencl(compiler: &mut Command) -> Need<()> {
    compiler.args(["-lOpenCL", "-I"]).arg(installed("pocl/include")?);
    run(compiler.arg("-L").arg(installed("lib")?)).succeeded();
    Ok(())
}

/// It is built once, with debug information.
pub fn program(name: &str) -> Need<PathBuf> {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let folder = root().join("target/tools");
    let mut done = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !done.contains(name) {
        fs::create_dir_all(&folder).unwrap();
        let mut compiler = Command::new(system("cc")?);
        compiler.arg(root().join(format!("tests/tests/tools/{name}.c")));
        compiler.arg("-o").arg(folder.join(name));
        compile_with_opencl(compiler.args(["-g", "-Wall", "-Werror", "-pthread"]))?;
        done.insert(name.to_owned());
    }
    Ok(folder.join(name))
}

pub fn on(driver: &str, mut command: Command) -> Need<Command> {
    command.env("LD_LIBRARY_PATH", installed("lib")?).env_remove("OPENCL_LAYERS");
    command.env("OCL_ICD_VENDORS", installed(&format!("{driver}/etc/OpenCL/vendors"))?);
    Ok(command)
}

/// `clbind ARGUMENTS`, to which the program is still to be added.
pub fn clbind(driver: &str, arguments: &str) -> Need<Command> {
    let mut command = on(driver, Command::new(built("clbind")))?;
    command.args(arguments.split_whitespace());
    Ok(command)
}

/// A case of `NAME.c`, given as `NAME CASE`. With no `arguments` it runs without the command.
pub fn case(driver: &str, arguments: &str, case: &str) -> Need<Command> {
    let (name, rest) = case.split_once(' ').unwrap();
    let mut command = match arguments {
        "" => on(driver, Command::new(program(name)?))?,
        _ => clbind(driver, arguments)?,
    };
    if !arguments.is_empty() {
        command.arg("--").arg(program(name)?);
    }
    command.args(rest.split(' '));
    Ok(command)
}

/// A case of mistakes.c under `clbind check OPTIONS` on PoCL, behind pretend.c.
pub fn checked(options: &str, mistake: &str) -> Need<Ran> {
    let mut command = case("pocl", &format!("check {options}"), &format!("mistakes {mistake}"))?;
    Ok(run(command.env("OPENCL_LAYERS", pretender()?)))
}

/// `FILE:LINE` for the line of `file`, in this folder, that ends with the comment `mark`.
pub fn marked(file: &str, mark: &str) -> String {
    let text = fs::read_to_string(root().join("tests/tests/tools").join(file)).unwrap();
    let has_mark = |line: &str| line.trim_end_matches(" */").ends_with(&format!(" {mark}"));
    format!("{file}:{}", text.lines().position(has_mark).unwrap() + 1)
}
