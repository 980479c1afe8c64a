//! Decides what `owned` offers for a command whose effects the overlay does not state. Nothing is guessed.

use crate::support::owned::{MEMORY, QUEUE};
use clbind_registry::{
    Model,
    api::{Call, Direction},
};

/// How a command's methods are restricted because its effects are not known.
#[derive(Clone, Copy, PartialEq)]
pub enum Restriction {
    /// It gets no method, since it returns a handle and we do not know who must release that.
    NoMethod,
    /// Its methods are `unsafe`, since it could release its object or use memory that a guard maps.
    Unsafe,
}

pub const NO_OWNER: &str = "None. The overlay does not say who owns the handles that it gives.";
pub const DUTY: &str = "The overlay does not say what it does. It must not release an object, nor \
    use memory that a guard maps.";

/// The restriction on `command`, or `None` if its effects are stated or nothing depends on them.
pub fn restriction(model: &Model, command: &str, call: &Call<'_>) -> Option<Restriction> {
    if model.effects(command)?.is_stated {
        return None;
    }
    let handles = |direction| {
        let directed = call.parameters.iter().filter(move |own| own.direction == direction);
        directed.filter_map(|own| model.handle_name(own.element.as_ref().unwrap_or(own.ty)))
    };
    let is_like_release = call.parameters.len() == 1 && handles(Direction::In).next().is_some();
    if model.is_handle(&model.signature(command)?.result)
        || handles(Direction::Out).next().is_some()
    {
        Some(Restriction::NoMethod)
    } else {
        let is_used = |handle| [MEMORY, QUEUE].contains(&handle);
        (is_like_release || handles(Direction::In).any(is_used)).then_some(Restriction::Unsafe)
    }
}

impl Restriction {
    pub fn warning(self, command: &str) -> String {
        let outcome = match self {
            Self::NoMethod => "`owned` has no method for it",
            Self::Unsafe => "any method for it in `owned` is `unsafe`",
        };
        format!("the overlay has no `effects` for `{command}`, so {outcome}")
    }
}
