//! What a layer adds to a call on PoCL, through the real ICD loader.

use crate::{
    instructions::{CALLS, per_call, repeat},
    measure::{Row, medians},
};
use clbind::{Library, core_api, khr_command_buffer, sys::*};
use clbind_testkit::{c_library, installed, root, run};
use std::{
    env,
    ffi::OsStr,
    path::PathBuf,
    process::Command,
    ptr::{null, null_mut},
    time::Instant,
};

pub const COMMAND: &str = "call-through-loader";

/// Prints the nanoseconds of a call. The loader or the driver refuses the last two at once.
pub fn run_loop(name: &str) {
    let library = Library::open().unwrap();
    let cl = core_api::Functions::new(&library);
    let platform = cl.get_platform_ids().unwrap()[0];
    unsafe {
        let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap()[0];
        let khr = khr_command_buffer::Functions::for_platform(&library, platform).unwrap();
        let (raw, start) = (cl.raw(), Instant::now());
        match name {
            "core" => repeat((raw.clRetainDevice.unwrap(), device), |(retain, device)| {
                retain(*device) == 0
            }),
            "query" => repeat((raw.clGetDeviceInfo.unwrap(), device), |(ask, device)| {
                let mut kind = 0u64;
                ask(*device, CL_DEVICE_TYPE, 8, (&raw mut kind).cast(), null_mut()) == 0
            }),
            "nine arguments" => repeat(raw.clEnqueueNDRangeKernel.unwrap(), |enqueue| {
                enqueue(
                    cl_command_queue::NULL,
                    cl_kernel::NULL,
                    1,
                    null(),
                    null(),
                    null(),
                    0,
                    null(),
                    null_mut(),
                ) != 0
            }),
            "extension" => repeat(khr.raw().clRetainCommandBufferKHR.unwrap(), |retain| {
                retain(cl_command_buffer_khr::NULL) != 0
            }),
            _ => panic!("there is no loop called {name}"),
        }
        println!("{}", start.elapsed().as_nanos() / u128::from(CALLS));
    }
}

/// Builds it with cargo's defaults, as a user's layer is built.
fn build_layer(package: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    run(cargo.current_dir(root()).args(["build", "--profile", "bench", "--package", package]))
        .succeeded();
    let library = format!("lib{}.so", package.replace('-', "_"));
    env::current_exe().unwrap().ancestors().nth(2).unwrap().join(library)
}

pub fn report() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("libabsent.so");
    run(&mut c_library("tests/benches/figures/absent_layer.c", &absent).unwrap()).succeeded();
    let pocl = installed("pocl/etc/OpenCL/vendors").unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    let (semaphore, trace) = (build_layer("clbind-semaphore-layer"), build_layer("clbind-trace"));
    let under = |layer| {
        [
            ("OCL_ICD_VENDORS", pocl.as_os_str()),
            ("OPENCL_LAYERS", layer),
            ("CLBIND_TRACE", log.path().as_os_str()),
        ]
    };
    let instructions = |name, layer| per_call([COMMAND, name], &under(layer));
    for name in ["core", "nine arguments", "extension"] {
        let [ours, loader, none] = [semaphore.as_os_str(), absent.as_os_str(), OsStr::new("")]
            .map(|layer| instructions(name, layer));
        let peer = format!("no layer: {none}; one without code");
        let figure = format!("Instructions, passed on by a layer: {name}");
        Row::difference(&figure, "", ours, (&peer, loader)).print();
    }
    let [traced, plain] =
        [trace.as_os_str(), OsStr::new("")].map(|layer| instructions("query", layer));
    Row::difference("Instructions, traced query", "", traced, ("no layer", plain)).print();
    let time = |layer| {
        log.as_file().set_len(0).unwrap();
        let mut program = Command::new(env::current_exe().unwrap());
        let ran = run(program.args([COMMAND, "query"]).envs(under(layer)));
        ran.succeeded().stdout.trim().parse::<f64>().unwrap()
    };
    let [traced, plain] =
        medians(9, [&|| time(trace.as_os_str()), &|| time(OsStr::new(""))], |time| *time);
    Row::difference("Time, traced query", " ns", traced, ("no layer", plain)).print();
}
