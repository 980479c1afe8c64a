//! `clbind-gen kernels`, as far as it needs no driver.

use crate::scratch::*;
use clbind_testkit::{Need, installed};

const SAXPY: &str =
    "// Adds a multiple.\nkernel void saxpy(float a, global const float *x, global float *y) {}\n";

/// There is no registry, and the cache is empty.
fn kernels(scratch: &Scratch, arguments: &str) -> Need<Ran> {
    let mut command = scratch.command(&format!("kernels {arguments}"));
    Ok(run(command.env("LIBCLANG_PATH", installed("clang/lib")?)))
}

fn module_of(source: &str, options: &str) -> Need<(Ran, String)> {
    let scratch = Scratch::small();
    scratch.write("a.cl", source);
    let ran = kernels(&scratch, &format!("a.cl --out a.rs {options}"))?.succeeded();
    Ok((ran, scratch.read("a.rs")))
}

#[test]
fn a_method_has_the_names_and_the_comment() {
    let (ran, module) =
        need!(module_of(&format!("void kernel_helper(int kernel_size) {{}}\n{SAXPY}"), ""));
    assert_eq!((&*ran.stdout, &*ran.stderr), ("a.rs: kernels: 1\n", ""));
    assert_mentions(
        &module,
        &["/// Adds a multiple.\n        pub fn saxpy(", "a: f32,", "x: impl owned::Global<f32>,"],
    );
}

#[test]
fn a_check_notices_each_change_and_writes_nothing() {
    let scratch = Scratch::small();
    scratch.write("a.cl", "#include <b.h>\nkernel void f(real a) {}");
    scratch.write("headers/b.h", "typedef float real;");
    let generate =
        |further: &str| kernels(&scratch, &format!("a.cl -I headers --out src/a.rs {further}"));
    need!(generate("--check")).failed_with(&["src/a.rs is not up to date"]);
    assert!(!scratch.path("src").exists());
    need!(generate("")).succeeded();
    need!(generate("--check")).succeeded();
    need!(generate("--check -DX")).failed_with(&["not up to date"]);
    let before = scratch.read("src/a.rs");
    scratch.write("src/a.rs", &before.replace('\n', "\r\n"));
    need!(generate("--check")).succeeded();
    scratch.write("headers/b.h", "typedef int real;");
    need!(generate("--check")).failed_with(&["not up to date"]);
    assert_eq!(scratch.read("src/a.rs"), before.replace('\n', "\r\n"));
}

#[test]
fn a_mistake_has_its_file_and_line_and_the_old_output_stays() {
    let scratch = Scratch::small();
    scratch.write("a.cl", SAXPY);
    need!(kernels(&scratch, "a.cl --out a.rs")).succeeded();
    scratch.write("inner/fine.h", "#pragma once\n\n\n");
    scratch.write("inner/broken.h", "#include \"fine.h\"\n\nreal x(void);");
    let before = scratch.read("a.rs");
    for (source, message) in [
        (
            "#include \"inner/fine.h\"\n\nkernel void f(void) { x = 1; }",
            "a.cl:3:23: use of undeclared identifier 'x'",
        ),
        (
            "#if 0\n#include \"inner/fine.h\"\n#endif\nwrong y;",
            "a.cl:4:1: unknown type name 'wrong'",
        ),
        ("#include \"inner/broken.h\"", "inner/broken.h:3:1: unknown type name 'real'"),
        ("\n#include \"absent.h\"", "a.cl:2:10: 'absent.h' file not found"),
        ("kernel void f(read_only pipe int p) {}", "It was read as OpenCL C 1.2."),
        ("k\0e\0", "a.cl:1: it has a NUL"),
    ] {
        scratch.write("a.cl", source);
        need!(kernels(&scratch, "a.cl --out a.rs")).failed_with(&[message]);
        assert_eq!(scratch.read("a.rs"), before);
    }
}

#[test]
fn bad_arguments_are_named_and_lose_nothing() {
    let scratch = Scratch::small();
    scratch.write("a.cl", SAXPY);
    for (arguments, message) in [
        ("absent.cl --out a.rs", "absent.cl"),
        ("a.cl --out a.cl", "a.cl is in the way and was not generated"),
        ("a.cl --out a.rs --cl-std 1.3", "give 1.2, 2.0 or 3.0"),
        ("a.cl --out a.rs -D 1=2", "is not `NAME` or `NAME=VALUE`"),
        ("a.cl --out a.rs --bindings a;b", "is no path"),
    ] {
        need!(kernels(&scratch, arguments)).failed_with(&[message]);
    }
    assert_eq!(scratch.read("a.cl"), SAXPY);
    assert!(!scratch.path("a.rs").exists());
}

