//! The command line of `cargo xtask`.

use crate::checkout::*;

#[test]
fn an_option_of_another_task_is_refused() {
    let checkout = need!(Checkout::new());
    for arguments in [
        "test --check",
        "bench --check",
        "bench --quick",
        "example usm --check",
        "update v9 --check",
        "regen --commit 1234",
        "regen --accept CL_X",
        "regen --record",
        "regen extra",
        "update",
    ] {
        checkout.refuses(arguments, &["no such task", arguments, "Usage"]);
    }
    checkout.xtask("--check regen").succeeded();
    assert_mentions(&checkout.xtask("--help").succeeded().stdout, &["Usage"]);
}

#[cfg(unix)]
#[test]
fn a_flag_for_cargo_test_is_passed_on_once() {
    let checkout = need!(Checkout::new());
    let mut xtask = std::process::Command::new(env!("CARGO_BIN_EXE_xtask"));
    xtask
        .arg("--root")
        .arg(checkout.path(""))
        .args("--offline test -- --no-fail-fast -q".split(' '));
    // Without a search path there is no installer, so nothing is installed.
    let ran = run(xtask.env("CARGO", "/bin/echo").env("PATH", "")).succeeded();
    assert_eq!(ran.stdout.lines().next(), Some("test --workspace --no-fail-fast -q"));
}

#[test]
fn a_reader_that_has_gone_away_causes_no_panic() {
    let checkout = need!(Checkout::new());
    for (arguments, code) in [("regen", 0), ("nonsense", 1)] {
        let mut xtask = checkout.command(arguments);
        assert_eq!(clbind_testkit::status_without_readers(&mut xtask), Some(code));
    }
}
