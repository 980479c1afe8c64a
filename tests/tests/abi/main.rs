//! `clbind::sys` against the C compiler. Nothing here uses the generator or its parsers.

mod check;
mod oracle;
mod registry_text;
mod sources;
mod stand_ins;

use check::{Subject, Target};
use clbind_testkit::{
    assert_mentions, clang, copy_folder, edited, installed, need, pinned_registry, root,
};
use oracle::{DISPATCH, Oracle};
use registry_text::RegistryText;
use std::{collections::BTreeSet, fs};

fn generated() -> Subject {
    Subject::read(&root().join("generated"))
}

#[test]
fn sys_has_all_that_the_registry_names() {
    let registry = RegistryText::read(&need!(pinned_registry()));
    let subject = generated();
    let ours: BTreeSet<&str> = subject.items.iter().map(|item| item.name.as_str()).collect();
    let missing: Vec<_> = registry.names().filter(|name| !ours.contains(name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
    assert_eq!((registry.constants.len(), registry.commands.len()), (1333 + 39, 252 + 8));
}

#[test]
fn sys_agrees_with_the_headers_and_the_registry_text() {
    let (subject, target) = (generated(), Target::host(need!(clang())));
    let registry = RegistryText::read(&need!(pinned_registry()));
    let mut checked = subject.check(&Oracle::registry(&registry), &target).unwrap();
    let by_headers = subject.check(&need!(Oracle::headers(&registry)), &target).unwrap();
    println!(
        "{} names checked by the headers, {} by the registry's text",
        by_headers.len(),
        checked.len()
    );
    assert!(
        ["cl_float3", "cl_image_desc", "clCreateContext", "CL_DEVICE_NAME", DISPATCH]
            .iter()
            .all(|name| by_headers.contains(*name))
    );
    checked.extend(by_headers);
    let unchecked: Vec<_> = subject
        .items
        .iter()
        .map(|item| &item.name)
        .filter(|name| !checked.contains(*name))
        .collect();
    assert!(unchecked.is_empty(), "{unchecked:?}");
}

#[test]
fn planted_faults_fail_both_checks() {
    let target = Target::host(need!(clang()));
    let registry = RegistryText::read(&need!(pinned_registry()));
    let oracles = [Oracle::registry(&registry), need!(Oracle::headers(&registry))];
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
        let copy = tempfile::tempdir().unwrap();
        copy_folder(&root().join("generated"), copy.path());
        let path = copy.path().join(format!("src/sys/{file}.rs"));
        fs::write(&path, edited(&fs::read_to_string(&path).unwrap(), right, wrong)).unwrap();
        for oracle in oracles.iter().filter(|oracle| !oracle.other_revision.contains(name)) {
            assert_mentions(
                &Subject::read(copy.path()).check(oracle, &target).unwrap_err(),
                &[&format!("wrong: {name}")],
            );
        }
    }
}

/// Rust has no standard library for this target here, so only the signatures are compared.
#[test]
fn functions_and_callbacks_are_stdcall_on_32_bit_windows() {
    let target = Target { clang: need!(clang()), triple: Some("i686-pc-windows-msvc"), rust: None };
    let headers = need!(Oracle::headers(&RegistryText::read(&need!(pinned_registry()))));
    let checked = generated().check_types(&headers, &target).unwrap();
    assert!(checked.contains("clSetEventCallback") && checked.contains(DISPATCH));

    let copy = tempfile::tempdir().unwrap();
    copy_folder(&root().join("generated"), copy.path());
    let path = copy.path().join("src/sys/commands.rs");
    let text = fs::read_to_string(&path).unwrap();
    let (before, command) = text.split_at(text.find("pub type clSetEventCallback_fn").unwrap());
    let (head, callback) = command.split_at(command.find("pfn_notify").unwrap());
    fs::write(&path, [before, head, &edited(callback, "\"system\"", "\"C\"")].concat()).unwrap();
    assert_mentions(
        &Subject::read(copy.path()).check_types(&headers, &target).unwrap_err(),
        &["wrong: clSetEventCallback"],
    );
}

/// The crate builds with every feature on the oldest Rust, and has the layouts that clang gives.
macro_rules! targets {
    ($($name:ident $triple:expr,)*) => {$(
        #[test]
        fn $name() {
            let target = Target { clang: need!(clang()), triple: $triple, rust: Some(need!(installed("rust/bin"))) };
            let (subject, registry) = (generated(), RegistryText::read(&need!(pinned_registry())));
            let [by_text, by_headers] = [Oracle::registry(&registry), need!(Oracle::headers(&registry))]
                .map(|oracle| subject.check(&oracle, &target).unwrap());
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
