//! Compares two registries.

use crate::{
    Constant, Definition, Interface, Item, Model,
    c::{Declaration, Member, Primitive, Type},
};
use serde::Serialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

/// The differences between two registries. It prints as a report and serialises as data.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The differences, by kind and name.
    pub changes: Vec<Change>,
}

/// The kind of declaration that a change is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// A core version or an extension.
    Extension,
    /// A function.
    Command,
    /// A constant or a macro.
    Constant,
    /// A struct or a union.
    Struct,
    /// Any other type.
    Type,
}

/// What happened to a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Only the old registry has it.
    Removed,
    /// Both have it, differently.
    Changed,
    /// Only the new registry has it.
    Added,
}

/// One difference.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it is about.
    pub kind: ChangeKind,
    /// What happened.
    pub action: Action,
    /// The C name.
    pub name: String,
    /// The old declaration or revision.
    pub old: Option<String>,
    /// The new declaration or revision.
    pub new: Option<String>,
    /// For a removed constant, the new ones that may have taken its place.
    pub successors: Vec<String>,
    /// Whether code that uses the name may stop compiling.
    pub breaks_callers: bool,
    /// Whether code built for one registry misbehaves with a driver built for the other.
    pub breaks_abi: bool,
}

/// One declaration of one registry, reduced to texts that can be compared with the other registry's.
struct View {
    kind: ChangeKind,
    /// How the report prints it.
    shown: String,
    /// What a caller's source code depends on.
    source: String,
    /// What compiled code depends on.
    abi: String,
    /// The extensions whose modules export it.
    owners: BTreeSet<String>,
    /// The groups that a constant is in.
    groups: BTreeSet<String>,
}

impl View {
    /// A declaration on which no code depends, and that has no owner and no group.
    fn new(kind: ChangeKind, shown: String) -> Self {
        Self {
            kind,
            shown,
            source: String::new(),
            abi: String::new(),
            owners: BTreeSet::new(),
            groups: BTreeSet::new(),
        }
    }
}

/// How strictly two types are compared: for source compatibility, or only for the ABI.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Source,
    /// All pointers count as one type, and so do signed and unsigned integers of one width.
    Abi,
}

impl Diff {
    /// Compares `old` with `new`.
    pub fn between(old: &Model, new: &Model) -> Self {
        let (before, after) = (views(old), views(new));
        let names: BTreeSet<&str> = before.keys().chain(after.keys()).copied().collect();
        let added: Vec<&str> =
            after.keys().copied().filter(|name| !before.contains_key(name)).collect();
        let mut changes = Vec::new();
        for name in names {
            let (was, is) = (before.get(name), after.get(name));
            let (mut breaks_callers, mut breaks_abi) = (is.is_none(), false);
            let (view, action) = match (was, is) {
                (Some(was), Some(is)) => {
                    let has_moved = !was.owners.is_subset(&is.owners);
                    if (&was.shown, &was.abi, &was.groups) == (&is.shown, &is.abi, &is.groups)
                        && !has_moved
                    {
                        continue;
                    }
                    breaks_callers = has_moved || was.source != is.source;
                    breaks_abi = was.abi != is.abi;
                    (is, Action::Changed)
                }
                (Some(was), None) => (was, Action::Removed),
                (None, Some(is)) => (is, Action::Added),
                (None, None) => continue,
            };
            let show = |view: &View| {
                let if_changed = |label: &str, of: fn(&View) -> &BTreeSet<String>| {
                    let names = Vec::from_iter(of(view).iter().map(String::as_str)).join(", ");
                    let is_changed = was.zip(is).is_some_and(|(was, is)| of(was) != of(is));
                    let names = if names.is_empty() { "none" } else { &names };
                    if is_changed { format!(" ({label} {names})") } else { String::new() }
                };
                let owners = if_changed("in", |view| &view.owners);
                format!("{}{owners}{}", view.shown, if_changed("groups:", |view| &view.groups))
            };
            let successors = if action == Action::Removed {
                successors(name, old, new, &added)
            } else {
                Vec::new()
            };
            let (old, new) = (was.map(show), is.map(show));
            changes.push(Change {
                kind: view.kind,
                action,
                name: name.to_owned(),
                old,
                new,
                successors,
                breaks_callers,
                breaks_abi,
            });
        }
        changes.sort_by_key(|change| (change.kind, change.action));
        Self { changes }
    }
}

