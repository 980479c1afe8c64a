//! Finds the overlay's entries that name something which the registry lacks.

use crate::{
    Model,
    model::{Mismatch, Mismatches},
    overlay::{Entries, Entry, ParameterKeys, Summary},
};
use std::collections::{BTreeSet, HashSet};

/// All the names of one kind that an entry may use, such as those of the commands.
struct NameSet<'a> {
    kind: &'static str,
    names: HashSet<&'a str>,
}

impl<'a> NameSet<'a> {
    fn new(kind: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        Self { kind, names: names.collect() }
    }

    fn lacks<'n>(&'n self, name: &'n str) -> Option<Mismatch<'n>> {
        (!self.names.contains(name)).then(|| self.mismatch(name))
    }

    fn mismatch<'n>(&'n self, name: &'n str) -> Mismatch<'n> {
        Mismatch::lacks(self.kind, name, self.names.iter().copied())
    }

    fn lacks_any<'n>(&'n self, names: &'n [String]) -> Option<Mismatch<'n>> {
        names.iter().find_map(|name| self.lacks(name))
    }
}

/// The kinds of name that several tables use.
struct KnownNames<'a> {
    commands: NameSet<'a>,
    constants: NameSet<'a>,
    parameters: NameSet<'a>,
    statuses: NameSet<'a>,
}

impl Mismatches {
    fn add_all<'a, T>(&mut self, entry: &Entry<T>, found: impl IntoIterator<Item = Mismatch<'a>>) {
        found.into_iter().for_each(|mismatch| self.add(entry, mismatch));
    }

    fn check<'a, T>(
        &mut self,
        entries: &'a Entries<T>,
        mismatch: impl Fn(&'a str, &'a T) -> Option<Mismatch<'a>>,
    ) {
        for (name, entry) in entries {
            self.add_all(entry, mismatch(name, &entry.value));
        }
    }

    /// Reports each entry whose key is not among `known`.
    fn check_names<T>(&mut self, entries: &Entries<T>, known: &NameSet<'_>) {
        self.check(entries, |name, _| known.lacks(name));
    }
}

impl Model {
    pub(crate) fn match_names(&self, mismatches: &mut Mismatches) {
        let keys: Vec<ParameterKeys> = self
            .parameters()
            .map(|(command, parameter)| ParameterKeys::new(command, parameter))
            .collect();
        let parameters = keys.iter().flat_map(|keys| &keys.0).map(String::as_str);
        let is_status =
            |name: &&str| self.constant(name).is_some_and(|constant| constant.is_status);
        let known = KnownNames {
            commands: NameSet::new("command", self.command_names()),
            constants: NameSet::new("constant", self.constant_names()),
            parameters: NameSet::new("parameter", parameters),
            statuses: NameSet::new("status", self.item_names().filter(is_status)),
        };
        self.match_commands(&known, mismatches);
        self.match_objects(&known, mismatches);
        self.match_summaries(&known, mismatches);
        self.match_errors(&known, mismatches);
        self.match_owned(&known, mismatches);
        self.match_extensions(mismatches);
        self.match_statuses(&known, mismatches);
        self.match_rules(&known, &keys, mismatches);
        self.match_constants(&known, mismatches);
        self.match_groups(&known, mismatches);
    }

    fn match_commands(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let overlay = &self.overlay;
        mismatches.check(&overlay.commands, |name, entry| {
            let destructor =
                entry.callback.as_ref().and_then(|stated| stated.destructor.as_deref());
            known.commands.lacks(name).or_else(|| known.commands.lacks(destructor?)).or_else(|| {
                let result = &self.signature(name)?.result;
                let misfit = destructor.filter(|hook| !self.is_destructor_hook(hook, result))?;
                let cause =
                    format!("`{misfit}` does not set a callback for the end of a `{result}`");
                Some(cause.into())
            })
        });
        mismatches.check_names(&overlay.exported, &known.commands);
        for entry in overlay.dispatch.iter() {
            mismatches
                .add_all(entry, entry.value.iter().filter_map(|slot| known.commands.lacks(slot)));
        }
        let types = NameSet::new("type", self.type_names());
        let queries =
            NameSet::new("query key", self.queries().iter().map(|query| query.key.as_str()));
        mismatches.check(&overlay.parents, |handle, key| {
            types.lacks(handle).or_else(|| queries.lacks(key)).or_else(|| {
                let cause =
                    format!("the registry has no query of a `{handle}` with the key `{key}`");
                self.parent_query(handle).is_none().then(|| cause.into())
            })
        });
        mismatches.check_names(&overlay.query_prefixes, &types);
        mismatches.check_names(&overlay.vectors, &types);
        mismatches.check(&overlay.words, |word, _| {
            let is_used = self.item_names().any(|name| name.contains(word));
            (!is_used).then(|| format!("the registry has no name with `{word}`").into())
        });
    }

