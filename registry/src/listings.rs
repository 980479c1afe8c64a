//! What cl.xml says of groups: the names of its blocks of constants, and its `group` attributes.

use crate::{Result, xml::Element};

/// A real constant is in five at most.
const MAX_GROUPS: usize = 16;

/// Constants that the file puts under some names.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub names: Vec<String>,
    /// Whether a `group` attribute gives the names. That of a block may be a mere label.
    pub is_explicit: bool,
    pub is_bits: bool,
    pub members: Vec<String>,
}

/// Adds the listings of an `<enums>` or a `<require>` block.
pub(crate) fn read(block: &Element<'_>, listings: &mut Vec<Listing>) -> Result<()> {
    let is_bits =
        block.attribute("type") == Some("bitmask") || block.attribute("etype") == Some("bitfield");
    let members = || {
        block
            .named("enum")
            .filter_map(|member| member.attribute("name"))
            .map(str::to_owned)
            .collect()
    };
    if let Some(name) = block.attribute("name") {
        listings.push(Listing {
            names: vec![name.to_owned()],
            is_explicit: false,
            is_bits,
            members: members(),
        });
    }
    if let Some(names) = group_names(block)? {
        listings.push(Listing { names, is_explicit: true, is_bits, members: members() });
    }
    for member in block.named("enum") {
        if let Some((names, name)) = group_names(member)?.zip(member.attribute("name")) {
            listings.push(Listing {
                names,
                is_explicit: true,
                is_bits,
                members: vec![name.to_owned()],
            });
        }
    }
    block.named("require").try_for_each(|inner| read(inner, listings))
}

fn group_names(element: &Element<'_>) -> Result<Option<Vec<String>>> {
    let Some(text) = element.attribute("group") else { return Ok(None) };
    match text
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect::<Vec<_>>()
    {
        names if names.len() > MAX_GROUPS => {
            Err(element.location.error(format!("more groups than the limit of {MAX_GROUPS}")))
        }
        names => Ok(Some(names)),
    }
}
