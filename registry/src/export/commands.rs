//! Commands, with the roles of their parameters and the duties of their callers.

use super::{
    callbacks::Callback,
    interfaces::{Owner, owners},
    reading::Reading,
    shape::Typed,
};
use crate::{
    Definition, Diagnostic, Item, Model, Result,
    api::{self, Closure, Direction, Effects, Implied, Outcome, Place, Role, Routing, Rule, Usage},
    c::{Declaration, Signature},
};
use serde::Serialize;
use std::collections::BTreeMap;

/// A function of the API, and the usual way to call it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Command<'a> {
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    /// The statuses that its specification lists. It is empty if it reports none, or if they are not known.
    statuses: Vec<api::Status<'a>>,
    /// The core versions and extensions that have it.
    owners: Vec<Owner<'a>>,
    result: Typed,
    /// Null if it has no roles.
    outcome: Option<Outcome<'a>>,
    #[serde(flatten)]
    call: Call<'a>,
    /// Other legal ways to call it, each under a word that tells it apart.
    variants: BTreeMap<&'a str, Call<'a>>,
    /// Why it has no roles. Its duties are then not known either.
    undescribed: Option<String>,
    effects: Effects<'a>,
    /// Error conditions of a common shape, beyond those that its roles and its effects imply.
    rules: Vec<Rule<'a>>,
    /// Null if it takes no handle, or if the loader serves it.
    routing: Option<Routing<'a>>,
}

/// One legal way to call a command.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Call<'a> {
    parameters: Vec<Parameter<'a>>,
    /// What the caller must ensure, because no check can.
    duties: Vec<Duty<'a>>,
    /// What a caller should know, and that is no duty.
    notes: Vec<&'a str>,
    /// Null if it takes none, or if the overlay does not describe it.
    callback: Option<Callback<'a>>,
}

/// A parameter of a command, as one way of calling uses it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Parameter<'a> {
    name: &'a str,
    /// What it means, in a sentence or two in which backticks mark C names. Null if the overlay does not say.
    summary: Option<&'a str>,
    #[serde(flatten)]
    ty: Typed,
    #[serde(flatten)]
    role: OptionalRole<'a>,
    /// How much it points to: the parameter that holds the number, or the number itself. Its role
    /// says whether elements or bytes are counted.
    count: Option<Count<'a>>,
    /// Null if it has no role.
    direction: Option<Direction>,
    /// Whether a null pointer is legal in some call. Null if it has no role.
    nullable: Option<bool>,
    /// What it points to, where that is one value or an array and has a size.
    element: Option<Typed>,
    #[serde(flatten)]
    reading: Reading<'a>,
}

/// The role of a parameter, which may be null.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
enum OptionalRole<'a> {
    Known(Role<'a>),
    /// A parameter of a command that is `undescribed`.
    Unknown {
        role: (),
    },
}

/// A number of elements: the name of the parameter that gives it, or the number itself.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Count<'a> {
    Parameter(&'a str),
    Fixed(usize),
}

/// Something that a caller must ensure.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Duty<'a> {
    /// The name under which commands share it.
    name: Option<&'a str>,
    /// The parameter from whose role it follows.
    parameter: Option<&'a str>,
    /// Its words, in which backticks mark C names.
    text: String,
}

/// The commands in `closure`, which gains what their roles refer to.
pub fn all<'a>(
    model: &'a Model,
    closure: &mut Closure<'a>,
    misfits: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<&'a str, Command<'a>>> {
    let mut commands = BTreeMap::new();
    for Item { name, definition, location, .. } in closure.clone().items() {
        let Definition::Command(signature) = definition else { continue };
        let (calls, undescribed) = match model.usage(name) {
            Some(Usage::Calls(calls)) => (calls, None),
            Some(Usage::Raw(reason)) => (Vec::new(), Some(reason.to_owned())),
            Some(Usage::Misfit(location, cause)) => {
                misfits.push(location.error(format!("the overlay does not fit `{name}`: {cause}")));
                (Vec::new(), Some(format!("The overlay does not fit it: {cause}.")))
            }
            Some(Usage::Unknown) | None => {
                (Vec::new(), Some("The overlay has no entry for it.".to_owned()))
            }
        };
        let command = Command {
            summary: model.summary(name),
            statuses: model.statuses(name),
            owners: owners(model, name),
            result: Typed::new(model, &signature.result),
            outcome: calls.first().map(|usual| usual.outcome),
            call: calls.first().map_or_else(
                || undescribed_call(model, name, signature),
                |usual| call(model, name, signature, usual),
            ),
            variants: calls
                .iter()
                .filter_map(|other| Some((other.variant?, call(model, name, signature, other))))
                .collect(),
            undescribed,
            effects: model.effects(name).unwrap_or_default(),
            rules: model.rules(name),
            routing: model.routing(name),
        };
        let hooks = calls.iter().filter_map(|call| call.callback.as_ref()?.destructor);
        let further = hooks.chain(command.references(model)).filter(|name| model.is_usable(name));
        for name in calls.iter().flat_map(api::Call::references).chain(further) {
            closure.require(name, location)?;
        }
        commands.insert(name.as_str(), command);
    }
    Ok(commands)
}

