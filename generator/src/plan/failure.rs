//! How a C function that we generate, in a layer or a stand-in, reports a failure.

use clbind_registry::{
    Model,
    api::{Parameter, Role},
    c::{Primitive, Signature},
};

/// The way in which a command's signature lets it report an error.
pub enum Failure {
    /// It returns the status.
    Status,
    /// The result is zero or null, and the status goes to this parameter if there is one.
    Zero(Option<String>),
    /// It returns `void`, so it cannot report one.
    Nothing,
}

impl Failure {
    /// Works it out for a command. `parameters` are empty for a command without roles. `names` are those of its
    /// parameters in Rust.
    pub fn of(
        model: &Model,
        signature: &Signature,
        parameters: &[Parameter<'_>],
        names: &[String],
    ) -> Self {
        let status = parameters.iter().find(|parameter| parameter.role == Role::Status);
        match signature.result.name().and_then(|name| model.registry().primitive(name)) {
            Some(Primitive::Void) => Self::Nothing,
            Some(Primitive::Int { bits: 32, signed: true }) if status.is_none() => Self::Status,
            _ => Self::Zero(status.map(|status| names[status.id.position].clone())),
        }
    }
}
