//! Gives each constant its type and its value.

use crate::{
    Constant, Definition, Item, Model,
    c::{Expr, Native, Primitive, Scope, Signature, StringResult, Type, Value},
};

/// The type of the status codes, which the registry lists under headings with the word "error".
const STATUS: &str = "cl_int";

/// The model's constants and types as a C compiler for one pointer width sees them.
struct Target<'a> {
    model: &'a Model,
    pointer_bits: u32,
}

impl Scope for Target<'_> {
    fn pointer_bits(&self) -> u32 {
        self.pointer_bits
    }

    fn constant(&self, name: &str) -> Option<Value> {
        self.model
            .constant(name)
            .map(|constant| constant.natural[usize::from(self.pointer_bits == 64)])
    }

    fn primitive(&self, name: &str) -> Option<Primitive> {
        self.model.registry().primitive(name)
    }
}

impl Model {
    /// The value of an expression where pointers have 64 bits.
    pub fn evaluate(&self, expr: &Expr) -> StringResult<Value> {
        expr.evaluate(&Target { model: self, pointer_bits: 64 })
    }

    /// The type that the overlay gives a macro's parameters and result.
    pub fn macro_type(&self, name: &str) -> Option<&str> {
        self.stated_type(name)
            .filter(|ty| self.registry().primitive(ty).is_some_and(Primitive::is_integer))
    }

    /// Evaluates a constant and chooses its type. `key_type` is the type of the query, property list or enumeration
    /// that the constant is part of.
    pub(crate) fn type_constant(
        &self,
        item: &Item,
        expr: &Expr,
        key_type: Option<&str>,
    ) -> StringResult<Constant> {
        let natural =
            [expr.evaluate(&Target { model: self, pointer_bits: 32 })?, self.evaluate(expr)?];
        let headings =
            || self.requirements(&item.name).map(|(_, requirement)| requirement.heading.as_str());
        let same_as = match expr {
            Expr::Name(other) => self.constant(other).filter(|other| !other.is_untyped),
            _ => None,
        };
        let stated = self.stated_type(&item.name);
        let headed = headings()
            .filter_map(|heading| heading.split([' ', ',']).next())
            .find(|word| self.registry().is_type(word));
        let is_error =
            headed.is_none() && headings().any(|heading| heading.to_lowercase().contains("error"));
        let is_status = stated.map_or(is_error, |ty| ty == "status");
        let candidates = [
            is_status.then_some(STATUS),
            stated,
            headed,
            key_type,
            same_as.map(|other| other.type_name.as_str()),
        ];
        let typed =
            candidates.into_iter().flatten().find_map(|ty| Some((ty, self.fit(natural, ty)?)));
        let is_untyped = typed.is_none() && natural[1].integer().is_some();
        let (type_name, [value_32, value]) = typed.unwrap_or((literal_type(natural), natural));
        let is_status = is_status
            && type_name == STATUS
            && matches!(value, Value::Int { bits: 32, signed: true, .. });
        Ok(Constant {
            type_name: type_name.to_owned(),
            value,
            value_32,
            is_status,
            is_untyped,
            natural,
        })
    }

    fn stated_type(&self, name: &str) -> Option<&str> {
        let constants = &self.overlay.constants;
        let by_prefix = || {
            self.prefixes
                .iter()
                .filter(|pattern| name.starts_with(pattern.trim_end_matches('*')))
                .max_by_key(|pattern| pattern.len())
        };
        constants
            .get(name)
            .or_else(|| constants.get(by_prefix()?))
            .map(|entry| entry.value.as_str())
    }

    /// Converts the values to `ty`, unless that loses bits. A negative `int` may become unsigned, as in C.
    fn fit(&self, natural: [Value; 2], ty: &str) -> Option<[Value; 2]> {
        // A `long` has the same value on every target only if that fits 32 bits.
        if let Some(long @ (Native::Long | Native::UnsignedLong)) =
            self.registry().native(&Type::Named(ty.to_owned()))
        {
            let narrow =
                self.fit(natural, if long == Native::Long { "int32_t" } else { "uint32_t" })?;
            return (narrow.map(Value::integer) == natural.map(Value::integer)).then_some(narrow);
        }
        let primitive = self.registry().primitive(ty)?;
        let convert = |value: Value, pointer_bits| {
            let converted = value.convert(primitive, pointer_bits).ok()?;
            let is_kept = match (value, converted) {
                (Value::Int { value, .. }, Value::Int { value: kept, bits, .. }) => {
                    kept == value || (-(1 << (bits - 1))..0).contains(&value)
                }
                _ => value.integer().is_none() && converted.integer().is_none(),
            };
            is_kept.then_some(converted)
        };
        Some([convert(natural[0], 32)?, convert(natural[1], 64)?])
    }

    /// Checks the array lengths of a definition, which need evaluated constants.
    pub(crate) fn check_expressions(&self, definition: &Definition) -> StringResult<()> {
        match definition {
            Definition::Alias(ty) => self.check_lengths(ty),
            Definition::Command(signature) => self.check_lengths_in(signature),
            _ => definition.fields().try_for_each(|field| self.check_lengths(&field.ty)),
        }
    }

    /// Checks the length of each array in `ty`.
    pub fn check_lengths(&self, ty: &Type) -> StringResult<()> {
        match ty {
            Type::Named(_) => Ok(()),
            Type::Pointer { to, .. } => self.check_lengths(to),
            Type::Array(element, length) => {
                self.array_length(length.as_ref())?;
                self.check_lengths(element)
            }
            Type::Function(signature) => self.check_lengths_in(signature),
        }
    }

    fn check_lengths_in(&self, signature: &Signature) -> StringResult<()> {
        signature.params.iter().try_for_each(|param| self.check_lengths(&param.ty))?;
        self.check_lengths(&signature.result)
    }

    /// The length of an array.
    pub fn array_length(&self, length: Option<&Expr>) -> StringResult<usize> {
        let length = length.ok_or("an array has no length")?;
        match self.evaluate(length)?.integer() {
            Some(elements @ 1..=0xFF_FFFF) => Ok(elements as usize),
            _ => Err(format!("`{length}` is not a usable array length")),
        }
    }
}

fn literal_type(natural: [Value; 2]) -> &'static str {
    match natural {
        [Value::Int { bits: 32, .. }, Value::Int { bits: 64, signed: true, .. }] => "intptr_t",
        [Value::Int { bits: 32, .. }, Value::Int { bits: 64, signed: false, .. }] => "size_t",
        [_, Value::Int { bits: 64, signed: true, .. }] => "int64_t",
        [_, Value::Int { bits: 64, signed: false, .. }] => "uint64_t",
        [_, Value::Int { signed: true, .. }] => "int32_t",
        [_, Value::Int { signed: false, .. }] => "uint32_t",
        [_, Value::Float(_)] => "float",
        [_, Value::Double(_)] => "double",
    }
}
