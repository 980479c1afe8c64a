//! What a stand-in crate has for each command: pointer types, and a function.

use super::{
    chosen::Chosen, found::Found, lookup, modules::Modules, picks::Picker, signatures, spelling,
};
use crate::{
    plan::{
        about::{About, Condition},
        sys::{Kind, Linked, SysItem},
        types::{Rust, Types},
    },
    profile::Handles,
};
use clbind_registry::{Result, api::Exporters};

pub fn add_pointer_types<'a>(
    picker: &Picker<'a>,
    types: Types<'_>,
    chosen: &Chosen<'a>,
    modules: &mut Modules<'a>,
) -> Result<()> {
    let model = picker.model;
    for (rule, commands) in picker.profile.file.pointer_types.iter().zip(&chosen.pointer_types) {
        for (of, signature) in
            commands.iter().filter_map(|name| Some((*name, signatures::of(model, name)?)))
        {
            let mut first: Option<String> = None;
            for pattern in &rule.names {
                let name = picker
                    .rust_name(pattern, pattern.get_ref().replace("{}", &types.named(of).0))?;
                let kind = match &first {
                    Some(first) => {
                        Kind::Alias { in_c: format!("{of}_t *"), target: Rust(first.clone()) }
                    }
                    None => Kind::Command {
                        of,
                        pointer: Rust(spelling::pointer(&rule.style)),
                        function: signatures::function(
                            picker,
                            types,
                            of,
                            signature,
                            &rule.parameter_types,
                        ),
                        is_optional: rule.style.optional,
                    },
                };
                first.get_or_insert_with(|| name.clone());
                let module = match &rule.module {
                    Some(module) => modules.named(picker, module)?,
                    None => modules.of(of),
                };
                module.add(of, SysItem::new(name, About::of(model, of), kind));
            }
        }
    }
    Ok(())
}

/// Every driver has OpenCL 1.0, so only its functions are linked as they are.
pub fn add_functions<'a>(
    picker: &mut Picker<'a>,
    types: Types<'_>,
    chosen: &Chosen<'a>,
    modules: &mut Modules<'a>,
) -> Result<()> {
    let (model, file, mut gates) = (picker.model, &picker.profile.file, Vec::new());
    for (name, pick) in file.features.iter().chain(&file.hiding_features) {
        let is_on = file.features.contains_key(name);
        gates.push((Condition { feature: name.get_ref(), is_on }, picker.pick(pick)?));
    }
    for (name, signature) in
        chosen.functions.iter().filter_map(|name| Some((*name, signatures::of(model, name)?)))
    {
        let when = gates
            .iter()
            .filter(|(_, names)| names.contains(name))
            .map(|(condition, _)| *condition)
            .collect();
        let linked = Linked {
            when,
            ..Linked::new(
                model,
                name,
                signatures::function(picker, types, name, signature, &file.parameter_types),
            )
        };
        if linked.version.is_some_and(|version| (version.major, version.minor) == (1, 0)) {
            modules.of(name).linked.push(linked);
            continue;
        }
        let is_too_new = linked
            .version
            .zip(file.style.linked_up_to)
            .is_some_and(|(version, newest)| version > newest.0);
        modules.of(name).found.push(Found {
            when: linked.when,
            is_linked: model.exporters(name) == Exporters::All && !is_too_new,
            has_raw_handles: file.style.handles == Handles::Raw,
            ..Found::new(model, name, signature, linked.function)
        });
    }
    for module in modules.by_name.values_mut() {
        module.links_when = lookup::common(module.linked.iter().map(|linked| &linked.when));
    }
    Ok(())
}
