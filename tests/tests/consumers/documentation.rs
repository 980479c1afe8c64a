//! The rendered documentation.

use clbind_testkit::{
    assert_mentions, cargo, generated_sources, installed, need, program, root, run,
    semaphore_layer, snapshot, under,
};

#[test]
fn every_item_is_documented_and_modules_name_their_feature() {
    // The test of each feature needs the same dependencies.
    let target = root().join("target/features");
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
        let export =
            format!("#[doc(alias = \"CL_{name}\")]\npub use constants::CL_SEMAPHORE_{name};");
        assert_mentions(&index, &[&export]);
    }
}

/// Khronos has no reference page for these, as the `refpage` blocks of its specification show.
#[test]
fn commands_without_a_reference_page_link_to_their_specification() {
    let sources = generated_sources();
    for (command, page) in [
        ("clCreateSubDevicesEXT", "extensions/ext/cl_ext_device_fission.txt"),
        ("clRetainDeviceEXT", "extensions/ext/cl_ext_device_fission.txt"),
        ("clReleaseDeviceEXT", "extensions/ext/cl_ext_device_fission.txt"),
        ("clEnqueueMigrateMemObjectEXT", "extensions/ext/cl_ext_migrate_memobject.txt"),
        ("clCreateFromGLTexture2D", "sdk/1.1/docs/man/xhtml/clCreateFromGLTexture2D.html"),
        ("clCreateFromGLTexture3D", "sdk/1.1/docs/man/xhtml/clCreateFromGLTexture3D.html"),
    ] {
        let link = format!("[`{command}`](https://registry.khronos.org/OpenCL/{page})");
        assert!(sources.contains(&link), "{command}");
        assert!(!sources.contains(&format!("3.0/docs/man/html/{command}.html")), "{command}");
    }
}

/// Runs the examples that are functions. Their tables check nothing, since PoCL does not list Intel's extension.
const CALLS: &str = r#"
    use clbind::owned::*;
    let (library, device) = (clbind::Library::open().unwrap(), Device::preferred().unwrap());
    let context = Context::new(&[&device]).unwrap();
    let (raw, [one, other]) = (context.as_raw(), [(); 2].map(|()| Queue::new(&context, &device).unwrap()));
    let cl = clbind::core_api::Functions::new(&library);
    let platform = device.info(info::DevicePlatform).unwrap().as_raw();
    unsafe {
        let address = |name: &std::ffi::CStr| cl.get_extension_function_address_for_platform(platform, name).unwrap();
        let khr = clbind::khr_semaphore::Functions::load(address);
        khr_semaphore::hand_over(&khr, raw, [one.as_raw(), other.as_raw()]).unwrap();
        other.finish().unwrap();
        let khr = clbind::khr_create_command_queue::Functions::load(address);
        let queue = khr_create_command_queue::profiling_queue(&khr, raw, device.as_raw()).unwrap();
        let flags = Queue::from_raw(&context, queue).unwrap().info(info::QueueProperties).unwrap();
        assert_eq!(flags, CommandQueueProperties::PROFILING_ENABLE);
        let intel = clbind::intel_create_buffer_with_properties::Functions::load(address);
        let table = intel_create_buffer_with_properties::constant_table(&intel, raw, &[0.5, 2.0]).unwrap();
        let table = Buffer::<f32>::try_from(Memory::from_raw(&context, table).unwrap()).unwrap();
        assert_eq!(one.read_to_vec(&table).unwrap(), [0.5, 2.0]);
    }"#;

#[test]
fn the_examples_of_the_reference_run() {
    let vendors = need!(installed("pocl/etc/OpenCL/vendors"));
    let sources = generated_sources();
    let (mut modules, mut mains) = ("#![allow(non_snake_case)]".to_owned(), String::new());
    for (file, text) in snapshot(&root().join("generator/docs")) {
        let (name, text) = (file.trim_end_matches(".md"), String::from_utf8(text).unwrap());
        let code = text.split("```").nth(1).unwrap().trim_start_matches("no_run");
        assert_mentions(&sources, &Vec::from_iter(code.lines()));
        let code = code
            .replace("\n# ", "\n")
            .replace("\nfn main", "\npub fn main")
            .replace("\nunsafe fn", "\npub unsafe fn");
        modules += &format!("mod {name} {{ {code} }}\n");
        mains.extend(code.contains("fn main").then(|| format!("crate::{name}::main().unwrap();")));
    }
    let main = format!("{modules} fn main() {{ {mains} {{ {CALLS} }} }}");
    let project = program("reference", &["owned"], &main);
    let mut command = cargo(project.path());
    under(&mut command, &[&semaphore_layer()]).env("OCL_ICD_VENDORS", vendors);
    assert_mentions(&run(command.arg("run")).succeeded().stdout, &[" MiB\n"]);
}

#[test]
fn the_page_of_owned_lists_no_type_of_a_feature_that_is_off() {
    let target = root().join("target/documentation");
    let mut doc = cargo(root());
    doc.env("CARGO_TARGET_DIR", &target).env("RUSTDOCFLAGS", "-Dwarnings");
    run(doc.args(["doc", "--no-deps", "--features", "owned", "--package", "clbind"])).succeeded();
    let page = std::fs::read_to_string(target.join("doc/clbind/owned/index.html")).unwrap();
    assert_mentions(
        &page,
        &["type.MemFlags.html", "type.SemaphoreTypeKhr.html", "type.SemaphoreProperties.html"],
    );
    for name in ["CommandBuffer", "Arm.html", "Img.html", "Qcom.html", "Amd.html", "Apple"] {
        assert!(!page.contains(name), "{name}");
    }
}

#[test]
fn a_build_without_names_has_no_causes() {
    let source =
        r#"fn main() { print!("{}", clbind::Error::Driver { command: "clFinish", status: -36 }) }"#;
    let printed =
        run(cargo(program("no_causes", &[], source).path()).arg("run")).succeeded().stdout;
    assert_eq!(printed, "clFinish failed: CL_INVALID_COMMAND_QUEUE (-36)");
}
