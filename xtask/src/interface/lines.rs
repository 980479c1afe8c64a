//! Writes the listing's lines for each definition that users can reach.

use super::{
    breaks::ORDER,
    exports::{self, Export},
    modules::{DefinitionKind, Gates, Id, Impl, Target, Tree, gated, is_public},
    spelling::{Names, Speller, external},
};
use quote::{ToTokens, quote};
use std::collections::{BTreeMap, BTreeSet};
use syn::{
    Attribute, Expr, Field, FnArg, Generics, ImplItem, Item, ItemStruct, ItemUnion, Pat, PatType,
    Path, Signature, Token, TraitItem, Type, punctuated::Punctuated,
};

pub fn of(tree: &Tree) -> BTreeSet<String> {
    let (exports, mut public) = (exports::of(tree), BTreeMap::new());
    for Export { path, target, .. } in &exports {
        if let Target::Local(id, _) = target {
            public.entry(*id).or_insert_with(|| path.clone());
        }
    }
    let names = Names { tree, public, hidden: Default::default() };
    let mut listing = Listing { names: &names, lines: BTreeSet::new() };
    for Export { path, target, gates } in &exports {
        match target {
            Target::Local(id, _) if names.of(*id) == *path => listing.definition(*id, gates),
            Target::Local(id, _) => {
                listing.add(path, &format!("use crate::{}", names.of(*id)), gates)
            }
            Target::External(other) => {
                listing.add(path, &format!("use {}", external(other)), gates)
            }
        }
    }
    // Describing a definition may mention private ones, which are described in the next round.
    let mut described = None;
    while described.as_ref() != Some(&*names.hidden.borrow()) {
        let hidden = names.hidden.borrow().clone();
        hidden.iter().for_each(|id| listing.private_definition(*id));
        tree.impls.iter().for_each(|block| listing.implementation(block));
        described = Some(hidden);
    }
    listing.lines
}

/// The lines of a crate's listing while they are being collected.
struct Listing<'a> {
    names: &'a Names<'a>,
    lines: BTreeSet<String>,
}

impl<'a> Listing<'a> {
    fn add(&mut self, path: &str, fact: &str, gates: &Gates) {
        let gates: String = gates.iter().map(|gate| format!(" [{gate}]")).collect();
        self.lines.insert(format!("{path}: {fact}{gates}"));
    }

    /// Adds a line with the parameters' names if two have the same type, since the types alone would not show a swap.
    fn add_order(&mut self, path: &str, speller: &Speller<'_>, parameters: Vec<(String, &Type)>) {
        let types: BTreeSet<String> = parameters.iter().map(|(_, ty)| speller.spell(ty)).collect();
        if types.len() < parameters.len() {
            let names: Vec<String> = parameters.into_iter().map(|(name, _)| name).collect();
            self.add(path, &format!("{ORDER}{}", names.join(", ")), &Gates::new());
        }
    }

    /// Returns a function's signature as the listing writes it, and adds the line on its parameters' order.
    fn function(&mut self, path: &str, speller: &Speller<'_>, signature: &Signature) -> String {
        let Signature { constness, asyncness, safety, abi, generics, inputs, output, .. } =
            signature;
        let (speller, bounds) = (speller.within(generics), &generics.where_clause);
        self.add_order(path, &speller, inputs.iter().filter_map(named_parameter).collect());
        speller.spell(
            &quote!(#constness #asyncness #safety #abi fn #generics (#inputs) #output #bounds),
        )
    }

    fn speller(&self, module: Id) -> Speller<'a> {
        Speller { names: self.names, module, generics: Vec::new() }
    }

