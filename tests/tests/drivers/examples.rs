//! The examples, run as a user runs them.

use crate::rig::{self, Driver};
use clbind_testkit::{
    Ran, assert_mentions, built, cargo, first_code_block, installed, need, pinned_registry,
    program, report_skip, root, run, run_traced, system, tracer, write_files,
};
use std::process::Command;

fn example(name: &str, arguments: &[&str]) -> Ran {
    run(Command::new(built(&format!("examples/{name}"))).args(arguments))
}

fn has_pocl() -> clbind_testkit::Need<impl Sized> {
    rig::on_each_platform(|cl| cl.is_one_of(&[Driver::Pocl]))
}

#[test]
fn profiling_queue() {
    need!(has_pocl());
    let ran = example("profiling_queue", &[]).succeeded();
    assert_mentions(&ran.stdout, &["65536 values are right"]);
}

#[test]
fn intel_buffer() {
    need!(has_pocl());
    let ran = example("intel_buffer", &[]).succeeded();
    assert_eq!(ran.stdout.matches("values are right").count(), 3);
}

#[test]
fn vector_add() {
    need!(rig::on_each_platform(|_| Ok(())));
    assert_mentions(&example("vector_add", &[]).succeeded().stdout, &["4096 sums are right"]);
    example("vector_add", &["--broken"]).failed_with(&["CL_BUILD_PROGRAM_FAILURE", "undeclared"]);
}

#[test]
fn usm() {
    need!(rig::on_each_platform(|cl| cl.lists(clbind::intel_unified_shared_memory::EXTENSION)));
    assert_mentions(&example("usm", &[]).succeeded().stdout, &["1024 squares are right"]);
}

#[test]
fn command_buffer() {
    need!(rig::on_each_platform(|cl| cl.lists(clbind::khr_command_buffer::EXTENSION)));
    let ran = example("command_buffer", &[]).succeeded();
    assert_mentions(&ran.stdout, &["replay 5: 1024 values are right"]);
}

#[test]
fn ctypes_bindings() {
    need!(has_pocl());
    let python = need!(installed("python/bin/python").or_else(|_| system("python3")));
    let mut export = Command::new(built("clbind-gen"));
    export.args(["export", "--registry"]);
    let folder = tempfile::tempdir().unwrap();
    let json = run(export.arg(need!(pinned_registry()))).succeeded().stdout;
    write_files(folder.path(), &[("opencl.json", &json)]);
    // `-S` leaves it the standard library and nothing else.
    let mut example = Command::new(python);
    example.current_dir(&folder).arg("-S").arg(root().join("tests/examples/ctypes_bindings.py"));
    let (ran, log) = run_traced(example.arg("opencl.json"), &[&tracer()]);
    assert_mentions(
        &ran.succeeded().stdout,
        &[
            "type: ['CL_DEVICE_TYPE_CPU']\navailable: True\ndimensions: 3\n",
            " cl_khr_fp64 ",
            "queue: ['CL_QUEUE_PROFILING_ENABLE']\n1024 squares are right\n",
            "refused: clCreateKernel CL_INVALID_KERNEL_NAME\n",
        ],
    );
    assert_mentions(
        &log,
        &[" clReleaseEvent(", " clReleaseKernel(", "Objects never released: 0\n"],
    );
    assert!(!log.contains("clReleaseDevice"));
}

#[test]
fn the_readmes_program() {
    need!(has_pocl());
    let main = first_code_block("README.md", "rust,no_run");
    let folder = program("readme", &["core_api", "loader"], &main);
    assert_mentions(&run(cargo(folder.path()).arg("run")).succeeded().stdout, &["Found "]);
}

/// It needs a GPU, so CI may skip it. The tests of the layers run it on the emulation.
#[test]
fn semaphore() {
    let found = need!(rig::on_each_platform(|_| Ok(()))).len();
    let ran = example("semaphore", &[]);
    if rig::on_each_platform(|cl| cl.lists(clbind::khr_semaphore::EXTENSION)).is_ok() {
        assert_mentions(
            &ran.succeeded().stdout,
            &["round 3: 65536 values are right", "all six queries are right"],
        );
    } else {
        let listing = ran.failed_with(&["No platform has cl_khr_semaphore"]).stderr;
        assert!(listing.lines().count() > found, "{listing}");
        report_skip("no driver has cl_khr_semaphore; NVIDIA's driver for its GPUs has it");
    }
}

/// They need NVIDIA's GPU, so CI may skip them.
#[test]
fn vulkan_and_nvidia() {
    need!(rig::on_each_platform(|_| Ok(())));
    if rig::on_each_platform(|cl| cl.lists(clbind::nv_create_buffer::EXTENSION)).is_ok() {
        let ran = example("nvidia", &[]).succeeded();
        assert_mentions(&ran.stdout, &["CL_MEM_PINNED_NV", "copy engines"]);
        assert_mentions(&example("vulkan", &[]).succeeded().stdout, &["20 of 20 rounds are right"]);
        example("vulkan", &["--unordered"]).failed_with(&["the numbers are wrong"]);
    } else {
        example("nvidia", &[]).failed_with(&["does not list cl_nv_create_buffer"]);
        example("vulkan", &[]).failed_with(&["does not list cl_khr_external_semaphore_opaque_fd"]);
        report_skip("there is no NVIDIA GPU");
    }
}

#[test]
fn clinfo_agrees_with_the_real_one() {
    need!(rig::on_each_platform(|_| Ok(())));
    let clinfo =
        need!(installed("pocl/bin/clinfo").or_else(|reason| system("clinfo").map_err(|_| reason)));
    let normal = |line: &str| {
        line.split_whitespace()
            .skip_while(|word| word.starts_with('['))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let theirs: Vec<String> =
        run(Command::new(clinfo).arg("--raw")).succeeded().stdout.lines().map(normal).collect();
    let ours: Vec<String> = example("clinfo", &[]).succeeded().stdout.lines().map(normal).collect();
    // These follow the machine's memory, which a virtual one may resize between the two runs.
    let varies = |line: &str| {
        ["CL_DEVICE_GLOBAL_MEM_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"]
            .iter()
            .any(|name| line.starts_with(name))
    };
    let values: Vec<&String> = ours
        .iter()
        .filter(|line| line.starts_with("CL_") && !line.contains('<') && !varies(line))
        .collect();
    assert!(values.len() > 20, "{ours:#?}");
    for value in values {
        assert!(theirs.contains(value), "clinfo does not have: {value}");
    }
}
