//! Plans a Rust type with the same layout for each struct, union and enumeration of a kernel source.

use super::naming::{self, Scope};
use crate::{
    kernels::declared::{self, Body, Data, DeclaredType},
    plan::types::RustCode,
};
use std::collections::HashMap;

/// The greatest alignment that a Rust number has on every target. Some align those of eight bytes to four.
const SURE_ALIGNMENT: usize = 4;

/// The Rust struct for one C struct, union or enumeration.
pub struct Type {
    pub name: String,
    pub aliases: Vec<String>,
    pub docs: Vec<String>,
    pub size: usize,
    pub alignment: usize,
    pub repr: Repr,
    pub body: TypeBody,
    /// If an earlier module of the set has the same type, its path from the root of the set. This one is then a
    /// re-export.
    pub shared: Option<String>,
    /// Whether it or a member has `repr(align)`, which Rust does not allow in a packed struct.
    is_overaligned: bool,
}

/// What a struct needs beside `repr(C)` to get the C type's alignment.
#[derive(PartialEq)]
pub enum Repr {
    Natural,
    Aligned,
    Packed,
}

/// The contents of a generated type.
pub enum TypeBody {
    Struct(Vec<Field>),
    /// An array of bytes with accessors. In a Rust union, the bytes after a small member would be uninitialised.
    Union(Vec<UnionMember>),
    Enum {
        scalar: RustCode,
        constants: Vec<(String, i128)>,
    },
}

/// A field of a generated struct: a C member, or explicit padding.
pub struct Field {
    pub name: String,
    pub docs: Vec<String>,
    pub ty: RustCode,
    pub offset: usize,
    pub is_padding: bool,
    pub is_unaligned: bool,
    /// If it is a 3-vector or an array of them, the number of array levels. Comparisons skip the fourth lane.
    pub three_lanes_within: Option<usize>,
}

/// A member of a C union, with the names of the methods that read and write it.
pub struct UnionMember {
    pub docs: Vec<String>,
    pub ty: RustCode,
    pub size: usize,
    pub getter: String,
    pub setter: String,
    pub constructor: String,
}

/// The Rust types for all declared types of one source.
pub struct PlannedTypes<'a> {
    declared: &'a [DeclaredType],
    names: Vec<Option<String>>,
    pub planned: Vec<Type>,
    /// For each declared type, its index in `planned`. One that no name leads to has none.
    places: Vec<Option<usize>>,
}

impl<'a> PlannedTypes<'a> {
    pub fn new(declared: &'a [DeclaredType]) -> Self {
        let c_names = declared.iter().flat_map(|named| &named.names).map(String::as_str);
        let mut scope = Scope::new(naming::TAKEN_BY_TYPES, c_names);
        let mut names: Vec<_> =
            declared.iter().map(|named| Some(scope.name(named.names.first()?))).collect();
        // A type without a name is called after the member that has it. Its owner comes later in the list.
        for (place, owner) in declared.iter().enumerate().rev() {
            for (number, field) in owner.body.fields().iter().enumerate() {
                if let Some(inner) = field.data.named().filter(|inner| names[*inner].is_none())
                    && let Some(outer) = &names[place]
                {
                    let wish = format!("{outer}_{}", member_name(field, number));
                    names[inner] = Some(scope.invent(&wish));
                }
            }
        }
        let mut types = Self { declared, names, planned: Vec::new(), places: Vec::new() };
        for (place, named) in declared.iter().enumerate() {
            let aliases = named.names.iter().skip(1).map(|alias| scope.name(alias)).collect();
            let planned = types.names[place].clone().map(|name| types.plan(named, name, aliases));
            types.places.push(planned.as_ref().map(|_| types.planned.len()));
            types.planned.extend(planned);
        }
        types
    }

    pub fn rust(&self, data: &Data) -> RustCode {
        self.rust_with(data, &|place| self.name(place).to_owned())
    }

    /// The Rust type for `data`, where `path` gives the name of a declared type by its index.
    pub fn rust_with(&self, data: &Data, path: &dyn Fn(usize) -> String) -> RustCode {
        RustCode(match data {
            Data::Scalar(scalar) | Data::HeldAs(scalar, _) => scalar.rust_name().to_owned(),
            Data::Vector(scalar, lanes) => format!("sys::cl_{}{lanes}", scalar.c_name()),
            Data::Array(element, length) => {
                format!("[{}; {length}]", self.rust_with(element, path))
            }
            Data::Named(place) => path(*place),
        })
    }

    fn name(&self, place: usize) -> &str {
        self.names[place].as_ref().expect("a member of a named type has a name")
    }

    /// Marks each type that an earlier module has put into `known` as a re-export, and adds the others as types of
    /// `module`. Returns the path of each declared type from the root of the set.
    pub fn share(&mut self, module: &str, known: &mut HashMap<String, String>) -> Vec<String> {
        let mut paths: Vec<String> = Vec::new();
        for (place, named) in self.declared.iter().enumerate() {
            let Some(planned) = self.places[place] else {
                paths.push(String::new());
                continue;
            };
            let member = |field: &declared::Field| {
                let ty = self.rust_with(&field.data, &|inner| paths[inner].clone());
                (field.name.clone(), field.offset, ty.0)
            };
            let body = match &named.body {
                Body::Struct(fields) => {
                    format!("struct {:?}", Vec::from_iter(fields.iter().map(member)))
                }
                Body::Union(fields) => {
                    format!("union {:?}", Vec::from_iter(fields.iter().map(member)))
                }
                Body::Enum { scalar, constants } => format!("enum {scalar:?} {constants:?}"),
            };
            let own = format!("{module}::{}", self.name(place));
            let description =
                format!("{:?} {} {} {body}", named.spelling, named.size, named.alignment);
            let path = known.entry(description).or_insert(own.clone()).clone();
            self.planned[planned].shared = (path != own).then(|| path.clone());
            paths.push(path);
        }
        paths
    }

