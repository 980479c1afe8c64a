//! Reads a crate's source into a tree of modules, and resolves paths in it as the compiler would.

use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use syn::{Attribute, ForeignItem, Item, ItemImpl, Signature, UseTree, Visibility};

/// A result with any error, for a task to print.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// A function that gives a file's text by its path in the crate.
pub type Read<'a> = &'a dyn Fn(&str) -> Option<String>;
/// The `cfg` conditions that must all hold.
pub type Gates = BTreeSet<String>;
/// A position in [`Tree::definitions`]. The crate's root is the first.
pub type Id = usize;

/// All modules, items and `impl` blocks of a crate.
pub struct Tree {
    pub definitions: Vec<Definition>,
    pub impls: Vec<Impl>,
}

/// A module or an item, with the module that it is in.
pub struct Definition {
    pub name: String,
    pub parent: Id,
    pub gates: Gates,
    pub is_public: bool,
    pub kind: DefinitionKind,
}

/// What a definition is, with its contents.
pub enum DefinitionKind {
    Module(Scope),
    Item(Box<Item>),
    /// A linked function, with its `extern "..."`.
    Foreign(String, Box<Signature>),
}

/// An `impl` block, with its module and its `cfg` conditions.
pub struct Impl {
    pub module: Id,
    pub gates: Gates,
    pub block: ItemImpl,
}

/// The names that a module defines or imports.
#[derive(Default)]
pub struct Scope {
    defined: BTreeMap<String, Vec<Id>>,
    /// The imports, by the name that each brings into scope. Globs are under [`GLOB`].
    pub imports: BTreeMap<String, Vec<Import>>,
}

const GLOB: &str = "*";

/// One name or glob of a `use` declaration.
pub struct Import {
    pub path: Vec<String>,
    gates: Gates,
    is_public: bool,
}

/// What a path resolves to: a definition in this crate, or a path into another.
#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    /// A definition, and any further segments of the path, such as a variant's name.
    Local(Id, Vec<String>),
    External(Vec<String>),
}

pub fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// The conditions of `outer`, and those of the `cfg` attributes among `attributes`.
pub fn gated(outer: &Gates, attributes: &[Attribute]) -> Gates {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let own = lists.filter(|list| list.path.is_ident("cfg")).map(|list| list.tokens.to_string());
    own.chain(outer.iter().cloned()).collect()
}

impl Tree {
    pub fn read(read: Read<'_>) -> Result<Self> {
        let mut tree = Self { definitions: Vec::new(), impls: Vec::new() };
        let (attributes, items) = parse(read, &["src/lib.rs".into()])?;
        let (name, gates) = (String::new(), gated(&Gates::new(), &attributes));
        let kind = DefinitionKind::Module(Scope::default());
        tree.definitions.push(Definition { name, parent: 0, gates, is_public: true, kind });
        tree.add_items(0, items, "src", read)?;
        Ok(tree)
    }

    fn scope_mut(&mut self, module: Id) -> &mut Scope {
        match &mut self.definitions[module].kind {
            DefinitionKind::Module(scope) => scope,
            _ => unreachable!("only modules have items"),
        }
    }

    fn define(&mut self, definition: Definition) -> Id {
        let (id, name) = (self.definitions.len(), definition.name.clone());
        self.scope_mut(definition.parent).defined.entry(name).or_default().push(id);
        self.definitions.push(definition);
        id
    }

    fn add_items(
        &mut self,
        module: Id,
        items: Vec<Item>,
        folder: &str,
        read: Read<'_>,
    ) -> Result<()> {
        let outer = self.definitions[module].gates.clone();
        for item in items {
            let (attributes, visibility, name) = match item {
                Item::Const(ref item) => (&item.attrs, &item.vis, &item.ident),
                Item::Enum(ref item) => (&item.attrs, &item.vis, &item.ident),
                Item::Fn(ref item) => (&item.attrs, &item.vis, &item.sig.ident),
                Item::Static(ref item) => (&item.attrs, &item.vis, &item.ident),
                Item::Struct(ref item) => (&item.attrs, &item.vis, &item.ident),
                Item::Trait(ref item) => (&item.attrs, &item.vis, &item.ident),
                Item::Type(ref item) => (&item.attrs, &item.vis, &item.ident),
                Item::Union(ref item) => (&item.attrs, &item.vis, &item.ident),
                other => {
                    self.add_structure(module, other, folder, read)?;
                    continue;
                }
            };
            let (name, gates) = (name.to_string(), gated(&outer, attributes));
            let (is_public, kind) = (is_public(visibility), DefinitionKind::Item(item.into()));
            self.define(Definition { name, parent: module, gates, is_public, kind });
        }
        Ok(())
    }

