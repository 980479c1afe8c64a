//! The facts on objects, memory and order: that they are complete, and fit the commands.

mod common;

use clbind_registry::{
    Definition, Model,
    api::{Blocking, Direction, Effects, Role, Usage},
    c::Member,
};
use clbind_testkit::{assert_mentions, need};
use common::model;
use std::collections::BTreeSet;

const FAN: &str = "
    <types><type category='define'>typedef struct _cl_fan_acme* <name>cl_fan_acme</name>;</type></types>
    <commands>
    <command><proto>cl_fan_acme <name>clCreateFanACME</name></proto><param>cl_context context, cl_int *errcode_ret</param></command>
    <command><proto>cl_int <name>clRetainFanACME</name></proto><param>cl_fan_acme fan</param></command>
    <command><proto>cl_int <name>clReleaseFanACME</name></proto><param>cl_fan_acme fan</param></command>
    <command><proto>cl_int <name>clHoldFanACME</name></proto><param>cl_fan_acme fan</param></command>
    <command><proto>cl_int <name>clDropFanACME</name></proto><param>cl_fan_acme fan</param></command>
    </commands>";
const FAN_COMMANDS: &str = "commands = { clCreateFanACME = {}, clRetainFanACME = {}, clReleaseFanACME = {}, clHoldFanACME = {}, clDropFanACME = {} }\n";

fn commands(model: &Model) -> impl Iterator<Item = (&str, Effects<'_>)> {
    model.registry().items.keys().filter_map(|name| Some((name.as_str(), model.effects(name)?)))
}

/// The names of the commands for which `holds`.
fn those(model: &Model, holds: impl Fn(&str, &Effects<'_>) -> bool) -> Vec<&str> {
    commands(model).filter(|(name, effects)| holds(name, effects)).map(|(name, _)| name).collect()
}

#[test]
fn every_handle_has_its_facts_or_a_reason() {
    let model = need!(model("", ""));
    let handles = model.handles();
    assert_eq!(handles.len(), 14);
    for handle in &handles {
        let is_counted =
            handle.retain.and(handle.release).and(handle.parent).and(handle.count_query).is_some();
        assert!(handle.is_stated && is_counted != handle.uncounted.is_some(), "{handle:?}");
    }
    let not_safe = handles.iter().filter(|handle| !handle.thread_safe).map(|handle| handle.name);
    assert_eq!(
        Vec::from_iter(not_safe),
        ["cl_command_buffer_khr", "cl_kernel", "cl_mutable_command_khr"]
    );
}

#[test]
fn every_command_and_every_reply_with_handles_has_its_facts_or_a_reason() {
    let model = need!(model("", ""));
    assert_eq!(commands(&model).count(), 260);
    let is_empty = |effects: &Effects<'_>| {
        let mut blank = Effects::default();
        (blank.is_stated, blank.none) = (effects.is_stated, effects.none);
        format!("{effects:?}") == format!("{blank:?}")
    };
    let wrong = those(&model, |_, effects| {
        !effects.is_stated || is_empty(effects) != effects.none.is_some()
    });
    assert_eq!(wrong, [""; 0]);
    for query in model.queries() {
        let has_handles = model.is_handle(model.innermost(&query.result));
        assert_eq!(query.is_owned, has_handles.then_some(false), "{}", query.key);
    }
}

