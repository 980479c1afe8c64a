//! The error conditions of the specification that have a common shape.

use super::{
    list::List,
    references::{ConstantId, ParameterId},
};

/// The constants that a rule names.
type Constants<'a> = List<'a, ConstantId<'a>>;

/// An error condition of the specification, on one parameter.
#[derive(Clone, Debug, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Rule<'a> {
    /// The name under which commands share it.
    pub name: &'a str,
    /// What must hold, in which backticks mark C names.
    pub text: &'a str,
    /// The status of a call that breaks it, if the command reports one.
    pub status: ConstantId<'a>,
    /// What it is about.
    pub parameter: ParameterId<'a>,
    /// What that must be.
    pub must: Demand<ParameterId<'a>, ConstantId<'a>, Constants<'a>>,
    /// The calls for which it holds, if not for all.
    pub when: Option<Flagged<ParameterId<'a>, Constants<'a>>>,
    /// The calls for which an extension lifts it.
    pub unless: Option<Flagged<ParameterId<'a>, Constants<'a>>>,
}

/// What a rule demands of an argument. The devices of a call are those that its first handle stands for.
///
/// The overlay has only the names of parameters and constants, so their types are left open.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Demand<Parameter, Constant, Constants> {
    /// It is not zero, or not null.
    Nonzero,
    /// It is a power of two, or zero.
    PowerOfTwo,
    /// It is no greater than this.
    AtMost(u32),
    /// It is a multiple of this parameter, unless that is zero.
    MultipleOf(Parameter),
    /// It and this parameter are not both null.
    NonzeroOr(Parameter),
    /// It is one of these constants.
    OneOf(Constants),
    /// It has at most one of these flags.
    AtMostOneOf(Constants),
    /// It has none of these flags.
    NoneOf(Constants),
    /// It is a memory object that has none of these flags.
    MadeWithout(Constants),
    /// It is no greater than what some device of the call answers for this key.
    DeviceLimit(Constant),
    /// Some device of the call answers this key with more than zero.
    DeviceHas(Constant),
}

/// The calls in which a parameter has any of some flags.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Flagged<Parameter, Constants> {
    /// The parameter.
    pub parameter: Parameter,
    /// The flags.
    pub has: Constants,
}