impl<'a> Command<'a> {
    /// The commands and the constants that its facts name, beyond its roles.
    fn references(&self, model: &'a Model) -> impl Iterator<Item = &'a str> {
        let frees = self.effects.allocates.iter().flat_map(|allocation| &allocation.freed_by);
        let unmap = self.effects.maps.map(|mapping| mapping.unmapped_by);
        let routed = self.routing.into_iter().flat_map(|routing| match routing.place {
            Place::Listed { key } => vec![routing.handle, routing.status, key],
            Place::Itself | Place::First { .. } => vec![routing.status],
        });
        let read = self.call.parameters.iter().flat_map(|own| own.reading.references());
        frees
            .copied()
            .chain(unmap)
            .chain(routed)
            .chain(read)
            .chain(self.statuses.iter().map(|status| status.name))
            .chain(self.rules.iter().flat_map(|rule| model.rule_constants(rule)))
    }
}

/// A parameter with all that is known of it without a role.
fn without_role<'a>(model: &'a Model, command: &str, declared: &'a Declaration) -> Parameter<'a> {
    Parameter {
        name: &declared.name,
        summary: model.parameter_summary(command, declared),
        ty: Typed::new(model, &declared.ty),
        role: OptionalRole::Unknown { role: () },
        count: None,
        direction: None,
        nullable: None,
        element: None,
        reading: Reading::new(model, command, declared),
    }
}

fn undescribed_call<'a>(model: &'a Model, command: &str, signature: &'a Signature) -> Call<'a> {
    let parameters = signature.params.iter().map(|own| without_role(model, command, own));
    Call { parameters: parameters.collect(), ..Call::default() }
}

fn call<'a>(
    model: &'a Model,
    command: &str,
    signature: &'a Signature,
    call: &api::Call<'a>,
) -> Call<'a> {
    let parameters = call.parameters.iter().map(|parameter| Parameter {
        role: OptionalRole::Known(parameter.role.clone()),
        count: match parameter.role {
            Role::Array { length, .. } => Some(Count::Fixed(length)),
            _ => parameter.role.count().map(|count| Count::Parameter(count.name)),
        },
        direction: Some(parameter.direction),
        nullable: Some(parameter.nullable),
        element: parameter.element.as_ref().map(|element| Typed::new(model, element)),
        ..without_role(model, command, &signature.params[parameter.id.position])
    });
    let stated = call.duties.iter().map(|duty| Duty {
        name: duty.name,
        parameter: None,
        text: duty.text.to_owned(),
    });
    Call {
        parameters: parameters.collect(),
        duties: call.parameters.iter().filter_map(implied).chain(stated).collect(),
        notes: call.notes.clone(),
        callback: call.callback.as_ref().map(|callback| Callback::new(model, callback)),
    }
}

fn implied<'a>(parameter: &api::Parameter<'a>) -> Option<Duty<'a>> {
    let it = parameter.id.name;
    let (name, text) = match parameter.implied.as_ref()? {
        Implied::LiveHandles => (
            "live_handles",
            format!("Each handle in `{it}` must be live, and belong to the driver that is called."),
        ),
        Implied::ValidContents { .. } => (
            "valid_contents",
            format!(
                "Each handle and pointer in `{it}` must be null where the command allows that, or \
                 else be valid for all that the driver does with it."
            ),
        ),
        Implied::ValidProperties => (
            "valid_properties",
            format!("Any handle or pointer in `{it}` must be valid for its key."),
        ),
        Implied::LateCallback => (
            "late_callback",
            format!(
                "`{it}` may be called later and on any thread, and its user data must stay valid \
                 until its last call. It must not make an OpenCL call that blocks."
            ),
        ),
        Implied::KeptUntilComplete => (
            "kept_until_complete",
            format!(
                "`{it}` must stay valid until the command completes, which is after the call unless that blocks."
            ),
        ),
        Implied::KeptByObject => (
            "kept_by_object",
            format!(
                "`{it}` must cover the whole object. If a flag makes the driver keep it, it must \
                 stay valid until the object is destroyed."
            ),
        ),
        Implied::Stated => return None,
    };
    Some(Duty { name: Some(name), parameter: Some(it), text })
}
