//! Finds every path by which users can name an item of a crate.

use super::modules::{Gates, Id, Target, Tree};

/// A public path, what it leads to, and the `cfg` conditions on the way.
pub struct Export {
    pub path: String,
    pub target: Target,
    pub gates: Gates,
}

/// All exports. For each definition its defining path comes before any other, so that a new re-export does not change
/// its name in the listing.
pub fn of(tree: &Tree) -> Vec<Export> {
    let mut exports = Vec::new();
    add_exports(tree, 0, "", &Gates::new(), &mut exports);
    exports.sort_by_cached_key(|export| (!is_defining_path(tree, export), export.path.clone()));
    exports
}

fn add_exports(tree: &Tree, module: Id, prefix: &str, outer: &Gates, exports: &mut Vec<Export>) {
    for (name, target, gates) in tree.exports(module) {
        let (path, mut gates) = (format!("{prefix}{name}"), outer | &gates);
        if let Target::Local(id, _) = target {
            gates.extend(tree.definitions[id].gates.clone());
            add_exports(tree, id, &format!("{path}::"), &gates, exports);
        }
        exports.push(Export { path, target, gates });
    }
}

/// Whether the export's path is where the item is defined, once private modules and those inside them are left out.
fn is_defining_path(tree: &Tree, export: &Export) -> bool {
    let Target::Local(id, _) = export.target else { return false };
    let mut path = vec![tree.definitions[id].name.as_str()];
    let mut module = tree.definitions[id].parent;
    while module != 0 {
        let definition = &tree.definitions[module];
        if definition.is_public {
            path.push(&definition.name)
        } else {
            path.truncate(1)
        }
        module = definition.parent;
    }
    export.path.rsplit("::").eq(path)
}
