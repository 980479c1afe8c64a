//! A program's second start with the cache, on Intel's CPU runtime, which has no cache of its own.

use crate::measure::{Row, medians};
use clbind::owned::{Context, Device, ProgramCache};
use clbind_testkit::{root, run};
use std::{env, fs, path::Path, process::Command, time::Instant};

pub const COMMAND: &str = "--build-with-cache";

/// Prints the milliseconds of a process's first build.
pub fn build(folder: &str) {
    let is_intel = |device: &Device| device.title().unwrap().starts_with("Intel(R) OpenCL");
    let device =
        Device::list().unwrap().into_iter().find(is_intel).expect("Intel's runtime is installed");
    let source =
        fs::read_to_string(root().join("tests/examples/matrix_product/product.cl")).unwrap();
    let (context, start) = (Context::new(&[&device]).unwrap(), Instant::now());
    let program = ProgramCache::in_folder(folder).build(&context, &source, "").unwrap();
    program.create_kernels_in_program().unwrap();
    println!("{}", start.elapsed().as_secs_f64() * 1e3);
}

pub fn report() {
    let start = |folder: &Path| -> f64 {
        let ran = run(Command::new(env::current_exe().unwrap()).arg(COMMAND).arg(folder));
        ran.succeeded().stdout.trim().parse().unwrap()
    };
    let filled = tempfile::tempdir().unwrap();
    let with_empty = || start(tempfile::tempdir().unwrap().path());
    let with_filled = || start(filled.path());
    let [first, second] = medians(9, [&with_empty, &with_filled], |time| *time);
    let figure = "A build with `cache` on Intel's runtime, second start";
    Row::ratio(figure, "ms", second, ("the first", first)).within(0.1);
}
