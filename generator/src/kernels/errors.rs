//! Sorts clang's errors into real ones and those that a vendor's compiler might accept, and formats them.

use super::{compiler::FILES_UNIT, constants::PROBE_FILE, lexer};
use clang::{
    TranslationUnit,
    diagnostic::{Diagnostic as Message, Severity},
};
use std::fs;

/// The prefixes of names that a vendor's compiler may know although clang does not, or not in every version.
const EXTENSION_PREFIXES: [&str; 24] = [
    "__builtin_",
    "__nv",
    "__ockl_",
    "__ocml_",
    "__spirv_",
    "amd_",
    "arm_",
    "img_",
    "intel_",
    "qcom_",
    "bit_reverse",
    "bitfield_",
    "clock_read_",
    "get_enqueued_num_sub_groups",
    "memory_scope_sub_group",
    "popcnt",
    "sub_group_ballot",
    "sub_group_broadcast_first",
    "sub_group_clustered_",
    "sub_group_elect",
    "sub_group_inverse_ballot",
    "sub_group_non_uniform_",
    "sub_group_rotate",
    "sub_group_shuffle",
];
/// The suffixes of other such names, in upper or lower case.
const VENDOR_SUFFIXES: [&str; 7] = ["_altera", "_amd", "_arm", "_img", "_intel", "_nv", "_qcom"];
const UNKNOWN_NAME: [&str; 4] = [
    "use of undeclared identifier",
    "implicit declaration of function",
    "unknown type name",
    "use of unknown builtin",
];
/// The most errors that are shown, which is clang's own limit.
pub const MOST_SHOWN: usize = 20;
/// The longest line of source that is shown below its message.
const LONGEST_LINE: usize = 200;

fn all<'u>(unit: &'u TranslationUnit<'_>) -> impl Iterator<Item = Message<'u>> {
    unit.get_diagnostics().into_iter().filter(|message| message.get_severity() >= Severity::Error)
}

/// The errors of a unit, without those in the probes for its constants.
pub fn of<'u>(unit: &'u TranslationUnit<'_>) -> Vec<Message<'u>> {
    all(unit).filter(|error| error.get_location().get_presumed_location().0 != PROBE_FILE).collect()
}

/// The lines of the probes that have an error.
pub fn failed_probes(unit: &TranslationUnit<'_>) -> Vec<usize> {
    let places = all(unit).map(|error| error.get_location().get_presumed_location());
    places.filter(|(file, ..)| file == PROBE_FILE).map(|(_, line, _)| line as usize).collect()
}

/// The errors that are not about assembly or about a name of a vendor's.
pub fn real_errors<'u>(errors: &[Message<'u>]) -> Vec<Message<'u>> {
    let (mut real_errors, mut variables) = (Vec::new(), Vec::new());
    for error in errors {
        let text = error.get_text();
        let is_unknown = UNKNOWN_NAME.iter().any(|start| text.starts_with(start));
        match text.split('\'').nth(1).filter(|_| is_unknown) {
            Some(name) if is_extension(name) => variables.extend(declared_variable(error)),
            // In 1.2, clang 14 lacks a type for one form of `sub_group_barrier`.
            None if text.starts_with("enum type memory_scope not found") => {}
            Some(name) if variables.iter().any(|variable| variable == name) => {}
            _ if is_about_assembly(error) => {}
            _ => real_errors.push(*error),
        }
    }
    real_errors
}

fn is_about_assembly(error: &Message<'_>) -> bool {
    error.formatter().category_name(true).format().contains("Inline Assembly Issue]")
}

fn is_extension(name: &str) -> bool {
    EXTENSION_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || VENDOR_SUFFIXES.iter().any(|suffix| name.to_lowercase().ends_with(suffix))
}

/// The word after an unknown name. If the name is a type, the word is a variable, whose uses clang then reports too.
fn declared_variable(error: &Message<'_>) -> Option<String> {
    let (line, column) = source_line(error)?;
    let tokens = lexer::tokens(line.get(column..)?);
    tokens.get(1).filter(|token| token.is_word()).map(|token| token.text.to_owned())
}

/// The line that a message is about, and the offset in that.
fn source_line(message: &Message<'_>) -> Option<(String, usize)> {
    let place = message.get_location().get_expansion_location();
    let bytes = fs::read(place.file?.get_path()).ok()?;
    let column = (place.column as usize).checked_sub(1)?;
    let rest = bytes.get((place.offset as usize).checked_sub(column)?..)?;
    let line = rest.split(|byte| b"\r\n".contains(byte)).next()?;
    let before = String::from_utf8_lossy(line.get(..column)?).len();
    Some((String::from_utf8_lossy(line).replace('\t', " "), before))
}

/// An error as a compiler prints it: with its place, its line of the source, and its notes.
pub fn shown(error: &Message<'_>) -> String {
    let headline =
        |message: &Message<'_>, text: &str| match message.get_location().get_presumed_location() {
            (file, ..) if file.is_empty() => text.to_owned(),
            (file, line, column) => {
                format!("{}:{line}:{column}: {text}", file.trim_start_matches("./"))
            }
        };
    let mut lines = vec![headline(error, &error.get_text())];
    if let Some((line, column)) = source_line(error).filter(|(line, _)| line.len() <= LONGEST_LINE)
    {
        let indent = " ".repeat(line.get(..column).map_or(0, |before| before.chars().count()));
        lines.push(format!("    {line}\n    {indent}^"));
    }
    for note in error.get_children() {
        match note.get_text() {
            text if text.contains(FILES_UNIT) => {}
            text if text.starts_with("in file included from") => {
                lines.push(format!("  {}", headline(&note, "included here")))
            }
            text => lines.push(format!("  {}", headline(&note, &text))),
        }
    }
    lines.join("\n")
}
