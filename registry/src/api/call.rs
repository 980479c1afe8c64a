//! The types that describe one legal way to call a command: each parameter's role, and the caller's duties.

use crate::{
    c::{Signature, Type},
    facts::{
        calling::{Called, Direction, Duty, Given, Implied, Outcome},
        references::ParameterId,
        role::Role,
    },
};
use std::ops::Index;

/// One legal way to call a command. It is indexed by [`ParameterId`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call<'a> {
    /// The name of this way to call the command, such as the overlay gives under `forms`. The usual call has none.
    pub variant: Option<&'a str>,
    /// The parameters, in C's order.
    pub parameters: Vec<Parameter<'a>>,
    /// What the result means.
    pub outcome: Outcome<'a>,
    /// What the caller must ensure beyond what the parameters imply.
    pub duties: Vec<Duty<'a>>,
    /// Advice for callers that is not a safety condition.
    pub notes: Vec<&'a str>,
    /// How the driver uses its callback, if the overlay says.
    pub callback: Option<Callback<'a>>,
}

/// A parameter with its role.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Its position and its name.
    pub id: ParameterId<'a>,
    /// Its C type.
    pub ty: &'a Type,
    /// What it is for.
    pub role: Role<'a>,
    /// The type of what it points to, where that is one value or an array and has a size.
    pub element: Option<Type>,
    /// Whether the caller or the driver writes the memory that it points to.
    pub direction: Direction,
    /// Whether null is legal for it in some call.
    pub nullable: bool,
    /// Whether its role lets a caller leave it out, or leave it empty.
    pub is_omissible: bool,
    /// The duty that follows from its role: what the caller must ensure, because no check can.
    pub implied: Option<Implied<'a>>,
}

/// The callback of a call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Callback<'a> {
    /// The parameter that takes the function.
    pub parameter: ParameterId<'a>,
    /// The function's own parameters.
    pub signature: &'a Signature,
    /// What the driver passes in each of the function's parameters.
    pub given: Vec<Given<'a>>,
    /// How often it is called, and until when.
    pub called: Called,
    /// The command that sets a destructor callback on the new object, if this callback is called for as long as that
    /// object lives.
    pub destructor: Option<&'a str>,
}

impl Call<'_> {
    /// The types and constants that the roles name. The C signature may not mention them.
    pub fn references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for parameter in &self.parameters {
            parameter.element.iter().for_each(|element| element.references(&mut names));
            if let Role::Constant { constant } = parameter.role {
                names.push(constant);
            }
        }
        names
    }
}

impl<'a> Index<ParameterId<'_>> for Call<'a> {
    type Output = Parameter<'a>;

    fn index(&self, id: ParameterId<'_>) -> &Parameter<'a> {
        &self.parameters[id.position]
    }
}
