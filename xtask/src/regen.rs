//! `cargo xtask regen`: generates `generated/` and `stand-ins/` again, or checks that they are up to date.

use crate::{
    console::{complain, say},
    project::{Project, Result},
    reference,
};
use clbind_gen::{
    Changes, Input, Output, Profile, Selection,
    registry::{Overlay, Source},
};

pub const FOLDER: &str = "generated";
const STAND_INS: &str = "stand-ins";
const REFERENCE: &str = "tools/command/generated";

/// The generated files that are checked in: the crate `clbind`, and the stand-ins.
pub struct Outputs {
    pub bindings: Output,
    pub stand_ins: Output,
    /// The text of `clbind explain`.
    reference: Output,
}

impl Outputs {
    pub fn new(input: &Input, selection: &Selection) -> Result<Self> {
        let profiles = Profile::builtin_names().map(|name| Profile::find(name.as_ref()));
        let profiles = profiles.collect::<std::result::Result<Vec<_>, _>>()?;
        let bindings = clbind_gen::generate(input, selection)?;
        let mut stand_ins = clbind_gen::stand_ins(input, &profiles)?;
        stand_ins.warnings.retain(|warning| !bindings.warnings.contains(warning));
        let mut reference = stand_ins.clone();
        reference.files = [("reference.txt".to_owned(), reference::text(input.model()))].into();
        reference.warnings.clear();
        Ok(Self { bindings, stand_ins, reference })
    }

    fn by_folder(&self) -> [(&'static str, &Output); 3] {
        [(FOLDER, &self.bindings), (STAND_INS, &self.stand_ins), (REFERENCE, &self.reference)]
    }
}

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
    let (outputs, mut stale) = (generate(project)?, String::new());
    for (folder, output) in outputs.by_folder() {
        let (changes, foreign) = compare(project, folder, output)?;
        if !changes.is_empty() || !foreign.is_empty() {
            stale += &format!("{folder}/ is not up to date:\n{changes}{foreign}");
        }
    }
    match stale.is_empty() {
        true => write(project, &outputs),
        false => Err((stale + "Run `cargo xtask regen`.").into()),
    }
}

fn generate(project: &Project) -> Result<Outputs> {
    let pin = project.pin()?;
    let (input, selection) = load(project, pin.find(&project.search)?)?;
    let outputs = Outputs::new(&input.strict(true).tagged(&pin.tag), &selection)?;
    let warnings = outputs.by_folder().into_iter().flat_map(|(_, output)| &output.warnings);
    warnings.for_each(|warning| complain!("warning: {warning}"));
    say!("cl.xml {}: {}", pin.tag, outputs.bindings.summary);
    Ok(outputs)
}

/// What would change, and a line for each file among the sources that was not generated.
fn compare<'a>(
    project: &Project,
    folder: &str,
    output: &'a Output,
) -> Result<(Changes<'a>, String)> {
    let (mut changes, mut foreign) = (output.compare(&project.root.join(folder))?, String::new());
    let roots = output.files.keys().filter_map(|path| path.strip_suffix("/lib.rs"));
    for sources in roots {
        let line = |path| format!("  {folder}/{path} was not generated; delete it or move it\n");
        foreign.extend(changes.sweep(sources)?.iter().map(line));
    }
    Ok((changes, foreign))
}

/// Writes both folders. Nothing is written if a file that was not generated is in the way in either.
pub fn write(project: &Project, outputs: &Outputs) -> Result<()> {
    let compared = |(folder, output)| Ok((folder, output, compare(project, folder, output)?));
    let all: Result<Vec<_>> = outputs.by_folder().into_iter().map(compared).collect();
    for (folder, output, (changes, foreign)) in all? {
        changes.apply()?;
        foreign.lines().for_each(|line| complain!("{line}"));
        match changes.counts() {
            (0, 0) => say!("{folder}/ is up to date: {} files", output.files.len()),
            (written, removed) => say!("{folder}/: {written} files written, {removed} removed"),
        }
    }
    Ok(())
}