    /// Adds an item that is no plain definition: a module, a `use`, an `impl`, an `extern` block or a macro.
    fn add_structure(
        &mut self,
        module: Id,
        item: Item,
        folder: &str,
        read: Read<'_>,
    ) -> Result<()> {
        let outer = self.definitions[module].gates.clone();
        match item {
            Item::Impl(block) => {
                self.impls.push(Impl { module, gates: gated(&outer, &block.attrs), block })
            }
            Item::Use(item) => {
                let gates = gated(&outer, &item.attrs);
                for (name, path) in flattened(&item.tree, Vec::new()) {
                    let import =
                        Import { path, gates: gates.clone(), is_public: is_public(&item.vis) };
                    self.scope_mut(module).imports.entry(name).or_default().push(import);
                }
            }
            Item::ForeignMod(block) => {
                for item in block.items {
                    let ForeignItem::Fn(function) = item else { return Err(unreadable(&item)) };
                    let gates = gated(&gated(&outer, &block.attrs), &function.attrs);
                    let (name, is_public) =
                        (function.sig.ident.to_string(), is_public(&function.vis));
                    let abi = block.abi.to_token_stream().to_string();
                    let kind = DefinitionKind::Foreign(abi, function.sig.into());
                    self.define(Definition { name, parent: module, gates, is_public, kind });
                }
            }
            Item::Mod(item) => {
                let (name, folder) = (item.ident.to_string(), format!("{folder}/{}", item.ident));
                let (inner, items) = match item.content {
                    Some((_, items)) => (Vec::new(), items),
                    None => parse(read, &[format!("{folder}.rs"), format!("{folder}/mod.rs")])?,
                };
                let gates = gated(&gated(&outer, &item.attrs), &inner);
                let (is_public, kind) =
                    (is_public(&item.vis), DefinitionKind::Module(Scope::default()));
                let id = self.define(Definition { name, parent: module, gates, is_public, kind });
                self.add_items(id, items, &folder, read)?;
            }
            Item::ExternCrate(_) => {}
            // The definition of a private macro. A call of one could hide any item.
            Item::Macro(ref item)
                if item.ident.is_some()
                    && item.attrs.iter().all(|own| own.path().is_ident("doc")) => {}
            // An exported one is at the root, wherever it stands.
            Item::Macro(syn::ItemMacro { ident: Some(ref name), ref attrs, .. })
                if attrs.iter().any(|attribute| attribute.path().is_ident("macro_export")) =>
            {
                let (name, gates) = (format!("{name}!"), gated(&outer, attrs));
                let kind = DefinitionKind::Item(item.into());
                self.define(Definition { name, parent: 0, gates, is_public: true, kind });
            }
            other => return Err(unreadable(&other)),
        }
        Ok(())
    }

    /// What `path` means in `module`. Several things can have one name.
    pub fn resolve(&self, module: Id, path: &[String]) -> Vec<Target> {
        self.resolve_avoiding(module, path, &mut Vec::new())
    }

    /// Resolves `path` without repeating a lookup that is in `open`, since imports may refer to each other in a circle.
    fn resolve_avoiding(
        &self,
        module: Id,
        path: &[String],
        open: &mut Vec<(Id, String)>,
    ) -> Vec<Target> {
        let mut targets = match path[0].as_str() {
            "crate" => vec![Target::Local(0, Vec::new())],
            _ => self.look_up(module, &path[0], open),
        };
        if targets.is_empty() {
            return vec![Target::External(path.to_vec())];
        }
        for segment in &path[1..] {
            if let Some(module) = self.module_among(&targets) {
                targets = self.look_up(module, segment, open);
            } else {
                for Target::Local(_, rest) | Target::External(rest) in &mut targets {
                    rest.push(segment.clone());
                }
            }
        }
        targets
    }

