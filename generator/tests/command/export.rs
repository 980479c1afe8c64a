//! `clbind-gen export`. The expected facts are those of the specification.

use crate::scratch::*;
use clbind_gen::Selection;
use clbind_testkit::generated_sources;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn export(scratch: &Scratch, arguments: &str) -> Value {
    scratch.json(&format!("export --registry cl.xml {arguments}"))
}

fn validator() -> impl Fn(&Value) -> Result<(), String> {
    let bytes = std::fs::read(root().join("registry/export.schema.json")).unwrap();
    let schema = serde_json::from_slice(&bytes).unwrap();
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:export", schema).unwrap();
    let index = compiler.compile("urn:export", &mut schemas).unwrap();
    move |export| schemas.validate(export, index).map_err(|error| format!("{error:#}"))
}

fn all_values(value: &Value) -> Vec<&Value> {
    let inner: Vec<&Value> = match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(members) => members.values().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().flat_map(all_values).chain([value]).collect()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[track_caller]
fn assert_has(actual: &Value, expected: Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(key), Some(value), "`{key}` of {actual}");
    }
}

fn parameter<'a>(call: &'a Value, name: &str) -> &'a Value {
    let parameters = call["parameters"].as_array().unwrap();
    parameters.iter().find(|parameter| parameter["name"] == name).unwrap()
}

#[test]
fn each_release_is_valid_by_the_schema_and_a_planted_fault_is_not() {
    let validate = validator();
    for tag in ["v3.0.14", "v3.0.19", "v3.1.1"] {
        assert_eq!(validate(&export(&need!(Scratch::of_release(tag)), "")), Ok(()), "{tag}");
    }
    let good = export(&need!(Scratch::new()), "--extension khr_semaphore");
    assert_eq!(validate(&good), Ok(()));
    for (place, fault) in [
        ("/format", json!(2)),
        ("/constants/CL_SUCCESS/value", json!(0)),
        ("/commands/clRetainSemaphoreKHR/parameters/0/role", json!("handel")),
        ("/commands/clRetainSemaphoreKHR/parameters/0/shape/kind", json!("pointer")),
    ] {
        let mut bad = good.clone();
        *bad.pointer_mut(place).unwrap() = fault;
        assert!(validate(&bad).is_err(), "{place}");
    }
}

#[test]
fn commands_have_their_roles_duties_and_owners() {
    let commands = &export(&need!(Scratch::new()), "")["commands"];
    assert_eq!(keys(commands).len(), 260);
    for (command, name, facts) in [
        (
            "clEnqueueWaitSemaphoresKHR",
            "sema_objects",
            json!({"type": "const cl_semaphore_khr *", "role": "slice", "count": "num_sema_objects", "direction": "in", "nullable": false}),
        ),
        (
            "clEnqueueWaitSemaphoresKHR",
            "sema_payload_list",
            json!({"count": "num_sema_objects", "nullable": true}),
        ),
        (
            "clEnqueueWaitSemaphoresKHR",
            "event",
            json!({"role": "out", "count": null, "direction": "out", "nullable": true}),
        ),
        (
            "clEnqueueReadBuffer",
            "ptr",
            json!({"role": "bytes", "count": "size", "blocking": "blocking_read", "direction": "out", "nullable": false}),
        ),
        ("clEnqueueWriteBuffer", "ptr", json!({"direction": "in"})),
        ("clEnqueueCopyBufferRect", "region", json!({"role": "array", "count": 3})),
        (
            "clGetDeviceIDs",
            "devices",
            json!({"role": "list", "count": "num_entries", "count_ret": "num_devices"}),
        ),
        ("clGetDeviceInfo", "param_name", json!({"role": "key", "key_type": "cl_device_info"})),
        (
            "clCreateCommandQueueWithPropertiesKHR",
            "properties",
            json!({"role": "properties", "list": "cl_queue_properties", "nullable": true}),
        ),
        ("clInitLayer", "target_dispatch", json!({"role": null, "direction": null})),
    ] {
        assert_has(parameter(&commands[command], name), facts);
    }
    let owner = &commands["clEnqueueTask"]["owners"][0];
    assert_has(owner, json!({"name": "CL_VERSION_1_0", "deprecated_in": "2.0"}));
    let outcome = &commands["clLinkProgram"]["outcome"];
    assert_has(outcome, json!({"status": "errcode_ret", "also_on_failure": true}));
    let variant = &commands["clCreateContext"]["variants"]["without_devices"];
    assert_has(parameter(variant, "devices"), json!({"role": "zero"}));
    let duties = commands["clEnqueueReadBuffer"]["duties"].to_string();
    assert_mentions(&duties, &["`ptr` must stay valid until the command completes"]);
    let duties = commands["clSetKernelArg"]["duties"].to_string();
    assert_mentions(&duties, &["exclusive_kernel", "thread"]);
    assert!(commands["clInitLayer"]["undescribed"].is_string());
}

