//! Listing and choosing devices, and what objects tell of each other.

use crate::rig::{Rig, assert_fails_with, assert_refused, on_each_device};
use clbind::owned::*;
use clbind_testkit::{assert_mentions, child, is_child, need, run};
use clbind_tests::drivers;
use std::{sync::Barrier, thread};

/// How many extensions all platforms have together.
fn extension_count() -> usize {
    let count = |platform: &Platform| platform.capabilities().extensions().count();
    Platform::list().unwrap().iter().map(count).sum()
}

#[test]
fn threads_that_list_first_each_get_all_devices() {
    if is_child() {
        let start = Barrier::new(6);
        let list = || {
            start.wait();
            (Device::list().unwrap().len(), extension_count())
        };
        let seen =
            thread::scope(|scope| [(); 6].map(|()| scope.spawn(list)).map(|it| it.join().unwrap()));
        return println!("{seen:?}");
    }
    let all = (need!(drivers::devices()).len(), extension_count());
    for _ in 0..3 {
        assert_mentions(&run(&mut child()).succeeded().stdout, &[&format!("{:?}", [all; 6])]);
    }
}

#[test]
fn without_a_driver_the_lists_are_empty() {
    if is_child() {
        assert_eq!((Platform::list().unwrap(), Device::list().unwrap()), (vec![], vec![]));
        return println!("{}", Device::preferred().unwrap_err());
    }
    need!(clbind_testkit::installed("lib"));
    let none = tempfile::tempdir().unwrap();
    let printed = run(child().env("OCL_ICD_VENDORS", none.path())).succeeded().stdout;
    let folder = none.path().display();
    let looked = format!("looked for in {folder}, and none is");
    assert_mentions(&printed, &["there is no OpenCL device", &looked]);
    let files = [
        ("gone.icd", "/gone/libvendor.so\n"),
        ("other.icd", "libm.so.6"),
        ("windows.icd", "libm.so.6\r\n"),
    ];
    clbind_testkit::write_files(none.path(), &files);
    let printed = run(child().env("OCL_ICD_VENDORS", none.path())).succeeded().stdout;
    assert_mentions(
        &printed,
        &[
            &format!("{folder}/gone.icd: \"/gone/libvendor.so\" does not load"),
            "other.icd: \"libm.so.6\" is no OpenCL driver",
            "windows.icd: \"libm.so.6\\r\" does not load",
        ],
    );
}

#[test]
fn the_variable_chooses_a_device_by_name() {
    if is_child() {
        return println!("chosen: {:?}", Device::preferred().and_then(|device| device.title()));
    }
    let devices = need!(drivers::devices());
    let chosen = |name: &str| run(child().env("CLBIND_DEVICE", name)).succeeded().stdout;
    let titles: Vec<String> = devices.iter().map(|device| device.title().unwrap()).collect();
    for (device, title) in devices.iter().zip(&titles) {
        let platform = device.info(info::DevicePlatform).unwrap().name().unwrap();
        for name in [device.name().unwrap(), format!(" {} ", platform.to_uppercase())] {
            assert_mentions(&chosen(&name), &[&format!("chosen: Ok({title:?})")]);
        }
    }
    let is_gpu = |device: &Device| device.info(info::DeviceType).unwrap().contains(DeviceType::GPU);
    let preferred = devices.iter().position(is_gpu).unwrap_or(0);
    assert_mentions(&chosen(""), &[&format!("Ok({:?})", titles[preferred])]);
    for (number, title) in titles.iter().enumerate() {
        assert_mentions(&chosen(&number.to_string()), &[&format!("chosen: Ok({title:?})")]);
    }
    let past_the_last = chosen(&titles.len().to_string());
    assert_mentions(&past_the_last, &["that name or number", &format!("0: {}", titles[0])]);
    assert_mentions(&chosen("abacus"), &["CLBIND_DEVICE is \"abacus\"", &titles[0]]);
}