#[test]
fn without_libclang_it_says_how_to_get_that_and_the_other_commands_work() {
    let scratch = Scratch::small();
    scratch.write("a.cl", SAXPY);
    let without =
        |arguments| run(scratch.command(arguments).env("LIBCLANG_PATH", scratch.path("nowhere")));
    without("kernels a.cl --out a.rs").failed_with(&["libclang-dev", "LIBCLANG_PATH"]);
    without("list --registry cl.xml").succeeded();
}

#[test]
fn the_way_a_file_is_saved_and_its_folder_change_nothing() {
    let module = |folder: &str, save: &dyn Fn(&str) -> String| {
        let scratch = Scratch::small();
        scratch.write(
            &format!("{folder}/a.cl"),
            &save(&format!("#include \"b.h\" // é\n#define TWO \\\n 2\n{SAXPY}")),
        );
        scratch
            .write(&format!("{folder}/b.h"), &save("#pragma once\ntypedef struct { int a; } s;"));
        kernels(&scratch, &format!("{folder}/a.cl --out a.rs"))
            .map(|ran| (ran.succeeded(), scratch.read("a.rs")).1)
    };
    let clean = need!(module(".", &str::to_owned));
    assert_eq!(
        need!(module("é/deep", &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")))),
        clean
    );
}

#[test]
fn includes_are_embedded_also_those_that_only_a_device_takes() {
    let scratch = Scratch::small();
    let source = "#include \"a.h\"\n#include \"a.h\"\n#define NAME \"by_macro.h\"\n#include NAME\n\
        #ifdef __ELSEWHERE__\n#include \"elsewhere.h\"\n#endif\n/*\n#include \"comment.h\"\n*/\nkernel void f(s one, t two) {}";
    scratch.write("a.cl", source);
    scratch.write("a.h", "#pragma once\n#include \"b.h\"\ntypedef struct { int first_header; } s;");
    scratch.write("b.h", "#ifndef B\n#define B\n#include \"a.h\"\n#endif");
    scratch.write("by_macro.h", "typedef struct { int second_header; } t;");
    scratch.write("elsewhere.h", "// third_header");
    scratch.write("comment.h", "// fourth_header");
    need!(kernels(&scratch, "a.cl --out a.rs")).succeeded();
    let module = scratch.read("a.rs");
    assert_mentions(
        module.split_once("const SOURCE").unwrap().1,
        &["int first_header", "int second_header", "third_header"],
    );
    assert!(!module.contains("fourth_header") && !module.contains("#include NAME"), "{module}");
}

#[test]
fn what_has_no_portable_layout_leaves_out_its_kernel_alone() {
    for (member, cause) in [
        ("global int *a;", "a pointer"),
        ("size_t a;", "`size_t`"),
        ("index a[2];", "`size_t`"),
        ("struct { bool a; } b;", "`bool`"),
        ("int a : 3;", "a bit-field"),
    ] {
        let source = format!(
            "#pragma OPENCL EXTENSION __cl_clang_bitfields : enable\n\
            typedef size_t index; typedef struct {{ {member} }} s;\nkernel void odd(global s *all) {{}}\n{SAXPY}"
        );
        let (ran, module) = need!(module_of(&source, ""));
        assert_mentions(
            &ran.stderr,
            &["warning: a.cl:3: the kernel `odd` is left out", "`all`", cause],
        );
        assert!(module.contains("fn saxpy(") && !module.contains("fn odd("));
    }
}

#[test]
fn a_module_compiles_on_a_subset_of_ones_own() {
    let scratch = need!(Scratch::new());
    scratch.generate("--core 1.2 --owned --out acme").succeeded();
    scratch.write(
        "a.cl",
        "typedef struct { float3 a; char b; } s; kernel void f(s one, global ushort8 *two) {}",
    );
    need!(kernels(&scratch, "a.cl --bindings acme --out program/src/typed.rs")).succeeded();
    scratch
        .check_program("acme", "mod typed; const _: () = assert!(size_of::<typed::s>() == 32);")
        .succeeded();
}
