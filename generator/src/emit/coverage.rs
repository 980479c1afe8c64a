//! Writes COVERAGE.md, which lists each command with its wrappers, or the reason why it has none.

use super::markdown;
use crate::{plan::Plan, writer::MARKER};

pub fn page(plan: &Plan<'_>) -> String {
    let summary = plan.summary();
    let mut page = format!(
        "<!-- {MARKER}. Do not edit. -->\n\n# Coverage\n\n{} of {} commands have a wrapper. Each \
         has its raw pointer in `Functions::raw()`.\n",
        summary.wrapped, summary.commands
    );
    for module in plan.modules.iter().filter(|module| !module.commands.is_empty()) {
        page += &format!("\n## `{}`\n\n| Command | Wrappers |\n|---|---|\n", module.name);
        for command in &module.commands {
            let wrappers = match &command.forms {
                Ok(forms) => {
                    let names = Vec::from_iter(forms.iter().map(|form| &form.name));
                    markdown::codes(&names).join(", ")
                }
                Err(reason) => format!("Raw only. {}", markdown::plain(reason)),
            };
            page += &format!("| `{}` | {wrappers} |\n", command.name);
        }
    }
    let closures = plan.modules.iter().flat_map(|module| {
        let closures = module.commands.iter().flat_map(|command| &command.closures);
        closures.map(|closure| format!("- `{}::{}`\n", module.name, closure.name))
    });
    let closures: String = closures.collect();
    if closures.is_empty() { page } else { format!("{page}\n# Forms with a closure\n\n{closures}") }
}