/// Many entries were written from these same names and types, so this finds a slip or an omission, not a wrong rule.
#[test]
fn the_facts_agree_with_the_names_and_the_types() {
    let model = need!(model("", ""));
    let starting = |start: &'static str| those(&model, |name, _| name.starts_with(start));
    assert_eq!(those(&model, |_, own| own.retains.is_some()), starting("clRetain"));
    assert_eq!(those(&model, |_, own| own.releases.is_some()), starting("clRelease"));
    assert_eq!(those(&model, |_, own| own.enqueues.is_some()), starting("clEnqueue"));
    assert_eq!(those(&model, |_, own| own.records.is_some()), starting("clCommand"));
    let with = |part: &'static str| those(&model, |name, _| name.contains(part));
    assert_eq!(those(&model, |_, own| own.frees.is_some()), with("Free"));
    assert_eq!(those(&model, |_, own| own.maps.is_some()), with("Map"));
    assert_eq!(those(&model, |_, own| own.unmaps.is_some()), with("Unmap"));
    let allocating =
        those(&model, |name, own| own.allocates.is_some() || name == "clGetMemAllocInfoINTEL");
    assert_eq!(allocating, with("Alloc"));

    for (name, effects) in commands(&model) {
        let roles = model.roles(name);
        let flag = roles.iter().find(|own| own.id.name.starts_with("blocking")).map(|own| own.id);
        let stated = if let Blocking::If { flag, .. } = effects.blocks { Some(flag) } else { None };
        assert_eq!(stated, flag, "{name}");

        let Some(Usage::Calls(calls)) = model.usage(name) else { continue };
        let is_exclusive =
            calls[0].duties.iter().any(|duty| duty.text.starts_with("No other thread may use `"));
        assert_eq!(effects.exclusive.is_some(), is_exclusive, "{name}");

        // Each memory object and each address that a queue's command takes is accounted for.
        let ranges =
            [&effects.reads, &effects.writes, &effects.uses].into_iter().flatten().copied();
        let mapped = effects.maps.map(|own| own.range);
        let mut named = BTreeSet::from_iter(ranges.chain(mapped).map(|own| own.memory));
        if let Some(unmaps) = effects.unmaps {
            named.extend(unmaps.memory);
            named.insert(unmaps.pointer);
        }
        for own in roles.iter().filter(|_| effects.enqueues.or(effects.records).is_some()) {
            let is_host = matches!(
                own.role,
                Role::Bytes { .. } | Role::Rectangle { .. } | Role::Pixels { .. }
            );
            let is_memory = own.element.as_ref().unwrap_or(own.ty).name() == Some("cl_mem");
            let is_pointer = matches!(own.role, Role::Pointer { .. });
            if is_host || is_memory || is_pointer {
                assert!(named.contains(&own.id), "{name} {own:?}");
            }
            let is_written = effects.writes.iter().any(|range| range.memory == own.id);
            let is_source = own.id.name.starts_with("src_");
            let is_destination = own.id.name.starts_with("dst_");
            if named.contains(&own.id) && (is_host || is_source || is_destination) {
                let is_output = is_destination || own.direction == Direction::Out;
                assert_eq!(is_written, is_output, "{name} {own:?}");
            }
        }
    }
}

#[test]
fn each_pointer_in_a_struct_has_its_count_or_is_no_array() {
    let model = need!(model("", ""));
    let mut uncounted = Vec::new();
    for (name, item) in &model.registry().items {
        let Definition::Struct(members) = &item.definition else { continue };
        let pointers =
            members.iter().flat_map(Member::fields).filter(|field| field.ty.pointee().is_some());
        uncounted.extend(
            pointers
                .filter(|field| model.count_in(name, &field.name).is_none())
                .filter(|field| model.varying_count_in(name, &field.name).is_none())
                .map(|field| &field.name),
        );
    }
    assert_eq!(uncounted, ["resource", "anb_ptr", "ion_hostptr"]);
}

#[test]
fn a_vendors_handle_takes_a_few_lines() {
    let facts = "[handles.cl_fan_acme]\nretain = 'clHoldFanACME'\nrelease = 'clDropFanACME'\nparent = 'cl_context'
        [effects.clCreateFanACME]\nowned = ['result']\nkeeps = ['context']";
    let model = need!(model(FAN, &format!("{FAN_COMMANDS}{facts}")));
    assert_eq!(model.added_unmatched().count(), 0);
    let created = model.effects("clCreateFanACME").unwrap();
    assert!(created.gives[0].is_owned && created.origin.unwrap().name == "context");
    let [hold, drop] = ["clHoldFanACME", "clDropFanACME"].map(|name| model.effects(name).unwrap());
    assert_eq!((hold.retains.map(|fan| fan.position), hold.releases), (Some(0), None));
    assert_eq!((drop.retains, drop.releases.map(|fan| fan.position)), (None, Some(0)));
}

