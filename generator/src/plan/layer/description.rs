//! Plans the record that describes each command to a layer. The generated crate has the records' types in
//! `layer::description`.

use super::{literals::Literals, shapes::Shapes};
use crate::plan::{
    failure::Failure, groups::NamedGroup, provenance::first_version, types::RustCode,
};
use clbind_registry::{
    Item, Model, Query, Version,
    api::{Answer, Call, Direction, Mistake, Outcome, Parameter, Role},
    c::{Declaration, Signature, Type},
};
use std::collections::{BTreeMap, HashSet};

/// The record of one command. Facts from the model are already Rust expressions.
pub struct Description<'a> {
    pub version: Option<Version>,
    pub extensions: Vec<&'a str>,
    pub has_roles: bool,
    /// The usual call, and then the others.
    pub calls: Vec<DescribedCall<'a>>,
    pub outcome: RustCode,
    /// The shape of a result that is neither nothing nor a status.
    pub result: Option<String>,
    pub callback: Option<RustCode>,
    pub effects: RustCode,
    pub rules: RustCode,
}

/// One way to call a command, in its record.
pub struct DescribedCall<'a> {
    pub variant: &'a str,
    pub parameters: Vec<DescribedParameter<'a>>,
    pub duties: RustCode,
    pub notes: Vec<&'a str>,
}

/// One parameter in a command's record, with what a layer needs to read and print its argument.
#[derive(Default)]
pub struct DescribedParameter<'a> {
    pub name: &'a str,
    pub c_type: String,
    pub role: String,
    pub shape: String,
    /// Whether a layer may read what the pointer points to.
    pub is_followed: bool,
    /// A limit on that: the position of another parameter, and the values that it must have.
    pub only_if: Option<(usize, Vec<u64>)>,
    /// Who writes what it points to, or `None` for an input.
    pub direction: Option<RustCode>,
    pub is_nullable: bool,
    pub implied: Option<RustCode>,
    pub handle: Option<&'a str>,
    /// For the reply of a query, its key in [`Tables::answers`].
    pub answers: Option<&'a str>,
    /// For a property list, its key in [`Tables::lists`].
    pub properties: Option<&'a str>,
    pub ignored_if_made_by: &'a [String],
    pub if_invalid: Option<i32>,
    pub if_empty: Option<i32>,
    pub if_invalid_handle: Option<i32>,
}

/// The keys that records refer to: those of queries by their C type, and those of property lists by the list's name.
#[derive(Default)]
pub struct Tables<'a> {
    pub answers: BTreeMap<&'a str, Vec<DescribedKey<'a>>>,
    pub lists: BTreeMap<&'a str, Vec<DescribedKey<'a>>>,
}

/// A query key or a property key, with the type of its value.
#[derive(Default)]
pub struct DescribedKey<'a> {
    pub name: &'a str,
    pub value: u64,
    pub shape: String,
    pub is_array: bool,
    /// The word that ends a nested list.
    pub end: Option<i64>,
    pub is_owned: bool,
    pub is_required: bool,
    /// If the reply is a property list, its key in [`Tables::lists`].
    pub list: Option<&'a str>,
}

/// Makes the commands' records, and collects the types and the keys that those refer to.
pub struct Describer<'a> {
    model: &'a Model,
    present: HashSet<&'a str>,
    pub shapes: Shapes<'a>,
    pub tables: Tables<'a>,
    pub literals: Literals,
}

impl<'a> Describer<'a> {
    pub fn new(model: &'a Model, items: &[&'a Item], groups: &[NamedGroup<'a>]) -> Self {
        let present = items.iter().map(|item| item.name.as_str()).collect();
        let (shapes, literals) = (Shapes::new(model, groups), Literals::new());
        Self { model, present, shapes, tables: Tables::default(), literals }
    }

