//! Plans what a stand-in crate has for each command: pointer types, and a function.

use super::{
    chosen::Chosen,
    functions::{DirectFunction, LookedUpFunction, OutdatedFunction},
    lookup,
    modules::Modules,
    picks::Picker,
    signatures, spelling,
};
use crate::plan::{
    failure::Failure,
    provenance::{Condition, Provenance},
    sys::{ItemKind, LinkedFunction, SysItem},
    types::{RustCode, TypeMapper},
};
use clbind_registry::Result;

const REFUSAL: &str = "CL_INVALID_OPERATION";

pub fn add_pointer_types<'a>(
    picker: &Picker<'a>,
    types: TypeMapper<'_>,
    chosen: &Chosen<'a>,
    modules: &mut Modules<'a>,
) -> Result<()> {
    let model = picker.model;
    for (rule, commands) in picker.profile.file.pointer_types.iter().zip(&chosen.pointer_types) {
        for &of in commands {
            let Some(signature) = model.signature(of) else { continue };
            let mut first: Option<String> = None;
            for pattern in &rule.names {
                let name = pattern.get_ref().replace("{}", &types.named(of).0);
                let name = picker.rust_name(pattern, name)?;
                let kind = match &first {
                    Some(first) => ItemKind::Alias {
                        in_c: format!("{of}_t *"),
                        target: RustCode(first.clone()),
                    },
                    None => {
                        let stated = &rule.parameter_types;
                        let (function, _) =
                            signatures::function(picker, types, of, signature, stated);
                        let pointer = RustCode(spelling::pointer(&rule.style));
                        let is_optional = rule.style.optional;
                        ItemKind::Command { of, pointer, function, is_optional }
                    }
                };
                first.get_or_insert_with(|| name.clone());
                let module = match &rule.module {
                    Some(module) => modules.named(picker, module)?,
                    None => modules.of(of),
                };
                module.add(of, SysItem::new(name, Provenance::of(model, of), kind));
            }
        }
    }
    Ok(())
}

/// Adds a function for each chosen command. Only those of OpenCL 1.0, which every driver has, are called without a
/// lookup.
pub fn add_functions<'a>(
    picker: &mut Picker<'a>,
    types: TypeMapper<'_>,
    chosen: &Chosen<'a>,
    modules: &mut Modules<'a>,
) -> Result<()> {
    let (model, file, mut gates) = (picker.model, &picker.profile.file, Vec::new());
    for (name, pick) in file.features.iter().chain(&file.hiding_features) {
        let is_on = file.features.contains_key(name);
        gates.push((Condition { feature: name.get_ref(), is_on }, picker.pick(pick)?));
    }
    for &name in &chosen.functions {
        let Some(signature) = model.signature(name) else { continue };
        let own_gates = gates.iter().filter(|(_, names)| names.contains(name));
        let when = own_gates.map(|(condition, _)| *condition).collect();
        let (function, omitted) =
            signatures::function(picker, types, name, signature, &file.parameter_types);
        let declared = LinkedFunction { when, ..LinkedFunction::new(model, name, function) };
        let module = modules.of(name);
        let is_oldest =
            declared.version.is_some_and(|version| (version.major, version.minor) == (1, 0));
        if let Some((key, old)) = file.old_signatures.get_key_value(name) {
            let failure = Failure::of(model, &old.signature, &[], &[]);
            let Some(status) = model.integer(REFUSAL) else {
                let message = format!("the registry has no `{REFUSAL}` for it to return");
                return Err(picker.profile.error(key, message));
            };
            module.outdated.push(OutdatedFunction { declared, failure, status });
        } else if is_oldest && omitted.is_empty() {
            module.linked.push(DirectFunction::new(model, signature, declared));
        } else {
            module.looked_up.push(LookedUpFunction::new(
                model,
                &file.style,
                signature,
                declared,
                omitted,
            ));
        }
    }
    for module in modules.by_name.values_mut() {
        module.links_when =
            lookup::common(module.linked.iter().map(|linked| &linked.declared.when));
    }
    Ok(())
}
