//! `cargo xtask update`: moves the pin to another release of cl.xml and regenerates, unless that would break users.

use crate::{
    console::{complain, say},
    project::{Project, Result, output},
    regen, released,
};
use clbind_gen::{
    Output,
    registry::{Pin, Source, diff::Diff},
};
use std::{fs, path::PathBuf, process::Command};
use xtask::interface;

/// The one constant that may change without `--accept`, since an extension's revision follows the registry.
const ALWAYS_ACCEPTED: &str = "REVISION";

/// The options of `cargo xtask update`.
#[derive(Default)]
pub struct Options {
    pub commit: Option<String>,
    pub sha256: Option<String>,
    /// The items whose change the user has judged to be a correction.
    pub accepted: Vec<String>,
}

pub fn run(project: &Project, tag: &str, options: Options) -> Result<()> {
    let Options { commit, sha256, accepted } = options;
    let old_pin = project.pin()?;
    let mut search = project.search.clone();
    search.read_only = true;
    let (old, _) = regen::load(project, old_pin.find(&search)?)?;
    let (pin, registry) = obtain(project, &old_pin, tag, commit, sha256)?;
    let (new, selection) = regen::load(project, registry.clone())?;
    say!("From {} to {tag}\n\n{}", old_pin.tag, Diff::between(old.model(), new.model()));

    let new = new.tagged(tag);
    let outputs = regen::Outputs::new(&new, &selection)?;
    let output = &outputs.bindings;
    let stale = new.model().all_unmatched().map(|entry| format!("{entry}; remove the entry"));
    let is_new = |key: &&str| old.model().constant(key).is_none();
    let untyped_keys = new.model().untyped_query_keys().into_iter().filter(is_new);
    let untyped_keys = untyped_keys.map(|key| format!("the query key `{key}` has no result type"));
    let gaps: Vec<String> =
        output.warnings.iter().map(ToString::to_string).chain(untyped_keys).chain(stale).collect();
    match gaps.is_empty() {
        true => say!("The overlay lacks nothing.\n"),
        false => say!("The overlay needs work:\n  {}\n", gaps.join("\n  ")),
    }
    let of_profiles: Vec<_> = outputs.stand_ins.warnings.iter().map(ToString::to_string).collect();
    if !of_profiles.is_empty() {
        say!("The profiles need work:\n  {}\n", of_profiles.join("\n  "));
    }
    let listing = revised_listing(project, output, &accepted)?;

    let pin_file = (project.pin_file(), with_pin(&fs::read_to_string(project.pin_file())?, &pin));
    let releases = project.pin_file().with_file_name("releases.toml");
    let known =
        fs::read_to_string(&releases).ok().filter(|known| !known.contains(&format!("{tag:?} =")));
    let releases = known
        .map(|known| (releases, known + &clbind_gen::registry::Release::entry(tag, &registry)));
    let mut originals = Vec::new();
    let mut write_all = || {
        for (path, text) in [&pin_file].into_iter().chain(&listing).chain(&releases) {
            originals.push((path, fs::read(path)?));
            fs::write(path, text)?;
        }
        regen::write(project, &outputs)
    };
    if let Err(error) = write_all() {
        originals.into_iter().try_for_each(|(path, bytes)| fs::write(path, bytes))?;
        return Err(error);
    }
    if let Some(cache) = &project.search.cache {
        fs::write(cache, registry.text())?;
    }
    say!("The pin is now {tag}, with the SHA-256 {}.", pin.sha256);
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
            complain!("warning: the pin names the tag in the place of its commit, which --commit would give: {cause}");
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

/// Asks the Khronos repository for the commit of the pin's tag.
fn look_up(project: &Project, pin: &Pin) -> Result<String> {
    if project.search.offline {
        return Err("the repository cannot be asked offline".into());
    }
    let reference = format!("refs/tags/{}", pin.tag);
    let mut git = Command::new("git");
    git.env("GIT_TERMINAL_PROMPT", "0");
    git.args(["ls-remote", "--", &pin.repository, &reference, &format!("{reference}^{{}}")]);
    // An annotated tag's commit is on the last line.
    let listing = output(&mut git)?;
    let commit = listing.lines().last().and_then(|line| line.split_whitespace().next());
    Ok(commit.ok_or_else(|| format!("{} has no tag {}", pin.repository, pin.tag))?.to_owned())
}

/// Refuses output that offers less than the checkout's, or than was released. Returns the file of the
/// released interface, if there is one, with the accepted changes made.
fn revised_listing(
    project: &Project,
    output: &Output,
    accepted: &[String],
) -> Result<Option<(PathBuf, String)>> {
    let path = released::file(project, released::BINDINGS);
    let listing = path.exists().then(|| released::read(&path)).transpose()?;
    let mut before = released::offered(&project.root.join(regen::FOLDER))
        .map_err(|cause| format!("{cause}; run `cargo xtask regen` first"))?;
    before.extend(listing.iter().flatten().cloned());
    let now = interface::list(&|path| output.files.get(path).cloned())?;
    let is_about = |line: &str, name: &str| {
        format!("::{}", interface::subject(line)).ends_with(&format!("::{name}"))
    };
    let (changed, broken): (Vec<&String>, Vec<_>) =
        interface::breaks(&before, &now).into_iter().partition(|line| {
            is_about(line, ALWAYS_ACCEPTED) || accepted.iter().any(|name| is_about(line, name))
        });
    if !broken.is_empty() {
        return Err(format!(
            "nothing was changed, because the update would break the released interface:\n{}\
             Keep each name in the overlay's [deprecated] table, make its entry fit, or --accept a \
             correction; see docs/updating.md.",
            released::report(broken, &before, &now)
        )
        .into());
    }
    if !changed.is_empty() {
        say!("Accepted:\n{}", released::report(changed.iter().copied(), &before, &now));
    }
    Ok(listing.map(|mut listing| {
        for line in changed {
            if listing.remove(line) {
                listing.extend(released::successors(line, &before, &now).cloned());
            }
        }
        (path, released::text(&listing))
    }))
}

/// The text of pin.toml with the tag, the commit and the hash of `pin`, and all else as it was.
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
