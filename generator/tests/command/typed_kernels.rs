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
        ("kernel void f(void) {\n", "expected '}'"),
        (
            "kernel void f(int a) { amd_bfe(wrod, 1, 2); }",
            "a.cl:1:32: use of undeclared identifier 'wrod'",
        ),
        ("kernel void f(void) { get_globl_id(0); }", "get_globl_id"),
        ("constant int a = CLK_UNKNOWN_INTEL;", "a.cl:1:18: use of undeclared identifier"),
        ("#include \"a.cl\"", "200 levels"),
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
        ("a.cl --out a.rs --cl-std 1.3", "give 1.2, 2.0, 3.0 or 3.1"),
        ("a.cl --out a.rs -U A=2", "is not the name of a macro"),
        ("a.cl --out a.rs --module fn", "`fn` cannot be the name of a module"),
        ("a.cl --out a.rs --module one --module one", "`one` is the name of two modules"),
        ("--out a.rs --module one a.cl --module two", "each module needs a file"),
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
        let source = format!("#include \"b.h\" // é\n#define TWO \\\n 2\n{SAXPY}");
        let header = "#pragma once\ntypedef struct { int a; } s;";
        scratch.write(&format!("{folder}/a.cl"), &save(&source));
        scratch.write(&format!("{folder}/b.h"), &save(header));
        kernels(&scratch, &format!("{folder}/a.cl --out a.rs"))?.succeeded();
        Need::Ok(scratch.read("a.rs"))
    };
    let clean = need!(module(".", &str::to_owned));
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(need!(module("é/deep", &on_windows)), clean);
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
    let embedded = module.split_once("const SOURCE").unwrap().1;
    assert_mentions(embedded, &["int first_header", "int second_header", "third_header"]);
    assert!(!module.contains("fourth_header") && !module.contains("#include NAME"), "{module}");
}

#[test]
fn a_text_that_would_mean_something_else_is_refused() {
    let scratch = Scratch::small();
    scratch.write("once.h", "_Pragma(\"once\")\n*p += 1;");
    scratch.write("one/b.h", "#include_next <b.h>");
    scratch.write("two/b.h", "typedef int real;");
    for (source, message) in [
        (
            "kernel void f(global int *p) {\n#include \"once.h\"\n#include \"once.h\"\n}",
            "a.cl:1: this declaration would differ",
        ),
        ("#include <b.h>\nkernel void f(real a) {}", "cannot be embedded"),
        ("constant int level = __INCLUDE_LEVEL__;", "a.cl:1: `__INCLUDE_LEVEL__`"),
    ] {
        scratch.write("a.cl", source);
        need!(kernels(&scratch, "a.cl -Ione -Itwo --out a.rs")).failed_with(&[message]);
    }
}

#[test]
fn a_header_with_a_guard_is_embedded_once() {
    let scratch = Scratch::small();
    let includes =
        |count| String::from_iter((0..count).rev().map(|it| format!("#include \"h{it}.h\"\n")));
    for header in 0..20 {
        let earlier = includes(header);
        let text = format!("#ifndef H{header}\n#define H{header}\n{earlier}// a header\n#endif");
        scratch.write(&format!("h{header}.h"), &text);
    }
    scratch.write("a.cl", &(includes(20) + SAXPY));
    need!(kernels(&scratch, "a.cl --out a.rs")).succeeded();
    assert_eq!(scratch.read("a.rs").matches("// a header").count(), 20);
}

#[test]
fn a_source_past_a_limit_is_refused() {
    let body = |code: String| format!("kernel void f(global int *p) {{ int x = *p; {code} x; }}");
    let chain = |first: &str, link: fn(usize) -> String, count| {
        first.to_owned() + &String::from_iter((1..count).map(link))
    };
    let scratch = Scratch::small();
    for (source, limit) in [
        (
            format!("struct s {{ {} int x; {} }};", "struct { ".repeat(24), "} a, b; ".repeat(24)),
            "10000 members",
        ),
        (
            chain(
                "struct s0 { int a; };",
                |n| format!("struct s{n} {{ struct s{} a, b; }};", n - 1),
                30,
            ),
            "10000 members",
        ),
        (chain("typedef int t0;", |n| format!("typedef t{} t{n};", n - 1), 20_000), "256 typedefs"),
        (body("x + ".repeat(100_000)), "10000 tokens"),
        (body(format!("({} x) +", "x, ".repeat(100_000))), "10000 tokens"),
        (
            chain("#define A0 1\n", |n| format!("#define A{n} A{0} + A{0}\n", n - 1), 40),
            "10000 tokens",
        ),
        (body("!".repeat(2000)), "256 casts"),
        (body("(int)".repeat(2000)), "256 casts"),
        (body("if (x) { x++; } else ".repeat(10_000)), "2000 `else if`"),
        (" ".repeat(17 << 20), "16 MiB"),
    ] {
        scratch.write("a.cl", &source);
        let ran = need!(kernels(&scratch, "a.cl --out a.rs"));
        ran.failed_with(&["a.cl", "passes the limit of", limit]);
    }
    for code in ["x + ".repeat(4900), "!".repeat(250), "if (x) { x++; } else ".repeat(1999)] {
        need!(module_of(&body(code), ""));
    }
}

