//! How a driver uses a command's callback.

use super::shape::Typed;
use crate::{
    Model,
    api::{self, Called, Given},
};
use serde::Serialize;

/// How the driver uses a callback.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Callback<'a> {
    /// The command's parameter that takes the function.
    parameter: &'a str,
    called: Called,
    /// For `until_destroyed`, the command that sets a callback for the end of the new object.
    destructor: Option<&'a str>,
    /// The function's own parameters.
    parameters: Vec<CallbackParameter<'a>>,
}

/// A parameter of a callback, and what the driver passes in it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct CallbackParameter<'a> {
    name: &'a str,
    #[serde(flatten)]
    ty: Typed,
    #[serde(flatten)]
    given: Received<'a>,
}

/// What the driver gives to a parameter of a callback.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "given", rename_all = "snake_case")]
enum Received<'a> {
    /// A number, a handle or an address.
    Value,
    /// The command's user data or, if it takes none, the driver's copy of its block of arguments.
    UserData,
    /// A C string.
    Text,
    /// An array.
    Array {
        /// The callback's parameter with its length.
        count: &'a str,
        /// The command's own array, if these are its elements. A driver may not have copied them.
        from: Option<&'a str>,
    },
    /// The length of an array.
    Count,
    /// The execution status of an event.
    Status {
        /// The callback's parameter with the event.
        event: &'a str,
    },
}

impl<'a> Callback<'a> {
    pub fn new(model: &Model, callback: &api::Callback<'a>) -> Self {
        let own = &callback.signature.params;
        let parameters = own.iter().zip(&callback.given).map(|(param, given)| CallbackParameter {
            name: &param.name,
            ty: Typed::new(model, &param.ty),
            given: match *given {
                Given::Value => Received::Value,
                Given::UserData => Received::UserData,
                Given::Text => Received::Text,
                Given::Array { count, from } => {
                    Received::Array { count: &own[count].name, from: from.map(|from| from.name) }
                }
                Given::Count => Received::Count,
                Given::Status { event, .. } => Received::Status { event: &own[event].name },
            },
        });
        Self {
            parameter: callback.parameter.name,
            called: callback.called,
            destructor: callback.destructor,
            parameters: parameters.collect(),
        }
    }
}
