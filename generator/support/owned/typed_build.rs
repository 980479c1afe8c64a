//! Builds the source of a module of typed kernels, and has the devices' compilers check the module.

extern crate alloc;

use super::{
    error::{Error, Result},
    typed_source::{BuildOptions, TypedSource},
};
use crate::owned::{Context, Program};
use alloc::{format, string::String, vec, vec::Vec};

/// Prefixes of the file names that `#line` gives to the checks. A number follows, so that the compiler's log tells
/// which check has failed.
const EXISTS: &str = "clbind-exists-";
const HOLDS: &str = "clbind-check-";
const KERNEL: &str = "clbind-kernel-";

/// A built program, whose devices agree with the generated module on each type and constant that they have.
pub(crate) struct Built {
    pub program: Program,
    /// For each kernel, the compiler's message if it has refused the module's declaration of that kernel.
    pub refusals: Vec<Option<String>>,
}

#[inline]
pub fn build(context: &Context, source: &TypedSource, options: &str) -> Result<Built> {
    let BuildOptions { head, for_driver, has_version } = source.options(options)?;
    let is_default = !has_version && source.version == "1.2";
    let needs_macro = is_default && context.0.shared.faults.images_need_feature_macro;
    let with_version = match (has_version, needs_macro) {
        (true, _) => for_driver.clone(),
        (_, true) => format!("-cl-std=CL1.2 -D__opencl_c_images=1 {for_driver}"),
        _ => format!("-cl-std=CL{} {for_driver}", source.version),
    };
    let build = |options| Attempt { context, source, head: &head, options }.run();
    match build(&with_version) {
        // A driver's own choice of version may have more, such as all functions of an extension.
        Err(error @ Error::Build { .. }) if is_default => build(&for_driver)
            .map_err(|second| if matches!(second, Error::Build { .. }) { error } else { second }),
        built => built,
    }
}

/// One attempt to build a `TypedSource`, with one set of options.
struct Attempt<'a> {
    context: &'a Context,
    source: &'a TypedSource,
    head: &'a str,
    options: &'a str,
}

impl Attempt<'_> {
    #[inline]
    fn run(&self) -> Result<Built> {
        let built = self.checked()?;
        match self.source.directives.map(|directives| self.compile(directives)) {
            Some(Err(Error::Build { log, .. })) => {
                Err(Error::Mismatch { subject: "the file that a macro names".into(), log })
            }
            Some(Err(error)) => Err(error),
            _ => Ok(built),
        }
    }

    /// Builds the source with its checks appended. It tries again without the checks of types that the devices lack,
    /// and of kernels whose declarations they refuse.
    #[inline]
    fn checked(&self) -> Result<Built> {
        let TypedSource { text, checks, kernels, .. } = *self.source;
        let (mut is_lacking, mut refusals) = (vec![false; checks.len()], vec![None; kernels.len()]);
        loop {
            let mut all = String::from(text);
            let mut add = |file: &str, place: usize, code: &str| {
                all += &format!("\n#line 1 \"{file}{place}\"\n{code}\n")
            };
            for (place, [_, exists, holds]) in checks.iter().enumerate() {
                if !is_lacking[place] {
                    add(EXISTS, place, exists);
                    add(HOLDS, place, holds);
                }
            }
            for (place, (_, _, declaration)) in kernels.iter().enumerate() {
                if refusals[place].is_none() {
                    add(KERNEL, place, declaration);
                }
            }
            let log = match self.compile(&all) {
                Err(Error::Build { log, .. }) => log,
                built => return built.map(|program| Built { program, refusals }),
            };
            let mut has_learnt = false;
            for (place, _) in errors_in(&log, EXISTS) {
                if let Some(is_lacking) = is_lacking.get_mut(place) {
                    has_learnt |= !*is_lacking;
                    *is_lacking = true;
                }
            }
            for (place, line) in errors_in(&log, KERNEL) {
                if let Some(refusal) = refusals.get_mut(place) {
                    has_learnt |= refusal.is_none();
                    *refusal = Some(line.into());
                }
            }
            if !has_learnt {
                // A mistake in the source or the options makes the checks fail too, and is reported without them.
                self.compile(text)?;
                let failed = errors_in(&log, HOLDS).filter_map(|(place, _)| checks.get(place));
                let mut subjects = Vec::from_iter(failed.map(|[subject, ..]| *subject));
                subjects.dedup();
                let subject = if subjects.is_empty() {
                    "a type or a kernel".into()
                } else {
                    subjects.join(", and ")
                };
                return Err(Error::Mismatch { subject, log });
            }
        }
    }

    /// Builds `text` after the head. NVIDIA's log ignores `#line`, so its line numbers are translated.
    #[inline]
    fn compile(&self, text: &str) -> Result<Program> {
        let source = format!("{}{text}", self.head);
        Program::from_source(self.context, &source, self.options).map_err(|mut error| {
            if let Error::Build { log, .. } = &mut error {
                let own = |line: &str| relocated(line, &source).unwrap_or_else(|| line.into());
                *log = log.split_inclusive('\n').map(own).collect();
            }
            error
        })
    }
}

/// The errors of `log` in files whose names start with `file`: the number in that name, and the error's line.
#[inline]
fn errors_in<'a>(log: &'a str, file: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let errors = log.lines().filter(|line| line.contains("error"));
    errors.filter_map(move |line| {
        let (_, after_file) = line.split_once(file)?;
        let (number, _) = after_file.split_once(':')?;
        Some((number.parse().ok()?, line))
    })
}

/// Rewrites a message that starts with a line number in all of `source`, to name the file and the line that the `#line`
/// directives give.
#[inline]
fn relocated(message: &str, source: &str) -> Option<String> {
    let (number, rest) = message.strip_prefix("<kernel>:")?.split_once(':')?;
    let before: Vec<&str> =
        source.lines().take(number.parse::<usize>().ok()?.checked_sub(1)?).collect();
    before.iter().rev().enumerate().find_map(|(distance, line)| {
        let (first, file) = line.strip_prefix("#line ")?.split_once(' ')?;
        let number = first.parse::<usize>().ok()? + distance;
        Some(format!("{}:{number}:{rest}", file.trim_matches('"')))
    })
}
