//! `clbind-gen diff`.

use crate::scratch::*;
use serde_json::{Value, json};

fn changes(scratch: &Scratch) -> Vec<Value> {
    scratch.json("diff original.xml cl.xml --json")["changes"].as_array().unwrap().clone()
}

/// The action, and whether it breaks callers and the ABI.
fn verdict(changes: &[Value], name: &str) -> Value {
    let change = changes.iter().find(|change| change["name"] == name);
    let change = change.unwrap_or_else(|| panic!("no {name} in {changes:#?}"));
    json!([change["action"], change["breaks_callers"], change["breaks_abi"]])
}

#[test]
fn from_v3_0_14_it_shows_the_split_and_the_new_signatures() {
    let scratch = need!(Scratch::of_release("v3.0.14"));
    scratch.write("cl.xml", &std::fs::read_to_string(need!(registry("v3.1.1"))).unwrap());
    let changes = changes(&scratch);
    assert_eq!(verdict(&changes, "CL_DEVICE_HANDLE_LIST_KHR"), json!(["removed", true, false]));
    assert_eq!(verdict(&changes, "clCommandCopyBufferKHR"), json!(["changed", true, true]));
    let added = verdict(&changes, "clGetKernelSuggestedLocalWorkSize");
    assert_eq!(added, json!(["added", false, false]));
    assert_mentions(
        &scratch.run("diff original.xml cl.xml").succeeded().stdout,
        &[
            "see: CL_MEM_DEVICE_HANDLE_LIST_KHR",
            "see: CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR",
            "0x2053",
            "changed clCommandFillImageKHR",
            "ABI",
        ],
    );
}

#[test]
fn each_kind_of_change_is_judged() {
    let scratch = need!(Scratch::new());
    assert_eq!(changes(&scratch), Vec::<Value>::new());
    let payload = "<type>cl_ulong</type>         <name>cl_semaphore_payload_khr</name>";
    for (old, new, name, [breaks_callers, breaks_abi]) in [
        (
            "value=\"0x2053\"",
            "value=\"0x2054\"",
            "CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR",
            [false, true],
        ),
        (
            "<name>pci_bus</name></member>",
            "<name>pci_bus</name>[2]</member>",
            "cl_device_pci_bus_info_khr",
            [true, true],
        ),
        ("<name>pci_bus</name>", "<name>bus</name>", "cl_device_pci_bus_info_khr", [true, false]),
        (
            payload,
            "<type>cl_uint</type> <name>cl_semaphore_payload_khr</name>",
            "cl_semaphore_payload_khr",
            [true, true],
        ),
        (
            "<name>sema_payload_list</name>",
            "<name>payloads</name>",
            "clEnqueueWaitSemaphoresKHR",
            [false, false],
        ),
        (
            "\"cl_khr_semaphore\" revision=\"1.0.0\"",
            "\"cl_khr_semaphore\" revision=\"1.0.2\"",
            "cl_khr_semaphore",
            [false, false],
        ),
        (
            "<enum name=\"CL_SEMAPHORE_PAYLOAD_KHR\"/>",
            "",
            "CL_SEMAPHORE_PAYLOAD_KHR",
            [true, false],
        ),
        (
            payload,
            "<type>cl_long</type> <name>cl_semaphore_payload_khr</name>",
            "cl_semaphore_payload_khr",
            [true, false],
        ),
    ] {
        scratch.edit_registry(old, new);
        let expected = json!(["changed", breaks_callers, breaks_abi]);
        assert_eq!(verdict(&changes(&scratch), name), expected, "{new}");
    }
}

#[test]
fn a_circular_type_is_a_warning() {
    let scratch = need!(Scratch::new());
    scratch.edit_registry("typedef struct _cl_semaphore_khr *", "typedef cl_semaphore_khr *");
    let warnings = scratch.run("diff original.xml cl.xml").succeeded().stderr;
    assert_mentions(&warnings, &["warning: cl.xml:", "circular"]);
}

#[test]
fn a_callback_type_is_compared_by_its_signature() {
    let scratch = need!(Scratch::new());
    let xml = scratch.read("cl.xml");
    for (file, parameter) in [("original.xml", "cl_uint"), ("cl.xml", "cl_ulong")] {
        let callback =
            format!("<type>typedef void (*<name>cl_callback</name>)({parameter});</type></types>");
        scratch.write(file, &edited(&xml, "</types>", &callback));
    }
    assert_eq!(verdict(&changes(&scratch), "cl_callback"), json!(["changed", true, true]));
}

#[test]
fn a_constant_that_changes_its_group_is_shown() {
    let scratch = need!(Scratch::new());
    let constant = "<enum name=\"CL_SEMAPHORE_PAYLOAD_KHR\"";
    scratch.edit_registry(constant, &format!("{constant} group=\"cl_device_info\""));
    let judged = verdict(&changes(&scratch), "CL_SEMAPHORE_PAYLOAD_KHR");
    assert_eq!(judged, json!(["changed", false, false]));
    let text = scratch.run("diff original.xml cl.xml").succeeded().stdout;
    assert_mentions(&text, &["(groups: cl_semaphore_info_khr)", "(groups: cl_device_info"]);
}
