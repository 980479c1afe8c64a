//! Programs that we wrote for each part of a module.

use crate::project::Project;
use clbind_testkit::{assert_mentions, need};

#[test]
fn each_kind_of_parameter_and_of_launch() {
    let project = need!(Project::new("kernel_kinds"));
    project.generate("kinds", include_str!("programs/kinds.cl"), &[]).succeeded();
    let printed = need!(project.on_each_device(include_str!("programs/kinds.rs")));
    assert_mentions(&printed, &["USM is right", "the recording is right"]);
}

#[test]
fn sets_of_macros_and_versions_of_the_language() {
    let scale = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif
        kernel void scale(REAL by, global REAL *values) { *values = *values * by + EXTRA; }";
    let count = "typedef struct { char tag; atomic_int hits; } counter;
        kernel void count(global counter *all) { atomic_fetch_add_explicit(&all->hits, 1, memory_order_relaxed, memory_scope_work_group); }";
    let pipes = "kernel void send(write_only pipe int out, int value) { write_pipe(out, &value); }
        kernel void receive(read_only pipe int in, global int *value) { read_pipe(in, value); }
        kernel void spawn(queue_t children) {}";
    let project = need!(Project::new("kernel_versions"));
    project.generate("singles", scale, &["-DREAL=float", "-D", "EXTRA"]).succeeded();
    project.generate("halves", scale, &["-DREAL=half", "-DEXTRA=(2 + 3)"]).succeeded();
    project.generate("third", count, &["--cl-std", "3.0"]).succeeded();
    project.generate("pipes", pipes, &["--cl-std", "2.0"]).succeeded();
    let printed = need!(project.on_each_device(include_str!("programs/versions.rs")));
    assert_mentions(&printed, &["half is right", "the pipe is right"]);
}

/// Each source has `?` where a device sees `on_device`, and clang `in_clang`. A type fails the build, and a kernel its call.
#[test]
fn a_device_that_disagrees_is_an_error() {
    let takes = "kernel void f(global s *all) {}";
    let (layout, parameters) = ("the layout of `s`", "the parameters of the kernel `f`");
    let cases = [
        (format!("typedef struct {{ ? a; }} s; {takes}"), ["float", "double"], layout),
        (format!("typedef struct {{ ? a; }} s; {takes}"), ["float", "int"], layout),
        (format!("typedef struct {{ ? }} s; {takes}"), ["int a, b;", "int b, a;"], layout),
        (format!("typedef struct {{ ? a[2]; }} s; {takes}"), ["float3", "float4"], layout),
        (
            format!("struct inner {{ ? a; }}; typedef struct {{ struct inner b; }} s; {takes}"),
            ["int", "uint"],
            "`struct inner`",
        ),
        (format!("typedef struct {{ union {{ ? a; }}; }} s; {takes}"), ["int", "float"], layout),
        (format!("typedef enum {{ ONE = ? }} s; {takes}"), ["1", "2"], "the values of `s`"),
        (format!("typedef struct {{ enum {{ ONE = ? }} a; }} s; {takes}"), ["1", "2"], layout),
        (
            "struct a { int x; }; struct b { float x; }; typedef struct ? s;".into(),
            ["a", "b"],
            "what `s` stands for",
        ),
        ("typedef ? real; kernel void f(real a) {}".into(), ["float", "int"], parameters),
        ("kernel void f(? int *a) {}".into(), ["global", "local"], parameters),
        ("kernel void f(?) {}".into(), ["int a", "int a, int b"], parameters),
        ("kernel void f(?) {}".into(), ["int a, int b", "int b, int a"], parameters),
        ("kernel void f(? image2d_t a) {}".into(), ["read_only", "write_only"], parameters),
        ("enum ? ;".into(), ["s { ONE }", "t { ZERO, ONE }"], "the values of `enum s`"),
        ("kernel void ?(int a) {}".into(), ["f", "g"], "whether there is a kernel `f`"),
        // A mistake that only a device sees is no mismatch, and its log has the user's file and line.
        ("kernel void f(int a) {\n\n a = ?; }".into(), ["1", "undeclared"], "case16.cl:8:"),
    ];
    let project = need!(Project::new("kernel_mismatches"));
    let (mut modules, mut checks) = (String::new(), String::new());
    for (number, (source, [in_clang, on_device], subject)) in cases.iter().enumerate() {
        let choice = format!(
            "#ifdef ON_DEVICE\n#define CHOSEN {on_device}\n#else\n#define CHOSEN {in_clang}\n#endif\n"
        );
        let source = choice + &source.replace('?', "CHOSEN") + "\nkernel void other(int a) {}";
        project.generate(&format!("case{number}"), &source, &[]).succeeded();
        modules += &format!("mod case{number};\n");
        // Without `ON_DEVICE`, the same checks pass on the random modules.
        let program =
            format!("case{number}::Program::build_with_options(context, \"-DON_DEVICE\")");
        let result = match subject.contains("kernel") {
            true => {
                let zeros = match project.read(&format!("src/case{number}.rs")) {
                    module if module.contains("Global<") => "clbind::owned::Null",
                    module if module.contains("TypedImage<") => "&image",
                    module if module.contains("b: i32") => "0, 0",
                    _ => "Default::default()",
                };
                format!(
                    "{{ let mut program = {program}?; assert!(!program.has_kernel(\"f\") && program.has_kernel(\"other\"));
                    unsafe {{ program.other(0)?.launch(queue, [1]) }}?; program.f({zeros}) }}"
                )
            }
            false => program,
        };
        checks += &format!(
            "let error = {result}.expect_err(\"case {number}\");
            assert!(error.to_string().contains({subject:?}), \"case {number}: {{error}}\");
            assert_eq!(matches!(error, clbind::owned::Error::Mismatch {{ .. }}), {});\n",
            *on_device != "undeclared"
        );
    }
    let image =
        "let format = ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::FLOAT };
        let image = Image::zeroed(context, MemFlags::empty(), format, ImageShape::new_2d(1, 1))?;
        let image = TypedImage::<_, image_type::ReadOnly>::try_from(image)?;";
    need!(project.on_each_device(&format!(
        "mod each; {modules} use clbind::owned::*; fn main() {{ each::device(|_, context, queue| {{ {image} {checks} Ok(()) }}) }}"
    )));
}

