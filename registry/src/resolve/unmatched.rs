//! Finds the overlay's entries that name something which the registry lacks.

use crate::{Definition, Diagnostic, Model, api::mistakes, overlay::Entries};
use std::collections::{BTreeSet, HashSet};

impl Model {
    pub(crate) fn match_names(&self, report: &mut dyn FnMut(bool, Diagnostic)) {
        fn check<T>(
            entries: &Entries<T>,
            report: &mut dyn FnMut(bool, Diagnostic),
            lacks: impl Fn(&str, &T) -> Option<String>,
        ) {
            for (name, entry) in entries {
                if let Some(what) = lacks(name, &entry.value) {
                    report(
                        entry.is_added,
                        entry.location.error(format!("the registry has no {what}")),
                    );
                }
            }
        }
        let (registry, overlay) = (self.registry(), self.overlay());
        let unless =
            |found: bool, kind: &str, name: &str| (!found).then(|| format!("{kind} `{name}`"));
        let is_command = |name: &str| {
            matches!(
                registry.items.get(name).map(|item| &item.definition),
                Some(Definition::Command(_))
            )
        };
        let extensions: BTreeSet<&str> =
            registry.extensions().map(|extension| extension.name.as_str()).collect();
        check(&overlay.commands, report, |name, _| unless(is_command(name), "command", name));
        check(&overlay.exported, report, |name, _| unless(is_command(name), "command", name));
        check(&overlay.sources, report, |name, _| {
            unless(extensions.contains(name), "extension", name)
        });
        check(&overlay.parents, report, |handle, key| {
            unless(
                self.parent_query(handle).is_some(),
                &format!("query of a `{handle}` with the key"),
                key,
            )
        });
        if let Some(entry) = &overlay.dispatch {
            for name in entry.value.iter().filter(|name| !is_command(name)) {
                report(
                    entry.is_added,
                    entry.location.error(format!("the registry has no command `{name}`")),
                );
            }
        }
        let parameters: HashSet<String> = self
            .parameters()
            .flat_map(|(command, parameter)| mistakes::keys(command, parameter))
            .collect();
        let no_parameter = |key: &str| unless(parameters.contains(key), "parameter", key);
        let no_status = |name: &String| {
            unless(self.constant(name).is_some_and(|constant| constant.is_status), "status", name)
        };
        for entries in &overlay.statuses {
            check(entries, report, |key, status| no_parameter(key).or_else(|| no_status(status)));
        }
        check(&overlay.read_on_failure, report, |key, statuses| {
            no_parameter(key).or_else(|| statuses.iter().find_map(no_status))
        });
        check(&overlay.maybe_ignored, report, |key, ()| no_parameter(key));
        check(&overlay.extensions, report, |name, _| {
            unless(extensions.contains(name), "extension", name)
        });
        check(&overlay.retaining_flags, report, |name, ()| {
            unless(self.constant(name).is_some(), "constant", name)
        });
        let queries = self.queries().iter().map(|query| query.key.as_str());
        let properties = self.property_lists().iter().flat_map(|list| &list.keys);
        let keys: BTreeSet<&str> = queries
            .chain(properties.map(|property| property.key.as_str()))
            .chain(self.retaining_flags())
            .collect();
        check(&overlay.constant_duties, report, |name, _| {
            unless(keys.contains(name), "query key, property key or retaining flag", name)
        });
        for entry in overlay.constant_duties.values() {
            for cause in entry.value.iter().filter_map(|duty| overlay.duty(duty).err()) {
                report(entry.is_added, entry.location.error(cause));
            }
        }
        check(&overlay.former_names, report, |name, _| {
            unless(self.constant(name).is_some(), "constant", name)
        });
        let no_constant = |pattern: &str| {
            unless(self.constants_matching(pattern).next().is_some(), "constant", pattern)
        };
        check(&overlay.ungrouped, report, |pattern, ()| no_constant(pattern));
        let is_group = |name: &str| {
            let owner = name.split_once('.').map_or(name, |(owner, _)| owner);
            registry.primitive(name).is_some()
                || (owner != name && (registry.is_type(owner) || extensions.contains(owner)))
        };
        for (name, entry) in &overlay.groups {
            let (group, constants) =
                (&entry.value, entry.value.members.iter().chain(&entry.value.without));
            let groups = group
                .includes
                .iter()
                .chain([name])
                .filter_map(|name| unless(is_group(name), "number type or group", name));
            let users = group.used_by.iter().filter_map(|user| {
                unless(
                    parameters.contains(user) || keys.contains(&**user),
                    "parameter or key",
                    user,
                )
            });
            for what in
                groups.chain(users).chain(constants.filter_map(|pattern| no_constant(pattern)))
            {
                report(entry.is_added, entry.location.error(format!("the registry has no {what}")));
            }
        }
        check(&overlay.query_prefixes, report, |name, _| {
            unless(registry.is_type(name), "type", name)
        });
        check(&overlay.vectors, report, |name, _| unless(registry.is_type(name), "type", name));
        check(&overlay.words, report, |word, _| {
            unless(registry.items.keys().any(|name| name.contains(word)), "name with", word)
        });
        check(&overlay.constants, report, |name, ty| {
            let is_named = |item: &String| {
                name.strip_suffix('*').map_or(item == name, |prefix| item.starts_with(prefix))
            };
            let first = registry.items.range(name.trim_end_matches('*').to_owned()..).next();
            unless(first.is_some_and(|(item, _)| is_named(item)), "constant", name)
                .or_else(|| {
                    unless(ty == "status" || registry.primitive(ty).is_some(), "number type", ty)
                })
                .or_else(|| {
                    let fits = self
                        .constant(name)
                        .is_none_or(|constant| constant.is_status || constant.type_name == *ty);
                    unless(fits, &format!("`{name}` that fits"), ty)
                })
        });
    }
}
