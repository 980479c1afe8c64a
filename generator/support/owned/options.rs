//! Refuses the compiler options and the names of headers on which drivers crash.

use super::{
    checked::Checked,
    error::{Reason, Result},
};

/// The specification's options whose value may be the next word.
const WITH_VALUE: [&str; 2] = ["-D", "-I"];
/// PoCL replaces some flags by longer text, in a buffer that has room for a few.
const MOST_REPEATS: usize = 4;
/// PoCL writes a header to a file, whose path has a buffer of a fixed size.
const LONGEST_HEADER_NAME: usize = 512;

/// Whether each word is an option or its value. rusticl 22.3 joins no words by quotes, and cuts each after two bytes.
#[inline]
fn has_only_options(options: &str) -> bool {
    let mut is_value = false;
    options.split_whitespace().all(|word| {
        let fits = is_value != word.starts_with('-') && word.is_char_boundary(2) && word != "--";
        is_value = ["-D", "-U", "-I", "-include"].contains(&word);
        fits
    })
}

impl Checked<'_> {
    #[inline]
    pub fn options(&self, argument: &'static str, options: Option<&str>) -> Result<()> {
        let options = options.unwrap_or_default();
        let words = || options.split_whitespace();
        let ends_early = words().next_back().is_some_and(|last| WITH_VALUE.contains(&last));
        let repeats = words()
            .filter(|word| *word == "-g" || word.starts_with("-cl-"))
            .any(|flag| words().filter(|word| *word == flag).nth(MOST_REPEATS).is_some());
        let has_stray_word =
            self.source.shared.faults.stray_option_crashes && !has_only_options(options);
        self.require(!(ends_early || repeats || has_stray_word), argument, Reason::BadOptions)
    }

    #[inline]
    pub fn header_names(&self, argument: &'static str, names: &[&str]) -> Result<()> {
        names.iter().try_for_each(|name| {
            self.require(name.len() <= LONGEST_HEADER_NAME, argument, Reason::TooLarge)?;
            let file = name.rsplit('/').next().unwrap_or_default();
            self.require(!["", ".", ".."].contains(&file), argument, Reason::NoFileName)
        })
    }
}
