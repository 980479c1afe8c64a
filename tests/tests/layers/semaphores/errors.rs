//! The statuses of the specification. The raw pointers are called, since the wrappers would refuse first.

use super::rig::*;
use clbind_testkit::{is_child, need};
use clbind_tests::drivers;

const TYPE: u64 = 0x203D;
const DEVICES: u64 = 0x2053;

fn create(cl: &Rig, context: cl_context, words: &[u64]) -> cl_int {
    let (mut status, list) = (0, if words.is_empty() { null() } else { words.as_ptr() });
    unsafe { cl.khr.raw().clCreateSemaphoreWithPropertiesKHR.unwrap()(context, list, &mut status) };
    status
}

/// Compares the status of each named case, so that one run shows all that differ.
#[track_caller]
fn assert_statuses(cl: &Rig, cases: &[(&str, cl_int, cl_int)], on_nvidia: &[(&str, cl_int)]) {
    let departure = |case| {
        on_nvidia.iter().find(|(name, _)| cl.is_nvidia && *name == case).map(|(_, status)| *status)
    };
    let wrong = cases
        .iter()
        .filter(|(case, status, specified)| *status != departure(*case).unwrap_or(*specified));
    assert_eq!(Vec::from_iter(wrong), [&("", 0, 0); 0]);
}

#[test]
fn creating() {
    on_each_device(|cl| {
        let device = cl.device.as_raw() as u64;
        let with = |words: &[u64]| create(cl, cl.context, words);
        let cases = [
            ("no context", create(cl, cl_context::NULL, &[TYPE, 1, 0]), CL_INVALID_CONTEXT),
            ("null", with(&[]), CL_INVALID_VALUE),
            ("empty", with(&[0]), CL_INVALID_VALUE),
            ("no type", with(&[DEVICES, device, 0, 0]), CL_INVALID_VALUE),
            ("unknown type", with(&[TYPE, 2, 0]), CL_INVALID_PROPERTY),
            ("unknown key", with(&[TYPE, 1, 0x7777, 1, 0]), CL_INVALID_PROPERTY),
            ("key twice", with(&[TYPE, 1, TYPE, 1, 0]), CL_INVALID_PROPERTY),
            ("no device", with(&[TYPE, 1, DEVICES, 0, 0]), CL_INVALID_DEVICE),
            ("two devices", with(&[TYPE, 1, DEVICES, device, device, 0, 0]), CL_INVALID_DEVICE),
        ];
        let on_nvidia = [
            ("key twice", CL_SUCCESS),
            ("no device", CL_SUCCESS),
            ("two devices", CL_INVALID_VALUE),
        ];
        assert_statuses(cl, &cases, &on_nvidia);
        Ok(())
    });
}

