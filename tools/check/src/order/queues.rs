//! Works out which commands come before a call's command, from its queue and its wait list.

use crate::{
    checked_call::CheckedCall,
    state::{
        attachments::Attachment,
        clock::{Clock, CommandId},
        events::EventState,
        handle_types::{EVENT, QUEUE},
        queues::QueueState,
    },
};
use clbind_observe::Object;
use std::sync::Arc;

/// The call's queue, and all that comes before its command or its return.
pub fn earlier<'a>(checked: &'a CheckedCall<'_>) -> (Option<&'a Arc<Object>>, Clock) {
    let (effects, mut clock) = (checked.call.command.effects, Clock::default());
    let awaited =
        effects.waits_for.into_iter().flat_map(|position| checked.objects_at(position.position));
    awaited
        .filter_map(|event| EventState::attached_to(event))
        .for_each(|event| clock.merge(&event.clock));
    // A command buffer runs on the queue that it was made for, unless it is given another.
    let queue = checked.first(QUEUE).or_else(|| {
        checked.objects.iter().find(|(_, object)| object.key.0 != EVENT)?.1.ancestor(QUEUE)
    });
    if let Some(queue) = queue {
        let has_list =
            effects.waits_for.is_some_and(|position| checked.call.words[position.position] != 0);
        let waits_for_all = effects.enqueues.is_none() || (effects.fence.is_some() && !has_list);
        QueueState::of(checked.checker, queue).add_earlier(&mut clock, waits_for_all);
    }
    (queue, clock)
}

/// Whether the call's command is known to come after `command_id`.
pub fn comes_after(checked: &CheckedCall<'_>, command_id: &CommandId) -> bool {
    earlier(checked).1.comes_after(command_id)
}

/// Sets up the state of a new queue at once, since that may turn `may_race` on.
pub fn after_creation(checked: &CheckedCall<'_>) {
    if checked.gives(QUEUE) {
        checked.created().iter().for_each(|queue| _ = QueueState::of(checked.checker, queue));
    }
}
