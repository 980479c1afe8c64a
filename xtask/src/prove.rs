//! `cargo xtask prove`: runs pyopencl, OpenCV and clpeak under the command `clbind`, to test it on programs that we did
//! not write.

use crate::{
    install,
    project::{self, Project, Result, output},
    tools::{self, Tool},
};
use std::process::Command;

/// The test program, which `cargo xtask test` leaves out.
pub const PROGRAM: &str = "outside";
const OUTSIDE: Tool =
    Tool("outside", &["pyopencl=2026.1.3", "clpeak=1.1.2", "mako", "pip", "pytest"]);
/// The package that the OpenCV project itself publishes.
const OPENCV: &str = "opencv-python-headless==5.1.0.95";

pub fn run(project: &Project, arguments: &[String]) -> Result<()> {
    OUTSIDE.install(project)?;
    let prefix = OUTSIDE.prefix(project);
    output(Command::new(prefix.join("bin/python")).args(["-m", "pip", "install", OPENCV]))?;
    install::run(project, &prefix)?;
    let mut cargo = tools::cargo_on_drivers(project)?;
    cargo.args(["test", "--package=clbind-tests", "--test", PROGRAM, "--", "--nocapture"]);
    project::run(cargo.args(arguments))
}
