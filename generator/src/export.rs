//! Makes the export of a selection: the model as data, for generators in other languages.

use crate::{Input, Selection, report::Report, scope};
use clbind_registry::{Diagnostic, Export, Result};

/// The selection and all that it depends on, for a generator in another language, and what was left
/// out or left without roles. A selection that names nothing stands for everything.
pub fn export<'a>(
    input: &'a Input,
    selection: &Selection,
) -> Result<(Export<'a>, Vec<Diagnostic>)> {
    input.check_loaded(selection)?;
    let mut selection = selection.clone();
    selection.all |= selection.extensions.is_empty() && selection.core.is_none();
    let scope = scope::interfaces(&input.model, &selection)?;
    let export = Export::new(&input.model, &scope, selection.all)?.of_release(&input.release);
    let mut report = Report::new(input)?;
    for misfit in export.misfits() {
        report.refuse_or_warn(misfit.clone(), "the entry is ignored")?;
    }
    report.warnings.extend_from_slice(export.warnings());
    Ok((export, report.warnings))
}
