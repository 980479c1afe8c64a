//! Objects find the tables of extensions by themselves.

use crate::rig::{
    Rig, assert_fails_with, assert_refused, on_each_device, on_those_with, with_semaphores,
};
use clbind::owned::*;
use clbind_testkit::need;
use std::cell::Cell;

fn binary(rig: &Rig) -> Result<Semaphore> {
    let properties = SemaphoreProperties::binary().device_handle_list_khr(&[&rig.device]);
    Semaphore::create_with_properties(&rig.context, &properties)
}

#[test]
fn what_a_driver_lacks_is_an_error() {
    need!(on_each_device(|rig| {
        let accelerator = Accelerator::create(&rig.context, AcceleratorTypeIntel::from_raw(0), &0);
        assert_fails_with(accelerator, &["does not list cl_intel_accelerator"]);
        // ocl-icd has an address for this on any platform, and calling it can crash.
        if !rig.device.capabilities().has("cl_ext_device_fission") {
            let equally = PartitionExtProperties::new().equally_ext(1);
            let error = rig.device.create_sub_devices_ext(&equally).unwrap_err();
            assert!(matches!(error, Error::Call(clbind::Error::Unsupported { .. })), "{error}");
        }
    }));
}

#[test]
fn a_queue_is_made_by_the_khr_extension() {
    need!(on_those_with("cl_khr_create_command_queue", |rig| {
        let profiling = CommandQueueProperties::PROFILING_ENABLE;
        let properties = QueueProperties::new().properties(profiling);
        let queue =
            Queue::create_with_properties_khr(&rig.context, &rig.device, &properties).unwrap();
        assert_eq!(queue.info(info::QueueProperties).unwrap(), profiling);
    }));
}

#[test]
fn intels_buffer_is_made_on_pocl_which_does_not_list_it() {
    let made = Cell::new(0);
    need!(on_each_device(|rig| {
        let properties = MemIntelProperties::new();
        let buffer = Buffer::create_with_properties_intel_from_slice(
            &rig.context,
            &properties,
            MemFlags::READ_ONLY,
            &[4, 2],
        );
        if rig.is_on("Portable Computing Language") {
            assert_eq!(rig.read(&buffer.unwrap()), [4, 2]);
            made.set(made.get() + 1);
        } else if !rig.device.capabilities().has("cl_intel_create_buffer_with_properties") {
            assert_fails_with(buffer, &["does not list"]);
        }
    }));
    need!((made.get() > 0).then_some(()).ok_or_else(|| "there is no PoCL".to_owned()));
}

#[test]
fn signals_and_waits_alternate() {
    need!(with_semaphores(|rig| {
        let [first, second] = [(); 2].map(|()| binary(&rig).unwrap());
        let consumer = rig.second_queue();
        let signal = |semaphores: &[&Semaphore]| {
            rig.queue.enqueue_signal_semaphores_khr(semaphores, None, &[])
        };
        let wait =
            |semaphores: &[&Semaphore]| consumer.enqueue_wait_semaphores_khr(semaphores, None, &[]);
        assert_eq!(first.info(info::SemaphoreTypeKhr).unwrap(), SemaphoreTypeKhr::BINARY_KHR);
        assert_eq!(first.info(info::SemaphoreContextKhr).unwrap(), rig.context);
        assert_refused(wait(&[&first]), Reason::NotSignalled);
        assert_refused(signal(&[&first, &first.clone()]), Reason::Signalled);
        // A call that is refused, by us or by the wrapper, takes no turn.
        rig.queue.enqueue_signal_semaphores_khr(&[&first], Some(&[1, 2]), &[]).unwrap_err();
        for _ in 0..3 {
            signal(&[&first]).unwrap();
            assert_refused(signal(&[&second, &first]), Reason::Signalled);
            assert_refused(wait(&[&first, &second]), Reason::NotSignalled);
            signal(&[&second]).unwrap();
            rig.queue.flush().unwrap();
            wait(&[&first, &second]).unwrap().wait().unwrap();
        }
        assert_refused(signal(&[&binary(&Rig::new(&rig.device)).unwrap()]), Reason::OtherContext);
    }));
}

/// NVIDIA's driver would not return from the call.
#[test]
fn a_signal_behind_a_user_event_is_enqueued_or_refused() {
    need!(with_semaphores(|rig| {
        let (semaphore, gate) = (binary(&rig).unwrap(), rig.user_event());
        let signal = || rig.queue.enqueue_signal_semaphores_khr(&[&semaphore], None, &[]);
        rig.queue.enqueue_marker_with_wait_list(&[&gate]).unwrap();
        let early = signal();
        gate.complete().unwrap();
        if rig.is_on("NVIDIA") {
            assert_refused(early, Reason::HeldUp);
            signal().unwrap();
        } else {
            early.unwrap();
        }
        let waited = rig.second_queue().enqueue_wait_semaphores_khr(&[&semaphore], None, &[]);
        waited.unwrap().wait().unwrap();
    }));
}

/// Each wait is on a queue of its own, and the first is behind other work.
#[test]
fn a_semaphore_may_be_used_again_before_its_last_wait_has_run() {
    need!(with_semaphores(|rig| {
        let (semaphore, large) = (binary(&rig).unwrap(), rig.buffer(&vec![0u8; 64 << 20]));
        let queues = [(); 3].map(|()| rig.second_queue());
        queues[0].enqueue_fill_buffer(&large, &1, 0, large.len(), &[]).unwrap();
        let waits = queues.each_ref().map(|queue| {
            rig.queue.enqueue_signal_semaphores_khr(&[&semaphore], None, &[]).unwrap();
            queue.enqueue_wait_semaphores_khr(&[&semaphore], None, &[]).unwrap()
        });
        Event::wait_for_events(&waits.each_ref()).unwrap();
    }));
}

#[test]
fn a_command_buffer_keeps_what_it_has_recorded() {
    need!(on_those_with("cl_khr_command_buffer", |rig| {
        let (plain, result) = (CommandProperties::new(), rig.buffer(&[0u32; 3]));
        let mut commands =
            CommandBuffer::create(&[&rig.second_queue()], &CommandBufferProperties::new()).unwrap();
        let working = rig.buffer(&[1u32; 3]);
        let mut kernel = rig.kernel("kernel void inc(global uint *v) { v[get_global_id(0)]++; }");
        kernel.set_arg(0, &working).unwrap();
        let filled =
            commands.command_fill_buffer(None, &plain, &working, &5, 2, 1, &[], None).unwrap();
        let ran = unsafe {
            commands.command_nd_range_kernel(
                None,
                &plain,
                &kernel,
                None,
                &[3],
                None,
                &[filled],
                None,
            )
        };
        commands
            .command_copy_buffer(None, &plain, &working, &result, 1, 0, 2, &[ran.unwrap()], None)
            .unwrap();
        let beyond =
            commands.command_copy_buffer(None, &plain, &working, &result, 2, 0, 2, &[], None);
        assert_refused(beyond, Reason::OutOfRange);
        commands.finalize().unwrap();
        drop((working, kernel));

        let guard = rig.queue.map_mut(&result, ..).unwrap();
        assert_refused(unsafe { commands.enqueue(&[], &[]) }, Reason::Mapped);
        guard.unmap().unwrap();
        let event = unsafe { commands.enqueue(&[], &[]) }.unwrap();
        event.wait().unwrap();
        assert_eq!(rig.read(&result), [2, 6, 0]);
        let queues = commands.info(info::CommandBufferQueuesKhr).unwrap();
        assert_eq!(event.info(info::EventCommandQueue).unwrap().as_ref(), queues.first());
    }));
}
