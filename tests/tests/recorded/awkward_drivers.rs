//! Closures on each platform of the double. valgrind sees to their memory.

use crate::fixtures::*;
use clbind::core_api::Functions;
use clbind_tests::{
    double::{self, Callbacks, Failures, Quirks},
    probe::probe,
};
use std::sync::mpsc;

/// A context and a queue on one platform of the double.
struct Rig {
    cl: Functions,
    quirks: &'static Quirks,
    device: cl_device_id,
    context: cl_context,
    queue: cl_command_queue,
}

fn on_each_platform(scenario: fn(&Rig) -> clbind::Result<()>) {
    let cl = Functions::new(&double::library_of(double::table()));
    for (platform, quirks) in cl.get_platform_ids().unwrap().into_iter().zip(&double::PLATFORMS) {
        println!("{}", quirks.name);
        let run = || unsafe {
            let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL)?[0];
            let context = cl.create_context(&[], &[device], None, null_mut())?;
            let queue = cl.create_command_queue(context, device, 0)?;
            scenario(&Rig { cl: cl.clone(), quirks, device, context, queue })?;
            cl.release_command_queue(queue).and(cl.release_context(context))
        };
        run().unwrap();
        double::settle();
        assert_eq!(double::faults(), [""; 0]);
    }
}

impl Rig {
    /// Enqueues a command behind a user event, and gives that `status`.
    fn behind_gate(
        &self,
        status: cl_int,
        enqueue: impl FnOnce(&[cl_event]) -> clbind::Result<()>,
    ) -> clbind::Result<()> {
        let gate = unsafe { self.cl.create_user_event(self.context) }?;
        enqueue(&[gate])?;
        unsafe {
            self.cl.flush(self.queue).and(self.cl.set_user_event_status(gate, status))?;
            double::settle();
            self.cl.release_event(gate)
        }
    }

    /// The statuses that it calls back for.
    fn statuses(&self) -> &'static [cl_int] {
        if self.quirks.failures == Failures::WithoutCallback {
            &[CL_COMPLETE]
        } else {
            &[CL_COMPLETE, -5]
        }
    }
}

#[test]
fn an_events_closure_gets_the_real_status_after_the_event_is_released() {
    on_each_platform(|rig @ Rig { cl, queue, .. }| unsafe {
        for &status in rig.statuses() {
            let (sender, receiver) = mpsc::channel();
            rig.behind_gate(status, |gate| {
                let mut marker = cl_event::NULL;
                cl.enqueue_marker_with_wait_list(*queue, gate, Some(&mut marker))?;
                cl.set_event_callback_closure(marker, CL_COMPLETE, move |_, given| {
                    sender.send(given).unwrap()
                })?;
                cl.release_event(marker)
            })?;
            assert_eq!(Vec::from_iter(receiver), [status]);
        }
        Ok(())
    });
}

#[test]
fn a_commands_closure_runs_or_is_dropped() {
    on_each_platform(|rig @ Rig { cl, queue, .. }| unsafe {
        for &status in rig.statuses() {
            let (owned, counts) = probe();
            rig.behind_gate(status, |gate| {
                cl.enqueue_native_kernel_closure(*queue, move |_| owned.call(), &[], gate, None)
            })?;
            assert_eq!(counts.now(), [usize::from(status == CL_COMPLETE), 1]);
        }
        Ok(())
    });
}

#[test]
fn a_free_function_may_come_last_and_get_the_array_that_was_passed() {
    on_each_platform(|rig @ Rig { cl, queue, .. }| unsafe {
        for &status in rig.statuses() {
            let (sender, receiver) = mpsc::channel();
            rig.behind_gate(status, |gate| {
                let mut pointers = vec![POINTER; 2];
                let free =
                    move |_, given: &[*mut c_void]| sender.send(given == [POINTER; 2]).unwrap();
                cl.enqueue_svm_free_closure(*queue, &pointers, free, gate, None)?;
                pointers.fill(null_mut());
                Ok(())
            })?;
            assert_eq!(
                Vec::from_iter(receiver),
                Vec::from_iter((status == CL_COMPLETE).then_some(true))
            );
        }
        Ok(())
    });
}

#[test]
fn a_build_calls_back_whatever_it_returns() {
    on_each_platform(|Rig { cl, device, quirks, .. }| unsafe {
        for status in [c"0", c"-11", c"-43"] {
            let ((owned, counts), program) = (probe(), cl_program::from_raw(device.as_raw()));
            let outcome =
                cl.build_program_closure(program, &[], Some(status), move |_| owned.call());
            assert_eq!(outcome.is_ok(), status == c"0");
            let [calls, drops] = if outcome.is_ok() { counts.when_dropped() } else { counts.now() };
            let may_be_late = outcome.is_err() && quirks.callbacks == Callbacks::FromAnotherThread;
            assert!([calls, drops] == [1, 1] || (may_be_late && counts.when_dropped()[1] == 1));
        }
        Ok(())
    });
}

#[test]
fn a_context_may_report_although_it_was_refused() {
    on_each_platform(|Rig { cl, device, .. }| unsafe {
        let [(first, of_refused), (second, of_created), (third, of_buffer)] =
            [(); 3].map(|()| probe());
        cl.create_context_closure(&[1, 1, 0], &[*device], move |_, _| first.call()).unwrap_err();
        double::settle();
        assert_eq!(of_refused.now()[1], 1);

        let context = cl.create_context_closure(&[], &[*device], move |_, _| second.call())?;
        let buffer = cl.create_buffer(context, 0, 1)?;
        cl.set_mem_object_destructor_callback_closure(buffer, move |_| third.call())?;
        double::report(context);
        double::settle();
        cl.release_mem_object(buffer).and(cl.release_context(context))?;
        assert_eq!([of_created.when_dropped(), of_buffer.when_dropped()], [[1, 1]; 2]);
        Ok(())
    });
}
