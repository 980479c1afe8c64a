//! Decides which of the registry's items can be in `sys`.

use super::macros::is_emitted;
use crate::{names, report::Report};
use clbind_registry::{Definition, Item, Model, Result, api::Closure};

/// Refuses a name that Rust or the generated code has taken.
pub fn check_name(model: &Model, Item { name, definition, location, .. }: &Item) -> Result<()> {
    let is_constant = matches!(definition, Definition::Constant(_) | Definition::Macro { .. });
    let is_pointer_type = name
        .strip_suffix("_fn")
        .is_some_and(|command| model.registry().items.contains_key(command));
    let captures_variables = is_constant && !name.starts_with(|c: char| c.is_ascii_uppercase());
    match names::is_free_for_item(name) && !is_pointer_type && !captures_variables {
        true => Ok(()),
        false => Err(location.error(format!("`{name}` cannot be a name in the Rust bindings"))),
    }
}

/// The items in the order of the registry, without the macros that cannot be translated.
pub fn emitted<'a>(model: &Model, closure: Closure<'a>, report: &mut Report) -> Vec<&'a Item> {
    let (items, left_out): (Vec<&Item>, Vec<_>) =
        closure.items().into_iter().partition(|item| is_emitted(model, item));
    for Item { name, location, .. } in left_out {
        report.warnings.push(location.error(format!(
            "the macro `{name}` is left out: it needs an integer type in the overlay's [constants], \
             and a body of integer operations"
        )));
    }
    for Item { name, location, .. } in &items {
        if model.constant(name).is_some_and(|constant| constant.is_untyped) {
            let message = format!("the overlay gives `{name}` no type, so it has its literal's");
            report.warnings.push(location.error(message));
        }
    }
    items
}
