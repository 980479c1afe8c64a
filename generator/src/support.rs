//! The hand-written files of `support/`, which are copied into the output.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Support {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! support {
    ($name:literal) => {
        Support { name: $name, text: include_str!(concat!("../support/", $name, ".rs")) }
    };
}

pub const ALWAYS: [Support; 5] = [
    support!("call"),
    support!("error"),
    support!("marshal"),
    support!("properties"),
    support!("query"),
];
pub const EXTENSION: Support = support!("extension");
pub const EXTENT: Support = support!("extent");
pub const HOST: Support = support!("host");
pub const IMAGE: Support = support!("image");
pub const LIBRARY: Support = support!("library");
pub const LINK: Support = support!("link");
pub const LOADER: Support = support!("loader");

impl Support {
    /// The registry's items that the file uses, which it always writes as `sys::NAME`.
    pub fn needs<'a>(self) -> impl Iterator<Item = &'a str> {
        self.text.split("sys::").skip(1).map(|rest| {
            let name = rest
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            name.strip_suffix("_fn").unwrap_or(name)
        })
    }
}