/// New constants that have the removed one's value, or its name with a word put in front.
fn successors(name: &str, old: &Model, new: &Model, added: &[&str]) -> Vec<String> {
    let Some(removed) = old.constant(name) else { return Vec::new() };
    // Small values and single bits recur everywhere.
    let is_distinctive =
        removed.value.integer().is_some_and(|value| value.abs() >= 1000 && value.count_ones() > 1);
    let tail = name.trim_start_matches("CL");
    let follows = |candidate: &&&str| {
        new.constant(candidate).is_some_and(|constant| {
            candidate.ends_with(tail)
                || (is_distinctive && constant.value.integer() == removed.value.integer())
        })
    };
    added.iter().filter(follows).map(|name| (*name).to_owned()).collect()
}

fn views(model: &Model) -> BTreeMap<&str, View> {
    let registry = model.registry();
    let is_declared =
        |name: &str| model.deprecated(name).is_none() && !registry.defects.contains_key(name);
    let items = registry.items.values().map(|item| (item.name.as_str(), item_view(model, item)));
    let interfaces = registry
        .interfaces
        .iter()
        .map(|interface| (interface.name.as_str(), interface_view(interface)));
    let mut views: BTreeMap<&str, View> =
        items.chain(interfaces).filter(|(name, _)| is_declared(name)).collect();
    for group in model.groups() {
        let name = format!("{}{}", group.name, if group.is_bits { " as bits" } else { "" });
        for member in group.members {
            views.entry(member).and_modify(|view| _ = view.groups.insert(name.clone()));
        }
    }
    views
}

fn interface_view(interface: &Interface) -> View {
    let mut shown = match (interface.core, interface.revision) {
        (Some(version), _) => format!("OpenCL {version}"),
        (None, Some(revision)) => format!("revision {revision}"),
        (None, None) => "no revision".to_owned(),
    };
    if interface.experimental {
        shown.push_str(", experimental");
    }
    View::new(ChangeKind::Extension, shown)
}

fn item_view(model: &Model, item: &Item) -> View {
    let name = &item.name;
    let of_type = |kind, shown, ty: &Type| View {
        source: shape(model, ty, Level::Source),
        abi: shape(model, ty, Level::Abi),
        ..View::new(kind, shown)
    };
    let of_named_type = |shown| of_type(ChangeKind::Type, shown, &Type::Named(name.clone()));
    let view = match &item.definition {
        Definition::Constant(_) => match model.constant(name) {
            Some(Constant { type_name, value, .. }) => View {
                source: format!("{:?}", model.registry().primitive(type_name)),
                abi: value.to_string(),
                ..View::new(ChangeKind::Constant, format!("{type_name} {value}"))
            },
            None => View::new(ChangeKind::Constant, String::new()),
        },
        Definition::Macro { params, body } => View {
            source: params.len().to_string(),
            ..View::new(ChangeKind::Constant, format!("({}) {body}", params.join(", ")))
        },
        Definition::Command(signature) => {
            let ty = Type::Function(Box::new(signature.clone()));
            of_type(ChangeKind::Command, signature.declare(name), &ty)
        }
        Definition::Struct(members) => members_view(model, members, "; "),
        Definition::Union(members) => members_view(model, members, " or "),
        Definition::Alias(target) => of_type(ChangeKind::Type, target.to_string(), target),
        Definition::Vector { element, lanes } => of_named_type(format!("{lanes} of {element}")),
        Definition::Handle => of_named_type("handle".to_owned()),
        Definition::Opaque => of_named_type("opaque".to_owned()),
    };
    let owner = |interface: &Interface| {
        if interface.core.is_some() { "core".to_owned() } else { interface.name.clone() }
    };
    let owners = model.requirements(name).map(|(interface, _)| owner(interface)).collect();
    View { owners, ..view }
}

