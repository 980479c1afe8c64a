//! The C functions that refuse each command, and those that enter a layer.

use super::methods::{declared, passed};
use crate::{
    emit::{docs::Docs, file::File},
    plan::{
        failure::Failure,
        layer::{Layer, Served},
    },
};

fn start(summary: &str, imports: &str) -> File {
    let mut file = File::new(&Docs::new(summary));
    file.line(&["#![allow(dead_code, non_snake_case, unused_imports, unused_variables)]"])
        .line(&[imports]);
    file.line(&["use core::{ffi::{c_char, c_void}, ptr::null_mut};"]);
    file
}

fn head(file: &mut File, command: &Served<'_>, open: &str) {
    file.line(&[""]).filled(0, open, &declared(command, &[]), &format!("){} {{", command.result));
}

/// The expression that ends a call with `status`.
fn failed(command: &Served<'_>, status: &str) -> String {
    match &command.failure {
        Failure::Status => status.to_owned(),
        Failure::Zero(place) => format!(
            "unsafe {{ answer::fail({}, {status}) }}",
            place.as_deref().unwrap_or("null_mut()")
        ),
        Failure::Nothing => "()".to_owned(),
    }
}

pub fn refusing(layer: &Layer<'_>) -> File {
    let mut file = start(
        "A function for each command that only fails.",
        "use crate::{support::answer::{self, ABSENT}, sys};",
    );
    for command in &layer.commands {
        head(&mut file, command, &format!("pub unsafe extern \"system\" fn {}(", command.name));
        if !matches!(command.failure, Failure::Nothing) {
            file.line(&["    ", &failed(command, "ABSENT")]);
        }
        file.line(&["}"]);
    }
    let addresses: Vec<String> =
        layer.commands.iter().map(|command| format!("{} as _", command.name)).collect();
    file.line(&["/// In the order of `layer::commands`."]);
    file.filled(
        0,
        &format!("pub const ADDRESSES: [*mut c_void; {}] = [", addresses.len()),
        &addresses,
        "];",
    );
    file
}

pub fn entering(layer: &Layer<'_>) -> File {
    let imports =
        "use crate::{layer::Layer, support::{answer, site::{self, PANICKED, Site}}, sys};";
    let mut file = start("A function for each command that calls a layer's method.", imports);
    for (name, docs, is_in_table) in [
        ("in_table", "The function for the command at `position`, if it has a slot.", true),
        ("looked_up", "The same for one that a platform can give.", false),
    ] {
        file.line(&["/// ", docs]).line(&[
            "pub fn ",
            name,
            "<S: Site>(position: usize) -> *mut c_void {",
        ]);
        file.line(&["    match position {"]);
        for (position, command) in layer.commands.iter().enumerate() {
            let is_looked_up = command.slot.is_none() || !command.description.extensions.is_empty();
            if if is_in_table { command.slot.is_some() } else { is_looked_up } {
                file.line(&[
                    "        ",
                    &position.to_string(),
                    " => ",
                    command.name,
                    "::<S> as _,",
                ]);
            }
        }
        file.line(&["        _ => null_mut(),"]).line(&["    }"]).line(&["}"]);
    }
    for command in &layer.commands {
        head(
            &mut file,
            command,
            &format!("unsafe extern \"system\" fn {}<S: Site>(", command.name),
        );
        file.line(&["    let result = site::guard(&|| unsafe {"]);
        file.filled(
            2,
            &format!("S::layer().{}(", command.method),
            &passed(command, &["&S::next()"]),
            ")",
        )
        .line(&["    });"]);
        match command.failure {
            Failure::Status => file.line(&["    result.unwrap_or(PANICKED)"]),
            Failure::Zero(_) => file.line(&[
                "    if let Some(result) = result { result } else { ",
                &failed(command, "PANICKED"),
                " }",
            ]),
            Failure::Nothing => &mut file,
        }
        .line(&["}"]);
    }
    file
}
