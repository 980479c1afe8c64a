//! The extensions that a layer adds and hides, and how that changes the extension lists that a program sees.

extern crate alloc;

use super::{
    answer::Query,
    call::Call,
    error::{Error, Result, Version},
    extension::Extension,
    marshal,
    next::Next,
    query::{Fetch, Key},
};
use crate::sys;
use alloc::{string::String, vec::Vec};

/// What a layer does to the extensions of a platform and of its devices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Lists the extension of this name at this revision, and gives the layer's methods for its functions.
    Add(&'static str, Version),
    /// Takes the extension of this name off the lists, and gives null for its functions.
    Hide(&'static str),
}

impl Change {
    /// The extension's name.
    pub fn extension(self) -> &'static str {
        let (Self::Add(name, _) | Self::Hide(name)) = self;
        name
    }

    /// Whether it makes a difference: an extension is not added to a platform that has it on any device.
    ///
    /// # Safety
    ///
    /// `platform` must be a platform of `next`.
    pub unsafe fn is_needed(self, next: &Next, platform: sys::cl_platform_id) -> bool {
        let Self::Add(name, _) = self else { return true };
        // SAFETY: the caller ensures that `platform` is a platform of `next`.
        let listed = unsafe {
            Extension { name, revisions: None }.check_platform(&next.library(), platform)
        };
        matches!(listed, Err(Error::Unsupported { .. }))
    }
}

fn is_changed(changes: &[Change], name: &[u8]) -> bool {
    changes.iter().any(|change| change.extension().as_bytes() == name)
}

fn added(changes: &[Change]) -> impl Iterator<Item = (&'static str, Version)> {
    changes.iter().filter_map(|change| match *change {
        Change::Add(name, revision) => Some((name, revision)),
        Change::Hide(_) => None,
    })
}

/// Answers a query for the extension names: those that `fetch` gives, with `changes` made to them.
pub fn names(changes: &[Change], key: u32, fetch: impl Fetch, query: Query<()>) -> Result<i32> {
    let key = Key::<(), String>::of(key);
    let listed = Call("").query(key, fetch)?;
    let mut names: Vec<&str> = listed.split_ascii_whitespace().collect();
    names.retain(|name| !is_changed(changes, name.as_bytes()));
    added(changes).for_each(|(name, _)| names.push(name));
    Ok(query.answer(key, || names.join(" ")).status())
}

/// Answers a query for the extensions with their revisions, in the same way.
pub fn revisions(changes: &[Change], key: u32, fetch: impl Fetch, query: Query<()>) -> Result<i32> {
    let key = Key::<(), Vec<sys::cl_name_version>>::of(key);
    let mut entries = Call("").query(key, fetch)?;
    entries.retain(|entry| !is_changed(changes, marshal::text_bytes(&entry.name)));
    for (name, Version { major, minor, patch }) in added(changes) {
        let version =
            (((major << sys::CL_VERSION_MINOR_BITS) | minor) << sys::CL_VERSION_PATCH_BITS) | patch;
        let mut entry = sys::cl_name_version { version, ..Default::default() };
        // The last character stays a NUL.
        let room = entry.name.len() - 1;
        entry.name[..room].iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte as _);
        entries.push(entry);
    }
    Ok(query.answer(key, || entries).status())
}
