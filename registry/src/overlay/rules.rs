//! The entries on what an argument must be. docs/overlay.md is their manual.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RuleEntry {
    pub text: String,
    pub status: String,
    /// Each is `COMMAND.PARAMETER`, a parameter's name or a C type.
    pub of: Vec<String>,
    pub must: Demand,
    pub when: Option<Flagged>,
    pub unless: Option<Flagged>,
}

/// What a rule demands of an argument. The devices of a call are those that its first handle stands for.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Demand {
    /// It is not zero, or not null.
    Nonzero,
    /// It is a power of two, or zero.
    PowerOfTwo,
    /// It is no greater than this.
    AtMost(u32),
    /// It is a multiple of this parameter, unless that is zero.
    MultipleOf(String),
    /// It and this parameter are not both null.
    NonzeroOr(String),
    /// It is one of these constants.
    OneOf(Vec<String>),
    /// It has at most one of these flags.
    AtMostOneOf(Vec<String>),
    /// It has none of these flags.
    NoneOf(Vec<String>),
    /// It is a memory object that has none of these flags.
    MadeWithout(Vec<String>),
    /// It is no greater than what some device of the call answers for this key.
    DeviceLimit(String),
    /// Some device of the call answers this key with more than zero.
    DeviceHas(String),
}

/// The calls in which a parameter has any of some flags.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Flagged {
    /// The parameter's name.
    pub parameter: String,
    /// The flags.
    pub has: Vec<String>,
}

impl Demand {
    /// The constants that it names.
    pub(crate) fn constants(&self) -> &[String] {
        match self {
            Self::OneOf(all)
            | Self::AtMostOneOf(all)
            | Self::NoneOf(all)
            | Self::MadeWithout(all) => all,
            Self::DeviceLimit(key) | Self::DeviceHas(key) => std::slice::from_ref(key),
            _ => &[],
        }
    }

    /// The other parameter that it names.
    pub(crate) fn parameter(&self) -> Option<&str> {
        match self {
            Self::MultipleOf(name) | Self::NonzeroOr(name) => Some(name),
            _ => None,
        }
    }
}
