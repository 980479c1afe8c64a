//! The types of `sys` that have a layout of their own: handles, structs and opaque types.

use super::{
    docs::{self, Docs},
    ident,
    types::Types,
};
use crate::{names, plan::keys::is_callback};
use clbind_registry::{
    Item, Model,
    c::{Declaration, Member, Type},
};
use proc_macro2::TokenStream;
use quote::quote;

/// The docs and attributes that every item of `sys` starts with.
pub fn heading(model: &Model, item: &Item, what: &str) -> TokenStream {
    let docs = Docs::new(format!("{what} {}", docs::origin(model, &item.name)));
    let deprecated = docs::deprecated(model, &item.name);
    quote! { #docs #deprecated }
}

pub fn opaque(model: &Model, item: &Item) -> TokenStream {
    let (heading, name) =
        (heading(model, item, "A type that can only be pointed to."), ident(&item.name));
    quote! {
        #heading
        #[repr(C)]
        pub struct #name {
            _opaque: [u8; 0],
            _foreign: core::marker::PhantomData<(*mut u8, core::marker::PhantomPinned)>,
        }
    }
}

pub fn handle(model: &Model, item: &Item) -> TokenStream {
    let (heading, name) =
        (heading(model, item, "A handle, which owns nothing."), ident(&item.name));
    quote! {
        #heading
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct #name(*mut c_void);

        impl #name {
            /// The null handle.
            pub const NULL: Self = Self(core::ptr::null_mut());

            /// Takes a handle from C or another binding.
            #[inline]
            pub const fn from_raw(raw: *mut c_void) -> Self { Self(raw) }

            /// The handle for C or another binding.
            #[inline]
            pub const fn as_raw(self) -> *mut c_void { self.0 }

            /// Whether it is the null handle.
            #[inline]
            pub fn is_null(self) -> bool { self.0.is_null() }

            /// Views another binding's handles as these, without copying.
            #[inline]
            pub const fn from_raw_slice(raw: &[*mut c_void]) -> &[Self] {
                unsafe { core::slice::from_raw_parts(raw.as_ptr().cast(), raw.len()) }
            }

            /// Views these handles as another binding's, without copying.
            #[inline]
            pub const fn as_raw_slice(handles: &[Self]) -> &[*mut c_void] {
                unsafe { core::slice::from_raw_parts(handles.as_ptr().cast(), handles.len()) }
            }
        }

        impl Default for #name {
            #[inline]
            fn default() -> Self { Self::NULL }
        }

        unsafe impl Send for #name {}
        unsafe impl Sync for #name {}
        unsafe impl Zeroable for #name {}
        unsafe impl Pod for #name {}
        unsafe impl Plain for #name {}
    }
}

pub fn structure(model: &Model, item: &Item, members: &[Member]) -> TokenStream {
    let (heading, name) =
        (heading(model, item, "A C struct, whose default is all zeros."), ident(&item.name));
    let all_fields = || members.iter().flat_map(Member::fields);
    let mut unions = Vec::new();
    let fields: Vec<TokenStream> = members
        .iter()
        .map(|member| match member.fields() {
            // The members of a union that all have one type are one field under several names.
            [others @ .., last] if others.iter().all(|other| other.ty == last.ty) => {
                field(model, last, others)
            }
            fields => {
                let field_name = format!("union{}", unions.len());
                let union_name = ident(&format!("{}_{field_name}", item.name));
                unions.push(union(model, &union_name, fields));
                let field_name = ident(&field_name);
                quote! {
                    /// An anonymous union.
                    pub #field_name: #union_name
                }
            }
        })
        .collect();
    let is_simple = |ty: &Type| {
        !is_callback(model, ty)
            && !matches!(
                model.registry().definition_of(ty),
                Some(clbind_registry::Definition::Struct(_))
            )
    };
    let equality = (unions.is_empty() && all_fields().all(|field| is_simple(innermost(&field.ty))))
        .then(|| quote!(, PartialEq));
    let primitive =
        |field: &Declaration| field.ty.name().and_then(|name| model.registry().primitive(name));
    let first = all_fields().next().and_then(primitive);
    let has_no_padding = first.is_some() && all_fields().all(|field| primitive(field) == first);
    let pod = has_no_padding.then(|| quote!(unsafe impl Pod for #name {}));
    let texts = members.iter().filter_map(|member| match member {
        Member::Field(Declaration { name, ty: Type::Array(element, _) })
            if element.name() == Some("char") =>
        {
            Some(text_accessor(name))
        }
        _ => None,
    });
    let texts: Vec<TokenStream> = texts.collect();
    let accessors = (!texts.is_empty()).then(|| quote!(impl #name { #(#texts)* }));
    quote! {
        #heading
        #[repr(C)]
        #[derive(Clone, Copy, Debug #equality)]
        pub struct #name { #(#fields),* }

        #accessors

        impl Default for #name {
            #[inline]
            fn default() -> Self { zeroed() }
        }

        unsafe impl Zeroable for #name {}
        #pod
        unsafe impl Plain for #name {}

        #(#unions)*
    }
}

fn innermost(ty: &Type) -> &Type {
    match ty {
        Type::Array(element, _) => innermost(element),
        ty => ty,
    }
}

fn field(model: &Model, field: &Declaration, also_called: &[Declaration]) -> TokenStream {
    let others: Vec<&str> = also_called.iter().map(|other| other.name.as_str()).collect();
    let also: String =
        others.iter().map(|other| format!(", which C also calls `{other}`")).collect();
    let docs = Docs::new(format!("`{field}`{also}."));
    let (name, ty) = (ident(&names::field(&field.name)), Types::in_sys(model).of(&field.ty));
    quote! { #docs #(#[doc(alias = #others)])* pub #name: #ty }
}

fn text_accessor(field: &str) -> TokenStream {
    let (docs, name) = (
        Docs::new(format!("The text of `{field}`, up to its first NUL.")),
        ident(&names::field(field)),
    );
    quote! {
        #docs
        #[inline]
        pub fn #name(&self) -> Cow<'_, str> { marshal::text(&self.#name) }
    }
}

fn union(model: &Model, name: &proc_macro2::Ident, fields: &[Declaration]) -> TokenStream {
    let fields = fields.iter().map(|member| field(model, member, &[]));
    quote! {
        /// A struct's anonymous union.
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub union #name { #(#fields),* }

        impl core::fmt::Debug for #name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { f.write_str("union") }
        }
    }
}
