//! `cargo xtask regen`.

use crate::{
    console::{complain, say},
    project::{Project, Result},
};
use clbind_gen::{
    Changes, Input, Output, Selection,
    registry::{Overlay, Source},
};

pub const FOLDER: &str = "generated";

/// Reads the checkout's overlay from disk, so that an edit counts without a rebuild.
pub fn load(project: &Project, registry: Source) -> Result<(Input, Selection)> {
    let selection = Selection::read(&project.root.join("xtask").join("selection.toml"))?;
    let overlay = Overlay::read_folder(&project.root.join("registry").join("overlay"))?;
    Ok((Input::with_overlay(registry, overlay, &selection)?, selection))
}

pub fn run(project: &Project) -> Result<()> {
    write(project, &generate(project)?)
}

pub fn check(project: &Project) -> Result<()> {
    let output = generate(project)?;
    let (changes, foreign) = compare(project, &output)?;
    if !changes.is_empty() || !foreign.is_empty() {
        return Err(format!(
            "{FOLDER}/ is not up to date:\n{changes}{foreign}Run `cargo xtask regen`."
        )
        .into());
    }
    write(project, &output)
}

fn generate(project: &Project) -> Result<Output> {
    let pin = project.pin()?;
    let (input, selection) = load(project, pin.find(&project.search)?)?;
    let output = clbind_gen::generate(&input.strict(true).tagged(&pin.tag), &selection)?;
    output.warnings.iter().for_each(|warning| complain!("warning: {warning}"));
    say!("cl.xml {}: {}", pin.tag, output.summary);
    Ok(output)
}

/// What would change, and a line for each file among the sources that was not generated.
fn compare<'a>(project: &Project, output: &'a Output) -> Result<(Changes<'a>, String)> {
    let mut changes = output.compare(&project.root.join(FOLDER))?;
    let line = |path| format!("  {FOLDER}/{path} was not generated; delete it or move it\n");
    let foreign = changes.sweep("src")?.iter().map(line).collect();
    Ok((changes, foreign))
}

pub fn write(project: &Project, output: &Output) -> Result<()> {
    let (changes, foreign) = compare(project, output)?;
    changes.apply()?;
    foreign.lines().for_each(|line| complain!("{line}"));
    match changes.counts() {
        (0, 0) => say!("{FOLDER}/ is up to date: {} files", output.files.len()),
        (written, removed) => say!("{FOLDER}/: {written} files written, {removed} removed"),
    }
    Ok(())
}