    /// The definition's source, unless it is a module or a linked function.
    pub fn item(&self, id: Id) -> Option<&Item> {
        match &self.definitions[id].kind {
            DefinitionKind::Item(item) => Some(item),
            _ => None,
        }
    }

    pub fn scope(&self, id: Id) -> Option<&Scope> {
        match &self.definitions[id].kind {
            DefinitionKind::Module(scope) => Some(scope),
            _ => None,
        }
    }

    fn module_among(&self, targets: &[Target]) -> Option<Id> {
        targets.iter().find_map(|target| match target {
            Target::Local(id, _) => self.scope(*id).map(|_| *id),
            Target::External(_) => None,
        })
    }

    fn look_up(&self, module: Id, name: &str, open: &mut Vec<(Id, String)>) -> Vec<Target> {
        let local = |id| Target::Local(id, Vec::new());
        let scope = match name {
            "self" => return vec![local(module)],
            "super" => return vec![local(self.definitions[module].parent)],
            _ if open.iter().any(|lookup| lookup.0 == module && lookup.1 == name) => {
                return Vec::new();
            }
            _ => self.scope(module).expect("paths are looked up in modules"),
        };
        let depth = open.len();
        open.push((module, name.to_owned()));
        let imports = |name| scope.imports.get(name).into_iter().flatten();
        let mut targets: Vec<Target> =
            scope.defined.get(name).into_iter().flatten().copied().map(local).collect();
        for import in imports(name) {
            targets.extend(self.resolve_avoiding(module, &import.path, open));
        }
        for glob in imports(GLOB) {
            if targets.is_empty()
                && let Some(source) =
                    self.module_among(&self.resolve_avoiding(module, &glob.path, open))
            {
                targets = self.look_up(source, name, open);
            }
        }
        // What was not found is not looked for again, or globs of each other would take for ever.
        if !targets.is_empty() {
            open.truncate(depth);
        }
        targets
    }

    /// The public names of a module, each with its target and the `cfg` conditions of the imports that lead to it.
    pub fn exports(&self, module: Id) -> Vec<(String, Target, Gates)> {
        let Some(scope) = self.scope(module) else { return Vec::new() };
        let mut exports = Vec::new();
        for (name, id) in
            scope.defined.iter().flat_map(|(name, ids)| ids.iter().map(move |id| (name, *id)))
        {
            if self.definitions[id].is_public {
                exports.push((name.clone(), Target::Local(id, Vec::new()), Gates::new()));
            }
        }
        for (name, imports) in &scope.imports {
            for import in imports.iter().filter(|import| import.is_public) {
                let targets = self.resolve(module, &import.path);
                let brought = match self.module_among(&targets) {
                    Some(source) if name == GLOB => self.exports(source),
                    _ => targets.into_iter().map(|to| (name.clone(), to, Gates::new())).collect(),
                };
                exports.extend(
                    brought.into_iter().map(|(name, to, gates)| (name, to, &gates | &import.gates)),
                );
            }
        }
        exports
    }
}

/// The attributes and the items of the first file that exists.
fn parse(read: Read<'_>, candidates: &[String]) -> Result<(Vec<Attribute>, Vec<Item>)> {
    let found = candidates.iter().find_map(|path| Some((path, read(path)?)));
    let (path, text) = found.ok_or_else(|| format!("{} is missing", candidates[0]))?;
    let file = syn::parse_file(&text).map_err(|error| format!("{path}: {error}"))?;
    Ok((file.attrs, file.items))
}

fn unreadable(item: &dyn ToTokens) -> Box<dyn std::error::Error> {
    format!("the interface of `{}` cannot be read from the source", item.to_token_stream()).into()
}

/// Each name that a `use` brings, with its whole path.
fn flattened(tree: &UseTree, mut path: Vec<String>) -> Vec<(String, Vec<String>)> {
    let (source, name) = match tree {
        UseTree::Path(step) => {
            path.push(step.ident.to_string());
            return flattened(&step.tree, path);
        }
        UseTree::Group(group) => {
            return group.items.iter().flat_map(|tree| flattened(tree, path.clone())).collect();
        }
        UseTree::Glob(_) => return vec![(GLOB.to_owned(), path)],
        UseTree::Name(name) => (&name.ident, None),
        UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
    };
    path.extend((source != "self").then(|| source.to_string()));
    vec![(name.unwrap_or_else(|| path[path.len() - 1].clone()), path)]
}
