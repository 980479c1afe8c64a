//! Which constants are the values of each enumeration, bit-field and key type.

use crate::{Definition, Model, c::Type, overlay::GroupEntry, registry::MAX_CHAIN};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const STATUSES: &str = "cl_int.status";
const BITFIELD: &str = "cl_bitfield";

/// The constants that are the values of one enumeration, bit-field or key type. A constant can be in several groups.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Group<'a> {
    /// The name of its C type. If that type has other uses too, it is `OWNER.WORD`, such as `cl_int.status`, where the
    /// owner is a type, a struct or an extension.
    #[serde(skip)]
    pub name: &'a str,
    /// The C type of its values.
    #[serde(rename = "type")]
    pub type_name: &'a str,
    /// Whether its members combine as bits.
    #[serde(rename = "bits")]
    pub is_bits: bool,
    /// Its constants, in the order of the registry.
    pub members: Vec<&'a str>,
}

/// A group while its members are being collected.
#[derive(Default)]
struct Draft<'a> {
    is_bits: bool,
    members: BTreeSet<&'a str>,
}

/// The groups that are being collected, by name.
type Drafts<'a> = BTreeMap<&'a str, Draft<'a>>;

impl Model {
    /// All groups, by name. They are worked out on each call.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut drafts = Drafts::new();
        self.group_by_type(&mut drafts);
        self.group_by_listing(&mut drafts);
        self.group_keys(&mut drafts);
        self.group_by_overlay(&mut drafts);
        let ungrouped: BTreeSet<&str> = self.ungrouped().collect();
        drafts
            .into_iter()
            .filter_map(|(name, draft)| self.finish(name, draft, &ungrouped))
            .collect()
    }

    /// The constants that the overlay marks as in no group, such as limits.
    pub fn ungrouped(&self) -> impl Iterator<Item = &str> {
        self.overlay.ungrouped.keys().flat_map(|pattern| self.constants_matching(pattern))
    }

    /// The group of constants that a parameter or a key called `name` takes, where its C type does not tell.
    pub fn group_used_by(&self, name: &str) -> Option<&str> {
        let mut groups = self.overlay.groups.iter();
        let found = groups.rfind(|(_, entry)| entry.value.used_by.iter().any(|user| user == name));
        found.map(|(group, _)| group.as_str())
    }

    /// The items that match `pattern`, which is a name, or a prefix and `*`.
    pub(crate) fn items_matching(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let prefix = pattern.trim_end_matches('*');
        let names = self.registry.items.range(prefix.to_owned()..).map(|(name, _)| name.as_str());
        names.take_while(move |name| {
            *name == pattern || (prefix != pattern && name.starts_with(prefix))
        })
    }

    pub(crate) fn constants_matching(&self, pattern: &str) -> impl Iterator<Item = &str> {
        self.items_matching(pattern).filter(|name| self.constant(name).is_some())
    }

    /// Whether `name` is an integer type for one purpose, such as `cl_mem_flags`, and not a general one such as
    /// `cl_uint`.
    fn is_specific(&self, name: &str) -> bool {
        let is_number =
            self.registry.primitive(name).is_some_and(|primitive| primitive.is_integer());
        is_number
            && self.registry.is_type(name)
            && !self.overlay.vectors.contains_key(name)
            && name != BITFIELD
    }

    fn is_bitfield<'a>(&'a self, name: &'a str) -> bool {
        let target = |name: &&'a str| match self.registry.definition(name)? {
            Definition::Alias(Type::Named(target)) => Some(target.as_str()),
            _ => None,
        };
        std::iter::successors(target(&name), target).take(MAX_CHAIN).any(|name| name == BITFIELD)
    }

    fn group_by_type<'a>(&'a self, drafts: &mut Drafts<'a>) {
        for name in self.item_names() {
            if self.is_bitfield(name) {
                drafts.entry(name).or_default().is_bits = true;
            }
            let Some(constant) = self.constant(name) else { continue };
            let headings = self
                .requirements(name)
                .filter_map(|(_, requirement)| requirement.heading.split([' ', ',']).next());
            let types =
                headings.chain([constant.type_name.as_str()]).filter(|ty| self.is_specific(ty));
            for group in types.chain(constant.is_status.then_some(STATUSES)) {
                drafts.entry(group).or_default().members.insert(name);
            }
        }
    }

    fn group_by_listing<'a>(&'a self, drafts: &mut Drafts<'a>) {
        let extensions: BTreeSet<&str> = self.extension_names().collect();
        let is_owner = |name: &str| self.registry.is_type(name) || extensions.contains(name);
        for listing in &self.registry.listings {
            let is_group = |name: &&String| match name.split_once('.') {
                _ if self.registry.is_type(name) => self.is_specific(name),
                _ if listing.is_explicit => true,
                parts => parts.is_some_and(|(owner, _)| is_owner(owner)),
            };
            for name in listing.names.iter().filter(is_group) {
                let draft = drafts.entry(name).or_default();
                draft.is_bits |= listing.is_bits;
                // A block that has a type's name may be a range of numbers that many types share.
                let has_no_type = |member: &str| {
                    self.constant(member)
                        .is_some_and(|constant| !self.is_specific(&constant.type_name))
                };
                let members = listing.members.iter().map(String::as_str);
                draft
                    .members
                    .extend(members.filter(|member| listing.is_explicit || has_no_type(member)));
            }
        }
    }

    /// Groups the keys of queries and of property lists. Some releases declare the type of a list as a bit-field, but
    /// keys never combine.
    fn group_keys<'a>(&'a self, drafts: &mut Drafts<'a>) {
        for query in self.queries().iter().filter(|query| self.is_specific(&query.key_type)) {
            drafts.entry(&query.key_type).or_default().members.insert(&query.key);
        }
        for list in self.property_lists() {
            for word in list.words.iter().filter(|word| self.is_specific(word)) {
                let draft = drafts.entry(word).or_default();
                draft.is_bits = false;
                for property in &list.keys {
                    draft.members.insert(&property.key);
                    draft.members.extend(property.end.as_deref());
                }
            }
        }
    }

    fn group_by_overlay<'a>(&'a self, drafts: &mut Drafts<'a>) {
        let matching = |patterns: &'a [String]| {
            patterns.iter().flat_map(|pattern| self.constants_matching(pattern))
        };
        let entries =
            || self.overlay.groups.iter().map(|(name, entry)| (name.as_str(), &entry.value));
        for (name, GroupEntry { members, bits, .. }) in entries() {
            let draft = drafts.entry(name).or_default();
            draft.is_bits = bits.unwrap_or(draft.is_bits);
            draft.members.extend(matching(members));
        }
        // `includes` sees each group as it was before any was included, so the order of the entries does not
        // matter.
        let included = entries().map(|(name, group)| {
            let others = group.includes.iter().filter_map(|other| drafts.get(other.as_str()));
            (name, others.flat_map(|other| &other.members).copied().collect())
        });
        for (name, members) in included.collect::<Vec<(&str, Vec<&str>)>>() {
            drafts.entry(name).or_default().members.extend(members);
        }
        for (name, group) in entries() {
            let draft = drafts.entry(name).or_default();
            matching(&group.without).for_each(|member| _ = draft.members.remove(member));
        }
    }

    fn finish<'a>(
        &'a self,
        name: &'a str,
        draft: Draft<'a>,
        ungrouped: &BTreeSet<&str>,
    ) -> Option<Group<'a>> {
        let had_members = !draft.members.is_empty();
        let is_integer = |member: &str| self.integer(member).is_some();
        let mut members: Vec<&str> = draft
            .members
            .into_iter()
            .filter(|member| is_integer(member) && !ungrouped.contains(member))
            .collect();
        members.sort_by_key(|member| self.registry.items[*member].order);
        let type_name = match self.registry.is_type(name) {
            true if members.is_empty() && had_members => return None,
            true => name,
            false => &self.constant(members.first()?)?.type_name,
        };
        Some(Group { name, type_name, is_bits: draft.is_bits, members })
    }
}