/// The view of a struct or a union, whose members stand with `separator` between them.
fn members_view(model: &Model, members: &[Member], separator: &str) -> View {
    let list = |describe: &dyn Fn(&Declaration) -> String| {
        let member = |member: &Member| {
            let fields = BTreeSet::from_iter(member.fields().iter().map(describe));
            Vec::from_iter(fields).join(" or ")
        };
        Vec::from_iter(members.iter().map(member)).join(separator)
    };
    View {
        source: list(&|field| format!("{} {}", shape(model, &field.ty, Level::Source), field.name)),
        abi: list(&|field| shape(model, &field.ty, Level::Abi)),
        ..View::new(ChangeKind::Struct, format!("{{ {} }}", list(&Declaration::to_string)))
    }
}

/// A type as text, without its typedefs and its parameters' names.
fn shape(model: &Model, ty: &Type, level: Level) -> String {
    let (registry, for_abi) = (model.registry(), level == Level::Abi);
    // A type with a defect may be circular.
    if ty.name().is_some_and(|name| registry.defects.contains_key(name)) {
        return ty.to_string();
    }
    match registry.underlying(ty) {
        Type::Named(name) => match Primitive::named(name) {
            Some(Primitive::Int { bits, .. }) if for_abi => format!("int{bits}"),
            Some(Primitive::Size { .. }) if for_abi => "pointer".to_owned(),
            Some(primitive) => format!("{primitive:?}"),
            None if for_abi && model.is_handle(ty) => "pointer".to_owned(),
            None => name.clone(),
        },
        // Behind a name, a callback is compared where that name is.
        Type::Pointer { to, .. } if ty.name().is_some() && matches!(**to, Type::Function(_)) => {
            ty.to_string()
        }
        Type::Pointer { to, .. } if for_abi && !matches!(**to, Type::Function(_)) => {
            "pointer".to_owned()
        }
        Type::Pointer { to, read_only } => format!("*{read_only} {}", shape(model, to, level)),
        Type::Array(element, length) => {
            format!("{}[{:?}]", shape(model, element, level), model.array_length(length.as_ref()))
        }
        Type::Function(signature) => {
            let params: Vec<String> =
                signature.params.iter().map(|param| shape(model, &param.ty, level)).collect();
            format!("{}({})", shape(model, &signature.result, level), params.join(","))
        }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for group in self.changes.chunk_by(|a, b| a.kind == b.kind) {
            writeln!(f, "{:?}s", group[0].kind)?;
            group.iter().try_for_each(|change| write!(f, "{change}"))?;
            writeln!(f)?;
        }
        let count =
            |test: fn(&Change) -> bool| self.changes.iter().filter(|change| test(change)).count();
        writeln!(
            f,
            "{} added, {} removed, {} changed; {} break callers, {} break the ABI",
            count(|change| change.action == Action::Added),
            count(|change| change.action == Action::Removed),
            count(|change| change.action == Action::Changed),
            count(|change| change.breaks_callers),
            count(|change| change.breaks_abi),
        )
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = match (self.breaks_callers, self.breaks_abi) {
            (true, true) => " [breaks callers and the ABI]",
            (true, false) => " [breaks callers]",
            (false, true) => " [breaks the ABI]",
            (false, false) => "",
        };
        let name = &self.name;
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => {
                writeln!(f, "  changed {name}{mark}\n      old: {old}\n      new: {new}")?
            }
            (Some(old), None) => writeln!(f, "  removed {name}: {old}{mark}")?,
            (None, new) => writeln!(f, "  added   {name}: {}", new.as_deref().unwrap_or_default())?,
        }
        self.successors.iter().try_for_each(|successor| writeln!(f, "      see: {successor}"))
    }
}
