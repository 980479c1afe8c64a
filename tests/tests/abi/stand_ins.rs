//! The stand-in crates, under the same check as `sys`.

use crate::{
    check::{Subject, Target},
    oracle::Oracle,
    registry_text::{RegistryText, words},
    sources::{self, Item, Kind},
};
use clbind_testkit::{Need, clang, declarations, installed, need, snapshot, stand_in};
use std::collections::BTreeSet;

fn subject(name: &str, registry: &RegistryText) -> Need<Subject> {
    let (folder, own) = (stand_in(name)?, name.replace('-', "_"));
    let (mut imports, mut items) = (format!("#![allow(unused_imports)] use {own}::*;"), Vec::new());
    for (path, bytes) in snapshot(&declarations(name)?.join("src")) {
        // The dispatch table is compared with the original's.
        if !path.contains('/') && path != "cl_icd.rs" {
            let module =
                path.strip_suffix(".rs").filter(|module| !["lib", "root"].contains(module));
            imports.extend(module.map(|module| format!("use {own}::{module}::*;")));
            let file = syn::parse_file(&String::from_utf8(bytes).unwrap()).unwrap();
            let declared = file.items.into_iter().flat_map(sources::items);
            items.extend(declared.filter_map(|item| in_c(item, registry)));
        }
    }
    Ok(Subject { dependency: format!("{name} = {{ path = {folder:?} }}"), imports, items })
}

/// The item under its C name, unless it is only a second name for another.
fn in_c(Item { name, rust, kind }: Item, registry: &RegistryText) -> Option<Item> {
    let command = name.trim_start_matches("pfn_").trim_end_matches("_t");
    let command = [command.to_owned(), format!("{command}KHR")]
        .into_iter()
        .find(|name| registry.commands.contains_key(name));
    let (name, kind) = match (kind, command) {
        (Kind::Alias(ty) | Kind::Command(ty), Some(command)) => {
            (command, Kind::Command(Some(ty).filter(|ty| ty.contains('('))?))
        }
        (Kind::Alias(ty), _) if ty == "__typeof__(void  *)" => (name, Kind::Handle),
        // In C, an extension's name is a macro.
        _ if registry.extensions.iter().any(|extension| extension.name == name) => return None,
        _ if name.contains("__bindgen") => return None,
        (Kind::Alias(ty), _) if ty.starts_with("_cl_") => return None,
        (Kind::Macro(arity), _) => (format!("CL_{}", name.to_uppercase()), Kind::Macro(arity)),
        (Kind::Struct(fields), _) => {
            // Text is unsigned, and the anonymous union is a field.
            let fields = fields.into_iter().filter(|(name, _)| name != "__bindgen_anon_1");
            let fields = fields.map(|(name, ty)| {
                if name == "name" { (name, ty.replace("uint8_t", "char")) } else { (name, ty) }
            });
            (
                name.trim_start_matches('_').replace("_anon_union", ""),
                Kind::Struct(fields.collect()),
            )
        }
        (kind, _) => (name, kind),
    };
    Some(Item { name, rust, kind })
}

/// `loose` has the commands and structs that differ from C in `const` or in another API's type.
fn check(name: &str, own_names: usize, loose: &str) {
    let registry = need!(RegistryText::pinned());
    let subject = need!(subject(name, &registry));
    let oracles = need!(Oracle::both(&registry)).map(Oracle::loosened);
    for (triple, rust) in
        [(None, None), (Some("i686-linux-android"), Some(need!(installed("rust/bin"))))]
    {
        let target = Target { clang: need!(clang()), triple, rust };
        let checked = oracles.each_ref().map(|oracle| subject.check(oracle, &target).unwrap());
        let unchecked = subject.unchecked(&checked);
        assert!(
            unchecked.iter().all(|name| registry.names().all(|known| known != *name)),
            "{unchecked:?}"
        );
        assert_eq!(unchecked.len(), own_names, "{unchecked:?}");
    }
    let strictly = subject
        .check_types(&Oracle::registry(&registry), &Target::host(need!(clang())))
        .unwrap_err();
    let wrong = strictly.split("wrong: ").skip(1).filter_map(|rest| words(rest).next());
    assert_eq!(BTreeSet::from_iter(wrong), BTreeSet::from_iter(loose.split_whitespace()));
}

const LOOSE_IN_BOTH: &str = "clCompileProgram clCreateProgramWithBinary clCreateProgramWithSource clEnqueueNativeKernel
    clEnqueueSVMFree clEnqueueSVMMigrateMem clCreateFromD3D11BufferKHR clCreateFromD3D11Texture2DKHR clCreateFromD3D11Texture3DKHR";

#[test]
fn opencl_sys_agrees_with_the_headers_and_the_registry_text() {
    let own =
        "clCreateFromD3D10BufferKHR clCreateFromD3D10Texture2DKHR clCreateFromD3D10Texture3DKHR
        clCreateFromDX9MediaSurfaceINTEL clEnqueueReleaseDX9ObjectsINTEL cl_dx9_surface_info_khr";
    check("opencl-sys", 12, &format!("{LOOSE_IN_BOTH} {own}"));
}

#[test]
fn cl_sys_agrees_with_the_headers_and_the_registry_text() {
    check("cl-sys", 19, LOOSE_IN_BOTH);
}
