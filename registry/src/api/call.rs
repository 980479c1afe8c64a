//! One legal way to call a command.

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
    /// The word that tells it from the command's usual call, which has none.
    pub variant: Option<&'a str>,
    /// The parameters, in C's order.
    pub parameters: Vec<Parameter<'a>>,
    /// What the result means.
    pub outcome: Outcome<'a>,
    /// What the caller must ensure beyond what the parameters imply.
    pub duties: Vec<Duty<'a>>,
    /// What a caller should know, and that is no duty.
    pub notes: Vec<&'a str>,
    /// How the driver uses its callback, if the overlay says.
    pub callback: Option<Callback<'a>>,
}

/// A parameter with its role.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Its place and its name.
    pub id: ParameterId<'a>,
    /// Its C type.
    pub ty: &'a Type,
    /// What it is for.
    pub role: Role<'a>,
    /// The type of what it points to, where that is one value or an array and has a size.
    pub element: Option<Type>,
    /// Who gives what it points to.
    pub direction: Direction,
    /// Whether null is legal for it in some call.
    pub nullable: bool,
    /// Whether its role lets a caller leave it out, or leave it empty.
    pub is_omissible: bool,
    /// What the caller must ensure of it, because no check can.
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
    /// What each of them is given.
    pub given: Vec<Given<'a>>,
    /// How often it is called, and until when.
    pub called: Called,
    /// If it is called until the new object ends, the command that sets a callback for that end.
    pub destructor: Option<&'a str>,
}

impl Call<'_> {
    /// The items that its roles name, which its signature may not.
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
