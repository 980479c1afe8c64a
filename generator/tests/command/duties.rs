//! Which wrappers are `unsafe`, and what their `# Safety` sections say.

use crate::scratch::*;
use std::collections::BTreeMap;

/// Each method of the tables in `source`: its `# Safety` section, if it is unsafe, and its parameters.
fn methods(source: &str) -> BTreeMap<String, (Option<String>, String)> {
    // A method of `owned` links to its wrapper.
    let is_wrapper =
        |block: &str| block.contains("/// # Errors") && !block.contains("::Functions::");
    let mut methods = BTreeMap::new();
    for block in source.replace('\r', "").split("\n\n") {
        let Some((head, rest)) = block.split_once(" fn ").filter(|_| is_wrapper(block)) else {
            continue;
        };
        let section = head.split_once("# Safety").map(|(_, rest)| rest.replace("///", ""));
        let section = section.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        let name = rest.split(['(', '<']).next().unwrap();
        let has_duties = section.as_ref().is_some_and(|text| text.starts_with("- "));
        assert_eq!(has_duties, head.ends_with("unsafe"), "{name}");
        methods.insert(name.to_owned(), (section, rest.split(" -> ").next().unwrap().to_owned()));
    }
    methods
}

fn checked_in() -> BTreeMap<String, (Option<String>, String)> {
    let files = snapshot(&root().join("generated/src")).into_iter();
    let each = files.flat_map(|(path, bytes)| {
        let module = path.split(['/', '.']).next().unwrap().to_owned();
        methods(str::from_utf8(&bytes).unwrap())
            .into_iter()
            .map(move |(name, facts)| (format!("{module}::{name}"), facts))
    });
    each.collect()
}

#[test]
fn a_wrapper_is_safe_only_if_the_driver_can_follow_nothing_in_its_arguments() {
    let scratch = need!(Scratch::new());
    let types = "
        <type name='plain'>typedef struct { cl_uint number; cl_float2 pair; char text[4]; } plain;</type>
        <type name='handle'>typedef struct { cl_uint number; cl_mem buffer; } handle;</type>
        <type name='pointer'>typedef struct { const char *text; } pointer;</type>
        <type name='callback'>typedef struct { void (*notify)(void); } callback;</type>
        <type name='row'>typedef pointer row[2];</type>
        <type name='deep'>typedef struct { plain first; union { int number; row rows[2]; } either; } deep;</type>";
    let (mut cases, mut prototypes, mut entries) = (Vec::new(), Vec::new(), String::new());
    for ty in ["plain", "handle", "pointer", "callback", "deep", "cl_mem"] {
        let untyped =
            format!("params.p = {{ role = 'reference', element = '{ty}', optional = true }}");
        for (way, params, roles) in [
            ("reference", format!("const {ty} *p"), "params.p = { role = 'reference' }"),
            ("untyped", "const void *p".to_owned(), &untyped),
            (
                "slice",
                format!("const {ty} *p, size_t n"),
                "params.p = { role = 'slice', count = 'n' }",
            ),
            ("value", format!("{ty} p"), ""),
            ("out", format!("{ty} *p"), "params.p = { role = 'out' }"),
        ] {
            cases.push((ty, way));
            prototypes.push(format!("cl_int cl_{ty}_{way}({params})"));
            entries += &format!("[commands.cl_{ty}_{way}]\n{roles}\n");
        }
    }
    let prototypes = Vec::from_iter(prototypes.iter().map(String::as_str));
    scratch.write_acme(types, &prototypes, &entries);
    scratch.generate(ACME).succeeded();
    scratch.cargo("acme", "check").succeeded();
    let methods = methods(&scratch.read("acme/src/acme_x.rs"));
    for (ty, way) in cases {
        let section = &methods[&format!("{ty}_{way}")].0;
        let has_duty = section.as_ref().is_some_and(|text| text.contains("`p`"));
        assert_eq!(has_duty, ty != "plain" && way != "out", "{ty} {way}");
    }
}