    /// A speller for the parts of the definition `id`, which has these `generics`.
    fn speller_inside(&self, id: Id, generics: &Generics) -> Speller<'a> {
        self.speller(self.names.tree.definitions[id].parent).within(generics)
    }

    /// Describes a private item that a public one mentions, if it is a trait or an alias. Others do not matter to
    /// users.
    fn private_definition(&mut self, id: Id) {
        let tree = self.names.tree;
        if let Some(Item::Trait(_) | Item::Type(_)) = tree.item(id) {
            self.definition(id, &tree.definitions[id].gates);
        }
    }

    fn definition(&mut self, id: Id, gates: &Gates) {
        let definition = &self.names.tree.definitions[id];
        let (path, speller) = (&self.names.of(id), self.speller(definition.parent));
        let fact = match &definition.kind {
            DefinitionKind::Module(_) => "mod".to_owned(),
            DefinitionKind::Foreign(abi, signature) => {
                format!("{abi} {}", self.function(path, &speller, signature))
            }
            DefinitionKind::Item(item) => match &**item {
                Item::Const(item) => self.constant(&speller, &item.ty, &item.expr),
                Item::Fn(item) => self.function(path, &speller, &item.sig),
                Item::Static(item) => format!("static {}", speller.spell(&item.ty)),
                Item::Type(item) => {
                    let (generics, ty) = (&item.generics, &item.ty);
                    self.add_order(path, &speller, pointer_parameters(ty));
                    speller.within(generics).spell(&quote!(type #generics = #ty))
                }
                Item::Trait(item) => self.describe_trait(id, item, gates),
                Item::Struct(ItemStruct { attrs, generics, fields, .. }) => {
                    let shape = self.fields(id, attrs, generics, fields.iter(), gates);
                    self.data_type(id, "struct", attrs, generics, gates) + &shape
                }
                Item::Union(ItemUnion { attrs, generics, fields, .. }) => {
                    let shape = self.fields(id, attrs, generics, fields.named.iter(), gates);
                    self.data_type(id, "union", attrs, generics, gates) + &shape
                }
                Item::Enum(item) => {
                    let shape = self.variants(id, item, gates);
                    self.data_type(id, "enum", &item.attrs, &item.generics, gates) + &shape
                }
                // Each rule is a pattern, the two characters of an arrow, a body and a semicolon.
                Item::Macro(item) => {
                    let patterns = item.mac.tokens.clone().into_iter().step_by(5);
                    format!("macro {}", quote!(#(#patterns)*))
                }
                _ => unreachable!("the tree has no other items"),
            },
        };
        self.add(path, &fact, gates);
    }

    /// Describes a constant with its value. A value with private fields is left out, since users cannot depend on it.
    fn constant(&self, speller: &Speller<'_>, ty: &Type, value: &Expr) -> String {
        let has_private_fields = |path: &Path| {
            let id = self.defined(speller.module, path);
            match id.and_then(|id| self.names.tree.item(id)) {
                Some(Item::Struct(item)) => !item.fields.iter().all(|field| is_public(&field.vis)),
                _ => false,
            }
        };
        match value {
            Expr::Struct(value) if has_private_fields(&value.path) => {
                speller.spell(&quote!(const #ty))
            }
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
                format!("{} = {}", speller.spell(&quote!(const #ty)), number.base10_digits())
            }
            _ => speller.spell(&quote!(const #ty = #value)),
        }
    }

    /// The definition that a path names, after following aliases that have no parameters.
    fn defined(&self, module: Id, path: &Path) -> Option<Id> {
        let path: Vec<String> = path.segments.iter().map(|step| step.ident.to_string()).collect();
        let Target::Local(id, _) = self.names.tree.resolve(module, &path).pop()? else {
            return None;
        };
        match self.names.alias_target(id) {
            Some(Type::Path(target)) => {
                self.defined(self.names.tree.definitions[id].parent, &target.path)
            }
            _ => Some(id),
        }
    }

    /// Returns the head of a struct, a union or an enum, and adds an `impl` line for each trait that it derives.
    fn data_type(
        &mut self,
        id: Id,
        keyword: &str,
        attributes: &[Attribute],
        generics: &Generics,
        gates: &Gates,
    ) -> String {
        let (path, speller) = (self.names.of(id), self.speller_inside(id, generics));
        let name = quote::format_ident!("{}", self.names.tree.definitions[id].name);
        let named =
            |name| attributes.iter().filter(move |attribute| attribute.path().is_ident(name));
        let lists = named("derive")
            .flat_map(|list| list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated));
        for derived in lists.flatten() {
            let params = generics.params.iter().map(|param| match param {
                syn::GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => {
                    let bounds = bounds.iter();
                    quote!(#ident: #(#bounds +)* #derived)
                }
                other => other.to_token_stream(),
            });
            let params = (!generics.params.is_empty()).then(|| quote!(<#(#params),*>));
            let arguments = generics.split_for_impl().1;
            let fact = speller.spell(&quote!(impl #params #derived for #name #arguments));
            self.add(&path, &fact, gates);
        }
        // A type that may gain members has no layout to rely on.
        let layout: String = named("repr")
            .filter(|_| is_exhaustive(attributes))
            .map(|repr| format!("{} ", speller.spell(&repr.meta)))
            .collect();
        let bounds = &generics.where_clause;
        format!("{layout}{keyword}{}", speller.spell(&quote!(#generics #bounds)))
    }

    /// Adds a line for each public field. Returns the list of all fields if users can build the type, since a new field
    /// would then break them.
    fn fields<'f>(
        &mut self,
        id: Id,
        attributes: &[Attribute],
        generics: &Generics,
        fields: impl Iterator<Item = &'f Field>,
        gates: &Gates,
    ) -> String {
        let speller = self.speller_inside(id, generics);
        let (mut all, mut is_closed) = (Vec::new(), is_exhaustive(attributes));
        for (position, field) in fields.enumerate() {
            let name = field.ident.as_ref().map_or(position.to_string(), ToString::to_string);
            if is_public(&field.vis) {
                let path = format!("{}::{name}", self.names.of(id));
                let fact = format!("field {}", speller.spell(&field.ty));
                self.add(&path, &fact, &gated(gates, &field.attrs));
            }
            is_closed &= is_public(&field.vis);
            all.push(name);
        }
        members(is_closed.then_some(&all))
    }

    fn variants(&mut self, id: Id, item: &syn::ItemEnum, gates: &Gates) -> String {
        let speller = self.speller_inside(id, &item.generics);
        for variant in &item.variants {
            let types =
                variant.fields.iter().map(|Field { attrs, ident, colon_token, ty, .. }| {
                    let conditions =
                        attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
                    quote!(#(#conditions)* #ident #colon_token #ty)
                });
            let open = (!is_exhaustive(&variant.attrs)).then(|| quote!(..));
            let value = variant.discriminant.iter().map(|(_, value)| value);
            let fields = match variant.fields {
                syn::Fields::Named(_) => quote!({ #(#types,)* #open }),
                syn::Fields::Unnamed(_) => quote!((#(#types,)* #open)),
                syn::Fields::Unit => quote!(#open #(= #value)*),
            };
            let path = format!("{}::{}", self.names.of(id), variant.ident);
            let fact = speller.spell(&quote!(variant #fields));
            self.add(&path, &fact, &gated(gates, &variant.attrs));
        }
        let names: Vec<String> =
            item.variants.iter().map(|variant| variant.ident.to_string()).collect();
        members(is_exhaustive(&item.attrs).then_some(&names))
    }

    /// Adds a public trait's members. One more without a default would break its implementations.
    fn describe_trait(&mut self, id: Id, item: &syn::ItemTrait, gates: &Gates) -> String {
        let speller = self.speller_inside(id, &item.generics);
        let syn::ItemTrait { unsafety, generics, colon_token, supertraits, .. } = item;
        let bounds = &generics.where_clause;
        let head =
            speller.spell(&quote!(#unsafety trait #generics #colon_token #supertraits #bounds));
        if !self.names.public.contains_key(&id) {
            return head;
        }
        let mut required = Vec::new();
        for member in &item.items {
            let path = |name| format!("{}::{name}", self.names.of(id));
            let (name, attributes, fact, has_default) = match member {
                TraitItem::Fn(syn::TraitItemFn { attrs, sig, default, .. }) => {
                    let fact = self.function(&path(&sig.ident), &speller, sig);
                    (&sig.ident, attrs, fact, default.is_some())
                }
                TraitItem::Const(syn::TraitItemConst { attrs, ident, ty, default, .. }) => {
                    (ident, attrs, speller.spell(&quote!(const #ty)), default.is_some())
                }
                TraitItem::Type(syn::TraitItemType {
                    attrs, ident, colon_token, bounds, ..
                }) => (ident, attrs, speller.spell(&quote!(type #colon_token #bounds)), false),
                _ => continue,
            };
            self.add(&path(name), &fact, &gated(gates, attributes));
            required.extend((!has_default).then(|| name.to_string()));
        }
        head + &members(Some(&required))
    }

    fn implementation(&mut self, Impl { module, gates, block }: &Impl) {
        let speller = self.speller(*module).within(&block.generics);
        let own_type = match &*block.self_ty {
            Type::Path(ty) if !speller.generics.iter().any(|name| ty.path.is_ident(name)) => {
                self.defined(*module, &ty.path)
            }
            _ => None,
        };
        let own_trait = block.trait_.as_ref().and_then(|(path, _)| self.defined(*module, path));
        let is_public_id = |id: &Id| self.names.public.contains_key(id);
        let is_reached = |id: &Id| is_public_id(id) || self.names.hidden.borrow().contains(id);
        if !own_type.iter().all(is_public_id) || !own_trait.iter().all(is_reached) {
            return;
        }
        let (generics, ty, bounds) =
            (&block.generics, &block.self_ty, &block.generics.where_clause);
        let implemented = block.trait_.iter().map(|(path, _)| path);
        let head = speller.spell(&quote!(impl #generics #(#implemented for)* #ty #bounds));
        let path = match own_type.or(own_trait) {
            Some(subject) => self.names.of(subject),
            None if head.contains("(private)") => return,
            None => "(other types)".to_owned(),
        };
        if block.trait_.is_some() {
            self.add(&path, &head, gates);
        }
        // Where the path says it all, the head of the block is left out.
        let within = if head == format!("impl crate::{path}") {
            String::new()
        } else {
            format!(" in {head}")
        };
        for member in &block.items {
            let (name, attributes, fact) = match member {
                ImplItem::Fn(item) if is_public(&item.vis) => {
                    let name = &item.sig.ident;
                    let fact = self.function(&format!("{path}::{name}"), &speller, &item.sig);
                    (name, &item.attrs, fact)
                }
                ImplItem::Const(item) if is_public(&item.vis) => {
                    (&item.ident, &item.attrs, self.constant(&speller, &item.ty, &item.expr))
                }
                ImplItem::Type(item) => {
                    (&item.ident, &item.attrs, format!("type = {}", speller.spell(&item.ty)))
                }
                _ => continue,
            };
            self.add(&format!("{path}::{name}"), &(fact + &within), &gated(gates, attributes));
        }
    }
}

fn named_parameter(input: &FnArg) -> Option<(String, &Type)> {
    let FnArg::Typed(PatType { pat, ty, .. }) = input else { return None };
    match &**pat {
        Pat::Ident(name) => Some((name.ident.to_string(), ty)),
        _ => Some(("_".to_owned(), ty)),
    }
}

/// The parameters of a function pointer's type.
fn pointer_parameters(ty: &Type) -> Vec<(String, &Type)> {
    let Type::FnPtr(pointer) = ty else { return Vec::new() };
    let inputs = pointer.inputs.iter();
    inputs
        .map(|input| {
            (input.name.as_ref().map_or("_".into(), |(name, _)| name.to_string()), &input.ty)
        })
        .collect()
}

fn is_exhaustive(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| attribute.path().is_ident("non_exhaustive"))
}

/// A list of members in braces, or `{..}` if more may be added.
fn members(names: Option<&[String]>) -> String {
    format!(" {{{}}}", names.map_or("..".to_owned(), |names| names.join(", ")))
}
