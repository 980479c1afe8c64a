//! Refuses types that are too large for a 32-bit target, and enumerations on whose size compilers differ.

use crate::{
    Definition, Model,
    c::{StringResult, Type},
};
use std::collections::HashMap;

/// Half of what a 32-bit target can address, less room for padding.
const MAX_BYTES: u64 = 1 << 30;
/// No vector is larger, or aligned to more.
const LARGEST_VECTOR: u64 = 128;

/// An upper bound on the size in bytes of each type that has been added.
#[derive(Default)]
pub(crate) struct Sizes(HashMap<String, u64>);

impl Sizes {
    /// Notes the size of a type, and refuses one that is too large. The types that it holds by value must have been
    /// added.
    pub fn add(&mut self, model: &Model, name: &str, definition: &Definition) -> StringResult<()> {
        let size = match definition {
            Definition::Alias(ty) => self.of(model, ty),
            Definition::Vector { .. } => LARGEST_VECTOR,
            Definition::Struct(_) | Definition::Union(_) => {
                let sizes = definition.fields().map(|field| self.of(model, &field.ty));
                sizes.fold(0, u64::saturating_add)
            }
            _ => return Ok(()),
        };
        self.0.insert(name.to_owned(), size);
        match size {
            ..=MAX_BYTES => Ok(()),
            _ => Err(format!("it may be larger than the limit of {} GiB", MAX_BYTES >> 30)),
        }
    }

    fn of(&self, model: &Model, ty: &Type) -> u64 {
        match ty {
            Type::Array(element, length) => {
                let length = model.array_length(length.as_ref()).unwrap_or(1);
                self.of(model, element).saturating_mul(length as u64)
            }
            _ => ty.name().and_then(|name| self.0.get(name)).copied().unwrap_or(8),
        }
    }
}

/// The integer type of a C enumeration: `int` as in the standard, or as compilers extend that.
pub(crate) fn enumeration_base(values: &[i128]) -> StringResult<&'static str> {
    match values {
        _ if values.iter().all(|value| i32::try_from(*value).is_ok()) => Ok("int"),
        _ if values.iter().all(|value| u32::try_from(*value).is_ok()) => Ok("unsigned int"),
        _ => Err("its values need more than 32 bits, for which compilers differ".into()),
    }
}
