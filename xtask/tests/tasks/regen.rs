//! `cargo xtask regen`.

use crate::checkout::*;
use clbind_testkit::{cargo, copy_folder};
use std::time::SystemTime;

#[test]
fn it_writes_only_what_changed() {
    let checkout = need!(Checkout::new());
    let before = checkout.files();
    let untouched =
        fs::File::options().write(true).open(checkout.path("generated/src/query.rs")).unwrap();
    untouched.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    checkout.write("generated/src/stale.rs", &checkout.read("generated/src/lib.rs"));
    checkout.write("generated/src/lib.rs", "fn broken(");
    fs::remove_file(checkout.path("generated/src/sys/types.rs")).unwrap();

    let report = checkout.refuses("regen --check", &["cargo xtask regen"]).stderr;
    for (state, file) in [("differs", "lib.rs"), ("missing", "types.rs"), ("stale", "stale.rs")] {
        assert!(
            report.lines().any(|line| line.contains(state) && line.ends_with(file)),
            "{report}"
        );
    }
    let ran = checkout.xtask("regen").succeeded();
    assert_mentions(&ran.stdout, &["commands: 6", "2 files written, 1 removed"]);
    assert!(checkout.files() == before);
    let unchanged = fs::metadata(checkout.path("generated/src/query.rs")).unwrap();
    assert_eq!(unchanged.modified().unwrap(), SystemTime::UNIX_EPOCH);
    assert_mentions(&checkout.xtask("regen --check").succeeded().stdout, &["up to date"]);
}

#[test]
fn a_file_that_it_did_not_generate_is_reported_and_kept() {
    let checkout = need!(Checkout::new());
    checkout.write("generated/src/mine.rs", "// mine");
    checkout.refuses("regen --check", &["mine.rs was not generated"]);
    assert_mentions(&checkout.xtask("regen").succeeded().stderr, &["mine.rs"]);
    assert_eq!(checkout.read("generated/src/mine.rs"), "// mine");
}

#[test]
fn an_overlay_entry_that_matches_nothing_leaves_the_output_as_it_was() {
    let checkout = need!(Checkout::new());
    checkout.write("xtask/selection.toml", "extensions = ['khr_fp16']");
    checkout.write("registry/overlay/new.toml", "\n[commands.clNowhere]");
    checkout.refuses("regen", &["new.toml:2:", "`clNowhere`"]);
    checkout.write("registry/overlay/new.toml", "[commands.clFlush]");
    checkout.refuses("regen", &["already described"]);
}

#[test]
fn the_real_output_passes_the_check_in_a_crlf_checkout() {
    let checkout = need!(Checkout::bare());
    for folder in ["generated", "stand-ins", "tools/command/generated"] {
        copy_folder(&root().join(folder), &checkout.path(folder));
    }
    for file in ["xtask/selection.toml", "xtask/clbind.md"] {
        checkout.write(file, &fs::read_to_string(root().join(file)).unwrap());
    }
    for path in checkout.files().keys() {
        checkout.write(path, &checkout.read(path).replace("\r\n", "\n").replace('\n', "\r\n"));
    }
    checkout.write("registry/cl.xml", &checkout.xml);
    checkout.xtask("regen --check").succeeded();
}

/// So it builds, and mends the generated sources, when they do not compile.
#[test]
fn xtask_does_not_depend_on_its_output() {
    let arguments = ["tree", "--package", "xtask", "--edges", "normal,build", "--prefix", "none"];
    let tree = run(cargo(root()).args(arguments)).succeeded().stdout;
    assert!(tree.contains("clbind-gen v") && !tree.contains("clbind v"), "{tree}");
}
