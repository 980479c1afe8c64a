//! C types as Rust types.

use super::ident;
use crate::names;
use clbind_registry::{
    Model,
    c::{Expr, Native, Primitive, Signature, Type},
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

#[derive(Clone, Copy)]
pub struct Types<'a> {
    model: &'a Model,
    is_in_sys: bool,
}

impl<'a> Types<'a> {
    pub fn in_sys(model: &'a Model) -> Self {
        Self { model, is_in_sys: true }
    }

    pub fn outside_sys(model: &'a Model) -> Self {
        Self { model, is_in_sys: false }
    }

    /// A primitive, or an item of `sys`.
    pub fn named(self, name: &str) -> TokenStream {
        match Native::named(name) {
            Some(Native::Bool) => return quote!(bool),
            Some(Native::Long) => return quote!(core::ffi::c_long),
            Some(_) => return quote!(core::ffi::c_ulong),
            None => {}
        }
        let rust = ident(&match Primitive::named(name) {
            Some(Primitive::Void) => "c_void".to_owned(),
            Some(Primitive::Char) => "c_char".to_owned(),
            Some(Primitive::Int { bits, signed }) => {
                format!("{}{bits}", if signed { 'i' } else { 'u' })
            }
            Some(Primitive::Size { signed }) => format!("{}size", if signed { 'i' } else { 'u' }),
            Some(Primitive::Float) => "f32".to_owned(),
            Some(Primitive::Double) => "f64".to_owned(),
            None if self.is_in_sys => name.to_owned(),
            None => {
                let name = ident(name);
                return quote!(sys::#name);
            }
        });
        quote!(#rust)
    }

    pub fn of(self, ty: &Type) -> TokenStream {
        match ty {
            Type::Named(name) => self.named(name),
            Type::Pointer { to, read_only } => {
                let inner = self.of(to);
                match (self.model.registry().underlying(to), read_only) {
                    (Type::Function(_), _) => quote!(Option<#inner>),
                    (_, true) => quote!(*const #inner),
                    (_, false) => quote!(*mut #inner),
                }
            }
            Type::Array(element, length) => {
                let (element, length) = (self.of(element), self.length(length.as_ref()));
                quote!([#element; #length])
            }
            Type::Function(signature) => {
                let signature = self.signature(signature);
                quote!(unsafe extern "system" fn #signature)
            }
        }
    }

    /// A callback that cannot be null.
    pub fn required_callback(self, ty: &Type) -> TokenStream {
        self.of(self.model.registry().underlying(ty).pointee().map_or(ty, |(function, _)| function))
    }

    /// The parameters in parentheses, and the result.
    pub fn signature(self, signature: &Signature) -> TokenStream {
        // Only `sys` may break Rust's rules for letter case.
        let convert: fn(&str) -> String = match self.is_in_sys {
            true => names::field,
            false => |name| {
                if name.is_empty() || names::is_method(name) {
                    name.to_owned()
                } else {
                    names::parameter(name)
                }
            },
        };
        let rust_names = names::distinct(signature.params.iter().map(|param| &param.name), convert);
        let params = signature.params.iter().zip(rust_names).map(|(param, name)| {
            let (name, ty) = (ident(if name.is_empty() { "_" } else { &name }), self.of(&param.ty));
            quote!(#name: #ty)
        });
        let result = (!signature.result.is_void()).then(|| self.of(&signature.result)).into_iter();
        quote!((#(#params),*) #(-> #result)*)
    }

    fn length(self, length: Option<&Expr>) -> TokenStream {
        let is_usize = |name: &str| {
            self.model.constant(name).is_some_and(|constant| constant.type_name == "size_t")
        };
        match length {
            Some(Expr::Name(name)) if is_usize(name) => self.named(name),
            _ => {
                let length = Literal::usize_unsuffixed(
                    self.model.array_length(length).expect("the model checks lengths"),
                );
                quote!(#length)
            }
        }
    }
}
