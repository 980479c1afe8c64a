//! The functions that a stand-in crate finds at run time: how each finds its driver, and how it fails.

use super::signatures;
use crate::plan::{
    about::{About, Condition},
    failure::Failure,
    types::Function,
};
use clbind_registry::{
    Model, Version,
    api::{Mistake, Parameter, Role, Usage},
    c::{Declaration, Primitive, Signature, Type},
};
use std::ops::RangeInclusive;

const PLATFORM: &str = "cl_platform_id";
/// The most queries from an object to its platform. A kernel needs three, and no real object needs more.
const MAX_STEPS: usize = 8;

pub struct Found<'a> {
    pub name: &'a str,
    pub about: About<'a>,
    pub when: Vec<Condition<'a>>,
    pub function: Function,
    /// The first version of OpenCL that can have it.
    pub version: [u16; 2],
    /// Its extensions, by the names that drivers list. Each has the revisions that fit, or none if all do.
    pub extensions: Vec<(&'a str, Vec<RangeInclusive<Version>>)>,
    pub has_slot: bool,
    /// Whether the library's symbol is referred to by name, and not looked up.
    pub is_linked: bool,
    pub origin: Option<Origin<'a>>,
    pub failure: Failure,
    /// Whether it returns an object whose platform no core query tells.
    pub returns_private: bool,
    /// The parameters to which it writes such objects.
    pub writes_private: Vec<Written>,
    pub has_raw_handles: bool,
}

pub struct Written {
    pub parameter: String,
    /// The parameter with their number, if there can be several.
    pub count: Option<String>,
}

/// The parameter that tells which driver a call is for.
pub struct Origin<'a> {
    pub parameter: String,
    pub place: Place,
    /// The type of the handle, if core queries lead from it to the platform.
    pub route: Option<&'a str>,
    /// The status of a call whose handle belongs to no driver.
    pub status: i128,
}

pub enum Place {
    Itself,
    /// In an array with this count.
    First(String),
    /// In a property list, under this key.
    Listed(i128),
}

pub struct Step<'a> {
    pub command: &'a str,
    pub key: &'a str,
    pub is_array: bool,
}

/// The queries that lead from an object of this type to its platform.
pub fn route<'a>(model: &'a Model, mut handle: &'a str) -> Option<Vec<Step<'a>>> {
    let mut steps = Vec::new();
    while handle != PLATFORM {
        let (command, query) = model.parent_query(handle).filter(|_| steps.len() < MAX_STEPS)?;
        let (element, is_array) = match &query.result {
            Type::Array(element, _) => (&**element, true),
            ty => (ty, false),
        };
        handle = element.name().filter(|_| model.is_handle(element))?;
        steps.push(Step { command, key: &query.key, is_array });
    }
    Some(steps)
}

impl<'a> Found<'a> {
    pub fn new(
        model: &'a Model,
        name: &'a str,
        signature: &'a Signature,
        function: Function,
    ) -> Self {
        let arguments = signatures::parameter_names(signature);
        let parameters = match model.usage(name) {
            Some(Usage::Calls(mut calls)) => calls.swap_remove(0).parameters,
            _ => Vec::new(),
        };
        let written = |parameter: &Parameter<'_>| Written {
            parameter: arguments[parameter.id.position].clone(),
            count: parameter.role.count().map(|count| arguments[count.position].clone()),
        };
        let is_private = |ty: &'a Type| {
            model.is_handle(ty) && ty.name().and_then(|ty| route(model, ty)).is_none()
        };
        let failure = Failure::of(model, signature, &parameters, &arguments);
        let is_written = |parameter: &&Parameter<'a>| {
            matches!(parameter.role, Role::Out { .. } | Role::Slice { written: true, .. })
                && (matches!(failure, Failure::Status) || model.is_handle(&signature.result))
                && parameter.ty.pointee().is_some_and(|(to, _)| is_private(to))
        };
        let facts =
            |extension: &str| model.overlay().extension(extension).map(|entry| &entry.value);
        let owners = || model.requirements(name);
        let version = owners()
            .map(|(owner, requirement)| owner.core.or(requirement.needs_core))
            .min()
            .flatten();
        let extensions = owners()
            .filter(|_| !model.is_core(name))
            .map(|(owner, _)| (model.advertised_name(owner), model.compatible_revisions(owner)));
        let is_in_library =
            owners().any(|(owner, _)| facts(&owner.name).is_some_and(|facts| facts.in_library));
        Self {
            name,
            about: About::of(model, name),
            when: Vec::new(),
            function,
            version: version.map_or([1, 0], |version| [version.major, version.minor]),
            extensions: extensions.collect(),
            has_slot: model.dispatch().iter().any(|slot| slot == name),
            is_linked: false,
            origin: origin(model, name, signature, &parameters, &arguments)
                .filter(|_| !is_in_library),
            returns_private: is_private(&signature.result),
            writes_private: parameters.iter().filter(is_written).map(written).collect(),
            failure,
            has_raw_handles: true,
        }
    }
}

/// The first handle; else the first in an array; else a platform in a property list.
fn origin<'a>(
    model: &'a Model,
    command: &str,
    signature: &'a Signature,
    parameters: &[Parameter<'a>],
    names: &[String],
) -> Option<Origin<'a>> {
    let mut handles =
        signature.params.iter().enumerate().filter(|(_, param)| model.is_handle(&param.ty));
    let itself = handles.next().map(|(position, param)| (position, &param.ty, Place::Itself));
    let in_array = parameters.iter().find_map(|parameter| {
        match (&parameter.role, parameter.ty.pointee()?.0) {
            (Role::Slice { count, written: false, .. }, ty) if model.is_handle(ty) => {
                Some((parameter.id.position, ty, Place::First(names[count.position].clone())))
            }
            _ => None,
        }
    });
    let in_list = parameters.iter().find_map(|parameter| {
        let Role::Properties { list, .. } = parameter.role else { return None };
        let keys = &model.property_list_of(list)?.keys;
        let property = keys.iter().find(|property| property.value.name() == Some(PLATFORM))?;
        let is_of_addresses =
            matches!(model.registry().primitive(list), Some(Primitive::Size { .. }));
        let key = model.constant(&property.key)?.value.integer().filter(|_| is_of_addresses)?;
        Some((parameter.id.position, &property.value, Place::Listed(key)))
    });
    let (position, ty, place) = itself.or(in_array).or(in_list)?;
    let declaration = match place {
        Place::Listed(_) => &Declaration { name: String::new(), ty: ty.clone() },
        _ => &signature.params[position],
    };
    let status =
        model.status_for(command, declaration, Mistake::Invalid).unwrap_or("CL_INVALID_VALUE");
    Some(Origin {
        parameter: names[position].clone(),
        place,
        route: ty.name().filter(|ty| route(model, ty).is_some()),
        status: model.constant(status)?.value.integer()?,
    })
}
