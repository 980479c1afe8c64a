//! Writes a method's parameter list, and the argument that it passes to its wrapper for each parameter.

use super::method_and_form::MethodAndForm;
use crate::{
    emit::{
        tokens::ident,
        wrapper::{
            closure,
            signature::{Signature, taken_as},
        },
    },
    plan::{
        owned::method::{MethodParameter, TableSource},
        wrapper::{Param, Pass},
    },
};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The method's generic parameters and parameter list, and the wrapper's arguments.
pub fn signature(planned: &MethodAndForm<'_, '_>) -> (TokenStream, Vec<TokenStream>) {
    let (method, mut signature) = (planned.method, Signature::default());
    if method.owner == "Buffer" {
        signature.outer = 1;
    } else if method.is_typed {
        signature.generics.push(quote!(T: Pod));
    }
    let passed = planned
        .params()
        .filter_map(|(param, method_param)| add(planned, &mut signature, param, method_param))
        .collect();
    let receiver = match method.source {
        TableSource::Receiver { is_mutable: true, .. } => Some(quote!(&mut self)),
        TableSource::Receiver { .. } | TableSource::Parent => Some(quote!(&self)),
        TableSource::Object(_) | TableSource::FirstOf(_) | TableSource::Listed(_) => None,
    };
    (signature.with_receiver(receiver), passed)
}

/// Adds the method's parameter for `param` to `signature`, and returns the wrapper's argument. Either may be absent.
fn add(
    planned: &MethodAndForm<'_, '_>,
    signature: &mut Signature,
    param: &Param<'_>,
    method_param: &MethodParameter,
) -> Option<TokenStream> {
    let (ty, passed) = match method_param {
        _ if planned.method.is_receiver(param.id) => return Some(quote!(self.as_raw())),
        MethodParameter::Same => return signature.add(param).then(|| param.to_token_stream()),
        MethodParameter::Object { ty, is_optional: false } => {
            (quote!(&#ty), quote!(#param.as_raw()))
        }
        MethodParameter::Object { ty, .. } => {
            (quote!(Option<&#ty>), quote!(#param.map(|object| object.as_raw())))
        }
        MethodParameter::Objects { wait_list: Some(_), .. } => {
            (quote!(&(impl Events + ?Sized)), quote!(#param.handles()))
        }
        MethodParameter::Objects { ty, handle, .. } => {
            let handles = planned.handles(param.id);
            (quote!(&[&#ty]), quote!(#handle::from_raw_slice(&#handles)))
        }
        MethodParameter::Number(ty) => (quote!(#ty), quote!(#param.as_raw())),
        MethodParameter::ImageFormat { is_optional: false } => {
            (quote!(&ImageFormat), quote!(&(*#param).into()))
        }
        MethodParameter::ImageFormat { .. } => {
            (quote!(Option<&ImageFormat>), quote!(#param.copied().map(Into::into).as_ref()))
        }
        MethodParameter::Text { is_optional: false } => (quote!(&str), quote!(&#param)),
        MethodParameter::Text { .. } => (quote!(Option<&str>), quote!(#param.as_deref())),
        MethodParameter::Texts => {
            (quote!(&[&str]), quote!(&#param.iter().map(|text| &**text).collect::<Vec<_>>()))
        }
        MethodParameter::List(ty) => (quote!(&#ty), quote!(&#param.words)),
        MethodParameter::Key => {
            let Pass::Key { object, takes_input } = &param.pass else {
                unreachable!("a key is a key")
            };
            signature.generics.push(quote!(R: Answer));
            let input = takes_input.then(|| {
                signature.generics.push(quote!(I: query::Input + ?Sized));
                quote!(I)
            });
            let object = ident(object);
            (quote!(query::Key<query::#object, R, #input>), quote!(key.retyped::<R::Raw>()))
        }
        MethodParameter::Elements => match param.pass {
            Pass::Bytes { written: true, .. } => (quote!(&mut [T]), quote!(#param)),
            Pass::Bytes { .. } => (quote!(&[T]), quote!(#param)),
            Pass::Pointer { .. } if param.read_only => (quote!(*const T), quote!(#param.cast())),
            Pass::Pointer { .. } => (quote!(*mut T), quote!(#param.cast())),
            _ => (quote!(&T), quote!(#param)),
        },
        MethodParameter::Pixels { is_written } => {
            signature.add(param);
            let bytes = if *is_written { quote!(bytes_mut) } else { quote!(bytes) };
            return Some(quote!(#param.#bytes()));
        }
        MethodParameter::Closure => {
            signature.add_closure(param, &closure::bound(planned.closure?));
            return Some(param.to_token_stream());
        }
        MethodParameter::Omitted => return None,
        MethodParameter::NoCallback => return Some(quote!(None)),
        MethodParameter::NoUserData => return Some(quote!(ptr::null_mut())),
        MethodParameter::Event | MethodParameter::Returned => {
            return Some(quote!(Some(&mut #param)));
        }
    };
    let name = taken_as(param);
    signature.params.push(quote!(#name: #ty));
    Some(passed)
}
