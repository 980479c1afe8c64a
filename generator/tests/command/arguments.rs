//! The command line itself, and the same calls of the library.

use crate::scratch::*;
use clbind_gen::{Input, Selection};

#[test]
fn the_registrys_options_may_stand_before_a_command() {
    let scratch = need!(Scratch::new());
    scratch.write("acme.xml", &acme("", &[]));
    let listing =
        scratch.run("list --registry cl.xml --extra-registry acme.xml").succeeded().stdout;
    assert_mentions(&listing, &["cl_acme_x", "cl_khr_icd"]);
    for arguments in [
        "--offline --registry cl.xml --extra-registry acme.xml list",
        "--extra-registry acme.xml list --offline --registry cl.xml",
    ] {
        assert_eq!(scratch.run(arguments).succeeded().stdout, listing);
    }
    run(scratch.command("--offline list").env_remove("CARGO_NET_OFFLINE").env("PATH", ""))
        .failed_with(&["forbids"]);
    scratch.run("--offline diff cl.xml cl.xml").succeeded();
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    let scratch = Scratch::small();
    for (arguments, cause) in [
        ("--all list", "do not go with"),
        ("--out out list", "do not go with"),
        ("--registry cl.xml list --registry cl.xml", "twice"),
        ("--registry cl.xml diff cl.xml cl.xml", "two registries"),
    ] {
        scratch.run(arguments).failed_with(&[cause]);
    }
}

#[test]
fn a_reader_that_has_gone_away_causes_no_panic() {
    let scratch = Scratch::small();
    // A run with warnings, an error, and a mistake that the argument parser reports.
    for (arguments, code) in
        [("--registry cl.xml --all --out out", 0), ("--registry absent list", 1), ("--nonsense", 2)]
    {
        let status = clbind_testkit::status_without_readers(&mut scratch.command(arguments));
        assert_eq!(status, Some(code));
    }
}

#[test]
fn a_file_that_only_the_selection_names_is_not_ignored() {
    let scratch = Scratch::small();
    let input = scratch.input();
    let mut selections = [Selection::default(), Selection::default()];
    selections[0].overlays.push("mine.toml".into());
    selections[1].extra_registries.push("mine.xml".into());
    for mut selection in selections {
        selection.all = true;
        let error = clbind_gen::generate(&input, &selection).unwrap_err();
        assert_mentions(&error.to_string(), &["mine.", "Input::load"]);
    }
}

/// These follow from private fields, which the listing of the released interface does not see.
#[test]
fn released_types_keep_their_automatic_traits() {
    use clbind_gen::{Changes, Output, registry::*};
    fn is_shareable<T: Send + Sync + Unpin>() {}
    is_shareable::<(Input, Selection, Output, Changes<'static>)>();
    is_shareable::<(Model, Overlay, Registry, Source, Diagnostic, Pin, Search, diff::Diff)>();
}
