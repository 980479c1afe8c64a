//! Tokens to formatted text.

use proc_macro2::TokenStream;

pub fn render(tokens: TokenStream) -> String {
    render_each([tokens])
}

/// The same for a file of very many items, of which only one is held as a tree at a time.
pub fn render_each(items: impl IntoIterator<Item = TokenStream>) -> String {
    with_blank_lines(&items.into_iter().map(unparse).collect::<String>())
}

fn unparse(tokens: TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(tokens).expect("the emitters write valid Rust"))
}

/// prettyplease writes no blank lines. This puts one before each item that follows another.
fn with_blank_lines(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + text.len() / 16);
    let mut previous = "";
    for line in text.lines() {
        let (before, now) = (previous.trim_start(), line.trim_start());
        let ends_attribute = before.starts_with("#![") && before.ends_with(']');
        let ends_item = !before.starts_with("//") && before.ends_with(['}', ';']);
        let ends_header = before.starts_with("//!") && !now.starts_with("//!");
        let starts_item =
            ["///", "#[", "impl", "unsafe impl"].iter().any(|start| now.starts_with(start));
        let leaves_attributes = ends_attribute && !now.starts_with("#![");
        let continues_impls = before.starts_with("unsafe impl") && now.starts_with("unsafe impl");
        if ends_header || leaves_attributes || (ends_item && starts_item && !continues_impls) {
            spaced.push('\n');
        }
        spaced.push_str(line);
        spaced.push('\n');
        previous = line;
    }
    spaced
}
