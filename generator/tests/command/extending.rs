//! Profiles that extend others, and the built-in ones as a start.

use crate::scratch::*;

const BASE: &str = r#"items = ["CL_VERSION_1_0"]
functions = ["CL_VERSION_1_0", "cl_khr_command_buffer"]

[package]
name = "acme-sys"
version = "2.0.1"

[features]
buffers = ["cl_khr_command_buffer"]

[extra.constants.cl_uint]
ACME_FANS = 3
ACME_PUMPS = 1
"#;

const OLD: &str = r#"extends = "base.toml"
without = ["features.buffers", "extra.constants.cl_uint.ACME_PUMPS"]
items = ["!CL_DEVICE_NAME"]
omitted_parameters = ["clCommandCopyBufferKHR.properties", "clGetPlatformIDs.num_platforms"]

[package]
version = "1.0.0"

[old_signatures]
clFinish = "cl_int (*)(const acme_list *list)"

[extra]
aliases.acme_count = "cl_uint"
constants.cl_uint = { ACME_FANS = 2, CL_TRUE = 7 }
old_values = ["CL_TRUE"]
structs.acme_list = ["acme_count count", "const acme_list *next"]
"#;

const GENERATE: &str = "--profile mine/old.toml --loader --out acme-sys";

fn scratch() -> clbind_testkit::Need<Scratch> {
    let scratch = Scratch::new()?;
    scratch.write("mine/base.toml", BASE);
    scratch.write("mine/old.toml", OLD);
    Ok(scratch)
}

#[test]
fn a_profile_states_only_what_differs_from_the_one_it_extends() {
    let scratch = need!(scratch());
    scratch.generate(GENERATE).succeeded();
    let library = scratch.read("acme-sys/src/lib.rs");
    assert_mentions(&library, &["old.toml, SHA", "base.toml, SHA", "--loader"]);
    assert_mentions(&scratch.read("acme-sys/Cargo.toml"), &["\"acme-sys\"", "\"1.0.0\""]);
    let root = scratch.read("acme-sys/src/root.rs");
    for gone in ["ACME_PUMPS", "const CL_DEVICE_NAME:", "\"buffers\""] {
        assert!(!root.contains(gone), "{gone}");
    }
    scratch.cargo("acme-sys", "clippy").succeeded();

    let main = "use acme_sys::*;
        const _: unsafe extern \"system\" fn(u32, *mut cl_platform_id) -> i32 = clGetPlatformIDs;
        fn main() {
            let list = acme_list { count: 0u32, next: std::ptr::null() };
            print!(\"{ACME_FANS} {CL_TRUE} {}\", unsafe { clFinish(&list) });
        }";
    scratch.write("user/src/main.rs", main);
    scratch.write_manifest("user", "extender", "acme-sys = { path = '../acme-sys' }");
    assert_eq!(scratch.cargo("user", "run").succeeded().stdout, "2 7 -59");

    for (path, text) in [("mine/base.toml", BASE), ("mine/old.toml", OLD)] {
        scratch.write(path, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    }
    scratch.generate(&format!("{GENERATE} --check")).succeeded();
}

#[test]
fn a_mistake_is_named_in_the_file_that_has_it() {
    for (path, text, right, wrong, message) in [
        ("base.toml", BASE, "name =", "nmae =", "did you mean `name`?"),
        ("base.toml", BASE, "\"acme-sys\"", "\"acme sys\"", "cannot be a crate's name"),
        ("base.toml", BASE, "items", "extends = 'old.toml'\nitems", "would extend itself"),
        ("base.toml", BASE, "items", "format = 2\nitems", "profile format 1, not 2"),
        ("old.toml", OLD, "base.toml", "opencl-sys@0.3", "opencl-sys@0.2"),
        ("old.toml", OLD, "features.buffers", "features.bufers", "did you mean `buffers`?"),
        ("old.toml", OLD, "\"1.0.0\"", "\"1\"", "three numbers"),
        ("old.toml", OLD, "num_platforms", "num_entries", "omit only a pointer"),
        ("old.toml", OLD, "clFinish =", "clFinnish =", "did you mean `clFinish`?"),
        ("old.toml", OLD, "cl_int (*)(const acme_list *list)", "cl_int", "pointer to a function"),
        ("old.toml", OLD, "[\"CL_TRUE\"]", "[\"CL_FALSE\"]", "not among `extra.constants`"),
        ("old.toml", OLD, "acme_list *next", "acme_list next", "`acme_list`"),
        ("old.toml", OLD, "= \"cl_uint\"", "= \"acme_count *\"", "`acme_count`"),
    ] {
        let scratch = need!(scratch());
        scratch.write(&format!("mine/{path}"), &edited(text, right, wrong));
        let line = line_of(text, right);
        scratch.generate(GENERATE).failed_with(&[&format!("{path}:{line}: "), message]);
    }
}

#[test]
fn each_listed_profile_can_be_printed_and_used_as_a_file() {
    let scratch = need!(Scratch::new());
    let listed = scratch.run("profiles").succeeded().stdout;
    let names: Vec<&str> =
        listed.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(
        names,
        ["cl-sys@0.4", "opencl-sys@0.6", "opencl-sys@0.5", "opencl-sys@0.4", "opencl-sys@0.2"]
    );
    let plain = [("cl-sys", "cl-sys@0.4"), ("opencl-sys", "opencl-sys@0.6")];
    for (printed, name) in names.iter().map(|name| (*name, *name)).chain(plain) {
        scratch.write("mine.toml", &scratch.run(&format!("profiles {printed}")).succeeded().stdout);
        let [mine, builtin] = ["mine.toml", name].map(|profile| {
            scratch.generate(&format!("--profile {profile} --out out")).succeeded();
            let mut files = clbind_testkit::snapshot(&scratch.path("out"));
            files.retain(|path, _| !path.ends_with("lib.rs") && path != ".clbind-gen");
            files
        });
        assert!(mine == builtin, "{printed}");
    }
    scratch.run("profiles opencl-sys@0.3").failed_with(&["the built-in profiles are"]);
}
