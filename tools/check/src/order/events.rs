//! Checks the calls on events, and records what the host learns from them about the progress of commands.

use super::{
    flushes, host,
    progress::{on_completion, on_opening},
    races,
};
use crate::{
    checked_call::CheckedCall,
    every_command::{failures, handles},
    state::{
        attachments::Attachment,
        clock::{Clock, Gate},
        events::EventState,
        handle_types::{EVENT, QUEUE},
    },
};
use clbind::sys::*;
use clbind_observe::{Object, memory::word};
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

const USER_EVENT: &str = "clCreateUserEvent";

fn gate(event: &Object) -> Option<&Arc<Gate>> {
    EventState::attached_to(event)?.gate.as_ref()
}

pub fn before(checked: &CheckedCall<'_>) {
    let Some(event) = checked.object(0).filter(|object| object.key.0 == EVENT) else { return };
    match checked.call.command.name {
        "clSetUserEventStatus" => {
            let status = checked.call.words[1] as i32;
            match gate(event) {
                None if EventState::attached_to(event).is_none() => {}
                None => {
                    let message = format!("{event} comes from {}", event.creator);
                    checked.fail(NOT_A_USER_EVENT, CL_INVALID_EVENT, message);
                }
                Some(_) if status > CL_COMPLETE => {
                    let message = format!("{event} is set to {}", checked.shown(1));
                    checked.fail(BAD_EVENT_STATUS, CL_INVALID_VALUE, message);
                }
                // It opens before the call, in which the driver may already call back.
                Some(gate) if gate.opened_after.set(Clock::default()).is_err() => {
                    let message = format!("{event} has been set before");
                    checked.fail(STATUS_SET_TWICE, CL_INVALID_OPERATION, message);
                }
                Some(_) if status < 0 => {
                    checked.checker.has_failed_an_event.store(true, Relaxed);
                    races::forget_deferred(checked);
                    host::forget_held_transfers(checked);
                }
                Some(_) => on_opening(checked),
            }
        }
        "clGetEventProfilingInfo" => {
            let lacks_profiling = |queue: &&Arc<Object>| {
                handles::is_usable(checked, queue)
                    && checked.checker.driver.queue(queue.key.1, CL_QUEUE_PROPERTIES).number()
                        & CL_QUEUE_PROFILING_ENABLE
                        == 0
            };
            let queue = event.parent.as_ref().filter(|parent| parent.key.0 == QUEUE);
            let cause = match queue.filter(lacks_profiling) {
                Some(queue) => format!("{queue} was made without CL_QUEUE_PROFILING_ENABLE"),
                None if event.creator == USER_EVENT => "it is a user event".to_owned(),
                None => return,
            };
            let message = format!("{event} has no times, because {cause}");
            checked.fail(NOT_PROFILED, CL_PROFILING_INFO_NOT_AVAILABLE, message);
        }
        _ => {}
    }
}

pub fn after(checked: &CheckedCall<'_>) {
    if checked.call.command.name == USER_EVENT {
        for event in checked.created() {
            let name = format!("{event}, a user event that is not set");
            let gate = Gate::new(name, checked.place().clone());
            let mut clock = Clock::default();
            clock.add_gate(&gate);
            EventState::get_or_attach(&event, || EventState {
                gate: Some(gate),
                ..EventState::of_command(clock)
            });
        }
    }
    let Some(object) = checked.object(0).filter(|object| object.key.0 == EVENT) else { return };
    let Some(event) = EventState::attached_to(object) else { return };
    let status = match checked.call.command.name {
        "clGetEventInfo"
            if checked.call.words[1] == u64::from(CL_EVENT_COMMAND_EXECUTION_STATUS) =>
        {
            checked.bytes(3).map(|status| word(status) as i32)
        }
        "clGetEventProfilingInfo" => Some(CL_COMPLETE),
        _ => None,
    };
    if status.is_some_and(|status| status > CL_RUNNING) {
        flushes::check_poll(checked, object, event);
    }
    // A command that runs shows that all before it has ended. We take it for ended too, which can only hide a race.
    let Some(status) = status.filter(|status| *status <= CL_RUNNING) else { return };
    on_completion(checked, event.clock.clone());
    if status < 0 && !event.is_user_event() {
        checked.report(failures::failed_command(checked.checker, object, status));
    } else if status == CL_COMPLETE {
        checked.checker.unfinished().remove_ended();
    }
}

/// Notes the last release of `object`. If it is a user event, nothing can set it any more.
pub fn abandon(object: &Object) {
    gate(object).into_iter().for_each(|gate| gate.is_abandoned.store(true, Relaxed));
}
