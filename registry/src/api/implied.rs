//! What follows from a parameter's role: the caller's duty, the direction of the data, and whether it may be null.
//!
//! No match here has a wildcard, so that a new role cannot be taken for harmless by oversight.

use super::fitting::MinLength;
use crate::{
    Definition, Model,
    c::Type,
    facts::{
        calling::{Direction, Implied},
        role::{Null, Role},
    },
};

/// What the caller must ensure for a parameter of this role. `value` is the type of its elements or, if it has none,
/// its own type.
pub fn duty<'a>(model: &'a Model, role: &Role<'a>, value: &Type) -> Option<Implied<'a>> {
    match role {
        Role::Handle { .. } => Some(Implied::LiveHandles),
        Role::ForeignHandle | Role::Pointer { .. } => Some(Implied::Stated),
        Role::Slice { written: false, .. }
            if model.registry().underlying(value).pointee().is_some() =>
        {
            Some(Implied::Stated)
        }
        Role::Value | Role::Reference { .. } | Role::Slice { written: false, .. } => match value {
            _ if model.is_handle(value) => Some(Implied::LiveHandles),
            _ => model
                .holds_addresses(value)
                .then(|| Implied::ValidContents { members: address_members(model, value) }),
        },
        Role::Properties { .. } => Some(Implied::ValidProperties),
        Role::Callback { .. } => Some(Implied::LateCallback),
        Role::Bytes { blocking: Some(_), .. } | Role::Rectangle { .. } | Role::Pixels { .. } => {
            Some(Implied::KeptUntilComplete)
        }
        Role::HostBuffer { .. } | Role::HostImage { .. } | Role::HostPointer { .. } => {
            Some(Implied::KeptByObject)
        }
        // Numbers, text and plain data, which the driver reads within a known length and does not keep.
        Role::Boolean
        | Role::MemoryFlags
        | Role::Constant { .. }
        | Role::Zero
        | Role::Array { .. }
        | Role::Count { .. }
        | Role::Size { .. }
        | Role::Capacity { .. }
        | Role::Key { .. }
        | Role::Input { .. }
        | Role::String { .. }
        | Role::Strings { .. }
        | Role::Buffers { .. }
        | Role::Lengths { .. }
        | Role::Offsets { .. }
        | Role::Data { .. }
        | Role::FixedData { .. }
        | Role::Bytes { blocking: None, .. } => None,
        // Memory that the driver only fills.
        Role::Out { .. }
        | Role::Slice { written: true, .. }
        | Role::List { .. }
        | Role::Reply { .. }
        | Role::CountRet { .. }
        | Role::Status => None,
        // The duty of its callback covers it.
        Role::UserData { .. } => None,
    }
}

fn address_members<'a>(model: &'a Model, ty: &Type) -> Vec<&'a str> {
    let fields = model.registry().definition_of(ty).into_iter().flat_map(Definition::fields);
    fields
        .filter(|field| model.holds_addresses(&field.ty))
        .map(|field| field.name.as_str())
        .collect()
}

/// Whether the caller or the driver writes what a parameter points to. `ty` is its type with typedefs resolved.
pub fn direction(role: &Role<'_>, ty: &Type) -> Direction {
    let is_writable = ty.pointee().is_some_and(|(_, read_only)| !read_only);
    match role {
        Role::Out { .. }
        | Role::Slice { written: true, .. }
        | Role::List { .. }
        | Role::Reply { .. }
        | Role::CountRet { .. }
        | Role::Status => Direction::Out,
        Role::Bytes { .. } | Role::Rectangle { .. } | Role::Pixels { .. } if is_writable => {
            Direction::Out
        }
        Role::Pointer { .. } if is_writable => Direction::InOut,
        Role::HostBuffer { .. } | Role::HostImage { .. } | Role::HostPointer { .. } => {
            Direction::InOut
        }
        Role::Value
        | Role::Boolean
        | Role::MemoryFlags
        | Role::Handle { .. }
        | Role::ForeignHandle
        | Role::Pointer { .. }
        | Role::Constant { .. }
        | Role::Zero
        | Role::Reference { .. }
        | Role::Array { .. }
        | Role::Slice { written: false, .. }
        | Role::Count { .. }
        | Role::Size { .. }
        | Role::Capacity { .. }
        | Role::Key { .. }
        | Role::Input { .. }
        | Role::String { .. }
        | Role::Strings { .. }
        | Role::Buffers { .. }
        | Role::Lengths { .. }
        | Role::Offsets { .. }
        | Role::Data { .. }
        | Role::FixedData { .. }
        | Role::Bytes { .. }
        | Role::Rectangle { .. }
        | Role::Pixels { .. }
        | Role::Properties { .. }
        | Role::Callback { .. }
        | Role::UserData { .. } => Direction::In,
    }
}

/// Whether a parameter may be null. For an array, `min_length` is the fewest elements that its count allows.
pub fn is_nullable(role: &Role<'_>, ty: &Type, min_length: MinLength) -> bool {
    match *role {
        Role::Value
        | Role::Boolean
        | Role::MemoryFlags
        | Role::ForeignHandle
        | Role::Constant { .. }
        | Role::Count { .. }
        | Role::Size { .. }
        | Role::Capacity { .. }
        | Role::Key { .. }
        | Role::Buffers { .. }
        | Role::Lengths { .. }
        | Role::FixedData { .. }
        | Role::Bytes { .. }
        | Role::Rectangle { .. }
        | Role::Pixels { .. } => false,
        Role::Input { .. }
        | Role::UserData { .. }
        | Role::List { .. }
        | Role::Reply { .. }
        | Role::CountRet { .. }
        | Role::Status
        | Role::HostBuffer { .. }
        | Role::HostImage { .. }
        | Role::HostPointer { .. } => true,
        Role::Zero => ty.pointee().is_some(),
        Role::Handle { null } => null != Null::Invalid,
        Role::Reference { nullable }
        | Role::Array { nullable, .. }
        | Role::String { nullable }
        | Role::Data { nullable, .. }
        | Role::Callback { nullable, .. }
        | Role::Pointer { nullable }
        | Role::Out { optional: nullable } => nullable,
        Role::Properties { nonempty, .. } => !nonempty,
        Role::Strings { .. } | Role::Offsets { .. } => min_length == MinLength::Zero,
        Role::Slice { optional, .. } => optional || min_length == MinLength::Zero,
    }
}
