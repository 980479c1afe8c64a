//! One legal way to call a command.

use super::role::{ParameterId, Role};
use crate::{
    c::{Signature, Type},
    overlay::Called,
};
use serde::Serialize;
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

/// What a driver gives to one parameter of a callback. A number is the position of another of them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Given<'a> {
    /// A number, a handle or an address.
    Value,
    /// The command's user data or, if it takes none, the driver's copy of its block of arguments.
    UserData,
    /// A C string.
    Text,
    /// An array.
    #[non_exhaustive]
    Array {
        /// Its length.
        count: usize,
        /// The command's own array, if the callback gets that one's elements. A driver may not have copied them.
        from: Option<ParameterId<'a>>,
    },
    /// The length of an array.
    Count,
    /// The execution status of an event, which [some platforms](crate::Model::platforms_that_hide_failures) get wrong.
    #[non_exhaustive]
    Status {
        /// The event.
        event: usize,
        /// The same event among the command's parameters.
        from: ParameterId<'a>,
    },
}

/// Who gives the data behind a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The caller.
    In,
    /// The driver.
    Out,
    /// The caller, and the driver may change it.
    InOut,
}

/// What the result of a command means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome<'a> {
    /// A status.
    Status,
    /// There is none.
    Nothing,
    /// A new handle or a pointer.
    #[non_exhaustive]
    Created {
        /// Where the status is written.
        status: ParameterId<'a>,
        /// Whether there can be a handle although the status is an error.
        also_on_failure: bool,
    },
    /// A pointer that is null on failure.
    Allocation,
    /// A pointer that may be null.
    Address,
}

/// Something that a caller must ensure, as the overlay words it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Duty<'a> {
    /// The name under which commands share it.
    pub name: Option<&'a str>,
    /// Its words, in which backticks mark C names.
    pub text: &'a str,
}

/// A duty that follows from a parameter's role and type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Implied<'a> {
    /// The handles are live, and belong to the driver that is called.
    LiveHandles,
    /// The handles and pointers inside the value are valid.
    #[non_exhaustive]
    ValidContents {
        /// The members that hold them, if it has members.
        members: Vec<&'a str>,
    },
    /// The handles and pointers in the list are valid for their keys.
    ValidProperties,
    /// The function may be called later and on any thread, and its user data lives until then.
    LateCallback,
    /// The memory stays valid until the command completes, unless the call blocks.
    KeptUntilComplete,
    /// The memory stays valid until the object is destroyed, if the flags make the driver keep it.
    KeptByObject,
    /// The command's own duties say what it must point to.
    Stated,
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