#[test]
fn values_layouts_queries_lists_and_revisions() {
    let export = export(&need!(Scratch::new()), "");
    for (place, facts) in [
        ("/constants/CL_ULONG_MAX", json!({"type": "cl_ulong", "value": u64::MAX.to_string()})),
        ("/constants/CL_LONG_MIN", json!({"value": i64::MIN.to_string()})),
        (
            "/constants/CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM",
            json!({"value": u64::MAX.to_string(), "value_32": u32::MAX.to_string()}),
        ),
        ("/constants/CL_FLT_EPSILON", json!({"value": "1.1920928955078125e-7"})),
        ("/constants/CL_INFINITY", json!({"value": "Infinity"})),
        ("/constants/CL_MEM_USE_HOST_PTR", json!({"value": "8", "retains_host_pointer": true})),
        ("/types/cl_float4", json!({"kind": "vector", "element": "cl_float", "lanes": 4})),
        (
            "/structs/cl_name_version/members/1/shape",
            json!({"kind": "array", "of": {"kind": "char"}, "length": 64}),
        ),
        (
            "/structs/cl_image_desc/members/9/union/1",
            json!({"name": "mem_object", "type": "cl_mem"}),
        ),
        (
            "/queries/cl_program_info/CL_PROGRAM_BINARIES",
            json!({"answer": "buffers", "sizes": "CL_PROGRAM_BINARY_SIZES"}),
        ),
        (
            "/queries/cl_kernel_sub_group_info/CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT/input",
            json!({"type": "size_t"}),
        ),
        (
            "/property_lists/cl_semaphore_properties_khr/keys/CL_SEMAPHORE_TYPE_KHR",
            json!({"terminator": null, "required": true}),
        ),
        (
            "/property_lists/cl_mem_properties/keys/CL_MEM_DEVICE_HANDLE_LIST_KHR",
            json!({"type": "cl_device_id", "terminator": "CL_MEM_DEVICE_HANDLE_LIST_END_KHR"}),
        ),
        (
            "/extensions/cl_khr_external_semaphore",
            json!({"revision": "1.0.1", "depends": [["CL_VERSION_1_2", "cl_khr_semaphore"]]}),
        ),
        (
            "/groups/cl_filter_mode",
            json!({"bits": false, "members": ["CL_FILTER_NEAREST", "CL_FILTER_LINEAR"]}),
        ),
    ] {
        assert_has(export.pointer(place).expect(place), facts);
    }
    // JavaScript reads every JSON number as a `double`.
    let numbers = all_values(&export).into_iter().filter_map(Value::as_number);
    assert!(numbers.map(|number| number.as_i64().unwrap().abs()).max() < Some(1 << 53));
}

