//! Decides how a stand-in crate writes function pointers, and the registry's names that it leaves out.

use super::picks::Picked;
use crate::{
    plan::types::{RustCode, Style, TypeMapper},
    profile::{Abi, Pointer},
};
use clbind_registry::{Definition, Item, Model};

/// What stands before the parameters of a function pointer.
pub fn pointer(style: &Pointer) -> String {
    let abi = match style.abi {
        Abi::C => "C",
        Abi::System => "system",
    };
    format!("{}extern \"{abi}\" fn", if style.is_unsafe { "unsafe " } else { "" })
}

/// For each of `items` that the crate leaves out, makes `style` write its underlying type or its value.
pub fn replace_absent(model: &Model, style: &mut Style, items: &[&Item], present: &Picked<'_>) {
    items.iter().for_each(|item| replace(model, style, &item.name, present));
}

fn replace(model: &Model, style: &mut Style, name: &str, present: &Picked<'_>) {
    let Some(item) = model.registry().items.get(name) else { return };
    if present.contains(name) || style.spellings.contains_key(name) {
        return;
    }
    let spelling = match &item.definition {
        Definition::Alias(ty) => {
            for part in item.definition.references() {
                replace(model, style, part, present);
            }
            TypeMapper::styled(model, style).of(ty)
        }
        Definition::Handle => RustCode("*mut c_void".into()),
        definition if definition.is_type() => RustCode("c_void".into()),
        _ => match model.integer(name) {
            Some(value) => RustCode(value.to_string()),
            None => return,
        },
    };
    style.spellings.insert(name.to_owned(), spelling);
}
