//! The types of handle: the commands that retain and release each, its parent, and the queries that describe its
//! objects.

use crate::{
    Definition, Model,
    c::{StringResult, Type},
    facts::handles::{Handle, InfoQuery},
    not_in_registry,
    overlay::HandleEntry,
};
use std::collections::BTreeSet;

// What the three queries must give.
const COUNT: &str = "uint32_t";
const SIZE: &str = "size_t";
const NAME: &str = "char[]";

impl Model {
    /// Every type of handle, by name.
    pub fn handles(&self) -> Vec<Handle<'_>> {
        let handle = |name| {
            let entry = self.overlay.handles.get(name).map(|entry| &entry.value);
            // An older release may lack a query; that is reported, and the rest still holds.
            let ask = |key: &'_ Option<String>, ty| self.info_query(name, key.as_deref()?, ty).ok();
            let (retain, release) = self.retain_and_release(name).unzip();
            Handle {
                name,
                retain: retain.flatten(),
                release,
                uncounted: entry.and_then(|entry| entry.uncounted.as_deref()),
                parent: entry.and_then(|entry| entry.parent.as_deref()),
                thread_safe: entry.is_some_and(|entry| entry.thread_safe.unwrap_or(true)),
                count_query: entry.and_then(|entry| ask(&entry.count_query, COUNT)),
                size_query: entry.and_then(|entry| ask(&entry.size_query, SIZE)),
                name_query: entry.and_then(|entry| ask(&entry.name_query, NAME)),
                is_stated: entry.is_some(),
            }
        };
        self.handle_names().map(handle).collect()
    }

    /// The types of handle whose references are counted: those that some command releases.
    pub fn counted_handles(&self) -> BTreeSet<&str> {
        self.handle_names().filter(|handle| self.retain_and_release(handle).is_some()).collect()
    }

    pub(crate) fn handle_names(&self) -> impl Iterator<Item = &str> + Clone {
        let items = self.registry.items.values();
        items.filter(|item| item.definition == Definition::Handle).map(|item| item.name.as_str())
    }

    /// The name of `ty` with typedefs resolved, if it is a handle.
    pub fn handle_name<'a>(&'a self, ty: &'a Type) -> Option<&'a str> {
        self.registry.underlying(ty).name().filter(|_| self.is_handle(ty))
    }

    /// The commands that retain and release a `handle`, or `None` if nothing releases it.
    pub(crate) fn retain_and_release(&self, handle: &str) -> Option<(Option<&str>, &str)> {
        let entry = self.overlay.handles.get(handle)?;
        let [retain, release] = [&entry.value.retain, &entry.value.release]
            .map(|name| name.as_deref().filter(|name| self.sole_handle(name) == Some(handle)));
        Some((retain, release?))
    }

    /// Why the entry of `handle` does not fit, if it does not.
    pub(crate) fn check_handle(&self, handle: &str, entry: &HandleEntry) -> StringResult<()> {
        for name in entry.parent.as_deref().into_iter().chain([handle]) {
            if !self.is_handle(&Type::Named(name.to_owned())) {
                return Err(not_in_registry("handle", name, self.handle_names()));
            }
        }
        let commands = match (&entry.retain, &entry.release, &entry.uncounted) {
            (Some(retain), Some(release), None) if retain != release => vec![retain, release],
            (None, Some(release), None) => vec![release],
            (None, None, Some(_)) => vec![],
            _ => return Err("a handle needs either a `release` of its own or `uncounted`".into()),
        };
        for command in commands {
            self.check_command(command)?;
            if self.sole_handle(command) != Some(handle) {
                return Err(format!("`{command}` does not take just a `{handle}`"));
            }
        }
        let queries =
            [(&entry.count_query, COUNT), (&entry.size_query, SIZE), (&entry.name_query, NAME)];
        let mut stated = queries.into_iter().filter_map(|(key, ty)| Some((key.as_deref()?, ty)));
        stated.try_for_each(|(key, ty)| self.info_query(handle, key, ty).map(drop))
    }

    fn info_query(&self, handle: &str, key: &str, result: &str) -> StringResult<InfoQuery<'_>> {
        let query = self.queries().iter().find(|query| query.key == key).ok_or_else(|| {
            not_in_registry("query key", key, self.queries().iter().map(|query| query.key.as_str()))
        })?;
        let fits = self.is_same(&query.result, &self.value_type(result)?);
        let command = self.query_commands(handle, query).next().filter(|_| fits);
        let cause = || format!("`{key}` is no query of a `{handle}` that gives a `{result}`");
        let (command, key) = command.zip(self.constant_id(&query.key)).ok_or_else(cause)?;
        Ok(InfoQuery { command, key })
    }
}
