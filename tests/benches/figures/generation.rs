//! The release build of the generator, on the whole registry and on ten times as much.

use crate::{
    measure::{Row, cost, medians},
    tenfold,
};
use clbind_testkit::{installed, pinned_registry, root, run};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Every header that needs no other SDK.
const HEADERS: &str = "
#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/opencl.h>
#include <CL/cl_egl.h>
#include <CL/cl_half.h>
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
";

pub fn release_build() -> PathBuf {
    let target = root().join("target/generator");
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(root()).args(["build", "--release", "--package", "clbind-gen"]);
    run(build.arg("--target-dir").arg(&target)).succeeded();
    target.join("release/clbind-gen")
}

pub fn report() {
    let (program, folder) = (release_build(), tempfile::tempdir().unwrap());
    let generator = |registry: &Path| {
        _ = fs::remove_dir_all(folder.path().join("out"));
        let mut generator = Command::new(&program);
        generator.current_dir(&folder).args(["--all", "--out", "out", "--registry"]).arg(registry);
        generator
    };
    let registry = pinned_registry().unwrap();
    let (large, overlays) = tenfold::write(&registry, folder.path());
    let tenfold = || {
        let mut generator = generator(&large);
        generator.args(overlays.iter().flat_map(|overlay| [Path::new("--overlay"), overlay]));
        generator
    };
    // The copies must be as much work as the original. Only their image transfers stay raw.
    let summary = run(&mut tenfold()).succeeded().stdout;
    clbind_testkit::assert_mentions(&summary, &["commands: 2529 (246", "typed queries: 4252"]);

    fs::write(folder.path().join("headers.h"), HEADERS).unwrap();
    let bindgen = || {
        let mut bindgen = Command::new(installed("bindgen/bin/bindgen").unwrap());
        bindgen.current_dir(&folder).env("LIBCLANG_PATH", installed("clang/lib").unwrap());
        bindgen.env("CLANG_PATH", installed("clang/bin/clang-19").unwrap());
        bindgen.args(["headers.h", "-o", "bindings.rs", "--", "-mno-sse", "-mno-mmx", "-I"]);
        cost(bindgen.arg(installed("pocl/include").unwrap()))
    };
    let [ours, bindgen, large] = medians(
        9,
        [&|| cost(&mut generator(&registry)), &bindgen, &|| cost(&mut tenfold())],
        |cost| cost.seconds,
    );
    Row::ratio("Generating the whole registry", "s", ours.seconds, ("bindgen", bindgen.seconds))
        .within(0.85);
    Row::ratio("Its peak memory", "MB", ours.megabytes, ("bindgen", bindgen.megabytes)).print();
    Row::ratio("Ten times the registry, time", "s", large.seconds, ("once", ours.seconds))
        .within(14.);
    Row::ratio("Ten times the registry, memory", "MB", large.megabytes, ("once", ours.megabytes))
        .print();
}
