//! The overlay's table `[rules]`: conditions on arguments, which the checker tests. docs/overlay.md is its manual.

use crate::facts::rules;
use serde::Deserialize;

/// A parameter and some of its flags, which decide whether a rule applies.
pub(crate) type Flagged = rules::Flagged<String, Vec<String>>;

/// An entry of `[rules]`: a condition on an argument, and the status of a call that breaks it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleEntry {
    pub text: String,
    pub status: String,
    /// The parameters that it applies to. Each is `COMMAND.PARAMETER`, a parameter's name or a C type.
    pub of: Vec<String>,
    pub must: rules::Demand<String, String, Vec<String>>,
    pub when: Option<Flagged>,
    pub unless: Option<Flagged>,
}

impl RuleEntry {
    /// The rule's condition, with each name replaced by what `parameter` or `constant` gives for it.
    pub fn demand<'a, P, C>(
        &'a self,
        mut parameter: impl FnMut(&'a str) -> Option<P>,
        mut constant: impl FnMut(&'a str) -> Option<C>,
    ) -> Option<rules::Demand<P, C, Vec<C>>> {
        use rules::Demand::*;
        let mut constants =
            |names: &'a [String]| names.iter().map(|name| constant(name)).collect::<Option<_>>();
        Some(match &self.must {
            Nonzero => Nonzero,
            PowerOfTwo => PowerOfTwo,
            AtMost(most) => AtMost(*most),
            MultipleOf(name) => MultipleOf(parameter(name)?),
            NonzeroOr(name) => NonzeroOr(parameter(name)?),
            OneOf(names) => OneOf(constants(names)?),
            AtMostOneOf(names) => AtMostOneOf(constants(names)?),
            NoneOf(names) => NoneOf(constants(names)?),
            MadeWithout(names) => MadeWithout(constants(names)?),
            DeviceLimit(name) => DeviceLimit(constant(name)?),
            DeviceHas(name) => DeviceHas(constant(name)?),
        })
    }

    /// The parameters and the constants that it names.
    pub fn names(&self) -> (Vec<&str>, Vec<&str>) {
        let (mut parameters, mut constants) = (Vec::new(), Vec::new());
        let note = |names: &mut Vec<_>, name| {
            names.push(name);
            Some(())
        };
        self.demand(|name| note(&mut parameters, name), |name| note(&mut constants, name));
        for flagged in self.when.iter().chain(&self.unless) {
            parameters.push(&flagged.parameter);
            constants.extend(flagged.has.iter().map(String::as_str));
        }
        constants.push(&self.status);
        (parameters, constants)
    }
}
