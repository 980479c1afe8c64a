//! Reads clang's types, and refuses those that a host cannot hold.

use super::{
    declared::{Body, Data, DeclaredType, Field, Scalar},
    limits::{MAX_MEMBERS, MAX_NESTING},
};
use clang::{Entity, EntityKind, Type, TypeKind};
use clbind_registry::c::StringResult;
use std::collections::HashMap;

/// The types that are as wide as a device's addresses, each with the integer for the usual 64 bits.
pub const ADDRESS_SIZED: [(&str, Scalar); 8] = [
    ("size_t", Scalar::ULong),
    ("ptrdiff_t", Scalar::Long),
    ("intptr_t", Scalar::Long),
    ("uintptr_t", Scalar::ULong),
    ("atomic_size_t", Scalar::ULong),
    ("atomic_ptrdiff_t", Scalar::Long),
    ("atomic_intptr_t", Scalar::Long),
    ("atomic_uintptr_t", Scalar::ULong),
];
const ATOMICS: [(&str, Scalar); 7] = [
    ("atomic_flag", Scalar::Int),
    ("atomic_int", Scalar::Int),
    ("atomic_uint", Scalar::UInt),
    ("atomic_long", Scalar::Long),
    ("atomic_ulong", Scalar::ULong),
    ("atomic_float", Scalar::Float),
    ("atomic_double", Scalar::Double),
];

/// Converts clang's types into [`Data`], and collects the structs, unions and enumerations that it meets.
#[derive(Default)]
pub struct TypeReader<'u> {
    pub named: Vec<DeclaredType>,
    /// For each definition that has been read, its index in `named`, or why a host cannot hold it.
    read: HashMap<Entity<'u>, StringResult<usize>>,
    /// For each of `named`, the number of its members, counting those of its members.
    member_counts: Vec<usize>,
    /// How many types are being read, one within the other.
    depth: usize,
    takes_addresses: bool,
    /// The message for the first limit that a type has exceeded.
    pub exceeded_limit: Option<String>,
}

fn unportable<T>(what: &str) -> StringResult<T> {
    Err(format!("{what} has no layout that is the same on every device"))
}

