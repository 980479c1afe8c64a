//! Collects the planners' warnings about the overlay, or turns them into errors.

use crate::Input;
use clbind_registry::{
    Diagnostic, Item, Location, Model, Result,
    api::{Call, Usage},
};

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

    /// An overlay entry does not fit the registry. `outcome` is what happens unless that is an error.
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

    /// What `use_calls` makes of a command's calls, or else why the command stays raw.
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
                self.warnings.push(
                    location.error(format!("the overlay has no entry for `{name}`; it stays raw")),
                );
                return Ok(Err("The overlay has no entry for it.".to_owned()));
            }
        };
        if let (Err(cause), Some(location)) = (&outcome, model.stated_at(name)) {
            self.misfit(
                location,
                &format!("the overlay does not fit `{name}`: {cause}"),
                "it stays raw",
            )?;
        }
        Ok(outcome.map_err(|cause| format!("The overlay does not fit it: {cause}.")))
    }
}
