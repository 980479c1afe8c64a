//! Writes the owning type for each handle, such as `Context` for `cl_context`.

use super::method_and_form::table_of;
use crate::{
    emit::{
        attributes::{alias, gate_all},
        docs::Docs,
        tokens::{ident, option},
    },
    plan::{
        Plan,
        owned::{
            Owned,
            types::{Ownership, OwningType},
        },
    },
};
use proc_macro2::TokenStream;
use quote::quote;

pub fn file(plan: &Plan<'_>, owned: &Owned<'_>) -> TokenStream {
    let types = owned.catalog.types.values().map(|owning| owning_type(plan, owning));
    quote! {
        //! A type for each handle that has references, and one for platforms.
        use super::{Result, methods};
        use crate::{support::owned::prelude::*, sys};
        #(#types)*
    }
}

fn describe(owning: &OwningType<'_>) -> Docs {
    let handle = owning.handle;
    let text = match (&owning.release, owning.ownership) {
        (None, _) => format!("A `{handle}`, which lasts as long as the process."),
        (Some((release, _)), Ownership::Shared) => format!(
            "Owns a `{handle}`. A clone is the same object, and the last to be dropped calls `{release}`."
        ),
        (Some((release, _)), Ownership::PerClone) => format!(
            "Owns a reference to a `{handle}`, and calls `{release}` when it is dropped. A clone \
             has a reference of its own."
        ),
        (Some((release, _)), Ownership::Exclusive) => format!(
            "Owns a `{handle}`, and calls `{release}` when it is dropped. The object is not \
             thread-safe, so the type is `Send`, but neither `Sync` nor `Clone`."
        ),
    };
    Docs::summarized(owning.summary, text)
}

fn owning_type(plan: &Plan<'_>, owning: &OwningType<'_>) -> TokenStream {
    let (name, handle) = (ident(&owning.name), ident(owning.handle));
    let gate = gate_all(plan, &owning.gate);
    let (holder, clone) = match owning.ownership {
        Ownership::Shared => (quote!(Arc<Object>), Some(quote!(Clone,))),
        Ownership::PerClone => (quote!(Unboxed), Some(quote!(Clone,))),
        Ownership::Exclusive => (quote!(Exclusive), None),
    };
    let (alias, handle_type) = (alias(owning.handle, &owning.name), handle_type(plan, owning));
    let mut docs = describe(owning);
    docs.example(plan, &owning.name);
    let context = (owning.parent == Some("Context")).then(|| {
        quote! {
            /// The context that it belongs to.
            #[inline]
            pub fn context(&self) -> Context { Context(Object::context(Context::HANDLE_TYPE, &self.0.shared).into()) }
        }
    });
    let raw_conversions = raw_conversions(owning);
    quote! {
        #docs #alias #gate
        #[derive(#clone Debug, PartialEq, Eq, Hash)]
        pub struct #name(pub(crate) #holder);

        #gate
        impl #name {
            pub(crate) const HANDLE_TYPE: &'static HandleType = &#handle_type;

            #context

            /// Its handle, which is valid as long as this lives.
            #[inline]
            pub fn as_raw(&self) -> sys::#handle { sys::#handle::from_raw(self.0.raw) }

            #raw_conversions
        }

        #gate
        impl Owning for #name {
            #[inline]
            fn object(&self) -> &Object { &self.0 }
        }
    }
}

fn handle_type(plan: &Plan<'_>, owning: &OwningType<'_>) -> TokenStream {
    let module = ident(&plan.modules[owning.module].name);
    let (name, handle) = (owning.handle, ident(owning.handle));
    let table = table_of(&plan.modules[owning.module], quote!(object));
    let [retain, release] = [&owning.retain, &owning.release].map(|counting| {
        option(counting.as_ref().map(|(_, wrapper)| {
            let wrapper = ident(wrapper);
            let raw = quote!(sys::#handle::from_raw(object.raw));
            quote!(|object| Ok(unsafe { methods::#module::#table.#wrapper(#raw) }?))
        }))
    });
    let category = ident(owning.category);
    let before_release = option(owning.before_release.as_ref());
    quote!(HandleType {
        name: #name,
        category: Category::#category,
        retain: #retain,
        release: #release,
        before_release: #before_release
    })
}

/// The methods `from_raw`, `borrow_raw` and `into_raw`, which exchange handles with other code.
fn raw_conversions(owning: &OwningType<'_>) -> TokenStream {
    let handle = ident(owning.handle);
    let parent = owning.parent.map(|ty| (ident(&ty.to_lowercase()), ident(ty)));
    let import = |name: &str, summary: &str, reference: &str, duty: Option<&str>| {
        let place = parent
            .as_ref()
            .map_or("the system's OpenCL library".to_owned(), |(name, _)| format!("`{name}`"));
        let further = parent.as_ref().map(|_| {
            [
                "The objects that it was made from must live as long as the result.",
                "Nothing is known of its earlier use, nor of its use through other owners. So the \
             duties that owning types check are the caller's: memory must have been written, and a \
             guard must have it to itself; a semaphore's signals and waits must alternate; a \
             kernel's arguments must be alive, and no other thread may use it.",
            ]
        });
        let live = format!("`raw` must be a live handle of {place}.");
        let mut docs = Docs::new(summary);
        let duties = duty.into_iter().chain(further.into_iter().flatten()).map(str::to_owned);
        docs.paragraph("# Safety").bullets([live].into_iter().chain(duties));
        let (name, reference) = (ident(name), ident(reference));
        let param = parent.as_ref().map(|(name, ty)| quote!(#name: &#ty,));
        let passed = option(parent.as_ref().map(|(name, _)| quote!(&#name.0)));
        quote! {
            #docs
            #[inline]
            pub unsafe fn #name(#param raw: sys::#handle) -> Result<Self> {
                Ok(Self(unsafe { Object::import(Self::HANDLE_TYPE, #passed, raw.as_raw(), Reference::#reference) }?.into()))
            }
        }
    };
    if owning.release.is_none() {
        return import("from_raw", "Takes a handle from other code.", "Given", None);
    }
    let owned =
        Some("The caller must own the reference, and must not release it unless this fails.");
    let from_raw = import("from_raw", "Takes a reference over from other code.", "Given", owned);
    let with_retain = owning.retain.as_ref().map(|_| {
        let summary = "Shares an object that other code owns, by adding a reference of its own.";
        let borrow_raw = import("borrow_raw", summary, "Borrowed", None);
        quote! {
            #borrow_raw

            /// Gives other code a reference, which that must release.
            #[inline]
            #[must_use]
            pub fn into_raw(self) -> sys::#handle { sys::#handle::from_raw(self.0.retain_raw()) }
        }
    });
    quote!(#from_raw #with_retain)
}
