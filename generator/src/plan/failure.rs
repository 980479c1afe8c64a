//! How a function that we write ourselves reports a failure.

use clbind_registry::{
    Model,
    api::{Parameter, Role},
    c::{Primitive, Signature},
};

pub enum Failure {
    Status,
    /// The result is zero or null, and the status goes to this parameter if there is one.
    Zero(Option<String>),
    Nothing,
}

impl Failure {
    /// `parameters` are empty for a command without roles. `names` are those of its parameters in Rust.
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
