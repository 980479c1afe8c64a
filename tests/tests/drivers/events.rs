//! Events, markers and barriers.

use crate::rig::*;

pub unsafe fn user_events(cl: &Rig) -> Outcome {
    unsafe extern "system" fn completed(_: cl_event, status: i32, user_data: *mut c_void) {
        if status == CL_COMPLETE {
            unsafe { CallCounter::count((), user_data) }
        }
    }
    unsafe {
        let (gate, calls) = (cl.create_user_event(cl.context)?, CallCounter::new());
        let (mut barrier, mut marker) = (cl_event::NULL, cl_event::NULL);
        counts_references!(
            cl.get_event_info(gate, info::EventReferenceCount),
            cl.retain_event(gate),
            cl.release_event(gate)
        );
        cl.enqueue_barrier_with_wait_list(cl.queue, &[gate], Some(&mut barrier))?;
        cl.enqueue_marker_with_wait_list(cl.queue, &[], Some(&mut marker))?;
        cl.set_event_callback(marker, CL_COMPLETE, completed, calls.user_data())?;
        cl.flush(cl.queue)?;
        assert_eq!(cl.get_event_info(barrier, info::EventCommandQueue)?, cl.queue);
        assert!(cl.get_event_info(marker, info::EventCommandExecutionStatus)? > CL_COMPLETE);
        assert_eq!(calls.so_far(), 0);
        cl.set_user_event_status(gate, CL_COMPLETE)?;
        cl.wait_for_events(&[barrier, marker])?;
        calls.await_one();
        [gate, barrier, marker].into_iter().try_for_each(|event| cl.release_event(event))?;
    }
    Ok(())
}
