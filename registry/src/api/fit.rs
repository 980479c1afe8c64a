//! Checks a role that the overlay states against its parameter's C type, and resolves the other parameters that it
//! names.

use super::{
    fitting::{Fitting, MinLength},
    host_memory,
};
use crate::{
    c::{Primitive, StringResult},
    facts::{
        references::ParameterId,
        role::{Null, Role},
    },
    not_in_registry,
    overlay::RoleEntry,
};

/// No real array of fixed length has more than four elements.
const MAX_ARRAY: usize = 4096;

/// Gives the parameter `name` the role that the overlay states for it.
pub fn apply<'a>(fitting: &mut Fitting<'a>, name: &str, stated: &'a RoleEntry) -> StringResult<()> {
    let id = fitting.find(name)?;
    let role = role(fitting, id, stated)?;
    let element = match stated {
        RoleEntry::Reference { element, .. } | RoleEntry::Slice { element, .. } => {
            Some(fitting.element(id, element.as_deref())?)
        }
        RoleEntry::Out { .. } | RoleEntry::Reserved {} | RoleEntry::List { .. } => {
            Some(fitting.filled(id)?)
        }
        RoleEntry::Array { .. }
        | RoleEntry::Strings { .. }
        | RoleEntry::Buffers { .. }
        | RoleEntry::Offsets { .. }
        | RoleEntry::Properties { .. } => Some(fitting.element(id, None)?),
        _ => None,
    };
    fitting.set(id, role, element).map(drop)
}

