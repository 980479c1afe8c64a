//! The three kinds of function in a stand-in crate: direct, looked up at run time, and outdated.

use crate::names;
use crate::plan::{
    failure::Failure,
    provenance::{Condition, Provenance},
    sys::LinkedFunction,
    types::{Function, RustCode},
};
use crate::profile::{Handles, Style};
use clbind_registry::{
    Model, Version,
    api::{self, Parameter, Role, Routing},
    c::{Signature, Type},
};
use std::ops::RangeInclusive;

/// A function of OpenCL 1.0, which every library has, so that it is called without a lookup.
pub struct DirectFunction<'a> {
    pub declared: LinkedFunction<'a>,
    /// How it reports that there is no OpenCL library, in a crate that opens one at run time.
    pub failure: Failure,
}

impl<'a> DirectFunction<'a> {
    pub fn new(model: &'a Model, signature: &Signature, declared: LinkedFunction<'a>) -> Self {
        let (parameters, names) = (model.roles(declared.name), names::parameters(signature));
        Self { failure: Failure::of(model, signature, &parameters, &names), declared }
    }
}

/// A function whose signature the registry has since changed. It always fails, since no known driver takes the old one.
pub struct OutdatedFunction<'a> {
    pub declared: LinkedFunction<'a>,
    pub failure: Failure,
    pub status: i128,
}

/// A function that finds its driver's implementation at run time, and fails if the driver has none.
pub struct LookedUpFunction<'a> {
    pub name: &'a str,
    pub provenance: Provenance<'a>,
    pub when: Vec<Condition<'a>>,
    pub function: Function,
    /// The parameters that the crate's function lacks, and for which the driver gets null.
    pub omitted: Vec<(String, RustCode)>,
    /// The parameters that the driver gets.
    pub arguments: Vec<String>,
    /// The first version of OpenCL that can have it.
    pub version: [u16; 2],
    /// Its extensions, by the names that drivers list. Each has the revisions that fit, or none if all do.
    pub extensions: Vec<(&'a str, Vec<RangeInclusive<Version>>)>,
    pub has_slot: bool,
    /// Whether the library's symbol is referred to by name, and not looked up.
    pub is_linked: bool,
    pub dispatch_handle: Option<DispatchHandle<'a>>,
    pub failure: Failure,
    /// Whether it returns a *private* object: one whose platform no core query tells, so that the stand-in must record
    /// it.
    pub returns_private: bool,
    /// The parameters to which it writes such objects.
    pub writes_private: Vec<PrivateOutput>,
    pub has_raw_handles: bool,
}

/// A parameter through which a function returns new objects whose platform no core query tells.
pub struct PrivateOutput {
    pub parameter: String,
    /// The parameter with their number, if there can be several.
    pub count: Option<String>,
}

/// The handle among a call's arguments that tells which driver the call is for.
pub struct DispatchHandle<'a> {
    pub parameter: String,
    pub place: HandlePosition,
    /// The type of the handle, if core queries lead from it to the platform.
    pub route: Option<&'a str>,
    /// The status of a call whose handle belongs to no driver.
    pub status: i128,
}

/// Where in its parameter a dispatch handle is.
pub enum HandlePosition {
    Itself,
    /// In an array with this count.
    First(String),
    /// In a property list, under this key.
    Listed(i128),
}

impl<'a> LookedUpFunction<'a> {
    pub fn new(
        model: &'a Model,
        style: &Style,
        signature: &'a Signature,
        declared: LinkedFunction<'a>,
        omitted: Vec<(String, RustCode)>,
    ) -> Self {
        let name = declared.name;
        let arguments = names::parameters(signature);
        let parameters = model.roles(name);
        let written = |parameter: &Parameter<'_>| PrivateOutput {
            parameter: arguments[parameter.id.position].clone(),
            count: parameter.role.count().map(|count| arguments[count.position].clone()),
        };
        let is_private = |ty: &'a Type| {
            model.is_handle(ty) && ty.name().and_then(|ty| model.route(ty)).is_none()
        };
        let failure = Failure::of(model, signature, &parameters, &arguments);
        let is_written = |parameter: &&Parameter<'a>| {
            matches!(parameter.role, Role::Out { .. } | Role::Slice { written: true, .. })
                && (matches!(failure, Failure::Status) || model.is_handle(&signature.result))
                && parameter.ty.pointee().is_some_and(|(to, _)| is_private(to))
        };
        let owners = || model.requirements(name);
        let version = owners()
            .map(|(owner, requirement)| owner.core.or(requirement.needs_core))
            .min()
            .flatten();
        let extensions = owners()
            .filter(|_| !model.is_core(name))
            .map(|(owner, _)| (model.advertised_name(owner), model.compatible_revisions(owner)));
        let is_old_enough = style
            .linked_up_to
            .is_none_or(|newest| declared.version.is_some_and(|version| version <= newest));
        Self {
            name,
            provenance: Provenance::of(model, name),
            when: declared.when,
            function: declared.function,
            omitted,
            version: version.map_or([1, 0], |version| [version.major, version.minor]),
            extensions: extensions.collect(),
            has_slot: model.dispatch().iter().any(|slot| slot == name),
            is_linked: declared.is_in_every_loader && is_old_enough,
            dispatch_handle: dispatch_handle(model, name, &arguments),
            returns_private: is_private(&signature.result),
            writes_private: parameters.iter().filter(is_written).map(written).collect(),
            failure,
            has_raw_handles: style.handles == Handles::Raw,
            arguments,
        }
    }
}

fn dispatch_handle<'a>(
    model: &'a Model,
    command: &str,
    names: &[String],
) -> Option<DispatchHandle<'a>> {
    let Routing { parameter, place, handle, status, .. } = model.routing(command)?;
    Some(DispatchHandle {
        parameter: names[parameter.position].clone(),
        place: match place {
            api::Place::Itself => HandlePosition::Itself,
            api::Place::First { count } => HandlePosition::First(names[count.position].clone()),
            api::Place::Listed { key } => HandlePosition::Listed(model.integer(key)?),
        },
        route: model.route(handle).map(|_| handle),
        status: model.integer(status)?,
    })
}
