//! What the generator does to the output folder.

use crate::scratch::*;
use std::fs;

#[test]
fn files_of_the_users_own_are_neither_replaced_nor_removed() {
    let scratch = need!(Scratch::new());
    scratch.write("out/src/lib.rs", "// mine");
    scratch
        .generate("--extension khr_semaphore --out out")
        .failed_with(&["lib.rs", "was not generated"]);
    assert_eq!(scratch.files("out").into_keys().collect::<Vec<_>>(), ["src/lib.rs"]);

    fs::rename(scratch.path("out/src/lib.rs"), scratch.path("out/src/mine.rs")).unwrap();
    scratch.generate("--extension khr_semaphore --out out").succeeded();
    // A damaged list must not make anything look generated.
    scratch.write("outside.rs", &scratch.read("out/src/lib.rs"));
    let list = scratch.read("out/.clbind-gen") + "src/mine.rs\n../outside.rs\n";
    scratch.write("out/.clbind-gen", &list);
    scratch.generate("--extension khr_fp16 --out out").succeeded();
    assert_eq!(scratch.read("out/src/mine.rs"), "// mine");
    assert!(scratch.path("outside.rs").exists());
    assert!(!scratch.path("out/src/khr_semaphore.rs").exists());
}

#[test]
fn check_writes_nothing() {
    let scratch = need!(Scratch::new());
    scratch
        .generate("--extension khr_fp16 --check --out out")
        .failed_with(&["missing", "khr_fp16.rs"]);
    assert!(!scratch.path("out").exists());
    scratch.generate("--extension khr_fp16 --out out").succeeded();
    scratch.generate("--extension khr_fp16 --check --out out").succeeded();
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let scratch = need!(Scratch::new());
    // Permissions would not stop root.
    scratch
        .generate("--extension khr_fp16 --out cl.xml/out")
        .failed_with(&["cannot write", "cl.xml/out"]);
}

#[test]
fn a_failure_in_the_middle_is_undone() {
    let scratch = need!(Scratch::new());
    scratch.generate("--extension khr_fp16 --out out").succeeded();
    let mut selection = clbind_gen::Selection::default();
    selection.core = Some("1.0".into());
    let output = clbind_gen::generate(&scratch.input(), &selection).unwrap();
    let changes = output.compare(&scratch.path("out")).unwrap();
    scratch.write("out/src/core_api", "a file where a folder must go");
    let before = scratch.files("out");
    assert_mentions(&changes.apply().unwrap_err().to_string(), &["core_api"]);
    assert!(scratch.files("out") == before);
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out_of_the_folder() {
    let scratch = need!(Scratch::new());
    scratch.write("out/keep", "");
    scratch.write("elsewhere/keep", "");
    std::os::unix::fs::symlink("../elsewhere", scratch.path("out/src")).unwrap();
    scratch.generate("--extension khr_fp16 --out out").failed_with(&["src is in the way"]);
    assert_eq!(scratch.files("elsewhere").len(), 1);
}
