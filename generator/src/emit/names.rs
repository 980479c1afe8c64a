//! The module `names`.

use super::{docs::Docs, file::File};
use crate::plan::groups::Named;

pub fn file(groups: &[Named<'_>]) -> File {
    let mut docs = Docs::new(
        "Prints enumerations, bit fields, keys and statuses by name, and reads them back.",
    );
    docs.paragraph("Each function is called after a C type; statuses are `cl_int`. Values whose type has other uses too have a function that is called after their struct or extension.");
    let mut file = File::new(&docs);
    file.line(&["#![allow(non_snake_case, non_upper_case_globals, unused_imports)]"]);
    file.line(&["pub use crate::support::names::Name;"])
        .line(&["use crate::{support::names::Group, sys};"]);
    for Named { function, group, ty, is_bits, .. } in groups {
        let what = if *is_bits { "the bits of a" } else { "a" };
        file.docs(&Docs::new(format!("Names {what} `{group}`."))).line(&["#[inline]"]);
        file.verbatim(&format!("pub fn {function}(value: {ty}) -> Name {{\n    Name {{ group: &groups::{function}, value: value as i128 }}\n}}"));
    }
    file.docs(&Docs::new("Reads what a [`Name`] prints. It gives `None` for a name of another type, or a number that does not fit."));
    file.block("pub mod parse", |file| {
        file.line(&["use super::{groups, sys};"]);
        for Named { function, group, ty, .. } in groups {
            file.docs(&Docs::new(format!("Reads a `{group}`."))).line(&["#[inline]"]);
            file.verbatim(&format!("pub fn {function}(text: &str) -> Option<{ty}> {{\n    groups::{function}.parse(text)\n}}"));
        }
    });
    file.block("mod groups", |file| {
        file.line(&["use super::Group;"]);
        for Named { function, is_bits, is_signed, members, .. } in groups {
            let member = |(value, name): &(i128, &str)| if *value < 10 { format!("({value}, {name:?})") } else { format!("({value:#X}, {name:?})") };
            let open = format!("pub static {function}: Group = Group {{ is_bits: {is_bits}, is_signed: {is_signed}, members: &[");
            file.list(&open, &members.iter().map(member).collect::<Vec<_>>(), "] };");
        }
    });
    file
}
