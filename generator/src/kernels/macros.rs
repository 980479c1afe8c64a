//! The macros that are defined before a source is read: those of the specification, and those of `-D` and `-U`.

use super::declared::MacroDefault;
use clbind_registry::{Diagnostic, Result, c::is_identifier};
use std::collections::BTreeSet;

/// The optional features of OpenCL C 3.0 that only some releases of clang define.
const FEATURES: [&str; 11] = [
    "atomic_scope_all_devices",
    "atomic_scope_device",
    "ext_image_unorm_int_2_101010",
    "ext_image_unsigned_10x6_12x4_14x2",
    "integer_dot_product_input_4x8bit",
    "integer_dot_product_input_4x8bit_packed",
    "int64",
    "kernel_clock_scope_device",
    "kernel_clock_scope_sub_group",
    "kernel_clock_scope_work_group",
    "work_group_collective_functions",
];

/// What a device with every feature and with these `extensions` defines, where clang does not.
pub fn predefined(version: &str, extensions: &BTreeSet<String>) -> String {
    let language = format!("{}0", version.replace('.', ""));
    let mut macros = vec![
        ("__OPENCL_C_VERSION__".to_owned(), language.as_str()),
        ("__OPENCL_VERSION__".to_owned(), language.as_str().max("300")),
        ("CL_VERSION_3_1".to_owned(), "310"),
        ("__ROUNDING_MODE__".to_owned(), "rte"),
        // The files have other paths than their embedded copies, which is no difference in meaning.
        ("__FILE__".to_owned(), "\"file\""),
        ("__BASE_FILE__".to_owned(), "\"file\""),
    ];
    if version >= "3.0" {
        macros.extend(FEATURES.map(|feature| (format!("__opencl_c_{feature}"), "1")));
    }
    macros.extend(extensions.iter().map(|extension| (extension.clone(), "1")));
    macros.iter().map(|(name, value)| format!("#undef {name}\n#define {name} {value}\n")).collect()
}

/// The macro that `NAME=VALUE` or `NAME(x)=VALUE` defines.
pub fn name(definition: &str) -> &str {
    definition.split(['(', '=']).next().unwrap_or_default()
}

/// Turns `-D` and `-U` options into directives. They go into the source, so that no driver has to split options at
/// spaces and quotes.
pub fn defaults(defines: &[String], undefines: &[String]) -> Result<Vec<MacroDefault>> {
    let define = |define: &String| {
        let (head, value) = define.split_once('=').unwrap_or((define, "1"));
        let name = name(define);
        let is_one_line = !define.contains(char::is_control)
            && !define.contains("/*")
            && !define.trim_end().ends_with('\\');
        if !is_one_line || !is_identifier(name) {
            let message = format!("{define:?} is not `NAME` or `NAME=VALUE` on one line");
            return Err(Diagnostic::new(message));
        }
        let directives = format!("#undef {name}\n#define {head} {value}\n");
        Ok(MacroDefault { name: name.to_owned(), value: value.trim().to_owned(), directives })
    };
    let undefine = |name: &String| match is_identifier(name) {
        true => Ok(MacroDefault {
            name: name.clone(),
            value: String::new(),
            directives: format!("#undef {name}\n"),
        }),
        false => Err(Diagnostic::new(format!("{name:?} is not the name of a macro"))),
    };
    defines.iter().map(define).chain(undefines.iter().map(undefine)).collect()
}
