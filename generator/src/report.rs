//! Collects the planners' warnings about the overlay, or turns them into errors.

use crate::Input;
use clbind_registry::{
    Diagnostic, Item, Location, Model, Result,
    api::{Call, Usage},
};

/// The warnings of one run. In a strict run, an overlay entry that does not fit is an error instead.
pub struct Report {
    is_strict: bool,
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    /// Starts with the overlay's entries that match nothing.
    pub fn new(input: &Input) -> Result<Self> {
        let warnings: Vec<Diagnostic> = input.model.added_unmatched().cloned().collect();
        // A mistake in the user's file can make a built-in entry match nothing, so it comes first.
        match input.model.all_unmatched().next() {
            Some(first) if input.is_strict => Err(first.clone()),
            _ => Ok(Self { is_strict: input.is_strict, warnings }),
        }
    }

    /// Reports an overlay entry that does not fit the registry. `outcome` says what happens to it if that is only a
    /// warning.
    pub fn misfit(&mut self, location: &Location, cause: &str, outcome: &str) -> Result<()> {
        self.refuse_or_warn(location.error(cause), outcome)
    }

    pub fn refuse_or_warn(&mut self, misfit: Diagnostic, outcome: &str) -> Result<()> {
        if self.is_strict {
            return Err(misfit);
        }
        self.warnings.push(misfit.with_outcome(outcome));
        Ok(())
    }

    /// Runs `use_calls` on the ways to call a command. The inner error is why the command gets no wrapper.
    pub fn with_calls<'a, T>(
        &mut self,
        model: &'a Model,
        Item { name, location, .. }: &Item,
        use_calls: impl FnOnce(Vec<Call<'a>>) -> std::result::Result<T, String>,
    ) -> Result<std::result::Result<T, String>> {
        let outcome = match model.usage(name) {
            Some(Usage::Calls(calls)) => use_calls(calls),
            Some(Usage::Misfit(_, cause)) => Err(cause),
            Some(Usage::Raw(reason)) => return Ok(Err(reason.to_owned())),
            Some(Usage::Unknown) | None => {
                let message = format!("the overlay has no entry for `{name}`; it stays raw");
                self.warnings.push(location.error(message));
                return Ok(Err("The overlay has no entry for it.".to_owned()));
            }
        };
        if let (Err(cause), Some(location)) = (&outcome, model.stated_at(name)) {
            let cause = format!("the overlay does not fit `{name}`: {cause}");
            self.misfit(location, &cause, "it stays raw")?;
        }
        Ok(outcome.map_err(|cause| format!("The overlay does not fit it: {cause}.")))
    }
}

/// Each of `items` once, in their order. Outputs that are generated together often share warnings and files.
pub fn without_repeats<'a, T: Clone + PartialEq + 'a>(
    items: impl Iterator<Item = &'a T>,
) -> Vec<T> {
    let mut list = Vec::new();
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
    list
}
