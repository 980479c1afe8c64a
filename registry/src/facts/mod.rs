//! The types of a command's facts. They serve the model, the export and the layers of a generated crate.
//!
//! The generator copies these files into that crate, without the attributes of serde and schemars. So they derive
//! serde's traits by their paths, and use only `core` and each other.

pub mod calling;
pub mod effects;
pub mod handles;
mod list;
pub mod references;
pub mod role;
pub mod rules;

/// The name and the text of each file that is copied.
#[doc(hidden)]
pub const FACT_SOURCES: [(&str, &str); 6] = [
    ("calling", include_str!("calling.rs")),
    ("effects", include_str!("effects.rs")),
    ("handles", include_str!("handles.rs")),
    ("references", include_str!("references.rs")),
    ("role", include_str!("role.rs")),
    ("rules", include_str!("rules.rs")),
];