/// The type behind one level of typedef, `struct` keyword or attribute.
pub fn unwrapped(ty: Type<'_>) -> Option<Type<'_>> {
    match ty.get_kind() {
        TypeKind::Typedef => ty.get_declaration()?.get_typedef_underlying_type(),
        TypeKind::Elaborated => ty.get_elaborated_type(),
        TypeKind::Attributed => ty.get_modified_type(),
        TypeKind::Unexposed => Some(ty.get_canonical_type()).filter(|canonical| *canonical != ty),
        _ => None,
    }
}

/// How C writes a struct, a union or an enumeration, unless it has no name.
pub fn spelling(declaration: Entity<'_>) -> Option<String> {
    Some(declaration.get_type()?.get_canonical_type().get_display_name())
        .filter(|name| !name.contains('('))
}

pub fn scalar(ty: Type<'_>) -> Option<Scalar> {
    Some(match ty.get_canonical_type().get_kind() {
        TypeKind::CharS | TypeKind::SChar => Scalar::Char,
        TypeKind::CharU | TypeKind::UChar => Scalar::UChar,
        TypeKind::Short => Scalar::Short,
        TypeKind::UShort => Scalar::UShort,
        TypeKind::Int => Scalar::Int,
        TypeKind::UInt => Scalar::UInt,
        TypeKind::Long => Scalar::Long,
        TypeKind::ULong => Scalar::ULong,
        TypeKind::Half => Scalar::Half,
        TypeKind::Float => Scalar::Float,
        TypeKind::Double => Scalar::Double,
        _ => return None,
    })
}

impl<'u> TypeReader<'u> {
    /// Sets whether the types that are read next may hold a pointer or a `size_t`. Only those that a kernel takes
    /// should, since each such type makes the module refuse devices whose addresses have another width.
    pub fn take_addresses(&mut self, takes: bool) {
        self.takes_addresses = takes;
        self.read.retain(|_, place| place.is_ok());
    }

    pub fn data(&mut self, ty: Type<'u>) -> StringResult<Data> {
        if self.depth == MAX_NESTING {
            return self
                .refuse(format!("{MAX_NESTING} typedefs, arrays and structs within each other"));
        }
        self.depth += 1;
        let data = self.data_within(ty);
        self.depth -= 1;
        data
    }

    fn refuse<T>(&mut self, limit: String) -> StringResult<T> {
        let message = format!("a type passes the limit of {limit}");
        Err(self.exceeded_limit.get_or_insert(message).clone())
    }

    fn address(&self, scalar: Scalar, spelling: String) -> StringResult<Data> {
        if self.takes_addresses {
            Ok(Data::HeldAs(scalar, spelling))
        } else {
            unportable("an address")
        }
    }

    fn data_within(&mut self, ty: Type<'u>) -> StringResult<Data> {
        let is_typedef = ty.get_kind() == TypeKind::Typedef;
        let alias =
            if is_typedef { ty.get_typedef_name().unwrap_or_default() } else { String::new() };
        if let Some((_, scalar)) = ADDRESS_SIZED.iter().find(|sized| sized.0 == alias) {
            return self.address(*scalar, alias);
        } else if let Some((_, scalar)) = ATOMICS.iter().find(|atomic| atomic.0 == alias) {
            return Ok(Data::HeldAs(*scalar, alias));
        } else if let Some(inner) = unwrapped(ty) {
            return if alias.is_empty() { self.data_within(inner) } else { self.data(inner) };
        }
        let (element, length) = (ty.get_element_type(), ty.get_size());
        match (ty.get_kind(), element.zip(length)) {
            (TypeKind::ConstantArray, Some((element, length))) => {
                Ok(Data::Array(Box::new(self.data(element)?), length))
            }
            // The bindings call a vector unexposed.
            (
                TypeKind::ExtVector | TypeKind::Unexposed,
                Some((element, lanes @ (2 | 3 | 4 | 8 | 16))),
            ) => match self.data(element)? {
                Data::Scalar(scalar) => Ok(Data::Vector(scalar, lanes)),
                _ => unportable("a vector of what is no number"),
            },
            (TypeKind::Record | TypeKind::Enum, _) => {
                let definition =
                    ty.get_declaration().and_then(|declaration| declaration.get_definition());
                self.definition(definition.ok_or("it is never defined")?).map(Data::Named)
            }
            (TypeKind::Pointer, _) => {
                let target =
                    ty.get_canonical_type().get_pointee_type().ok_or("it points to nothing")?;
                self.address(Scalar::ULong, format!("{} *", target.get_display_name()))
            }
            (TypeKind::Bool, _) => Ok(Data::HeldAs(Scalar::UChar, "bool".to_owned())),
            (TypeKind::IncompleteArray, _) => unportable("an array without a length"),
            _ => match scalar(ty) {
                Some(scalar) => Ok(Data::Scalar(scalar)),
                None => unportable(&format!("`{}`", ty.get_display_name())),
            },
        }
    }

    /// Reads a struct, a union or an enumeration, and returns its index in `named`.
    pub fn definition(&mut self, definition: Entity<'u>) -> StringResult<usize> {
        if let Some(known) = self.read.get(&definition) {
            return known.clone();
        }
        let place = self.named(definition).map(|named| {
            let count = self.member_count(named.body.fields().iter().map(|it| &it.data));
            self.member_counts.push(count);
            self.named.push(named);
            self.named.len() - 1
        });
        self.read.insert(definition, place.clone());
        place
    }

    fn named(&mut self, definition: Entity<'u>) -> StringResult<DeclaredType> {
        let (ty, spelling) = (definition.get_type().ok_or("it has no type")?, spelling(definition));
        let (size, alignment) =
            ty.get_sizeof().ok().zip(ty.get_alignof().ok()).ok_or("it has no size")?;
        let owner = spelling.as_ref().map_or("a member".to_owned(), |name| format!("`{name}`"));
        let body = match definition.get_kind() {
            EntityKind::EnumDecl => enumeration(definition)?,
            _ if size == 0 => return unportable(&format!("{owner}, which is empty,")),
            EntityKind::UnionDecl => Body::Union(self.fields(ty, &owner)?),
            _ => Body::Struct(self.fields(ty, &owner)?),
        };
        let tag = spelling.as_ref().and_then(|name| Some(name.split_once(' ')?.1.to_owned()));
        Ok(DeclaredType {
            spelling,
            names: tag.into_iter().collect(),
            comment: definition.get_comment(),
            size,
            alignment,
            body,
        })
    }

    fn member_count<'d>(&self, members: impl Iterator<Item = &'d Data>) -> usize {
        members.map(|data| 1 + data.named().map_or(0, |place| self.member_counts[place])).sum()
    }

    fn fields(&mut self, ty: Type<'u>, owner: &str) -> StringResult<Vec<Field>> {
        // Newer releases of clang describe an anonymous member in the place of its name.
        let name = |field: &Entity<'u>| field.get_name().filter(|name| !name.contains('('));
        let read = |field: &Entity<'u>| {
            let data = match field.get_type().filter(|_| !field.is_bit_field()) {
                Some(ty) => self.data(ty),
                None => unportable("a bit-field"),
            };
            data.map_err(|cause| {
                format!("in `{}` of {owner}, {cause}", name(field).as_deref().unwrap_or("..."))
            })
        };
        let fields = ty.get_fields().unwrap_or_default();
        let all = fields.iter().map(read).collect::<StringResult<Vec<Data>>>()?;
        // For each offset, libclang goes through all of them.
        if self.member_count(all.iter()) > MAX_MEMBERS {
            return self.refuse(format!("{MAX_MEMBERS} members, with those of its members"));
        }
        let placed = |(field, data): (&Entity<'u>, Data)| {
            let bits =
                field.get_offset_of_field().map_err(|error| format!("in {owner}, {error}"))?;
            Ok(Field { name: name(field), comment: field.get_comment(), offset: bits / 8, data })
        };
        fields.iter().zip(all).map(placed).collect()
    }

    /// Notes a typedef as a name of the type that it stands for.
    pub fn add_name(&mut self, place: usize, name: String, comment: Option<String>) {
        let named = &mut self.named[place];
        named.spelling.get_or_insert_with(|| name.clone());
        let has_tag = named.spelling.as_ref().is_some_and(|spelling| spelling.contains(' '));
        if !named.names.contains(&name) {
            named.names.insert(named.names.len() - usize::from(has_tag), name);
        }
        named.comment = named.comment.take().or(comment);
    }
}

fn enumeration(definition: Entity<'_>) -> StringResult<Body> {
    let underlying = definition.get_enum_underlying_type().ok_or("it has no type")?;
    let is_signed = underlying.get_canonical_type().is_signed_integer();
    let constant = |constant: &Entity<'_>| {
        let (signed, unsigned) = constant.get_enum_constant_value()?;
        Some((constant.get_name()?, if is_signed { signed.into() } else { unsigned.into() }))
    };
    let constants = definition.get_children().iter().filter_map(constant).collect();
    Ok(Body::Enum { scalar: scalar(underlying).ok_or("it is no number")?, constants })
}
