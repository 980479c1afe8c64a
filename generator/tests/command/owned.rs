//! `--owned` for subsets, and for a vendor's own type.

use crate::scratch::*;

const FAN_XML: &str = r#"<registry>
<types>
<type category="define">typedef struct _cl_fan_acme* <name>cl_fan_acme</name>;</type>
<type category="define">typedef <type>cl_bitfield</type> <name>cl_fan_flags_acme</name>;</type>
<type category="define">typedef <type>cl_uint</type> <name>cl_fan_info_acme</name>;</type>
</types>
<enums name="fans">
<enum bitpos="0" name="CL_FAN_QUIET_ACME"/>
<enum value="0x9000" name="CL_FAN_CONTEXT_ACME"/>
</enums>
<commands>
<command><proto><type>cl_fan_acme</type> <name>clCreateFanACME</name></proto>
<param><type>cl_context</type> <name>context</name></param>
<param><type>cl_fan_flags_acme</type> <name>flags</name></param>
<param><type>cl_int</type>* <name>errcode_ret</name></param></command>
<command><proto><type>cl_int</type> <name>clRetainFanACME</name></proto><param><type>cl_fan_acme</type> <name>fan</name></param></command>
<command><proto><type>cl_int</type> <name>clReleaseFanACME</name></proto><param><type>cl_fan_acme</type> <name>fan</name></param></command>
<command><proto><type>cl_int</type> <name>clGetFanInfoACME</name></proto>
<param><type>cl_fan_acme</type> <name>fan</name></param>
<param><type>cl_fan_info_acme</type> <name>param_name</name></param>
<param><type>size_t</type> <name>param_value_size</name></param>
<param><type>void</type>* <name>param_value</name></param>
<param><type>size_t</type>* <name>param_value_size_ret</name></param></command>
<command><proto><type>cl_int</type> <name>clEnqueueCoolACME</name></proto>
<param><type>cl_command_queue</type> <name>command_queue</name></param>
<param><type>cl_fan_acme</type> <name>fan</name></param>
<param><type>cl_mem</type> <name>buffer</name></param>
<param><type>size_t</type> <name>offset</name></param>
<param><type>size_t</type> <name>size</name></param>
<param><type>cl_uint</type> <name>num_events_in_wait_list</name></param>
<param>const <type>cl_event</type>* <name>event_wait_list</name></param>
<param><type>cl_event</type>* <name>event</name></param></command>
</commands>
<extensions><extension name="cl_acme_x">
<require comment="cl_fan_flags_acme"><type name="cl_fan_flags_acme"/><enum name="CL_FAN_QUIET_ACME"/></require>
<require comment="cl_fan_info_acme"><enum name="CL_FAN_CONTEXT_ACME"/></require>
<require><command name="clCreateFanACME"/><command name="clRetainFanACME"/><command name="clReleaseFanACME"/>
<command name="clGetFanInfoACME"/><command name="clEnqueueCoolACME"/></require>
</extension></extensions>
</registry>"#;

const FAN_COMMANDS: &str = r#"
[commands.clCreateFanACME]
[commands.clRetainFanACME]
[commands.clReleaseFanACME]
[commands.clGetFanInfoACME]
[commands.clEnqueueCoolACME]
duties = ["byte_range", "unshared_access"]
[queries.cl_fan_info_acme]
CL_FAN_CONTEXT_ACME = { result = "cl_context", owned = false }
"#;

const FAN_EFFECTS: &str = r#"
[handles.cl_fan_acme]
retain = "clRetainFanACME"
release = "clReleaseFanACME"
parent = "cl_context"
[effects.clCreateFanACME]
owned = ["result"]
keeps = ["context"]
[effects.clEnqueueCoolACME]
enqueues = "command_queue"
writes = [{ memory = "buffer", offset = "offset", size = "size" }]
"#;

/// The driver is the system's, with the extension added to its devices' lists and lookups.
const FAN_PROGRAM: &str = r#"
use acme::{Library, owned::*, sys::*};
use std::{ffi::{CStr, c_char, c_void}, mem::transmute, sync::LazyLock};

static SYSTEM: LazyLock<Library> = LazyLock::new(|| Library::open().unwrap());

unsafe extern "system" fn device_info(device: cl_device_id, key: u32, room: usize, value: *mut c_void, size: *mut usize) -> i32 {
    if key != CL_DEVICE_EXTENSIONS {
        return transmute::<_, clGetDeviceInfo_fn>(SYSTEM.symbol(c"clGetDeviceInfo"))(device, key, room, value, size);
    }
    *size = 10;
    if room > 0 { value.copy_from(c"cl_acme_x".as_ptr().cast(), 10) }
    0
}
extern "system" fn create(_: usize, flags: u64, _: usize) -> usize { println!("created with {flags}"); 8 }
extern "system" fn release(fan: usize) -> i32 { println!("released {fan}"); 0 }
unsafe extern "system" fn cool(queue: cl_command_queue, _: usize, _: usize, offset: usize, size: usize, _: u32, _: usize, event: *mut cl_event) -> i32 {
    println!("cooled {size} bytes from {offset}");
    transmute::<_, clEnqueueMarker_fn>(SYSTEM.symbol(c"clEnqueueMarker"))(queue, event)
}
unsafe extern "system" fn look_up(_: usize, name: *const c_char) -> *mut c_void {
    match CStr::from_ptr(name).to_bytes() {
        b"clCreateFanACME" => create as _,
        b"clReleaseFanACME" => release as _,
        b"clEnqueueCoolACME" => cool as _,
        _ => std::ptr::null_mut(),
    }
}

