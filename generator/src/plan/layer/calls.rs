//! The ways to call each command, in the terms of `support/layers/calls.rs`.

use super::datum::{
    Constants,
    Datum::{self, Path, Struct},
    fields,
};
use clbind_registry::{
    Model,
    api::{
        Call, Callback, Called, Direction, Duty, Given, ImageShape, Implied, Mistake, Null,
        Outcome, Parameter, Role,
    },
    c::{Declaration, Signature},
};

pub fn of(
    model: &Model,
    command: &str,
    signature: &Signature,
    call: &Call<'_>,
    constants: &mut Constants,
) -> Datum {
    let arguments =
        Datum::slice(call.parameters.iter().zip(&signature.params).map(|(own, declared)| {
            constants.of("Argument", own.id.name, argument(model, command, own, declared))
        }));
    let duties = Datum::slice(call.duties.iter().map(|&Duty { name, text, .. }| {
        constants.of("Duty", name.unwrap_or(command), Struct("Duty", fields![name, text]))
    }));
    let all = fields![
        variant: call.variant,
        arguments,
        also_on_failure: matches!(call.outcome, Outcome::Created { also_on_failure: true, .. }),
        duties,
        notes: Datum::slice(call.notes.iter().copied()),
        callback: call.callback.as_ref().map(callback),
    ];
    Datum::changed("Call", all, Path("Call::PLAIN"))
}

fn argument(model: &Model, command: &str, own: &Parameter<'_>, declared: &Declaration) -> Datum {
    let makers = model.ignored_if_made_by(command, declared).iter().map(String::as_str);
    let handle = model.handle_name(own.element.as_ref().unwrap_or(own.ty));
    let status = |mistake| {
        let status = model.integer(model.status_for(command, declared, mistake)?);
        status.filter(|status| i32::try_from(*status).is_ok())
    };
    let mut all = match own.direction {
        Direction::In => Vec::new(),
        Direction::Out => fields![direction: Path("Direction::Out")],
        Direction::InOut => fields![direction: Path("Direction::InOut")],
    };
    all.extend(fields![
        is_nullable: own.nullable,
        implied: own.implied.as_ref().map(implied),
        handle: handle.map(|name| Datum::Handle(name.to_owned())),
        ignored_if_made_by: Datum::slice(makers),
        if_invalid: status(Mistake::Invalid),
        if_empty: status(Mistake::Empty),
    ]);
    let base = vec![Datum::Text(own.ty.to_string()), purpose(&own.role)];
    Datum::changed("Argument", all, Datum::Applied("argument", base))
}

fn purpose(role: &Role<'_>) -> Datum {
    match *role {
        Role::Boolean => Path("Boolean"),
        Role::MemoryFlags => Path("MemoryFlags"),
        Role::Handle { null: Null::Absent, .. } => {
            Datum::of("Purpose::Handle", Path("Null::Absent"))
        }
        Role::Handle { null: Null::DriversChoice, .. } => {
            Datum::of("Purpose::Handle", Path("Null::DriversChoice"))
        }
        Role::Handle { .. } => Datum::of("Purpose::Handle", Path("Null::Invalid")),
        Role::ForeignHandle => Path("ForeignHandle"),
        Role::Pointer { .. } => Path("Pointer"),
        Role::Constant { constant, .. } => Datum::of("Constant", constant),
        Role::Zero => Path("Zero"),
        Role::Out { optional: true, .. } => Path("OptionalOutput"),
        Role::Array { max_length: Some(most), .. } => Datum::of("PaddedArray", most),
        Role::Slice { optional: true, .. } => Path("OptionalArray"),
        Role::Count { ref of, nonzero, .. } => {
            Struct("Count", fields![of: Datum::slice(of.iter().copied()), nonzero])
        }
        Role::Size { of, .. } => Datum::of("Size", of),
        Role::Capacity { of, .. } => Datum::of("Capacity", of),
        Role::CountRet { of, .. } => Datum::of("CountRet", of),
        Role::Key { .. } => Path("Key"),
        Role::Buffers { lengths, .. } => Datum::of("Buffers", lengths),
        Role::Lengths { of, .. } => Datum::of("Lengths", of),
        Role::Offsets { into, .. } => Datum::of("Offsets", into),
        Role::FixedData { ref sizes, .. } => {
            Datum::of("FixedData", Datum::slice(sizes.iter().copied()))
        }
        Role::Bytes { count, blocking, .. } => Struct("Bytes", fields![size: count, blocking]),
        Role::Rectangle { origin, layout, blocking, .. } => {
            Struct("Rectangle", fields![origin, layout, blocking])
        }
        Role::Pixels { image, layout, blocking, .. } => {
            Struct("Pixels", fields![image, layout, blocking])
        }
        Role::HostBuffer { flags, count, .. } => Struct("HostBuffer", fields![flags, size: count]),
        Role::HostImage { flags, format, dimensions, .. } => {
            Struct("HostImage", fields![flags, format, dimensions])
        }
        Role::HostPointer { flags, .. } => Struct("HostPointer", fields![flags]),
        Role::Callback { user_data, .. } => Datum::of("Purpose::Callback", user_data),
        Role::UserData { of, .. } => Datum::of("UserData", of),
        _ => Path("Plain"),
    }
}

impl From<ImageShape<'_>> for Datum {
    fn from(shape: ImageShape<'_>) -> Self {
        match shape {
            ImageShape::Described { descriptor } => Self::slice([descriptor]),
            ImageShape::Flat { width, height, row_pitch } => {
                Self::slice([width, height, row_pitch])
            }
            ImageShape::Solid { width, height, depth, row_pitch, slice_pitch } => {
                Self::slice([width, height, depth, row_pitch, slice_pitch])
            }
        }
    }
}

fn implied(implied: &Implied<'_>) -> Datum {
    match implied {
        Implied::LiveHandles => Path("LiveHandles"),
        Implied::ValidContents { members, .. } => {
            Datum::of("ValidContents", Datum::slice(members.iter().copied()))
        }
        Implied::ValidProperties => Path("ValidProperties"),
        Implied::LateCallback => Path("LateCallback"),
        Implied::KeptUntilComplete => Path("KeptUntilComplete"),
        Implied::KeptByObject => Path("KeptByObject"),
        _ => Path("Stated"),
    }
}

fn callback(callback: &Callback<'_>) -> Datum {
    let given = callback.given.iter().map(|given| match *given {
        Given::UserData => Path("Given::UserData"),
        Given::Text => Path("Given::Text"),
        Given::Array { count, .. } => Datum::of("Given::Array", count),
        Given::Count => Path("Given::Count"),
        Given::Status { event, .. } => Datum::of("Given::Status", event),
        _ => Path("Given::Value"),
    });
    let called = Path(match callback.called {
        Called::Once => "Called::Once",
        Called::IfRun => "Called::IfRun",
        Called::BeforeReturn => "Called::BeforeReturn",
        _ => "Called::UntilDestroyed",
    });
    let &Callback { parameter, destructor, .. } = callback;
    Struct("Callback", fields![parameter, given: Datum::slice(given), called, destructor])
}
