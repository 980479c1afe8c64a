//! The walk-through of docs/generating.md, and overlays of a user's own.

use crate::scratch::*;

/// A folder with the walk-through's files, its command line and its program.
fn walk_through() -> clbind_testkit::Need<(Scratch, String, String)> {
    let blocks = code_blocks("generating.md", "## Adding a vendor's extension");
    let [xml, overlay, command, program] = &blocks[..] else { panic!("not four blocks") };
    let scratch = Scratch::new()?;
    scratch.write("acme.xml", xml);
    scratch.write("acme.toml", overlay);
    Ok((scratch, command.strip_prefix("clbind-gen").unwrap().to_owned(), program.clone()))
}

#[test]
fn the_walk_through_gives_a_wrapper_that_works() {
    let (scratch, arguments, program) = need!(walk_through());
    assert_eq!(scratch.generate(&arguments).succeeded().stderr, "");
    scratch.check_program("acme", &program).succeeded();
    let calls = r#"
        unsafe extern "system" fn set(_: usize, count: u32, speeds: *const u32) -> i32 {
            print!("{:?}", std::slice::from_raw_parts(speeds, count as usize));
            0
        }
        fn main() {
            let device = acme::sys::cl_device_id::from_raw(8 as _);
            unsafe { acme::acme_fan_control::Functions::load(|_| set as _).set_fan_speeds(device, &[3, 4]) }.unwrap();
        }"#;
    scratch.write("program/src/main.rs", calls);
    assert_eq!(scratch.cargo("program", "run").succeeded().stdout, "[3, 4]");
}

#[test]
fn without_an_overlay_nothing_is_guessed() {
    let (scratch, arguments, _) = need!(walk_through());
    let warnings =
        scratch.generate(&arguments.replace("--overlay acme.toml", "")).succeeded().stderr;
    assert_mentions(&warnings, &["acme.xml:", "clSetFanSpeedsACME", "raw"]);
    assert!(!scratch.read("acme/src/acme_fan_control.rs").contains("set_fan_speeds"));
}

#[test]
fn a_users_entry_replaces_the_built_in_one() {
    let scratch = need!(Scratch::new());
    scratch.write("mine.toml", "[commands.clRetainSemaphoreKHR]\nname = \"share\"");
    scratch.generate("--extension khr_semaphore --overlay mine.toml --out out").succeeded();
    assert_mentions(&scratch.read("out/COVERAGE.md"), &["| `clRetainSemaphoreKHR` | `share` |"]);
}

#[test]
fn prose_from_the_input_stays_text() {
    let (scratch, arguments, program) = need!(walk_through());
    let prose = r#""*/ \"]\ncompile_error!(\"x\"); crate::x\n```\npanic!()\n```\n<script> [link] \u202E\r# H""#;
    let with_safety = format!("safety = {prose}\nparams.speeds");
    let overlay = edited(&scratch.read("acme.toml"), "params.speeds", &with_safety);
    scratch.write("acme.toml", &format!("{overlay}\n[extensions.cl_acme_fan_control]\nreference = {prose}\n[commands.clFlush]\nraw = {prose}"));
    let selection = format!("[package]\ndescription = {prose}\nrepository = {prose}");
    scratch.write("selection.toml", &selection);
    scratch.generate(&format!("{arguments} --selection selection.toml")).succeeded();
    scratch.check_program("acme", &program).succeeded();
    assert!(!scratch.cargo("acme", "doc --no-deps").succeeded().stderr.contains("warning"));
    assert_mentions(&scratch.cargo("acme", "test --doc").succeeded().stdout, &["running 0 tests"]);
}

#[test]
fn names_from_the_input_are_neither_paths_nor_code() {
    let (scratch, arguments, _) = need!(walk_through());
    let (xml, overlay) = (scratch.read("acme.xml"), scratch.read("acme.toml"));
    for name in ["cl_../../outside", "cl_a; fn f() {}", "cl_sys", "cl_mod", "cl_lib", "cl_default"]
    {
        scratch.write("acme.xml", &xml.replace("cl_acme_fan_control", name));
        let before = scratch.files("");
        let flags = "--registry cl.xml --extra-registry acme.xml --out deep/out --extension";
        run(scratch.command(flags).arg(name)).failed_with(&["acme.xml:"]);
        assert!(scratch.files("") == before);
    }
    scratch.write("acme.xml", &xml.replace("0x9000", "1; fn main() {}"));
    scratch.generate(&arguments).failed_with(&["acme.xml:6:"]);
    scratch.write("acme.xml", &xml);
    let renamed = edited(&overlay, "params.speeds", "name = \"f() {} fn g\"\nparams.speeds");
    scratch.write("acme.toml", &renamed);
    scratch.generate(&arguments).failed_with(&["acme.toml:3:"]);
    scratch.generate("--core 1.0 --name a\"b --out out").failed_with(&["cannot be a crate's name"]);
}

#[test]
fn c_names_that_rust_reserves_compile() {
    let (scratch, arguments, _) = need!(walk_through());
    let (xml, overlay) = (scratch.read("acme.xml"), scratch.read("acme.toml"));
    for [first, second] in
        [["self", "type"], ["call", "function"], ["status", "marshal"], ["None", "sys"]]
    {
        let renamed = |text: &str| text.replace("speeds", first).replace("num_fans", second);
        scratch.write("acme.xml", &renamed(&xml));
        scratch.write("acme.toml", &renamed(&overlay));
        scratch.generate(&arguments).succeeded();
        scratch.cargo("acme", "check").succeeded();
    }
}
