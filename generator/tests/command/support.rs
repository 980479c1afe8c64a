//! What each support file declares that it needs of the registry.

use crate::scratch::*;
use std::collections::BTreeSet;

/// `sys` then has little but what the files declare, so an item that one forgets is missing.
#[test]
fn each_support_file_compiles_with_what_it_declares() {
    let scratch = need!(Scratch::new());
    let mut compiled = BTreeSet::new();
    for required in [
        "<enum name='CL_TRUE'/>",
        "<command name='clCreateBuffer'/>",
        "<command name='clCreateImage2D'/>",
        "<command name='clEnqueueReadBufferRect'/>",
        "<command name='clEnqueueCopyImage'/>",
    ] {
        let extension =
            format!("<extension name='cl_acme_x'><require>{required}</require></extension>");
        scratch.write(
            "acme.xml",
            &format!("<registry><extensions>{extension}</extensions></registry>"),
        );
        scratch.generate("--extra-registry acme.xml --extension acme_x --out acme").succeeded();
        scratch.cargo("acme", "check --all-features").succeeded();
        compiled.extend(scratch.files("acme/src/support").into_keys());
    }
    for selection in ["--core 1.0", "--core 1.1", "--extension khr_fp16 --layer"] {
        scratch.generate(&format!("{selection} --out acme")).succeeded();
        scratch.cargo("acme", "check --all-features").succeeded();
        compiled.extend(scratch.files("acme/src/support").into_keys());
    }
    scratch
        .generate("--core 2.0 --extension intel_unified_shared_memory --extension khr_command_buffer --owned --out acme")
        .succeeded();
    scratch.cargo("acme", "check --all-features").succeeded();
    compiled.extend(
        scratch.files("acme/src/support").into_keys().map(|path| path.replace("owned/", "")),
    );
    scratch.write(
        "least.toml",
        "functions = ['clRetainSemaphoreKHR']\npackage = { name = 'least', version = '1.0.0' }",
    );
    scratch.generate("--profile least.toml --out least").succeeded();
    scratch.cargo("least", "check").succeeded();
    compiled.extend(scratch.files("least/src/support").into_keys());
    scratch.write(
        "least.toml",
        "functions = ['clFinish']\npackage = { name = 'least', version = '1.0.0' }",
    );
    scratch.generate("--profile least.toml --loader --out least").succeeded();
    scratch.cargo("least", "check").succeeded();
    compiled.extend(scratch.files("least/src/support").into_keys());
    let mut written: BTreeSet<String> = snapshot(&root().join("generator/support"))
        .into_keys()
        .map(|path| path.split_once('/').unwrap().1.to_owned())
        .collect();
    written.extend(snapshot(&root().join("registry/src/facts")).into_keys());
    written.extend(
        ["api.rs", "causes.rs", "functions.rs", "mod.rs", "queries.rs", "tables.rs"]
            .map(String::from),
    );
    assert_eq!(compiled, written);
}
