//! Chooses how a wrapper passes each parameter, from the parameter's role. `forms` then changes that for commands with
//! several wrappers.

use super::{
    types::TypeMapper,
    wrapper::{Count, Element, Handle, Param, Pass, RegionUnit, TransferRegion},
};
use crate::names;
use clbind_registry::{
    Model,
    api::{Call, Direction, Null, Parameter, Role},
    c::{Native, StringResult},
};

pub fn params<'a>(model: &'a Model, call: &Call<'a>) -> StringResult<Vec<Param<'a>>> {
    let c_names = call.parameters.iter().map(|parameter| parameter.id.name);
    let rust_names = names::distinct(c_names, names::parameter);
    let param = |(parameter, name): (&Parameter<'a>, String)| {
        let pointee = model.registry().underlying(parameter.ty).pointee();
        Ok(Param {
            id: parameter.id,
            name,
            ty: TypeMapper::outside_sys(model).of(parameter.ty),
            read_only: pointee.is_some_and(|(_, read_only)| read_only),
            pass: pass(model, call, parameter)?,
        })
    };
    call.parameters.iter().zip(rust_names).map(param).collect()
}

fn pass<'a>(
    model: &'a Model,
    call: &Call<'a>,
    parameter: &Parameter<'a>,
) -> StringResult<Pass<'a>> {
    let types = TypeMapper::outside_sys(model);
    let pointee = model.registry().underlying(parameter.ty).pointee().map(|(to, _)| to);
    let in_c = parameter.element.as_ref().unwrap_or(parameter.ty);
    let element = || Element { ty: types.of(in_c), is_cast: Some(in_c) != pointee };
    let is_bool = model.registry().native(in_c) == Some(Native::Bool);
    let written = match parameter.direction {
        Direction::Out => true,
        Direction::In | Direction::InOut => false,
    };
    let transfer = |bound| Pass::Bytes { written, is_transfer: true, bound };
    Ok(match parameter.role {
        Role::Value | Role::MemoryFlags => Pass::Value,
        Role::Boolean => Pass::Bool,
        Role::Handle { null: Null::Absent, .. } => Pass::Handle(Handle::Optional),
        Role::Handle { null: Null::DriversChoice, .. } => Pass::Handle(Handle::Nullable),
        Role::Handle { null: Null::Invalid, .. } | Role::ForeignHandle => {
            Pass::Handle(Handle::Required)
        }
        Role::Pointer { .. } | Role::UserData { .. } | Role::HostPointer { .. } => {
            Pass::Pointer { optional: parameter.is_omissible }
        }
        Role::Constant { constant, .. } => {
            Pass::Constant { name: constant, path: types.named(constant) }
        }
        Role::Zero if parameter.element.is_some() => {
            Pass::OptionalOut { element: element().ty, is_event: false, is_reserved: true }
        }
        Role::Zero if pointee.is_some() => Pass::Null,
        Role::Zero => Pass::Zero,
        Role::Reference { nullable, .. } => {
            Pass::Reference { element: element(), optional: nullable }
        }
        Role::Out { optional: true, .. } => Pass::OptionalOut {
            element: element().ty,
            is_event: in_c.name() == Some("cl_event"),
            is_reserved: false,
        },
        Role::Out { .. } if is_bool || types.is_fillable(in_c) => {
            Pass::Out { element: element().ty, is_bool }
        }
        Role::List { .. } if types.is_fillable(in_c) => Pass::Supplied,
        Role::Out { .. } | Role::List { .. } => {
            return Err(format!("`{}` would be filled with C's `bool`", parameter.id.name));
        }
        Role::Array { length, max_length: Some(max), .. } => {
            Pass::Padded { element: element().ty, min: length, max }
        }
        Role::Array { length, nullable, .. } => {
            Pass::Array { element: element().ty, length, optional: nullable }
        }
        Role::Slice { optional, written, .. } => Pass::Slice {
            element: element(),
            optional,
            written,
            may_be_empty: parameter.is_omissible,
        },
        Role::Count { ref of, nonzero, .. } => Pass::Count(Count { of: of.clone(), nonzero }),
        Role::Size { of, .. } => Pass::SizeOf(of),
        Role::Reply { key: None, .. } => Pass::ReplyMemory,
        Role::Reply { .. } | Role::Capacity { .. } | Role::CountRet { .. } => Pass::Supplied,
        Role::Key { key_type, .. } => Pass::Key {
            object: Some(names::type_name(key_type))
                .filter(|name| names::is_type(name))
                .ok_or("`param_name` needs a type of its own")?,
            takes_input: call
                .parameters
                .iter()
                .any(|other| matches!(other.role, Role::Input { .. })),
        },
        Role::Input { .. } => Pass::Input,
        Role::String { nullable, .. } => Pass::String { optional: nullable },
        Role::Strings { .. } => Pass::Strings,
        Role::Buffers { lengths, .. } => Pass::Buffers { lengths },
        Role::Lengths { .. } => Pass::Lengths,
        Role::Offsets { into, .. } if matches!(&call[into].role, Role::FixedData { sizes, .. } if sizes.len() > 1) =>
        {
            return Err(format!("`{}` points into a value that is padded", parameter.id.name));
        }
        Role::Offsets { into, .. } => Pass::Offsets { into },
        Role::Data { .. } => Pass::Data { length: None },
        Role::FixedData { ref sizes, .. } if sizes.len() == 1 => {
            Pass::Data { length: Some(sizes[0]) }
        }
        Role::FixedData { ref sizes, .. } => Pass::PaddedData { lengths: sizes.clone() },
        Role::Bytes { blocking: Some(_), .. } => transfer(None),
        Role::Rectangle { origin, layout, .. } => {
            transfer(Some(TransferRegion { layout, unit: RegionUnit::Bytes { origin } }))
        }
        Role::Pixels { image, query, layout, .. } => {
            transfer(Some(TransferRegion { layout, unit: RegionUnit::Pixels { image, query } }))
        }
        Role::Bytes { .. } | Role::HostBuffer { .. } | Role::HostImage { .. } => {
            Pass::Bytes { written, is_transfer: false, bound: None }
        }
        Role::Properties { list, nonempty, .. } => {
            let kind = model.property_lists().iter().find(|kind| kind.words[0] == list);
            let list = &kind.expect("a role names a list that exists").name;
            Pass::Properties { list, nonempty }
        }
        Role::Callback { nullable, .. } => {
            Pass::Callback { required: (!nullable).then(|| types.required_callback(parameter.ty)) }
        }
        Role::Status => Pass::Status,
    })
}
