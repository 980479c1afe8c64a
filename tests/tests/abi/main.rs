//! `clbind::sys` against the C compiler. Nothing here uses the generator or its parsers.

mod check;
mod oracle;
mod registry_text;
mod sources;
mod stand_ins;

use check::{Subject, Target};
use clbind_testkit::{assert_mentions, clang, copy_folder, edited, installed, need, root};
use oracle::{DISPATCH, Oracle};
use registry_text::RegistryText;
use std::{collections::BTreeSet, fs, path::Path};
use tempfile::TempDir;

/// The crate with only the feature that has the dispatch table. The others have no layouts and are slow to compile, so
/// they are left to `targets!`.
fn subject_in(folder: &Path) -> Subject {
    Subject::read(folder, &["implement"])
}

fn generated() -> Subject {
    subject_in(&root().join("generated"))
}

fn with_all_features() -> Subject {
    let features = "all-extensions experimental core_api loader link names half std layer";
    Subject::read(&root().join("generated"), &Vec::from_iter(features.split(' ')))
}

/// A copy of the crate in which `edit` has changed one file of `sys`.
fn planted(file: &str, edit: impl Fn(&str) -> String) -> (Subject, TempDir) {
    let copy = tempfile::tempdir().unwrap();
    copy_folder(&root().join("generated"), copy.path());
    let path = copy.path().join(format!("src/sys/{file}.rs"));
    fs::write(&path, edit(&fs::read_to_string(&path).unwrap())).unwrap();
    (subject_in(copy.path()), copy)
}

#[test]
fn sys_has_all_that_the_registry_names() {
    let registry = need!(RegistryText::pinned());
    let subject = generated();
    let ours: BTreeSet<&str> = subject.items.iter().map(|item| item.name.as_str()).collect();
    let missing: Vec<_> = registry.names().filter(|name| !ours.contains(name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
    assert_eq!((registry.constants.len(), registry.commands.len()), (1333 + 39, 252 + 8));
}

#[test]
fn sys_agrees_with_the_headers_and_the_registry_text() {
    let (subject, target) = (generated(), Target::host(need!(clang())));
    let oracles = need!(Oracle::both(&need!(RegistryText::pinned())));
    let checked = oracles.map(|oracle| subject.check(&oracle, &target).unwrap());
    let [by_text, by_headers] = &checked;
    println!(
        "{} names checked by the headers, {} by the registry's text",
        by_headers.len(),
        by_text.len()
    );
    for name in ["cl_float3", "cl_image_desc", "clCreateContext", "CL_DEVICE_NAME", DISPATCH] {
        assert!(by_headers.contains(name), "{name}");
    }
    let unchecked = subject.unchecked(&checked);
    assert!(unchecked.is_empty(), "{unchecked:?}");
}

#[test]
fn planted_faults_fail_both_checks() {
    let target = Target::host(need!(clang()));
    let oracles = need!(Oracle::both(&need!(RegistryText::pinned())));
    for (file, right, wrong, name) in [
        ("dispatch", "pub clFlush:", "pub _gap: usize, pub clFlush:", DISPATCH),
        ("dispatch", "Option<clRetainEvent_fn>", "Option<clRetainKernel_fn>", DISPATCH),
        ("constants", "cl_device_info = 0x102B;", "cl_device_info = 0x102C;", "CL_DEVICE_NAME"),
        ("commands", "arg_size: usize,", "arg_size: cl_uint,", "clSetKernelArg"),
        (
            "types",
            "pub image_width: usize,",
            "pub image_width: usize, pub buffer: cl_mem,",
            "cl_image_desc",
        ),
    ] {
        let (subject, _copy) = planted(file, |text| edited(text, right, wrong));
        for oracle in oracles.iter().filter(|oracle| !oracle.other_revision.contains(name)) {
            let errors = subject.check(oracle, &target).unwrap_err();
            assert_mentions(&errors, &[&format!("wrong: {name}")]);
        }
    }
}

/// Rust has no standard library for this target here, so only the signatures are compared.
#[test]
fn functions_and_callbacks_are_stdcall_on_32_bit_windows() {
    let target = Target { clang: need!(clang()), triple: Some("i686-pc-windows-msvc"), rust: None };
    let headers = need!(Oracle::headers(&need!(RegistryText::pinned())));
    let checked = generated().check_types(&headers, &target).unwrap();
    assert!(checked.contains("clSetEventCallback") && checked.contains(DISPATCH));

    let (subject, _copy) = planted("commands", |text| {
        let (before, command) = text.split_at(text.find("pub type clSetEventCallback_fn").unwrap());
        let (head, callback) = command.split_at(command.find("pfn_notify").unwrap());
        [before, head, &edited(callback, "\"system\"", "\"C\"")].concat()
    });
    let errors = subject.check_types(&headers, &target).unwrap_err();
    assert_mentions(&errors, &["wrong: clSetEventCallback"]);
}

/// The crate builds with every feature on the oldest Rust, and has the layouts that clang gives.
macro_rules! targets {
    ($($name:ident $triple:expr,)*) => {$(
        #[test]
        fn $name() {
            let target = Target { clang: need!(clang()), triple: $triple, rust: Some(need!(installed("rust/bin"))) };
            let (subject, oracles) = (with_all_features(), need!(Oracle::both(&need!(RegistryText::pinned()))));
            let [by_text, by_headers] = oracles.map(|oracle| subject.check(&oracle, &target).unwrap());
            assert!(by_text.contains("cl_image_desc") && by_headers.contains("cl_image_desc"));
            assert!(by_headers.contains(DISPATCH));
        }
    )*};
}

targets! {
    oldest_rust_on_the_host None,
    oldest_rust_on_windows Some("x86_64-pc-windows-msvc"),
    oldest_rust_on_macos Some("aarch64-apple-darwin"),
    oldest_rust_on_x86_android Some("i686-linux-android"),
    oldest_rust_on_arm_android Some("armv7-linux-androideabi"),
}
