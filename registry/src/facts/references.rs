//! How a fact refers to a parameter or a constant. The export has only the name.

/// A parameter of the same command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
#[non_exhaustive]
pub struct ParameterId<'a> {
    /// Its place among the parameters, from zero.
    #[serde(skip)]
    pub position: usize,
    /// Its C name.
    pub name: &'a str,
}

/// A constant of the registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
#[non_exhaustive]
pub struct ConstantId<'a> {
    /// Its value. One that needs all 64 bits is negative here.
    #[serde(skip)]
    pub value: i64,
    /// Its C name.
    pub name: &'a str,
}
