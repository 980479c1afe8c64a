//! Writes the second half of a method: the call of its wrapper, and the conversion of what that returns.

use super::{
    method_and_form::{MethodAndForm, table_of},
    outputs::{self, call_by_value},
};
use crate::{
    emit::tokens::{ident, tuple},
    plan::{
        owned::method::{Blocks, Check, MethodParameter, Output},
        wrapper::{Param, Pass, Returned},
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// One value that the method returns.
struct Value {
    name: TokenStream,
    ty: TokenStream,
}

/// The method's result type, and its statements. `passed` are the wrapper's arguments.
pub fn ending(
    planned: &MethodAndForm<'_, '_>,
    passed: &[TokenStream],
) -> (TokenStream, TokenStream) {
    let method = planned.method;
    let params_taken_as = |wanted: MethodParameter| {
        planned.params().filter(move |(_, method_param)| **method_param == wanted)
    };
    let event = params_taken_as(MethodParameter::Event).map(|(param, _)| param).next();
    let mut values = raw_values(planned);
    let names: Vec<_> = values.iter().map(|value| value.name.clone()).collect();
    let binding = (!names.is_empty()).then(|| tuple(&names)).map(|names| quote!(let #names =));
    let invocation = invocation(planned, passed);
    let mut statements = quote!(#binding #invocation?;);
    for (param, _) in params_taken_as(MethodParameter::Pixels { is_written: true }) {
        statements.extend(quote!(#param.write_back();));
    }
    let is_made = |output: &&Output<'_>| !matches!(output, Output::Same | Output::Number(_));
    let made = method.outputs.iter().filter(is_made).count();
    let call = call_by_value(made == 1 && event.is_none() && !method.records);
    statements.extend(match event {
        Some(event) => Some(of_event(planned, event, made == 0 && !method.records)),
        None => wait_list(planned).map(|list| quote!(#list.holds(call.source);)),
    });
    for (value, output) in values.iter_mut().zip(&method.outputs) {
        let (ty, conversion) =
            outputs::converted(planned, output, (&value.name, value.ty.clone()), &call);
        let name = &value.name;
        statements.extend(conversion.map(|conversion| quote!(let #name = #conversion;)));
        value.ty = ty;
    }
    for check in &method.checks {
        if let Check::Hook { takes_result, .. } = check {
            let (hook, result) = (planned.local("hook"), names.first().filter(|_| *takes_result));
            let result = result.map(|result| quote!(&#result.0));
            statements.extend(quote!(#hook.succeeded(#result)?;));
        }
    }
    if method.records {
        statements.extend(quote!(let kept = call.kept; self.0.kept.extend(&kept);));
    }
    for (param, _) in params_taken_as(MethodParameter::Returned) {
        if let Pass::OptionalOut { element, .. } = &param.pass {
            values.push(Value { name: quote!(#param), ty: quote!(#element) });
        }
    }
    values.extend(event.map(|event| Value { name: quote!(#event), ty: quote!(Event) }));
    let (names, types): (Vec<_>, Vec<_>) =
        values.into_iter().map(|value| (value.name, value.ty)).unzip();
    let (names, types) = (tuple(&names), tuple(&types));
    (quote!(Result<#types>), quote!(#statements Ok(#names)))
}

/// The values that the wrapper returns, before they are converted.
fn raw_values(planned: &MethodAndForm<'_, '_>) -> Vec<Value> {
    let result = match &planned.form.outcome {
        Returned::Status | Returned::Nothing => None,
        Returned::Reply(_) => Some(quote!(usize)),
        Returned::List { element, .. } => Some(quote!(Vec<#element>)),
        _ => Some(planned.command.result.to_token_stream()),
    };
    let written =
        planned.form.outputs().map(|(param, ty)| Value { name: quote!(#param), ty: quote!(#ty) });
    result.map(|ty| Value { name: quote!(result), ty }).into_iter().chain(written).collect()
}

/// The call of the wrapper, as a `Result` whose error converts.
fn invocation(planned: &MethodAndForm<'_, '_>, passed: &[TokenStream]) -> TokenStream {
    let (method, wrapper) = (planned.method, ident(planned.wrapper_name()));
    let table = table_of(planned.module, quote!(call.source));
    let call = quote!(#table.#wrapper(#(#passed),*));
    let call = if planned.form.is_unsafe() { quote!(unsafe { #call }) } else { call };
    match (&planned.form.outcome, method.outputs.first()) {
        (Returned::AlsoOnFailure { .. }, Some(Output::Object(returned))) => {
            let ty = &returned.ty;
            let error = match method.is_building {
                true => quote!(program::with_log(object.as_ref(), failure.error)),
                false => quote!(drop(object); failure.error),
            };
            quote!(#call.map_err(|failure| {
                let object = failure.object.and_then(|raw| unsafe { call.own(#ty::HANDLE_TYPE, raw.as_raw()) }.ok());
                let object = object.map(|object| #ty(object.into()));
                #error
            }))
        }
        (Returned::AlsoOnFailure { .. }, _) => quote!(#call.map_err(|failure| failure.error)),
        _ if method.is_building => {
            quote!(#call.map_err(|error| program::with_log(Some(self), error)))
        }
        _ => match &method.explainer {
            Some(function) => {
                let arguments = planned.plain_arguments();
                quote!(#call.map_err(|error| #function(error, #(#arguments),*)))
            }
            None => call,
        },
    }
}

pub fn wait_list<'p, 'a>(planned: &MethodAndForm<'p, 'a>) -> Option<&'p Param<'a>> {
    let (param, _) = planned.params().find(|(_, method_param)| {
        matches!(method_param, MethodParameter::Objects { wait_list: Some(_), .. })
    })?;
    Some(param)
}

/// The statements that wrap the command's event in an `Event`, and record that the command uses its objects until it
/// ends.
fn of_event(planned: &MethodAndForm<'_, '_>, event: &Param<'_>, is_last: bool) -> TokenStream {
    let (method, call) = (planned.method, call_by_value(is_last));
    let mut statements = match wait_list(planned) {
        Some(list) => quote!(let #event = #list.enqueued(#call, #event);),
        None => {
            quote!(let #event = Event(#call.adopt(Event::HANDLE_TYPE, #event.as_raw()).into());)
        }
    };
    for (param, method_param) in planned.params() {
        statements.extend(match method_param {
            MethodParameter::Object { .. } | MethodParameter::Objects { wait_list: None, .. } => {
                planned.for_each(param.id, |used| quote!(#event.holds(&#used.0);))
            }
            _ => TokenStream::new(),
        });
    }
    for check in &method.checks {
        if let Check::Runs(launched) = *check {
            let launching = planned.launching(launched);
            statements.extend(quote!(#launching.runs_until(&#event);));
        }
    }
    let has_uses = method.checks.iter().any(|check| matches!(check, Check::Uses { .. }));
    let uses = planned.local("uses");
    let noting = has_uses.then(|| quote!(#uses.last_until(&#event);));
    statements.extend(match method.blocks {
        Blocks::Always => quote!(#event.wait()?;),
        Blocks::If(flag) => {
            let flag = planned.variable(flag);
            let otherwise = noting.map(|noting| quote!(else { #noting }));
            quote!(if #flag { #event.wait()?; } #otherwise)
        }
        Blocks::Never => quote!(#noting),
    });
    statements
}
