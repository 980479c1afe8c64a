//! The overlay's rules on a command's arguments, such as that a size is not zero, with their names resolved.

use crate::{
    Model,
    c::{Signature, StringResult},
    facts::{
        references::{ConstantId, ParameterId},
        rules::{Flagged, Rule},
    },
    overlay::{self, ParameterKeys, RuleEntry},
    suggestion,
};

impl RuleEntry {
    pub(crate) fn check_parameters(
        &self,
        command: &str,
        signature: &Signature,
    ) -> StringResult<()> {
        // A rule's commands need not all have the flags that lift it.
        let is_lifting =
            |name: &&str| self.unless.as_ref().is_some_and(|unless| unless.parameter == *name);
        let declared = || signature.params.iter().map(|own| own.name.as_str());
        for name in self.names().0.into_iter().filter(|name| !is_lifting(name)) {
            if declared().all(|own| own != name) {
                let hint = suggestion(name, declared());
                return Err(format!("`{command}` has no parameter `{name}`{hint}"));
            }
        }
        Ok(())
    }
}

impl Model {
    /// The rules of `command`. One that names something that the registry lacks is left out, and listed by
    /// [`Self::all_unmatched`].
    pub fn rules<'a>(&'a self, command: &str) -> Vec<Rule<'a>> {
        let Some(signature) = self.signature(command) else { return Vec::new() };
        let id = |position: usize| ParameterId { position, name: &signature.params[position].name };
        let parameter =
            |name: &str| signature.params.iter().position(|own| own.name == name).map(id);
        let constant = |name: &'a str| self.constant_id(name).filter(|_| self.is_usable(name));
        let flagged = |stated: Option<&'a overlay::Flagged>| match stated {
            Some(own) => {
                let has = own.has.iter().map(|name| constant(name)).collect::<Option<_>>()?;
                Some(Some(Flagged { parameter: parameter(&own.parameter)?, has }))
            }
            None => Some(None),
        };
        let rule = |position, name, entry: &'a RuleEntry| {
            Some(Rule {
                name,
                text: &entry.text,
                status: constant(&entry.status)?,
                parameter: id(position),
                must: entry.demand(parameter, constant)?,
                when: flagged(entry.when.as_ref())?,
                unless: flagged(
                    entry.unless.as_ref().filter(|unless| parameter(&unless.parameter).is_some()),
                )?,
            })
        };
        let mut rules = Vec::new();
        for (position, declared) in signature.params.iter().enumerate() {
            let keys = ParameterKeys::new(command, declared);
            for (name, entry) in &self.overlay.rules {
                if keys.is_in(&entry.value.of) {
                    rules.extend(rule(position, name, &entry.value));
                }
            }
        }
        rules
    }

    /// The constants that `rule` names.
    pub(crate) fn rule_constants(&self, rule: &Rule<'_>) -> Vec<&str> {
        self.overlay.rules[rule.name].value.names().1
    }

    pub(crate) fn constant_id<'a>(&self, name: &'a str) -> Option<ConstantId<'a>> {
        Some(ConstantId { value: self.integer(name)? as i64, name })
    }
}
