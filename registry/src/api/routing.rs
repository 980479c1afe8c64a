//! Which argument of a call tells its driver, and which queries lead from that object to the platform.

use super::mistakes::Mistake;
use crate::{
    Model,
    c::{Declaration, Primitive, Type},
    facts::{references::ParameterId, role::Role},
};
use serde::Serialize;

const PLATFORM: &str = "cl_platform_id";
/// The most queries from an object to its platform. A kernel needs three, and no real object needs more.
const MAX_STEPS: usize = 8;

/// The handle that tells which driver a call is for.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Routing<'a> {
    /// The parameter that has it.
    pub parameter: ParameterId<'a>,
    /// Where in that parameter it is.
    pub place: Place<'a>,
    /// Its C type.
    pub handle: &'a str,
    /// The status of a call whose handle belongs to no driver.
    pub status: &'a str,
}

/// Where in a parameter a handle is.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Place<'a> {
    /// It is the parameter.
    Itself,
    /// It is the first element of an array.
    First {
        /// The number of elements.
        count: ParameterId<'a>,
    },
    /// It is in a property list.
    Listed {
        /// The key whose value it is.
        key: &'a str,
    },
}

/// A query that leads from an object towards its platform.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Step<'a> {
    /// The command to call.
    pub command: &'a str,
    /// The key to ask for.
    pub key: &'a str,
    /// Whether it gives several objects, of which any will do.
    pub is_array: bool,
}

impl Model {
    /// The core queries that lead from an object of the type `handle` to its platform, if there are any.
    pub fn route<'a>(&'a self, mut handle: &'a str) -> Option<Vec<Step<'a>>> {
        let mut steps = Vec::new();
        while handle != PLATFORM {
            let (command, query) = self.parent_query(handle).filter(|_| steps.len() < MAX_STEPS)?;
            let (element, is_array) = match &query.result {
                Type::Array(element, _) => (&**element, true),
                ty => (ty, false),
            };
            handle = element.name().filter(|_| self.is_handle(element))?;
            steps.push(Step { command, key: &query.key, is_array });
        }
        Some(steps)
    }

    /// The handle that tells which driver a call of `command` is for: its first handle, else the first in an array,
    /// else a platform in a property list. There is none for a command that the loader serves itself.
    pub fn routing(&self, command: &str) -> Option<Routing<'_>> {
        if self.requirements(command).any(|(owner, _)| self.is_in_library(&owner.name)) {
            return None;
        }
        let declared = &self.signature(command)?.params;
        let itself = declared.iter().position(|param| self.is_handle(&param.ty));
        let (position, ty, place) = match itself {
            Some(position) => (position, &declared[position].ty, Place::Itself),
            None => self.handle_inside(command)?,
        };
        let declaration = match place {
            Place::Listed { .. } => &Declaration { name: String::new(), ty: ty.clone() },
            _ => &declared[position],
        };
        let status = self.status_for(command, declaration, Mistake::Invalid);
        Some(Routing {
            parameter: ParameterId { position, name: &declared[position].name },
            place,
            handle: ty.name()?,
            status: status.unwrap_or("CL_INVALID_VALUE"),
        })
    }

    fn handle_inside(&self, command: &str) -> Option<(usize, &Type, Place<'_>)> {
        let roles = self.roles(command);
        let in_array =
            roles.iter().find_map(|parameter| match (&parameter.role, parameter.ty.pointee()?.0) {
                (&Role::Slice { count, written: false, .. }, ty) if self.is_handle(ty) => {
                    Some((parameter.id.position, ty, Place::First { count }))
                }
                _ => None,
            });
        let in_list = roles.iter().find_map(|parameter| {
            let Role::Properties { list, .. } = parameter.role else { return None };
            let keys = &self.property_list_of(list)?.keys;
            let property = keys.iter().find(|property| property.value.name() == Some(PLATFORM))?;
            let is_of_addresses =
                matches!(self.registry.primitive(list), Some(Primitive::Size { .. }));
            let place = Place::Listed { key: &property.key };
            is_of_addresses.then_some((parameter.id.position, &property.value, place))
        });
        in_array.or(in_list)
    }
}