fn role<'a>(
    fitting: &mut Fitting<'a>,
    id: ParameterId<'a>,
    stated: &'a RoleEntry,
) -> StringResult<Role<'a>> {
    let (model, name) = (fitting.model, id.name);
    let handle =
        |role| fitting.expect(id, model.is_handle(fitting.ty(id)), "a handle").map(|_| role);
    Ok(match stated {
        RoleEntry::Optional {} => handle(Role::Handle { null: Null::Absent })?,
        RoleEntry::Nullable {} => handle(Role::Handle { null: Null::DriversChoice })?,
        RoleEntry::Foreign {} => handle(Role::ForeignHandle)?,
        RoleEntry::Zero {}
            if model.registry().primitive_of(fitting.ty(id)).is_some_and(Primitive::is_integer) =>
        {
            Role::Zero
        }
        RoleEntry::Zero {} => fitting.pointer(id).map(|_| Role::Zero)?,
        RoleEntry::Reserved {} => Role::Zero,
        RoleEntry::Constant { value } => {
            let constant = model
                .constant(value)
                .ok_or_else(|| not_in_registry("constant", value, model.constant_names()))?;
            fitting.typed(name, &constant.type_name).map(|_| Role::Constant { constant: value })?
        }
        RoleEntry::Pointer { optional } => {
            fitting.pointer(id).map(|_| Role::Pointer { nullable: *optional })?
        }
        RoleEntry::Reference { optional, .. } => Role::Reference { nullable: *optional },
        RoleEntry::Out { optional } => Role::Out { optional: *optional },
        &RoleEntry::Array { length, max_length, optional } => {
            check_array(fitting, id)?;
            let is_usable = match max_length {
                None => (1..=MAX_ARRAY).contains(&length),
                Some(max) => !optional && length < max && max <= MAX_ARRAY,
            };
            is_usable
                .then_some(Role::Array { length, max_length, nullable: optional })
                .ok_or_else(|| unusable(id))?
        }
        RoleEntry::Slice { count, optional, nonempty, written, .. } => {
            fitting.expect(id, !written || fitting.pointer(id)?.1, "writable")?;
            let min_length = if *nonempty { MinLength::One } else { MinLength::Zero };
            let count = fitting.count(count, id, min_length)?;
            Role::Slice { count, optional: *optional, written: *written }
        }
        RoleEntry::List { capacity, count } => Role::List {
            count: fitting.claim(capacity, "uint32_t", Role::Capacity { of: id })?,
            count_ret: fitting.claim(count, "uint32_t *", Role::CountRet { of: id })?,
        },
        RoleEntry::Reply { size, size_ret } => reply(fitting, id, [size, size_ret], None)?,
        RoleEntry::Input { size } => {
            fitting.typed(name, "const void *")?;
            Role::Input { count: fitting.claim(size, "size_t", Role::Size { of: id })? }
        }
        RoleEntry::String { optional } => {
            fitting.typed(name, "const char *").map(|_| Role::String { nullable: *optional })?
        }
        RoleEntry::Strings { count } => {
            fitting.typed(name, "const char **")?;
            Role::Strings { count: fitting.count(count, id, MinLength::Zero)? }
        }
        RoleEntry::Buffers { count, lengths } => {
            fitting
                .typed(name, "const char **")
                .or_else(|_| fitting.typed(name, "const unsigned char **"))?;
            let count = fitting.count(count, id, MinLength::One)?;
            let lengths =
                fitting.claim(lengths, "const size_t *", Role::Lengths { count, of: id })?;
            Role::Buffers { count, lengths }
        }
        RoleEntry::Offsets { count, into } => {
            fitting.typed(name, "const void **")?;
            let is_data =
                |role: &Role<'_>| matches!(role, Role::Data { .. } | Role::FixedData { .. });
            let into = fitting.rely_on(fitting.find(into)?, "a value", is_data);
            Role::Offsets { count: fitting.count(count, id, MinLength::Zero)?, into }
        }
        RoleEntry::Value { size, length, null_form } => {
            fitting.untyped(id)?;
            match (size, length, null_form) {
                (Some(size), None, _) => Role::Data {
                    count: fitting.claim(size, "size_t", Role::Size { of: id })?,
                    nullable: null_form.is_some(),
                },
                (None, Some(length), None) => Role::FixedData { sizes: vec![*length] },
                _ => return Err(format!("`{name}` needs either `size` or `length`")),
            }
        }
        RoleEntry::PaddedValue { lengths } => {
            fitting.expect(id, !fitting.untyped(id)?, "a `const void *`")?;
            match lengths[..] {
                [1..=MAX_ARRAY, .., 1..=MAX_ARRAY] if lengths.is_sorted_by(|a, b| a < b) => {
                    Role::FixedData { sizes: lengths.clone() }
                }
                _ => return Err(unusable(id)),
            }
        }
        RoleEntry::Properties { nonempty } => {
            let word = fitting.pointer(id)?.0.name();
            let list = word.and_then(|word| model.property_list_of(word));
            fitting.expect(id, list.is_some(), "a list that the overlay's [lists] describes")?;
            Role::Properties { list: &list.expect("just checked").words[0], nonempty: *nonempty }
        }
        RoleEntry::Callback { user_data, optional } => {
            fitting.expect(id, model.is_callback(fitting.ty(id)), "a function pointer")?;
            let user_data = user_data
                .as_deref()
                .map(|name| fitting.claim(name, "void *", Role::UserData { of: id }));
            Role::Callback { user_data: user_data.transpose()?, nullable: *optional }
        }
        RoleEntry::Bytes { size, blocking } => {
            fitting.untyped(id)?;
            let count = fitting.claim(size, "size_t", Role::Size { of: id })?;
            let blocking = blocking.as_ref().map(|name| host_memory::boolean(fitting, name));
            Role::Bytes { count, blocking: blocking.transpose()? }
        }
        RoleEntry::Rectangle { origin, region, row_pitch, slice_pitch, blocking } => {
            fitting.untyped(id)?;
            Role::Rectangle {
                origin: host_memory::triple(fitting, origin)?,
                layout: host_memory::layout(fitting, [region, row_pitch, slice_pitch])?,
                blocking: host_memory::boolean(fitting, blocking)?,
            }
        }
        RoleEntry::Pixels { image, query, region, row_pitch, slice_pitch, blocking } => {
            fitting.untyped(id)?;
            model.check_command(query)?;
            Role::Pixels {
                image: host_memory::memory_object(fitting, image)?,
                query,
                layout: host_memory::layout(fitting, [region, row_pitch, slice_pitch])?,
                blocking: host_memory::boolean(fitting, blocking)?,
            }
        }
        RoleEntry::HostBuffer { flags, size } => Role::HostBuffer {
            flags: host_memory::flags(fitting, id, flags)?,
            count: fitting.claim(size, "size_t", Role::Size { of: id })?,
        },
        RoleEntry::HostImage { flags, format, shape } => {
            host_memory::image(fitting, id, flags, format, shape)?
        }
        RoleEntry::HostPointer { flags } => {
            Role::HostPointer { flags: host_memory::flags(fitting, id, flags)? }
        }
    })
}

pub fn reply<'a>(
    fitting: &mut Fitting<'a>,
    id: ParameterId<'a>,
    [size, size_ret]: [&str; 2],
    key: Option<ParameterId<'a>>,
) -> StringResult<Role<'a>> {
    fitting.typed(id.name, "void *")?;
    Ok(Role::Reply {
        count: fitting.claim(size, "size_t", Role::Capacity { of: id })?,
        count_ret: fitting.claim(size_ret, "size_t *", Role::CountRet { of: id })?,
        key,
    })
}

fn check_array<'a>(fitting: &Fitting<'a>, id: ParameterId<'a>) -> StringResult<ParameterId<'a>> {
    let (to, written) = fitting.pointer(id)?;
    let holds_numbers =
        fitting.model.registry().primitive_of(to).is_some_and(|ty| ty != Primitive::Void);
    fitting.expect(id, !written && holds_numbers, "a pointer to constant numbers")
}

fn unusable(id: ParameterId<'_>) -> String {
    format!("the lengths of `{}` are unusable", id.name)
}