    /// The record of a command. One without roles has no `calls`, and its arguments are described as plain values.
    pub fn command(
        &mut self,
        name: &'a str,
        signature: &'a Signature,
        calls: &[Call<'a>],
        failure: &Failure,
    ) -> Description<'a> {
        let model = self.model;
        let owners = model.requirements(name).filter(|(owner, _)| owner.core.is_none());
        let names = owners.flat_map(|(owner, _)| {
            let others = model.also_in(&owner.name).iter().map(String::as_str);
            [model.advertised_name(owner)].into_iter().chain(others)
        });
        let mut extensions: Vec<&str> = names.collect();
        extensions.dedup();
        let each = [calls.first()].into_iter().chain(calls.iter().skip(1).map(Some));
        let described = each.map(|call| self.call(name, signature, call)).collect();
        let outcome = match (calls.first(), failure) {
            (_, Failure::Status) => Outcome::Status,
            (_, Failure::Nothing) => Outcome::Nothing,
            (Some(usual), Failure::Zero(_)) => usual.outcome,
            (None, Failure::Zero(_)) => Outcome::Address,
        };
        let literals = &self.literals;
        let callback = calls.first().and_then(|usual| usual.callback.as_ref()).map(|callback| {
            RustCode(format!(
                "Callback {{ parameter: {}, given: {}, called: {}, destructor: {:?} }}",
                literals.of(&callback.parameter),
                literals.of_enum("Given", &callback.given),
                literals.of_enum("Called", &callback.called),
                callback.destructor
            ))
        });
        Description {
            version: first_version(model, name),
            extensions,
            has_roles: !calls.is_empty(),
            calls: described,
            outcome: literals.of_enum("Outcome", &outcome),
            callback,
            effects: literals.of_effects(&model.effects(name).unwrap_or_default()),
            rules: literals.of(&model.rules(name)),
            result: matches!(failure, Failure::Zero(_))
                .then(|| self.shapes.of(&signature.result, "")),
        }
    }

