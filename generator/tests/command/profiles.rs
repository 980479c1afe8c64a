//! A user's own profile, and the built-in ones on other releases.

use crate::scratch::*;

const PROFILE: &str = r#"format = 1
items = ["CL_VERSION_1_0", "!CL_M_*", "cl_khr_semaphore", "CL_MAKE_VERSION"]
functions = ["CL_VERSION_1_0", "cl_khr_semaphore", "cl_khr_command_buffer"]

[package]
name = "acme-sys"
version = "2.0.1"

[style]
handles = "distinct"
callbacks = { optional = false }

[features]
semaphores = ["cl_khr_semaphore"]

[modules]
sync = ["cl_khr_semaphore"]

[[pointer_types]]
of = ["clFinish"]
names = ["PFN_{}"]

[names]
CL_MAKE_VERSION = "pack"

[constant_types]
cl_ulong = ["CL_DEVICE_NAME"]

[parameter_types]
"clCreateProgramWithSource.strings" = "const char *const *"

[structs.cl_image_format]
fields = { image_channel_order = "order" }

[extra.constants]
cl_uchar = { ACME_FANS = 3 }

[extra.structs]
acme_pair = ["cl_uint values[2]"]
"#;

const GENERATE: &str = "--profile acme.toml --out acme-sys";

#[test]
fn a_profile_of_ones_own_gives_the_crate_that_it_describes() {
    let scratch = need!(Scratch::new());
    scratch.write("acme.toml", &format!("\u{feff}{}", PROFILE.replace('\n', "\r\n")));
    scratch.generate(GENERATE).succeeded();
    scratch.write("acme.toml", PROFILE);
    scratch.generate(&format!("{GENERATE} --check")).succeeded();
    scratch.cargo("acme-sys", "clippy --all-features").succeeded();
    let source = "use acme_sys::*;
        const _: () = assert!(pack(1, 0, 2) == 0x400002 && CL_DEVICE_NAME == 0x102Bu64 && ACME_FANS == 3u8);
        const _: PFN_clFinish = Some(clFinish);
        const _: (cl_float4, cl_image_format) = (cl_float4 { s: [0.0; 4] }, cl_image_format { order: 0, image_channel_data_type: 0 });
        const _: (cl_mem, acme_pair, sync::cl_semaphore_khr) = (cl_mem::NULL, acme_pair { values: [0; 2] }, sync::cl_semaphore_khr::NULL);
        const _: unsafe extern \"system\" fn(cl_context, u32, *const *const std::ffi::c_char, *const usize, *mut i32) -> cl_program = clCreateProgramWithSource;";
    scratch.check_program("acme-sys", source).succeeded();
    for (absent, name) in [
        ("sync::clRetainSemaphoreKHR", "clRetainSemaphoreKHR"),
        ("CL_M_PI", "CL_M_PI"),
        ("cl_semaphore_khr", "cl_semaphore_khr"),
    ] {
        scratch
            .check_program("acme-sys", &format!("pub use acme_sys::{absent};"))
            .failed_with(&[name]);
    }
}

#[test]
fn any_type_can_be_renamed() {
    let scratch = need!(Scratch::new());
    let names = "[names]\ncl_int = 'Int'\ncl_uint = 'Uint'\ncl_float = 'Float'\ncl_mem = 'Mem'\nCL_TRUE = 'yes'";
    scratch.write("acme.toml", &edited(PROFILE, "[names]", names));
    scratch.generate(GENERATE).succeeded();
    let source =
        "const _: (acme_sys::Int, acme_sys::Uint) = (acme_sys::CL_SUCCESS, acme_sys::yes);";
    scratch.check_program("acme-sys", source).succeeded();
}

#[test]
fn the_manuals_profile_compiles() {
    let scratch = need!(Scratch::new());
    scratch.write("mine.toml", &code_blocks("stand-ins.md", "## The format")[0]);
    scratch.generate("--profile mine.toml --out mine-sys").succeeded();
    let source = "const _: mine_sys::PFN_clFinish = Some(mine_sys::clFinish);";
    scratch.check_program("mine-sys", source).succeeded();
}

