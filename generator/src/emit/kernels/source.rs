//! Writes the OpenCL C that a module of typed kernels embeds. It is written as text and not as tokens, so that the
//! string literals keep their line breaks.

use crate::plan::kernels::{Kernel, Module, checks::DeviceCheck};

const ATTRIBUTES: &str = "#[rustfmt::skip]\n#[allow(dead_code)]";

pub fn items(Module { embedded, bindings, kernels, checks, .. }: &Module<'_>) -> String {
    let list = |entries: &mut dyn Iterator<Item = String>, indent: &str| {
        let lines = String::from_iter(entries.map(|entry| format!("{indent}    {entry},\n")));
        format!("&[\n{lines}{indent}]")
    };
    let fact = |DeviceCheck { subject, exists, holds }: &DeviceCheck| {
        format!("[{}, {}, {}]", literal(subject), literal(exists), literal(holds))
    };
    let kernel = |(Kernel { c_name, c_parameters, .. }, prototype): (&Kernel<'_>, &String)| {
        format!("({c_name:?}, &{c_parameters:?}, {})", literal(prototype))
    };
    let mut defaults =
        embedded.defaults.iter().map(|it| format!("[{:?}, {:?}]", it.name, it.directives));
    let directives = embedded
        .directives
        .as_deref()
        .map(|text| format!("::core::option::Option::Some({})", literal(text)));
    let fields = [
        ("version", literal(&embedded.version)),
        ("prologue", literal(&checks.prologue)),
        ("defaults", list(&mut defaults, "    ")),
        ("text", "SOURCE".to_owned()),
        ("directives", directives.unwrap_or("::core::option::Option::None".to_owned())),
        ("checks", "CHECKS".to_owned()),
        ("kernels", list(&mut kernels.iter().zip(&checks.prototypes).map(kernel), "    ")),
    ];
    let fields = String::from_iter(fields.map(|(name, value)| format!("    {name}: {value},\n")));
    let (ty, source) = (format!("{bindings}::owned::TypedSource"), literal(&embedded.text));
    let facts = list(&mut checks.facts.iter().map(fact), "");
    format!(
        "\n{ATTRIBUTES}\nstatic TYPED_SOURCE: {ty} = {ty} {{\n{fields}}};\n\n\
         {ATTRIBUTES}\nconst SOURCE: &str = {source};\n\n\
         // Each has its subject, code that compiles if a device has that, and code that compiles if it agrees on it.\n\
         {ATTRIBUTES}\nconst CHECKS: &[[&str; 3]] = {facts};\n"
    )
}

/// A string literal that keeps its lines.
fn literal(text: &str) -> String {
    let lines: Vec<String> = text.split('\n').map(|line| format!("{line:?}")).collect();
    let unquoted: Vec<&str> = lines.iter().map(|line| &line[1..line.len() - 1]).collect();
    format!("\"{}\"", unquoted.join("\n"))
}
