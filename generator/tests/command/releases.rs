//! Older releases of the registry, and what a future one might hold.

use crate::scratch::*;

/// The output rightly records that its registry is another file.
fn without_hash(scratch: &Scratch, folder: &str) -> Vec<(String, String)> {
    let rest = |bytes| {
        let text = String::from_utf8(bytes).unwrap();
        text.split_inclusive('\n').filter(|line| !line.starts_with("// Registry:")).collect()
    };
    scratch.files(folder).into_iter().map(|(path, bytes)| (path, rest(bytes))).collect()
}

#[test]
fn v3_0_14_has_the_semaphore_api_under_its_older_names() {
    let scratch = need!(Scratch::of_release("v3.0.14"));
    scratch.generate("--extension khr_semaphore --out older").succeeded();
    let source = "
        use older::{khr_semaphore::*, sys};
        const _: () = assert!(CL_DEVICE_HANDLE_LIST_KHR == 0x2051 && CL_DEVICE_HANDLE_LIST_END_KHR == 0);
        unsafe fn create(khr: Functions, context: sys::cl_context, device: sys::cl_device_id) -> older::Result<u64> {
            let semaphore = khr.create_semaphore_with_properties(context, &Properties::binary().device_handle_list_khr(&[device]))?;
            khr.get_semaphore_info(semaphore, info::Payload)
        }";
    scratch.check_program("older", source).succeeded();
    let constants = scratch.read("older/src/sys/constants.rs");
    assert!(!constants.contains("CL_SEMAPHORE_DEVICE_HANDLE_LIST"));
}

#[test]
fn a_command_whose_older_signature_the_overlay_does_not_fit_stays_raw() {
    for tag in ["v3.0.14", "v3.0.19"] {
        let scratch = need!(Scratch::of_release(tag));
        let warnings = scratch.generate("--all --out whole").succeeded().stderr;
        // v3.0.17 gave this command another parameter.
        let is_older = tag == "v3.0.14";
        assert_eq!(warnings.contains("`clCommandCopyBufferKHR`"), is_older, "{warnings}");
        assert_eq!(scratch.read("whole/COVERAGE.md").contains("`command_copy_buffer`"), !is_older);
    }
}

/// Beyond those that `cargo xtask test` gets, a release is tried by putting it into .tools/registry/TAG.
#[test]
fn every_release_at_hand_compiles_whole() {
    let folders = std::fs::read_dir(need!(clbind_testkit::installed("registry"))).unwrap();
    for folder in folders.map(|entry| entry.unwrap().path()) {
        println!("{}", folder.display());
        let scratch = Scratch::with_registry(&folder.join("cl.xml"));
        scratch.generate("--all --out release").succeeded();
        scratch.cargo("release", "check --all-features").succeeded();
    }
}

#[test]
fn the_quirks_of_releases_before_v3_0_14_change_nothing() {
    let scratch = need!(Scratch::of_release("v3.0.14"));
    scratch.generate("--core 3.0 --out a/out").succeeded();
    let mut xml = scratch.read("cl.xml");
    for (old, new) in [
        (
            "<name>clUnloadCompiler</name></proto>",
            "<name>clUnloadCompiler</name></proto><param><type>void</type> <name></name></param>",
        ),
        ("<command name=\"clFinish\"/>", "<require><command name=\"clFinish\"/></require>"),
        ("<name>cl_map_flags</name>;", "<name>cl_map_flags</name>"),
        ("union {", "#ifdef __GNUC__\n__extension__\n#endif\nunion {"),
        ("</enums>", "<enum value=\"1\" name=\"CL_NO IDENTIFIER\"/></enums>"),
        ("</types>", "<type>typedef <type>undefined</type> <name>cl_unused</name>;</type></types>"),
    ] {
        xml = edited(&xml, old, new);
    }
    scratch.write("cl.xml", &xml);
    scratch.generate("--core 3.0 --out b/out").succeeded();
    assert!(without_hash(&scratch, "a") == without_hash(&scratch, "b"));
}

#[test]
fn a_group_attribute_types_constants_as_a_comment_does() {
    let scratch = need!(Scratch::new());
    scratch.generate("--all --out a/out").succeeded();
    let grouped = |line: &str| match line.contains("<require ") && !line.contains("deprecated") {
        true => line.replace("comment=\"cl_", "group=\"cl_") + "\n",
        false => format!("{line}\n"),
    };
    scratch.write("cl.xml", &scratch.read("cl.xml").lines().map(grouped).collect::<String>());
    assert!(scratch.read("cl.xml").matches("group=").count() > 200);
    assert_eq!(scratch.generate("--all --out b/out").succeeded().stderr, "");
    // An attribute makes a group also where it names no type, as a few misspelt comments do.
    let without_names = |folder| {
        without_hash(&scratch, folder).into_iter().filter(|(path, _)| path != "out/src/names.rs")
    };
    assert!(without_names("a").eq(without_names("b")));
}