#[test]
fn queries_give_owning_types() {
    need!(on_each_device(|Rig { device, context, queue }| {
        assert_eq!(queue.info(info::QueueContext).unwrap(), context);
        assert_eq!(queue.info(info::QueueDevice).unwrap(), device);
        assert_eq!(context.info(info::ContextDevices).unwrap(), std::slice::from_ref(&device));
        assert_eq!(device.info(info::DeviceParentDevice).unwrap(), None);
        let platform = device.info(info::DevicePlatform).unwrap();
        assert!(platform.devices().unwrap().contains(&device));

        let listed = ContextProperties::new().platform(&platform);
        let by_type = Context::create_from_type(&listed, DeviceType::ALL).unwrap();
        assert_eq!(by_type.info(info::ContextProperties).unwrap(), listed.as_words());
        Queue::new(&by_type, &device).unwrap().finish().unwrap();

        // What an event names must outlive the owners that the program had.
        let (event, raw) = (queue.enqueue_marker_with_wait_list(&[]).unwrap(), queue.as_raw());
        queue.finish().unwrap();
        drop((queue, context));
        let queue = event.info(info::EventCommandQueue).unwrap().unwrap();
        assert_eq!(queue.as_raw(), raw);
        assert_eq!(event.info(info::EventCommandType).unwrap(), CommandType::MARKER);
        Buffer::<u8>::zeroed(&event.info(info::EventContext).unwrap(), 1).unwrap();
    }));
}

#[test]
fn a_context_of_a_sub_device_keeps_it() {
    for device in need!(drivers::divisible_devices()) {
        let parts = device.create_sub_devices(&PartitionProperties::new().equally(1)).unwrap();
        assert_eq!(parts[0].info(info::DeviceParentDevice).unwrap(), Some(device));
        let rig = Rig::new(&parts[0]);
        drop(parts);
        assert_eq!(rig.read(&rig.buffer(&[7])), [7]);
    }
}

#[test]
fn objects_of_another_context_or_platform_are_refused() {
    let devices = need!(drivers::devices());
    let rig = Rig::new(&devices[0]);
    let source = "kernel void idle(global int *values) {}";
    let (own, mut kernel) = (rig.buffer(&[1]), rig.kernel(source));
    for other in devices.iter().map(Rig::new) {
        let is_same =
            other.device.capabilities().platform() == rig.device.capabilities().platform();
        let reason = if is_same { Reason::OtherContext } else { Reason::OtherPlatform };
        let buffer = other.buffer(&[2]);
        let event = other.queue.enqueue_marker_with_wait_list(&[]).unwrap();
        assert_refused(rig.queue.read_to_vec(&buffer), reason);
        assert_refused(rig.queue.enqueue_copy_buffer(&own, &buffer, 0, 0, 1, &[]), reason);
        assert_refused(rig.queue.enqueue_fill_buffer(&own, &0, 0, 1, &[&event]), reason);
        assert_refused(rig.queue.map(&buffer, ..), reason);
        assert_refused(rig.queue.start_read(&buffer, 0, vec![0], &[]), reason);
        assert_refused(kernel.set_arg(0, &buffer), reason);
        assert_refused(unsafe { kernel.launch(&other.queue, [1]) }, reason);
        let marker = rig.queue.enqueue_marker().unwrap();
        assert_refused(Event::wait_for_events(&[&marker, &event]), reason);
        if other.device != rig.device {
            assert_refused(Queue::new(&rig.context, &other.device), reason);
        }
        if !is_same {
            let platform = other.device.info(info::DevicePlatform).unwrap();
            let listed = ContextProperties::new().platform(&platform);
            assert_refused(Context::create(&listed, &[&rig.device]), reason);
            assert_refused(Context::new(&[&rig.device, &other.device]), reason);
        }
    }
    assert_fails_with(Context::new(&[]), &["`devices` is empty"]);
}