#[test]
fn a_mistake_in_a_profile_is_named_with_its_line_and_nothing_is_written() {
    let scratch = need!(Scratch::new());
    for (right, wrong, message) in [
        ("handles =", "handels =", "did you mean `handles`?"),
        ("\"distinct\"", "\"distinkt\"", "did you mean `distinct`?"),
        ("format = 1", "format = 2", "profile format 1, not 2"),
        (
            "\"cl_khr_command_buffer\"",
            "\"cl_khr_comand_buffer\"",
            "did you mean `cl_khr_command_buffer`?",
        ),
        ("!CL_M_*", "!CL_MM_*", "no name, version or extension `CL_MM_*`"),
        ("of = [\"clFinish", "of = [\"clFinnish", "did you mean `clFinish`?"),
        ("CL_MAKE_VERSION = ", "CL_MAKE_VERSON = ", "did you mean `CL_MAKE_VERSION`?"),
        ("\"pack\"", "\"pack; fn x\"", "cannot be a name"),
        ("cl_ulong = ", "cl_ulnog = ", "did you mean `cl_ulong`?"),
        ("cl_ulong = ", "cl_uchar = ", "no integer type that holds `CL_DEVICE_NAME`"),
        ("Source.strings", "Source.string", "did you mean `clCreateProgramWithSource.strings`?"),
        ("\"const char *const *\"", "\"const char *\"", "can change only what is `const`"),
        ("structs.cl_image_format", "structs.cl_image_formt", "did you mean `cl_image_format`?"),
        ("{ image_channel_order", "{ image_chanel_order", "did you mean `image_channel_order`?"),
        ("ACME_FANS = 3", "ACME_FANS = 300", "holds `ACME_FANS`"),
        ("\"cl_uint values", "\"cl_unit values", "did you mean `cl_uint`?"),
        ("values[2]", "values[]", "length"),
        ("sync = ", "support = ", "`support` is taken"),
        ("sync = ", "\"../sync\" = ", "cannot be a name"),
        ("semaphores = ", "\"a b\" = ", "cannot be a feature's name"),
        ("\"acme-sys\"", "\"acme sys\"", "cannot be a crate's name"),
        ("\"2.0.1\"", "\"2\"", "three numbers"),
        ("\"2.0.1\"", "\"01.2.3\"", "leading zero"),
        ("CL_MAKE_VERSION = \"pack\"", "CL_TRUE = \"status\"", "a variable of that name"),
        ("CL_MAKE_VERSION = \"pack\"", "cl_mem = \"context\"", "a variable of that name"),
        ("CL_MAKE_VERSION = \"pack\"", "cl_int = \"lookup\"", "`lookup` is taken"),
        ("\"pack\"", "\"cl_int\"", "two items the name `cl_int`"),
        ("PFN_{}", "{}", "two items the name `clFinish`"),
        ("\"order\"", "\"image_channel_data_type\"", "two fields"),
        ("cl_uint values[2]", "void nothing", "`void`"),
        ("version = ", "from_libc = [\"size_t\", \"size_t\"]\nversion = ", "`size_t` twice"),
        ("version = ", "default_features = [\"!semaphores\"]\nversion = ", "`!`"),
        (
            "version = \"2.0.1\"",
            "default_features = [\"semaphore\"]\nversion = \"2.0.1\"",
            "did you mean `semaphores`?",
        ),
    ] {
        scratch.write("acme.toml", &edited(PROFILE, right, wrong));
        let line = line_of(PROFILE, right);
        scratch.generate(GENERATE).failed_with(&[&format!("acme.toml:{line}: "), message]);
        assert!(!scratch.path("acme-sys").exists());
    }
    scratch.generate("--profile opencl_sys --out out").failed_with(&["did you mean `opencl-sys`?"]);
    scratch.generate("--profile cl-sys --core 1.2 --out out").failed_with(&["--profile", "--core"]);
}

#[test]
fn the_built_in_profiles_take_an_older_release_and_say_what_it_lacks() {
    let scratch = need!(Scratch::of_release("v3.0.14"));
    let warnings = scratch.generate("--profile opencl-sys --out opencl-sys").succeeded().stderr;
    assert_mentions(&warnings, &["profiles/opencl-sys-0.6.toml:", "`CL_VERSION_3_1`"]);
    scratch.generate("--profile cl-sys --out cl-sys").succeeded();
    for name in ["opencl-sys", "cl-sys"] {
        scratch.cargo(name, "check --all-features").succeeded();
        let library = scratch.read(&format!("{name}/src/lib.rs"));
        assert_mentions(&library, &["cl.xml v3.0.14, SHA-256 fd2fd3a759b82dd5"]);
    }
}
