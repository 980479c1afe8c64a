//! What each command takes and gives, in the terms of `support/layers/description.rs`.

use super::shapes::Shapes;
use crate::plan::{failure::Failure, groups::Named};
use clbind_registry::{
    Item, Model, Query, Version,
    api::{Answer, Effects, Parameter, Role},
    c::{Declaration, Signature, Type},
};
use std::collections::{BTreeMap, HashSet};

pub struct Description<'a> {
    pub version: Option<Version>,
    pub extensions: Vec<&'a str>,
    pub parameters: Vec<Described<'a>>,
    /// The shape of a result that is neither nothing nor a status.
    pub result: Option<String>,
}

pub struct Described<'a> {
    pub name: &'a str,
    pub usage: Reading<'a>,
    pub shape: String,
    pub read_on_failure: Vec<i128>,
    pub only_if: Option<(usize, u64)>,
    pub references: i8,
}

/// A number is the position of a parameter.
pub enum Reading<'a> {
    Value,
    Status,
    Input(Length),
    Output(Length),
    Data(usize),
    Text,
    Texts {
        count: usize,
        lengths: Option<usize>,
    },
    /// By its place in [`Tables::lists`].
    Properties(&'a str),
    List {
        room: usize,
        count_ret: usize,
    },
    /// The key's position, and its place in [`Tables::answers`].
    Reply {
        room: usize,
        size_ret: usize,
        key: Option<(usize, &'a str)>,
    },
    QueryInput {
        size: usize,
        key: usize,
        keys: Vec<u64>,
    },
}

pub enum Length {
    One,
    Fixed(usize),
    Counted(usize),
}

/// The keys of queries and of property lists.
#[derive(Default)]
pub struct Tables<'a> {
    pub answers: BTreeMap<&'a str, Vec<Key<'a>>>,
    pub lists: BTreeMap<&'a str, Vec<Key<'a>>>,
}

pub struct Key<'a> {
    pub name: &'a str,
    pub value: u64,
    pub shape: String,
    pub is_array: bool,
    /// The word that ends a nested list.
    pub end: Option<i64>,
    pub is_owned: bool,
    pub is_required: bool,
    /// The place in [`Tables::lists`] of the property list that a reply is.
    pub list: Option<&'a str>,
}

pub struct Describer<'a> {
    model: &'a Model,
    present: HashSet<&'a str>,
    pub shapes: Shapes<'a>,
    pub tables: Tables<'a>,
}

impl<'a> Describer<'a> {
    pub fn new(model: &'a Model, items: &[&'a Item], groups: &[Named<'a>]) -> Self {
        let present = items.iter().map(|item| item.name.as_str()).collect();
        Self { model, present, shapes: Shapes::new(model, groups), tables: Tables::default() }
    }

