//! Finds the constants of a source that can be Rust constants: those that no build option and no device can change.

use super::{
    declared::{Constant, MacroDefault, Number, Scalar},
    flatten::FlatSource,
    lexer::{self, Definition, Token},
    types::{self, ADDRESS_SIZED},
};
use clang::{Entity, EntityKind, EvaluationResult, Type, TypeKind, source::SourceLocation};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The file name that a `#line` gives to the probes: the variables that we add so that clang evaluates each macro.
pub const PROBE_FILE: &str = "clbind-constants";
const PROBE: &str = "clbind_constant_";

/// Works out which macros and constants of a source are fixed, by following which names depend on which.
pub struct Constants<'t> {
    flat: &'t FlatSource,
    tokens: &'t [Token<'t>],
    /// The macros that may be numbers.
    candidates: Vec<&'t Definition<'t>>,
    /// The names that an option or a device can change.
    varying: HashSet<String>,
    /// For each word, the names whose definitions have it.
    users: HashMap<String, Vec<String>>,
}

/// Whether the meaning of `word` differs between devices, as that of a predefined macro or of `size_t` does.
fn depends_on_device(word: &str) -> bool {
    let is_predefined = word.starts_with("__") && word.contains(char::is_uppercase);
    is_predefined
        || ["CLK_", "FP_", "cl_", "__opencl_c_"].iter().any(|prefix| word.starts_with(prefix))
        || ADDRESS_SIZED.iter().any(|(name, _)| *name == word)
}

/// Whether `tokens` are balanced and hold no statement, so that a probe with them cannot break the probes after it.
fn is_expression(tokens: &[Token<'_>]) -> bool {
    let mut depth = 0;
    let fits = |token: &Token<'_>| {
        depth += i32::from(["(", "["].contains(&token.text))
            - i32::from([")", "]"].contains(&token.text));
        depth >= 0
            && ![";", "{", "}", "_Pragma"].contains(&token.text)
            && (depth > 0 || token.text != ",")
    };
    tokens.iter().all(fits) && depth == 0
}

impl<'t> Constants<'t> {
    /// `tokens` and `definitions` are those of `flat`.
    pub fn new(
        flat: &'t FlatSource,
        tokens: &'t [Token<'t>],
        definitions: &'t [Definition<'t>],
        defaults: &[MacroDefault],
    ) -> Self {
        let guards = flat.files.iter().filter_map(|file| Some(file.guard.as_ref()?.name.clone()));
        let undefined = lexer::lines(tokens).filter_map(|line| match lexer::directive(line)? {
            ("undef", [name, ..]) => Some(name.text.to_owned()),
            _ => None,
        });
        let varying =
            defaults.iter().map(|it| it.name.clone()).chain(guards).chain(undefined).collect();
        let mut constants =
            Self { flat, tokens, candidates: Vec::new(), varying, users: HashMap::new() };
        let mut by_name: HashMap<&str, Vec<&Definition<'_>>> = HashMap::new();
        definitions.iter().for_each(|it| by_name.entry(it.name.text).or_default().push(it));
        for definition in definitions {
            let Some(all) = by_name.remove(definition.name.text) else { continue };
            let (name, words) = (definition.name.text, lexer::texts(definition.rest));
            // A name that `##` makes is not known here.
            let is_fixed = all.iter().all(|other| lexer::texts(other.rest) == words)
                && all.iter().any(|it| !constants.is_conditional(it.name.offset, it.name.end()))
                && !words.contains(&"#")
                && is_expression(definition.rest)
                && !name.starts_with("CLBIND_");
            constants.note(name, is_fixed, definition.rest);
            if !definition.has_parameters && !words.is_empty() {
                constants.candidates.push(definition);
            }
        }
        constants.spread();
        let varying = &constants.varying;
        constants.candidates.retain(|definition| !varying.contains(definition.name.text));
        constants
    }

    fn is_conditional(&self, start: usize, end: usize) -> bool {
        self.flat.conditional.iter().any(|range| range.start < end && start < range.end)
    }

    /// Records the words that the definition of `name` uses, and whether the name can vary.
    fn note(&mut self, name: &str, is_fixed: bool, definition: &[Token<'t>]) {
        let mut words = definition.iter().filter(|token| token.is_word());
        for word in words.clone() {
            self.users.entry(word.text.to_owned()).or_default().push(name.to_owned());
        }
        if !is_fixed || words.any(|word| depends_on_device(word.text)) {
            self.varying.insert(name.to_owned());
        }
    }

    /// Marks each name as varying whose definition uses one that varies.
    fn spread(&mut self) {
        let mut pending = Vec::from_iter(self.varying.iter().cloned());
        while let Some(name) = pending.pop() {
            let users = self.users.remove(&name).into_iter().flatten();
            pending.extend(users.filter(|user| self.varying.insert(user.clone())));
        }
    }

    /// A variable for each macro that may be a number, one to a line, for clang to evaluate behind the source.
    pub fn probes(&self) -> String {
        let probe = |(number, definition): (usize, &&Definition<'_>)| {
            let name = definition.name.text;
            format!("__constant __typeof__(((void)0, {name})) {PROBE}{number} = {name};\n")
        };
        let probes = String::from_iter(self.candidates.iter().enumerate().map(probe));
        format!("#line 1 \"{PROBE_FILE}\"\n{probes}")
    }

    /// Returns the fixed constants with their values. `declarations` are those of the flat text, which starts at
    /// `start` in their file, and of the probes. `failed` has the lines of the probes with an error. A name in `macros`
    /// hides a variable.
    pub fn read(
        mut self,
        (declarations, start): (&[Entity<'_>], usize),
        failed: &[usize],
        macros: &BTreeSet<String>,
    ) -> Vec<Constant> {
        let (mut of_macros, mut others) = (Vec::new(), Vec::new());
        for declaration in declarations {
            let name = declaration.get_name().unwrap_or_default();
            if let Some(number) = name.strip_prefix(PROBE).and_then(|it| it.parse::<usize>().ok()) {
                let definition =
                    self.candidates.get(number).filter(|_| !failed.contains(&(number + 1)));
                of_macros.extend(definition.and_then(|it| self.of_macro(it, declaration)));
            } else if declaration.get_kind() != EntityKind::FunctionDecl {
                self.note_declaration(declaration, start);
                let constants = of_declaration(declaration).into_iter();
                others.extend(constants.filter(|it| !macros.contains(&it.name)));
            }
        }
        self.spread();
        let mut names = HashSet::new();
        of_macros.extend(others);
        of_macros.retain(|it| !self.varying.contains(&it.name) && names.insert(it.name.clone()));
        of_macros
    }

    fn of_macro(&self, definition: &Definition<'_>, probe: &Entity<'_>) -> Option<Constant> {
        let text = &self.flat.text[definition.name.offset..definition.rest.last()?.end()];
        Some(Constant {
            name: definition.name.text.to_owned(),
            comment: Some(format!("#define {}", text.replace("\\\n", ""))),
            value: number(probe.get_type()?, probe.evaluate()?)?,
        })
    }

    fn note_declaration(&mut self, declaration: &Entity<'_>, start: usize) {
        let Some(range) = declaration.get_range() else { return };
        let offset = |place: SourceLocation<'_>| {
            (place.get_expansion_location().offset as usize).saturating_sub(start)
        };
        let [first, end] = [range.get_start(), range.get_end()].map(offset);
        let tokens = self.tokens;
        let [from, to] =
            [first, end + 1].map(|offset| tokens.partition_point(|it| it.offset < offset));
        // If it ends in a macro, it has that one's arguments too.
        let own = &tokens[from.min(to)..to + lexer::parenthesized(&tokens[to..])];
        let is_fixed = !self.is_conditional(first, end + 1);
        let names = enumerators(declaration).into_iter().chain([*declaration]);
        // The words are noted once for all these names, under one that no source has.
        let whole = format!("{first} {end}");
        self.note(&whole, is_fixed, own);
        self.users.entry(whole).or_default().extend(names.filter_map(|named| named.get_name()));
    }
}

fn enumerators<'u>(declaration: &Entity<'u>) -> Vec<Entity<'u>> {
    let is_enum = declaration.get_kind() == EntityKind::EnumDecl;
    if is_enum { declaration.get_children() } else { Vec::new() }
}

