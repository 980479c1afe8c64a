//! Finds out which Khronos release a cl.xml is, even if it has been reformatted.

use crate::{Pin, Result, Source, source::sha256};
use quick_xml::{Reader, XmlVersion, escape::unescape, events::Event};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The largest file that is compared by its content, and not only by its hash. It is four times the largest release.
const MAX_RESPELLED: usize = 2 << 20;

/// The identity of an input file: its hash and, if it is a known Khronos release, its tag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Origin"))]
#[non_exhaustive]
pub struct Release {
    /// The tag of the Khronos release that the file is, however its XML is spelled, if it is a known one.
    #[serde(rename = "release")]
    pub tag: Option<String>,
    /// The SHA-256 of that release, or else of the file with Unix line ends and no byte-order mark.
    pub sha256: String,
}

/// An entry of releases.toml: the hashes by which a release is recognised.
#[derive(Deserialize)]
struct KnownRelease {
    sha256: String,
    /// The start of the hash of what [`content`] makes of the file.
    content: String,
    /// The number of its XML comments. A file with fewer has only been reformatted, but one with more has been edited.
    comments: usize,
}

impl Release {
    /// Identifies `source` by its hash.
    pub fn of(source: &Source) -> Result<Self> {
        let text = source.text().trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (hash, pin) = (sha256(&text), Pin::builtin()?);
        if hash == pin.sha256 {
            return Ok(Self { tag: Some(pin.tag), sha256: hash });
        }
        let known: BTreeMap<String, KnownRelease> =
            Source::new("releases.toml", include_str!("../releases.toml")).parse_toml()?;
        let content = Some(&text)
            .filter(|text| text.len() <= MAX_RESPELLED)
            .and_then(|text| content(text))
            .map(|content| sha256(&content))
            .unwrap_or_default();
        Ok(
            match known.into_iter().find(|(_, known)| {
                content.starts_with(&known.content) && comments(&text) <= known.comments
            }) {
                Some((tag, known)) => Self { tag: Some(tag), sha256: known.sha256 },
                None => Self { tag: None, sha256: hash },
            },
        )
    }

    /// The line for releases.toml with which later versions recognise `source` as the release `tag`.
    pub fn entry(tag: &str, source: &Source) -> String {
        let content = sha256(&content(source.text()).unwrap_or_default());
        format!(
            "{tag:?} = {{ sha256 = {:?}, content = {:?}, comments = {} }}\n",
            source.sha256(),
            &content[..24],
            comments(source.text())
        )
    }
}

fn comments(xml: &str) -> usize {
    xml.matches("<!--").count()
}

/// The XML without white space, escapes and comments, and with its attributes in order.
fn content(xml: &str) -> Option<String> {
    let (mut reader, mut content) = (Reader::from_str(xml), String::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().ok()? {
            Event::Start(start) => {
                let attributes = start.attributes().map(|pair| {
                    let pair = pair.ok()?;
                    let value = pair.normalized_value(XmlVersion::Implicit1_0).ok()?;
                    Some((pair.key.0.to_owned(), value.into_owned()))
                });
                content.extend(["\0", start.name().0]);
                for (key, value) in attributes.collect::<Option<BTreeMap<_, _>>>()? {
                    content.extend(["\0", &key, "=", &value, "\0"]);
                }
            }
            Event::End(_) => content += "\0/",
            Event::Text(text) => content += &text.into_inner(),
            Event::CData(text) => content += &text.into_inner(),
            Event::GeneralRef(name) => content += &unescape(&format!("&{};", &*name)).ok()?,
            Event::Eof => return Some(content.split_whitespace().collect()),
            _ => {}
        }
    }
}
