//! What ICD loaders know of the commands: the slots of the dispatch table, the symbols that they export, and the
//! queries that lead to a platform.

use crate::{Definition, Model, Query, overlay::Exporters};

impl Model {
    /// The commands in the slots of `cl_icd_dispatch`. An older registry lacks the last of them.
    pub fn dispatch(&self) -> &[String] {
        self.overlay.dispatch.as_ref().map_or(&[], |entry| &entry.value)
    }

    /// The core command and the query that lead from an object of the type `handle` one step towards its platform, such
    /// as from a queue to its device.
    pub(crate) fn parent_query(&self, handle: &str) -> Option<(&str, &Query)> {
        let key = &self.overlay.parents.get(handle)?.value;
        let query = self.queries().iter().find(|query| query.key == *key)?;
        Some((self.query_commands(handle, query).find(|command| self.is_core(command))?, query))
    }

    /// The `clGet*Info` commands that take just an object of the type `handle` and the key of `query`.
    pub(crate) fn query_commands<'a>(
        &'a self,
        handle: &str,
        query: &Query,
    ) -> impl Iterator<Item = &'a str> {
        let takes_them = move |definition: &Definition| match definition {
            Definition::Command(signature) => match &signature.params[..] {
                [object, key, _, _, _] => {
                    [object.ty.name(), key.ty.name()] == [Some(handle), Some(&query.key_type)]
                }
                _ => false,
            },
            _ => false,
        };
        let items = self.registry.items.values();
        items.filter(move |item| takes_them(&item.definition)).map(|item| item.name.as_str())
    }

    /// Which loaders export the command `name`.
    pub fn exporters(&self, name: &str) -> Exporters {
        if self.is_core(name) {
            return Exporters::All;
        }
        self.overlay.exported.get(name).map_or(Exporters::None, |entry| entry.value)
    }
}
