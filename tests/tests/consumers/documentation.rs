//! The rendered documentation.

use clbind_testkit::{assert_mentions, cargo, root, run};

#[test]
fn every_item_is_documented_and_modules_name_their_feature() {
    let target = root().join("target/documentation");
    let mut doc = cargo(root());
    doc.env("CARGO_TARGET_DIR", &target).env("RUSTDOCFLAGS", "-Dwarnings -Dmissing_docs");
    run(doc.args(["doc", "--no-deps", "--all-features", "--package", "clbind"])).succeeded();
    let index = std::fs::read_to_string(target.join("doc/clbind/index.html")).unwrap();
    assert_mentions(
        &index,
        &["Feature <code>khr_semaphore</code>", "Feature <code>core_api</code>"],
    );
}

/// The search finds an alias only if it stands on the `use`.
#[test]
fn lwjgls_older_names_are_search_aliases() {
    let index =
        std::fs::read_to_string(root().join("generated/src/sys/mod.rs")).unwrap().replace('\r', "");
    for name in ["DEVICE_HANDLE_LIST_KHR", "DEVICE_HANDLE_LIST_END_KHR"] {
        assert_mentions(
            &index,
            &[&format!("#[doc(alias = \"CL_{name}\")]\npub use constants::CL_SEMAPHORE_{name};")],
        );
    }
}

/// Khronos has no reference page for these, as the `refpage` blocks of its specification show.
#[test]
fn commands_without_a_reference_page_link_to_their_specification() {
    let sources: Vec<u8> =
        clbind_testkit::snapshot(&root().join("generated/src")).into_values().flatten().collect();
    let sources = String::from_utf8(sources).unwrap();
    for (command, page) in [
        ("clCreateSubDevicesEXT", "extensions/ext/cl_ext_device_fission.txt"),
        ("clRetainDeviceEXT", "extensions/ext/cl_ext_device_fission.txt"),
        ("clReleaseDeviceEXT", "extensions/ext/cl_ext_device_fission.txt"),
        ("clEnqueueMigrateMemObjectEXT", "extensions/ext/cl_ext_migrate_memobject.txt"),
        ("clCreateFromGLTexture2D", "sdk/1.1/docs/man/xhtml/clCreateFromGLTexture2D.html"),
        ("clCreateFromGLTexture3D", "sdk/1.1/docs/man/xhtml/clCreateFromGLTexture3D.html"),
    ] {
        assert!(
            sources.contains(&format!("[`{command}`](https://registry.khronos.org/OpenCL/{page})")),
            "{command}"
        );
        assert!(!sources.contains(&format!("3.0/docs/man/html/{command}.html")), "{command}");
    }
}
