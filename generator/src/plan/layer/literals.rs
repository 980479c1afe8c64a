//! Writes a value of the registry's `facts` types as a Rust expression, for the copy of those types in the generated
//! crate.
//!
//! A value's `Debug` output is nearly such an expression. It only lacks the enum's name before each variant, which we
//! find by parsing the source of the types.

use crate::plan::types::RustCode;
use clbind_registry::api::{Effects, FACT_SOURCES};
use quote::ToTokens;
use std::{cell::RefCell, collections::HashMap, fmt::Debug};
use syn::{Expr, Fields, Item};

/// The name of the generated constant that supplies the fields which an [`Effects`] expression leaves out.
pub const NO_EFFECTS: &str = "NO_EFFECTS";

/// The way in which a fact is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Notation {
    /// A struct with all its fields, or a list or an option of structs.
    Struct,
    /// A value of the enum of this name, or a list of those.
    Enum(&'static str),
    /// Only the fields of an [`Effects`] that differ from [`NO_EFFECTS`].
    ChangedEffects,
}

/// Turns facts into Rust expressions.
pub struct Literals {
    /// The enum type of each field that has one, by the path of its struct or variant and by the field's name.
    enums: HashMap<(String, String), String>,
    /// The fields of the effects of a command that has none.
    no_effects: Vec<String>,
    /// The expressions so far, by their notation and the fact's `Debug` output.
    /// Most facts come again, and parsing is slow.
    known: RefCell<HashMap<(Notation, String), String>>,
}

impl Literals {
    pub fn new() -> Self {
        let items = FACT_SOURCES
            .iter()
            .flat_map(|(_, text)| syn::parse_file(text).expect("it compiles").items);
        let (mut owners, mut names): (Vec<(String, Fields)>, _) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                Item::Struct(item) => owners.push((item.ident.to_string(), item.fields)),
                Item::Enum(item) => {
                    for variant in item.variants {
                        owners.push((format!("{}::{}", item.ident, variant.ident), variant.fields));
                    }
                    names.push(item.ident.to_string());
                }
                _ => {}
            }
        }
        let mut enums = HashMap::new();
        for (owner, fields) in &owners {
            for field in fields {
                let ty = text(&field.ty);
                if let Some(name) =
                    names.iter().find(|name| ty.split(' ').any(|word| word == *name))
                {
                    enums.insert((owner.clone(), text(&field.ident)), name.clone());
                }
            }
        }
        let mut literals = Self { enums, no_effects: Vec::new(), known: RefCell::default() };
        literals.no_effects =
            literals.fields("Effects", &parsed(&format!("{:?}", Effects::default())));
        literals
    }

    /// The expression for a struct, or for a list or an option of structs.
    pub fn of(&self, fact: &impl Debug) -> RustCode {
        self.remembered(Notation::Struct, fact)
    }

    /// The expression for a value of the enum `name`, or for a list of those.
    pub fn of_enum(&self, name: &'static str, fact: &impl Debug) -> RustCode {
        self.remembered(Notation::Enum(name), fact)
    }

    pub fn of_effects(&self, effects: &Effects<'_>) -> RustCode {
        self.remembered(Notation::ChangedEffects, effects)
    }

    fn remembered(&self, notation: Notation, fact: &impl Debug) -> RustCode {
        let mut known = self.known.borrow_mut();
        let entry = known.entry((notation, format!("{fact:?}")));
        RustCode(entry.or_insert_with_key(|(_, fact)| self.write(notation, &parsed(fact))).clone())
    }

    fn write(&self, notation: Notation, fact: &Expr) -> String {
        match notation {
            Notation::Struct => self.expression(fact, None),
            Notation::Enum(name) => self.expression(fact, Some(name)),
            Notation::ChangedEffects => {
                let mut fields = self.fields("Effects", fact);
                fields.retain(|field| !self.no_effects.contains(field));
                format!("Effects {{ {} ..{NO_EFFECTS} }}", fields.concat())
            }
        }
    }

    fn expression(&self, expression: &Expr, of_enum: Option<&str>) -> String {
        let path = |name: String| match of_enum {
            Some(of_enum) if name != "None" && name != "Some" => format!("{of_enum}::{name}"),
            _ => name,
        };
        let list = |items: &mut dyn Iterator<Item = &Expr>, of_enum| {
            Vec::from_iter(items.map(|item| self.expression(item, of_enum))).join(", ")
        };
        match expression {
            Expr::Array(array) => format!("&[{}]", list(&mut array.elems.iter(), of_enum)),
            Expr::Path(variant) => path(text(variant)),
            Expr::Call(call) => {
                let inner = of_enum.filter(|_| text(&call.func) == "Some");
                format!("{}({})", path(text(&call.func)), list(&mut call.args.iter(), inner))
            }
            Expr::Struct(literal) => {
                let values = || list(&mut literal.fields.iter().map(|field| &field.expr), None);
                match &*path(text(&literal.path)) {
                    "ParameterId" => format!("at({})", values()),
                    "ConstantId" => format!("constant({})", values()),
                    owner => format!("{owner} {{ {} }}", self.fields(owner, expression).concat()),
                }
            }
            other => text(other),
        }
    }

    /// Each field of a struct's literal, with its comma.
    fn fields(&self, owner: &str, literal: &Expr) -> Vec<String> {
        let Expr::Struct(literal) = literal else { return Vec::new() };
        let field = |field: &syn::FieldValue| {
            let name = text(&field.member);
            let of_enum = self.enums.get(&(owner.to_owned(), name.clone()));
            format!("{name}: {},", self.expression(&field.expr, of_enum.map(String::as_str)))
        };
        literal.fields.iter().map(field).collect()
    }
}

fn parsed(fact: &str) -> Expr {
    syn::parse_str(fact).expect("a fact derives `Debug`")
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}
