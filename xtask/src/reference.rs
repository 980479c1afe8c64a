//! Writes the text that `clbind explain` prints for each name.
//!
//! An entry starts with a line `# NAME`, or `# NAME VALUE` for an integer constant. No other line starts with `#`.

use clbind_gen::registry::{Definition, Interface, Item, Model, api::Group};
use std::collections::BTreeMap;

/// The most names that one line lists.
const MAX_LISTED: usize = 6;

/// For each status and each cause of it, the commands that give it.
type CommandsByCause<'a> = BTreeMap<&'a str, BTreeMap<&'a str, Vec<&'a str>>>;

pub fn text(model: &Model) -> String {
    let (registry, groups, mut by_cause) =
        (model.registry(), model.groups(), CommandsByCause::new());
    let mut items = Vec::from_iter(
        registry.items.values().filter(|item| !registry.defects.contains_key(&item.name)),
    );
    items.sort_by_key(|item| (!model.is_core(&item.name), &item.name));
    for item in &items {
        for status in model.statuses(&item.name) {
            for cause in status.causes {
                by_cause.entry(status.name).or_default().entry(cause).or_default().push(&item.name);
            }
        }
    }
    let items = items.iter().map(|item| entry(model, item, &groups, &by_cause));
    items.chain(registry.extensions().map(|own| extension(model, own))).collect()
}

/// `text` as one line with this many spaces before it.
fn line(indent: usize, text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    format!("{:indent$}{}\n", "", Vec::from_iter(words).join(" "))
}

fn meaning(model: &Model, name: &str) -> String {
    match (model.summary(name), model.why_unpublished(name)) {
        (Some(summary), _) => line(2, summary),
        (None, Some(reason)) => line(2, &format!("Its meaning is not published. {reason}")),
        (None, None) => String::new(),
    }
}

fn listed(names: &[&str]) -> String {
    match names.split_at_checked(MAX_LISTED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// The lines under a heading, or nothing if there are none.
fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let lines = String::from_iter(lines.into_iter().map(|text| line(4, &text)));
    if lines.is_empty() { lines } else { format!("\n  {heading}:\n{lines}") }
}

fn extension(model: &Model, Interface { name, requires, .. }: &Interface) -> String {
    let commands = requires.iter().filter(|own| model.signature(&own.name).is_some());
    let commands = section("Commands", commands.map(|own| own.name.clone()));
    format!("# {name}\n{name}: an extension\n{}{commands}", meaning(model, name))
}

/// The first core version that has `name`, and the extensions that do.
fn origin(model: &Model, name: &str) -> String {
    let owners = || model.requirements(name).map(|(owner, _)| owner);
    let core =
        owners().filter_map(|owner| owner.core).min().map(|version| format!("OpenCL {version}"));
    let extensions = owners().filter(|owner| owner.core.is_none()).map(|owner| owner.name.as_str());
    let mut names = Vec::from_iter(core.as_deref().into_iter().chain(extensions));
    names.dedup();
    if names.is_empty() { String::new() } else { format!(", from {}", listed(&names)) }
}

fn entry(
    model: &Model,
    item: &Item,
    groups: &[Group<'_>],
    by_cause: &CommandsByCause<'_>,
) -> String {
    let name = item.name.as_str();
    let part =
        |part: &str, summary: Option<&str>| format!("{part}: {}", summary.unwrap_or("(not known)"));
    let (kind, details) = match &item.definition {
        Definition::Command(signature) => {
            let parameters = signature
                .params
                .iter()
                .map(|own| part(&own.to_string(), model.parameter_summary(name, own)));
            let statuses = model.statuses(name).into_iter();
            let statuses = statuses
                .map(|own| format!("{} ({}): {}", own.name, own.value, own.causes.join("; ")));
            let details = section("Parameters", parameters) + &section("Errors", statuses);
            ("a command".to_owned(), details)
        }
        Definition::Constant(_) => constant(model, name, by_cause),
        Definition::Struct(_) | Definition::Union(_) => {
            let fields = item.definition.fields();
            let fields =
                fields.map(|own| part(&own.to_string(), model.member_summary(name, &own.name)));
            ("a type with members".to_owned(), section("Members", fields))
        }
        Definition::Alias(ty) => {
            let members =
                groups.iter().filter(|group| group.name == name).flat_map(|group| &group.members);
            let details = section("Values", members.map(|member| (*member).to_owned()));
            (format!("another name for {ty}"), details)
        }
        Definition::Handle => ("a type of handle".to_owned(), String::new()),
        Definition::Macro { .. } => ("a macro".to_owned(), String::new()),
        Definition::Opaque => ("a type of another API".to_owned(), String::new()),
        Definition::Vector { element, lanes } => {
            (format!("a vector of {lanes} {element}"), String::new())
        }
    };
    let value = model.integer(name).map(|value| format!(" {value}")).unwrap_or_default();
    format!(
        "# {name}{value}\n{name}: {kind}{}\n{}{details}",
        origin(model, name),
        meaning(model, name)
    )
}

/// What kind of constant `name` is, and for a status its causes. Those that many commands share come first.
fn constant(model: &Model, name: &str, by_cause: &CommandsByCause<'_>) -> (String, String) {
    let kind = match (model.constant(name), model.integer(name)) {
        (Some(constant), Some(value)) if constant.is_status => format!("the status {value}"),
        (Some(constant), Some(value @ 10..)) => format!("the {} {value:#X}", constant.type_name),
        (Some(constant), Some(value)) => format!("the {} {value}", constant.type_name),
        _ => "a constant".to_owned(),
    };
    let reply = model.queries().iter().find(|query| query.key == name);
    let reply =
        reply.map(|query| format!(", a key whose reply is {}", query.result)).unwrap_or_default();
    let mut causes = Vec::from_iter(by_cause.get(name).into_iter().flatten());
    causes.sort_by_key(|(_, commands)| std::cmp::Reverse(commands.len()));
    let causes =
        causes.into_iter().map(|(cause, commands)| format!("{cause} ({})", listed(commands)));
    (kind + &reply, section("Causes", causes))
}
