//! What one release of cl.xml declares.

use crate::{
    Diagnostic, Location, Version,
    c::{Declaration, Expr, Member, Native, Primitive, Signature, StringResult, Type, check_name},
    listings::Listing,
};
use std::collections::BTreeMap;

/// The longest chain of definitions that refer to each other. Real ones are five long.
pub(crate) const MAX_CHAIN: usize = 64;

/// The declarations, core versions and extensions of a registry.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Registry {
    /// Every type, constant, macro and command, by its C name.
    pub items: BTreeMap<String, Item>,
    /// The core versions and extensions, in the order of the file.
    pub interfaces: Vec<Interface>,
    /// Declarations that cannot be used, by name. They matter only to a selection that needs them.
    pub defects: BTreeMap<String, Diagnostic>,
    /// The enumerators of each C enumeration, which itself is an alias of an integer type.
    pub(crate) enumerations: BTreeMap<String, Vec<String>>,
    pub(crate) listings: Vec<Listing>,
}

/// A declaration.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// Its C name.
    pub name: String,
    /// What it is.
    pub definition: Definition,
    /// Where it is declared.
    pub location: Location,
    /// Its place among the declarations, as they were read.
    pub order: usize,
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// A `typedef`.
    Alias(Type),
    /// A pointer to a struct that only the driver knows.
    Handle,
    /// A type that can only be pointed to.
    Opaque,
    /// A struct.
    Struct(Vec<Member>),
    /// A vector type, aligned to its size.
    Vector {
        /// The type of one lane.
        element: String,
        /// The number of lanes.
        lanes: u32,
    },
    /// A constant, or a macro without parameters.
    Constant(Expr),
    /// A macro with parameters.
    Macro {
        /// Their names.
        params: Vec<String>,
        /// Its value.
        body: Expr,
    },
    /// A function of the API.
    Command(Signature),
    /// A union.
    Union(Vec<Member>),
}

impl Definition {
    /// Whether the name is a type's.
    pub fn is_type(&self) -> bool {
        !matches!(self, Self::Constant(_) | Self::Macro { .. } | Self::Command(_))
    }

    /// The members of a struct or a union.
    pub fn members(&self) -> Option<&[Member]> {
        match self {
            Self::Struct(members) | Self::Union(members) => Some(members),
            _ => None,
        }
    }

    /// The fields of a struct or a union, with those of its anonymous unions. Anything else has none.
    pub fn fields(&self) -> impl Iterator<Item = &Declaration> {
        self.members().into_iter().flatten().flat_map(Member::fields)
    }

    /// Applies [`Type::rewrite`] to each type in it. A command is given as a function type.
    pub(crate) fn rewrite(&mut self, change: &mut dyn FnMut(&mut Type)) {
        match self {
            Self::Alias(ty) => ty.rewrite(change),
            Self::Struct(members) | Self::Union(members) => {
                let fields = members.iter_mut().flat_map(|member| match member {
                    Member::Field(field) => std::slice::from_mut(field),
                    Member::Union(fields) => fields,
                });
                fields.for_each(|field| field.ty.rewrite(change));
            }
            Self::Command(signature) => {
                let mut ty = Type::Function(Box::new(signature.clone()));
                ty.rewrite(change);
                if let Type::Function(changed) = ty {
                    *signature = *changed;
                }
            }
            _ => {}
        }
    }

    /// The names that the definition is built from.
    pub fn references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        match self {
            Self::Handle | Self::Opaque => {}
            Self::Alias(ty) => ty.references(&mut names),
            Self::Struct(_) | Self::Union(_) => {
                self.fields().for_each(|field| field.ty.references(&mut names));
            }
            Self::Vector { element, .. } => names.push(element.as_str()),
            Self::Constant(value) => value.references(&mut names),
            Self::Macro { params, body } => {
                body.references(&mut names);
                names.retain(|name| !params.iter().any(|param| param == name));
            }
            Self::Command(signature) => signature.references(&mut names),
        }
        names
    }
}