/// What the hand-written support code expects of the registry is checked, and it is left out otherwise.
#[test]
fn a_registry_that_the_support_code_does_not_fit_still_compiles() {
    let scratch = need!(Scratch::new());
    for (old, new) in [
        (" comment=", " remark="),
        ("<name>image_row_pitch</name></member>", "<name>pitch</name></member>"),
        (
            "<type>cl_uint</type>          <name>cl_device_info</name>",
            "<type>cl_ulong</type> <name>cl_device_info</name>",
        ),
        (
            "<type>cl_bitfield</type>      <name>cl_mem_flags</name>",
            "<type>cl_uint</type> <name>cl_mem_flags</name>",
        ),
        ("typedef struct _cl_device_id *", "typedef void *"),
        ("value=\"0x10B1\"", "value=\"0x10B0\""),
    ] {
        scratch.edit_registry(old, new);
        scratch.write("cl.xml", &scratch.read("cl.xml").replace(old, new));
        let warnings = scratch.generate("--core 3.0 --out unfit").succeeded().stderr;
        assert_mentions(&warnings, &["no usable"]);
        scratch.cargo("unfit", "check --all-features").succeeded();
    }
}

#[test]
fn compatible_revisions_count_only_for_a_registry_that_has_one_of_them() {
    let scratch = need!(Scratch::new());
    for (revision, accepted) in
        [("0.9.7", "at 0.9.5 to 0.9.8 and 1.0.0 to 1.0.x."), ("0.9.4", "at 0.9.4.")]
    {
        scratch
            .edit_registry("buffer\" revision=\"0.9.8", &format!("buffer\" revision=\"{revision}"));
        scratch.generate("--extension khr_command_buffer --out out").succeeded();
        assert_mentions(&scratch.read("out/src/khr_command_buffer.rs"), &[accepted, "pending"]);
    }
}

#[test]
fn unknown_elements_and_attributes_change_nothing() {
    let scratch = need!(Scratch::new());
    scratch.generate("--extension khr_semaphore --out a/out").succeeded();
    let future = scratch
        .read("cl.xml")
        .replace("<command>", "<command queues=\"all\"><annotation>new</annotation>")
        .replace("<param>", "<param len=\"count\">")
        .replace("</require>", "<capability name=\"x\"/></require>")
        .replace("</registry>", "<formats><format name=\"R8\"/></formats></registry>");
    scratch.write("cl.xml", &future);
    assert_eq!(scratch.generate("--extension khr_semaphore --out b/out").succeeded().stderr, "");
    assert!(without_hash(&scratch, "a") == without_hash(&scratch, "b"));
}

#[test]
fn a_defect_outside_the_selection_does_not_stop_it() {
    let scratch = need!(Scratch::new());
    for (old, new) in [
        ("<name>clTerminateContextKHR</name>", "<name>clTerminateContextKHR</name>(("),
        ("<command name=\"clTerminateContextKHR\"/>", "<command name=\"clNowhere\"/>"),
        ("name=\"CL_DEVICE_TERMINATE_CAPABILITY_KHR\"", "name=\"no identifier\""),
    ] {
        scratch.edit_registry(old, new);
        scratch.generate("--extension khr_semaphore --out out").succeeded();
        scratch.generate("--extension khr_terminate_context --out out").failed_with(&["cl.xml:"]);
    }
}

#[test]
fn a_command_that_the_overlay_no_longer_fits_stays_raw() {
    let scratch = need!(Scratch::new());
    for (old, new) in [
        ("<name>sema_payload_list</name></param>", "<name>payloads</name></param>"),
        (
            "<name>sema_payload_list</name></param>",
            "<name>sema_payload_list</name></param><param><type>void</type>* <name>more</name></param>",
        ),
    ] {
        scratch.edit_registry(old, new);
        let warnings =
            scratch.generate("--extension khr_semaphore --out changed").succeeded().stderr;
        assert_mentions(&warnings, &["warning:", "clEnqueueWaitSemaphoresKHR", "stays raw"]);
        let calls = |method| {
            format!(
                "fn call(khr: changed::khr_semaphore::Functions) {{ let _ = (khr.raw().clEnqueueWaitSemaphoresKHR, changed::khr_semaphore::Functions::{method}); }}"
            )
        };
        scratch.check_program("changed", &calls("enqueue_signal_semaphores")).succeeded();
        scratch.check_program("changed", &calls("enqueue_wait_semaphores")).failed_with(&["E0599"]);
    }
}

#[test]
fn a_union_of_unlike_members_keeps_its_layout() {
    let scratch = need!(Scratch::new());
    scratch.edit_registry("cl_mem mem_object;", "cl_uint numbers[4];");
    scratch.generate("--core 1.2 --out unions").succeeded();
    let source = "const _: () = assert!(size_of::<unions::sys::cl_image_desc>() == 7 * size_of::<usize>() + 8 + 16);";
    scratch.check_program("unions", source).succeeded();
}
