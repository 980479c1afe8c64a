//! A wrapper's call of the C function, and what it makes of the result.

use crate::emit::tokens::commas;
use crate::plan::{
    types::Rust,
    wrapper::{Filled, Form, Handle, Outcome, Param, Pass},
};

/// The wrapper's result type, and the statements from the call on. `result` is the C function's.
pub fn ending(form: &Form<'_>, result: &Rust) -> (String, Vec<String>) {
    let invoke = format!("unsafe {{ function({}) }}", commas(form.params.iter().map(argument)));
    let filling =
        |filled: &Filled<'_>| commas([filled.room, filled.memory, filled.used].map(|id| &form[id]));
    let [status_is, result_is] = ["status", "result"].map(|name| format!("let {name} = {invoke};"));
    let (value, mut statements) = match &form.outcome {
        Outcome::Query { key, reply, .. } => {
            let (key, filling) = (&form[*key], filling(reply));
            return (
                "Result<R>".to_owned(),
                vec![format!("call.query(key, |{key}, {filling}| {invoke})")],
            );
        }
        Outcome::Reply(reply) => {
            let (room, filling) = (&form[reply.memory], filling(reply));
            return (
                "Result<usize>".to_owned(),
                vec![format!("call.reply({room}, |{filling}| {invoke})")],
            );
        }
        Outcome::List { element, items } => {
            let filling = filling(items);
            return (
                format!("Result<Vec<{element}>>"),
                vec![format!("call.list(|{filling}| {invoke})")],
            );
        }
        Outcome::AlsoOnFailure { status } => {
            let salvage = format!("call.salvage({}, result, result.as_raw())", form[*status]);
            return (format!("Result<{result}, Failure<{result}>>"), vec![result_is, salvage]);
        }
        Outcome::Created { status, is_handle: true } if form.outputs().next().is_none() => {
            let object = format!("call.object({}, result, result.as_raw())", form[*status]);
            return (format!("Result<{result}>"), vec![result_is, object]);
        }
        Outcome::Status if form.outputs().next().is_none() => {
            return ("Result<()>".to_owned(), vec![status_is, "call.status(status)".to_owned()]);
        }
        Outcome::Status => (None, vec![status_is, "call.status(status)?;".to_owned()]),
        Outcome::Nothing => (None, vec![format!("{invoke};")]),
        Outcome::Address => (Some(result), vec![result_is]),
        Outcome::Allocation => (Some(result), vec![result_is, "call.created(result)?;".to_owned()]),
        Outcome::Created { status, is_handle } => {
            let mut statements = vec![result_is, format!("call.status({})?;", form[*status])];
            statements.extend(is_handle.then(|| "call.created(result.as_raw())?;".to_owned()));
            (Some(result), statements)
        }
    };
    let outputs = form.outputs().map(|(param, ty)| (param.name.as_str(), ty));
    let (names, types): (Vec<&str>, Vec<&Rust>) =
        value.map(|ty| ("result", ty)).into_iter().chain(outputs).unzip();
    let is_single = names.len() == 1;
    let [names, types] = [commas(names), commas(types)]
        .map(|list| if is_single { list } else { format!("({list})") });
    statements.push(format!("Ok({names})"));
    (format!("Result<{types}>"), statements)
}

/// What the C function is given for `param`.
fn argument(param: &Param<'_>) -> String {
    let marshalled = |function: &str, written: bool| {
        format!("marshal::{function}{}({param})", if written { "_mut" } else { "" })
    };
    // Casts a pointer, which is `const` unless `written`, to the C parameter's type.
    let adapted = |pointer: String, is_cast: bool, written: bool| {
        let cast_mut = if param.read_only || written { "" } else { ".cast_mut()" };
        pointer + cast_mut + if is_cast { ".cast()" } else { "" }
    };
    match &param.pass {
        Pass::Bool => format!("{param}.into()"),
        Pass::Handle(Handle::Optional) => format!("{param}.unwrap_or_default()"),
        Pass::Constant { path, .. } => path.to_string(),
        Pass::True => "true.into()".to_owned(),
        Pass::Zero => "0".to_owned(),
        Pass::PaddedData { .. } => format!("{param}.0.as_ptr().cast()"),
        Pass::Bytes { is_transfer: true, written: true, .. } => {
            format!("{param}.as_mut_ptr().cast()")
        }
        Pass::Bytes { is_transfer: true, .. } => format!("{param}.as_ptr().cast()"),
        Pass::Null if param.read_only => "ptr::null()".to_owned(),
        Pass::Null => "ptr::null_mut()".to_owned(),
        Pass::Reference { element, optional: true } => {
            adapted(marshalled("optional", false), element.is_cast, false)
        }
        Pass::Reference { element, .. } => {
            adapted(format!("ptr::from_ref({param})"), element.is_cast, false)
        }
        Pass::OptionalOut { .. } => marshalled("optional", true),
        Pass::Out { .. } | Pass::Status => format!("&mut {param}"),
        Pass::Array { optional: true, .. } => adapted(marshalled("optional", false), true, false),
        Pass::Array { .. }
        | Pass::Padded { .. }
        | Pass::Lengths
        | Pass::String { optional: false } => format!("{param}.as_ptr()"),
        Pass::Slice { element, written: false, may_be_empty: false, .. } => {
            adapted(format!("{param}.as_ptr()"), element.is_cast, false)
        }
        Pass::Slice { element, optional, written, .. } => adapted(
            marshalled(if *optional { "optional_slice" } else { "slice" }, *written),
            element.is_cast,
            *written,
        ),
        Pass::String { .. } => marshalled("optional_string", false),
        Pass::Strings | Pass::Buffers { .. } | Pass::Offsets { .. } => {
            format!("marshal::slice_mut(&mut {param})")
        }
        Pass::Data { .. } | Pass::InputWords | Pass::Bytes { written: false, .. } => {
            adapted(marshalled("data", false), false, false)
        }
        Pass::Bytes { .. } => adapted(marshalled("slice", true), true, true),
        Pass::Input => format!("marshal::data({param}.words())"),
        Pass::Properties { .. } => adapted(param.to_string(), false, false),
        Pass::Callback { required: Some(_), .. } => format!("Some({param})"),
        _ => param.to_string(),
    }
}
