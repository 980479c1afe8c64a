//! Turns the tokens of Rust files into their text.

use proc_macro2::TokenStream;
use std::{iter, panic::resume_unwind, sync::Mutex, thread};

/// The most threads that format files. More would not help, since the few large files then take longest.
const MAX_THREADS: usize = 8;

/// A Rust file that is still to be written: its path, and a function that makes its tokens. The thread that formats the
/// file calls that, since tokens cannot be sent between threads.
pub struct RustFile<'a> {
    pub path: String,
    tokens: Box<dyn Fn() -> TokenStream + Sync + 'a>,
}

impl<'a> RustFile<'a> {
    pub fn new(path: impl Into<String>, tokens: impl Fn() -> TokenStream + Sync + 'a) -> Self {
        Self { path: path.into(), tokens: Box::new(tokens) }
    }
}

/// Formats the files on all cores, since that is most of a run. Returns each path and text, in any order.
///
/// The large files should come first. This thread takes those, because another thread's heap is slow to grow.
pub fn format_all(sources: &[RustFile<'_>]) -> Vec<(String, String)> {
    let left = Mutex::new(sources.iter());
    let format = |source: &RustFile<'_>| (source.path.clone(), text((source.tokens)()));
    let from_front = iter::from_fn(|| left.lock().unwrap().next());
    let from_back =
        || Vec::from_iter(iter::from_fn(|| left.lock().unwrap().next_back()).map(format));
    let cores = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    thread::scope(|scope| {
        let helpers: Vec<_> = (1..cores).map(|_| scope.spawn(from_back)).collect();
        let mut files = Vec::from_iter(from_front.map(format));
        for helper in helpers {
            files.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        files
    })
}

pub fn text(tokens: TokenStream) -> String {
    spaced(&prettyplease::unparse(&syn::parse2(tokens).expect("the emitters write valid Rust")))
}

/// Separates the lines of a doc comment within one attribute. An attribute for each line makes a run slower by an eighth.
pub const LINE_BREAK: &str = "\u{1}";

/// Puts a blank line between items, since prettyplease writes none, and splits each doc comment into its lines.
fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    let mut before = "";
    for line in text.split_inclusive('\n') {
        let now = line.trim_ascii();
        if are_apart(before, now) {
            spaced.push('\n');
        }
        match line.split_once("///").filter(|_| now.starts_with("///")) {
            Some((indent, _)) => {
                spaced.push_str(&line.replace(LINE_BREAK, &format!("\n{indent}///")))
            }
            None => spaced.push_str(line),
        }
        before = now;
    }
    spaced
}

fn are_apart(before: &str, now: &str) -> bool {
    const STARTS: [&str; 7] =
        ["///", "#[", "impl", "static", "unsafe impl", "unsafe extern", "pub unsafe extern"];
    let starts_item = || STARTS.iter().any(|start| now.starts_with(start));
    match before.as_bytes() {
        [b'/', b'/', b'!', ..] => !now.starts_with("//!"),
        [b'/', b'/', ..] => false,
        [b'#', b'!', b'[', .., b']'] => !now.starts_with("#!["),
        [.., b'}' | b';'] => {
            starts_item() && !(before.starts_with("unsafe impl") && now.starts_with("unsafe impl"))
        }
        _ => false,
    }
}
