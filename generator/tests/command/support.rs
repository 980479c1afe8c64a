//! What each support file declares that it needs of the registry.

use crate::scratch::*;
use std::collections::BTreeSet;

/// `sys` then has little but what the files declare, so an item that one forgets is missing.
#[test]
fn each_support_file_compiles_with_what_it_declares() {
    let scratch = need!(Scratch::new());
    let mut compiled = BTreeSet::new();
    let mut compile = |arguments: &str, name: &str, check: &str| {
        scratch.generate(&format!("{arguments} --out {name}")).succeeded();
        scratch.cargo(name, check).succeeded();
        let files = scratch.files(&format!("{name}/src/support")).into_keys();
        compiled.extend(files.map(|path| path.replace("owned/", "")));
    };
    for required in [
        "<enum name='CL_TRUE'/>",
        "<command name='clCreateBuffer'/>",
        "<command name='clCreateImage2D'/>",
        "<command name='clEnqueueReadBufferRect'/>",
        "<command name='clEnqueueCopyImage'/>",
    ] {
        scratch.write("acme.xml", &extension_with("cl_acme_x", required));
        compile("--extra-registry acme.xml --extension acme_x", "acme", "check --all-features");
    }
    for selection in [
        "--core 1.0",
        "--core 1.1",
        "--extension khr_fp16 --layer",
        "--core 2.0 --extension intel_unified_shared_memory --extension khr_command_buffer --owned",
    ] {
        compile(selection, "acme", "check --all-features");
    }
    for (function, flags) in [("clRetainSemaphoreKHR", ""), ("clFinish", "--loader")] {
        let package = "package = { name = 'least', version = '1.0.0' }";
        scratch.write("least.toml", &format!("functions = ['{function}']\n{package}"));
        compile(&format!("--profile least.toml {flags}"), "least", "check");
    }
    let mut written: BTreeSet<String> = snapshot(&root().join("generator/support"))
        .into_keys()
        .map(|path| path.split_once('/').unwrap().1.to_owned())
        .collect();
    written.extend(snapshot(&root().join("registry/src/facts")).into_keys());
    let emitted = ["api.rs", "causes.rs", "functions.rs", "mod.rs", "queries.rs", "tables.rs"];
    written.extend(emitted.map(String::from));
    assert_eq!(compiled, written);
}
