//! The description of each command, as static data.

use crate::{
    emit::{docs::Docs, file::File},
    plan::{
        failure::Failure,
        layer::{
            Layer, Served,
            description::{Described, Length, Usage},
            shapes::{Kind, Shape},
        },
    },
};

pub fn file(layer: &Layer<'_>) -> File {
    let mut file = File::new(&Docs::new("What each command takes and gives."));
    file.line(&["#![allow(non_upper_case_globals, unused_imports)]"]);
    file.line(&["use crate::support::description::*;"]).line(&[""]);
    file.line(&["pub const COUNT: usize = ", &layer.commands.len().to_string(), ";"]).line(&[""]);
    file.line(&["pub static COMMANDS: [Command; COUNT] = ["]);
    layer.commands.iter().for_each(|served| command(&mut file, served));
    file.line(&["];"]);
    for (key_type, keys) in &layer.tables.answers {
        file.line(&[""]).line(&["static answers_", key_type, ": &[Answer] = &["]);
        for key in keys {
            file.line(&[&format!(
                "    Answer {{ key: {:#X}, shape: &shapes::{}, is_array: {} }}, // {}",
                key.value, key.shape, key.is_array, key.name
            )]);
        }
        file.line(&["];"]);
    }
    for (list, keys) in &layer.tables.lists {
        file.line(&[""]).line(&["static keys_", list, ": &[Property] = &["]);
        for key in keys {
            file.line(&[&format!(
                "    Property {{ key: {:#X}, name: {:?}, shape: &shapes::{}, end: {:?} }},",
                key.value, key.name, key.shape, key.end
            )]);
        }
        file.line(&["];"]);
    }
    file.line(&[""]).block("mod shapes", |file| {
        file.line(&["use crate::{names, support::description::{Kind, Shape}, sys};"]);
        file.line(&["use core::{ffi::{c_char, c_void}, mem::offset_of};"]).line(&[""]);
        layer.shapes.iter().for_each(|planned| shape(file, planned));
    });
    file
}

fn command(file: &mut File, Served { name, slot, failure, description, .. }: &Served<'_>) {
    let result = match (&description.result, failure) {
        (Some(shape), _) => format!("Value(&shapes::{shape})"),
        (None, Failure::Status) => "Status".to_owned(),
        (None, _) => "Nothing".to_owned(),
    };
    let extensions = &description.extensions;
    file.line(&["    Command {"])
        .line(&[&format!("        name: {name:?}, slot: {slot:?}, extensions: &{extensions:?},")]);
    file.line(&["        parameters: &["]);
    description
        .parameters
        .iter()
        .for_each(|described| _ = file.line(&["            ", &parameter(described), ","]));
    file.line(&["        ],"]).line(&["        result: Outcome::", &result, ","]).line(&["    },"]);
}

fn parameter(
    Described { name, usage, shape, read_on_failure, only_if, references }: &Described<'_>,
) -> String {
    let plain = format!("Parameter::new({name:?}, Role::{}, &shapes::{shape})", role(usage));
    let further = [
        (!read_on_failure.is_empty()).then(|| format!("read_on_failure: &{read_on_failure:?}, ")),
        only_if.map(|condition| format!("only_if: Some({condition:?}), ")),
        (*references != 0).then(|| format!("references: {references}, ")),
    ];
    match further.into_iter().flatten().collect::<String>().as_str() {
        "" => plain,
        further => format!("Parameter {{ {further}..{plain} }}"),
    }
}

fn role(usage: &Usage<'_>) -> String {
    let length = |length: &Length| match length {
        Length::One => "Length::One".to_owned(),
        Length::Fixed(length) => format!("Length::Fixed({length})"),
        Length::Counted(count) => format!("Length::Counted({count})"),
    };
    match usage {
        Usage::Value => "Value".to_owned(),
        Usage::Status => "Status".to_owned(),
        Usage::Text => "Text".to_owned(),
        Usage::Input(elements) => format!("Input({})", length(elements)),
        Usage::Output(elements) => format!("Output({})", length(elements)),
        Usage::Data(size) => format!("Data({size})"),
        Usage::Texts { count, lengths } => {
            format!("Texts {{ count: {count}, lengths: {lengths:?} }}")
        }
        Usage::Properties(list) => format!("Properties(keys_{list})"),
        Usage::List { room, count_ret } => {
            format!("List {{ room: {room}, count_ret: {count_ret} }}")
        }
        Usage::Reply { room, size_ret, key } => {
            let answers =
                key.map_or("&[]".to_owned(), |(_, key_type)| format!("answers_{key_type}"));
            let key = key.map(|(position, _)| position);
            format!(
                "Reply {{ room: {room}, size_ret: {size_ret}, key: {key:?}, answers: {answers} }}"
            )
        }
        Usage::QueryInput { size, key, keys } => {
            format!("QueryInput {{ size: {size}, key: {key}, keys: &{keys:?} }}")
        }
    }
}

fn shape(file: &mut File, Shape { name, ty, kind }: &Shape) {
    let open = format!("pub static {name}: Shape = Shape::of::<{ty}>(Kind::");
    let kind = match kind {
        Kind::Struct(members) => {
            let member = |[in_c, field, shape]: &[String; 3]| {
                format!("({in_c:?}, offset_of!({ty}, {field}), &{shape})")
            };
            file.list(
                &(open + "Struct(&["),
                &members.iter().map(member).collect::<Vec<_>>(),
                "]));",
            );
            return;
        }
        Kind::Named(function) => &format!("Named(|word| names::{function}(word as _))"),
        Kind::Counted(handle) => &format!("Counted({handle:?})"),
        Kind::Array(element) => &format!("Array(&{element})"),
        Kind::Unsigned => "Unsigned",
        Kind::Signed => "Signed",
        Kind::Version => "Version",
        Kind::Real => "Real",
        Kind::Character => "Character",
        Kind::Address => "Address",
        Kind::Bytes => "Bytes",
    };
    file.declaration(&[&open, kind, ");"].concat());
}
