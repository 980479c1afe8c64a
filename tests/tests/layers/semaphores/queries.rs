//! The lists, the queries and the reference counts.

use super::rig::*;
use std::sync::mpsc;

#[test]
fn both_lists_have_it_once() {
    on_each_device(|cl| unsafe {
        let lists = [
            (
                cl.get_device_info(cl.device, info::DeviceExtensions)?,
                cl.get_device_info(cl.device, info::DeviceExtensionsWithVersion)?,
            ),
            (
                cl.get_platform_info(cl.platform, info::PlatformExtensions)?,
                cl.get_platform_info(cl.platform, info::PlatformExtensionsWithVersion)?,
            ),
        ];
        for (names, entries) in lists {
            assert_eq!(names.split(' ').filter(|name| *name == "cl_khr_semaphore").count(), 1);
            let own = entries.iter().filter(|entry| entry.name() == "cl_khr_semaphore");
            assert_eq!(Vec::from_iter(own.map(|entry| entry.version)), [1 << 22]);
        }
        if !cl.departs("does not know the keys of the types") {
            assert_eq!(cl.get_platform_info(cl.platform, khr::info::PlatformSemaphoreTypes)?, [1]);
            assert_eq!(cl.get_device_info(cl.device, khr::info::DeviceSemaphoreTypes)?, [1]);
        }
        Ok(())
    });
}

#[test]
fn a_semaphore_tells_what_it_was_made_with() {
    on_each_device(|cl| unsafe {
        for properties in [
            Properties::binary(),
            Properties::new().device_handle_list_khr(&[cl.device]).type_khr(1),
        ] {
            let semaphore = cl.semaphore_of(cl.context, &properties)?;
            assert_eq!(cl.khr.get_semaphore_info(semaphore, khr::info::Context)?, cl.context);
            assert_eq!(cl.khr.get_semaphore_info(semaphore, khr::info::Type)?, 1);
            assert_eq!(
                cl.khr.get_semaphore_info(semaphore, khr::info::Properties)?,
                properties.as_words()
            );
            assert_eq!(
                cl.khr.get_semaphore_info(semaphore, khr::info::DeviceHandleList)?,
                [cl.device]
            );
            let references = || cl.khr.get_semaphore_info(semaphore, khr::info::ReferenceCount);
            assert_eq!(references()?, 1);
            cl.khr.retain_semaphore(semaphore)?;
            assert_eq!(references()?, 2);
            assert_eq!((cl.khr.release_semaphore(semaphore)?, references()?), ((), 1));
        }
        Ok(())
    });
}

#[test]
fn the_payload_is_one_from_a_signal_to_its_wait() {
    on_each_device(|cl| unsafe {
        let (queue, semaphore) = (cl.queue(0)?, cl.semaphore()?);
        let payload = || cl.khr.get_semaphore_info(semaphore, khr::info::Payload);
        assert_eq!(payload()?, 0);
        if cl.departs("always gives a payload of 0") {
            return Ok(());
        }
        let [early, late] = [cl.gate(cl.context)?, cl.gate(cl.context)?];
        let signal = cl.signal(queue, &[semaphore], &[early])?;
        assert_eq!(payload()?, 0);
        cl.open(early)?;
        cl.wait_for_events(&[signal])?;
        assert_eq!(payload()?, 1);
        let wait = cl.wait(queue, &[semaphore], &[late])?;
        assert_eq!(payload()?, 1);
        cl.open(late)?;
        // On rusticl 22.3, `finish` does not wait for what has been flushed.
        cl.wait_for_events(&[wait])?;
        assert_eq!(payload()?, 0);
        Ok(())
    });
}

#[test]
fn events_have_the_types_of_their_commands() {
    on_each_device(|cl| unsafe {
        let (queue, semaphore, gate) = (cl.queue(0)?, cl.semaphore()?, cl.gate(cl.context)?);
        let signal = cl.signal(queue, &[semaphore], &[])?;
        cl.retain_event(signal).and(cl.release_event(signal))?;
        assert_eq!(cl.get_event_info(signal, info::EventCommandType)?, 0x2043);
        assert_eq!(cl.get_event_info(signal, info::EventCommandQueue)?, queue);
        let mut wait = cl_event::NULL;
        let table = (*cl).clone();
        let (sender, receiver) = mpsc::channel();
        cl.with_late(
            || cl.open(gate),
            || {
                cl.khr.enqueue_wait_semaphores(
                    queue,
                    &[semaphore],
                    None,
                    &[gate],
                    Some(&mut wait),
                )?;
                let ask = move |event, _| {
                    sender.send(table.get_event_info(event, info::EventCommandType)).unwrap()
                };
                cl.set_event_callback_closure(wait, CL_COMPLETE, ask).and(cl.release_event(wait))
            },
        )?;
        cl.finish(queue)?;
        assert_eq!(receiver.recv().unwrap()?, 0x2042);
        // The driver uses the addresses of released events again.
        for _ in 0..20 {
            let (mut ours, mut marker) = (cl_event::NULL, cl_event::NULL);
            let other =
                cl.khr.create_semaphore_with_properties(cl.context, &Properties::binary())?;
            cl.khr.enqueue_signal_semaphores(queue, &[other], None, &[], Some(&mut ours))?;
            cl.finish(queue).and(cl.release_event(ours)).and(cl.khr.release_semaphore(other))?;
            cl.enqueue_marker_with_wait_list(queue, &[], Some(&mut marker))?;
            assert_eq!(cl.get_event_info(marker, info::EventCommandType)?, CL_COMMAND_MARKER);
            cl.release_event(marker)?;
        }
        Ok(())
    });
}

/// PoCL never calls this callback, and at once gives the event's handle to another.
#[test]
fn a_cancelled_waits_type_ends_with_its_event() {
    extern "system" fn ignore(_: cl_event, _: cl_int, _: *mut std::ffi::c_void) {}
    on_each_device(|cl| unsafe {
        if cl.departs("need not cancel a wait") {
            return Ok(());
        }
        for _ in 0..10 {
            let (queue, mut wait) = (cl.queue(0)?, cl_event::NULL);
            let semaphore =
                cl.khr.create_semaphore_with_properties(cl.context, &Properties::binary())?;
            cl.khr.enqueue_wait_semaphores(queue, &[semaphore], None, &[], Some(&mut wait))?;
            cl.set_event_callback(wait, CL_RUNNING, ignore, null_mut())?;
            cl.flush(queue).and(cl.khr.release_semaphore(semaphore))?;
            cl.wait_for_events(&[wait]).unwrap_err();
            cl.release_event(wait)?;
            for _ in 0..4 {
                let event = cl.gate(cl.context)?;
                assert_eq!(cl.get_event_info(event, info::EventCommandType)?, CL_COMMAND_USER);
                cl.open(event)?;
            }
        }
        Ok(())
    });
}
