//! The hand-written part of the module `owned`.
//!
//! What a file needs and offers is read from the file itself:
//! - it needs the types that it imports from `owned`, and the constants of `sys` that it names;
//! - it needs the generated methods in its `// Calls:` lines, since a call's text does not tell the method's type;
//! - `owned` offers its `pub` types, except those that are `#[doc(hidden)]`;
//! - the generated methods in a `// Called by:` line call the function below it.

use super::Support;
use clbind_registry::api::{Fault, Hook};

/// The oldest core version that has what the files call.
pub const LEAST_CORE: &str = "1.2";

macro_rules! files {
    ($($name:ident),* $(,)?) => {
        &[$(Support {
            name: concat!("owned/", stringify!($name)),
            text: include_str!(concat!("../../support/owned/", stringify!($name), ".rs")),
            needs: &[],
        }),*]
    };
}

/// The module has all of these, or is not there.
pub const BASE: &[Support] = files![
    aligned,
    allocation,
    answers,
    buffer,
    checked,
    context_state,
    dependency,
    devices,
    diagnosis,
    error,
    event,
    event_lists,
    everyday,
    explainers,
    fill_color,
    holders,
    icd,
    image,
    interceptors,
    internal_queue,
    kernel,
    kernel_pool,
    launch,
    locks,
    mapped,
    mapped_buffer,
    mapped_image,
    new_memory,
    numbers,
    object,
    options,
    parameter,
    pending,
    pinned,
    pipe,
    program,
    program_state,
    property_lists,
    queue,
    semaphore_state,
    span,
    staging,
    sub_buffers,
    transfer,
    typed_build,
    typed_data,
    typed_image,
    typed_memory,
    typed_program,
    typed_source,
    usage,
    user_event,
    wait_list,
    wakers,
];

/// The files that the tools share with `owned`. Each is a hidden module of it, so their items are not exported.
const SHARED_WITH_TOOLS: [&str; 2] = ["owned/diagnosis", "owned/icd"];

/// The files of the feature `cache`.
pub const CACHE: &[Support] = files![cache, cache_folder, cache_key];

/// Each of these is there if all that it needs is.
pub const OPTIONAL: &[Support] = files![pipe_argument, recording, svm, usm];

/// The name at the start of `text`.
fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}

/// The name after each `prefix`, such as `info::`, in the code of `file`.
pub fn names_after(file: Support, prefix: &str) -> impl Iterator<Item = &'static str> {
    let starts = file.text.match_indices(prefix).map(move |(start, _)| start + prefix.len());
    let places = starts.map(move |start| file.text.split_at(start));
    let in_code =
        places.filter(|(before, _)| !before.rsplit('\n').next().unwrap_or_default().contains("//"));
    in_code.map(|(_, after)| first_word(after)).filter(|name| !name.is_empty())
}

/// The constants of the registry that `file` names.
pub fn constants<'a>(file: Support) -> impl Iterator<Item = &'a str> {
    names_after(file, "sys::").filter(|name| name.starts_with("CL_")).map(|name| -> &str { name })
}

/// The generated items that `file` uses, as `Type`, `Type::method` or `unsafe Type::method`.
pub fn generated_items(file: Support) -> impl Iterator<Item = &'static str> {
    let lists = file.text.split("owned::{").skip(1).filter_map(|rest| rest.split('}').next());
    let imported = lists
        .flat_map(|list| list.split(','))
        .map(|item| first_word(item.trim()))
        .chain(names_after(file, "owned::"));
    let calls = file.text.lines().filter_map(|line| line.strip_prefix("// Calls: "));
    let types = imported.filter(|name| name.starts_with(char::is_uppercase));
    types.chain(calls.flat_map(|list| list.split(", ")))
}

/// The items that `owned` offers of `file`.
pub fn exports(file: Support) -> Vec<&'static str> {
    if SHARED_WITH_TOOLS.contains(&file.name) {
        return Vec::new();
    }
    let places = file.text.match_indices("\npub ").map(|(start, _)| file.text.split_at(start));
    let shown = places.filter(|(before, _)| !before.ends_with("#[doc(hidden)]"));
    let items = shown.filter_map(|(_, item)| {
        let mut words = item.split(' ').skip(1).skip_while(|word| *word == "unsafe");
        let is_type = ["struct", "enum", "trait", "type", "mod"].contains(&words.next()?);
        words.next().filter(|_| is_type).map(first_word)
    });
    let mut names = Vec::from_iter(items);
    names.sort_unstable();
    names
}

