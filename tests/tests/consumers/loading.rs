//! The features `loader` and `link`.
#![cfg(target_os = "linux")]

use clbind::{Error, Library, core_api::Functions};
use clbind_testkit::{assert_mentions, cargo, installed, need, program, root, run, scratch_target};
use std::{fs, path::Path, process::Command};

/// Builds a stand-in for an OpenCL library, whose one function returns `status`.
fn mock_library(path: &Path, function: &str, status: i32) {
    let source = path.with_file_name("mock.rs");
    let text = format!("#[no_mangle] pub extern \"C\" fn {function}() -> i32 {{ {status} }}");
    fs::write(&source, text).unwrap();
    run(Command::new("rustc").arg("--crate-type=cdylib").arg(source).arg("-o").arg(path))
        .succeeded();
}

#[test]
fn open_takes_the_versioned_name_first_and_says_what_it_tried() {
    let source = r#"fn main() {
        match clbind::Library::open() {
            Ok(library) => println!("{}", clbind::core_api::Functions::new(&library).get_platform_ids().unwrap_err()),
            Err(error) => println!("{error}"),
        }
    }"#;
    let project = program("opens", &["core_api", "loader"], source);
    run(cargo(project.path()).arg("build")).succeeded();
    let open = || {
        run(Command::new(scratch_target().join("debug/opens"))
            .env("LD_LIBRARY_PATH", project.path()))
        .succeeded()
    };
    let [versioned, plain] =
        ["libOpenCL.so.1", "libOpenCL.so"].map(|name| project.path().join(name));

    mock_library(&versioned, "clGetPlatformIDs", 71);
    assert_mentions(&open().stdout, &["(71)"]);
    mock_library(&plain, "clGetPlatformIDs", 72);
    assert_mentions(&open().stdout, &["(71)"]);
    mock_library(&versioned, "unrelated", 0);
    assert_mentions(&open().stdout, &["(72)"]);
    fs::write(&plain, "not a library").unwrap();
    assert_mentions(
        &open().stdout,
        &[
            "no OpenCL library could be opened",
            "libOpenCL.so.1: it does not export",
            "tried libOpenCL.so: ",
        ],
    );
}

#[test]
fn a_library_in_a_vendors_folder_is_opened_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("libVendorCL.so");
    let error = unsafe { Library::open_path(&path) }.unwrap_err();
    assert_mentions(&error.to_string(), &[path.to_str().unwrap()]);
    mock_library(&path, "clGetPlatformIDs", 73);
    // The table outlives the `Library`.
    let cl = Functions::new(&unsafe { Library::open_path(&path) }.unwrap());
    assert_eq!(cl.get_platform_ids().unwrap_err().status(), Some(73));
    assert_eq!(cl.unload_compiler(), Err(Error::Missing { command: "clUnloadCompiler" }));
}

/// The search is Android's, compiled for this system, with its folders below a scratch one.
#[test]
fn open_finds_androids_libraries_and_switches_a_pixels_on() {
    let main = r#"fn main() {
        let cl = clbind::core_api::Functions::new(&clbind::Library::open().unwrap());
        print!("{:?}", cl.get_platform_ids().unwrap_err().status());
    }"#;
    let project = program("android", &["core_api", "loader"], main);
    let path = |path: &str| project.path().join(path);
    clbind_testkit::copy_folder(&root().join("generated"), &path("clbind"));
    let edit = |file: &str, from: &str, to: &str| {
        let text = fs::read_to_string(path(file)).unwrap();
        assert!(text.contains(from));
        fs::write(path(file), text.replace(from, to)).unwrap();
    };
    edit("Cargo.toml", root().join("generated").to_str().unwrap(), "clbind");
    for (from, to) in [
        ("\"android\"", "\"linux\""),
        ("\"/vendor", "\"./vendor"),
        ("\"/system", "\"./system"),
        ("\"libOpenCL.so\"", "\"libOpenCL-a.so\""),
    ] {
        edit("clbind/src/support/search.rs", from, to);
    }
    run(cargo(project.path()).arg("build")).succeeded();
    let open = || {
        run(Command::new(scratch_target().join("debug/android"))
            .current_dir(&project)
            .env("LD_LIBRARY_PATH", &*path("")))
    };
    for folder in ["vendor/lib64/egl", "system/vendor/lib64"] {
        fs::create_dir_all(path(folder)).unwrap();
    }
    assert_mentions(&open().stderr, &["libOpenCL-pixel.so", "vendor/lib64/egl/libGLES_mali.so"]);

    // Mali's library has OpenCL only on some phones.
    mock_library(&path("libGLES_mali.so"), "glClear", 0);
    mock_library(&path("vendor/lib64/egl/libGLES_mali.so"), "clGetPlatformIDs", 74);
    assert_eq!(open().stdout, "Some(74)");
    let pixel = r#"#include <string.h>
        static int enabled;
        static int platforms(void) { return 75; }
        void enableOpenCL(void) { enabled = 1; }
        void *loadOpenCLPointer(const char *name) { return enabled && !strcmp(name, "clGetPlatformIDs") ? platforms : 0; }"#;
    fs::write(path("pixel.c"), pixel).unwrap();
    let arguments = ["-shared", "-fPIC", "pixel.c", "-o", "libOpenCL-pixel.so"];
    run(Command::new("cc").current_dir(&project).args(arguments)).succeeded();
    assert_eq!(open().stdout, "Some(75)");
    mock_library(&path("system/vendor/lib64/libOpenCL-a.so"), "clGetPlatformIDs", 76);
    assert_eq!(open().stdout, "Some(76)");
}

