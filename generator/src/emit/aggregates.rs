//! The structs and unions of `sys`.

use super::{docs::Docs, file::File, layouts, tokens::ident};
use crate::plan::aggregates::{Aggregate, Content, Equality, Field};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

pub fn aggregate(file: &mut File, name: &str, plan: &Aggregate<'_>, is_bare: bool) {
    if plan.is_union {
        union(file, name, &plan.fields);
    } else {
        let equality = if matches!(plan.equality, Equality::Derived) { ", PartialEq" } else { "" };
        file.line(&["#[repr(C)]"]).line(&["#[derive(Copy, Debug", equality, ")]"]);
        file.block(&format!("pub struct {name}"), |file| fields(file, &plan.fields));
    }
    let texts = || plan.fields.iter().filter(|field| field.is_text);
    if !is_bare && texts().next().is_some() {
        file.block(&format!("impl {name}"), |file| {
            texts().for_each(|field| text_accessor(file, field))
        });
    }
    let name = ident(name);
    let equality =
        matches!(plan.equality, Equality::ByText).then(|| equality(&name, &plan.fields, is_bare));
    let hash = plan.is_hashable.then(|| hash(&name, plan, is_bare));
    let pod = plan.has_no_padding.then(|| quote!(unsafe impl Pod for #name {}));
    let markers = (!is_bare).then(|| {
        quote! {
            unsafe impl Zeroable for #name {}
            #pod
            unsafe impl Plain for #name {}
        }
    });
    let zeros = if is_bare { quote!(unsafe { core::mem::zeroed() }) } else { quote!(zeroed()) };
    let clone = (!plan.is_union).then(|| layouts::clone(&name));
    file.code(quote! {
        #clone
        #equality
        #hash

        impl Default for #name {
            #[inline]
            fn default() -> Self { #zeros }
        }

        #markers
    });
    for field in &plan.fields {
        if let Content::Union { name, fields } = &field.content {
            union(file.line(&["/// A struct's anonymous union."]), name, fields);
        }
    }
}

fn fields(file: &mut File, fields: &[Field<'_>]) {
    for Field { name, content, when, .. } in fields {
        let ty = match content {
            Content::Declared { in_c, ty, also_called } => {
                let also: String = also_called
                    .iter()
                    .map(|other| format!(", which C also calls `{other}`"))
                    .collect();
                file.docs(&Docs::new(format!("`{in_c}`{also}.")));
                also_called.iter().for_each(|other| _ = file.alias(other, name));
                &ty.0
            }
            Content::Union { name, .. } => {
                file.line(&["/// An anonymous union."]);
                name
            }
        };
        file.when(when).declaration(&format!("pub {name}: {ty},"));
    }
}

fn text_accessor(file: &mut File, field: &Field<'_>) {
    let name = ident(&field.name);
    file.docs(&Docs::new(format!("The text of `{name}`, up to its first NUL."))).code(quote! {
        #[inline]
        pub fn #name(&self) -> Cow<'_, str> { marshal::text(&self.#name) }
    });
}

fn equality(name: &Ident, fields: &[Field<'_>], is_bare: bool) -> TokenStream {
    let comparisons = fields.iter().map(|field| {
        let name = ident(&field.name);
        match field.is_text {
            true if is_bare => quote!(self.#name.split(|c| *c == 0).next() == other.#name.split(|c| *c == 0).next()),
            true => quote!(marshal::text_bytes(&self.#name) == marshal::text_bytes(&other.#name)),
            false => quote!(self.#name == other.#name),
        }
    });
    quote! {
        /// Text is compared up to its first NUL, after which drivers leave anything.
        impl PartialEq for #name {
            #[inline]
            fn eq(&self, other: &Self) -> bool { #(#comparisons)&&* }
        }
    }
}

/// Written out, these compile faster than derived.
fn hash(name: &Ident, plan: &Aggregate<'_>, is_bare: bool) -> TokenStream {
    let parts = plan.fields.iter().map(|field| match ident(&field.name) {
        name if field.is_text && is_bare => quote!(&self.#name.split(|c| *c == 0).next()),
        name if field.is_text => quote!(marshal::text_bytes(&self.#name)),
        name => quote!(&self.#name),
    });
    let body = match plan.has_no_padding && !is_bare {
        true => quote!(state.write(bytemuck::bytes_of(self))),
        false => quote!(#(core::hash::Hash::hash(#parts, state);)*),
    };
    quote! {
        impl Eq for #name {}
        impl core::hash::Hash for #name {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) { #body }
        }
    }
}

fn union(file: &mut File, name: &str, members: &[Field<'_>]) {
    file.line(&["#[repr(C)]"]).line(&["#[derive(Clone, Copy)]"]);
    file.block(&format!("pub union {name}"), |file| fields(file, members));
    let name = ident(name);
    file.code(quote! {
        impl core::fmt::Debug for #name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result { f.write_str("union") }
        }
    });
}
