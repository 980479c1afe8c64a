//! Reads the elements of cl.xml into a [`Registry`]. Unknown elements and attributes are skipped.

use crate::{
    Definition, Interface, Registry, Requirement, Result, Source, Version,
    c::{self, Declaration, Expr, StringResult, Type},
    depends, listings, suggestion,
    tags::Tags,
    xml::{self, Element},
};
use std::collections::HashSet;

/// The most core versions and extensions. The pinned registry has 154.
const MAX_INTERFACES: usize = 4096;
/// The most members of a struct. The largest real one has twelve.
const MAX_MEMBERS: usize = 1024;
/// The categories of `<type>` in the registries of Khronos.
const CATEGORIES: [&str; 10] = [
    "basetype",
    "bitmask",
    "define",
    "enum",
    "funcpointer",
    "group",
    "handle",
    "include",
    "struct",
    "union",
];

impl Registry {
    /// Reads cl.xml and, after it, any files in the same format that add to it.
    pub fn parse(sources: &[Source]) -> Result<Self> {
        let mut registry = Self::default();
        let (mut interface_names, mut tags) = (HashSet::new(), Tags::new());
        for source in sources {
            let root = xml::parse(source, "registry")?;
            let types = || root.named("types").flat_map(|types| types.named("type"));
            // Types come first: expressions need them to recognise casts.
            let is_macro = |element: &&Element<'_>| c_text(element).trim_start().starts_with('#');
            types()
                .filter(|element| !is_macro(element))
                .for_each(|element| registry.read_type(element, &mut tags));
            for element in root.named("enums").flat_map(|group| group.named("enum")) {
                let value = registry.read_value(element).map(Definition::Constant);
                registry.declare(&name_of(element), &element.location, value);
            }
            root.named("enums")
                .try_for_each(|block| listings::read(block, &mut registry.listings))?;
            types().filter(is_macro).for_each(|element| registry.read_type(element, &mut tags));
            for element in root.named("commands").flat_map(|commands| commands.named("command")) {
                let name = element.named("proto").next().map(name_of).unwrap_or_default();
                registry.declare(&name, &element.location, read_command(element));
            }
            let extensions =
                root.named("extensions").flat_map(|extensions| extensions.named("extension"));
            for element in root.named("feature").chain(extensions) {
                if registry.interfaces.len() == MAX_INTERFACES {
                    let message = format!(
                        "more core versions and extensions than the limit of {MAX_INTERFACES}"
                    );
                    return Err(element.location.error(message));
                }
                if element.attribute("supported") != Some("disabled") {
                    registry.read_interface(element, &mut interface_names);
                    element
                        .named("require")
                        .try_for_each(|block| listings::read(block, &mut registry.listings))?;
                }
            }
            if registry.interfaces.is_empty() {
                return Err(root
                    .location
                    .error("the registry declares no core version and no extension"));
            }
        }
        registry.resolve_tags(&tags);
        Ok(registry)
    }

    fn read_type(&mut self, element: &Element<'_>, tags: &mut Tags) {
        let name = name_of(element);
        let text = c_text(element);
        let same_name = |(declared, definition): (String, Definition)| {
            if declared == name {
                Ok(definition)
            } else {
                Err(format!("the C text declares `{declared}`"))
            }
        };
        let is_type = |name: &str| self.is_type(name);
        let (mut parser, members) =
            (c::DefinitionParser::new(&is_type), element.named("member").count());
        let definition = match element.attribute("category") {
            _ if c::is_builtin(&name) => return,
            // Headers, and types from them, which the overlay describes.
            Some("include") => return,
            Some("funcpointer") if element.named("proto").next().is_some() => {
                read_function(element).map(|ty| match ty {
                    Type::Function(_) => {
                        Definition::Alias(Type::Pointer { to: ty.into(), read_only: false })
                    }
                    pointer => Definition::Alias(pointer),
                })
            }
            Some(other) if !CATEGORIES.contains(&other) && text.trim().is_empty() => {
                Err(format!("its category `{other}` is not known{}", suggestion(other, CATEGORIES)))
            }
            _ if text.trim().is_empty() && members == 0 => return,
            _ if members > MAX_MEMBERS => {
                Err(format!("more members than the limit of {MAX_MEMBERS}"))
            }
            Some(kind @ ("struct" | "union")) if members > 0 => {
                parser.aggregate(kind, &name, element.named("member").map(member_text))
            }
            _ if text.trim_start().starts_with('#') => {
                c::parse_define(&text, &is_type).and_then(same_name)
            }
            _ => parser.definition(&name, &text),
        };
        let category = element.attribute("category").filter(|name| !CATEGORIES.contains(name));
        let definition = definition.map_err(|cause| match category {
            Some(other) if !text.trim().is_empty() => {
                format!("its category `{other}` is not known, and its text is no C: {cause}")
            }
            _ => cause,
        });
        let inner_declarations = parser.inner_declarations;
        self.declare(&name, &element.location, definition);
        self.declare_inner(inner_declarations, &element.location, tags);
    }

