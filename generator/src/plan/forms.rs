//! Turns one way of calling a command into its *forms*: the Rust wrappers, such as one with a slice and one with a raw
//! pointer.

use super::{
    duties, needs, passes,
    types::TypeMapper,
    wrapper::{Creation, Form, FormKind, HostMemory, Id, OutputBuffer, Pass, RegionUnit, Returned},
};
use crate::{names, support};
use clbind_registry::{
    Interface, Model,
    api::{self, Call, Parameter, Role},
    c::{Signature, StringResult},
};
use std::collections::HashSet;

/// What is known of a command while its wrappers are planned.
pub struct CommandFacts<'a, 't> {
    pub model: &'a Model,
    pub name: &'a str,
    pub signature: &'a Signature,
    pub owner: &'a Interface,
    /// The commands that share its table.
    pub table: &'t HashSet<&'a str>,
}

impl<'a> CommandFacts<'a, '_> {
    pub fn forms(&self, call: &Call<'a>) -> StringResult<Vec<Form<'a>>> {
        let naming = self.model.naming();
        let stem = naming
            .command(self.name)
            .map_or_else(|| names::wrapper(self.name, self.owner, naming), str::to_owned);
        let base = Form {
            name: call.variant.map_or(stem.clone(), |word| format!("{stem}_{word}")),
            variant: call.variant,
            params: passes::params(self.model, call)?,
            outcome: self.outcome(call)?,
            kind: FormKind::Only,
            notes: call.notes.clone(),
            duties: Vec::new(),
        };
        let mut splits =
            call.parameters.iter().filter_map(|parameter| self.split(call, &base, parameter));
        let mut forms = match (splits.next(), splits.next()) {
            (Some(_), Some(_)) => {
                return Err("two parameters each need wrappers of their own".into());
            }
            (Some(_), _) if matches!(base.outcome, Returned::Reply(_) | Returned::List { .. }) => {
                return Err(ALONE.into());
            }
            (split, _) => split.unwrap_or_else(|| vec![base.clone()]),
        };
        for form in &mut forms {
            self.check(form)?;
            form.duties = duties::of(self.model, self.owner, call, form);
        }
        Ok(forms)
    }

    fn outcome(&self, call: &Call<'a>) -> StringResult<Returned<'a>> {
        let mut filled =
            call.parameters.iter().filter_map(|parameter| self.filled(call, parameter));
        let returns_more = call
            .parameters
            .iter()
            .any(|parameter| matches!(parameter.role, Role::Out { optional: false, .. }));
        Ok(match (filled.next(), filled.next(), call.outcome) {
            (Some(_), Some(_), _) => return Err("two parameters each decide the result".into()),
            (Some(outcome), _, api::Outcome::Status) if !returns_more => outcome,
            (Some(_), ..) => return Err(ALONE.into()),
            (.., api::Outcome::Created { also_on_failure: true, .. }) if returns_more => {
                return Err("`also_on_failure` does not go with `out`".into());
            }
            (.., api::Outcome::Created { status, also_on_failure: true, .. }) => {
                Returned::AlsoOnFailure { status }
            }
            (.., api::Outcome::Created { status, .. }) => Returned::Created {
                status,
                is_handle: self.model.is_handle(&self.signature.result),
            },
            (.., api::Outcome::Status) => Returned::Status,
            (.., api::Outcome::Nothing) => Returned::Nothing,
            (.., api::Outcome::Allocation) => Returned::Allocation,
            (.., api::Outcome::Address) => Returned::Address,
        })
    }

    /// What the wrapper returns, if the driver fills this parameter with the result.
    fn filled(&self, call: &Call<'a>, parameter: &Parameter<'a>) -> Option<Returned<'a>> {
        let filled = |room, used| OutputBuffer { room, memory: parameter.id, used };
        Some(match parameter.role {
            Role::List { count, count_ret, .. } => Returned::List {
                element: TypeMapper::outside_sys(self.model).of(parameter.element.as_ref()?),
                items: filled(count, count_ret),
            },
            Role::Reply { count, count_ret, key: Some(key), .. } => Returned::Query {
                key_type: call[key].ty.name()?,
                key,
                reply: filled(count, count_ret),
            },
            Role::Reply { count, count_ret, .. } => Returned::Reply(filled(count, count_ret)),
            _ => return None,
        })
    }

    /// The forms that replace `base`, if the parameter's role needs more than one wrapper or a special one.
    fn split(
        &self,
        call: &Call<'a>,
        base: &Form<'a>,
        parameter: &Parameter<'a>,
    ) -> Option<Vec<Form<'a>>> {
        let pointer = parameter.id;
        let creation = |flags| {
            let list = base.params.iter().find_map(|param| match param.pass {
                Pass::Properties { list, .. } => Some((param.id, list)),
                _ => None,
            });
            Creation { pointer, flags, list }
        };
        Some(match parameter.role {
            Role::Bytes { count, blocking: Some(blocking), .. } => {
                transfers(base, pointer, Some(count), blocking)
            }
            Role::Rectangle { blocking, .. } | Role::Pixels { blocking, .. } => {
                transfers(base, pointer, None, blocking)
            }
            Role::Data { count, nullable: true, .. } => {
                let word = self.model.naming().null_form(self.name, call.variant, pointer.name)?;
                let changes = [(Some(pointer), Pass::Null), (Some(count), Pass::Value)];
                let null = changed(base, &format!("_{word}"), FormKind::NullData(pointer), changes);
                vec![base.clone(), null]
            }
            Role::HostBuffer { flags, count, .. } => {
                creations(base, creation(flags), Some(count), HostMemory::Buffer)
            }
            Role::HostImage { flags, format, dimensions, .. } => {
                let image = HostMemory::Image { format, shape: dimensions };
                creations(base, creation(flags), None, image)
            }
            Role::HostPointer { flags, .. } => {
                vec![changed(base, "", FormKind::HostPointer(creation(flags)), [])]
            }
            Role::Key { .. } => {
                let Returned::Query { key, reply, .. } = base.outcome else { return None };
                let input = base.params.iter().find(|param| matches!(param.pass, Pass::Input));
                let changes = [
                    (Some(key), Pass::Value),
                    (Some(reply.memory), Pass::ReplyMemory),
                    (input.map(|param| param.id), Pass::InputWords),
                ];
                let into = changed(base, "_into", FormKind::Only, changes);
                vec![base.clone(), Form { outcome: Returned::Reply(reply), ..into }]
            }
            _ => return None,
        })
    }

    /// Refuses a form that would not compile.
    fn check(&self, form: &Form<'_>) -> StringResult<()> {
        let inputs = form.params.iter().filter(|param| matches!(param.pass, Pass::Input)).count();
        if inputs > usize::from(matches!(form.outcome, Returned::Query { .. })) {
            return Err("`input` goes with a query, once".into());
        }
        for param in &form.params {
            if let Pass::Bytes { bound: Some(region), .. } = &param.pass
                && let RegionUnit::Pixels { query, .. } = region.unit
                && !(self.table.contains(query) && query == support::IMAGE_QUERY)
            {
                return Err(format!("its table has no `{query}` that describes images"));
            }
        }
        form.support().into_iter().try_for_each(|file| needs::check(self.model, file))
    }
}