#[forbid(unsafe_code)]
fn use_a_fan(device: &Device) -> Result<()> {
    let (context, other) = (Context::new(&[device])?, Context::new(&[device])?);
    let (queue, buffer) = (Queue::new(&context, device)?, Buffer::<u32>::zeroed(&context, 4)?);
    let fan = Fan::create(&context, FanFlagsAcme::QUIET_ACME)?;
    queue.enqueue_cool_acme(&fan.clone(), &buffer, 1, 3, &[])?.wait()?;
    println!("{}", queue.enqueue_cool_acme(&fan, &buffer, 2, 3, &[]).unwrap_err());
    println!("{}", Queue::new(&other, device)?.enqueue_cool_acme(&fan, &buffer, 0, 1, &[]).unwrap_err());
    let answer: Result<Context> = fan.info(info::FanContextAcme);
    println!("{}", answer.unwrap_err());
    Ok(())
}

fn main() -> Result<()> {
    let symbols = |name: &CStr| match name.to_bytes() {
        b"clGetDeviceInfo" => device_info as _,
        b"clGetExtensionFunctionAddressForPlatform" => look_up as _,
        _ => SYSTEM.symbol(name),
    };
    use_a_fan(&Platform::list_in(unsafe { Library::from_fn(symbols) })?[0].devices()?[0])
}"#;

fn with_fan(overlay: &str) -> clbind_testkit::Need<Scratch> {
    let scratch = Scratch::new()?;
    scratch.write("acme.xml", FAN_XML);
    scratch.write("acme.toml", overlay);
    assert_eq!(scratch.generate(&format!("{ACME} --owned")).succeeded().stderr, "");
    Ok(scratch)
}

#[test]
fn a_vendors_handle_gets_its_type_and_safe_methods() {
    need!(clbind_testkit::installed("vendors"));
    let scratch = need!(with_fan(&format!("{FAN_COMMANDS}{FAN_EFFECTS}")));
    scratch.check_program("acme", "").succeeded();
    scratch.write("program/src/main.rs", FAN_PROGRAM);
    assert_eq!(
        Vec::from_iter(scratch.cargo("program", "run").succeeded().stdout.lines()),
        [
            "created with 1",
            "cooled 12 bytes from 4",
            "clEnqueueCoolACME was not called: `buffer` is too small for the range: it has 4 elements, and the call needs 5",
            "clEnqueueCoolACME was not called: `fan` does not belong to the same context",
            "the driver has no clGetFanInfoACME",
            "released 8",
        ]
    );
}

#[test]
fn a_vendors_duty_is_discharged_by_its_name_and_not_by_its_words() {
    let duties = "[duties]\nin_fan = 'Stay inside.'\nof_fan = 'Stay inside.'\n[owned.discharged]\nin_fan = 'ranges'\n";
    for (listed, method) in
        [("\"in_fan\"", "| `Queue::"), ("\"in_fan\", \"of_fan\"", "| `unsafe Queue::")]
    {
        let commands = FAN_COMMANDS.replace("\"byte_range\"", listed);
        let scratch = need!(with_fan(&format!("{commands}{FAN_EFFECTS}{duties}")));
        let coverage = scratch.read("acme/COVERAGE.md");
        assert_mentions(&coverage, &[&format!("{method}enqueue_cool_acme`")]);
    }
}

