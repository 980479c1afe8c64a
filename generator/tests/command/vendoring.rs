//! Output that lives inside another crate, and what it says of its origin.

use crate::scratch::*;
use clbind_testkit::manifest;

#[test]
fn the_manuals_build_script_generates_into_out_dir() {
    let scratch = need!(Scratch::new());
    let [dependencies, script, main] = &code_blocks("generating.md", "## From a build script")[..]
    else {
        panic!("not three blocks")
    };
    let dependencies =
        edited(dependencies, "git = \"URL\"", &format!("path = {:?}", root().join("generator")));
    scratch.write_manifest("host", "built", dependencies.trim_start_matches("[dependencies]"));
    std::fs::copy(root().join("Cargo.lock"), scratch.path("host/Cargo.lock")).unwrap();
    scratch.write("host/cl.xml", &scratch.read("cl.xml"));
    scratch.write("host/build.rs", script);
    scratch.write("host/src/main.rs", main);
    assert_eq!(scratch.cargo("host", "run").succeeded().stdout, "[8253, 1, 0]\n");
    scratch.cargo("host", "clippy").succeeded();
}

#[test]
fn sys_alone_has_no_dependency() {
    let scratch = need!(Scratch::new());
    scratch.generate("--all --sys-only --out bare").succeeded();
    assert_eq!(scratch.cargo("bare", "tree --all-features").succeeded().stdout.lines().count(), 1);
    scratch.cargo("bare", "clippy --all-features").succeeded();
    scratch.generate("--all --sys-only --module --link --out host/src/cl").succeeded();
    scratch.write_manifest("host", "host", "");
    scratch.write(
        "host/src/main.rs",
        r#"mod cl;
        use cl::sys::*;
        fn main() {
            let (mut one, mut other) = (cl_name_version::default(), cl_name_version::default());
            (one.name[0], other.name[0], other.name[2]) = (65, 65, 66);
            println!("{CL_DEVICE_NAME:#X} {:?} {} {}", cl_int2::default().s, one == other, one == Default::default());
        }"#,
    );
    scratch.cargo("host", "clippy").succeeded();
    scratch.generate("--all --sys-only --module --out host/src/cl").succeeded();
    assert_eq!(scratch.cargo("host", "run").succeeded().stdout, "0x102B [0, 0] true false\n");
    scratch.generate("--all --sys-only --loader --out refused").failed_with(&["loader"]);
}

/// Clippy spares a library's public items some lints, and the editions differ in others.
#[test]
fn a_module_passes_its_hosts_clippy_and_rustfmt() {
    let scratch = need!(Scratch::new());
    scratch.generate("--all --module --loader --link --names --std --out host/src/cl").succeeded();
    let manifest = manifest("host", &format!("{BYTEMUCK}\nlibloading = \"0.8\""));
    for (edition, main) in
        [("2021", "mod cl;\nfn main() {}\n"), ("2024", "pub mod cl;\nfn main() {}\n")]
    {
        scratch.write("host/Cargo.toml", &manifest.replace("2021", edition));
        scratch.write("host/src/main.rs", main);
        scratch.cargo("host", "clippy").succeeded();
        scratch.cargo("host", "fmt --check").succeeded();
    }
}

#[test]
fn the_recorded_command_makes_the_output_again() {
    let scratch = need!(Scratch::new());
    scratch.write("in/it's.toml", "");
    let selection = "core = '1.1'\noverlays = [\"it's.toml\"]\npackage.version = '2.0.0'";
    scratch.write("in/selection.toml", selection);
    for (arguments, root) in [
        (
            "--extension KHR_icd --extension khr_semaphore --loader --overlay in/it's.toml",
            "src/lib.rs",
        ),
        ("--selection in/selection.toml --extension khr_icd", "src/lib.rs"),
        ("--core 1.2 --include --sys-only", "mod.rs"),
        ("--profile cl-sys --overlay in/it's.toml", "src/lib.rs"),
    ] {
        scratch.generate(&format!("{arguments} --out first")).succeeded();
        let text = scratch.read(&format!("first/{root}"));
        let pin = clbind_gen::registry::Pin::builtin().unwrap();
        let registry = format!("cl.xml {}, SHA-256 {}", pin.tag, pin.sha256);
        assert_mentions(&text, &[&registry, concat!("clbind-gen ", env!("CARGO_PKG_VERSION"))]);
        let command =
            text.lines().find_map(|line| line.strip_prefix("// Command:   clbind-gen")).unwrap();
        scratch.write("in/cl.xml", &scratch.read("cl.xml"));
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\"{command}"), env!("CARGO_BIN_EXE_clbind-gen")]);
        run(shell.current_dir(scratch.path("in"))).succeeded();
        assert!(scratch.files("first") == scratch.files("in/DIR"), "{command}");
    }
    scratch.edit_registry("<registry>", "<registry><!-- changed -->");
    scratch.generate("--core 1.0 --out changed").succeeded();
    assert_mentions(&scratch.read("changed/src/lib.rs"), &["of no known release"]);
}

#[test]
fn only_the_root_of_a_module_is_renamed() {
    let scratch = need!(Scratch::new());
    scratch.write("acme.xml", &extension_with("cl_acme_lib", "<enum name='CL_TRUE'/>"));
    scratch
        .generate("--extra-registry acme.xml --extension acme_lib --module --out acme")
        .succeeded();
    assert_mentions(&scratch.read("acme/mod.rs"), &["pub mod acme_lib;"]);
    assert_mentions(&scratch.read("acme/acme_lib.rs"), &["cl_acme_lib"]);
}
