//! The C that a vendor may write, beyond what cl.xml has. The C compiler is the judge.

use crate::scratch::*;
use clbind_testkit::clang;
use std::process::Command;

/// Each type's name and its C text.
const TYPES: &[[&str; 2]] = &[
    [
        "acme_value",
        "typedef union { cl_uchar byte; cl_double real; cl_uint words[3]; } acme_value;",
    ],
    [
        "acme_tagged",
        "typedef struct { cl_uchar kind; union { cl_ushort small; cl_ulong large; } value; char last; } acme_tagged;",
    ],
    [
        "acme_topology",
        "typedef union { struct { cl_uint type; cl_uint data[5]; } raw; struct { cl_uint type; cl_uchar unused[17]; cl_uchar bus, device; } pcie; } acme_topology;",
    ],
    [
        "acme_mode",
        "typedef enum { ACME_OFF, ACME_SLOW, ACME_FAST = 1 << 4, ACME_FASTER, ACME_BACK = -2, } acme_mode;",
    ],
    ["acme_bits", "typedef enum _acme_bits { ACME_TOP = 0x80000000 } acme_bits;"],
    [
        "acme_node",
        "typedef struct _acme_node { char mark; struct _acme_node *next; enum _acme_bits bits; struct _cl_mem *buffer; struct elsewhere *other; } acme_node;",
    ],
    ["acme_tree", "typedef struct _acme_tree acme_tree;"],
    ["acme_branch", "typedef struct _acme_tree *acme_branch;"],
    ["acme_notify", "typedef void acme_notify(acme_tree *tree, long count);"],
    ["acme_tree", "struct _acme_tree { acme_branch left, right; acme_notify *notify; };"],
    [
        "acme_native",
        "typedef struct { bool flag; long number; _Bool flags[3]; unsigned long int size; acme_mode mode; } acme_native;",
    ],
    [
        "acme_names",
        "typedef struct { char type; int type_; union { char union0; long self; }; short self_; } acme_names;",
    ],
    ["acme_id", "typedef cl_uchar acme_id[16];"],
];

/// A type, a member's path in C and, if that differs, in Rust.
const MEMBERS: &[&[&str]] = &[
    &["acme_tagged", "value.large"],
    &["acme_tagged", "last"],
    &["acme_topology", "pcie.device"],
    &["acme_node", "next"],
    &["acme_node", "other"],
    &["acme_tree", "notify"],
    &["acme_native", "number"],
    &["acme_native", "size"],
    &["acme_native", "mode"],
    &["acme_names", "type", "type__"],
    &["acme_names", "type_"],
    &["acme_names", "self", "union0_.self__"],
    &["acme_names", "self_"],
];

const ENUMERATORS: [&str; 6] =
    ["ACME_OFF", "ACME_SLOW", "ACME_FAST", "ACME_FASTER", "ACME_BACK", "ACME_TOP"];

const COMMAND: &str = "cl_int clVisitACME(acme_notify notify, acme_id id, const long *numbers, unsigned long count, bool type, acme_mode type_, bool *done)";
const OVERLAY: &str = "[commands.clVisitACME.params]
notify = { role = 'callback' }
id = { role = 'reference' }
numbers = { role = 'slice', count = 'count' }
done = { role = 'out' }";

const C_PROGRAM: &str = "
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
typedef uint8_t cl_uchar; typedef uint16_t cl_ushort; typedef uint32_t cl_uint; typedef uint64_t cl_ulong;
typedef int32_t cl_int; typedef double cl_double;
TYPES
long long numbers[] = { NUMBERS };
COMMAND {
    notify(NULL, numbers[count - 1] + id[0]);
    *done = type && type_ == ACME_BACK;
    return 0;
}";

const RUST_PROGRAM: &str = r#"
use acme::{acme_x::*, sys};
use std::{ffi::c_long, mem::offset_of};
extern "C" { static numbers: [i64; COUNT]; fn clVisitACME(); }
unsafe extern "system" fn notify(_: *mut acme_tree, count: c_long) { print!("{count} ") }
fn main() {
    assert_eq!([NUMBERS], unsafe { numbers });
    let mut node = acme_node::default();
    (node.next, node.buffer) = (&raw mut node, sys::cl_mem::NULL);
    assert!(node.other.is_null());
    let table = unsafe { Functions::load(|_| clVisitACME as _) };
    print!("{:?}", unsafe { table.visit(notify, &7, &[1, -50], true, ACME_BACK) });
}"#;

