//! `cargo xtask released`: checks that each crate still offers everything in the listing of its released interface.

use crate::{
    console::say,
    project::{Project, Result},
    regen,
};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};
use xtask::interface;

/// The listing of a crate's interface, with one fact to a line.
pub type Lines = BTreeSet<String>;

pub const BINDINGS: &str = "clbind";
/// Each crate's name, its folder, and the starts of the paths that its manual does not show. Those are not recorded.
const CRATES: [(&str, &str, &[&str]); 2] = [
    (
        BINDINGS,
        regen::FOLDER,
        &["(private)", "layer::__export", "layer::description", "owned::diagnosis", "owned::icd"],
    ),
    (
        "clbind-gen",
        "generator",
        &[
            "Changes::sweep",
            "Input::strict",
            "Input::tagged",
            "Input::with_overlay",
            "KernelModule::is_written",
            "Profile::builtin_names",
        ],
    ),
];

pub fn file(project: &Project, name: &str) -> PathBuf {
    project.root.join("xtask/released").join(format!("{name}.txt"))
}

/// What the crate in `folder` offers today.
pub fn offered(folder: &Path) -> Result<Lines> {
    interface::list(&|path| fs::read_to_string(folder.join(path)).ok())
        .map_err(|cause| format!("{}: {cause}", folder.display()).into())
}

pub fn read(path: &Path) -> Result<Lines> {
    let source = clbind_gen::registry::Source::read(path)?;
    let lines = source.text().trim_start_matches('\u{feff}').lines();
    Ok(lines.filter(|line| !line.is_empty()).map(str::to_owned).collect())
}

pub fn text(lines: &Lines) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

/// The new lines about the same item as `lost`.
pub fn successors<'a>(
    lost: &str,
    before: &'a Lines,
    now: &'a Lines,
) -> impl Iterator<Item = &'a String> {
    interface::about_same_item(lost, now).filter(|line| !before.contains(*line))
}

/// Each lost line, with what stands in its place.
pub fn report<'a>(
    lost: impl IntoIterator<Item = &'a String>,
    before: &Lines,
    now: &Lines,
) -> String {
    let describe = |line: &String| {
        let changed: String =
            successors(line, before, now).map(|new| format!("     now {new}\n")).collect();
        format!("    lost {line}\n{changed}")
    };
    lost.into_iter().map(describe).collect()
}

pub fn check(project: &Project) -> Result<()> {
    listings(project, read).map(drop)
}

/// Adds to each listing what its crate has gained since the last release.
pub fn record(project: &Project) -> Result<()> {
    let read = |path: &Path| if path.exists() { read(path) } else { Ok(Lines::new()) };
    for (path, lines) in listings(project, read)? {
        fs::create_dir_all(project.root.join("xtask/released"))?;
        fs::write(path, text(&lines))?;
    }
    Ok(())
}

/// The path and the new lines of each crate's listing. It is an error if a crate breaks a line of the old listing,
/// which `read` gives.
fn listings(
    project: &Project,
    read: impl Fn(&Path) -> Result<Lines>,
) -> Result<Vec<(PathBuf, Lines)>> {
    let (mut breaks, mut listings) = (String::new(), Vec::new());
    for (name, folder, unshown) in CRATES {
        let (path, mut now) = (file(project, name), offered(&project.root.join(folder))?);
        let before = read(&path)?;
        let lost = report(interface::breaks(&before, &now), &before, &now);
        now.retain(|line| before.contains(line) || !unshown.iter().any(|it| line.starts_with(it)));
        match lost.as_str() {
            "" => say!(
                "{name}: all {} released lines hold, and {} are new",
                before.len(),
                now.difference(&before).count()
            ),
            lost => breaks += &format!("  {name}\n{lost}"),
        }
        listings.push((path, now));
    }
    if !breaks.is_empty() {
        return Err(format!(
            "the released interface is broken:\n{breaks}Keep each, unless users gain from \
            the change; see docs/updating.md."
        )
        .into());
    }
    Ok(listings)
}
