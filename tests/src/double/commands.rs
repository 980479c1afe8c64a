//! How the double's commands wait, run and end.

use super::{
    Failures,
    state::{self, Action, Event, Id, Kind, State, quirks},
};
use clbind::sys::*;

impl State {
    pub fn add_event(&mut self, owner: Id, command_type: cl_command_type) -> Id {
        let (queue, status) = match command_type {
            CL_COMMAND_USER => (0, CL_SUBMITTED),
            _ => (owner, CL_QUEUED),
        };
        let platform = self.own(owner).platform;
        let context = if queue == 0 { owner } else { self.own(owner).context };
        let event = Event {
            status,
            command_type,
            queue,
            after: Vec::new(),
            work: None,
            callbacks: Vec::new(),
        };
        self.add(platform, context, Kind::Event(event))
    }

    /// Returns the command's event, to which the program has a reference.
    pub fn enqueue(
        &mut self,
        queue: Id,
        command_type: cl_command_type,
        after: Vec<Id>,
        work: Action,
    ) -> Result<Id, cl_int> {
        self.get(queue, CL_INVALID_COMMAND_QUEUE)?;
        after.iter().try_for_each(|id| self.get(*id, CL_INVALID_EVENT_WAIT_LIST).map(drop))?;
        let id = self.add_event(queue, command_type);
        after.iter().chain([&id, &queue]).for_each(|held| self.own(*held).holds += 1);
        (self.event(id).after, self.event(id).work) = (after, Some(work));
        self.queue(queue).pending.push(id);
        Ok(id)
    }

    pub fn flush(&mut self, queue: Id) {
        for id in self.queue(queue).pending.clone() {
            self.event(id).status = CL_SUBMITTED;
        }
        self.advance();
    }

    /// Runs or cancels each command that has nothing more to wait for.
    pub fn advance(&mut self) {
        while let Some((id, status)) =
            self.queues().into_iter().find_map(|queue| self.next_to_end(queue))
        {
            let event = self.event(id);
            let (queue, after) = (event.queue, std::mem::take(&mut event.after));
            if let Some(work) = event.work.take()
                && status == CL_COMPLETE
            {
                work();
            }
            self.queue(queue).pending.retain(|other| *other != id);
            self.end(id, status);
            after.into_iter().chain([id, queue]).for_each(|held| self.unhold(held));
        }
    }

    fn next_to_end(&mut self, queue: Id) -> Option<(Id, cl_int)> {
        let queue = self.queue(queue);
        let candidates =
            queue.pending.iter().copied().take(if queue.is_in_order { 1 } else { usize::MAX });
        Vec::from_iter(candidates).into_iter().find_map(|id| {
            let after =
                Some(self.event(id)).filter(|event| event.status == CL_SUBMITTED)?.after.clone();
            let statuses = Vec::from_iter(after.into_iter().map(|other| self.event(other).status));
            let worst = statuses.iter().copied().min().unwrap_or(CL_COMPLETE);
            (worst < 0 || statuses.iter().all(|status| *status == CL_COMPLETE))
                .then_some((id, worst))
        })
    }

    /// The newest callback comes first.
    pub fn end(&mut self, id: Id, status: cl_int) {
        let quirks = quirks(self.own(id).platform);
        self.event(id).status = status;
        let mut actions: Vec<Action> = Vec::new();
        for (trigger, callback) in std::mem::take(&mut self.event(id).callbacks).into_iter().rev() {
            let given = match quirks.failures {
                _ if status == CL_COMPLETE => trigger,
                Failures::AsSpecified | Failures::OnlyByCallback => status,
                Failures::OnlyByQuery if trigger == CL_COMPLETE => CL_COMPLETE,
                Failures::OnlyByQuery | Failures::WithoutCallback => continue,
            };
            actions.push(Box::new(move || callback(given)));
        }
        self.own(id).holds += 1;
        let in_turn = move || {
            actions.into_iter().for_each(|action| action());
            state::unhold(id);
        };
        self.due.push((quirks.callbacks, Box::new(in_turn)));
    }
}