#[test]
fn a_query_whose_reply_holds_buffers_is_unsafe_without_any_handle() {
    let scratch = need!(Scratch::new());
    let query = "cl_int clAskACME(cl_program_info param_name, size_t param_value_size, void *param_value, size_t *param_value_size_ret)";
    let overlay = "constant_duties.CL_PROGRAM_BINARIES = []\n[commands.clAskACME]";
    scratch.write_acme("", &[query], overlay);
    scratch.generate(ACME).succeeded();
    let methods = methods(&scratch.read("acme/src/acme_x.rs"));
    assert_mentions(methods["ask"].0.as_ref().unwrap(), &["must not grow"]);
    assert_mentions(methods["ask_into"].0.as_ref().unwrap(), &["must hold pointers"]);
}

#[test]
fn the_duties_that_the_specification_gives_are_stated() {
    let methods = checked_in();
    for (wrapper, words) in [
        ("core_api::get_program_info", "No build, compile or link"),
        ("core_api::create_command_queue_with_properties", "must have OpenCL 2.0"),
        ("core_api::retain_device", "must have OpenCL 1.2"),
        ("core_api::get_kernel_suggested_local_work_size", "reports OpenCL 3.1 without it"),
        ("ext_image_requirements_info::get_image_requirements_info", "`mem_object`"),
        (
            "khr_semaphore::create_semaphore_with_properties",
            "must not be used, closed or imported again",
        ),
        ("core_api::create_buffer_with_properties", "must not be used, closed or imported again"),
        ("khr_external_semaphore::get_semaphore_handle_for_type", "the caller's to close"),
        ("khr_semaphore::enqueue_wait_semaphores", "two waits"),
        ("khr_semaphore::enqueue_signal_semaphores", "two signals"),
        ("khr_gl_sharing::create_from_gl_buffer", "between its acquire and its release"),
        ("khr_gl_sharing::enqueue_acquire_gl_objects", "`glFinish`"),
        ("khr_gl_event::create_event_from_gl_sync", "live OpenGL fence"),
        ("core_api::set_kernel_arg", "does not retain its arguments"),
        ("core_api::set_kernel_arg", "A buffer may also be null"),
        ("core_api::clone_kernel", "No other thread may use"),
        ("core_api::create_buffer_from_ptr", "aligned"),
        ("core_api::create_buffer_from_ptr", "`allocation_type`"),
        ("core_api::create_image_imported", "`ANativeWindowBuffer`"),
        ("core_api::set_event_callback", "call that blocks"),
        ("core_api::release_mem_object", "user event"),
        ("khr_command_buffer::enqueue_command_buffer", "SIMULTANEOUS_USE"),
        (
            "khr_command_buffer_mutable_dispatch::update_mutable_commands",
            "as many items as its count says",
        ),
        ("core_api::create_program_with_binary", "undamaged"),
        ("core_api::enqueue_read_buffer", "count bytes"),
    ] {
        assert_mentions(methods[wrapper].0.as_ref().unwrap(), &[words]);
    }
}

/// A duty that commands share must not speak of a parameter that one of them lacks.
#[test]
fn a_duty_names_only_parameters_that_its_wrapper_has() {
    let methods = checked_in();
    let has = |signature: &str, name: &str| signature.contains(&format!(" {name}: "));
    // These are also members of the structs that duties describe, or belong to a callback.
    let elsewhere = ["arg_value", "buffer", "command", "mem_object", "user_data", "work_dim"];
    let mut checked = 0;
    for (wrapper, (section, signature)) in &methods {
        let names = section.iter().flat_map(|text| text.split('`').skip(1).step_by(2));
        for name in names.filter(|name| methods.values().any(|(_, other)| has(other, name))) {
            let is_in_a_struct = elsewhere.contains(&name)
                && ["image", "context", "mutable"].iter().any(|word| wrapper.contains(word));
            assert!(has(signature, name) || is_in_a_struct, "{wrapper} has no `{name}`");
            checked += 1;
        }
    }
    assert!(checked > 500, "{checked}");
}
