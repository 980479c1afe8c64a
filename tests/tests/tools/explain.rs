//! `clbind explain`. The numbers are those of `CL/cl.h`.

use clbind_testkit::{Ran, assert_mentions, built, run};
use std::process::Command;

fn explain(asked: &str) -> Ran {
    run(Command::new(built("clbind")).args(["explain", asked]))
}

#[test]
fn a_status_is_found_by_its_number_and_by_its_name() {
    let text = explain("-52").succeeded().stdout;
    let heading = "CL_INVALID_KERNEL_ARGS: the status -52, from OpenCL 1.0\n";
    assert_mentions(&text, &[heading, "Causes:", "clEnqueueNDRangeKernel"]);
    for other in
        ["CL_INVALID_KERNEL_ARGS", "invalid_kernel_args", " -52\n", "0xFFFFFFCC", "4294967244"]
    {
        assert_eq!(explain(other).succeeded().stdout, text);
    }
}

#[test]
fn each_kind_of_name_is_explained() {
    for (asked, parts) in [
        ("0x1002", &["CL_DEVICE_MAX_COMPUTE_UNITS", "a key whose reply is cl_uint"][..]),
        (
            "clEnqueueReadBuffer",
            &["a command", "size_t offset: ", "in bytes", "CL_INVALID_VALUE (-30): "],
        ),
        ("khr_semaphore", &["cl_khr_semaphore: an extension", "clRetainSemaphoreKHR"]),
        ("cl_image_format", &["cl_channel_order image_channel_order: "]),
        ("cl_mem_flags", &["another name for cl_bitfield", "CL_MEM_READ_ONLY"]),
        ("CL_MEM_FLAGS_INTEL", &["Its meaning is not published."]),
        ("1", &["\nCL_TRUE: ", "\nCL_RUNNING: "]),
    ] {
        assert_mentions(&explain(asked).succeeded().stdout, parts);
    }
}

#[test]
fn what_is_unknown_gets_a_suggestion() {
    explain("CL_INVALID_KERNAL_ARGS").failed_with(&["did you mean CL_INVALID_KERNEL_ARGS?"]);
    explain("clEnqueReadBufer").failed_with(&["did you mean clEnqueueReadBuffer?"]);
    explain("-987654").failed_with(&["no constant of OpenCL is -987654"]);
    explain("1001").failed_with(&["did you mean -1001?"]);
    for nonsense in ["", "zebra", &"x".repeat(100_000)] {
        assert!(!explain(nonsense).failed_with(&["OpenCL has no"]).stderr.contains("did you mean"));
    }
}
