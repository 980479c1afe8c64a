//! `cargo xtask update`: moves the pin, unless users would lose a name.

use crate::{Project, Result, output, regen, released};
use clbind_gen::{
    Output,
    registry::{Pin, Source, diff::Diff},
};
use std::{fs, process::Command};

pub fn run(
    project: &Project,
    tag: &str,
    commit: Option<String>,
    sha256: Option<String>,
) -> Result<()> {
    let old_pin = project.pin()?;
    let mut search = project.search.clone();
    search.read_only = true;
    let (old, _) = regen::load(project, old_pin.find(&search)?)?;
    let (pin, registry) = obtain(project, &old_pin, tag, commit, sha256)?;
    let (new, selection) = regen::load(project, registry.clone())?;
    println!("From {} to {tag}\n\n{}", old_pin.tag, Diff::between(old.model(), new.model()));

    let output = clbind_gen::generate(&new, &selection)?;
    let stale = new.model().unmatched(false).map(|entry| format!("{entry}; remove the entry"));
    let untyped_keys = new
        .model()
        .untyped_query_keys()
        .into_iter()
        .filter(|key| old.model().constant(key).is_none());
    let untyped_keys = untyped_keys.map(|key| format!("the query key `{key}` has no result type"));
    let gaps: Vec<String> =
        output.warnings.iter().map(ToString::to_string).chain(untyped_keys).chain(stale).collect();
    match gaps.is_empty() {
        true => println!("The overlay lacks nothing.\n"),
        false => println!("The overlay needs work:\n  {}\n", gaps.join("\n  ")),
    }
    refuse_dropped_names(project, &output)?;

    let old_text = fs::read_to_string(project.pin_file())?;
    fs::write(project.pin_file(), with_pin(&old_text, &pin))?;
    if let Err(error) = regen::write(project, &output, false) {
        fs::write(project.pin_file(), old_text)?;
        return Err(error);
    }
    if let Some(cache) = &project.search.cache {
        fs::write(cache, registry.text())?;
    }
    println!("The pin is now {tag}, with the SHA-256 {}.", pin.sha256);
    Ok(())
}

/// Gets the release from a mirror or its address.
fn obtain(
    project: &Project,
    old: &Pin,
    tag: &str,
    commit: Option<String>,
    sha256: Option<String>,
) -> Result<(Pin, Source)> {
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    if let Some(odd) = [tag].into_iter().chain(commit.as_deref()).find(|text| !is_plain(text)) {
        return Err(format!("`{odd}` is not a tag or a commit").into());
    }
    let mut pin = old.clone();
    pin.tag = tag.to_owned();
    let is_same = tag == old.tag;
    pin.commit = match commit.or(is_same.then(|| old.commit.clone())) {
        Some(commit) => commit,
        None => look_up(project, &pin).unwrap_or_else(|cause| {
            eprintln!("warning: the pin names the tag in the place of its commit, which --commit would give: {cause}");
            tag.to_owned()
        }),
    };
    let registry = match pin.mirror_files(&project.root).into_iter().find(|path| path.is_file()) {
        Some(path) => Source::read(path)?,
        None if project.search.offline => {
            return Err(format!("no mirror has {tag}/cl.xml, and downloading is forbidden").into());
        }
        None => pin.download()?,
    };
    pin.sha256 = sha256
        .map(|hash| hash.to_lowercase())
        .or(is_same.then(|| old.sha256.clone()))
        .unwrap_or_else(|| registry.sha256());
    let registry = pin.verify(registry, &"the file")?;
    Ok((pin, registry))
}

fn look_up(project: &Project, pin: &Pin) -> Result<String> {
    if project.search.offline {
        return Err("the repository cannot be asked offline".into());
    }
    let reference = format!("refs/tags/{}", pin.tag);
    let mut git = Command::new("git");
    git.env("GIT_TERMINAL_PROMPT", "0").args([
        "ls-remote",
        "--",
        &pin.repository,
        &reference,
        &format!("{reference}^{{}}"),
    ]);
    // An annotated tag's commit is on the last line.
    let listing = output(&mut git)?;
    let commit = listing.lines().last().and_then(|line| line.split_whitespace().next());
    Ok(commit.ok_or_else(|| format!("{} has no tag {}", pin.repository, pin.tag))?.to_owned())
}

fn refuse_dropped_names(project: &Project, output: &Output) -> Result<()> {
    let folder = project.root.join(regen::FOLDER);
    let released = released::names(&|path| fs::read_to_string(folder.join(path)).ok())?;
    let kept = released::names(&|path| output.files.get(path).cloned())?;
    let dropped: Vec<&str> = released.difference(&kept).map(String::as_str).collect();
    if dropped.is_empty() {
        return Ok(());
    }
    Err(format!(
        "nothing was changed, because the update would drop these released names:\n  {}\n\
         Keep each in the overlay's [deprecated] table, or make its entry fit; see docs/updating.md.",
        dropped.join("\n  ")
    )
    .into())
}

/// Changes the three values and keeps the rest of the file.
fn with_pin(text: &str, pin: &Pin) -> String {
    let values = [("tag", &pin.tag), ("commit", &pin.commit), ("sha256", &pin.sha256)];
    let line = |line: &str| match values
        .iter()
        .find(|(key, _)| line.split('=').next().map(str::trim) == Some(key))
    {
        Some((key, value)) => format!("{key} = \"{value}\"\n"),
        None => format!("{line}\n"),
    };
    text.lines().map(line).collect()
}
