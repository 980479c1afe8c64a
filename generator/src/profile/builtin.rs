//! The profiles that are part of the generator.

use clbind_registry::{Source, suggestion};

/// The name and the text of each profile. Each crate's newest series comes first.
const ALL: [(&str, &str); 5] = [
    ("cl-sys@0.4", include_str!("../../profiles/cl-sys-0.4.toml")),
    ("opencl-sys@0.6", include_str!("../../profiles/opencl-sys-0.6.toml")),
    ("opencl-sys@0.5", include_str!("../../profiles/opencl-sys-0.5.toml")),
    ("opencl-sys@0.4", include_str!("../../profiles/opencl-sys-0.4.toml")),
    ("opencl-sys@0.2", include_str!("../../profiles/opencl-sys-0.2.toml")),
];
/// The profile that a crate's name stands for without `@series`. It stays the same when a newer series is added.
const PLAIN: [(&str, &str); 2] = [("cl-sys", "cl-sys@0.4"), ("opencl-sys", "opencl-sys@0.6")];

pub fn names() -> impl Iterator<Item = &'static str> + Clone {
    ALL.into_iter().map(|(name, _)| name)
}

pub fn find(name: &str) -> Option<Source> {
    let name = PLAIN.into_iter().find(|(plain, _)| *plain == name).map_or(name, |(_, full)| full);
    let (_, text) = ALL.into_iter().find(|(known, _)| *known == name)?;
    Some(Source::new(&format!("profiles/{}.toml", name.replace('@', "-")), text))
}

/// What to tell someone who asked for `unknown`.
pub fn hint(unknown: &str) -> String {
    let known = PLAIN.into_iter().map(|(plain, _)| plain).chain(names());
    let similar = known.clone().filter(|name| name.contains('@') == unknown.contains('@'));
    let listed = Vec::from_iter(known).join(", ");
    format!("the built-in profiles are {listed}{}", suggestion(unknown, similar))
}
