//! Orders the declarations so that each follows those it is built from, and finds the ones that
//! cannot be built.

use crate::{
    Definition, Diagnostic, Item, Registry,
    c::{Primitive, Signature, StringResult, Type, is_builtin},
    model::MAX_SUGGESTIONS,
    registry::MAX_CHAIN,
    suggestion,
};
use std::collections::{HashMap, HashSet};

/// Returns the usable names in order, and records the rest as defects.
pub(crate) fn check(registry: &mut Registry) -> Vec<String> {
    let mut walk = Walk {
        registry,
        outcomes: HashMap::new(),
        path: Vec::new(),
        order: Vec::new(),
        undeclared: 0,
    };
    for item in registry.items.values() {
        // The outcome is recorded.
        _ = walk.visit(item);
    }
    let Walk { outcomes, order, .. } = walk;
    let defects: Vec<_> = outcomes
        .into_iter()
        .filter_map(|(name, outcome)| Some((name.to_owned(), outcome.err()?)))
        .collect();
    registry.defects.extend(defects);
    order
}

/// A depth-first walk through the references between declarations.
struct Walk<'a> {
    registry: &'a Registry,
    /// The length of each item's longest chain, or its defect.
    outcomes: HashMap<&'a str, Result<usize, Diagnostic>>,
    path: Vec<&'a str>,
    order: Vec<String>,
    /// How many references to undeclared names it has met.
    undeclared: usize,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, item: &'a Item) -> Result<usize, Diagnostic> {
        let name = item.name.as_str();
        if let Some(outcome) = self.outcomes.get(name) {
            return outcome.clone();
        }
        if let Some(start) = self.path.iter().position(|step| *step == name) {
            let cycle = self.path[start..].join(" -> ");
            return Err(item.location.error(format!("circular reference: {cycle} -> {name}")));
        }
        let too_long = || {
            item.location.error(format!(
                "`{name}`: a chain of definitions is longer than the limit of {MAX_CHAIN}"
            ))
        };
        if self.path.len() == MAX_CHAIN {
            return Err(too_long());
        }
        self.path.push(name);
        let outcome = self
            .build(item)
            .and_then(|length| if length > MAX_CHAIN { Err(too_long()) } else { Ok(length) });
        self.path.pop();
        if outcome.is_ok() {
            self.order.push(item.name.clone());
        }
        self.outcomes.insert(name, outcome.clone());
        outcome
    }

    fn build(&mut self, item: &'a Item) -> Result<usize, Diagnostic> {
        if let Some(defect) = self.registry.defects.get(&item.name) {
            return Err(defect.clone());
        }
        let pointed_to = only_pointed_to(self.registry, &item.definition);
        let mut longest = 0;
        for name in item.definition.references() {
            match (self.registry.items.get(name), self.registry.defects.get(name)) {
                (_, Some(defect)) => return Err(defect.clone()),
                (None, None) => {
                    self.undeclared += 1;
                    let known = self.registry.items.keys().map(String::as_str);
                    let hint =
                        (self.undeclared <= MAX_SUGGESTIONS).then(|| suggestion(name, known));
                    return Err(item.location.error(format!(
                        "`{}` refers to `{name}`, which is not declared{}",
                        item.name,
                        hint.unwrap_or_default()
                    )));
                }
                (Some(_), None) if pointed_to.contains(name) => {}
                (Some(part), None) => longest = longest.max(self.visit(part)?),
            }
        }
        self.registry
            .check_shape(&item.definition)
            .map_err(|cause| item.location.error(format!("`{}`: {cause}", item.name)))?;
        Ok(longest + 1)
    }
}

/// The types that a definition only points to. The walk skips them, since a struct may point to itself.
fn only_pointed_to<'a>(registry: &Registry, definition: &'a Definition) -> HashSet<&'a str> {
    let has_members = |name: &&str| {
        registry
            .definition_of(&Type::Named((*name).to_owned()))
            .and_then(Definition::members)
            .is_some()
    };
    if let Definition::Alias(Type::Pointer { .. } | Type::Function(_)) = definition {
        return definition.references().into_iter().filter(has_members).collect();
    }
    let (mut pointed_to, mut held) = (Vec::new(), Vec::new());
    for field in definition.fields() {
        field.ty.references(if field.ty.pointee().is_some() { &mut pointed_to } else { &mut held });
    }
    let held: HashSet<&str> = held.into_iter().collect();
    pointed_to.into_iter().filter(|name| !held.contains(name)).collect()
}

impl Registry {
    /// Refuses a definition that parses but that C would not compile, such as a struct with a `void` member.
    pub fn check_shape(&self, definition: &Definition) -> StringResult<()> {
        match definition {
            Definition::Alias(Type::Function(signature)) => self.check_signature(signature),
            Definition::Alias(ty) => self.check_type(ty),
            Definition::Struct(members) | Definition::Union(members) => {
                if members.is_empty() || members.iter().any(|member| member.fields().is_empty()) {
                    return Err("a struct or a union has no members".into());
                }
                let mut names = HashSet::new();
                definition.fields().try_for_each(|field| match names.insert(&field.name) {
                    true => self.check_sized(&field.ty),
                    false => Err(format!("two members are called `{}`", field.name)),
                })
            }
            Definition::Vector { element, .. } => match self.primitive(element) {
                Some(Primitive::Int { .. } | Primitive::Float | Primitive::Double) => Ok(()),
                _ => Err(format!("`{element}` is not a number of fixed width")),
            },
            Definition::Command(signature) => self.check_signature(signature),
            _ => Ok(()),
        }
    }

    fn check_type(&self, ty: &Type) -> StringResult<()> {
        match ty {
            Type::Named(name) if !is_builtin(name) && !self.is_type(name) => {
                Err(format!("`{name}` is not a type"))
            }
            Type::Named(_) => Ok(()),
            Type::Pointer { to, .. } => match &**to {
                Type::Function(signature) => self.check_signature(signature),
                to => self.check_type(to),
            },
            Type::Array(element, Some(_)) => self.check_sized(element),
            _ => Err(format!("`{ty}` has no size")),
        }
    }

    /// Checks a type that is held by value.
    pub(crate) fn check_sized(&self, ty: &Type) -> StringResult<()> {
        self.check_type(ty)?;
        let underlying = self.underlying(ty);
        let is_opaque = self.definition_of(ty) == Some(&Definition::Opaque);
        match underlying.is_void() || matches!(underlying, Type::Function(_)) || is_opaque {
            true => Err(format!("`{ty}` has no size")),
            false => Ok(()),
        }
    }

    fn check_signature(&self, signature: &Signature) -> StringResult<()> {
        if matches!(self.underlying(&signature.result), Type::Array(..)) {
            return Err("a function cannot return an array".into());
        }
        if !signature.result.is_void() {
            self.check_sized(&signature.result)?;
        }
        signature.params.iter().try_for_each(|param| self.check_sized(&param.ty))
    }
}
