//! Unpacks Debian's package of Mesa's rusticl into `.tools/rusticl`. The other drivers let a callback query
//! its event, and this one does not.

use crate::{
    console::complain,
    project::{Project, Result, output},
    tools,
};
use std::{fs, path::Path, process::Command};

const PACKAGE: &str = "mesa-opencl-icd";
const DRIVER: &str = "libRusticlOpenCL.so.1";
/// The paths that are compiled into the driver, and that no variable changes: those of the built-in functions and of
/// clang's headers. Each entry has a folder of the package, and a pattern for the path below `/usr`.
const COMPILED_IN: [(&str, &str); 2] =
    [("usr/lib/clc", "lib/clc/"), ("usr/lib/clang", "lib/llvm-[0-9]*/lib/clang/")];

/// Installs it unless it is there. A failure is reported, and its tests are then skipped.
pub fn provide(project: &Project) {
    let folder = tools::folder(project).join("rusticl");
    let icd = fs::read_to_string(folder.join("vendors/rusticl.icd"));
    if icd.is_ok_and(|path| Path::new(&path).starts_with(&folder)) || project.search.offline {
        return;
    }
    if let Err(cause) = install(&folder) {
        complain!("warning: Debian's {PACKAGE} is not installed: {cause}");
    }
}

/// Downloads and unpacks the package. apt gets its own lists and only downloads, so this needs no root and changes
/// nothing on the system.
fn install(folder: &Path) -> Result<()> {
    _ = fs::remove_dir_all(folder);
    let (apt, tree) = (folder.join("apt"), folder.join("tree"));
    let run_apt = |arguments: &[&str]| {
        let mut command = Command::new("apt-get");
        command.arg(format!("-oDir::State::Lists={}", apt.join("lists").display()));
        command.arg(format!("-oDir::Cache={}", apt.display()));
        output(command.args(["-oDebug::NoLocking=1", "--yes"]).args(arguments))
    };
    run_apt(&["--version"])?;
    complain!("Installing {PACKAGE} from Debian");
    fs::create_dir_all(apt.join("lists/partial"))?;
    fs::create_dir_all(apt.join("archives/partial"))?;
    run_apt(&["update"])?;
    run_apt(&["install", "--download-only", "--reinstall", "--no-install-recommends", PACKAGE])?;
    for entry in fs::read_dir(apt.join("archives"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "deb") {
            output(Command::new("dpkg").arg("--extract").arg(path).arg(&tree))?;
        }
    }
    fs::remove_dir_all(apt)?;
    let mut candidates =
        fs::read_dir(tree.join("usr/lib"))?.flatten().map(|entry| entry.path().join(DRIVER));
    let driver = candidates.find(|path| path.exists()).ok_or("it has no rusticl")?;
    // apt has left out what the system has.
    for (_, path) in COMPILED_IN.into_iter().filter(|(folder, _)| tree.join(folder).exists()) {
        look_below_working_folder(&driver, path)?;
    }
    fs::create_dir(folder.join("vendors"))?;
    Ok(fs::write(folder.join("vendors/rusticl.icd"), driver.as_os_str().as_encoded_bytes())?)
}

/// Patches a path in the driver's binary to be relative to the working folder. Its length stays the same.
fn look_below_working_folder(driver: &Path, pattern: &str) -> Result<()> {
    let script = format!(r"s|/usr/\({pattern}\)|usr//\1|g");
    let mut sed = Command::new("sed");
    sed.env("LC_ALL", "C").args(["--in-place", "--follow-symlinks", &script]);
    output(sed.arg(driver)).map(drop)
}
