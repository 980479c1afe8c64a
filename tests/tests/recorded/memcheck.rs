//! All the other tests of this program again, under valgrind.

use clbind_testkit::{assert_mentions, need, run, system};
use std::{env, process::Command};

#[test]
fn no_wrapper_causes_an_invalid_read_or_write() {
    let mut valgrind = Command::new(need!(system("valgrind")));
    valgrind
        .args(["--error-exitcode=1", "--leak-check=full", "--errors-for-leak-kinds=definite"])
        .arg(clbind_testkit::closure_suppressions())
        .arg(env::current_exe().unwrap());
    let ran = run(valgrind.args(["--skip", "memcheck"]).env("RUST_BACKTRACE", "0")).succeeded();
    assert_mentions(&ran.stderr, &["ERROR SUMMARY: 0 errors"]);
    assert_mentions(
        &ran.stdout,
        &["host_memory::a_rectangle", "queries::binaries", "1 filtered out"],
    );
}