const ALONE: &str = "a query, reply or list must be all that the command returns";

/// A copy of `base` with a suffix on its name, another kind, and some parameters passed in another way.
fn changed<'a, const N: usize>(
    base: &Form<'a>,
    suffix: &str,
    kind: FormKind<'a>,
    changes: [(Option<Id<'a>>, Pass<'a>); N],
) -> Form<'a> {
    let mut form = Form { name: format!("{}{suffix}", base.name), kind, ..base.clone() };
    for (id, pass) in changes.into_iter().filter_map(|(id, pass)| Some((id?, pass))) {
        form[id].pass = pass;
    }
    form
}

/// The two forms of a read or a write: one that blocks and takes a slice, and one that takes a raw pointer.
fn transfers<'a>(
    base: &Form<'a>,
    pointer: Id<'a>,
    size: Option<Id<'a>>,
    blocking: Id<'a>,
) -> Vec<Form<'a>> {
    let raw = [(Some(pointer), Pass::Pointer { optional: false }), (size, Pass::Value)];
    let raw = changed(base, "_ptr", FormKind::Transfer { pointer, size, blocking }, raw);
    let kind = FormKind::Blocking { from_ptr: raw.name.clone() };
    vec![changed(base, "", kind, [(Some(blocking), Pass::True)]), raw]
}

/// The three forms that create a memory object: without host memory, from a slice, and from a raw pointer.
fn creations<'a>(
    base: &Form<'a>,
    creation: Creation<'a>,
    size: Option<Id<'a>>,
    slice: HostMemory<'a>,
) -> Vec<Form<'a>> {
    let [from_slice, from_ptr] = ["_from_slice", "_from_ptr"];
    let kind = |memory| FormKind::Host {
        creation,
        memory,
        from_slice: base.name.clone() + from_slice,
        from_ptr: base.name.clone() + from_ptr,
    };
    let pointer = Some(creation.pointer);
    let without = [(pointer, Pass::Null), (size, Pass::Value)];
    let raw = [(pointer, Pass::Pointer { optional: true }), (size, Pass::Value)];
    vec![
        changed(base, "", kind(HostMemory::None), without),
        changed(base, from_slice, kind(slice), []),
        changed(base, from_ptr, FormKind::HostPointer(creation), raw),
    ]
}