    fn match_objects(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let overlay = &self.overlay;
        mismatches.check(&overlay.handles, |name, entry| {
            Some(self.check_handle(name, entry).err()?.into())
        });
        mismatches.check(&overlay.counts, |name, entry| {
            Some(self.check_counts(name, entry).err()?.into())
        });
        mismatches.check(&overlay.ignored_if_made_by, |key, makers| {
            known.parameters.lacks(key).or_else(|| known.commands.lacks_any(makers))
        });
        for (name, entry) in &overlay.effects {
            // An added file may give a built-in command other roles, and is not to blame for the built-in effects.
            let roles = if entry.is_added { self.roles(name) } else { Vec::new() };
            let misfit = || {
                let cause = self.fit_effects(name, &entry.value, &roles).err()?;
                Some(format!("the effects do not fit `{name}`: {cause}").into())
            };
            mismatches.add_all(entry, known.commands.lacks(name).or_else(misfit));
        }
    }

    fn match_summaries(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let members = self.registry.items.values().flat_map(|item| {
            item.definition.fields().map(|field| format!("{}.{}", item.name, field.name))
        });
        let members = Vec::from_iter(members);
        let parts =
            members.iter().map(String::as_str).chain(known.parameters.names.iter().copied());
        let names =
            NameSet::new("name", self.item_names().chain(self.extension_names()).chain(parts));
        mismatches.check(&self.overlay.summaries, |key, summary| {
            names.lacks(key).or_else(|| {
                let Summary::Like(other) = summary else { return None };
                if let Some(unknown) = names.lacks(other) {
                    return Some(unknown);
                }
                let is_endless = matches!(self.last_like(key), None | Some(Summary::Like(_)));
                is_endless
                    .then(|| format!("`{key}` is like `{other}`, which leads to no summary").into())
            })
        });
    }

    fn match_errors(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let overlay = &self.overlay;
        mismatches.check_names(&overlay.usual_causes, &known.statuses);
        mismatches.check(&overlay.errors, |command, errors| {
            let mut named = errors.causes.keys().chain(&errors.usual).chain(&errors.without);
            let unusual = || {
                let has_no_causes = |status: &&String| !overlay.usual_causes.contains_key(*status);
                let status = errors.usual.iter().find(has_no_causes)?;
                Some(format!("`{status}` has no usual causes").into())
            };
            let endless = || {
                let other = self.errors_like(command).last()?.like.as_ref()?;
                let cause =
                    format!("`{command}` is like `{other}`, which leads to no list of errors");
                Some(cause.into())
            };
            let unknown = known
                .commands
                .lacks(command)
                .or_else(|| named.find_map(|status| known.statuses.lacks(status)));
            unknown
                .or_else(|| known.commands.lacks(errors.like.as_ref()?))
                .or_else(unusual)
                .or_else(endless)
        });
    }

    fn match_owned(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let overlay = &self.overlay;
        mismatches.check_names(&overlay.owned_commands, &known.commands);
        mismatches.check_names(&overlay.owned_parameters, &known.parameters);
        let duties = overlay.duties.keys().chain(overlay.constant_duties.keys());
        mismatches
            .check_names(&overlay.discharged, &NameSet::new("duty", duties.map(String::as_str)));
    }

    fn match_extensions(&self, mismatches: &mut Mismatches) {
        let extensions = NameSet::new("extension", self.extension_names());
        mismatches.check_names(&self.overlay.sources, &extensions);
        mismatches.check_names(&self.overlay.extensions, &extensions);
    }

    fn match_statuses(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        for entries in &self.overlay.statuses {
            mismatches.check(entries, |key, status| {
                known.parameters.lacks(key).or_else(|| known.statuses.lacks(status))
            });
        }
        mismatches.check(&self.overlay.read_on_failure, |key, names| {
            known.parameters.lacks(key).or_else(|| known.statuses.lacks_any(names))
        });
        mismatches.check_names(&self.overlay.maybe_ignored, &known.parameters);
    }

