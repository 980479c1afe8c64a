//! The tables that `list` and `profiles` print.

use clbind_gen::{
    Profile,
    registry::{Interface, Model, Result},
};

/// The table of built-in profiles. Each is described by the comment on its first line.
pub fn profiles() -> Result<String> {
    let row = |[name, version, about]: [&str; 3]| format!("{name:14}  {version:7}  {about}\n");
    let mut text = row(["PROFILE", "VERSION", "STANDS IN FOR"]);
    for name in Profile::builtin_names() {
        let profile = Profile::find(name.as_ref())?;
        let about = profile.text().lines().next().unwrap_or_default();
        text += &row([name, profile.package().1, about.trim_matches(['#', ' ', '.'])]);
    }
    Ok(text)
}

pub fn list(model: &Model) -> String {
    let registry = model.registry();
    let mut extensions: Vec<&Interface> = registry
        .extensions()
        .filter(|extension| !registry.defects.contains_key(&extension.name))
        .collect();
    extensions.sort_by_key(|extension| extension.name.to_lowercase());
    let width = extensions.iter().map(|extension| extension.name.len()).max().unwrap_or(0);
    let row = |[name, revision, status, commands]: [&str; 4]| {
        format!("{name:width$}  {revision:8}  {status:12}  {commands}").trim_end().to_owned() + "\n"
    };
    let mut text = row(["EXTENSION", "REVISION", "STATUS", "COMMANDS"]);
    for extension in extensions {
        let status = match extension {
            _ if model.is_from_vendor(&extension.name) => "not Khronos",
            Interface { experimental: true, .. } => "experimental",
            Interface { obsoleted_by: Some(_), .. } => "obsolete",
            Interface { promoted_to: Some(_), .. } => "promoted",
            Interface { ratified: true, .. } => "ratified",
            _ => "stable",
        };
        let is_command = |name: &&str| model.signature(name).is_some();
        let commands: Vec<&str> =
            extension.requires.iter().map(|item| item.name.as_str()).filter(is_command).collect();
        let revision = extension.revision.map_or("-".to_owned(), |revision| revision.to_string());
        text += &row([&extension.name, &revision, status, &commands.join(" ")]);
    }
    text
}
