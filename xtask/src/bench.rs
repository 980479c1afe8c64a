//! `cargo xtask bench`: installs the peers and runs tests/benches/figures.

use crate::{
    install,
    project::{self, Project, Result},
    tools,
};

const BINDGEN: &str = "bindgen-cli@0.73.2";

pub fn run(project: &Project, groups: &[String]) -> Result<()> {
    project.pin()?.find(&project.search)?;
    tools::CLANG.provide(project);
    let bindgen = tools::folder(project).join("bindgen");
    project::run(
        project.cargo().args(["install", "--quiet", "--locked", BINDGEN, "--root"]).arg(bindgen),
    )?;
    install::run(project, &tools::folder(project).join("command"))?;
    let mut cargo = tools::cargo_on_drivers(project)?;
    cargo.args(["bench", "--quiet", "--package", "clbind-tests", "--bench", "figures", "--"]);
    project::run(cargo.args(groups))
}