    /// `roles` are empty for a command that has none, whose arguments are then mere values.
    pub fn command(
        &mut self,
        name: &'a str,
        signature: &'a Signature,
        roles: &[Parameter<'a>],
        effects: &Effects<'a>,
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
        let parameters = signature.params.iter().enumerate();
        Description {
            version: model.requirements(name).filter_map(|(owner, _)| owner.core).min(),
            extensions,
            parameters: parameters
                .map(|(at, declared)| self.parameter(name, declared, roles.get(at), roles, effects))
                .collect(),
            result: matches!(failure, Failure::Zero(_))
                .then(|| self.shapes.of(&signature.result, "")),
        }
    }

    fn parameter(
        &mut self,
        command: &str,
        declared: &'a Declaration,
        own: Option<&Parameter<'a>>,
        all: &[Parameter<'a>],
        effects: &Effects<'a>,
    ) -> Described<'a> {
        let model = self.model;
        let pointed = own
            .filter(|_| !model.is_maybe_ignored(command, declared))
            .and_then(|own| self.pointed(own, all));
        let (usage, ty) = pointed.unwrap_or((Reading::Value, declared.ty.clone()));
        // What a `void *` points to depends on the parameter for which the wrapper passes a constant.
        let is_untyped = declared.ty.pointee().is_some_and(|(to, _)| to.is_void())
            && matches!(usage, Reading::Input(_));
        let only_if = all.iter().filter(|_| is_untyped).find_map(|other| match other.role {
            Role::Constant { constant, .. } => {
                Some((other.id.position, self.value(constant)? as u64))
            }
            _ => None,
        });
        let statuses = model.read_on_failure(command, declared).iter();
        Described {
            name: &declared.name,
            usage,
            shape: self.shapes.of(&ty, &declared.name),
            read_on_failure: statuses
                .filter_map(|status| self.value(status))
                .filter(|status| i32::try_from(*status).is_ok())
                .collect(),
            only_if,
            references: own
                .filter(|_| self.shapes.is_counted(&ty))
                .map_or(0, |own| effects.references_gained(own.id)),
        }
    }

    /// How the driver uses a pointer, and the type of its elements, if a layer may safely read through it.
    fn pointed(
        &mut self,
        own: &Parameter<'a>,
        all: &[Parameter<'a>],
    ) -> Option<(Reading<'a>, Type)> {
        let (pointee, _) = self.model.registry().underlying(own.ty).pointee()?;
        let count = own.role.count().map(|count| count.position);
        let (named, element) =
            (|name: &str| Type::Named(name.into()), own.element.as_ref().unwrap_or(pointee));
        let key = all.iter().find_map(|other| match other.role {
            Role::Key { key_type, .. } => Some((other.id.position, key_type)),
            _ => None,
        });
        let usage = match own.role {
            Role::Data { .. } => return Some((Reading::Data(count?), named("uint8_t"))),
            Role::Reply { count_ret, .. } => {
                key.into_iter().for_each(|(_, key_type)| self.add_answers(key_type));
                return Some((
                    Reading::Reply { room: count?, size_ret: count_ret.position, key },
                    named("uint8_t"),
                ));
            }
            Role::Input { .. } => {
                let (key, key_type) = key?;
                let takers = self.queries(key_type).filter(|query| query.input.is_some());
                let keys =
                    takers.filter_map(|query| Some(self.value(&query.key)? as u64)).collect();
                return Some((Reading::QueryInput { size: count?, key, keys }, named("size_t")));
            }
            _ if element.is_void() || !self.has(element) => return None,
            Role::Status => Reading::Status,
            Role::Reference { .. } => Reading::Input(Length::One),
            Role::Out { .. } | Role::CountRet { .. } => Reading::Output(Length::One),
            Role::Array { length, .. } => Reading::Input(Length::Fixed(length)),
            Role::Slice { written: true, .. } => Reading::Output(Length::Counted(count?)),
            Role::String { .. } => Reading::Text,
            Role::Strings { .. } => Reading::Texts { count: count?, lengths: None },
            Role::Buffers { lengths, .. } if element.pointee()?.0.name() == Some("char") => {
                Reading::Texts { count: count?, lengths: Some(lengths.position) }
            }
            Role::Slice { .. }
            | Role::Buffers { .. }
            | Role::Lengths { .. }
            | Role::Offsets { .. } => Reading::Input(Length::Counted(count?)),
            Role::List { count_ret, .. } => {
                Reading::List { room: count?, count_ret: count_ret.position }
            }
            Role::Properties { list, .. } => Reading::Properties(self.add_list(list)?),
            _ => return None,
        };
        Some((usage, element.clone()))
    }

    fn value(&self, constant: &str) -> Option<i128> {
        self.model.constant(constant)?.value.integer()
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
    fn key(&mut self, name: &'a str, ty: &Type) -> Option<Key<'a>> {
        let value = self.value(name).filter(|_| self.has(ty))? as u64;
        Some(Key {
            name,
            value,
            shape: self.shapes.of(ty, name),
            is_array: false,
            end: None,
            is_owned: false,
            is_required: false,
            list: None,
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
                    Key { is_array: true, ..self.key(&query.key, element)? }
                }
                _ => return None,
            };
            let list = query.property_list.as_ref().and_then(|words| self.add_list(words));
            Some(Key { is_owned: query.is_owned == Some(true), list, ..key })
        });
        let keys = keys.collect();
        self.tables.answers.insert(key_type, keys);
    }

    /// Returns the name of the kind of list that has these words.
    fn add_list(&mut self, words: &str) -> Option<&'a str> {
        let list = self.model.property_list_of(words)?;
        if !self.tables.lists.contains_key(list.name.as_str()) {
            let keys = list.keys.iter().filter_map(|property| {
                let end =
                    property.end.as_ref().and_then(|end| self.value(end)).map(|end| end as i64);
                Some(Key {
                    is_array: end.is_some(),
                    is_required: property.required,
                    end,
                    ..self.key(&property.key, &property.value)?
                })
            });
            let keys = keys.collect();
            self.tables.lists.insert(&list.name, keys);
        }
        Some(&list.name)
    }
}
