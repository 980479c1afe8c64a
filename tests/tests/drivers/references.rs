//! The model's facts on references, against the drivers' own counts.

use crate::{coverage::expected_on, rig::*, run_all};
use clbind::{Library, core_api};
use clbind_testkit::{child, is_child, need, run};
use clbind_tests::{audit::Audit, drivers, spy};
use std::{collections::BTreeSet, sync::Arc};

/// PoCL counts references of its own in these, which the specification neither demands nor forbids: an allocation
/// holds its context, and setting a user event's status adds a reference to it.
const POCLS_OWN: [&str; 8] = [
    "clDeviceMemAllocINTEL.context: its count is higher than the facts say",
    "clHostMemAllocINTEL.context: its count is higher than the facts say",
    "clSharedMemAllocINTEL.context: its count is higher than the facts say",
    "clSVMAlloc.context: its count is higher than the facts say",
    "clMemBlockingFreeINTEL.context: its count is lower than the facts say",
    "clMemFreeINTEL.context: its count is lower than the facts say",
    "clSVMFree.context: its count is lower than the facts say",
    "clSetUserEventStatus.event: its count is higher than the facts say",
];

/// An audit sees all threads, so it needs a process without other tests. Returns whether this is that process.
fn is_alone() -> bool {
    if !is_child() {
        run(&mut child()).succeeded();
    }
    is_child()
}

fn audited(body: impl FnOnce()) -> Arc<Audit> {
    *spy::AUDIT.lock().unwrap() = Some(Arc::default());
    body();
    spy::AUDIT.lock().unwrap().take().unwrap()
}

#[test]
fn the_drivers_counts_agree_with_the_facts() {
    let drivers = [Driver::Pocl, Driver::Intel];
    let positions = [need!(position_of(drivers[0])), need!(position_of(drivers[1]))];
    if !is_alone() {
        return;
    }
    let mut wrong = Vec::new();
    for (driver, position) in drivers.into_iter().zip(positions) {
        let disagreements = || {
            let audit = audited(|| run_all(position));
            let report = audit.report.lock().unwrap();
            let compared = BTreeSet::from_iter(report.compared.keys().copied());
            assert_eq!(&expected_on(driver) - &compared, BTreeSet::new());
            let mut found = report.disagreements.clone();
            found.retain(|line| driver != Driver::Pocl || !POCLS_OWN.contains(&line.as_str()));
            found
        };
        // A driver's thread may drop a reference in the middle of any call. A wrong fact shows every time.
        let mut found = disagreements();
        for _ in 0..3 {
            found = if found.is_empty() { found } else { &found & &disagreements() };
        }
        wrong.extend(found.into_iter().map(|line| (driver, line)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_driver_that_counts_otherwise_is_noticed() {
    need!(drivers::platforms());
    let real = need!(drivers::library());
    if !is_alone() {
        return;
    }
    let swapped = move |name: &std::ffi::CStr| match name.to_bytes() {
        b"clFlush" => real.symbol(c"clRetainCommandQueue"),
        b"clRetainCommandQueue" => real.symbol(c"clFlush"),
        _ => real.symbol(name),
    };
    let cl = core_api::Functions::new(&spy::library(unsafe { Library::from_fn(swapped) }));
    let audit = audited(|| unsafe {
        let platforms = cl.get_platform_ids().unwrap().into_iter();
        let mut devices = platforms.flat_map(|at| cl.get_device_ids(at, CL_DEVICE_TYPE_ALL));
        let device = devices.next().unwrap()[0];
        let context = cl.create_context(&[], &[device], None, null_mut()).unwrap();
        let queue = cl.create_command_queue(context, device, 0).unwrap();
        cl.retain_command_queue(queue).unwrap();
        cl.flush(queue).unwrap();
    });
    assert_eq!(
        Vec::from_iter(&audit.report.lock().unwrap().disagreements),
        [
            "clFlush.command_queue: its count is higher than the facts say",
            "clRetainCommandQueue.command_queue: the driver has fewer references than the program",
        ]
    );
}
