//! All the other tests of this program again, under valgrind.

use clbind_testkit::{assert_mentions, need, run, under_valgrind};

#[test]
fn no_wrapper_causes_an_invalid_read_or_write() {
    let flags = ["--error-exitcode=1", "--errors-for-leak-kinds=definite"];
    let ran = run(need!(under_valgrind(&flags)).args(["--skip", "memcheck"])).succeeded();
    assert_mentions(&ran.stderr, &["ERROR SUMMARY: 0 errors"]);
    assert_mentions(
        &ran.stdout,
        &["host_memory::a_rectangle", "queries::binaries", "1 filtered out"],
    );
}
