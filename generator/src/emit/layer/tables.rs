//! The dispatch table, and the module `implement`, which builds tables from single functions.

use crate::{
    emit::{docs::Docs, file::File},
    plan::{Plan, layer::Layer},
};

pub fn dispatch_table(layer: &Layer<'_>) -> File {
    let mut file =
        File::new(&Docs::new("The table through which ICD loaders call drivers and layers."));
    let mut docs = Docs::new(
        "The functions of a driver or a layer, in the order of `CL/cl_icd.h`. It has this body with the feature `implement`.",
    );
    docs.paragraph("New slots are added at the end, so a table from elsewhere may be shorter. Start your own from `EMPTY` or `REFUSING`.");
    file.line(&["use super::*;"])
        .docs(&docs)
        .line(&["#[repr(C)]"])
        .line(&["#[derive(Clone, Copy, Debug, Default)]"]);
    file.block("pub struct cl_icd_dispatch", |file| {
        for (position, (name, has_type)) in layer.slots.iter().enumerate() {
            let ty = if *has_type {
                format!("{name}_fn")
            } else {
                "unsafe extern \"system\" fn()".to_owned()
            };
            file.line(&["/// Slot ", &position.to_string(), "."])
                .declaration(&format!("pub {name}: Option<{ty}>,"));
        }
        file.line(&["pub(crate) _later_slots: [usize; 0],"]);
    });
    file
}

const HEAD: &str = "\
//! For drivers, layers and tests' doubles: replies to queries, property lists, and tables from single functions.
//! Feature `implement`.
//!
//! It gives [`sys::cl_icd_dispatch`] its body, each `Raw` table the constant `EMPTY`, and each `Functions` table
//! the constructor `from_raw`.
pub(crate) mod refusing;

pub use crate::support::{answer::{Answer, Query, created, list}, entries::Entries};
use crate::sys;";

pub fn module(plan: &Plan<'_>, layer: &Layer<'_>) -> File {
    let mut file = File::default();
    file.verbatim(HEAD).block("impl sys::cl_icd_dispatch", |file| {
        file.line(&["/// A table of empty slots, through which a loader would crash."]);
        file.line(&["pub const EMPTY: Self = unsafe { core::mem::zeroed() };"]);
        file.line(&[
            "/// A table whose every function fails with `CL_INVALID_OPERATION`, or gives null.",
        ]);
        file.line(&["pub const REFUSING: Self = Self {"]);
        for (name, _) in layer.slots.iter().filter(|(_, has_type)| *has_type) {
            file.line(&["    ", name, ": Some(refusing::", name, "),"]);
        }
        file.line(&["    ..Self::EMPTY"]).line(&["};"]);
    });
    for module in plan.modules.iter().filter(|module| !module.commands.is_empty()) {
        let name = &module.name;
        file.verbatim(&format!(
            "\
#[cfg(feature = {name:?})]
impl crate::{name}::Raw {{
    /// A table without functions, for a test to fill.
    pub const EMPTY: Self = unsafe {{ core::mem::zeroed() }};
}}
#[cfg(feature = {name:?})]
impl crate::{name}::Functions {{
    /// The wrappers of these pointers. A wrapper without its function gives `Error::Missing`.
    ///
    /// # Safety
    ///
    /// Each function must keep to the specification of its command.
    pub const unsafe fn from_raw(raw: crate::{name}::Raw) -> Self {{
        Self {{ raw }}
    }}
}}"
        ));
    }
    file
}
