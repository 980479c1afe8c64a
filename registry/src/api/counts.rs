//! Which member of a struct holds the length of an array that another member points to.

use crate::{
    Model,
    c::{Declaration, Member, Primitive, StringResult},
    not_in_registry,
    overlay::CountEntry,
    suggestion,
};
use std::collections::BTreeMap;

impl Model {
    /// The member of the struct `owner` that holds the length of the array at `member`. It counts bytes if that is a
    /// `void *`, and else elements.
    pub fn count_in(&self, owner: &str, member: &str) -> Option<&str> {
        match self.count_entry(owner, member)? {
            CountEntry::Member(count) => Some(count),
            CountEntry::Varies { .. } => None,
        }
    }

    /// A sentence on the length of the array at `member`, if no single member always holds that length.
    pub fn varying_count_in(&self, owner: &str, member: &str) -> Option<&str> {
        match self.count_entry(owner, member)? {
            CountEntry::Member(_) => None,
            CountEntry::Varies { varies } => Some(varies),
        }
    }

    fn count_entry(&self, owner: &str, member: &str) -> Option<&CountEntry> {
        let counts = &self.overlay.counts.get(owner)?.value;
        counts.get(member).filter(|_| self.check_counts(owner, counts).is_ok())
    }

    pub(crate) fn check_counts(
        &self,
        owner: &str,
        counts: &BTreeMap<String, CountEntry>,
    ) -> StringResult<()> {
        let members_of = |name: &str| self.registry.definition(name)?.members();
        let members = members_of(owner).ok_or_else(|| {
            let structs = self.item_names().filter(|name| members_of(name).is_some());
            not_in_registry("struct", owner, structs)
        })?;
        let fields = || members.iter().flat_map(Member::fields);
        let find = |name: &str| -> StringResult<&Declaration> {
            fields().find(|field| field.name == name).ok_or_else(|| {
                let hint = suggestion(name, fields().map(|field| field.name.as_str()));
                format!("`{owner}` has no member `{name}`{hint}")
            })
        };
        counts.iter().try_for_each(|(array, count)| {
            let array = find(array)?;
            let CountEntry::Member(count) = count else { return Ok(()) };
            let count = find(count)?;
            let number = self.registry.primitive_of(&count.ty);
            let is_pointer = self.registry.underlying(&array.ty).pointee().is_some();
            (is_pointer && number.is_some_and(Primitive::is_integer))
                .then_some(())
                .ok_or_else(|| format!("`{array}` is no array that `{count}` can count"))
        })
    }
}
