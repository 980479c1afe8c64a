//! Events: what they stand for, and what the host learns from them.

use super::{
    clock::{Clock, Gate},
    learn,
};
use crate::{
    every_command::handles,
    notes::{EVENT, Note, QUEUE},
    visit::Visit,
};
use clbind::sys::*;
use clbind_observe::{Object, memory::word};
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

const USER_EVENT: &str = "clCreateUserEvent";

pub struct Event {
    pub clock: Clock,
    /// That of a user event.
    gate: Option<Arc<Gate>>,
}

impl Note for Event {}

impl Event {
    pub fn of_command(clock: Clock) -> Self {
        Self { clock, gate: None }
    }
}

fn gate(event: &Object) -> Option<&Arc<Gate>> {
    Event::if_on(event)?.gate.as_ref()
}

pub fn before(visit: &Visit<'_>) {
    let Some(event) = visit.object(0).filter(|object| object.key.0 == EVENT) else { return };
    match visit.call.command.name {
        "clSetUserEventStatus" => {
            let status = visit.call.words[1] as i32;
            match gate(event) {
                None if Event::if_on(event).is_none() => {}
                None => visit.fail(
                    NOT_A_USER_EVENT,
                    CL_INVALID_EVENT,
                    format!("{event} comes from {}", event.creator),
                ),
                Some(_) if status > CL_COMPLETE => visit.fail(
                    BAD_EVENT_STATUS,
                    CL_INVALID_VALUE,
                    format!("{event} is set to {}", visit.shown(1)),
                ),
                // It opens before the call, in which the driver may already call back.
                Some(gate) if gate.opened_after.set(Clock::default()).is_err() => {
                    visit.fail(
                        STATUS_SET_TWICE,
                        CL_INVALID_OPERATION,
                        format!("{event} has been set before"),
                    );
                }
                Some(_) => {}
            }
        }
        "clGetEventProfilingInfo" => {
            let is_blind = |queue: &&Arc<Object>| {
                handles::is_usable(visit, queue)
                    && visit.check.driver.queue(queue.key.1, CL_QUEUE_PROPERTIES).number()
                        & CL_QUEUE_PROFILING_ENABLE
                        == 0
            };
            let cause =
                match event.parent.as_ref().filter(|parent| parent.key.0 == QUEUE).filter(is_blind)
                {
                    Some(queue) => format!("{queue} was made without CL_QUEUE_PROFILING_ENABLE"),
                    None if event.creator == USER_EVENT => "it is a user event".to_owned(),
                    None => return,
                };
            visit.fail(
                NOT_PROFILED,
                CL_PROFILING_INFO_NOT_AVAILABLE,
                format!("{event} has no times, because {cause}"),
            );
        }
        // We do not see the callback, in which the host learns of the end and may enqueue more.
        "clSetEventCallback" => {
            visit.check.threads.has_callbacks.store(true, Relaxed);
            Event::if_on(event).into_iter().for_each(|own| learn(visit, own.clock.clone()));
        }
        _ => {}
    }
}

pub fn after(visit: &Visit<'_>) {
    if visit.call.command.name == USER_EVENT {
        for event in visit.created() {
            let (gate, mut clock) = (
                Gate::new(format!("{event}, a user event that is not set"), visit.place().clone()),
                Clock::default(),
            );
            clock.add_gate(&gate);
            Event::on(&event, || Event { clock, gate: Some(gate) });
        }
    }
    let Some(event) = visit.object(0).and_then(|event| Event::if_on(event)) else { return };
    let has_ended = match visit.call.command.name {
        "clGetEventInfo" => {
            visit.call.words[1] == u64::from(CL_EVENT_COMMAND_EXECUTION_STATUS)
                && visit.bytes(3).is_some_and(|status| word(status) as i32 <= CL_COMPLETE)
        }
        "clGetEventProfilingInfo" => true,
        _ => false,
    };
    if has_ended {
        learn(visit, event.clock.clone());
    }
}

pub fn abandon(object: &Object) {
    gate(object).into_iter().for_each(|gate| gate.is_abandoned.store(true, Relaxed));
}