    fn call(
        &mut self,
        command: &str,
        signature: &'a Signature,
        call: Option<&Call<'a>>,
    ) -> DescribedCall<'a> {
        let all = call.map_or(&[][..], |call| &call.parameters);
        let parameters = signature.params.iter().enumerate();
        DescribedCall {
            variant: call.and_then(|call| call.variant).unwrap_or_default(),
            parameters: parameters
                .map(|(at, declared)| self.parameter(command, declared, all.get(at), all))
                .collect(),
            duties: self.literals.of(&call.map_or(&[][..], |call| &call.duties)),
            notes: call.map(|call| call.notes.clone()).unwrap_or_default(),
        }
    }

    fn parameter(
        &mut self,
        command: &str,
        declared: &'a Declaration,
        own: Option<&Parameter<'a>>,
        all: &[Parameter<'a>],
    ) -> DescribedParameter<'a> {
        let model = self.model;
        let status = |name: &str| i32::try_from(model.integer(name)?).ok();
        let mut described = DescribedParameter {
            name: &declared.name,
            c_type: declared.ty.to_string(),
            role: self.literals.of_enum("Role", own.map_or(&Role::Value, |own| &own.role)).0,
            ..Default::default()
        };
        let followed = own.filter(|_| !model.is_maybe_ignored(command, declared));
        let element = followed.and_then(|own| self.follow(own, all, &mut described));
        described.is_followed = element.is_some();
        described.shape = self.shapes.of(element.as_ref().unwrap_or(&declared.ty), &declared.name);
        let Some(own) = own else { return described };
        let handle = model.handle_name(own.element.as_ref().unwrap_or(own.ty));
        let status_for = |mistake| status(model.status_for(command, declared, mistake)?);
        DescribedParameter {
            direction: (own.direction != Direction::In)
                .then(|| self.literals.of_enum("Direction", &own.direction)),
            is_nullable: own.nullable,
            implied: own.implied.as_ref().map(|implied| self.literals.of_enum("Implied", implied)),
            handle: handle
                .and_then(|name| Some(model.registry().items.get_key_value(name)?.0.as_str())),
            ignored_if_made_by: model.ignored_if_made_by(command, declared),
            if_invalid: status_for(Mistake::Invalid),
            if_empty: status_for(Mistake::Empty),
            if_invalid_handle: handle.and_then(|handle| status(model.status_for_handle(handle)?)),
            ..described
        }
    }

    /// The type of a pointer's elements, if a layer may safely read through it. The keys and conditions needed for that
    /// go into `described`.
    fn follow(
        &mut self,
        own: &Parameter<'a>,
        all: &[Parameter<'a>],
        described: &mut DescribedParameter<'a>,
    ) -> Option<Type> {
        let (pointee, _) = self.model.registry().underlying(own.ty).pointee()?;
        let named = |name: &str| Some(Type::Named(name.into()));
        let element = own.element.as_ref().unwrap_or(pointee);
        let key = all.iter().find_map(|other| match other.role {
            Role::Key { key_type, .. } => Some((other.id.position, key_type)),
            _ => None,
        });
        let typed = Some(element.clone()).filter(|element| !element.is_void() && self.has(element));
        match own.role {
            Role::Data { .. } => named("uint8_t"),
            Role::Reply { .. } => {
                described.answers =
                    key.map(|(_, key_type)| key_type).inspect(|it| self.add_answers(it));
                named("uint8_t")
            }
            Role::Input { .. } => {
                let (key, key_type) = key?;
                let takers = self.queries(key_type).filter(|query| query.input.is_some());
                let keys = takers.filter_map(|query| Some(self.model.integer(&query.key)? as u64));
                described.only_if = Some((key, keys.collect()));
                named("size_t")
            }
            Role::Properties { list, .. } => {
                let typed = typed?;
                described.properties = Some(self.add_list(list)?);
                Some(typed)
            }
            // An array of texts has the shape of their characters.
            Role::Buffers { .. } if element.pointee()?.0.name() == Some("char") => named("char"),
            Role::Reference { .. }
            | Role::Array { .. }
            | Role::Slice { written: false, .. }
            | Role::Buffers { .. }
            | Role::Lengths { .. }
            | Role::Offsets { .. } => {
                // What a `void *` points to depends on the parameter for which the wrapper passes a constant.
                described.only_if =
                    all.iter().filter(|_| pointee.is_void()).find_map(|other| match other.role {
                        Role::Constant { constant, .. } => {
                            Some((other.id.position, vec![self.model.integer(constant)? as u64]))
                        }
                        _ => None,
                    });
                typed
            }
            Role::Status
            | Role::Out { .. }
            | Role::CountRet { .. }
            | Role::Slice { .. }
            | Role::String { .. }
            | Role::Strings { .. }
            | Role::List { .. } => typed,
            Role::Value
            | Role::Boolean
            | Role::MemoryFlags
            | Role::Handle { .. }
            | Role::ForeignHandle
            | Role::Pointer { .. }
            | Role::Constant { .. }
            | Role::Zero
            | Role::Count { .. }
            | Role::Size { .. }
            | Role::Capacity { .. }
            | Role::Key { .. }
            | Role::FixedData { .. }
            | Role::Bytes { .. }
            | Role::Rectangle { .. }
            | Role::Pixels { .. }
            | Role::HostBuffer { .. }
            | Role::HostImage { .. }
            | Role::HostPointer { .. }
            | Role::Callback { .. }
            | Role::UserData { .. } => None,
        }
    }

    /// Whether `sys` has all that the type names.
    fn has(&self, ty: &Type) -> bool {
        let mut names = Vec::new();
        ty.references(&mut names);
        names.iter().all(|name| self.present.contains(name))
    }

    fn queries(&self, key_type: &'a str) -> impl Iterator<Item = &'a Query> + use<'a> {
        self.model.queries().iter().filter(move |query| query.key_type == key_type)
    }

    /// A key with one value.
    fn key(&mut self, name: &'a str, ty: &Type) -> Option<DescribedKey<'a>> {
        let value = self.model.integer(name).filter(|_| self.has(ty))? as u64;
        Some(DescribedKey {
            name,
            value,
            shape: self.shapes.of(ty, name),
            ..DescribedKey::default()
        })
    }

    fn add_answers(&mut self, key_type: &'a str) {
        if self.tables.answers.contains_key(key_type) {
            return;
        }
        let keys = self.queries(key_type).filter_map(|query| {
            let key = match (self.model.answer(query).ok()?, &query.result) {
                (Answer::Boolean | Answer::One(_), ty) => self.key(&query.key, ty)?,
                (_, Type::Array(element, _)) => {
                    DescribedKey { is_array: true, ..self.key(&query.key, element)? }
                }
                _ => return None,
            };
            let list = query.property_list.as_ref().and_then(|words| self.add_list(words));
            Some(DescribedKey { is_owned: query.is_owned == Some(true), list, ..key })
        });
        let keys = keys.collect();
        self.tables.answers.insert(key_type, keys);
    }

    /// Adds the keys of the property list whose elements have the type `words`, and returns that list's name.
    fn add_list(&mut self, words: &str) -> Option<&'a str> {
        let list = self.model.property_list_of(words)?;
        if !self.tables.lists.contains_key(list.name.as_str()) {
            let keys = list.keys.iter().filter_map(|property| {
                let end = property.end.as_ref().and_then(|end| self.model.integer(end));
                Some(DescribedKey {
                    is_array: end.is_some(),
                    is_required: property.required,
                    end: end.map(|end| end as i64),
                    ..self.key(&property.key, &property.value)?
                })
            });
            let keys = keys.collect();
            self.tables.lists.insert(&list.name, keys);
        }
        Some(&list.name)
    }
}