#[test]
fn objects_memory_order_callbacks_and_refusals() {
    let export = export(&need!(Scratch::new()), "");
    let command = |name: &str| &export["commands"][name];
    let sha256 = "95bcb00efb6cd95feb878ed2e85befe6edafb7f35342eacd6461dfad7cd4af81";
    assert_eq!(export["registry"], json!({"release": "v3.1.1", "sha256": sha256}));
    assert_eq!([&export["dispatch"][0], &export["dispatch"][47]], ["clGetPlatformIDs", "clFinish"]);
    assert_has(
        &export["handles"]["cl_mem"],
        json!({"retain": "clRetainMemObject", "release": "clReleaseMemObject", "parent": "cl_context"}),
    );
    assert_has(&export["handles"]["cl_platform_id"], json!({"retain": null, "release": null}));
    let gives = |name| &command(name)["effects"]["gives"];
    assert_eq!(
        *gives("clCreateKernelsInProgram"),
        json!([{"output": "kernels", "handle": "cl_kernel", "is_owned": true}])
    );
    assert_eq!(gives("clGetDeviceIDs")[0]["is_owned"], false);
    assert_eq!(export["queries"]["cl_mem_info"]["CL_MEM_CONTEXT"]["is_owned"], false);
    assert_has(
        &command("clEnqueueWriteBuffer")["effects"],
        json!({
            "enqueues": "command_queue",
            "blocks": {"kind": "if", "flag": "blocking_write"},
            "reads": [{"memory": "ptr", "extent": {"kind": "bytes", "offset": null, "size": "size"}}],
            "writes": [{"memory": "buffer", "extent": {"kind": "bytes", "offset": "offset", "size": "size"}}],
        }),
    );
    let freed_by = &command("clSVMAlloc")["effects"]["allocates"]["freed_by"];
    assert_eq!(*freed_by, json!(["clSVMFree", "clEnqueueSVMFree", "clSVMFreeWithPropertiesKHR"]));
    let maps = &command("clEnqueueMapImage")["effects"]["maps"];
    assert_eq!(maps["unmapped_by"], "clEnqueueUnmapMemObject");
    let member = &export["structs"]["cl_mutable_dispatch_config_khr"]["members"][5];
    assert_has(member, json!({"name": "arg_list", "count": "num_args"}));
    assert_has(
        &command("clCreateContext")["callback"],
        json!({"called": "until_destroyed", "destructor": "clSetContextDestructorCallback"}),
    );
    let routing = &command("clCreateContextFromType")["routing"];
    assert_eq!(routing["place"]["key"], "CL_CONTEXT_PLATFORM");
    let queue = parameter(command("clFinish"), "command_queue");
    assert_eq!(queue["refusals"]["invalid"], "CL_INVALID_COMMAND_QUEUE");
    let kernel_name = parameter(command("clCreateKernel"), "kernel_name");
    assert_eq!(kernel_name["read_on_failure"][0], "CL_INVALID_KERNEL_NAME");
    let rules = command("clEnqueueFillBuffer")["rules"].as_array().unwrap();
    let largest = rules.iter().find(|rule| rule["name"] == "pattern-too-large").unwrap();
    assert_eq!(largest["parameter"], "pattern_size");
    assert_eq!(largest["must"]["at_most"], 128);
}

