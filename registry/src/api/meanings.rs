//! What each name means, and the statuses that each command can fail with.

use crate::{
    Model,
    c::Declaration,
    overlay::{Errors, Summary},
};
use serde::Serialize;
use std::iter;

/// The most `like` entries that are followed from one. It also ends a circle.
const MAX_LIKE: usize = 8;

/// A status that a command can fail with.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Status<'a> {
    /// Its constant.
    pub name: &'a str,
    /// The value of that.
    pub value: i32,
    /// What can lead to it in this command, each in a few words. Backticks mark C names.
    pub causes: &'a [String],
}

impl Model {
    /// What an extension, a command, a constant, a macro or a type means, in a sentence or two.
    pub fn summary(&self, name: &str) -> Option<&str> {
        self.text(self.described_as(name))
    }

    /// What a member of the struct `owner` means.
    pub fn member_summary(&self, owner: &str, member: &str) -> Option<&str> {
        self.keys_like(owner).find_map(|owner| self.text(&[owner, ".", member].concat()))
    }

    /// What a parameter of `command` means. A text that commands share serves only one that has a summary, since
    /// nothing is known of another.
    pub fn parameter_summary(&self, command: &str, parameter: &Declaration) -> Option<&str> {
        self.member_summary(command, &parameter.name).or_else(|| {
            self.summary(command)?;
            self.text(&parameter.name).or_else(|| self.text(&parameter.ty.to_string()))
        })
    }

    /// Why there is no summary for a name or for `OWNER.PART`, if the overlay says.
    pub fn why_unpublished(&self, key: &str) -> Option<&str> {
        match self.last_like(self.described_as(key))? {
            Summary::Unpublished(reason) => Some(reason),
            Summary::Text(_) | Summary::Like(_) => None,
        }
    }

    /// The statuses that the specification lists for `command`. Those with causes of its own come first.
    pub fn statuses(&self, command: &str) -> Vec<Status<'_>> {
        let (mut statuses, mut decided) = (Vec::new(), Vec::<&str>::new());
        for errors in self.errors_like(command) {
            let usual = errors
                .usual
                .iter()
                .filter_map(|name| Some((name, &self.overlay.usual_causes.get(name)?.value)));
            for (name, causes) in errors.causes.iter().chain(usual) {
                let value = self.integer(name).filter(|_| !decided.contains(&name.as_str()));
                statuses.extend(value.map(|value| Status { name, value: value as i32, causes }));
                decided.push(name);
            }
            decided.extend(errors.without.iter().map(String::as_str));
        }
        statuses
    }

    /// Why the statuses of `command` are not known, if the overlay says.
    pub fn why_no_statuses(&self, command: &str) -> Option<&str> {
        let stated = self.errors_like(command).find_map(|errors| errors.unpublished.as_deref());
        stated.or_else(|| self.why_unpublished(command))
    }

    /// The entry of `command`, and those that it is `like`.
    pub(crate) fn errors_like(&self, command: &str) -> impl Iterator<Item = &Errors> {
        let entry = |name: &str| Some(&self.overlay.errors.get(name)?.value);
        iter::successors(entry(command), move |errors| entry(errors.like.as_deref()?))
            .take(MAX_LIKE)
    }

    /// The name under which the overlay describes `name`, which an older registry may spell otherwise.
    fn described_as<'a>(&'a self, name: &'a str) -> &'a str {
        if self.overlay.summaries.contains_key(name) {
            return name;
        }
        let renamed = self.overlay.former_names.iter().find(|(_, former)| former.value == name);
        let replacement = || self.deprecated(name)?.replacement.as_deref();
        renamed.map(|(today, _)| today.as_str()).or_else(replacement).unwrap_or(name)
    }

    /// `key`, and the keys that it is `like`.
    fn keys_like<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let next = |key: &&str| match &self.overlay.summaries.get(*key)?.value {
            Summary::Like(other) => Some(other.as_str()),
            Summary::Text(_) | Summary::Unpublished(_) => None,
        };
        iter::successors(Some(key), next).take(MAX_LIKE)
    }

    /// The entry at which the `like` entries from `key` end.
    pub(crate) fn last_like(&self, key: &str) -> Option<&Summary> {
        Some(&self.overlay.summaries.get(self.keys_like(key).last()?)?.value)
    }

    fn text(&self, key: &str) -> Option<&str> {
        match self.last_like(key)? {
            Summary::Text(text) => Some(text),
            Summary::Like(_) | Summary::Unpublished(_) => None,
        }
    }
}
