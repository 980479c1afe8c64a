//! Whether a stand-in slows down as it remembers the platforms of more objects.

use crate::measure::Row;
use clbind_testkit::{c_library, cargo, installed, manifest, run, stand_in, write_files};

/// It prints the nanoseconds of a creation, with 2,000 objects alive and with 200,000.
const PROGRAM: &str = r#"
use opencl_sys::*;
use std::{ptr::{null, null_mut}, time::Instant};

fn main() {
    let (mut platform, mut status) = (null_mut(), 0);
    unsafe { clGetPlatformIDs(1, &mut platform, null_mut()) };
    let batches = (0..100).map(|_| {
        let start = Instant::now();
        for _ in 0..2000 {
            assert!(!unsafe { clCreateSemaphoreWithPropertiesKHR(platform, null(), &mut status) }.is_null());
        }
        start.elapsed().as_nanos() / 2000
    });
    let times: Vec<u128> = batches.collect();
    println!("{} {}", times[1], times[99]);
}"#;

pub fn report() {
    let folder = tempfile::tempdir().unwrap();
    let driver = folder.path().join("libtwo.so");
    let mut compiler = c_library("tests/tests/peers/programs/two_platforms.c", &driver).unwrap();
    run(compiler.args(["-DPLATFORMS=2", "-DVERSION=\"OpenCL 3.0\"", "-DFIRST_STATUS=-7000"]))
        .succeeded();
    let dependency = format!(
        "opencl-sys = {{ path = {:?}, features = ['static', 'cl_khr_semaphore'] }}",
        stand_in("opencl-sys").unwrap()
    );
    let manifest = manifest("live-objects", &dependency);
    write_files(folder.path(), &[("Cargo.toml", &manifest), ("src/main.rs", PROGRAM)]);
    let (mut program, libraries) = (cargo(folder.path()), installed("lib").unwrap());
    program.args(["run", "--release"]).env("OCL_ICD_VENDORS", driver);
    program.env("LIBRARY_PATH", &libraries).env("LD_LIBRARY_PATH", &libraries);
    let printed = run(&mut program).succeeded().stdout;
    let times: Vec<f64> = printed.split_whitespace().map(|time| time.parse().unwrap()).collect();
    let figure = "Time, a stand-in creates a semaphore with 200,000 alive";
    Row::ratio(figure, "ns", times[1], ("with 2,000", times[0])).print();
}
