//! Writes source code so that two spellings of one interface give one text: paths are resolved,
//! plain aliases replaced by what they stand for, and the names of parameters left out.

use super::modules::{Id, Target, Tree};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};
use syn::{Item, Type};

/// The words and symbols that are written with a space before and after them.
const SPACED: [&str; 8] = ["->", "=", "+", "|", "for", "where", "as", "{"];

/// The names that definitions have in a listing.
pub struct Names<'a> {
    pub tree: &'a Tree,
    pub public: BTreeMap<Id, String>,
    /// Definitions that users cannot name, but that have been mentioned: sealed traits, mostly.
    pub hidden: RefCell<BTreeSet<Id>>,
}

/// Writes code in the listing's normal form. It knows the module and the generic parameters in which paths are
/// resolved.
#[derive(Clone)]
pub struct Speller<'a> {
    pub names: &'a Names<'a>,
    pub module: Id,
    /// Generic parameters, which hide items of their names.
    pub generics: Vec<String>,
}

impl Names<'_> {
    pub fn of(&self, id: Id) -> String {
        self.public.get(&id).cloned().unwrap_or_else(|| {
            self.hidden.borrow_mut().insert(id);
            format!("(private)::{}", self.tree.definitions[id].name)
        })
    }

    /// The type behind an alias that has no parameters. An alias of a function pointer is not followed, since it is too
    /// long to repeat.
    pub fn alias_target(&self, id: Id) -> Option<&Type> {
        let Item::Type(alias) = self.tree.item(id)? else { return None };
        let is_plain = alias.generics.params.is_empty() && !matches!(*alias.ty, Type::FnPtr(_));
        is_plain.then_some(&*alias.ty)
    }
}

impl Speller<'_> {
    pub fn within(&self, generics: &syn::Generics) -> Self {
        let types = generics.type_params().map(|param| param.ident.to_string());
        let consts = generics.const_params().map(|param| param.ident.to_string());
        Self { generics: types.chain(consts).chain(self.generics.clone()).collect(), ..*self }
    }

    pub fn spell(&self, code: &dyn ToTokens) -> String {
        let mut words = Vec::new();
        self.add_words(code.to_token_stream(), Delimiter::None, &mut words);
        join(&words)
    }

    fn add_words(&self, code: TokenStream, around: Delimiter, words: &mut Vec<String>) {
        let tokens = pieces(code);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after.first()) {
                (Piece::Path(_), Some(Piece::Symbol(colon)))
                    if colon == ":" && around == Delimiter::Parenthesis =>
                {
                    words.pop_if(|word| word == "mut");
                    rest = &after[1..];
                }
                // A field's name.
                (Piece::Path(path), Some(Piece::Symbol(colon)))
                    if colon == ":" && path.len() == 1 =>
                {
                    words.push(path[0].clone())
                }
                // An associated type, as in `Iterator<Item = u8>`.
                (Piece::Path(path), Some(Piece::Symbol(sign)))
                    if sign == "="
                        && words.last().is_some_and(|word| word == "<" || word == ",") =>
                {
                    words.push(path.join("::"))
                }
                (Piece::Path(path), _) if path[0] == "self" && path.len() == 1 => {
                    if !words.iter().rev().take(3).any(|word| word == "&") {
                        words.pop_if(|word| word == "mut");
                    }
                    words.push(path[0].clone());
                }
                (Piece::Path(path), _) => words.push(self.path(path)),
                (Piece::Symbol(comma), None) if comma == "," => {}
                (Piece::Symbol(comma), Some(Piece::Symbol(end))) if comma == "," && end == ">" => {}
                (Piece::Symbol(symbol), _) => words.push(symbol.clone()),
                (Piece::Group(delimiter, inner), _) => {
                    let [open, close] = match delimiter {
                        Delimiter::Brace => ["{", "}"],
                        Delimiter::Bracket => ["[", "]"],
                        Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
                    };
                    words.push(open.into());
                    self.add_words(inner.clone(), *delimiter, words);
                    words.push(close.into());
                }
            }
        }
    }

    fn path(&self, path: &[String]) -> String {
        let tree = self.names.tree;
        if self.generics.contains(&path[0]) {
            return path.join("::");
        }
        let is_item = |target: &Target| match target {
            Target::Local(id, _) => tree.scope(*id).is_none(),
            Target::External(_) => true,
        };
        match tree.resolve(self.module, path).into_iter().find(is_item) {
            Some(Target::Local(id, rest)) => {
                let name = match self.names.alias_target(id) {
                    Some(target) => {
                        let (module, generics) = (tree.definitions[id].parent, Vec::new());
                        Self { module, generics, ..*self }.spell(target)
                    }
                    None => format!("crate::{}", self.names.of(id)),
                };
                [&[name], &rest[..]].concat().join("::")
            }
            Some(Target::External(path)) => external(&path),
            None => path.join("::"),
        }
    }
}

/// A path into another crate, as the listing writes it. Those of the standard library are cut to the item's name, since
/// it has several paths to one item.
pub fn external(path: &[String]) -> String {
    let shown = match &path.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["core" | "alloc" | "std", .., module, "Error" | "Result"] if *module != "result" => 2,
        ["core" | "alloc" | "std", ..] => 1,
        _ => path.len(),
    };
    path[path.len() - shown..].join("::")
}

/// A token, or a whole path as one unit.
enum Piece {
    Path(Vec<String>),
    /// Punctuation, a literal or a lifetime.
    Symbol(String),
    Group(Delimiter, TokenStream),
}

fn pieces(code: TokenStream) -> Vec<Piece> {
    let (mut pieces, mut is_joined) = (Vec::new(), false);
    for token in code {
        let text = if let TokenTree::Group(_) = token { String::new() } else { token.to_string() };
        let was_joined = is_joined;
        is_joined = matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint);
        match (token, &mut pieces[..]) {
            (TokenTree::Group(group), _) => {
                pieces.push(Piece::Group(group.delimiter(), group.stream()))
            }
            (_, [.., Piece::Symbol(start)])
                if was_joined
                    && matches!((&**start, &*text), ("'", _) | (":", ":") | ("-", ">")) =>
            {
                *start += &text
            }
            (TokenTree::Ident(_), [.., Piece::Path(path), Piece::Symbol(colons)])
                if colons == "::" =>
            {
                path.push(text);
                pieces.pop();
            }
            (TokenTree::Ident(_), _) => pieces.push(Piece::Path(vec![text])),
            _ => pieces.push(Piece::Symbol(text)),
        }
    }
    pieces
}

fn join(words: &[String]) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || "_\"'".contains(c);
    let (mut text, mut before) = (String::new(), "");
    for word in words {
        let is_spaced = [",", ":", ";", "mut", "const"].contains(&before)
            || word == "}"
            || [before, word].iter().any(|word| SPACED.contains(word))
            || (before.ends_with(|c| is_in_word(c) || c == '>') && word.starts_with(is_in_word))
            || (before.ends_with(is_in_word) && word.starts_with(['*', '&']));
        if is_spaced && !text.is_empty() {
            text.push(' ');
        }
        text += word;
        before = word;
    }
    text
}
