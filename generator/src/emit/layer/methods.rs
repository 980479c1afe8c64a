//! The trait `Layer`, and the methods of `Next`.

use crate::{
    emit::{docs::Docs, file::File},
    plan::layer::{Layer, Served},
};

const HEAD: &str = r#"//! Layers, which an ICD loader puts between a program and its drivers. Feature `layer`.
//!
//! Implement [`Layer`] in a `cdylib`, call [`export_layer!`](crate::export_layer), and name the library in
//! `OPENCL_LAYERS`.
#![allow(unused_imports, clippy::missing_safety_doc, clippy::unit_arg)]
pub(crate) mod commands;
pub(crate) mod entering;
mod passing;

pub use crate::support::{changes::Change, description, next::Next, site::{Site, function}};
use crate::{support::words::{from_word, to_word}, sys};
use commands::COMMANDS;
use core::ffi::{c_char, c_void};
#[doc(hidden)]
pub mod __export {
    pub use crate::support::{entry_points::{end, info, start}, loaded::{Exported, State}};
}
/// What a layer does with each command. A method that it leaves alone passes the call on.
///
/// Methods are called on any thread. If one panics, the call fails with `CL_OUT_OF_RESOURCES`, or gives null.
///
/// # Safety
///
/// Each method gets the arguments as the program gave them, so its callers must keep to the command's
/// specification."#;

const OWN_METHODS: &str = "\
/// The extensions that it adds and hides. They must be the same on every call.
fn changes(&self) -> &[Change] {
    &[]
}
/// Whether `change` is made on `platform`. Where an extension is not added, a program gets the functions
/// that come next, and not the layer's.
unsafe fn applies(&self, next: &Next, platform: sys::cl_platform_id, change: Change) -> bool {
    unsafe { change.is_needed(next, platform) }
}
/// Runs once, when the loader ends the layer or else when the program exits. Calls may still follow.
fn end(&self, next: &Next) {
    _ = next;
}
/// Runs around each call that the layer does not override.
///
/// Each argument and the result is a word: an address, or a number's bits with zeros above them. `pass_on`
/// makes the call, and is as unsafe as the command.
#[inline(always)]
unsafe fn around(
    &self,
    command: &'static description::Command,
    arguments: &mut [u64],
    pass_on: impl Fn(&[u64]) -> u64,
) -> u64 {
    _ = command;
    pass_on(arguments)
}";

/// Its parameters with their types, after `first`.
pub fn declared(command: &Served<'_>, first: &[&str]) -> Vec<String> {
    let own = command.params.iter().map(|(name, ty)| [name, ": ", &ty.0].concat());
    first.iter().map(|&text| text.to_owned()).chain(own).collect()
}

/// The same without their types.
pub fn passed(command: &Served<'_>, first: &[&str]) -> Vec<String> {
    first
        .iter()
        .copied()
        .chain(command.params.iter().map(|(name, _)| &**name))
        .map(str::to_owned)
        .collect()
}

fn head(file: &mut File, command: &Served<'_>, start: &str, first: &[&str]) {
    file.line(&["/// `", command.name, "`."]).line(&["#[inline]"]);
    file.list(
        &[start, &command.method, "("].concat(),
        &declared(command, first),
        &format!("){} {{", command.result),
    );
}

pub fn module(layer: &Layer<'_>) -> File {
    let mut file = File::default();
    file.verbatim(HEAD).block("pub trait Layer: Sync + 'static", |file| {
        file.verbatim(OWN_METHODS);
        for (position, command) in layer.commands.iter().enumerate() {
            head(file, command, "unsafe fn ", &["&self", "next: &Next"]);
            let (call, arguments) = (format!("next.{}(", command.method), passed(command, &[]));
            file.line(&["    unsafe {"]);
            if command.fits_words {
                let read: Vec<_> =
                    (0..arguments.len()).map(|at| format!("from_word(words[{at}])")).collect();
                let words = if read.is_empty() { "_" } else { "words" };
                file.filled(
                    2,
                    &format!("let pass_on = |{words}: &[u64]| to_word({call}"),
                    &read,
                    "));",
                );
                let written: Vec<_> =
                    arguments.iter().map(|name| ["to_word(", name, ")"].concat()).collect();
                file.filled(
                    2,
                    &format!("from_word(self.around(&COMMANDS[{position}], &mut ["),
                    &written,
                    "], pass_on))",
                );
            } else {
                file.filled(2, &call, &arguments, ")");
            }
            file.line(&["    }"]).line(&["}"]);
        }
    });
    file
}

pub fn next(layer: &Layer<'_>) -> File {
    let mut file = File::new(&Docs::new("The methods that pass each command on."));
    file.line(&["use crate::{support::next::Next, sys};"])
        .line(&["use core::ffi::{c_char, c_void};"]);
    file.block("impl Next", |file| {
        for (position, command) in layer.commands.iter().enumerate() {
            head(file, command, "pub unsafe fn ", &["&self"]);
            file.line(&["    unsafe {"]);
            file.filled(
                2,
                &format!("self.at::<sys::{}_fn>({position})(", command.name),
                &passed(command, &[]),
                ")",
            );
            file.line(&["    }"]).line(&["}"]);
        }
    });
    file
}
