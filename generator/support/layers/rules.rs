//! Error conditions of a common shape.

/// What the specification demands of one argument.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// The name under which commands share it.
    pub name: &'static str,
    /// What must hold, in which backticks mark C names.
    pub text: &'static str,
    /// The status of a call that breaks it, if the command reports one.
    pub status: i32,
    /// The position of the parameter that it is about.
    pub parameter: usize,
    /// What that must be.
    pub must: Demand,
    /// It holds only while the parameter at this position has any of these flags.
    pub when: Option<(usize, u64)>,
    /// It does not hold while the parameter at this position has any of these flags.
    pub unless: Option<(usize, u64)>,
}

/// What a rule demands of an argument. The devices of a call are those that its first handle stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Demand {
    /// It is not zero, or not null.
    Nonzero,
    /// It is a power of two, or zero.
    PowerOfTwo,
    /// It is no greater than this value.
    AtMost(u64),
    /// It is a multiple of the parameter at this position, unless that is zero.
    MultipleOf(usize),
    /// It and the parameter at this position are not both null.
    NonzeroOr(usize),
    /// It is one of these values, in as many bits as it has.
    OneOf(&'static [u64]),
    /// It has at most one of these flags.
    AtMostOneOf(u64),
    /// It has none of these flags.
    NoneOf(u64),
    /// It is a memory object that has none of these flags.
    MadeWithout(u64),
    /// It is no greater than what some device of the call answers for this key.
    DeviceLimit(u32),
    /// Some device of the call answers this key with more than zero.
    DeviceHas(u32),
}