/// A core version or an extension.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Interface {
    /// Its name, such as `CL_VERSION_1_2` or `cl_khr_icd`.
    pub name: String,
    /// Where it is declared.
    pub location: Location,
    /// The version number, if this is a core version.
    pub core: Option<Version>,
    /// The extension's revision. Releases before v3.0.16 have none.
    pub revision: Option<Version>,
    /// Whether the extension may still change incompatibly.
    pub experimental: bool,
    /// Whether Khronos has ratified the extension.
    pub ratified: bool,
    /// What it depends on: all the names of any one of these lists.
    pub depends: Vec<Vec<String>>,
    /// The core version or extension that took it over.
    pub promoted_to: Option<String>,
    /// The core version or extension that made it obsolete.
    pub obsoleted_by: Option<String>,
    /// The items that it brings.
    pub requires: Vec<Requirement>,
}

/// An item that a core version or an extension brings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Requirement {
    /// The item's name.
    pub name: String,
    /// Where it is required.
    pub location: Location,
    /// The core version that deprecated it.
    pub deprecated_in: Option<Version>,
    /// The core version without which its extension does not have it.
    pub needs_core: Option<Version>,
    /// The comment or the group of its `<require>` block, which often names a constant's type.
    pub(crate) heading: String,
}

impl Registry {
    /// The extensions, in the order of the file.
    pub fn extensions(&self) -> impl Iterator<Item = &Interface> {
        self.interfaces.iter().filter(|interface| interface.core.is_none())
    }

    /// The constants that a C enumeration declares; none for any other name.
    pub(crate) fn enumerators(&self, name: &str) -> &[String] {
        self.enumerations.get(name).map_or(&[], Vec::as_slice)
    }

    /// What `name` is declared as.
    pub(crate) fn definition(&self, name: &str) -> Option<&Definition> {
        self.items.get(name).map(|item| &item.definition)
    }

    /// Follows aliases to the type that they stand for.
    pub fn underlying<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        for _ in 0..MAX_CHAIN {
            match ty.name().and_then(|name| self.definition(name)) {
                Some(Definition::Alias(target)) => ty = target,
                _ => break,
            }
        }
        ty
    }

    /// The primitive that a type name stands for.
    pub fn primitive(&self, name: &str) -> Option<Primitive> {
        match self.definition(name) {
            Some(Definition::Alias(target)) => Primitive::named(self.underlying(target).name()?),
            _ => Primitive::named(name),
        }
    }

    /// The primitive that a type stands for.
    pub(crate) fn primitive_of(&self, ty: &Type) -> Option<Primitive> {
        self.primitive(ty.name()?)
    }

    /// The [`Native`] type that a type stands for.
    pub fn native(&self, ty: &Type) -> Option<Native> {
        Native::named(self.underlying(ty).name()?)
    }

    /// The definition behind a named type, with typedefs resolved.
    pub fn definition_of(&self, ty: &Type) -> Option<&Definition> {
        self.definition(self.underlying(ty).name()?)
    }

    pub(crate) fn is_type(&self, name: &str) -> bool {
        self.definition(name).is_some_and(Definition::is_type)
    }

    /// Adds a declaration, or its defect. A second one under the same name must agree with the first.
    pub(crate) fn declare(
        &mut self,
        name: &str,
        location: &Location,
        definition: StringResult<Definition>,
    ) {
        let added = check_name(name)
            .and(definition)
            .and_then(|definition| self.add(name, location, definition));
        if let Err(cause) = added {
            self.defects.insert(name.to_owned(), location.error(format!("`{name}`: {cause}")));
        }
    }

    fn add(&mut self, name: &str, location: &Location, definition: Definition) -> StringResult<()> {
        let order = match self.items.get(name) {
            None => self.items.len(),
            Some(first) if definition == first.definition => return Ok(()),
            Some(first) if is_forward_declaration(&definition, &first.definition) => return Ok(()),
            Some(first) if is_forward_declaration(&first.definition, &definition) => first.order,
            Some(first) => return Err(format!("declared differently at {}", first.location)),
        };
        let item = Item { name: name.to_owned(), definition, location: location.clone(), order };
        self.items.insert(name.to_owned(), item);
        Ok(())
    }
}

/// Whether `forward` is a `typedef struct tag name;` for which `body` gives the members.
fn is_forward_declaration(forward: &Definition, body: &Definition) -> bool {
    matches!(forward, Definition::Alias(ty) if ty.tag().is_some()) && body.members().is_some()
}
