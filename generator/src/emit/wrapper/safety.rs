//! Writes a wrapper's `# Safety` section, with a sentence for each duty of its caller.

use crate::emit::{
    docs::Docs,
    markdown::{codes, enumerate, plain},
};
use crate::plan::{
    module::Command,
    wrapper::{Duty, Form, Id, Pass},
};

/// A parameter's name, as code.
pub fn code(form: &Form<'_>, at: Id<'_>) -> String {
    format!("`{}`", form[at].name)
}

pub fn describe(docs: &mut Docs, command: &Command<'_>, form: &Form<'_>) {
    if !form.is_unsafe() {
        return;
    }
    let (conditional, plain): (Vec<_>, Vec<_>) =
        form.duties.iter().partition(|duty| matches!(duty, Duty::With { .. }));
    let [conditional, plain] = [conditional, plain].map(|duties| {
        Vec::from_iter(duties.into_iter().filter_map(|duty| sentence(command, form, duty)))
    });
    docs.paragraph("# Safety").bullets(plain);
    if !conditional.is_empty() {
        docs.paragraph("Some keys and flags bring duties of their own:").bullets(conditional);
    }
}

pub fn sentence(command: &Command<'_>, form: &Form<'_>, duty: &Duty<'_>) -> Option<String> {
    let code = |at: &Id<'_>| code(form, *at);
    Some(match duty {
        Duty::LiveHandles(handles) => {
            let is_one = matches!(handles[..], [at] if matches!(form[at].pass, Pass::Handle(_)));
            let names = enumerate(&handles.iter().map(code).collect::<Vec<_>>());
            let live = if is_one { "a live handle" } else { "live handles" };
            let is_core = command.owner.core.is_some();
            let or_library = if is_core { ", or of its library if it came from `new`" } else { "" };
            format!("{names} must be {live} of this table's platform{or_library}.")
        }
        Duty::Version(version) => format!(
            "If the table came from `new` or `load`, the driver must have OpenCL {version}. A \
             loader crashes on an older one."
        ),
        Duty::DeviceHasExtension => {
            "Each device that the call concerns must have the extension.".to_owned()
        }
        Duty::Contents { of: at, members } => format!(
            "Each handle and pointer in {}{} must be null where the command allows that, or else be \
             valid for all that the driver does with it.",
            code(at),
            if members.is_empty() {
                String::new()
            } else {
                format!(" ({})", codes(members).join(", "))
            }
        ),
        Duty::Properties(at) => format!(
            "Any handle or pointer in {} must be valid for its key. A nested list under a key that \
             has no setter needs its own terminator.",
            code(at)
        ),
        Duty::Callback { function: at, user_data } => format!(
            "{} may be called later and on any thread{}. It must not unwind, nor make an OpenCL call that blocks.",
            code(at),
            user_data
                .map(|at| format!(", and {} must stay valid until its last call", code(&at)))
                .unwrap_or_default()
        ),
        Duty::Transfer { pointer, size, blocking } => {
            let bytes = size.map(|size| format!("{} bytes", code(&size)));
            transfer(form, *pointer, bytes.as_deref().unwrap_or("the whole region"), *blocking)
        }
        Duty::HostPointer(at) => format!(
            "Unless it is null or a flag gives it another meaning, {} must cover the whole object \
             and be aligned for the elements that kernels see in it. If the driver keeps it, it \
             must stay valid until the object is destroyed.",
            code(at)
        ),
        Duty::ReplyBuffers { room, query } => format!(
            "With `{}`, {} must hold pointers to buffers of the sizes that `{}` gives.",
            query.key,
            code(room),
            query.sizes.as_deref()?
        ),
        Duty::StableSizes(query) => format!(
            "With `{}`, the sizes must not grow between the query of `{}` and the end of this call.",
            query.key,
            query.sizes.as_deref()?
        ),
        Duty::StatedElsewhere => return None,
        Duty::Stated(duty) => plain(duty.text),
        Duty::With { constants, texts } => {
            format!("{}: {}", codes(constants).join(", "), plain(&texts.join(" ")))
        }
    })
}

/// The sentence on the host memory of a transfer that may not block. `amount` says how much is transferred.
pub fn transfer(form: &Form<'_>, pointer: Id<'_>, amount: &str, blocking: Id<'_>) -> String {
    let (access, others) =
        if form[pointer].read_only { ("reads", "write") } else { ("writes", "use") };
    format!(
        "{} must be valid for {access} of {amount}, and nothing else may {others} that memory, \
         until the command completes, which is after this call unless {} is set.",
        code(form, pointer),
        code(form, blocking)
    )
}
