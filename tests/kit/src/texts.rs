//! What tests read from the manual, the generated crate and cl.xml.

use crate::{Need, pinned_registry, root, snapshot};
use std::{collections::BTreeSet, fs};

/// A fenced block in a page of the manual.
pub struct CodeBlock {
    /// The last text in backticks before it, which in a tutorial is the name of its file.
    pub file: String,
    pub language: String,
    pub code: String,
}

/// The blocks of a page, whose path starts from the root.
pub fn code_blocks(page: &str) -> Vec<CodeBlock> {
    let text = fs::read_to_string(root().join(page)).unwrap();
    let parts = Vec::from_iter(text.split("```"));
    let block = |pair: &[&str]| {
        let file = pair[0].rsplit('`').nth(1).unwrap_or_default();
        let (language, code) = pair[1].split_once('\n').unwrap();
        CodeBlock { file: file.into(), language: language.trim_end().into(), code: code.into() }
    };
    parts.chunks_exact(2).map(block).collect()
}

/// The code of a page's first block in `language`.
pub fn first_code_block(page: &str, language: &str) -> String {
    code_blocks(page).into_iter().find(|block| block.language == language).unwrap().code
}

/// The text of all source files of the checked-in `clbind`.
pub fn generated_sources() -> String {
    let files = snapshot(&root().join("generated/src"));
    String::from_utf8(files.into_values().flatten().collect()).unwrap()
}

/// The commands of the core versions up to `version`, from the text of cl.xml.
pub fn commands_up_to(version: &str) -> Need<BTreeSet<String>> {
    let xml = fs::read_to_string(pinned_registry()?).unwrap();
    let value = |text: &str| text.split('"').next().unwrap().to_owned();
    let features =
        xml.split("<feature ").skip(1).map(|rest| rest.split("</feature>").next().unwrap());
    let wanted =
        features.filter(|feature| *value(feature.split("number=\"").nth(1).unwrap()) <= *version);
    Ok(wanted.flat_map(|feature| feature.split("<command name=\"").skip(1).map(value)).collect())
}