#[test]
fn it_has_the_c_compilers_layout_and_can_be_called() {
    let (scratch, clang) = (need!(Scratch::new()), need!(clang()));
    let elements = TYPES
        .iter()
        .map(|[name, text]| format!("<type name='{name}'>{}</type>", text.replace('<', "&lt;")));
    scratch.write_acme(&elements.collect::<String>(), &[COMMAND], OVERLAY);
    assert_eq!(scratch.generate(ACME).succeeded().stderr, "");

    let mut numbers: Vec<[String; 2]> = ENUMERATORS.map(|name| [name; 2].map(str::to_owned)).into();
    for [name, _] in TYPES.iter().filter(|[name, _]| *name != "acme_notify") {
        numbers.push([format!("sizeof({name})"), format!("size_of::<{name}>()")]);
        numbers.push([format!("_Alignof({name})"), format!("align_of::<{name}>()")]);
    }
    for member in MEMBERS {
        numbers.push([
            format!("offsetof({}, {})", member[0], member[1]),
            format!("offset_of!({}, {})", member[0], member.last().unwrap()),
        ]);
    }
    let in_c: String = numbers.iter().map(|[c, _]| format!("{c}, ")).collect();
    let in_rust: String = numbers.iter().map(|[_, rust]| format!("{rust} as i64, ")).collect();
    let types: String = TYPES.iter().map(|[_, text]| *text).collect();
    let source = C_PROGRAM.replace("TYPES", &types).replace("NUMBERS", &in_c);
    scratch.write("vendor.c", &source.replace("COMMAND", COMMAND));
    let arguments = ["-ffreestanding", "-fPIC", "-w", "-c", "vendor.c"];
    run(Command::new(clang).current_dir(scratch.path("")).args(arguments)).succeeded();

    scratch.write_manifest("program", "ordinary", "acme = { path = '../acme' }");
    let object = scratch.path("vendor.o");
    let script = format!("fn main() {{ println!(\"cargo::rustc-link-arg={{}}\", {object:?}) }}");
    scratch.write("program/build.rs", &script);
    let main = RUST_PROGRAM.replace("COUNT", &numbers.len().to_string());
    scratch.write("program/src/main.rs", &main.replace("NUMBERS", &in_rust));
    assert_eq!(scratch.cargo("program", "run").succeeded().stdout, "-43 Ok(true)");
}

#[test]
fn a_union_and_a_struct_that_points_to_itself_may_be_written_as_members() {
    let scratch = need!(Scratch::new());
    let types = "<type name='acme_either' category='union'><member>char a[5]</member><member>cl_uint b</member></type>
        <type name='acme_list' category='struct'><member>struct _acme_list *next</member><member>const struct acme_list *last</member></type>";
    scratch.write_acme(types, &[], "");
    scratch.generate(ACME).succeeded();
    let source = "use acme::sys::*;
        const _: () = assert!(size_of::<acme_either>() == 8);
        fn link(list: &mut acme_list) { (list.next, list.last) = (list as *mut acme_list, list as *const acme_list); }";
    scratch.check_program("acme", source).succeeded();
}

#[test]
fn a_vendors_name_may_start_with_a_digit() {
    let scratch = need!(Scratch::new());
    let xml = acme("", &["cl_int clSpin3DLABS(cl_uint turns)"]);
    scratch.write("acme.xml", &xml.replace("cl_acme_x", "cl_3dlabs_x"));
    scratch.write("acme.toml", "[commands.clSpin3DLABS]");
    for name in ["cl_3dlabs_x", "3dlabs_x"] {
        scratch.generate(&ACME.replace("acme_x", name)).succeeded();
    }
    let source = "fn spin(table: acme::cl_3dlabs_x::Functions) { table.spin(1).unwrap() }";
    scratch.check_program("acme", source).succeeded();
}

#[test]
fn what_has_no_portable_layout_is_refused_with_its_cause() {
    let scratch = need!(Scratch::new());
    for (text, cause) in [
        ("typedef struct { int a : 3; } t;", "bit-fields"),
        ("typedef enum { ACME_WIDE = 0x100000000 } t;", "more than 32 bits"),
        ("typedef struct _t { struct _t inner; } t;", "circular"),
        ("typedef struct { struct unknown inner; } t;", "no size"),
        ("typedef struct { enum unknown mode; } t;", "`enum unknown`"),
        ("typedef union { } t;", "no members"),
        ("typedef struct { int a; } t, *pointer;", "of its own"),
    ] {
        scratch.write_acme(&format!("\n<type name='t'>{text}</type>"), &[], "");
        scratch.generate(ACME).failed_with(&["acme.xml:2:", cause]);
    }
}

#[test]
fn a_function_pointer_may_be_declared_as_vulkan_does() {
    let scratch = need!(Scratch::new());
    let generate = |declaration: &str| {
        let xml = acme("", &["cl_int clWatchACME(<type>acme_notify</type> <name>notify</name>)"]);
        scratch.write("acme.xml", &edited(&xml, "<types>", &format!("<types>{declaration}")));
        scratch.write("acme.toml", "[commands.clWatchACME]\nraw = 'It is a test.'");
        scratch.generate(ACME)
    };
    let as_text = "<type category='funcpointer'>typedef void (CL_CALLBACK *<name>acme_notify</name>)(<type>cl_uint</type> count);</type>";
    let as_elements = "<type category='funcpointer'><proto><type>void</type> <name>acme_notify</name></proto><param><type>cl_uint</type> <name>count</name></param></type>";
    for declaration in [as_text, as_elements] {
        generate(declaration).succeeded();
        let source = "const _: acme::sys::acme_notify = None::<unsafe extern \"system\" fn(u32)>;";
        scratch.check_program("acme", source).succeeded();
    }
    let unknown = as_elements.replace("funcpointer", "function");
    let cause = "category `function` is not known";
    generate(&unknown).failed_with(&["acme.xml:1: ", "acme_notify", cause]);
}