#[test]
fn without_effects_nothing_is_guessed() {
    let scratch = need!(Scratch::new());
    // It lends the context, so a method that took it for a new reference would release the caller's.
    let peek = r#"<command><proto><type>cl_int</type> <name>clPeekFanContextACME</name></proto>
<param><type>cl_fan_acme</type> <name>fan</name></param>
<param><type>cl_context</type>* <name>context</name></param></command></commands>"#;
    let listed = r#"<command name="clPeekFanContextACME"/><command name="clCreateFanACME"/>"#;
    let xml = FAN_XML
        .replace("</commands>", peek)
        .replace(r#"<command name="clCreateFanACME"/>"#, listed);
    let handles = FAN_EFFECTS.split("[effects.").next().unwrap();
    let lending = "[commands.clPeekFanContextACME]\nparams.context = { role = \"out\" }";
    scratch.write("acme.xml", &xml);
    scratch.write("acme.toml", &format!("{FAN_COMMANDS}{handles}{lending}"));
    assert_mentions(
        &scratch.generate(&format!("{ACME} --owned")).succeeded().stderr,
        &[
            "no `effects` for `clPeekFanContextACME`, so `owned` has no method for it",
            "no `effects` for `clCreateFanACME`, so `owned` has no method for it",
            "no `effects` for `clEnqueueCoolACME`",
        ],
    );
    scratch.cargo("acme", "check").succeeded();
    let coverage = scratch.read("acme/COVERAGE.md");
    assert_mentions(&coverage, &["| Replaced by `Drop`. | `clReleaseFanACME` |"]);
    let mut methods =
        coverage.lines().filter(|line| line.starts_with("| `") && line.contains("::"));
    let is_guess =
        |line: &str| ["Peek", "Cool", "CreateFan"].iter().any(|name| line.contains(name));
    assert_eq!(methods.find(|line| is_guess(line) && !line.starts_with("| `unsafe ")), None);
}

#[test]
fn a_vendors_names_never_take_ours() {
    let scratch = need!(Scratch::new());
    for (noun, name) in
        [("Buffer", "BufferAcme"), ("Semaphore", "SemaphoreAcme"), ("Object", "ObjectAcme")]
    {
        let renamed = |text: &str| text.replace("Fan", noun).replace("fan", &noun.to_lowercase());
        let overlay = renamed(&format!("{FAN_COMMANDS}{FAN_EFFECTS}"));
        scratch.write("acme.toml", &overlay.replace("\"buffer\", offset", "\"memory\", offset"));
        scratch.write("acme.xml", &renamed(&FAN_XML.replace("<name>buffer<", "<name>memory<")));
        scratch.generate(&format!("{ACME} --extension khr_semaphore --owned")).succeeded();
        let program = format!(
            "use acme::owned::*; fn f(_: &{name}, it: &Semaphore) -> acme::sys::cl_semaphore_khr {{ it.as_raw() }}"
        );
        scratch.check_program("acme", &program).succeeded();
    }
}

#[test]
fn any_subset_has_it_with_the_core_that_it_needs() {
    let scratch = need!(Scratch::new());
    let program =
        "use out::owned::*; fn f() -> Result<Context> { Context::new(&[&Device::preferred()?]) }";
    for (selection, has_svm, has_usm) in [
        ("", false, false),
        ("--core 1.0", false, false),
        (
            "--extension khr_command_buffer_mutable_dispatch,intel_unified_shared_memory",
            false,
            true,
        ),
        (
            "--core 2.0 --extension apple_command_queue_priority,apple_command_queue_select_compute_units",
            true,
            false,
        ),
    ] {
        let ran = scratch.generate(&format!("{selection} --owned --out out"));
        assert_eq!(ran.succeeded().stderr, "");
        scratch.check_program("out", program).succeeded();
        let root = scratch.read("out/src/owned/mod.rs");
        assert_eq!([root.contains("Svm"), root.contains("Usm")], [has_svm, has_usm], "{selection}");
    }
    scratch.generate("--core 3.0 --owned --sys-only --out bare").failed_with(&["`sys` alone"]);
}

#[test]
fn a_module_has_it_in_a_crate_of_any_edition() {
    let scratch = need!(Scratch::new());
    scratch.generate("--all --owned --module --out program/src/cl").succeeded();
    let dependencies = format!("{BYTEMUCK}\nlibloading = \"0.8\"");
    scratch.write_manifest("program", "program", &dependencies);
    scratch.write("program/src/main.rs", "mod cl; fn main() { _ = cl::owned::Device::list(); }");
    scratch.cargo("program", "clippy").succeeded();
}

#[test]
fn an_overlay_that_takes_away_what_it_stands_on_is_named() {
    let scratch = need!(Scratch::new());
    scratch.write("mine.toml", "[commands.clFlush]\nname = \"submit\"");
    scratch
        .generate("--owned --overlay mine.toml --out out")
        .failed_with(&["`Queue::flush`, which `owned` needs"]);
    scratch.write("other.toml", "[commands.clEnqueueBarrierWithWaitList]\nname = \"fence\"");
    scratch
        .generate("--owned --overlay other.toml --out out")
        .failed_with(&["`Queue::enqueue_barrier_with_wait_list`, which `owned` needs"]);
    // A crate of everything has it only where it can.
    let warnings = scratch.generate("--all --overlay mine.toml --out out").succeeded().stderr;
    assert!(warnings.contains("`Queue::flush`, so there is no `owned`"), "{warnings}");
    assert!(!scratch.read("out/Cargo.toml").contains("\nowned = "));
}

#[test]
fn every_command_has_a_method_or_says_what_replaces_it() {
    let page = std::fs::read_to_string(root().join("generated/COVERAGE.md")).unwrap();
    let (wrappers, methods) = page.split_once("# Objects that own").unwrap();
    let commands = |text: &str, column: usize| -> std::collections::BTreeSet<String> {
        let cells = text.lines().filter_map(|line| line.split(" | ").nth(column));
        cells
            .map(|cell| cell.trim_start_matches("| ").to_owned())
            .filter(|cell| cell.starts_with("`cl"))
            .collect()
    };
    assert_eq!(commands(wrappers, 0), commands(methods, 1));
    for row in methods.lines().filter(|line| line.starts_with("| `")) {
        assert_eq!(row.starts_with("| `unsafe "), !row.trim_end().ends_with("|  |"), "{row}");
    }
}