#[test]
fn an_overlay_without_such_facts_loads_and_nothing_is_guessed() {
    // It also takes the roles from a built-in command, whose built-in effects must not become an error.
    let commands =
        FAN_COMMANDS.replace("{ clCreate", "{ clEnqueueReadBuffer = { raw = 'No.' }, clCreate");
    let model = need!(model(FAN, &commands));
    assert_eq!(model.all_unmatched().count(), 0);
    assert!(!model.counted_handles().contains("cl_fan_acme"));
    let created = model.effects("clCreateFanACME").unwrap();
    assert!(!created.is_stated && created.gives.is_empty());
    for name in ["clRetainFanACME", "clReleaseFanACME"] {
        let effects = model.effects(name).unwrap();
        assert_eq!((effects.retains, effects.releases), (None, None));
    }
}

#[test]
fn a_fact_that_does_not_fit_is_reported_with_its_place() {
    for (entry, cause) in [
        ("handles.cl_uint = { uncounted = 'No.' }", "no handle `cl_uint`"),
        (
            "handles.cl_fan_acme = { retain = 'clHoldFanACME' }",
            "either a `release` of its own or `uncounted`",
        ),
        (
            "handles.cl_fan_acme = { release = 'clReleaseEvent' }",
            "does not take just a `cl_fan_acme`",
        ),
        (
            "handles.cl_fan_acme = { release = 'clDropFanACME', size_query = 'CL_MEM_SIZE' }",
            "no query of a `cl_fan_acme`",
        ),
        (
            "effects.clCreateFanACME = {}\nhandles.cl_fan_acme = { release = 'clDropFanACME' }",
            "`result` must be listed as `owned` or as `borrowed`",
        ),
        ("effects.clCreateKernelsInProgram = {}", "`kernels` must be listed"),
        (
            "effects.clCreateFanACME = { owned = ['result'], borrowed = ['result'] }\nhandles.cl_fan_acme = { release = 'clDropFanACME' }",
            "listed twice",
        ),
        ("effects.clDropFanACME = { owned = ['fan'] }", "`fan` gives no handle"),
        (
            "effects.clGetPlatformIDs = { owned = ['platforms'] }",
            "a `cl_platform_id` has no release",
        ),
        (
            "effects.clFinish = { allocates = { size = 'size', freed_by = [] } }",
            "a pointer as the result",
        ),
        (
            "effects.clSVMAlloc = { allocates = { size = 'size', freed_by = ['clFinish'] } }",
            "`clFinish` have no `frees`",
        ),
        ("effects.clEnqueueCopyBuffer = { enqueues = 'size' }", "is not a handle"),
        (
            "effects.clEnqueueTask = { enqueues = 'command_queue', blocks = 'kernel' }",
            "is not a `cl_bool`",
        ),
        ("effects.clSVMFree = { reads = ['svm_pointer'] }", "for a command that `enqueues`"),
        (
            "effects.clEnqueueCopyBuffer = { enqueues = 'command_queue', reads = [{ memory = 'src_buffer', offset = 'size' }] }",
            "do not go together",
        ),
        ("counts.cl_image_format = { image_channel_order = 'image_channel_order' }", "is no array"),
        (
            "queries.cl_mem_info.CL_MEM_SIZE = { result = 'size_t', owned = true }",
            "a result that has handles",
        ),
        (
            "queries.cl_mem_info.CL_MEM_SIZE = { result = 'size_t', property_list = true }",
            "no array of a property list's words",
        ),
    ] {
        let model = need!(model(FAN, &format!("{FAN_COMMANDS}{entry}")));
        let found = Vec::from_iter(model.added_unmatched().map(ToString::to_string));
        assert_mentions(&found.concat(), &["acme.toml:2", cause]);
    }
}