    /// Checks `[rules]`. `keys` has the overlay keys of each parameter, in the order of [`Self::parameters`].
    fn match_rules(
        &self,
        known: &KnownNames<'_>,
        keys: &[ParameterKeys],
        mismatches: &mut Mismatches,
    ) {
        mismatches.check(&self.overlay.rules, |name, rule| {
            if name.is_empty() || name.contains(|c: char| !matches!(c, 'a'..='z' | '0'..='9' | '-'))
            {
                let cause = format!(
                    "a rule's name has only small letters, digits and `-`, unlike `{name}`"
                );
                return Some(cause.into());
            }
            let misfit = || {
                let all = self.parameters().zip(keys);
                let mut own = all.filter(|(_, keys)| keys.is_in(&rule.of));
                own.find_map(|((command, _), _)| {
                    Some(rule.check_parameters(command, self.signature(command)?).err()?.into())
                })
            };
            known
                .parameters
                .lacks_any(&rule.of)
                .or_else(|| known.parameters.lacks(&rule.unless.as_ref()?.parameter))
                .or_else(|| rule.names().1.into_iter().find_map(|name| known.constants.lacks(name)))
                .or_else(misfit)
        });
    }

    /// The keys of queries and of property lists, and the flags with which a driver keeps host memory.
    fn keys_and_flags(&self) -> impl Iterator<Item = &str> {
        let queries = self.queries().iter().map(|query| query.key.as_str());
        let properties = self.property_lists().iter().flat_map(|list| &list.keys);
        queries
            .chain(properties.map(|property| property.key.as_str()))
            .chain(self.retaining_flags())
    }

    /// A mismatch if no constant matches `pattern`, which is a name, or a prefix and `*`.
    fn lacks_constant<'a>(&'a self, pattern: &'a str) -> Option<Mismatch<'a>> {
        let is_lacking = self.constants_matching(pattern).next().is_none();
        is_lacking.then(|| Mismatch::lacks("constant", pattern, self.constant_names()))
    }

    fn match_constants(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let overlay = &self.overlay;
        mismatches.check_names(&overlay.retaining_flags, &known.constants);
        mismatches.check_names(&overlay.former_names, &known.constants);
        mismatches.check(&overlay.ungrouped, |pattern, ()| self.lacks_constant(pattern));
        let keys = NameSet::new("query key, property key or retaining flag", self.keys_and_flags());
        mismatches.check(&overlay.constant_duties, |name, duties| {
            keys.lacks(name)
                .or_else(|| duties.iter().find_map(|duty| Some(overlay.duty(duty).err()?.into())))
        });
        mismatches.check(&overlay.constants, |name, ty| {
            // A macro is an item, but no constant.
            if self.items_matching(name).next().is_none() {
                Some(known.constants.mismatch(name))
            } else if ty != "status" && self.registry.primitive(ty).is_none() {
                Some(Mismatch::lacks("number type", ty, self.type_names().chain(["status"])))
            } else {
                let typed = self.constant(name)?;
                let cause = format!("the registry has no `{name}` that fits `{ty}`");
                (!typed.is_status && typed.type_name != *ty).then(|| cause.into())
            }
        });
    }

    fn match_groups(&self, known: &KnownNames<'_>, mismatches: &mut Mismatches) {
        let extensions: BTreeSet<&str> = self.extension_names().collect();
        let is_owner = |name: &str| self.registry.is_type(name) || extensions.contains(name);
        let users = known.parameters.names.iter().copied().chain(self.keys_and_flags());
        let users = NameSet::new("parameter or key", users);
        let stated =
            self.overlay.groups.iter().filter(|(_, entry)| !entry.value.is_only_a_change());
        let listed = self.registry.listings.iter().flat_map(|listing| &listing.names);
        let named = stated.map(|(name, _)| name).chain(listed).map(String::as_str);
        let numbers = self.type_names().filter(|name| self.registry.primitive(name).is_some());
        let groups = named.chain(numbers).chain([crate::api::STATUSES]);
        let groups = NameSet::new("number type or group", groups);
        for (name, entry) in &self.overlay.groups {
            let own = match name.split_once('.') {
                Some((owner, _)) if !is_owner(owner) => {
                    let owners = self.type_names().chain(extensions.iter().copied());
                    Some(Mismatch::lacks("type or extension", owner, owners))
                }
                None if self.registry.primitive(name).is_none() => {
                    Some(Mismatch::lacks("number type or group", name, self.type_names()))
                }
                _ => groups.lacks(name),
            };
            let group = &entry.value;
            mismatches.add_all(entry, own);
            mismatches.add_all(entry, groups.lacks_any(&group.includes));
            mismatches.add_all(entry, users.lacks_any(&group.used_by));
            let patterns = group.members.iter().chain(&group.without);
            mismatches.add_all(entry, patterns.filter_map(|pattern| self.lacks_constant(pattern)));
        }
    }
}