#[test]
fn awkward_names_and_text_compile_and_run() {
    let source = r##"
        typedef struct { int type, self, Self, type_, _padding_20; long match; } Program;
        struct Option { int Some; };
        typedef struct { struct Option u8; } Result;
        typedef union { int clone, set_clone, bytes; } owned;
        typedef enum { value, fn, crate } sys;
        typedef struct { int a; } clbind, core, SOURCE, Ok, Default;
        /** Ends "# a string */ /* `[link]` <b> \u{0} {x}
            ```
            panic!() */
        kernel void build(Program self, Result launch, owned None, sys super, global int *fn, core $) {
            const constant char *text = "\"#\\ {} é\n";
            *fn = self.type + self.type_ + self.match + launch.u8.Some + None.set_clone + super + text[2] + $.a;
        }
        kernel void build_(int _) {}
        kernel void has_kernel(int bytes) {}
        #define CHECKS 2
        #define bytes 3
        #define match 4
        #define None 5
        kernel void move(void) {}
        kernel void program(int Err) {}
    "##;
    let main = "mod each; mod names; use ::clbind::owned::Buffer; use names::*;
        fn main() { each::device(|_, context, queue| {
            let (mut program, out) = (Program::build(context)?, Buffer::zeroed(context, 1)?);
            let first = Program_ { type__: 1, type_: 2, match_: 4, ..std::default::Default::default() };
            let (second, third) = (Result { u8: Option { Some: 8 } }, owned_::from_set_clone(16));
            unsafe { program.build__(first, second, third, sys_::crate_, &out, SOURCE { a: 100 })?.launch(queue, [1]) }?;
            assert_eq!(queue.read_to_vec(&out)?, [31 + 2 + i32::from(b'\\\\') + 100]);
            assert_eq!(CHECKS_ + bytes + match_ + names::None, 14);
            unsafe { program.move_()?.launch(queue, [1]) }.map(drop)
        }) }";
    let project = need!(Project::new("kernel_names"));
    project.generate("names", source, &[]).succeeded();
    need!(project.on_each_device(main));
    for command in ["clippy", "doc --no-deps"] {
        assert!(!project.cargo(command, main).succeeded().stderr.contains("warning"));
    }
}
