//! Chooses the names in `owned`. Each depends only on its own C name, so that it stays the same with a newer registry
//! or another selection.

use crate::names;

/// The methods that every owning type has of its own, whose names no command can take.
const TAKEN_BY_TYPES: [&str; 11] = [
    "as_raw",
    "borrow_raw",
    "clone",
    "context",
    "drop",
    "eq",
    "fmt",
    "from_raw",
    "hash",
    "into",
    "into_raw",
];

/// A constant without the first words that it shares with its group: `READ_ONLY` for `CL_MEM_READ_ONLY` of
/// `cl_mem_flags`. `CL_ADDRESS_CLAMP` shares a word with `cl_addressing_mode`.
pub fn member<'c>(constant: &'c str, group: &str) -> &'c str {
    let group = group.to_uppercase();
    let (mut rest, mut words) = (constant, group.split(['_', '.']));
    while let Some((word, after)) = rest.split_once('_') {
        let is_shared = !word.is_empty() && words.any(|own| own.starts_with(word));
        let is_only_vendor = group.rsplit('_').next() == Some(after);
        if !is_shared || is_only_vendor || !after.starts_with(char::is_alphabetic) {
            break;
        }
        rest = after;
    }
    rest
}

/// The possible names for the method that calls `wrapper`, the best first. `nouns` are the words for its type, which
/// the best name leaves out. `stem` is the name of the command's first wrapper, with which the others' names start.
pub fn methods(
    wrapper: &str,
    stem: &str,
    nouns: &[String],
    vendor: &str,
) -> impl Iterator<Item = String> + use<> {
    let without_noun = |noun: &String| {
        let (verb, object) = stem.split_once('_')?;
        let rest = object.strip_prefix(noun.as_str())?;
        let is_whole = rest.is_empty() || (rest.starts_with('_') && !rest.starts_with("_and_"));
        is_whole.then(|| format!("{verb}{rest}"))
    };
    let getter = |name: &str| name.strip_prefix("get_").unwrap_or(name).to_owned();
    let short = nouns.iter().find_map(without_noun).unwrap_or_else(|| stem.to_owned());
    let form = wrapper.strip_prefix(stem).unwrap_or_default().to_owned();
    let suffix = if vendor.is_empty() { String::new() } else { format!("_{vendor}") };
    let all = [getter(&short), stem.to_owned()]
        .into_iter()
        .map(move |name| format!("{name}{suffix}{form}"));
    all.filter(|name| names::is_method(name) && !TAKEN_BY_TYPES.contains(&name.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_loses_only_words_of_its_group() {
        for (constant, group, name) in [
            ("CL_MEM_READ_ONLY", "cl_mem_flags", "READ_ONLY"),
            ("CL_QUEUE_ON_DEVICE", "cl_command_queue_properties", "ON_DEVICE"),
            ("CL_ADDRESS_CLAMP", "cl_addressing_mode", "CLAMP"),
            ("CL_SEMAPHORE_TYPE_BINARY_KHR", "cl_semaphore_type_khr", "BINARY_KHR"),
            ("CL_FAN_MODE_ACME", "cl_fan_mode_acme", "MODE_ACME"),
            ("CL_FAN_2D", "cl_fan_mode", "FAN_2D"),
            ("CL_R", "cl_channel_order", "R"),
        ] {
            assert_eq!(member(constant, group), name);
        }
    }
}
