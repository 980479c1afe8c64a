//! The glue for layers, in a subset and for a vendor's commands.

use crate::scratch::*;

#[test]
fn a_layer_has_a_vendors_commands_whatever_they_take() {
    let scratch = need!(Scratch::new());
    let point = "<type category='struct' name='cl_point_acme'><member>float <name>type</name></member></type>";
    let commands = [
        "cl_point_acme clMoveACME(cl_point_acme <name>next</name>)",
        "double clScaleACME(double <name>to_word</name>)",
        "void clEnd(unsigned char <name>words</name>)",
    ];
    scratch.write_acme(point, &commands, "");
    scratch.generate(&format!("{ACME} --layer")).succeeded();
    let program = "use acme::{layer::{Layer, Next}, sys::cl_point_acme};
        struct Acme;
        impl Layer for Acme {
            unsafe fn move_acme(&self, _: &Next, point: cl_point_acme) -> cl_point_acme { point }
            unsafe fn scale_acme(&self, next: &Next, by: f64) -> f64 { unsafe { next.scale_acme(by) } }
        }
        acme::export_layer!(\"acme\", Acme, |_| Acme);";
    scratch.check_program("acme", program).succeeded();
}

#[test]
fn a_layer_that_cannot_be_had_is_refused_with_the_cause() {
    let scratch = need!(Scratch::new());
    for (flags, overlay, cause) in [
        ("--module", "", "needs a whole crate"),
        ("--sys-only", "", "needs a whole crate"),
        ("", "dispatch = ['clFinish']", "the dispatch table has no `clGetDeviceIDs`"),
        ("", "dispatch = ['clFinish', 'clFinish']", "for the slot `clFinish`"),
        ("", "dispatch = ['a: u8, b']", "own.toml:1: the registry has no command `a: u8, b`"),
    ] {
        scratch.write("own.toml", overlay);
        scratch
            .generate(&format!("--core 1.0 --layer {flags} --overlay own.toml --out out"))
            .failed_with(&[cause]);
        assert!(!scratch.path("out").exists());
    }
    Scratch::small()
        .generate("--all --layer --out out")
        .failed_with(&["the registry has no usable", "which a layer needs"]);
}

#[test]
fn a_fact_on_reading_that_matches_nothing_is_reported() {
    let scratch = need!(Scratch::new());
    for (overlay, line, cause) in [
        ("maybe_ignored = ['nothing']", "own.toml:1", "parameter `nothing`"),
        ("[read_on_failure]\noptions = ['CL_TRUE']", "own.toml:2", "status `CL_TRUE`"),
        ("[groups.cl_bool]\nused_by = ['nobody']", "own.toml:1", "parameter or key `nobody`"),
    ] {
        scratch.write("own.toml", overlay);
        scratch.generate("--core 1.0 --overlay own.toml --out out").failed_with(&[line, cause]);
    }
}

#[test]
fn a_rule_that_does_not_fit_is_reported() {
    let scratch = need!(Scratch::new());
    let rule = "[rules.own]\ntext = 'Text.'\nstatus = 'CL_INVALID_VALUE'\nof = ['clCreateBuffer.size']\nmust = 'nonzero'";
    for (old, new, cause) in [
        ("rules.own", "rules.'Own rule'", "unlike `Own rule`"),
        ("CL_INVALID_VALUE", "CL_INVALID_VALEU", "constant `CL_INVALID_VALEU`"),
        (".size", ".length", "`clCreateBuffer.length`"),
        ("'nonzero'", "'odd'", "unknown variant `odd`"),
        ("'nonzero'", "{ multiple_of = 'pitch' }", "`clCreateBuffer` has no parameter `pitch`"),
        ("'nonzero'", "{ device_limit = 'CL_NOTHING' }", "constant `CL_NOTHING`"),
        (
            "'nonzero'",
            "'nonzero'\nwhen = { parameter = 'flags', has = ['CL_NOTHING'] }",
            "constant `CL_NOTHING`",
        ),
    ] {
        scratch.write("own.toml", &rule.replace(old, new));
        scratch
            .generate("--core 1.0 --overlay own.toml --out out")
            .failed_with(&["own.toml:", cause]);
    }
    scratch.write("own.toml", rule);
    scratch.generate("--core 1.0 --overlay own.toml --out out").succeeded();
}
