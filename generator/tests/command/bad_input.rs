//! Bad input gets one message with its place and cause, and the old output stays whole.

use crate::scratch::*;

const SEMAPHORE: &str = "--extension khr_semaphore --out out";

fn with_output() -> clbind_testkit::Need<Scratch> {
    Scratch::new().inspect(|scratch| _ = scratch.generate(SEMAPHORE).succeeded())
}

#[track_caller]
fn refused(scratch: &Scratch, further: &str, message: &[&str]) {
    let before = scratch.files("out");
    let ran = scratch.generate(&format!("{SEMAPHORE} {further}")).failed_with(message);
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
    assert!(scratch.files("out") == before);
}

#[test]
fn files_that_are_no_registry() {
    let scratch = need!(with_output());
    let whole = scratch.read("cl.xml");
    let first_lines = whole.lines().take(2000).collect::<Vec<_>>().join("\n");
    for (text, message) in [
        ("", ["cl.xml:1:", "empty"]),
        (&first_lines, ["cl.xml:2000:", "cut short"]),
        (&first_lines[..first_lines.len() - 2], ["cl.xml:2000:", "malformed XML"]),
        ("<!DOCTYPE html>\n<html><body>Not Found<br></body></html>", ["cl.xml:2:", "<html>"]),
        ("404: Not Found", ["cl.xml:1:", "not an OpenCL registry"]),
        ("<registry/>", ["cl.xml:1:", "no extension"]),
        ("<registry>\n<types></enums></registry>", ["cl.xml:2:", "malformed XML"]),
        (
            "<!DOCTYPE r [<!ENTITY e SYSTEM \"original.xml\">]>\n<registry>&e;</registry>",
            ["cl.xml:2:", "unknown entity"],
        ),
    ] {
        scratch.write("cl.xml", text);
        refused(&scratch, "", &message);
    }
    let utf16: Vec<u8> = "\u{feff}<registry/>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(scratch.path("cl.xml"), utf16).unwrap();
    refused(&scratch, "", &["cl.xml:1:", "UTF-8"]);
    std::fs::remove_file(scratch.path("cl.xml")).unwrap();
    refused(&scratch, "", &["cannot read cl.xml"]);
}

#[test]
fn dangling_and_circular_references() {
    let scratch = need!(with_output());
    let payload = "<type>cl_ulong</type>         <name>cl_semaphore_payload_khr</name>";
    let binary = "value=\"1\"             name=\"CL_SEMAPHORE_TYPE_BINARY_KHR\"";
    for (old, new, cause) in [
        (
            "<command name=\"clRetainSemaphoreKHR\"/>",
            "<command name=\"clNowhere\"/>",
            "`clNowhere`",
        ),
        (payload, "<type>cl_nowhere</type> <name>cl_semaphore_payload_khr</name>", "`cl_nowhere`"),
        (
            payload,
            "<type>cl_semaphore_payload_khr</type> <name>cl_semaphore_payload_khr</name>",
            "circular",
        ),
        (binary, "value=\"CL_NOWHERE\" name=\"CL_SEMAPHORE_TYPE_BINARY_KHR\"", "`CL_NOWHERE`"),
        (
            binary,
            "value=\"CL_SEMAPHORE_TYPE_BINARY_KHR + 1\" name=\"CL_SEMAPHORE_TYPE_BINARY_KHR\"",
            "circular",
        ),
        (binary, "value=\"1 / 0\" name=\"CL_SEMAPHORE_TYPE_BINARY_KHR\"", "division by zero"),
    ] {
        let place = scratch.edit_registry(old, new);
        refused(&scratch, "", &[&place, cause]);
    }
    for (depends, cause) in
        [("cl_nowhere", "`cl_nowhere`"), ("cl_khr_external_semaphore", "circular")]
    {
        let head = "name=\"cl_khr_semaphore\" revision=\"1.0.0\" supported=\"opencl\" depends=\"";
        scratch.edit_registry(head, &format!("{head}{depends}+"));
        refused(&scratch, "", &["cl.xml:", cause]);
    }
}

#[test]
fn mistyped_selections() {
    let scratch = need!(with_output());
    refused(&scratch, "--extension khr_semaphor", &["did you mean `khr_semaphore`?"]);
    refused(&scratch, "--core 9.9", &["9.9", "3.1"]);
    for (text, message) in [
        ("\nextensions = ['khr_sempahore']", ["selection.toml:2:", "mean `khr_semaphore`"]),
        ("\nextension = []", ["selection.toml:2:", "unknown field `extension`"]),
        ("format = 2\nfuture = true", ["selection.toml:1:", "update clbind-gen"]),
        ("default_features = ['khr_semaphores']", ["selection.toml:1:", "`khr_semaphore`"]),
    ] {
        scratch.write("selection.toml", text);
        refused(&scratch, "--selection selection.toml", &message);
    }
    scratch.generate("--out out").failed_with(&["nothing is selected"]);
}

#[test]
fn mistyped_overlays() {
    let scratch = need!(with_output());
    let wait = |role: &str| {
        format!("[commands.clEnqueueWaitSemaphoresKHR]\nparams.sema_objects = {{ {role} }}")
    };
    for (text, message) in [
        (wait("role = 'slice', cuont = 'num_sema_objects'"), ["mine.toml:2:", "`cuont`"]),
        (wait("role = 'slices'"), ["mine.toml:2:", "`slices`"]),
        (wait("role = 'slice', count = 'nowhere'"), ["mine.toml:1:", "`nowhere`"]),
        ("\n[comands.clFlush]".into(), ["mine.toml:2:", "`comands`"]),
        ("[commands.clFlsh]".into(), ["mine.toml:1:", "`clFlsh`"]),
        (
            "[queries.cl_device_info]\nCL_DEVICE_NAME = 'cl_nowhere'".into(),
            ["mine.toml:2:", "`cl_nowhere`"],
        ),
        ("[commands".into(), ["mine.toml:1:", "]"]),
        ("format = 2\nfuture = true".into(), ["mine.toml:1:", "update clbind-gen"]),
    ] {
        scratch.write("mine.toml", &text);
        refused(&scratch, "--overlay mine.toml", &message);
    }
}