#[test]
fn enqueuing() {
    on_each_device(|cl| unsafe {
        let queue = cl.queue(0)?;
        let semaphore = cl.semaphore()?;
        let other = cl.context_of(&[cl.device])?;
        let foreign = cl.semaphore_of(other, &Properties::binary())?;
        let failed = cl.gate(cl.context)?;
        let elsewhere = cl.gate(other)?;
        cl.set_user_event_status(failed, -1).and(cl.open(elsewhere))?;
        for enqueue in
            [cl.khr.raw().clEnqueueSignalSemaphoresKHR, cl.khr.raw().clEnqueueWaitSemaphoresKHR]
                .map(Option::unwrap)
        {
            let on = |queue, count, semaphores| {
                enqueue(queue, count, semaphores, null(), 0, null(), null_mut())
            };
            let after =
                |count, events| enqueue(queue, 1, &semaphore, null(), count, events, null_mut());
            let cases = [
                ("no queue", on(cl_command_queue::NULL, 1, &semaphore), CL_INVALID_COMMAND_QUEUE),
                ("no semaphores", on(queue, 0, &semaphore), CL_INVALID_VALUE),
                (
                    "null semaphore",
                    on(queue, 2, [semaphore, cl_semaphore_khr::NULL].as_ptr()),
                    CL_INVALID_SEMAPHORE_KHR,
                ),
                ("semaphore of another context", on(queue, 1, &foreign), CL_INVALID_CONTEXT),
                ("no list", after(1, null()), CL_INVALID_EVENT_WAIT_LIST),
                ("no count", after(0, &failed), CL_INVALID_EVENT_WAIT_LIST),
                ("null event", after(1, &cl_event::NULL), CL_INVALID_EVENT_WAIT_LIST),
                ("event of another context", after(1, &elsewhere), CL_INVALID_CONTEXT),
                ("failed event", after(1, &failed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
            ];
            assert_statuses(cl, &cases, &[]);
        }
        // None of that has touched the semaphore.
        let (first, buffer, gate) = (cl.queue(0)?, cl.buffer()?, cl.gate(cl.context)?);
        let read = || {
            cl.fill(first, buffer, 7, &[gate]).and(cl.signal(first, &[semaphore], &[]))?;
            cl.read(queue, buffer, &[cl.wait(queue, &[semaphore], &[])?])
        };
        assert_eq!(cl.with_late(|| cl.open(gate), read)?, 7);
        Ok(())
    });
}

#[test]
fn asking_and_counting() {
    on_each_device(|cl| unsafe {
        let (raw, semaphore, mut byte) = (cl.khr.raw(), cl.semaphore()?, 0u8);
        let mut ask = |semaphore, key| {
            let get_info = raw.clGetSemaphoreInfoKHR.unwrap();
            get_info(semaphore, key, 1, (&raw mut byte).cast(), null_mut())
        };
        let cases = [
            ("unknown key", ask(semaphore, 0x7777), CL_INVALID_VALUE),
            ("too little room", ask(semaphore, CL_SEMAPHORE_CONTEXT_KHR), CL_INVALID_VALUE),
            (
                "ask null",
                ask(cl_semaphore_khr::NULL, CL_SEMAPHORE_CONTEXT_KHR),
                CL_INVALID_SEMAPHORE_KHR,
            ),
            (
                "retain null",
                raw.clRetainSemaphoreKHR.unwrap()(cl_semaphore_khr::NULL),
                CL_INVALID_SEMAPHORE_KHR,
            ),
            (
                "release null",
                raw.clReleaseSemaphoreKHR.unwrap()(cl_semaphore_khr::NULL),
                CL_INVALID_SEMAPHORE_KHR,
            ),
        ];
        assert_statuses(cl, &cases, &[]);
        Ok(())
    });
}

#[test]
fn a_semaphore_is_for_one_device() {
    if !is_child() {
        need!(drivers::divisible_devices());
    }
    on_each_device(|cl| unsafe {
        if cl.get_device_info(cl.device, info::DevicePartitionMaxSubDevices)? < 2 {
            println!("SKIPPED on a device without sub-devices");
            return Ok(());
        }
        let parts = cl.create_sub_devices(cl.device, &[CL_DEVICE_PARTITION_EQUALLY, 1, 0])?;
        let parts = Vec::from_iter(
            parts.into_iter().map(|part| cl.owned(part, |cl, part| cl.release_device(part))),
        );
        let [single, context] = [cl.context_of(&parts[..1])?, cl.context_of(&parts[..2])?];
        cl.signal(
            cl.queue_on(single, parts[0], 0)?,
            &[cl.semaphore_of(single, &Properties::binary())?],
            &[],
        )?;
        assert_eq!(create(cl, context, &[TYPE, 1, 0]), CL_INVALID_PROPERTY);
        let of_a_part = [TYPE, 1, DEVICES, parts[0].as_raw() as u64, 0, 0];
        assert_eq!(create(cl, cl.context, &of_a_part), CL_INVALID_DEVICE);
        let semaphore =
            cl.semaphore_of(context, &Properties::binary().device_handle_list_khr(&parts[..1]))?;
        assert_eq!(cl.khr.get_semaphore_info(semaphore, khr::info::DeviceHandleList)?, parts[..1]);
        cl.signal(cl.queue_on(context, parts[0], 0)?, &[semaphore], &[])?;
        let refusal = cl.wait(cl.queue_on(context, parts[1], 0)?, &[semaphore], &[]).unwrap_err();
        assert_eq!(refusal.status(), Some(CL_INVALID_COMMAND_QUEUE));
        Ok(())
    });
}

/// The specification leaves these open.
#[test]
fn a_wait_that_cannot_be_signalled_fails() {
    on_each_device(|cl| unsafe {
        if cl.departs("need not answer so") {
            return Ok(());
        }
        let semaphore =
            cl.khr.create_semaphore_with_properties(cl.context, &Properties::binary())?;
        let gate = cl.gate(cl.context)?;
        cl.signal(cl.queue(0)?, &[semaphore], &[gate])?;
        let waits =
            [cl.wait(cl.queue(0)?, &[semaphore], &[])?, cl.wait(cl.queue(0)?, &[semaphore], &[])?];
        cl.set_user_event_status(gate, -1).and(cl.khr.release_semaphore(semaphore))?;
        for wait in waits {
            let failure = cl.wait_for_events(&[wait]).unwrap_err().status();
            assert_eq!(failure, Some(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
        }
        let refusal = cl.khr.retain_semaphore(semaphore).unwrap_err();
        assert_eq!(refusal.status(), Some(CL_INVALID_SEMAPHORE_KHR));
        Ok(())
    });
}
