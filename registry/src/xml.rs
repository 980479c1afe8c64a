//! Parses XML into a tree of elements. It knows nothing of OpenCL.

use crate::{Location, Result, Source};
use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};
use std::borrow::Cow;

/// The deepest nesting of elements. Real registries nest six deep.
const MAX_DEPTH: usize = 64;
/// The most elements, which bounds the memory of all later steps. The pinned registry has about 10,000.
const MAX_ELEMENTS: usize = 1 << 18;
/// The most attributes of one element. Real ones have up to eight.
const MAX_ATTRIBUTES: usize = 256;

/// An XML element, with the line on which it starts.
pub(crate) struct Element<'a> {
    pub name: String,
    pub location: Location,
    attributes: Vec<(String, String)>,
    nodes: Vec<Node<'a>>,
}

/// A child of an element: another element, or text.
enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

impl<'a> Element<'a> {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.trim())
    }

    pub fn children(&self) -> impl Iterator<Item = &Element<'a>> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn named(&self, name: &'static str) -> impl Iterator<Item = &Element<'a>> {
        self.children().filter(move |child| child.name == name)
    }

    /// The element's own text and that of the children called `inline`. Each child stands between
    /// spaces, so the result has the same words however the file is indented.
    pub fn text(&self, inline: &[&str]) -> String {
        let mut text = String::new();
        for node in &self.nodes {
            match node {
                Node::Text(part) => text.push_str(part),
                Node::Element(child) if inline.contains(&child.name.as_str()) => {
                    text.extend([" ", &child.text(inline), " "]);
                }
                Node::Element(_) => text.push(' '),
            }
        }
        text
    }
}

/// Parses a document whose root element must be called `root`.
pub(crate) fn parse<'a>(source: &'a Source, root: &str) -> Result<Element<'a>> {
    let text = source.text().trim_start_matches('\u{feff}');
    let skipped = source.text().len() - text.len();
    let locate = |position: u64| source.location(skipped + position as usize);
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element<'a>> = Vec::new();
    let (mut document, mut elements) = (None, 0);
    loop {
        let position = reader.buffer_position();
        let event = reader.read_event().map_err(|error| {
            locate(reader.error_position()).error(format!("malformed XML: {error}"))
        })?;
        let node = match event {
            Event::Start(start) => {
                let element = start_element(&start, locate(position))?;
                if open.is_empty() && (element.name != root || document.is_some()) {
                    return Err(element.location.error(format!(
                        "not an OpenCL registry: expected one <{root}> element, found <{}>",
                        element.name
                    )));
                }
                if open.len() == MAX_DEPTH {
                    let message = format!("elements nest deeper than the limit of {MAX_DEPTH}");
                    return Err(element.location.error(message));
                }
                elements += 1;
                if elements > MAX_ELEMENTS {
                    let message = format!("more elements than the limit of {MAX_ELEMENTS}");
                    return Err(element.location.error(message));
                }
                open.push(element);
                continue;
            }
            Event::End(_) => Node::Element(open.pop().expect("the reader matches end tags")),
            Event::Text(text) => Node::Text(text.into_inner()),
            Event::CData(text) => Node::Text(text.into_inner()),
            Event::GeneralRef(reference) => {
                let character = reference.resolve_char_ref().ok().flatten().map(String::from);
                let text = character.or(resolve_predefined_entity(&reference).map(String::from));
                let unknown =
                    || locate(position).error(format!("unknown entity `&{};`", &*reference));
                Node::Text(text.ok_or_else(unknown)?.into())
            }
            Event::Eof => break,
            _ => continue,
        };
        match (open.last_mut(), node) {
            (Some(parent), node) => parent.nodes.push(node),
            (None, Node::Element(element)) => document = Some(element),
            (None, Node::Text(_)) => {}
        }
    }
    let end = locate(reader.buffer_position());
    if let Some(element) = open.last() {
        return Err(end.error(format!(
            "the file is cut short: <{}> of line {} is never closed",
            element.name, element.location.line
        )));
    }
    document.ok_or_else(|| match text.trim() {
        "" => locate(0).error("the file is empty"),
        _ => locate(0).error(format!("not an OpenCL registry: there is no <{root}> element")),
    })
}

fn start_element<'a>(start: &BytesStart<'_>, location: Location) -> Result<Element<'a>> {
    let malformed =
        |error: &dyn std::error::Error| location.error(format!("malformed XML: {error}"));
    let mut attributes = Vec::new();
    for attribute in start.attributes() {
        if attributes.len() == MAX_ATTRIBUTES {
            return Err(
                location.error(format!("more attributes than the limit of {MAX_ATTRIBUTES}"))
            );
        }
        let attribute = attribute.map_err(|error| malformed(&error))?;
        let value = attribute
            .normalized_value(XmlVersion::Implicit1_0)
            .map_err(|error| malformed(&error))?;
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(Element { name: start.name().0.to_owned(), location, attributes, nodes: Vec::new() })
}
