//! The paths that users can write.

use super::modules::{Gates, Id, Target, Tree};

pub struct Export {
    pub path: String,
    pub target: Target,
    pub gates: Gates,
}

/// The first path to a definition is its own, so that a new re-export does not displace it.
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

/// Whether the path is that of the definition, cut at its first private module.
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
