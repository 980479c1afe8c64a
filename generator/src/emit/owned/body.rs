//! A method from its call on.

use super::{
    method_and_form::MethodAndForm,
    outputs::{self, Taking},
};
use crate::{
    emit::tokens::ident,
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
pub fn ending(site: &MethodAndForm<'_, '_>, passed: &[TokenStream]) -> (TokenStream, TokenStream) {
    let method = site.method;
    let taken = |wanted: MethodParameter| {
        site.form.params.iter().zip(&method.takes).filter(move |(_, take)| **take == wanted)
    };
    let event = taken(MethodParameter::Event).map(|(param, _)| param).next();
    let mut values = raw_values(site);
    let names: Vec<_> = values.iter().map(|value| value.name.clone()).collect();
    let binding = (!names.is_empty()).then(|| tuple(&names)).map(|names| quote!(let #names =));
    let invocation = invocation(site, passed);
    let mut statements = quote!(#binding #invocation?;);
    for (param, _) in taken(MethodParameter::Pixels { is_written: true }) {
        statements.extend(quote!(#param.write_back();));
    }
    let made = method
        .outputs
        .iter()
        .filter(|output| !matches!(output, Output::Same | Output::Number(_)))
        .count();
    let is_last = made == 1 && event.is_none() && !method.records;
    let taking = if is_last { Taking::Last } else { Taking::OneOfSeveral };
    statements.extend(match event {
        Some(event) => Some(of_event(site, event, made == 0 && !method.records)),
        None => wait_list(site).map(|list| quote!(#list.holds(call.source);)),
    });
    for (value, output) in values.iter_mut().zip(&method.outputs) {
        let (ty, conversion) =
            outputs::converted(site, output, (&value.name, value.ty.clone()), taking);
        let name = &value.name;
        statements.extend(conversion.map(|conversion| quote!(let #name = #conversion;)));
        value.ty = ty;
    }
    if method.checks.iter().any(|check| matches!(check, Check::Hook { .. })) {
        statements.extend(quote!(kept.succeeded()?;));
    }
    if method.records {
        statements.extend(quote!(let kept = call.kept; self.0.kept.extend(&kept);));
    }
    values.extend(taken(MethodParameter::Returned).filter_map(|(param, _)| match &param.pass {
        Pass::OptionalOut { element, .. } => {
            Some(Value { name: quote!(#param), ty: quote!(#element) })
        }
        _ => None,
    }));
    values.extend(event.map(|event| Value { name: quote!(#event), ty: quote!(Event) }));
    let (names, types): (Vec<_>, Vec<_>) =
        values.into_iter().map(|value| (value.name, value.ty)).unzip();
    let (names, types) = (tuple(&names), tuple(&types));
    (quote!(Result<#types>), quote!(#statements Ok(#names)))
}

fn tuple(parts: &[TokenStream]) -> TokenStream {
    if let [only] = parts { only.clone() } else { quote!((#(#parts),*)) }
}

/// What the wrapper returns.
fn raw_values(site: &MethodAndForm<'_, '_>) -> Vec<Value> {
    let result = match &site.form.outcome {
        Returned::Status | Returned::Nothing => None,
        Returned::Reply(_) => Some(quote!(usize)),
        Returned::List { element, .. } => Some(quote!(Vec<#element>)),
        _ => Some(site.command.result.to_token_stream()),
    };
    let written =
        site.form.outputs().map(|(param, ty)| Value { name: quote!(#param), ty: quote!(#ty) });
    result.map(|ty| Value { name: quote!(result), ty }).into_iter().chain(written).collect()
}

/// The call of the wrapper, as a `Result` whose error converts.
fn invocation(site: &MethodAndForm<'_, '_>, passed: &[TokenStream]) -> TokenStream {
    let (method, wrapper) = (site.method, ident(site.wrapper_name()));
    let call = quote!(table(call.source)?.#wrapper(#(#passed),*));
    let call = if site.form.is_unsafe() { quote!(unsafe { #call }) } else { call };
    match (&site.form.outcome, method.outputs.first()) {
        (Returned::AlsoOnFailure { .. }, Some(Output::Object(given))) => {
            let ty = &given.ty;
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
        _ => call,
    }
}

fn wait_list<'p, 'a>(site: &MethodAndForm<'p, 'a>) -> Option<&'p Param<'a>> {
    let mut params = site.form.params.iter().zip(&site.method.takes);
    Some(
        params
            .find(|(_, take)| matches!(take, MethodParameter::Objects { wait_list: Some(_), .. }))?
            .0,
    )
}

/// Takes the command's event over, and notes it with the objects that the command uses.
fn of_event(site: &MethodAndForm<'_, '_>, event: &Param<'_>, is_last: bool) -> TokenStream {
    let method = site.method;
    let object = match is_last {
        true => quote!(call.adopt(Event::HANDLE_TYPE, #event.as_raw())),
        false => quote!(unsafe { call.own(Event::HANDLE_TYPE, #event.as_raw()) }?),
    };
    let mut statements = match wait_list(site) {
        Some(list) => quote!(let #event = #list.enqueued(#object);),
        None => quote!(let #event = Event(#object.into());),
    };
    for (param, take) in site.form.params.iter().zip(&method.takes) {
        statements.extend(match take {
            MethodParameter::Object { .. } | MethodParameter::Objects { wait_list: None, .. } => {
                site.for_each(param.id, |used| quote!(#event.holds(&#used.0);))
            }
            _ => TokenStream::new(),
        });
    }
    for check in &method.checks {
        if let Check::Runs(runner) = *check {
            let launching = site.launching(runner);
            statements.extend(quote!(#launching.runs_until(&#event);));
        }
    }
    let has_uses = method.checks.iter().any(|check| matches!(check, Check::Uses { .. }));
    let noting = has_uses.then(|| quote!(watched.last_until(&#event);));
    statements.extend(match method.blocks {
        Blocks::Always => quote!(#event.wait()?;),
        Blocks::If(flag) => {
            let (flag, otherwise) =
                (site.variable(flag), noting.map(|noting| quote!(else { #noting })));
            quote!(if #flag { #event.wait()?; } #otherwise)
        }
        Blocks::Never => quote!(#noting),
    });
    statements
}