    fn is_overaligned(&self, data: &Data) -> bool {
        match data {
            Data::Vector(..) => true,
            Data::Array(element, _) => self.is_overaligned(element),
            Data::Named(place) => {
                self.places[*place].is_some_and(|place| self.planned[place].is_overaligned)
            }
            Data::Scalar(_) | Data::HeldAs(..) => false,
        }
    }

    fn plan(&self, named: &DeclaredType, name: String, aliases: Vec<String>) -> Type {
        let (repr, body, has_overaligned) = match &named.body {
            Body::Struct(fields) => self.of_struct(named, fields),
            Body::Union(fields) => {
                let repr = if named.alignment > 1 { Repr::Aligned } else { Repr::Natural };
                (repr, self.of_union(fields), false)
            }
            Body::Enum { scalar, constants } => {
                let mut scope =
                    Scope::new(&[], constants.iter().map(|constant| constant.0.as_str()));
                let constants =
                    constants.iter().map(|(name, value)| (scope.name(name), *value)).collect();
                let is_sure = named.alignment == named.size && named.size <= SURE_ALIGNMENT;
                let body =
                    TypeBody::Enum { scalar: RustCode(scalar.rust_name().into()), constants };
                (if is_sure { Repr::Natural } else { Repr::Aligned }, body, false)
            }
        };
        let docs = naming::paragraphs(named.comment.as_ref());
        let is_overaligned = has_overaligned || repr == Repr::Aligned;
        Type {
            name,
            aliases,
            docs,
            size: named.size,
            alignment: named.alignment,
            repr,
            body,
            shared: None,
            is_overaligned,
        }
    }

    /// Plans a struct's `repr` and its fields, and tells whether a member has `repr(align)`.
    fn of_struct(
        &self,
        named: &DeclaredType,
        fields: &[declared::Field],
    ) -> (Repr, TypeBody, bool) {
        let mut scope = Scope::new(&[], fields.iter().filter_map(|field| field.name.as_deref()));
        let layout = |field: &declared::Field| field.data.layout(self.declared);
        let is_misplaced = |field: &declared::Field| {
            !field.offset.is_multiple_of(layout(field).1) || layout(field).1 > named.alignment
        };
        let is_packed = named.alignment == 1 && fields.iter().any(is_misplaced);
        let (mut planned, mut end, mut natural, mut has_overaligned) = (Vec::new(), 0, 1, false);
        let pad = |scope: &mut Scope, offset: usize, next: usize| {
            (next > offset).then(|| Field {
                name: scope.invent(&format!("_padding_{offset}")),
                docs: vec!["Padding.".to_owned()],
                ty: RustCode(format!("[u8; {}]", next - offset)),
                offset,
                is_padding: true,
                is_unaligned: false,
                three_lanes_within: None,
            })
        };
        for (number, field) in fields.iter().enumerate() {
            planned.extend(pad(&mut scope, end, field.offset));
            let (size, alignment) = layout(field);
            let is_overaligned = self.is_overaligned(&field.data);
            let mut ty = self.rust(&field.data);
            let is_unaligned = is_misplaced(field) && (!is_packed || is_overaligned);
            if is_unaligned {
                ty = RustCode(format!("owned::Unaligned<{ty}>"));
            } else {
                let sure = if is_overaligned { alignment } else { alignment.min(SURE_ALIGNMENT) };
                natural = natural.max(sure);
                has_overaligned |= is_overaligned;
            }
            let name = match &field.name {
                Some(name) => scope.name(name),
                None => scope.invent(&member_name(field, number)),
            };
            planned.push(Field {
                name,
                docs: naming::paragraphs(field.comment.as_ref()),
                ty,
                offset: field.offset,
                is_padding: false,
                is_unaligned,
                three_lanes_within: three_lanes_within(&field.data),
            });
            end = field.offset + size;
        }
        planned.extend(pad(&mut scope, end, named.size));
        let repr = if is_packed {
            Repr::Packed
        } else if natural < named.alignment {
            Repr::Aligned
        } else {
            Repr::Natural
        };
        (repr, TypeBody::Struct(planned), has_overaligned)
    }

    fn of_union(&self, fields: &[declared::Field]) -> TypeBody {
        let wishes: Vec<String> =
            fields.iter().enumerate().map(|(number, field)| member_name(field, number)).collect();
        let mut scope = Scope::new(&["clone", "default"], wishes.iter().map(String::as_str));
        let member = |(field, wish): (&declared::Field, &String)| UnionMember {
            docs: naming::paragraphs(field.comment.as_ref()),
            ty: self.rust(&field.data),
            size: field.data.layout(self.declared).0,
            getter: scope.name(wish),
            setter: scope.invent(&format!("set_{wish}")),
            constructor: scope.invent(&format!("from_{wish}")),
        };
        TypeBody::Union(fields.iter().zip(&wishes).map(member).collect())
    }
}

fn member_name(field: &declared::Field, number: usize) -> String {
    field.name.clone().unwrap_or_else(|| format!("anonymous_{number}"))
}

fn three_lanes_within(data: &Data) -> Option<usize> {
    match data {
        Data::Vector(_, 3) => Some(0),
        Data::Array(element, _) => Some(three_lanes_within(element)? + 1),
        _ => None,
    }
}
