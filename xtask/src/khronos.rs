//! Unpacks Khronos's ICD loader into `.tools/khronos`. Neither Debian nor conda-forge has it for Linux, and Intel's
//! package for Python does.

use crate::{
    console::complain,
    project::{Project, Result, output},
    tools::{self, PYTHON},
};
use std::{fs, path::Path, process::Command};

const PACKAGE: &str = "intel-opencl-rt==2026.2.1";
const LOADER: &str = "libOpenCL.so.1";

/// Installs it unless it is there. A failure is reported, and its tests are then skipped.
pub fn provide(project: &Project) {
    let folder = tools::folder(project).join("khronos");
    if folder.join(LOADER).exists() || project.search.offline {
        return;
    }
    if let Err(cause) = install(project, &folder) {
        complain!("warning: Khronos's loader is not installed: {cause}");
    }
}

fn install(project: &Project, folder: &Path) -> Result<()> {
    complain!("Installing {LOADER} of {PACKAGE} with pip");
    let package = folder.join("package");
    let mut pip = Command::new(PYTHON.prefix(project).join("bin/python"));
    pip.args(["-m", "pip", "install", "--no-deps", "--ignore-installed", "--prefix"]);
    output(pip.arg(&package).arg(PACKAGE))?;
    fs::rename(package.join("lib").join(LOADER), folder.join(LOADER))?;
    Ok(fs::remove_dir_all(package)?)
}
