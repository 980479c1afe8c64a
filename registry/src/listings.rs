//! Reads what cl.xml says on groups of constants: the names of its `<enums>` blocks, and its `group` attributes.

use crate::{Result, xml::Element};

/// The most groups in one attribute. A real constant is in five at most.
const MAX_GROUPS: usize = 16;

/// Some constants, and the names of the groups that cl.xml puts them in.
#[derive(Clone, Debug)]
pub(crate) struct Listing {
    pub names: Vec<String>,
    /// Whether the names come from a `group` attribute. Otherwise the name is a block's, which may be only a label.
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
        let names = vec![name.to_owned()];
        listings.push(Listing { names, is_explicit: false, is_bits, members: members() });
    }
    if let Some(names) = group_names(block)? {
        listings.push(Listing { names, is_explicit: true, is_bits, members: members() });
    }
    for member in block.named("enum") {
        if let Some((names, name)) = group_names(member)?.zip(member.attribute("name")) {
            let members = vec![name.to_owned()];
            listings.push(Listing { names, is_explicit: true, is_bits, members });
        }
    }
    block.named("require").try_for_each(|inner| read(inner, listings))
}

fn group_names(element: &Element<'_>) -> Result<Option<Vec<String>>> {
    let Some(text) = element.attribute("group") else { return Ok(None) };
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
    let names: Vec<String> = names.map(str::to_owned).collect();
    if names.len() > MAX_GROUPS {
        return Err(element.location.error(format!("more groups than the limit of {MAX_GROUPS}")));
    }
    Ok(Some(names))
}
