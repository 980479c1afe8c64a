//! A compiler's options and the names of headers, as far as drivers crash on them.

extern crate alloc;

use super::{
    checked::Checked,
    error::{Reason, Result},
};

impl Checked<'_> {
    #[inline]
    pub fn options(&self, argument: &'static str, options: Option<&str>) -> Result<()> {
        let last = options.unwrap_or_default().split_whitespace().next_back();
        self.require(!matches!(last, Some("-I" | "-D")), argument, Reason::IncompleteOptions)
    }

    #[inline]
    pub fn header_names(&self, argument: &'static str, names: &[&str]) -> Result<()> {
        self.require(names.iter().all(|name| name.len() < 9999), argument, Reason::TooLarge)
    }
}