#[test]
fn what_only_a_vendor_knows_does_not_stop_it() {
    let source = r#"#pragma OPENCL EXTENSION cl_khr_subgroups : enable
        #ifdef cl_khr_subgroups
        kernel void f(global ulong *p) {
            intel_payload_t payload = intel_start(CLK_FAST_INTEL);
            p[0] = amd_bfe(p[0], 1, 2) + __builtin_amdgcn_readlane(payload, 0) + sub_group_reduce_add(get_enqueued_num_sub_groups());
            sub_group_barrier(CLK_LOCAL_MEM_FENCE);
            asm volatile("add.u64 %0, %0, 1;" : "+l"(p[0]) : : "vcc");
        }
        #endif"#;
    assert_mentions(&need!(module_of(source, "")).1, &["fn f("]);
    let source =
        "#if __OPENCL_C_VERSION__ == CL_VERSION_3_1 && __opencl_c_work_group_collective_functions
        kernel void f(global int *p) { *p = work_group_reduce_add(*p); }\n#endif";
    assert_mentions(&need!(module_of(source, "--cl-std 3.1")).1, &["fn f("]);
}

#[test]
fn a_kernel_that_is_left_out_gets_a_warning() {
    let source = format!(
        "#pragma OPENCL EXTENSION __cl_clang_bitfields : enable
        typedef struct {{ int a : 3; }} s; kernel void odd(global s *all) {{}}
        #define KERNEL __kernel
        #define MAKE(name) kernel void name(int a) {{}}
        #ifdef ELSEWHERE
        KERNEL __attribute__((reqd_work_group_size(1, 1, 1))) void by_keyword(int a) {{}}
        MAKE(by_macro)
        kernel void saxpy(int a) {{}}
        kernel void only_declared(int a);
        #else
        MAKE(made)
        {SAXPY}#endif"
    );
    let (ran, module) = need!(module_of(&source, ""));
    let warnings = [
        "a.cl:2: the kernel `odd` is left out",
        "a bit-field",
        "a.cl:6: the kernel `by_keyword`",
        "a.cl:7: the kernel `MAKE(by_macro)`",
    ];
    assert_mentions(&ran.stderr, &warnings);
    assert_eq!(ran.stderr.lines().count(), 3, "{}", ran.stderr);
    assert_mentions(&module, &["fn saxpy(", "fn made("]);
    assert!(!module.contains("fn odd("));
}

#[test]
fn a_number_is_a_constant_unless_an_option_can_change_it() {
    let source = "#ifndef GUARD\n#define GUARD 1
        #define PLAIN 3u
        #define TWICE(x) (2 * (x))
        #define LATER (TWICE(PLAIN) + sizeof(fixed))
        typedef struct { char a[4]; } fixed;
        constant float SCALE = PLAIN / 2.0f;
        #ifndef DEFAULT\n#define DEFAULT 4\n#endif
        #ifdef FAST\ntypedef half real;\n#else\ntypedef float real;\n#endif
        #define OF_DEFAULT (DEFAULT + 1)
        #define OF_OPTION TWICE(OPTION)
        #define OF_DEVICE __OPENCL_VERSION__
        enum { OF_MACRO = OF_OPTION };
        #define OF_ENUM OF_MACRO
        constant real OF_TYPE = 1;
        #define GONE 1\n#undef GONE\n#define GONE 2
        #define TYPE float
        #define CALL get_global_id(0)
        #define OPEN (1
        #define TEXT \"1\"
        #endif";
    let (_, module) = need!(module_of(source, "-DOPTION=1"));
    let constants = module.lines().filter_map(|line| line.trim().strip_prefix("pub const "));
    assert_eq!(
        Vec::from_iter(constants),
        ["PLAIN: u32 = 3;", "LATER: u64 = 10;", "SCALE: f32 = 1.5;"]
    );
}

#[test]
fn the_last_of_a_definition_and_its_removal_holds() {
    let source =
        "#ifdef A\nkernel void defined(int a) {}\n#else\nkernel void undefined(int a) {}\n#endif";
    assert_mentions(&need!(module_of(source, "-DA -UA")).1, &["fn undefined("]);
    assert_mentions(&need!(module_of(source, "-UA -DA")).1, &["fn defined("]);
}

#[test]
fn a_module_compiles_on_a_subset_of_ones_own() {
    let scratch = need!(Scratch::new());
    scratch.generate("--core 1.2 --owned --out acme").succeeded();
    let source =
        "typedef struct { float3 a; char b; } s; kernel void f(s one, global ushort8 *two) {}";
    scratch.write("a.cl", source);
    need!(kernels(&scratch, "a.cl --bindings acme --out program/src/typed.rs")).succeeded();
    scratch
        .check_program("acme", "mod typed; const _: () = assert!(size_of::<typed::s>() == 32);")
        .succeeded();
}