/// A variable that is constant, or the constants of an enumeration that has no name and so no Rust type.
fn of_declaration(declaration: &Entity<'_>) -> Vec<Constant> {
    let constant = |entity: &Entity<'_>, value| {
        let value = number(entity.get_type()?, value)?;
        Some(Constant { name: entity.get_name()?, comment: entity.get_comment(), value })
    };
    let is_constant = |ty: Type<'_>| {
        ty.is_const_qualified() || ty.get_display_name().split(' ').any(|word| word == "__constant")
    };
    match declaration.get_kind() {
        EntityKind::VarDecl => {
            let ty = declaration.get_type().map(|ty| ty.get_canonical_type());
            let is_number = ty.is_some_and(|ty| is_constant(ty) && types::scalar(ty).is_some());
            let value = if is_number { declaration.evaluate() } else { None };
            Vec::from_iter(value.and_then(|value| constant(declaration, value)))
        }
        EntityKind::EnumDecl if types::spelling(*declaration).is_none() => {
            let value = |entity: &Entity<'_>| {
                Some(EvaluationResult::SignedInteger(entity.get_enum_constant_value()?.0))
            };
            enumerators(declaration).iter().filter_map(|it| constant(it, value(it)?)).collect()
        }
        _ => Vec::new(),
    }
}

fn number(ty: Type<'_>, value: EvaluationResult) -> Option<Number> {
    let ty = ty.get_canonical_type();
    let scalar = match ty.get_kind() {
        TypeKind::Bool => Scalar::UChar,
        TypeKind::Enum => types::scalar(ty.get_declaration()?.get_enum_underlying_type()?)?,
        _ => types::scalar(ty)?,
    };
    let unused_bits = 64 - 8 * scalar.size();
    match (scalar, value) {
        (Scalar::Float, EvaluationResult::Float(value)) if value.is_finite() => {
            Some(Number::Float(value as f32))
        }
        (Scalar::Double, EvaluationResult::Float(value)) if value.is_finite() => {
            Some(Number::Double(value))
        }
        (_, EvaluationResult::UnsignedInteger(value)) => {
            Some(Number::Integer(scalar, value.into()))
        }
        (Scalar::UInt | Scalar::ULong, EvaluationResult::SignedInteger(value)) => {
            Some(Number::Integer(scalar, (value as u64 & u64::MAX >> unused_bits).into()))
        }
        (_, EvaluationResult::SignedInteger(value)) => Some(Number::Integer(scalar, value.into())),
        _ => None,
    }
}
