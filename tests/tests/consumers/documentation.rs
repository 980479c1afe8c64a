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
