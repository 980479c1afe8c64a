//! Each limit of docs/generating.md at its value and just past it, with memory and time capped.
#![cfg(target_os = "linux")]

use crate::scratch::*;
use std::process::Command;

/// A gibibyte, and seconds of processor time that are ample for a build without optimisation.
const CAPS: &str =
    "ulimit -d 1048576 && ulimit -t 120 && exec \"$0\" --registry cl.xml --all --out out";

fn capped(scratch: &Scratch, xml: &str) -> Ran {
    scratch.write("cl.xml", xml);
    let generator = env!("CARGO_BIN_EXE_clbind-gen");
    run(Command::new("sh").current_dir(scratch.path("")).args(["-c", CAPS, generator]))
}

/// `registry` gives a file in which something is as large as it is told.
#[track_caller]
fn holds(limit: usize, registry: impl Fn(usize) -> String) {
    let scratch = Scratch::small();
    let warnings = capped(&scratch, &registry(limit)).succeeded().stderr;
    assert!(!warnings.contains("limit"), "{warnings}");
    let before = scratch.files("out");
    let message =
        capped(&scratch, &registry(limit + 1)).failed_with(&["cl.xml:", "limit of"]).stderr;
    assert!(message.contains(&format!("limit of {limit}")) || limit == 16 << 20, "{message}");
    assert_eq!(message.lines().count(), 1);
    assert!(scratch.files("out") == before);
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// Four elements, and those that are given.
fn registry(declarations: &str, requires: &str) -> String {
    format!(
        "<registry>{declarations}<extensions><extension name='cl_a'><require>{requires}</require></extension></extensions></registry>"
    )
}

fn constant(value: &str) -> String {
    registry(&format!("<enums><enum name='CL_A' value='{value}'/></enums>"), "<enum name='CL_A'/>")
}

fn typedef(text: &str) -> String {
    registry(&format!("<types><type name='t'>{text}</type></types>"), "<type name='t'/>")
}

fn extensions(elements: &str) -> String {
    format!("<registry><extensions>{elements}</extensions></registry>")
}

fn depending_on(depends: &str) -> String {
    extensions(&format!("<extension name='b'/><extension name='cl_a' depends='{depends}'/>"))
}

fn commands(count: usize) -> String {
    let declared = each(count, |n| {
        format!("<command><proto>int <name>clF{n}</name></proto><param>int a</param></command>")
    });
    let requires = each(count, |n| format!("<command name='clF{n}'/>"));
    registry(&format!("<commands>{declared}</commands>"), &requires)
}

#[test]
fn the_file() {
    holds(16 << 20, |bytes| registry(&" ".repeat(bytes - registry("", "").len()), ""));
    holds(64, |depth| registry(&("<a>".repeat(depth - 1) + &"</a>".repeat(depth - 1)), ""));
    holds(256, |count| registry(&format!("<a{}/>", each(count, |n| format!(" a{n}=''"))), ""));
    holds(262_144, |count| registry(&"<a/>".repeat(count - 4), ""));
}

#[test]
fn declarations_and_expressions() {
    holds(1024, |tokens| {
        constant(&format!("{}1{}", "+ ".repeat(1 - tokens % 2), "+1".repeat((tokens - 1) / 2)))
    });
    holds(32, |depth| constant(&format!("{}1{}", "(".repeat(depth), ")".repeat(depth))));
    holds(32, |depth| constant(&format!("{}1", "~".repeat(depth))));
    holds(32, |depth| {
        typedef(&format!("typedef int {}*t{};", "(".repeat(depth), ")".repeat(depth)))
    });
    holds(32, |depth| {
        let (opening, closing) = ("struct {".repeat(depth), "} a;".repeat(depth - 1));
        typedef(&format!("typedef {opening} int a; {closing} }} t;"))
    });
    holds(16, |levels| typedef(&format!("typedef int {}t;", "*".repeat(levels))));
    holds(1024, |count| {
        let members = each(count, |n| format!("<member>int m{n}</member>"));
        let types = format!("<types><type category='struct' name='t'>{members}</type></types>");
        registry(&types, "<type name='t'/>")
    });
    holds(1, |gibibytes| typedef(&format!("typedef int64_t t[{}][0x100000];", 127 + gibibytes)));
}

#[test]
fn names() {
    let name = |length: usize| format!("cl_{}", "a".repeat(length - 3));
    holds(200, |length| constant("1").replace("CL_A", &name(length).to_uppercase()));
    holds(200, |length| typedef(&format!("typedef struct {{ int {}; }} t;", name(length))));
    holds(200, |length| commands(1).replace("clF0", &name(length)));
    holds(200, |length| extensions(&format!("<extension name='{}'/>", name(length))));
    holds(200, |length| depending_on(&format!("b,{}", name(length))));
}

#[test]
fn chains() {
    // In either order of their names, since that is the order in which they are looked at.
    for name in [|n: usize| format!("CL_L{n:03}"), |n| format!("CL_L{:03}", 999 - n)] {
        holds(64, |length| {
            let links =
                each(length - 1, |n| format!("<enum name='{}' value='{}'/>", name(n), name(n + 1)));
            registry(
                &format!("<enums>{links}<enum name='{}' value='1'/></enums>", name(length - 1)),
                &format!("<enum name='{}'/>", name(0)),
            )
        });
    }
    let link = |n: usize| format!("<extension name='cl_e{n}' depends='cl_e{}'/>", n + 1);
    holds(64, |length| {
        extensions(&(each(length - 1, link) + &format!("<extension name='cl_e{}'/>", length - 1)))
    });
    holds(64, |length| {
        let links = each(length - 1, |n| link(length - 2 - n));
        extensions(&format!("<extension name='cl_e{}'/>{links}", length - 1))
    });
}

#[test]
fn dependencies() {
    holds(1024, |length| depending_on(&format!("b{}+b", " ".repeat(length - 3))));
    holds(64, |count| depending_on(&vec!["b"; count].join(",")));
    holds(64, |count| depending_on(&format!("b+({})", vec!["b"; count].join(","))));
}

#[test]
fn many_extensions() {
    holds(4096, |count| extensions(&each(count, |n| format!("<extension name='cl_e{n}'/>"))));
}

#[test]
fn many_commands() {
    holds(8192, commands);
    let xml = commands(100_000);
    assert!(xml.len() < 16 << 20);
    capped(&Scratch::small(), &xml).failed_with(&["cl.xml:1:", "limit"]);
}

#[test]
fn many_constants_in_modules() {
    holds(131_072, |count| {
        let declared = each(1024, |n| format!("<enum name='CL_C{n}' value='1.0'/>"));
        let module = |n: usize| {
            let requires =
                each((count - n * 1024).min(1024), |n| format!("<enum name='CL_C{n}'/>"));
            format!("<extension name='cl_e{n}'><require>{requires}</require></extension>")
        };
        let modules = each(count.div_ceil(1024), module);
        format!("<registry><enums>{declared}</enums><extensions>{modules}</extensions></registry>")
    });
}

#[test]
fn far_past_a_limit_the_stack_holds() {
    let scratch = Scratch::small();
    let chain = each(20_000, |n| format!("<enum name='CL_L{n}' value='CL_L{}'/>", n + 1));
    for xml in [
        "<registry>".repeat(100_000),
        constant(&format!("{}1", "1+".repeat(100_000))),
        depending_on(&"(".repeat(100_000)),
        registry(
            &format!("<enums>{chain}<enum name='CL_L20000' value='1'/></enums>"),
            "<enum name='CL_L0'/>",
        ),
    ] {
        capped(&scratch, &xml).failed_with(&["cl.xml:1:", "limit"]);
    }
}
