//! The OpenCL C that a module of typed kernels embeds, and what the options of a build make of it.

extern crate alloc;

use super::error::{Reason, Result};
use alloc::{format, string::String, vec::Vec};

/// The OpenCL C source that `clbind-gen kernels` embeds in a module, with the checks that a device agrees with that
/// module. Only such a module makes one.
#[doc(hidden)]
#[derive(Debug)]
pub struct TypedSource {
    /// The version of OpenCL C, such as `1.2`.
    pub version: &'static str,
    /// The directives that come first.
    pub prologue: &'static str,
    /// The name of each macro that has a default, and the directives that give it that.
    pub defaults: &'static [[&'static str; 2]],
    pub text: &'static str,
    /// If an `#include` takes its file's name from a macro, a program that compiles only if the macro still names the
    /// file that is in `text`.
    pub directives: Option<&'static str>,
    /// For each type and constant: its name in words, code that compiles if a device has it, and code that compiles
    /// if the device agrees with the module on it.
    pub checks: &'static [[&'static str; 3]],
    /// For each kernel: its name, the names of its parameters, and a second declaration with the types that the module
    /// expects. A compiler refuses that if it sees other types.
    pub kernels: &'static [(&'static str, &'static [&'static str], &'static str)],
}

/// The options of a build, divided between the source and the driver.
pub(crate) struct BuildOptions {
    /// The directives that go before the source.
    pub head: String,
    pub for_driver: String,
    pub has_version: bool,
}

impl TypedSource {
    /// Divides a build's `options` between the source and the driver. The default of each macro that they name is left
    /// out. The specification has no `-U`, so that becomes an `#undef`.
    #[inline]
    pub(crate) fn options(&self, options: &str) -> Result<BuildOptions> {
        let mut is_quoted = false;
        let is_break = |c: char| {
            is_quoted ^= c == '"';
            c.is_whitespace() && !is_quoted
        };
        let mut words = options.split(is_break).filter(|word| !word.is_empty());
        // Each option that is passed on, and each `-U`, with the macro that it names. The last for a macro holds.
        let mut kept: Vec<(Option<&str>, Option<String>)> = Vec::new();
        while let Some(word) = words.next() {
            let next = ["-D", "-I", "-U"].contains(&word).then(|| words.next()).flatten();
            let value = |own| next.unwrap_or(own).trim_matches('"');
            let defined = word.strip_prefix("-D").map(value);
            let undefined = word.strip_prefix("-U").map(value);
            let is_stray = |c: char| !c.is_alphanumeric() && c != '_';
            if undefined.is_some_and(|name| name.is_empty() || name.contains(is_stray)) {
                return Reason::BadOptions.refuse("clBuildProgram", "options");
            }
            let name = defined.and_then(|it| it.split(['=', '(']).next()).or(undefined);
            kept.retain(|(earlier, _)| name.is_none() || *earlier != name);
            let option = next.map_or(word.into(), |next| format!("{word} {next}"));
            kept.push((name, undefined.is_none().then_some(option)));
        }
        let mut head = format!("{}#line 1 \"-D\"\n", self.prologue);
        for [name, directives] in self.defaults {
            head += if kept.iter().any(|(own, _)| *own == Some(name)) { "" } else { directives };
        }
        let mut passed = Vec::new();
        for (name, option) in kept {
            match option {
                Some(option) => passed.push(option),
                None => head += &format!("#undef {}\n", name.unwrap_or_default()),
            }
        }
        let has_version = passed.iter().any(|option| option.starts_with("-cl-std="));
        Ok(BuildOptions { head, for_driver: passed.join(" "), has_version })
    }
}