/// The function that may do the work of `method`, such as `Queue::enqueue_read_buffer`, in its wrapper's place.
pub fn interceptor(method: &str) -> Option<String> {
    called_by("interceptors", method)
}

/// The function that finds out why the wrapper of `method` has failed.
pub fn explainer(method: &str) -> Option<String> {
    called_by("explainers", method)
}

fn called_by(module: &str, method: &str) -> Option<String> {
    let file = BASE.iter().find(|file| file.name.ends_with(module))?;
    let mut parts = file.text.split("// Called by: ").skip(1);
    let has_it =
        |part: &&str| part.lines().take(1).flat_map(|line| line.split(", ")).any(|it| it == method);
    Some(format!("{module}::{}", first_word(parts.find(has_it)?.split_once("pub fn ")?.1)))
}

pub const IMAGE_FORMAT: &str = "cl_image_format";

// The handles that the files have code for.
pub const PLATFORM: &str = "cl_platform_id";
pub const DEVICE: &str = "cl_device_id";
pub const CONTEXT: &str = "cl_context";
pub const QUEUE: &str = "cl_command_queue";
pub const EVENT: &str = "cl_event";
pub const MEMORY: &str = "cl_mem";
pub const PROGRAM: &str = "cl_program";
pub const SEMAPHORE: &str = "cl_semaphore_khr";

/// The name of the type that owns `handle`, if the files treat that type specially. Their `Category` has a variant of
/// the same name.
pub fn category(handle: &str) -> Option<&'static str> {
    Some(match handle {
        PLATFORM => "Platform",
        DEVICE => "Device",
        CONTEXT => "Context",
        QUEUE => "Queue",
        EVENT => "Event",
        MEMORY => "Memory",
        _ => return None,
    })
}

/// Whether an object of the type `handle` has function tables of its own. Filling those can fail, and so can wrapping
/// its handle.
pub fn has_own_state(handle: &str) -> bool {
    [PLATFORM, DEVICE, CONTEXT].contains(&handle)
}

/// The faults of drivers that the files work round. Each is a field of `Faults`.
pub const FAULTS: &[Fault] = &[
    Fault::AllocationRacesWithFree,
    Fault::ArgumentInfoFailsBuild,
    Fault::EmptyKernelNamesCrash,
    Fault::EventCallbackDeadlocks,
    Fault::HiddenSubBuffersOutliveParent,
    Fault::ImagesNeedFeatureMacro,
    Fault::KernelKeepsArguments,
    Fault::MapsOnlyTheRegion,
    Fault::OutOfOrderQueueCrashes,
    Fault::OverlappingSubBuffersCrash,
    Fault::OversizeImageCrashes,
    Fault::PageableTransfersAreSlow,
    Fault::SemaphoreBlocksOnUserEvent,
    Fault::SemaphoreReuseHangs,
    Fault::StrayOptionCrashes,
    Fault::SubBufferImageCopyOverruns,
    Fault::SubBufferReleaseCrashes,
    Fault::SvmArgumentSticks,
];

/// What runs before a memory object is released.
pub const BEFORE_MEMORY_RELEASE: &str = "sub_buffers::before_release";

/// What a form with a closure asks of its caller. It does without its hook, since its work goes on after the call.
pub const UNHOOKED_DUTY: &str = "Nothing else may use the programs until the closure is called.";

/// The type of the objects that a hook is given before a call, and its function. That returns a guard, whose
/// `succeeded` is called after the call, and may still fail it.
pub fn hook_function(hook: Hook) -> (&'static str, &'static str) {
    match hook {
        Hook::AllocatesSvm => (CONTEXT, "allocation::allocating"),
        Hook::SignalsSemaphores => (SEMAPHORE, "semaphore_state::signal"),
        Hook::WaitsForSemaphores => (SEMAPHORE, "semaphore_state::wait"),
        Hook::SharesSemaphore => (SEMAPHORE, "semaphore_state::share"),
        Hook::WaitsForEvents => (EVENT, "event::awaited"),
        Hook::CreatesFromSource => (CONTEXT, "program_state::creating"),
        Hook::LocksProgram => (PROGRAM, "program_state::changing"),
        Hook::BuildsProgram => (PROGRAM, "program_state::building"),
        Hook::CompilesProgram => (PROGRAM, "program_state::compiling"),
        Hook::LinksProgram => (PROGRAM, "program_state::linking"),
        Hook::MakesKernels => (PROGRAM, "program_state::making_kernels"),
        Hook::UsesProgram => (PROGRAM, "program_state::using"),
    }
}