    fn read_value(&self, element: &Element<'_>) -> StringResult<Expr> {
        let value = element.attribute("value").or(element.attribute("alias"));
        match (value, element.attribute("bitpos")) {
            (Some(value), _) => Expr::parse(value, &|name| self.is_type(name)),
            (None, Some(position)) => position
                .parse()
                .map(Expr::Bit)
                .map_err(|_| format!("`{position}` is no bit position")),
            (None, None) => Err("it has neither `value` nor `bitpos`".into()),
        }
    }

    fn read_interface(&mut self, element: &Element<'_>, names: &mut HashSet<String>) {
        let name = name_of(element);
        let mut causes = Vec::from_iter(c::check_name(&name).err());
        if !names.insert(name.to_lowercase()) {
            causes.push("it is declared twice".to_owned());
        }
        let mut version = |text: &str| text.parse().map_err(|cause| causes.push(cause)).ok();
        let is_core = element.name == "feature";
        let unreadable = Version { major: u16::MAX, minor: 0, patch: None };
        let core = is_core.then(|| {
            version(element.attribute("number").unwrap_or_default()).unwrap_or(unreadable)
        });
        let revision = element.attribute("revision").and_then(version);
        // Before v3.0.16 the attribute was `requires`, a list of names that are all needed.
        let depends = element.attribute("depends").map(str::to_owned);
        let depends =
            depends.or(element.attribute("requires").map(|names| names.replace(',', "+")));
        let depends = depends.filter(|text| !text.is_empty()).map(|text| depends::parse(&text));
        let depends = depends.and_then(|parsed| {
            parsed.map_err(|cause| causes.push(format!("`depends`: {cause}"))).ok()
        });
        let interface_name = |attribute| {
            element.attribute(attribute).filter(|name| c::is_identifier(name)).map(str::to_owned)
        };
        let mut requires = Vec::new();
        read_requirements(element, &mut requires);
        if let Some(cause) = causes.first() {
            self.defects.insert(name.clone(), element.location.error(format!("`{name}`: {cause}")));
        }
        self.interfaces.push(Interface {
            name,
            location: element.location.clone(),
            core,
            revision,
            experimental: ["experimental", "provisional"]
                .iter()
                .any(|flag| element.attribute(flag) == Some("true")),
            ratified: element.attribute("ratified").is_some(),
            depends: depends.unwrap_or_default(),
            promoted_to: interface_name("promotedto"),
            obsoleted_by: interface_name("obsoletedby"),
            requires,
        });
    }
}

fn c_text(element: &Element<'_>) -> String {
    element.text(&["type", "name", "enum"])
}

fn name_of(element: &Element<'_>) -> String {
    let child = || element.named("name").next().map(|name| name.text(&[]).trim().to_owned());
    let of_function = || element.named("proto").next().map(name_of);
    element
        .attribute("name")
        .map(str::to_owned)
        .or_else(child)
        .or_else(of_function)
        .unwrap_or_default()
}

fn member_text(member: &Element<'_>) -> String {
    let text = c_text(member);
    // Releases before v3.0.6 put `__extension__`, under an `#ifdef`, before an anonymous union.
    match text.split_once("#endif") {
        Some((guard, declaration)) if guard.contains("__extension__") => declaration.to_owned(),
        _ => text,
    }
}

/// The type that a `<proto>` and its `<param>`s declare.
fn read_function(element: &Element<'_>) -> StringResult<Type> {
    let proto = element.named("proto").next().ok_or("it has no <proto>")?;
    let params: Vec<String> = element.named("param").map(c_text).collect();
    Ok(Declaration::parse(&format!("{}({})", c_text(proto), params.join("\n,")))?.ty)
}

fn read_command(element: &Element<'_>) -> StringResult<Definition> {
    match read_function(element)? {
        Type::Function(signature)
            if signature.params.iter().all(|param| !param.name.is_empty()) =>
        {
            Ok(Definition::Command(*signature))
        }
        Type::Function(_) => Err("a parameter has no name".into()),
        _ => Err("it does not declare a function".into()),
    }
}

/// The core version that a block asks for. Other conditions only guard C headers against
/// redefinition or other platforms.
fn needed_core(block: &Element<'_>) -> Option<Version> {
    let defined = || block.attribute("condition")?.strip_prefix("defined(")?.strip_suffix(')');
    let name = block.attribute("depends").or_else(defined)?;
    name.strip_prefix("CL_VERSION_")?.replace('_', ".").parse().ok()
}

fn read_requirements(parent: &Element<'_>, requires: &mut Vec<Requirement>) {
    for block in parent.named("require") {
        let comment = block.attribute("comment").unwrap_or_default();
        // A type's name comes first, so a long heading need not be copied to every requirement.
        let heading: String =
            block.attribute("group").unwrap_or(comment).chars().take(256).collect();
        let deprecated_in = comment
            .split_once("deprecated in OpenCL ")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
        let needs_core = needed_core(block);
        for element in block.children() {
            let name = name_of(element);
            let is_header = name.ends_with(".h") || name == "stdint";
            let is_builtin = element.name == "type" && (is_header || c::is_builtin(&name));
            if matches!(element.name.as_str(), "type" | "enum" | "command") && !is_builtin {
                requires.push(Requirement {
                    name,
                    location: element.location.clone(),
                    deprecated_in,
                    needs_core,
                    heading: heading.clone(),
                });
            }
        }
        read_requirements(block, requires);
    }
}