#[test]
fn it_has_no_name_that_only_rust_has() {
    let scratch = need!(Scratch::new());
    let words = |text: &str| -> BTreeSet<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
    };
    let generated = generated_sources();
    let declared = ["pub unsafe fn ", "pub const ", "pub type ", "pub mod "]
        .iter()
        .flat_map(|start| generated.split(start).skip(1));
    let names = declared.filter_map(|rest| rest.split(['(', '<', ':', ' ', ';']).next());
    let is_compound =
        |name: &&str| name.contains('_') || name.matches(char::is_uppercase).count() > 1;
    let rust = &names.filter(is_compound).map(str::to_owned).collect::<BTreeSet<_>>()
        - &words(&(scratch.read("cl.xml") + include_str!("../../../registry/overlay/vendors.xml")));
    for name in ["enqueue_wait_semaphores", "DeviceName", "QueueProperties", "khr_semaphore"] {
        assert!(rust.contains(name), "{name}");
    }
    let shared = &rust & &words(&export(&scratch, "").to_string());
    // The headers have the vector types, which cl.xml lacks. The others are words of the export's own.
    let prose = ["CPU", "GPU", "NUMA", "NV21", "YV12", "property_lists", "sRGB"];
    let is_ours = |name: &&String| !name.starts_with("cl_") && !prose.contains(&name.as_str());
    assert_eq!(shared.iter().filter(is_ours).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_extension_alone_has_all_that_it_refers_to() {
    let input = need!(Scratch::new()).input();
    let registry = input.model().registry();
    for extension in registry.extensions() {
        let mut selection = Selection::default();
        selection.extensions.push(extension.name.clone());
        let (export, warnings) = clbind_gen::export(&input, &selection).unwrap();
        assert_eq!(warnings, []);
        let export = serde_json::to_value(export).unwrap();
        let defined: BTreeSet<&str> = ["commands", "types", "structs", "constants", "macros"]
            .iter()
            .flat_map(|part| keys(&export[part]))
            .collect();
        let values = all_values(&export);
        let members =
            values.iter().filter_map(|value| value.as_object()).flat_map(|members| members.keys());
        let named =
            values.iter().filter_map(|value| value.as_str()).chain(members.map(String::as_str));
        let missing: Vec<&str> = named
            .filter(|name| registry.items.contains_key(*name) && !defined.contains(name))
            .collect();
        assert_eq!(missing, [""; 0], "{}", extension.name);
        for list in values.iter().filter_map(|value| value["list"].as_str()) {
            assert!(export["property_lists"][list].is_object(), "{list}");
        }
    }
}

#[test]
fn it_takes_the_flags_of_generating_and_gives_the_same_bytes() {
    let scratch = need!(Scratch::new());
    let bytes = |arguments| scratch.run(arguments).succeeded().stdout;
    assert!(bytes("export --registry cl.xml") == bytes("--registry cl.xml --all export"));
    scratch.write("part.toml", "extensions = ['khr_external_semaphore']\ncore = '1.1'");
    assert!(
        bytes("export --registry cl.xml --selection part.toml")
            == bytes("--core 1.1 export --registry cl.xml --extension KHR_external_semaphore")
    );
    let part = export(&scratch, "--selection part.toml");
    assert_eq!(keys(&part["versions"]), ["CL_VERSION_1_0", "CL_VERSION_1_1"]);
    assert_eq!(keys(&part["extensions"]), ["cl_khr_external_semaphore", "cl_khr_semaphore"]);
    assert!(part["commands"]["clCreateBuffer"].is_object());
    assert!(part["commands"]["clCreateImage"].is_null());
    scratch
        .run("export --registry cl.xml --extension khr_semafore")
        .failed_with(&["did you mean `khr_semaphore`"]);
    scratch.run("--out x export --registry cl.xml").failed_with(&["do not go with a command"]);
    scratch.run("--core 1.1 export --core 1.2").failed_with(&["--core is given twice"]);
}

#[test]
fn a_vendors_command_has_the_roles_of_its_overlay_and_no_guessed_ones() {
    let scratch = need!(Scratch::new());
    scratch.write("acme.xml", &acme("", &["cl_int clPokeACME(cl_uint n, const cl_mem* objects)"]));
    let flags = "--extra-registry acme.xml --extension acme_x";
    let objects = |export: &Value| parameter(&export["commands"]["clPokeACME"], "objects").clone();
    assert_has(&objects(&export(&scratch, flags)), json!({"role": null, "count": null}));
    let overlay = "[commands.clPokeACME]\nparams.objects = { role = 'slice', count = 'n' }";
    scratch.write("acme.toml", overlay);
    let described = export(&scratch, &format!("{flags} --overlay acme.toml"));
    assert_has(&objects(&described), json!({"role": "slice", "count": "n"}));
    scratch.write("acme.toml", &edited(overlay, "'n'", "'m'"));
    let refused = scratch
        .run(&format!("export --registry cl.xml {flags} --overlay acme.toml"))
        .failed_with(&["acme.toml:1", "`m`"]);
    assert_eq!(refused.stdout, "");
}

#[test]
fn what_the_specification_leaves_open_is_left_open() {
    let export = export(&need!(Scratch::new()), "");
    let commands = &export["commands"];
    for (command, name) in [
        ("clEnqueueNDRangeKernel", "global_work_size"),
        ("clCommandNDRangeKernelKHR", "global_work_size"),
        ("clCreateProgramWithSource", "lengths"),
        ("clSetKernelExecInfo", "param_value"),
        ("clEnqueueNativeKernel", "args"),
        ("clEnqueueMapImage", "image_slice_pitch"),
        ("clSetCommandQueueProperty", "old_properties"),
        ("clGetGLObjectInfo", "gl_object_type"),
        ("clGetGLObjectInfo", "gl_object_name"),
    ] {
        assert_has(parameter(&commands[command], name), json!({"nullable": true}));
    }
    let recording =
        keys(commands).into_iter().filter(|name| commands[name]["effects"]["records"].is_string());
    let (reserved, written): (Vec<_>, Vec<_>) =
        recording.partition(|name| parameter(&commands[name], "mutable_handle")["role"] == "zero");
    assert_eq!((reserved.len(), written), (10, vec!["clCommandNDRangeKernelKHR"]));
    for command in ["clEnqueueWaitSemaphoresKHR", "clEnqueueSignalSemaphoresKHR"] {
        assert_eq!(commands[command]["effects"]["blocks"], json!({"kind": "maybe"}));
    }
    let frees = &commands["clMemBlockingFreeINTEL"]["effects"]["frees"];
    assert_has(frees, json!({"waits_for_users": true}));
    let migrated = &commands["clEnqueueSVMMigrateMem"]["effects"]["uses"][0]["extent"];
    assert_has(migrated, json!({"zero_is_whole": true}));
    let rules = commands["clCreateBufferWithPropertiesINTEL"]["rules"].as_array().unwrap();
    assert!(rules.iter().all(|rule| rule["name"] != "buffer-too-large"));
    let varying =
        all_values(&export["structs"]).into_iter().filter(|it| it["count_varies"].is_string());
    let found = varying.map(|field| (field["name"].as_str().unwrap(), field["count"].is_null()));
    let names = ["arg_value", "global_work_offset", "global_work_size", "local_work_size"];
    assert_eq!(Vec::from_iter(found), names.map(|name| (name, true)));
}
