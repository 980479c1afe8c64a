//! Writes the part of COVERAGE.md that lists the methods of each command, and why each `unsafe` one is so.

use super::{docs, method_and_form::MethodAndForm};
use crate::{
    emit::markdown,
    plan::{
        Plan,
        module::{Command, Module},
        owned::method::CommandMethods,
    },
};

const HEAD: &str = "
# Objects that own

These are the methods and constructors in the module `owned`. A method is `unsafe` exactly if a duty is \
listed beside it.
The setter of a property key is `unsafe` if the key brings a duty, which the setter's page lists.
";

pub fn section(plan: &Plan<'_>) -> String {
    let Some(owned) = &plan.owned else { return String::new() };
    let mut section = HEAD.to_owned();
    let tables = plan.modules.iter().zip(&owned.tables);
    for (module, table) in tables.filter(|(module, _)| !module.commands.is_empty()) {
        let name = &module.name;
        section +=
            &format!("\n## Methods on `{name}`\n\n| Method | Command | Duties |\n|---|---|---|\n");
        for (command, command_methods) in module.commands.iter().zip(&table.commands) {
            section += &rows(module, command, command_methods);
        }
    }
    section
}

fn rows(
    module: &Module<'_>,
    command: &Command<'_>,
    command_methods: &CommandMethods<'_>,
) -> String {
    let row =
        |method: &str, duties: &str| format!("| {method} | `{}` | {duties} |\n", command.name);
    match &command_methods.replacement {
        Some(text) => row(&markdown::plain(text), ""),
        None => String::from_iter(command_methods.methods.iter().map(|method| {
            let unsafety = if method.duties.is_empty() { "" } else { "unsafe " };
            let duties = docs::duties(&MethodAndForm::new(module, command, method)).join(" ");
            row(&format!("`{unsafety}{}::{}`", method.owner, method.name), &duties)
        })),
    }
}
