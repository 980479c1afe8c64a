//! What a stand-in with `loader` adds to a call, counted by callgrind.

use crate::{
    instructions::{CALLS, per_call_of},
    measure::Row,
};
use clbind_testkit::{cargo, checked_in, installed, manifest, run, write_files};

/// It makes the same call in both loops: through the stand-in, and through the library's address in a register.
const PROGRAM: &str = r#"
use opencl_sys::*;
use std::{hint::black_box, ptr::null_mut};

mod instructions {
    #[inline(never)]
    pub fn repeat(call: impl Fn() -> i32) {
        (0..CALLS).for_each(|_| assert!(call() != 0));
    }
}

fn main() {
    let library = unsafe { libloading::Library::new("libOpenCL.so.1") }.unwrap();
    let raw = *unsafe { library.get::<unsafe extern "C" fn(cl_event) -> i32>(b"clRetainEvent") }.unwrap();
    unsafe { clRetainEvent(null_mut()) };
    match std::env::args().nth(1).unwrap() == "raw" {
        true => instructions::repeat(move || unsafe { raw(black_box(null_mut())) }),
        false => instructions::repeat(|| unsafe { clRetainEvent(black_box(null_mut())) }),
    }
}"#;

pub fn report() {
    let folder = tempfile::tempdir().unwrap();
    let dependencies = format!(
        "opencl-sys = {{ path = {:?}, features = ['static', 'loader'] }}\nlibloading = '0.8'",
        checked_in("opencl-sys")
    );
    let manifest = manifest("opened", &dependencies);
    let main = PROGRAM.replace("CALLS", &CALLS.to_string());
    write_files(folder.path(), &[("Cargo.toml", &manifest), ("src/main.rs", &main)]);
    run(cargo(folder.path()).args(["build", "--release", "--target-dir=target"])).succeeded();
    let program = folder.path().join("target/release/opened");
    let libraries = installed("lib").unwrap();
    let variables = [("LD_LIBRARY_PATH", libraries.as_os_str())];
    let [ours, raw] = ["stand-in", "raw"].map(|form| per_call_of(&program, &[form], &variables));
    let figure = "Instructions, a stand-in's call with `loader`";
    Row::difference(figure, "", ours, ("raw pointer", raw)).within(3.);
}
