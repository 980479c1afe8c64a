//! What follows from a parameter's role. No match here has a wildcard, so that a new role cannot be
//! taken for harmless by oversight.

use super::{
    call::{Direction, Implied},
    role::{Null, Role},
};
use crate::{
    Model,
    c::{Member, Type},
};

/// `value` is the parameter's element or, if it has none, its own type.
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
    let name = model.registry().underlying(ty).name();
    let members = name.and_then(|name| model.registry().items.get(name)?.definition.members());
    let fields = members.into_iter().flatten().flat_map(Member::fields);
    fields
        .filter(|field| model.holds_addresses(&field.ty))
        .map(|field| field.name.as_str())
        .collect()
}

/// The direction, and whether null can be legal. `is_writable` says that it points to what is not
/// `const`, and `may_be_empty` that its count, if it has one, may be zero.
pub fn access(
    role: &Role<'_>,
    is_pointer: bool,
    is_writable: bool,
    may_be_empty: bool,
) -> (Direction, bool) {
    use Direction::{In, InOut, Out};
    let if_writable = |direction| if is_writable { direction } else { In };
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
        | Role::FixedData { .. } => (In, false),
        Role::Zero => (In, is_pointer),
        Role::Handle { null } => (In, null != Null::Invalid),
        Role::Reference { nullable }
        | Role::Array { nullable, .. }
        | Role::String { nullable }
        | Role::Data { nullable, .. }
        | Role::Callback { nullable, .. } => (In, nullable),
        Role::Properties { nonempty, .. } => (In, !nonempty),
        Role::Input { .. } | Role::UserData { .. } => (In, true),
        Role::Strings { .. } | Role::Offsets { .. } => (In, may_be_empty),
        Role::Slice { optional, written, .. } => {
            (if written { Out } else { In }, optional || may_be_empty)
        }
        Role::Out { optional } => (Out, optional),
        Role::List { .. } | Role::Reply { .. } | Role::CountRet { .. } | Role::Status => {
            (Out, true)
        }
        Role::Bytes { .. } | Role::Rectangle { .. } | Role::Pixels { .. } => {
            (if_writable(Out), false)
        }
        Role::Pointer { nullable } => (if_writable(InOut), nullable),
        Role::HostBuffer { .. } | Role::HostImage { .. } | Role::HostPointer { .. } => {
            (InOut, true)
        }
    }
}
