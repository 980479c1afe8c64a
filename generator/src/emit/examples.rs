//! The examples in the reference. Their text is in `generator/docs`, under the name of their module or type.

use crate::plan::Plan;

macro_rules! examples {
    ($($name:ident),*) => {
        &[$((stringify!($name), include_str!(concat!("../../docs/", stringify!($name), ".md")))),*]
    };
}

const EXAMPLES: &[(&str, &str)] = examples![
    Buffer,
    Context,
    Device,
    Event,
    Kernel,
    Program,
    Queue,
    intel_create_buffer_with_properties,
    khr_create_command_queue,
    khr_semaphore,
    owned
];

/// The Markdown section for the item `name`. A module has none, since it cannot know its own path.
pub fn section(plan: &Plan<'_>, name: &str) -> Option<String> {
    let (_, text) = EXAMPLES.iter().find(|(own, _)| *own == name)?;
    let crate_name = plan.package.as_ref()?.name.replace('-', "_");
    Some(text.replace("clbind::", &format!("{crate_name}::")))
}

/// A hand-written file, with the example of each of its structs at the end of that one's docs.
pub fn added_to(plan: &Plan<'_>, mut source: String) -> String {
    for (name, _) in EXAMPLES {
        let Some(start) = source.find(&format!("\npub struct {name}<")) else { continue };
        let Some(section) = section(plan, name) else { continue };
        let lines = section.lines().map(|line| format!("\n/// {line}").trim_end().to_owned());
        source.insert_str(start, &format!("\n///{}", String::from_iter(lines)));
    }
    source
}
