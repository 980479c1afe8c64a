//! Writes the dispatch table, and the module `implement`, which builds tables from single functions.

use crate::{
    emit::{docs::Docs, tokens::ident},
    plan::{
        Plan,
        layer::{Layer, Slot},
        module::Module,
    },
};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn dispatch_table(plan: &Plan<'_>) -> TokenStream {
    let slots = plan.layer.iter().flat_map(|layer| &layer.slots).enumerate();
    let fields = slots.map(|(position, Slot { name, is_declared })| {
        let (docs, name) = (Docs::new(format!("Slot {position}.")), ident(name));
        let pointer = format_ident!("{name}_fn");
        let ty = if *is_declared { quote!(#pointer) } else { quote!(unsafe extern "system" fn()) };
        quote!(#docs pub #name: Option<#ty>)
    });
    quote! {
        //! The table through which ICD loaders call drivers and layers.
        use super::*;

        /// The functions of a driver or a layer, in the order of `CL/cl_icd.h`. It has this body
        /// with the feature `implement`.
        ///
        /// New slots are added at the end, so a table from elsewhere may be shorter. Start your own
        /// from `EMPTY` or `REFUSING`.
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct cl_icd_dispatch {
            #(#fields,)*
            pub(crate) _later_slots: [usize; 0],
        }
    }
}

pub fn module(plan: &Plan<'_>, layer: &Layer<'_>) -> TokenStream {
    let declared = layer.slots.iter().filter(|slot| slot.is_declared).map(|slot| ident(slot.name));
    let tables = plan.modules.iter().filter(|module| !module.commands.is_empty()).map(from_raw);
    quote! {
        //! For drivers, layers and tests' doubles: replies to queries, property lists, and tables from
        //! single functions. Feature `implement`.
        //!
        //! It gives [`sys::cl_icd_dispatch`] its body, each `Raw` table the constant `EMPTY`, and each
        //! `Functions` table the constructor `from_raw`.
        pub(crate) mod refusing;

        pub use crate::support::{answer::{Answer, Query, created, list}, entries::Entries};
        use crate::sys;

        impl sys::cl_icd_dispatch {
            /// A table of empty slots, through which a loader would crash.
            pub const EMPTY: Self = unsafe { core::mem::zeroed() };

            /// A table whose every function fails with `CL_INVALID_OPERATION`, or gives null.
            pub const REFUSING: Self = Self { #(#declared: Some(refusing::#declared),)* ..Self::EMPTY };
        }

        #(#tables)*
    }
}

fn from_raw(module: &Module<'_>) -> TokenStream {
    let (feature, name) = (&module.name, ident(&module.name));
    quote! {
        #[cfg(feature = #feature)]
        impl crate::#name::Raw {
            /// A table without functions, for a test to fill.
            pub const EMPTY: Self = unsafe { core::mem::zeroed() };
        }

        #[cfg(feature = #feature)]
        impl crate::#name::Functions {
            /// The wrappers of these pointers. A wrapper without its function gives `Error::Missing`.
            ///
            /// # Safety
            ///
            /// Each function must keep to the specification of its command.
            pub const unsafe fn from_raw(raw: crate::#name::Raw) -> Self { Self { raw } }
        }
    }
}
