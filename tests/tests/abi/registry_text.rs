//! The C text that stands in cl.xml, taken out without parsing any of it.

use clbind_testkit::{Need, pinned_registry, root};
use quick_xml::{Reader, escape::unescape, events::Event};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

/// An XML element.
#[derive(Default)]
struct Node {
    tag: String,
    attributes: BTreeMap<String, String>,
    children: Vec<Node>,
    /// The text of the element and of all below it.
    text: String,
}

impl Node {
    fn parse(xml: &str) -> Self {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        let mut open = vec![Self::default()];
        loop {
            match reader.read_event().unwrap() {
                Event::Start(start) => {
                    let attributes = start.attributes().map(Result::unwrap);
                    let attributes = attributes.map(|pair| {
                        (pair.key.0.to_owned(), unescape(&pair.value).unwrap().into_owned())
                    });
                    open.push(Self {
                        tag: start.name().0.to_owned(),
                        attributes: attributes.collect(),
                        ..Self::default()
                    });
                }
                Event::End(_) => {
                    let (child, parent) = (open.pop().unwrap(), open.last_mut().unwrap());
                    parent.text += &child.text;
                    parent.children.push(child);
                }
                Event::Text(text) => open.last_mut().unwrap().text += &text.into_inner(),
                Event::GeneralRef(name) => {
                    open.last_mut().unwrap().text += &unescape(&format!("&{};", &*name)).unwrap()
                }
                Event::Eof => return open.remove(0).children.remove(0),
                _ => {}
            }
        }
    }

    fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    fn below<'a>(&'a self, outer: &'a str, inner: &'a str) -> impl Iterator<Item = &'a Self> {
        self.all(outer).flat_map(move |child| child.all(inner))
    }

    fn name(&self) -> String {
        self.attributes
            .get("name")
            .or_else(|| self.all("name").next().map(|name| &name.text))
            .unwrap()
            .clone()
    }
}

/// An extension as cl.xml lists it, with the names that it requires.
pub struct Extension {
    pub name: String,
    pub revision: String,
    pub items: BTreeSet<String>,
}

/// Declarations by their names.
#[derive(Default)]
pub struct RegistryText {
    pub constants: BTreeMap<String, String>,
    pub commands: BTreeMap<String, String>,
    types: BTreeMap<String, String>,
    pub extensions: Vec<Extension>,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

impl RegistryText {
    pub fn pinned() -> Need<Self> {
        let mut text = Self::default();
        for path in [pinned_registry()?, root().join("registry/overlay/vendors.xml")] {
            text.add(&Node::parse(&fs::read_to_string(path).unwrap()));
        }
        Ok(text)
    }

    fn add(&mut self, root: &Node) {
        for constant in root.below("enums", "enum") {
            let bit = || format!("(1ULL << {})", constant.attributes["bitpos"]);
            let value = constant.attributes.get("value").cloned().unwrap_or_else(bit);
            self.constants.insert(constant.name(), format!("#define {} {value}", constant.name()));
        }
        for ty in root.below("types", "type") {
            let declaration = match ty.attributes["category"].as_str() {
                "define" if !ty.text.contains("struct _cl_icd_dispatch") => ty.text.clone(),
                kind @ ("struct" | "union") => {
                    let members: String =
                        ty.all("member").map(|member| format!("{};", member.text)).collect();
                    format!("typedef {kind} {{ {members} }} {};", ty.name())
                }
                _ => continue,
            };
            self.types.insert(ty.name(), declaration);
        }
        for command in root.below("commands", "command") {
            let params: Vec<&str> = command.all("param").map(|param| param.text.as_str()).collect();
            let head = command.all("proto").next().unwrap();
            let params = if params.is_empty() { "void".into() } else { params.join(", ") };
            self.commands.insert(head.name(), format!("{}({params});", head.text));
        }
        for extension in root.below("extensions", "extension") {
            let items = extension
                .all("require")
                .flat_map(|block| &block.children)
                .filter(|item| item.tag != "comment");
            let revision = extension.attributes["revision"].clone();
            self.extensions.push(Extension {
                name: extension.name(),
                revision,
                items: items.map(Node::name).collect(),
            });
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.constants
            .keys()
            .chain(self.types.keys())
            .chain(self.commands.keys())
            .map(String::as_str)
    }

    pub fn header(&self) -> String {
        let mut lines: Vec<&str> = self.constants.values().map(String::as_str).collect();
        let mut seen = BTreeSet::new();
        self.types.keys().for_each(|name| self.declare(name, &mut seen, &mut lines));
        lines.extend(self.commands.values().map(String::as_str));
        lines.join("\n")
    }

    /// Adds a type after those that it mentions.
    fn declare<'a>(
        &'a self,
        name: &'a str,
        seen: &mut BTreeSet<&'a str>,
        lines: &mut Vec<&'a str>,
    ) {
        if let Some(text) = self.types.get(name).filter(|_| seen.insert(name)) {
            words(text).for_each(|word| self.declare(word, seen, lines));
            lines.push(text);
        }
    }
}
