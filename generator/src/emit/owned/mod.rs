//! Writes the module `owned`, the safe binding whose types own their objects.

mod body;
mod checks;
mod coverage;
mod docs;
mod keys;
mod lists;
mod method_and_form;
mod methods;
mod numbers;
mod outputs;
mod signature;
mod types;

use super::{
    attributes::{gate, gate_all},
    docs::Docs,
    file::RustFile,
    tokens::{decimal, ident},
};
use crate::{
    plan::{Plan, owned::Owned, sys::ItemKind},
    support,
};
pub use coverage::section as coverage;
use proc_macro2::TokenStream;
use quote::quote;

/// The longest array that is a wait list by itself. A longer one is given as a slice.
const LONGEST_EVENT_ARRAY: usize = 32;

pub fn files<'a>(plan: &'a Plan<'_>) -> Vec<RustFile<'a>> {
    let Some(owned) = &plan.owned else { return Vec::new() };
    let mut files = methods::files(plan, owned);
    files.extend([
        RustFile::new("owned/numbers.rs", || numbers::file(plan, owned)),
        RustFile::new("owned/info.rs", || keys::file(plan, owned)),
        RustFile::new("owned/lists.rs", || lists::file(plan, owned)),
        RustFile::new("owned/types.rs", || types::file(plan, owned)),
        RustFile::new("owned/mod.rs", || root(plan, owned)),
        RustFile::new("support/owned/mod.rs", || index(plan, owned)),
    ]);
    files
}

fn file_name(path: &str) -> proc_macro2::Ident {
    ident(path.rsplit('/').next().unwrap_or(path))
}

fn index(plan: &Plan<'_>, owned: &Owned<'_>) -> TokenStream {
    let parts = owned.files.iter().map(|(file, gate)| {
        let (gate, name) = (gate_all(plan, gate), file_name(file.name));
        quote!(#gate pub mod #name;)
    });
    let fault_names = owned.faults.iter().map(|(name, _)| ident(name));
    let faults = owned.faults.iter().map(|(name, platforms)| {
        let name = ident(name);
        quote!(#name: <[&str]>::contains(&[#(#platforms),*], &platform))
    });
    quote! {
        //! What the owning types are made of, and the parts of `owned` that the registry does not imply.
        #(#parts)*

        /// The faults of drivers that are worked round.
        mod faults {
            pub struct Faults { #(pub #fault_names: bool),* }

            /// Those of the platform of this name.
            #[inline]
            pub fn of(platform: &str) -> Faults { Faults { #(#faults),* } }
        }

        /// What generated methods name without a path.
        pub mod prelude {
            extern crate alloc;
            pub(crate) use super::{aligned::Aligned, answers::FromReply, checked::{self, Checked, Owning}};
            pub(crate) use super::{holders::{Exclusive, Unboxed}, object::{Category, HandleType, Object, Reference}};
            pub(crate) use super::{allocation, event, explainers, interceptors, program, program_state, sub_buffers, semaphore_state};
            pub(crate) use super::usage::{self, Access, Launching, Uses};
            pub use alloc::{string::String, sync::Arc, vec::Vec};
            pub use bytemuck::{NoUninit, Pod};
            pub use core::{ffi::{CStr, c_char, c_void}, ptr};
        }
    }
}

fn root(plan: &Plan<'_>, owned: &Owned<'_>) -> TokenStream {
    let exports = owned.files.iter().filter_map(|&(file, ref gate)| {
        let names = Vec::from_iter(support::owned::exports(file).into_iter().map(ident));
        let (gate, file) = (gate_all(plan, gate), file_name(file.name));
        (!names.is_empty())
            .then(|| quote!(#gate pub use crate::support::owned::#file::{#(#names),*};))
    });
    let (lane_type, example) = (lane_type(plan), Docs::default().example(plan, "owned").inner());
    let arrays = plan.sys.vector_sizes.iter().map(|size| {
        let vector = ident(&format!("Aligned{size}"));
        quote!(impl<T: bytemuck::Pod, const N: usize> Pointee<[T; N]> for crate::sys::#vector<T, N> {})
    });
    let lengths = (1..=LONGEST_EVENT_ARRAY).map(decimal);
    let half = gate(plan.feature("half")).map(|gate| {
        quote! {
            #gate impl Pointee<half::f16> for Half {}
            #gate impl From<half::f16> for Half {
                #[inline]
                fn from(value: half::f16) -> Self { Self(value.to_bits()) }
            }
            #gate impl From<Half> for half::f16 { #[inline] fn from(value: Half) -> Self { Self::from_bits(value.0) } }
        }
    });
    quote! {
        //! A safe binding, whose types own their objects.
        //!
        //! Start with [`Device::preferred`], [`Context::new`], [`Queue::new`], [`Buffer::from_slice`]
        //! and [`Program::from_source`].
        //!
        //! Dropping an object releases it, in any order. A command that makes an object is a
        //! constructor of its type, and any other is a method of its first object. An object finds
        //! the functions of extensions by itself; what its driver lacks is an error. A method that
        //! enqueues returns the command's [`Event`]. A method is `unsafe` only for the duties that
        //! its page lists. A search for the C name of a command finds its methods.
        //!
        #example

        pub mod info;
        mod lists;
        mod methods;
        mod numbers;
        mod types;

        pub use self::{lists::*, numbers::*, types::*};
        #(#exports)*
        #[doc(hidden)]
        pub use crate::support::owned::{diagnosis, icd};
        #(impl<E> crate::support::owned::event_lists::EventArray for [E; #lengths] {})*
        #half
        #(#arrays)*
        #lane_type
    }
}

fn lane_type(plan: &Plan<'_>) -> TokenStream {
    let vectors = plan.sys.vectors.iter().filter_map(|item| match &item.kind {
        ItemKind::Vector { lane, is_first_name: true, .. } => {
            let name = ident(&item.name);
            Some(quote!([of::<crate::sys::#name>(), of::<#lane>()]))
        }
        _ => None,
    });
    quote! {
        /// The type of a lane if `ty` is a vector, and else `ty`.
        #[inline]
        #[allow(unused_imports)]
        pub(crate) fn lane_type(ty: core::any::TypeId) -> core::any::TypeId {
            use crate::sys::*;
            #[allow(dead_code)]
            fn of<T: 'static>() -> core::any::TypeId { core::any::TypeId::of::<T>() }
            let vectors: &[[core::any::TypeId; 2]] = &[#(#vectors),*];
            vectors.iter().find(|vector| vector[0] == ty).map_or(ty, |vector| vector[1])
        }
    }
}
