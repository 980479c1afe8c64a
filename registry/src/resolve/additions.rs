//! Adds to a registry what the overlay's TOML files declare: foreign types, vector types and
//! released names that Khronos has dropped.

use crate::{
    Definition, Interface, Location, Overlay, Registry, Requirement,
    c::{self, Declaration, Expr, StringResult, Type},
    model::{Mismatch, Mismatches},
    overlay::Deprecated,
    tags::Tags,
};
use std::collections::BTreeSet;

pub(crate) fn declare_types(registry: &mut Registry, overlay: &Overlay) {
    for (name, entry) in &overlay.types {
        if !registry.items.contains_key(name) {
            // The registry may name the type in a way that cannot be read.
            registry.defects.remove(name);
            let definition = match entry.value.as_str() {
                "opaque" => Ok(Definition::Opaque),
                text => {
                    Declaration::parse(text).map(|declaration| Definition::Alias(declaration.ty))
                }
            };
            registry.declare(name, &entry.location, definition);
        }
    }
    for (element, entry) in &overlay.vectors {
        for &lanes in &entry.value {
            let name = format!("{element}{lanes}");
            let definition = match lanes {
                // As in the headers, where the two are one type.
                3 => Ok(Definition::Alias(Type::Named(format!("{element}4")))),
                2 | 4 | 8 | 16 => Ok(Definition::Vector { element: element.clone(), lanes }),
                _ => Err("a vector has 2, 3, 4, 8 or 16 lanes".to_owned()),
            };
            if registry.items.contains_key(element) && !registry.items.contains_key(&name) {
                registry.declare(&name, &entry.location, definition);
                require(registry, &name, &entry.location, |interface| {
                    interface.core.is_some_and(|core| (core.major, core.minor) == (1, 0))
                });
            }
        }
    }
}

/// Makes each core version or extension that requires a C enumeration require its enumerators too.
pub(crate) fn require_enumerators(registry: &mut Registry) {
    for interface in &mut registry.interfaces {
        let of = |requirement: &Requirement| {
            let names = registry.enumerations.get(&requirement.name).into_iter().flatten();
            names
                .map(|name| Requirement { name: name.clone(), ..requirement.clone() })
                .collect::<Vec<_>>()
        };
        let enumerators: Vec<Requirement> = interface.requires.iter().flat_map(of).collect();
        interface.requires.extend(enumerators);
    }
}

/// Declares the overlay's deprecated names that the registry lacks, and returns them.
pub(crate) fn keep_deprecated(
    registry: &mut Registry,
    overlay: &Overlay,
    mismatches: &mut Mismatches,
) -> BTreeSet<String> {
    let mut kept = BTreeSet::new();
    for (name, entry) in &overlay.deprecated {
        let Deprecated { replacement, owners, .. } = &entry.value;
        let is_known =
            |name: &String| registry.interfaces.iter().any(|interface| interface.name == *name);
        let exists = registry.items.contains_key(name) || is_known(name);
        let is_missing = |name: &&String| !registry.items.contains_key(*name) && !is_known(name);
        if let Some(replacement) = replacement.as_ref().filter(is_missing) {
            let interfaces = registry.interfaces.iter().map(|interface| &interface.name);
            let known = registry.items.keys().chain(interfaces).map(String::as_str);
            mismatches.add(entry, Mismatch::lacks("name", replacement, known).of(name));
            if entry.value.declaration.is_none() {
                continue;
            }
        }
        match (!exists).then(|| declare(registry, name, &entry.value, &entry.location)) {
            Some(Err(cause)) => mismatches.add(entry, Mismatch::from(cause).of(name)),
            Some(Ok(())) => _ = kept.insert(name.clone()),
            None => {}
        }
        if registry.items.contains_key(name) {
            let has_replacement = |interface: &Interface| {
                interface.requires.iter().any(|item| Some(&item.name) == replacement.as_ref())
            };
            require(registry, name, &entry.location, |interface| {
                owners.contains(&interface.name) || (!exists && has_replacement(interface))
            });
        }
    }
    // A dropped extension may be declared after the names that it owns.
    for (name, entry) in &overlay.deprecated {
        for owner in &entry.value.owners {
            if !registry.interfaces.iter().any(|interface| interface.name == *owner) {
                let known = registry.interfaces.iter().map(|interface| interface.name.as_str());
                mismatches.add(entry, Mismatch::lacks("version or extension", owner, known));
            } else if registry.items.contains_key(name) {
                require(registry, name, &entry.location, |interface| interface.name == *owner);
            }
        }
    }
    kept
}

fn declare(
    registry: &mut Registry,
    name: &str,
    entry: &Deprecated,
    location: &Location,
) -> StringResult<()> {
    let definition = match (&entry.declaration, &entry.replacement) {
        (Some(text), _) => parse_declaration(registry, name, text)?,
        (None, Some(replacement)) if registry.items.contains_key(replacement) => {
            match &registry.items[replacement].definition {
                Definition::Constant(_) => Definition::Constant(Expr::Name(replacement.clone())),
                definition if definition.is_type() => {
                    Definition::Alias(Type::Named(replacement.clone()))
                }
                definition => definition.clone(),
            }
        }
        (None, replacement) => {
            return declare_extension(registry, name, replacement.as_deref(), location);
        }
    };
    registry.declare(name, location, Ok(definition));
    registry.resolve_tags(&Tags::new());
    Ok(())
}

fn parse_declaration(registry: &Registry, name: &str, text: &str) -> StringResult<Definition> {
    match text.trim_start() {
        text if text.starts_with('#') => {
            Ok(c::parse_define(text, &|name| registry.is_type(name))?.1)
        }
        text if text.starts_with("typedef") => {
            c::DefinitionParser::new(&|name| registry.is_type(name)).definition(name, text)
        }
        text => match Declaration::parse(text)?.ty {
            Type::Function(signature) => Ok(Definition::Command(*signature)),
            _ => Err("`declaration` must be a #define, a typedef or a prototype".into()),
        },
    }
}

/// Declares an extension that Khronos has dropped. A renamed one is a copy of its replacement, and a withdrawn one
/// starts empty.
fn declare_extension(
    registry: &mut Registry,
    name: &str,
    replacement: Option<&str>,
    location: &Location,
) -> StringResult<()> {
    let blank = Interface {
        name: name.to_owned(),
        location: location.clone(),
        core: None,
        revision: None,
        experimental: false,
        ratified: false,
        depends: Vec::new(),
        promoted_to: None,
        obsoleted_by: None,
        requires: Vec::new(),
    };
    c::check_name(name)?;
    let interface = match replacement {
        None if name.starts_with("cl_") => blank,
        None => return Err("it needs a `replacement` or a `declaration`".into()),
        Some(replacement) => {
            let found = registry.extensions().find(|extension| extension.name == replacement);
            let found = found.ok_or_else(|| format!("the registry has no `{replacement}`"))?;
            Interface { name: blank.name, location: blank.location, ..found.clone() }
        }
    };
    registry.interfaces.push(interface);
    Ok(())
}

fn require(
    registry: &mut Registry,
    name: &str,
    location: &Location,
    by: impl Fn(&Interface) -> bool,
) {
    for interface in &mut registry.interfaces {
        if by(interface) && !interface.requires.iter().any(|item| item.name == name) {
            let requirement = Requirement {
                name: name.to_owned(),
                location: location.clone(),
                deprecated_in: None,
                needs_core: None,
                heading: String::new(),
            };
            interface.requires.push(requirement);
        }
    }
}
