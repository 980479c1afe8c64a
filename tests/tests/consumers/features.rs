//! The crate's features.

use clbind_testkit::{cargo, need, root, run, system};
use std::process::Command;

#[test]
fn each_feature_builds_alone_without_warnings() {
    let manifest = std::fs::read_to_string(root().join("generated/Cargo.toml")).unwrap();
    let table = manifest.split_once("[features]").unwrap().1;
    let features: Vec<&str> =
        table.lines().filter_map(|line| Some(line.split_once(" = ")?.0)).collect();
    assert!(features.len() >= 146 + 6, "{features:?}");
    // An extension without functions needs no further support code, so those are built together.
    let has_only_constants = |feature: &&str| {
        let module = std::fs::read_to_string(root().join(format!("generated/src/{feature}.rs")));
        let stands_alone = table.replace('\r', "").contains(&format!("\n{feature} = []"));
        stands_alone
            && module.is_ok_and(|text| {
                text.contains("pub const NAME") && !text.contains("struct Functions")
            })
    };
    let (plain, others): (Vec<&str>, Vec<_>) = features.into_iter().partition(has_only_constants);
    let together = plain.join(",");
    for feature in others.into_iter().chain([&together, ""]) {
        println!("{feature}");
        let mut check = cargo(root());
        // A folder of its own, because this takes long and would hold up the other tests.
        check.env("CARGO_TARGET_DIR", root().join("target/features"));
        check.args(["check", "--package", "clbind"]);
        run(check.args(["--no-default-features", "--features", feature])).succeeded();
    }
}

/// One function without `#[inline]` would bring the code of all that it calls and drops, and slow every build.
#[test]
fn a_build_with_owned_compiles_none_of_its_functions_in_advance() {
    let target = tempfile::tempdir().unwrap();
    let mut build = cargo(root());
    build.env("CARGO_TARGET_DIR", target.path());
    run(build.args(["build", "--package", "clbind", "--features", "owned"])).succeeded();
    let mut list = Command::new(need!(system("nm")));
    list.args(["--demangle", "--defined-only"]).arg(target.path().join("debug/libclbind.rlib"));
    let symbols = run(&mut list).succeeded().stdout;
    let is_function = |line: &&str| line.contains(" T ") && !line.contains("assert_");
    let own = symbols.lines().filter(|line| line.contains("owned::"));
    assert!(own.clone().any(|line| line.ends_with("WAITERS")), "{symbols}");
    assert_eq!(Vec::from_iter(own.filter(is_function)), [""; 0]);
}

#[test]
fn handles_are_shared_between_threads_and_cross_as_slices() {
    use clbind::sys::cl_event;
    fn is_shareable<T: Copy + Send + Sync>(_: T) {}
    let raw = [std::ptr::without_provenance_mut(8), std::ptr::null_mut()];
    let events = cl_event::from_raw_slice(&raw);
    is_shareable(events[0]);
    assert_eq!(events, [cl_event::from_raw(raw[0]), cl_event::NULL]);
    assert!(std::ptr::eq(cl_event::as_raw_slice(events), &raw));
}

#[test]
fn a_3_vector_is_laid_out_as_a_4_vector() {
    use clbind::sys::cl_float3;
    #[repr(C)]
    struct Particle(u8, cl_float3);
    assert_eq!((size_of::<[cl_float3; 2]>(), align_of::<cl_float3>()), (32, 16));
    assert_eq!(std::mem::offset_of!(Particle, 1), 16);
}

#[test]
fn text_in_a_struct_is_compared_up_to_its_nul() {
    use clbind::sys::{cl_name_version_khr, cl_queue_family_properties_intel};
    let (clean, mut other) = (cl_name_version_khr::default(), cl_name_version_khr::default());
    other.name[1] = 7;
    assert_eq!(clean, other);
    assert_ne!(clean, cl_name_version_khr { version: 1, ..other });
    other.name[0] = 7;
    assert_ne!(clean, other);
    let mut family = cl_queue_family_properties_intel::default();
    family.name[63] = 7;
    assert_eq!(family, Default::default());
}

/// These follow from private fields, which the listing of the released interface does not see.
#[test]
fn released_types_keep_their_automatic_traits() {
    use clbind::*;
    fn is_shareable<T: Send + Sync + Unpin>() {}
    is_shareable::<(Error, Failure<sys::cl_program>, Extension, Library, OpenError)>();
    is_shareable::<(core_api::Functions, khr_semaphore::Functions, properties::MemProperties)>();
    is_shareable::<Capabilities>();
    is_shareable::<query::Key<query::MemInfo, *mut u8, [usize]>>();
}
