//! Typed kernels: generating beside clang's own check of the source, and a launch beside the wrappers.

use crate::{
    generation,
    measure::{Row, cost, medians},
    owned,
};
use clbind_testkit::{clbind_dependency, installed, root, run, write_files};
use std::{fs, process::Command};

const KERNELS: usize = 20;
const IDLE: &str = "kernel void idle(float a, global float *x, global float *y) {}";

/// Copies of the matrix product, each with a struct of its own.
fn source(count: usize) -> String {
    let product =
        fs::read_to_string(root().join("tests/examples/matrix_product/product.cl")).unwrap();
    let copy = |number: usize| {
        let own = product
            .replace("multiply(", &format!("multiply{number}(global shape{number} *shape, "));
        format!("typedef struct {{ float3 origin; int rows, columns; }} shape{number};\n{own}")
    };
    (0..count).map(copy).collect()
}

pub fn report() {
    let (generator, folder) = (generation::release_build(), tempfile::tempdir().unwrap());
    let files =
        [("once.cl", &*source(KERNELS)), ("tenfold.cl", &source(10 * KERNELS)), ("idle.cl", IDLE)];
    write_files(folder.path(), &files);
    let generate = |source: &str| {
        _ = fs::remove_file(folder.path().join("src/typed.rs"));
        let mut command = Command::new(&generator);
        command.current_dir(&folder).env("LIBCLANG_PATH", installed("clang/lib").unwrap());
        command.args(["kernels", source, "--out", "src/typed.rs"]);
        command
    };
    let clang = || {
        let mut clang = Command::new(installed("clang/bin/clang-19").unwrap());
        clang.current_dir(&folder);
        cost(clang.args(["-target", "spir64", "-cl-std=CL1.2", "-fsyntax-only", "once.cl"]))
    };
    let contenders: [&dyn Fn() -> _; 3] =
        [&|| cost(&mut generate("once.cl")), &clang, &|| cost(&mut generate("tenfold.cl"))];
    let [ours, clang, large] =
        medians(61, contenders, |cost| cost.seconds).map(|cost| cost.seconds * 1e3);
    let figure = format!("Generating {KERNELS} typed kernels");
    Row::ratio(&figure, "ms", ours, ("clang -fsyntax-only", clang)).within(1.5);
    Row::ratio("Ten times the kernels", "ms", large, ("once", ours)).within(12.);

    run(&mut generate("idle.cl")).succeeded();
    let main = include_str!("programs/typed_calls.rs");
    for (figure, times) in owned::times(folder.path(), &clbind_dependency(&["owned"]), main) {
        let figure = format!("A typed kernel on PoCL, {figure}");
        Row::ratio(&figure, "ns", times[0], ("the wrappers", times[1])).within(1.3);
    }
}
