//! The names that a generated crate offers to its users, read from its sources.

use crate::Result;
use std::collections::BTreeSet;
use syn::{Fields, ForeignItem, ImplItem, Item, Type, UseTree, Visibility};

/// Gives a file's text by its path in the crate.
pub type Read<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Public items, methods and fields by their paths. A module stands for its feature too.
pub fn names(read: Read<'_>) -> Result<BTreeSet<String>> {
    let mut walk = Walk { read, names: BTreeSet::new() };
    walk.file("src/lib.rs", "src", "clbind")?;
    Ok(walk.names)
}

struct Walk<'a> {
    read: Read<'a>,
    names: BTreeSet<String>,
}

impl Walk<'_> {
    fn file(&mut self, path: &str, folder: &str, module: &str) -> Result<()> {
        let broken = |cause: &dyn std::fmt::Display| {
            format!("generated/{path}: {cause}; run `cargo xtask regen` first")
        };
        let text = (self.read)(path).ok_or_else(|| broken(&"missing"))?;
        self.items(&syn::parse_file(&text).map_err(|error| broken(&error))?.items, folder, module)
    }

    fn add(&mut self, visibility: &Visibility, parent: &str, name: &dyn std::fmt::Display) {
        if matches!(visibility, Visibility::Public(_)) {
            self.names.insert(format!("{parent}::{name}"));
        }
    }

    fn items(&mut self, items: &[Item], folder: &str, module: &str) -> Result<()> {
        for item in items {
            match item {
                Item::Const(item) => self.add(&item.vis, module, &item.ident),
                Item::Enum(item) => self.add(&item.vis, module, &item.ident),
                Item::Fn(item) => self.add(&item.vis, module, &item.sig.ident),
                Item::Type(item) => self.add(&item.vis, module, &item.ident),
                Item::Union(item) => self.add(&item.vis, module, &item.ident),
                Item::Use(item) => self.imports(&item.vis, &item.tree, module),
                Item::Struct(item) => {
                    self.add(&item.vis, module, &item.ident);
                    if let Fields::Named(fields) = &item.fields {
                        let parent = format!("{module}::{}", item.ident);
                        fields.named.iter().for_each(|field| {
                            field.ident.iter().for_each(|name| self.add(&field.vis, &parent, name))
                        });
                    }
                }
                Item::ForeignMod(block) => block.items.iter().for_each(|item| {
                    if let ForeignItem::Fn(function) = item {
                        self.add(&function.vis, module, &function.sig.ident);
                    }
                }),
                Item::Impl(block) => self.methods(block, module),
                // The support code is written by hand and does not change with the registry.
                Item::Mod(item) if item.ident != "support" => self.module(item, folder, module)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn methods(&mut self, block: &syn::ItemImpl, module: &str) {
        let Type::Path(ty) = &*block.self_ty else { return };
        let Some(parent) = ty.path.get_ident().map(|name| format!("{module}::{name}")) else {
            return;
        };
        for item in &block.items {
            if let ImplItem::Fn(method) = item {
                self.add(&method.vis, &parent, &method.sig.ident);
            }
        }
    }

    /// A private module's items are seen in its parent.
    fn module(&mut self, item: &syn::ItemMod, folder: &str, parent: &str) -> Result<()> {
        self.add(&item.vis, parent, &item.ident);
        let module = if matches!(item.vis, Visibility::Public(_)) {
            format!("{parent}::{}", item.ident)
        } else {
            parent.to_owned()
        };
        let folder = format!("{folder}/{}", item.ident);
        match &item.content {
            Some((_, items)) => self.items(items, &folder, &module),
            None if (self.read)(&format!("{folder}/mod.rs")).is_some() => {
                self.file(&format!("{folder}/mod.rs"), &folder, &module)
            }
            None => self.file(&format!("{folder}.rs"), &folder, &module),
        }
    }

    fn imports(&mut self, visibility: &Visibility, tree: &UseTree, module: &str) {
        match tree {
            UseTree::Path(path) => self.imports(visibility, &path.tree, module),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.imports(visibility, tree, module))
            }
            UseTree::Name(name) => self.add(visibility, module, &name.ident),
            UseTree::Rename(rename) => self.add(visibility, module, &rename.rename),
            UseTree::Glob(_) => {}
        }
    }
}
