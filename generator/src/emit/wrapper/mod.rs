//! The methods of a function table.

mod call;
mod checks;
mod closure;
mod docs;
mod safety;
mod signature;

use super::file::File;
use crate::plan::module::Command;

pub fn methods(file: &mut File, command: &Command<'_>) {
    let c_name = command.name;
    for form in command.forms.iter().flatten() {
        let (name, unsafety) = (&form.name, if form.is_unsafe() { "unsafe " } else { "" });
        let (parameters, (result, ending)) =
            (signature::parameters(form), call::ending(form, &command.result));
        let statements = [
            vec![format!("let call = Call({c_name:?});")],
            checks::statements(form, c_name),
            ending,
        ];
        file.docs(&docs::describe(command, form)).alias(c_name, name).deprecated(command.dropped);
        file.line(&["#[inline]"]).function(
            &format!("pub {unsafety}fn {name}{parameters} -> {result}"),
            &statements.concat(),
        );
    }
    command.closures.iter().for_each(|planned| closure::method(file, command, planned));
}
