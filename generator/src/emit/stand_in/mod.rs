//! A crate with another `-sys` crate's interface.

mod found;
mod package;

use super::{
    docs::Docs,
    file::File,
    items::{item, linked},
    manifest, origin, vectors,
};
use crate::{
    plan::stand_in::{StandIn, found::Step, lookup::Lookup, modules::Module},
    support,
};
use std::collections::BTreeMap;

const README: &str = r#"#![doc = include_str!("../README.md")]"#;
const ATTRIBUTES: &str = r#"#![no_std]
#![cfg_attr(rustfmt, rustfmt_skip)]
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused_imports)]
#![allow(clashing_extern_declarations, deprecated)]
#![allow(clippy::approx_constant, clippy::too_many_arguments, clippy::type_complexity)]
#![allow(clippy::missing_safety_doc, clippy::upper_case_acronyms)]"#;
const C_TYPES: &str = "use core::ffi::{c_char, c_void};";

pub fn files(plan: &StandIn<'_>) -> BTreeMap<String, String> {
    let mut sources =
        vec![("src/lib.rs".to_owned(), origin::comment(&plan.origin) + &root(plan).finish())];
    for (name, planned) in &plan.modules {
        let file = module(plan, name, planned);
        sources.push((
            format!("src/{}.rs", if name.is_empty() { "root" } else { name }),
            file.finish(),
        ));
    }
    if let Some(lookup) = &plan.lookup {
        let mut index = File::new(&Docs::new("How a function finds its driver."));
        index.line(&["#![allow(dead_code)]"]).line(&["pub mod api;"]);
        for file in support::STAND_IN {
            let name = file.name.trim_start_matches("stand_in/");
            index.line(&["pub mod ", name, ";"]);
            sources.push((format!("src/support/{name}.rs"), file.text.replace("\r\n", "\n")));
        }
        sources.extend(
            [("mod", index), ("api", api(lookup))]
                .map(|(name, file)| (format!("src/support/{name}.rs"), file.finish())),
        );
    }
    let (package, inner) = (&plan.package, plan.package.inner_crate.as_deref());
    if let Some(inner) = inner {
        sources
            .iter_mut()
            .for_each(|(path, _)| path.insert_str(0, &format!("{}/", package::INNER)));
        let mut outer = File::default();
        outer
            .verbatim(README)
            .line(&["#![no_std]"])
            .line(&["#![cfg_attr(rustfmt, rustfmt_skip)]"])
            .line(&["pub extern crate libc;"]);
        outer.list("pub use libc::{", &package.from_libc, "};").line(&[
            "pub use ",
            &inner.replace('-', "_"),
            "::*;",
        ]);
        sources.push(("src/lib.rs".to_owned(), origin::comment(&plan.origin) + &outer.finish()));
    }
    sources.extend(package::build_script(package));
    let sources = sources.into_iter().map(|(path, text)| (path, origin::marked(&text)));
    sources.chain(package::files(package)).chain(manifest::licences()).collect()
}

fn root(plan: &StandIn<'_>) -> File {
    let mut file = File::default();
    let docs = if plan.package.inner_crate.is_some() {
        "//! All of the crate around this one that does not need libc."
    } else {
        README
    };
    file.verbatim(docs).verbatim(ATTRIBUTES);
    file.line(&["mod root;"]).line(&["pub use root::*;"]);
    plan.modules
        .keys()
        .filter(|name| !name.is_empty())
        .for_each(|name| _ = file.line(&["pub mod ", name, ";"]));
    if let Some(lookup) = &plan.lookup {
        file.when(&lookup.when).line(&["mod support;"]);
    }
    file
}

fn module(plan: &StandIn<'_>, name: &str, module: &Module<'_>) -> File {
    let mut file = File::new(&Docs::new(if name.is_empty() {
        "What stands in the crate's root."
    } else {
        "Declarations from the Khronos registry."
    }));
    let others = plan.modules.keys().filter(|other| *other != name);
    let others: Vec<String> = others
        .map(|other| format!("{}::*", if other.is_empty() { "root" } else { other }))
        .collect();
    file.line(&[C_TYPES]).list("use crate::{", &others, "};");
    if let Some(lookup) = plan.lookup.as_ref().filter(|_| !module.found.is_empty()) {
        file.when(&lookup.when).line(&["use crate::support::{api, lookup, servers};"]);
    }
    for (when, paths) in &module.reexports {
        file.when(when).list(
            "pub use crate::{",
            &paths.iter().map(String::as_str).collect::<Vec<_>>(),
            "};",
        );
    }
    module.items.iter().for_each(|planned| item(&mut file, planned, true));
    if name.is_empty() {
        plan.vector_sizes.iter().for_each(|size| vectors::layout(&mut file, *size, true));
    }
    if !module.linked.is_empty() {
        linked(file.when(&module.links_when), &module.linked, "Linked.");
    }
    module.found.iter().for_each(|function| found::function(&mut file, function));
    file
}

fn api(lookup: &Lookup<'_>) -> File {
    let mut file = File::new(&Docs::new("What the lookup takes from the registry."));
    file.line(&[C_TYPES]);
    lookup.constants.iter().for_each(|constant| item(&mut file, constant, true));
    for (handle, steps) in &lookup.routes {
        let step = |Step { command, key, is_array }: &Step<'_>| {
            format!("({command}, {key}, {})", if *is_array { "MANY" } else { "1" })
        };
        file.docs(&Docs::new(format!("The way from a `{handle}` to its platform.")));
        file.list(
            &format!("pub const FROM_{handle}: &[Step] = &["),
            &steps.iter().map(step).collect::<Vec<_>>(),
            "];",
        );
    }
    linked(&mut file, &lookup.linked, "Linked.");
    file.verbatim(STEP);
    file
}

const STEP: &str = "\
/// The devices of a context that a reply has room for. A driver refuses to give only the first.
pub const MANY: usize = 256;
/// A query that leads towards the platform: its command, its key, and the handles that it may give.
pub type Step = (unsafe extern \"system\" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32, u32, usize);";
