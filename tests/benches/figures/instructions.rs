//! The instructions that a wrapper adds to the call of its raw pointer, counted by callgrind.

use crate::measure::Row;
use clbind::{core_api, khr_semaphore, sys::*};
use clbind_testkit::run;
use clbind_tests::stubs;
use std::{env, ffi::OsStr, hint::black_box, path::Path, process::Command, ptr};

pub const COMMAND: &str = "count-instructions";
pub const CALLS: u32 = 100_000;

/// The arguments are hidden from the optimiser on every turn, so no check can be left out or hoisted.
#[inline(never)]
pub fn repeat<T>(arguments: T, call: impl Fn(&T) -> bool) {
    (0..CALLS).for_each(|_| assert!(call(black_box(&arguments))));
}

pub fn run_loop(name: &str) {
    // A real handle is the address of an object on the heap.
    let handle = Box::into_raw(Box::new(0u64)).cast();
    let (semaphores, events) =
        ([cl_semaphore_khr::from_raw(handle); 2], [cl_event::from_raw(handle); 2]);
    let waiting = (cl_command_queue::from_raw(handle), &semaphores[..], &events[..]);
    let (kernel, device) = (cl_kernel::from_raw(handle), cl_device_id::from_raw(handle));
    // The optimiser must not see which function a table has.
    let resolve = |name: &_| black_box(stubs::resolve(name));
    unsafe {
        let (cl, khr) =
            (&core_api::Functions::load(resolve), &khr_semaphore::Functions::load(resolve));
        let (wait, set, ask) = (
            khr.raw().clEnqueueWaitSemaphoresKHR.unwrap(),
            cl.raw().clSetKernelArg.unwrap(),
            cl.raw().clGetDeviceInfo.unwrap(),
        );
        match name {
            "wrapped wait" => repeat((khr, waiting), |(khr, (queue, semaphores, events))| {
                khr.enqueue_wait_semaphores(*queue, semaphores, None, events, None).is_ok()
            }),
            "raw wait" => repeat((wait, waiting), |(wait, (queue, semaphores, events))| {
                wait(
                    *queue,
                    semaphores.len() as u32,
                    semaphores.as_ptr(),
                    ptr::null(),
                    events.len() as u32,
                    events.as_ptr(),
                    ptr::null_mut(),
                ) == 0
            }),
            "wrapped argument" => repeat((cl, kernel, &[1f32; 4][..]), |(cl, kernel, values)| {
                cl.set_kernel_arg(*kernel, 0, *values).is_ok()
            }),
            "raw argument" => repeat((set, kernel, &[1f32; 4][..]), |(set, kernel, values)| {
                set(*kernel, 0, size_of_val(*values), values.as_ptr().cast()) == 0
            }),
            "wrapped query" => repeat((cl, device), |(cl, device)| {
                matches!(cl.get_device_info(*device, core_api::info::DeviceMaxComputeUnits), Ok(0))
            }),
            "raw query" => repeat((ask, device), |(ask, device)| {
                let mut units = 0u32;
                ask(
                    *device,
                    CL_DEVICE_MAX_COMPUTE_UNITS,
                    4,
                    (&raw mut units).cast(),
                    ptr::null_mut(),
                ) == 0
                    && units == 0
            }),
            _ => panic!("there is no loop called {name}"),
        }
    }
}

/// `arguments` make this program run one loop.
pub fn per_call(arguments: [&str; 2], variables: &[(&str, &OsStr)]) -> f64 {
    per_call_of(&env::current_exe().unwrap(), &arguments, variables)
}

/// The same for any program whose loop is called `instructions::repeat`.
pub fn per_call_of(program: &Path, arguments: &[&str], variables: &[(&str, &OsStr)]) -> f64 {
    let (folder, mut valgrind) = (tempfile::tempdir().unwrap(), Command::new("valgrind"));
    valgrind.current_dir(&folder).envs(variables.iter().copied());
    per_call_under(valgrind, program, arguments)
}

pub fn per_call_under(mut valgrind: Command, program: &Path, arguments: &[&str]) -> f64 {
    valgrind.args(["--tool=callgrind", "--toggle-collect=*instructions::repeat*"]);
    let log = run(valgrind.arg(program).args(arguments)).succeeded().stderr;
    let collected: f64 =
        log.split("Collected : ").nth(1).unwrap().lines().next().unwrap().parse().unwrap();
    assert!(collected > CALLS.into(), "{log}");
    (collected / f64::from(CALLS)).round()
}

pub fn report() {
    for (figure, name) in
        [("semaphore wait", "wait"), ("set kernel argument", "argument"), ("scalar query", "query")]
    {
        let [ours, raw] =
            ["wrapped", "raw"].map(|form| per_call([COMMAND, &format!("{form} {name}")], &[]));
        Row::difference(&format!("Instructions, {figure}"), "", ours, ("raw pointer", raw))
            .within(16.);
    }
}
