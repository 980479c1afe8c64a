//! The OpenCL C that a module of typed kernels embeds, and what the options of a build make of it.

extern crate alloc;

use super::error::{Reason, Result};
use alloc::{format, string::String, vec::Vec};

/// What `clbind-gen kernels` writes into a module. Only such a module makes one.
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
    /// If a macro names a file, a program that compiles only if that is the file in `text`.
    pub directives: Option<&'static str>,
    /// For each type and constant: its name in words, code that compiles if a device has it, and code that compiles
    /// if the device agrees with the module on it.
    pub checks: &'static [[&'static str; 3]],
    /// For each kernel: its name, those of its parameters, and a second declaration.
    pub kernels: &'static [(&'static str, &'static [&'static str], &'static str)],
}

/// The options of a build, divided between the source and the driver.
pub struct BuildOptions {
    /// The directives that go before the source.
    pub head: String,
    pub for_driver: String,
    pub has_version: bool,
}

impl TypedSource {
    /// Leaves out the default of each macro that `options` name. The specification has no `-U`, so that becomes a directive.
    #[inline]
    pub(crate) fn options(&self, options: &str) -> Result<BuildOptions> {
        let mut is_quoted = false;
        let is_break = |c: char| {
            is_quoted ^= c == '"';
            c.is_whitespace() && !is_quoted
        };
        let mut words = options.split(is_break).filter(|word| !word.is_empty());
        let (mut passed, mut macros) = (Vec::new(), Vec::<(&str, bool)>::new());
        while let Some(word) = words.next() {
            let next = ["-D", "-I", "-U"].contains(&word).then(|| words.next()).flatten();
            if let Some(flag @ ("-D" | "-U")) = word.get(..2) {
                let value = next.unwrap_or(&word[2..]).trim_matches('"');
                let name = value.split(['=', '(']).next().unwrap_or_default();
                macros.retain(|(earlier, _)| *earlier != name);
                macros.push((name, flag == "-D"));
                if flag == "-U" {
                    if value.is_empty()
                        || value.contains(|c: char| !c.is_alphanumeric() && c != '_')
                    {
                        return Reason::BadOptions.refuse("clBuildProgram", "options");
                    }
                    continue;
                }
            }
            passed.push(word);
            passed.extend(next);
        }
        let mut head = format!("{}#line 1 \"-D\"\n", self.prologue);
        for [name, directives] in self.defaults {
            head += if macros.iter().any(|(own, _)| own == name) { "" } else { directives };
        }
        for (name, _) in macros.iter().filter(|(_, is_defined)| !is_defined) {
            head += &format!("#undef {name}\n");
        }
        let has_version = passed.iter().any(|word| word.starts_with("-cl-std="));
        Ok(BuildOptions { head, for_driver: passed.join(" "), has_version })
    }
}
