//! What can be selected, and that the output compiles.

use crate::scratch::*;
use clbind_gen::Selection;

#[test]
fn every_extension_compiles_alone_as_a_crate_and_as_a_module() {
    let scratch = need!(Scratch::new());
    let input = scratch.input();
    let names: Vec<&str> =
        input.model().registry().extensions().map(|extension| extension.name.as_str()).collect();
    assert_eq!(names.len(), 161);
    let mut modules = String::new();
    for (name, is_module) in
        names.iter().flat_map(|name| [(name.to_lowercase(), false), (name.to_lowercase(), true)])
    {
        let mut selection = Selection::default();
        selection.extensions.push(name.clone());
        selection.package.name = Some(name.clone());
        selection.module = is_module;
        let output = clbind_gen::generate(&input, &selection).unwrap();
        assert_eq!(output.warnings, [], "{name}");
        // A module differs from its crate only in its paths, nearly all of which are in wrappers.
        if is_module && output.summary.commands == 0 && !name.contains("khr_fp") {
            continue;
        }
        let folder = if is_module { "all/modules/src" } else { "all" };
        output.compare(&scratch.path(folder).join(&name)).unwrap().apply().unwrap();
        modules.extend(is_module.then(|| format!("pub mod {name};\n")));
    }
    scratch.write("all/modules/src/lib.rs", &modules);
    let manifest = clbind_testkit::manifest("modules", BYTEMUCK);
    scratch.write("all/modules/Cargo.toml", &manifest.replace("[workspace]\n", ""));
    let workspace = "[workspace]\nresolver = \"2\"\nmembers = [\"cl_*\", \"modules\"]";
    scratch.write("all/Cargo.toml", workspace);
    // This takes long, so it has a target folder to itself, which goes away with the rest.
    let checked =
        scratch.cargo("all", "check --workspace --all-features --target-dir target").succeeded();
    assert_eq!(checked.stderr.matches("Checking cl_").count(), 161);
}

#[test]
fn a_module_works_deep_inside_a_program() {
    let scratch = need!(Scratch::new());
    scratch
        .generate("--core 3.0 --extension khr_semaphore --module --loader --out host/src/gpu/cl")
        .succeeded();
    scratch.write_manifest("host", "host", &format!("{BYTEMUCK}\nlibloading = \"0.8\""));
    scratch.write("host/src/gpu/mod.rs", "pub mod cl;\n");
    scratch.write(
        "host/src/main.rs",
        r#"mod gpu;
        fn main() {
            let _open = gpu::cl::Library::open;
            println!("{:x?}", gpu::cl::khr_semaphore::Properties::binary().as_words());
        }"#,
    );
    assert_eq!(scratch.cargo("host", "run").succeeded().stdout, "[203d, 1, 0]\n");
    assert!(!scratch.files("host/src/gpu/cl").contains_key("Cargo.toml"));
}

#[test]
fn the_output_has_the_selection_and_its_dependencies_only() {
    let scratch = need!(Scratch::new());
    scratch.generate("--extension khr_external_semaphore_sync_fd --out out").succeeded();
    let files = scratch.files("out");
    let modules: Vec<&str> =
        files.keys().filter_map(|path| path.strip_prefix("src/khr_")).collect();
    assert_eq!(modules, ["external_semaphore.rs", "external_semaphore_sync_fd.rs", "semaphore.rs"]);
    assert!(!scratch.read("out/src/sys/commands.rs").contains("clCreateBuffer"));

    scratch.generate("--core 1.1 --out old").succeeded();
    let coverage = scratch.read("old/COVERAGE.md");
    assert!(coverage.contains("clCreateSubBuffer") && !coverage.contains("clLinkProgram"));
}

#[test]
fn an_extension_alone_has_the_statuses_that_its_functions_return() {
    let scratch = need!(Scratch::new());
    scratch.generate("--extension khr_semaphore --out alone").succeeded();
    let source = "use alone::sys::*; const _: () = assert!(CL_SUCCESS == 0 && CL_INVALID_CONTEXT == -34 && CL_INVALID_PROPERTY == -64);";
    scratch.check_program("alone", source).succeeded();
}

#[test]
fn each_core_version_compiles() {
    let scratch = need!(Scratch::new());
    for version in ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0", "3.1"] {
        scratch.generate(&format!("--core {version} --out core_only")).succeeded();
        scratch.cargo("core_only", "check --all-features").succeeded();
    }
}

#[test]
fn names_and_selection_files_give_the_same_output() {
    let scratch = need!(Scratch::new());
    let file = "\u{feff}format = 1\r\nextensions = ['CL_KHR_SEMAPHORE']\r\n";
    scratch.write("here/selection.toml", file);
    for arguments in [
        "--extension cl_APPLE_SetMemObjectDestructor --extension cl_khr_semaphore --out a/out",
        "--extension KHR_Semaphore --extension apple_setmemobjectdestructor --out b/out",
        "--selection here/selection.toml --extension APPLE_SetMemObjectDestructor --out c/out",
    ] {
        scratch.generate(arguments).succeeded();
    }
    assert!(scratch.files("a") == scratch.files("b") && scratch.files("a") == scratch.files("c"));
}

#[test]
fn list_shows_revision_status_and_commands() {
    let listing = need!(Scratch::new()).run("list --registry cl.xml").succeeded().stdout;
    let rows: Vec<String> =
        listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows.len(), 1 + 161);
    assert_eq!(listing.matches("experimental").count(), 8);
    assert!(
        rows.contains(&"cl_khr_terminate_context 1.0.0 ratified clTerminateContextKHR".to_owned())
    );
}

#[test]
fn the_pinned_registry_is_found_through_the_environment_or_asked_for() {
    let scratch = need!(Scratch::new());
    scratch.run("list").failed_with(&["CL_XML", "cache", "--registry", "CARGO_NET_OFFLINE"]);
    let listing = run(scratch.command("list").env("CL_XML", "cl.xml")).succeeded().stdout;
    assert_mentions(&listing, &["cl_khr_semaphore"]);
}
