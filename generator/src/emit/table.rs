//! A module's table of functions.

use super::{constructors::constructors, docs::Docs, file::File, markdown};
use crate::{
    plan::{
        Plan,
        module::{Command, Constructors, Module},
    },
    support,
};

/// Derived, they would take longer to compile than all the rest of a table.
const RAW_TRAITS: &str = "\
impl Clone for Raw {
    #[inline]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}
impl core::fmt::Debug for Raw {
    #[inline]
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        unsafe { marshal::print_table(self, Self::NAMES, f) }
    }
}";

const LOAD: &str = "\
pub unsafe fn load(resolve: impl FnMut(&CStr) -> *mut c_void) -> Self {
    unsafe { marshal::table(Raw::NAMES, resolve) }
}
/// The raw pointers.
#[inline]
pub fn raw(&self) -> &Raw {
    &self.raw
}";

/// `methods` adds the wrappers that stand with the constructors.
pub fn table(
    file: &mut File,
    plan: &Plan<'_>,
    module: &Module<'_>,
    methods: impl FnOnce(&mut File),
) {
    let Some(first) = module.commands.first() else { return };
    let (table_docs, source) = match module.constructors {
        Constructors::Listed { .. } => {
            ("The extension's functions, as one platform serves them.", "one platform")
        }
        Constructors::InLibrary => {
            ("The extension's functions, as the library itself serves them.", "one library")
        }
        Constructors::Core => {
            ("The core functions, for one platform or for all of a library.", "one library")
        }
    };

    let mut load_docs = Docs::new(
        "Fills the table from `resolve`, which returns a function's address or null. It does not check what the driver lists.",
    );
    load_docs.paragraph("# Safety").paragraph(format!(
        "Each address must be the function of that name in {source}, with the signature that [`Raw`] gives it, and must stay loaded while the table is used."
    ));
    file.docs(&Docs::new(table_docs)).line(&["#[derive(Clone, Debug)]"]);
    file.block("pub struct Functions", |file| _ = file.line(&["pub(crate) raw: Raw,"]));
    file.line(&[
        "/// The pointers of a [`Functions`] table. `None` is a function that the driver lacks.",
    ]);
    file.line(&["#[repr(C)]"]).line(&["#[allow(non_snake_case)]"]).line(&["#[non_exhaustive]"]);
    file.block("pub struct Raw", |file| {
        module.commands.iter().for_each(|command| raw_field(file, command))
    });
    let names: Vec<String> =
        module.commands.iter().map(|command| format!("c{:?}", command.name)).collect();
    file.block("impl Raw", |file| {
        _ = file.list(
            &format!("pub(crate) const NAMES: [&CStr; {}] = [", names.len()),
            &names,
            "];",
        )
    })
    .verbatim(RAW_TRAITS);
    file.block("impl Functions", |file| {
        if plan.has(support::LIBRARY) {
            constructors(file, module, first);
        }
        file.docs(&load_docs).verbatim(LOAD);
        methods(file);
    });
}

fn raw_field(file: &mut File, command: &Command<'_>) {
    let name = command.name;
    let mut docs = Docs::new(markdown::linked(name, command.reference.as_deref()));
    if let Err(reason) = &command.forms {
        docs.paragraph(format!("It has no wrapper. {}", markdown::plain(reason)))
            .prototype(name, command.signature);
    }
    file.docs(&docs)
        .deprecated(command.dropped)
        .declaration(&format!("pub {name}: Option<sys::{name}_fn>,"));
}