#[test]
fn link_reaches_old_and_new_functions() {
    let (libraries, vendors) = (need!(installed("lib")), need!(installed("vendors")));
    let source = r#"fn main() {
        let cl = clbind::core_api::Functions::new(&clbind::Library::linked());
        let mut count = 0;
        assert_eq!(unsafe { clbind::sys::clGetPlatformIDs(0, std::ptr::null_mut(), &mut count) }, 0);
        assert_eq!(cl.get_platform_ids().unwrap().len(), count as usize);
        println!("3.0: {}", cl.raw().clCreateBufferWithProperties.is_some());
        println!("3.1: {}", cl.raw().clGetKernelSuggestedLocalWorkSize.is_some());
    }"#;
    let project = program("links", &["core_api", "link"], source);
    let mut cargo = cargo(project.path());
    cargo
        .env("LIBRARY_PATH", &libraries)
        .env("LD_LIBRARY_PATH", &libraries)
        .env("OCL_ICD_VENDORS", vendors);
    // The pinned loader is older than OpenCL 3.1.
    assert_eq!(run(cargo.arg("run")).succeeded().stdout, "3.0: true\n3.1: false\n");
}

#[test]
fn link_declares_all_that_the_loader_exports() {
    let libraries = need!(installed("lib"));
    let symbols = run(Command::new("nm")
        .args(["-D", "--defined-only"])
        .arg(libraries.join("libOpenCL.so.1")))
    .succeeded()
    .stdout;
    let mut exported: Vec<&str> = symbols
        .lines()
        .filter_map(|line| line.split([' ', '@']).nth(2))
        .filter(|name| name.starts_with("cl"))
        .collect();
    assert!(exported.contains(&"clCreateFromGLBuffer"));
    assert!(exported.contains(&"clCreateSubDevicesEXT"));
    let addresses: String =
        exported.iter().map(|name| format!("clbind::sys::{name} as *const (), ")).collect();
    let main = format!("fn main() {{ std::hint::black_box([{addresses}]); }}");
    let project = program("exports", &["link"], &main);
    run(cargo(project.path())
        .arg("run")
        .env("LIBRARY_PATH", &libraries)
        .env("LD_LIBRARY_PATH", &libraries))
    .succeeded();

    // The pinned loader is older than this one.
    exported.push("clGetKernelSuggestedLocalWorkSize");
    let declared = fs::read_to_string(root().join("generated/src/sys/linked.rs")).unwrap();
    assert_eq!(declared.matches("pub fn ").count(), exported.len());
}

/// A host such as Python loads its plug-ins, and so their OpenCL, out of sight of the rest.
#[test]
fn link_reaches_new_functions_from_a_plug_in_and_from_a_program_at_a_fixed_address() {
    let libraries = need!(installed("lib"));
    let source = r#"#[no_mangle] pub extern "C" fn has_3_0() -> bool {
        clbind::core_api::Functions::new(&clbind::Library::linked()).raw().clCreateBufferWithProperties.is_some()
    }"#;
    let main = format!("{source} fn main() {{ print!(\"{{}}\", has_3_0()) }}");
    let project = program("plugin", &["core_api", "link"], &main);
    clbind_testkit::write_files(project.path(), &[("src/lib.rs", source)]);
    for arguments in
        ["rustc --lib --crate-type cdylib", "rustc --bin plugin -- -Crelocation-model=static"]
    {
        run(cargo(project.path()).args(arguments.split(' ')).env("LIBRARY_PATH", &libraries))
            .succeeded();
    }
    let built = scratch_target().join("debug");
    let host = "int main(int n, char **words) { return !((_Bool (*)(void))dlsym(dlopen(words[1], RTLD_NOW), \"has_3_0\"))(); }";
    fs::write(project.path().join("host.c"), format!("#include <dlfcn.h>\n{host}")).unwrap();
    run(Command::new("cc").current_dir(&project).args(["host.c", "-o", "host", "-ldl"]))
        .succeeded();
    run(Command::new(project.path().join("host"))
        .arg(built.join("libplugin.so"))
        .env("LD_LIBRARY_PATH", &libraries))
    .succeeded();
    let ran = run(Command::new(built.join("plugin")).env("LD_LIBRARY_PATH", &libraries));
    assert_eq!(ran.stdout, "true");
}
