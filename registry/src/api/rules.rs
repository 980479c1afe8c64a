//! The rules that a command's arguments must keep.

use super::{mistakes, role::ParameterId};
use crate::{
    Model,
    c::{Parsed, Signature},
    overlay::{Demand, Flagged, RuleEntry},
    suggestion,
};
use serde::Serialize;

/// An error condition of the specification, on one parameter.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rule<'a> {
    /// The name under which commands share it.
    pub name: &'a str,
    /// What must hold, in which backticks mark C names.
    pub text: &'a str,
    /// The status of a call that breaks it, if the command reports one.
    pub status: &'a str,
    /// What it is about.
    pub parameter: ParameterId<'a>,
    /// What that must be.
    pub must: &'a Demand,
    /// The calls for which it holds, if not for all.
    pub when: Option<&'a Flagged>,
    /// The calls for which an extension lifts it.
    pub unless: Option<&'a Flagged>,
}

impl<'a> Rule<'a> {
    /// The constants that it names.
    pub(crate) fn references(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let flags = self.when.into_iter().chain(self.unless).flat_map(|when| &when.has);
        self.must.constants().iter().chain(flags).map(String::as_str).chain([self.status])
    }
}

impl RuleEntry {
    pub(crate) fn check_parameters(&self, command: &str, signature: &Signature) -> Parsed<()> {
        let flagged = self.when.iter().chain(&self.unless).map(|flagged| &*flagged.parameter);
        let mut named = self.must.parameter().into_iter().chain(flagged);
        let declared = || signature.params.iter().map(|own| own.name.as_str());
        match named.find(|name| declared().all(|own| own != *name)) {
            Some(name) => Err(format!(
                "`{command}` has no parameter `{name}`{}",
                suggestion(name, declared())
            )),
            None => Ok(()),
        }
    }
}

impl Model {
    /// The rules of `command`. One that names what the registry lacks is among [the unmatched entries](Self::all_unmatched),
    /// and is left out.
    pub fn rules(&self, command: &str) -> Vec<Rule<'_>> {
        let Some(signature) = self.signature(command) else { return Vec::new() };
        let mut rules = Vec::new();
        for (position, declared) in signature.params.iter().enumerate() {
            let (parameter, keys) =
                (ParameterId { position, name: &declared.name }, mistakes::keys(command, declared));
            for (name, entry) in &self.overlay.rules {
                let RuleEntry { text, status, of, must, when, unless } = &entry.value;
                let (when, unless) = (when.as_ref(), unless.as_ref());
                let rule = Rule { name, text, status, parameter, must, when, unless };
                if keys.iter().any(|key| of.contains(key))
                    && entry.value.check_parameters(command, signature).is_ok()
                    && rule
                        .references()
                        .all(|name| self.is_usable(name) && self.integer(name).is_some())
                {
                    rules.push(rule);
                }
            }
        }
        rules
    }
}
