//! The example driver and the manual's layer, through the real ICD loader.

use crate::programs::*;
use clbind::{Library, core_api, sys::*};
use clbind_testkit::{
    assert_mentions, built, cargo, child, clbind_dependency, first_code_block, is_child, need,
    package, run, tracer,
};
use std::process::Command;

fn on_example(command: &mut Command) -> &mut Command {
    command.env("OCL_ICD_VENDORS", built(DRIVER))
}

#[test]
fn clinfo_lists_the_example() {
    let listed = run(on_example(&mut need!(clinfo())).arg("--list")).succeeded().stdout;
    assert_eq!(listed, "Platform #0: clbind example\n `-- Device #0: Idle device\n");
    let all = run(on_example(&mut need!(clinfo())).arg("--raw")).succeeded().stdout;
    let all = all.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_mentions(
        &all,
        &[
            "CL_DEVICE_TYPE CL_DEVICE_TYPE_ACCELERATOR",
            "CL_DEVICE_MAX_WORK_ITEM_SIZES 1 1 1",
            "error -30",
        ],
    );
}

#[test]
fn what_the_example_leaves_out_is_an_error() {
    if !is_child() {
        need!(platforms());
        return assert_mentions(&run(on_example(&mut child())).succeeded().stdout, &["1 passed"]);
    }
    let cl = core_api::Functions::new(&Library::open().unwrap());
    let platform = cl.get_platform_ids().unwrap()[0];
    unsafe {
        let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap()[0];
        let refusals = [
            cl.create_context(&[], &[device], None, std::ptr::null_mut()).unwrap_err(),
            cl.get_host_timer(device).unwrap_err(),
            cl.unload_platform_compiler(platform).unwrap_err(),
        ];
        assert_eq!(refusals.map(|error| error.status()), [Some(CL_INVALID_OPERATION); 3]);
        let table = **platform.as_raw().cast::<&[usize; 150]>();
        assert!(!table.contains(&0));
    }
}

#[test]
fn the_manuals_layer_builds_and_loads() {
    need!(platforms());
    let source = first_code_block("docs/layers.md", "rust");
    let dependencies = clbind_dependency(&["layer"]) + "[lib]\ncrate-type = ['cdylib']";
    let folder = package("counting", &dependencies, &[("src/lib.rs", &source)]);
    run(cargo(folder.path()).arg("build")).succeeded();
    let layer = clbind_testkit::scratch_target().join("debug/libcounting.so");
    let (ran, log) = logged(&mut Command::new(built("examples/usm")), &[&tracer(), &layer]);
    let calls = log.matches("\nclFinish(").count();
    assert!(calls > 0, "{log}");
    assert_mentions(&ran.succeeded().stderr, &[&format!("clFinish was called {calls} times")]);
}
