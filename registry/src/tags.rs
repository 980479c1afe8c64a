//! Brings C's other ways of writing a type into the one form that the model has: `struct tag` becomes
//! the name of a type, and a parameter of an array or function type becomes a pointer.

use crate::{
    Definition, Location, Registry,
    c::{InnerDeclarations, Type},
};
use std::collections::{BTreeMap, HashMap};

/// The name of the type that each `struct tag` stands for.
pub(crate) type Tags = HashMap<String, String>;

impl Registry {
    /// Adds the nested types, enumerators and tags that a type's definition has declared.
    pub(crate) fn declare_inner(
        &mut self,
        inner_declarations: InnerDeclarations,
        location: &Location,
        tags: &mut Tags,
    ) {
        for (name, definition) in inner_declarations.items {
            self.declare(&name, location, Ok(definition));
        }
        tags.extend(inner_declarations.tags);
        self.enumerations.extend(inner_declarations.enumerations);
    }

    /// Replaces each `struct tag` by the name of a type. `defined` holds the tags that have a body. A typedef of any
    /// other is an opaque type, and one of a pointer to it a handle.
    pub(crate) fn resolve_tags(&mut self, defined: &Tags) {
        let (mut opaque, mut handles) = (Tags::new(), Tags::new());
        for item in self.items.values_mut() {
            let Definition::Alias(ty) = &item.definition else { continue };
            let (target, names, definition) = match ty.pointee() {
                Some((to, _)) => (to, &mut handles, Definition::Handle),
                None => (ty, &mut opaque, Definition::Opaque),
            };
            if let Some(tag) = target.tag().filter(|tag| !defined.contains_key(*tag)) {
                names.entry(tag.to_owned()).or_insert_with(|| item.name.clone());
                item.definition = definition;
            }
        }
        let mut nameless = BTreeMap::new();
        for item in self.items.values_mut() {
            item.definition.rewrite(&mut |ty| {
                let as_handle = ty.pointee().and_then(|(to, _)| handles.get(to.name()?));
                let known =
                    as_handle.or_else(|| defined.get(ty.name()?).or(opaque.get(ty.name()?)));
                if let Some(name) = known {
                    *ty = Type::Named(name.clone());
                } else if let Some(name) = ty.tag().map(|tag| tag.replace(' ', "_")) {
                    nameless.entry(name.clone()).or_insert_with(|| item.location.clone());
                    *ty = Type::Named(name);
                }
            });
        }
        for (name, location) in nameless {
            self.declare(&name, &location, Ok(Definition::Opaque));
        }
    }

    /// Turns each parameter of an array or function type into a pointer, as C does, also where a typedef hides the
    /// type.
    pub(crate) fn adjust_parameters(&mut self) {
        let adjusted = |name: &String| {
            let named = Type::Named(name.clone());
            let to = match self.underlying(&named) {
                Type::Array(element, _) if element.name().is_some() => element.clone(),
                // A pointer to the whole array has the same address, and cannot lead in a circle.
                Type::Array(..) | Type::Function(_) => Box::new(named.clone()),
                _ => return None,
            };
            Some((name.clone(), Type::Pointer { to, read_only: false }))
        };
        let aliases =
            self.items.values().filter(|item| matches!(item.definition, Definition::Alias(_)));
        let pointers: HashMap<String, Type> =
            aliases.filter_map(|item| adjusted(&item.name)).collect();
        for item in self.items.values_mut().filter(|_| !pointers.is_empty()) {
            item.definition.rewrite(&mut |ty| {
                let Type::Function(signature) = ty else { return };
                for param in &mut signature.params {
                    if let Some(pointer) = param.ty.name().and_then(|name| pointers.get(name)) {
                        param.ty = pointer.clone();
                    }
                }
            });
        }
    }
}
