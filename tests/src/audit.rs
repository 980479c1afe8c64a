//! Compares a driver's reference counts, before and after each call, with what the model says that the call does.

use clbind::layer::{
    Next,
    description::{Command, Handle, Kind, ParameterId},
};
use clbind_observe::{ObservedCall, Observer, Ownership, answer, memory::word, query_object};
use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
    sync::Mutex,
    thread::{self, ThreadId},
    time::Duration,
};

/// The first few calls of each command are compared, and all replies with handles. Each waits a moment first, so that
/// the driver's threads can drop their references to what has completed.
const CALLS: usize = 12;
const PAUSE: Duration = Duration::from_millis(1);

/// Makes calls on a real driver, and compares its reference counts with each command's stated effects.
pub struct Audit {
    observer: Observer,
    thread: ThreadId,
    pub report: Mutex<Report>,
}

/// What an audit has compared, and where the driver has disagreed with the model.
#[derive(Default)]
pub struct Report {
    /// How many successful calls of each command were compared.
    pub compared: BTreeMap<&'static str, usize>,
    /// Each as `COMMAND.PARAMETER: what happened`.
    pub disagreements: BTreeSet<String>,
    /// The types of handle that calls have taken, from which a reply's are known.
    types: BTreeMap<&'static str, &'static Handle<'static>>,
}

/// An object in a parameter, with the driver's count before the call.
struct Input {
    position: usize,
    ty: &'static Handle<'static>,
    handle: u64,
    count: Option<i64>,
}

thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });

impl Default for Audit {
    fn default() -> Self {
        Self {
            observer: Observer::new(&Next::EMPTY),
            thread: thread::current().id(),
            report: Mutex::default(),
        }
    }
}

unsafe fn count(next: &Next, ty: &Handle<'static>, handle: u64) -> Option<i64> {
    Some(word(&unsafe { query_object(next, ty.count_query?, handle) }?) as i64)
}

fn has_handles_in_reply(command: &Command, words: &[u64]) -> bool {
    let mut answers = command.parameters.iter().filter_map(|parameter| answer(parameter, words));
    answers.any(|answer| matches!(answer.shape.kind, Kind::Counted(_)))
}

impl Audit {
    /// # Safety
    ///
    /// The arguments must be those of `Layer::around`.
    pub unsafe fn call(
        &self,
        next: &Next,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        // A driver may hold a lock during a callback, so those calls only go into the table.
        let is_compared = thread::current().id() == self.thread && DEPTH.get() == 0;
        let is_early = self
            .report
            .lock()
            .unwrap()
            .compared
            .get(command.name)
            .is_none_or(|calls| *calls < CALLS);
        let is_compared = is_compared && (is_early || has_handles_in_reply(command, words));
        let mut inputs = Vec::new();
        let starting = |call: &ObservedCall<'_>| {
            if is_compared {
                thread::sleep(PAUSE);
                inputs = unsafe { self.inputs(next, call) };
            }
        };
        DEPTH.set(DEPTH.get() + 1);
        let (call, returned) = unsafe { self.observer.observe(command, words, starting, pass_on) };
        if is_compared && returned.has_succeeded {
            *self.report.lock().unwrap().compared.entry(command.name).or_default() += 1;
            inputs.iter().for_each(|input| unsafe { self.compare(next, command, input) });
            unsafe { self.compare_outputs(next, &call, returned.result, pass_on) };
        }
        DEPTH.set(DEPTH.get() - 1);
        returned.result
    }

    fn ownership(&self, ty: &Handle<'static>, handle: u64) -> Option<Ownership> {
        Some(self.observer.objects().find((ty.name, handle))?.1)
    }

    fn disagree(&self, command: &Command, position: Option<usize>, what: &str) {
        let parameter = position.map_or("result", |position| command.parameters[position].name);
        self.report
            .lock()
            .unwrap()
            .disagreements
            .insert(format!("{}.{parameter}: {what}", command.name));
    }

    /// The driver is only asked about objects that the program holds, since tests pass stale handles too.
    unsafe fn inputs(&self, next: &Next, call: &ObservedCall<'_>) -> Vec<Input> {
        let arguments = call.command.parameters.iter();
        let mut inputs = Vec::new();
        for (position, ty) in arguments.enumerate().filter_map(|(at, own)| Some((at, own.handle?)))
        {
            self.report.lock().unwrap().types.insert(ty.name, ty);
            for handle in call.handles(position) {
                let count = match self.ownership(ty, handle) {
                    Some(Ownership::Held(_)) => unsafe { count(next, ty, handle) },
                    Some(Ownership::Borrowed) => continue,
                    _ => None,
                };
                inputs.push(Input { position, ty, handle, count });
            }
        }
        inputs
    }

    unsafe fn compare(&self, next: &Next, command: &Command, input: &Input) {
        let (effects, it) = (command.effects, Some(input.position));
        let is_it = |parameter: Option<ParameterId>| parameter.map(|own| own.position) == it;
        let Some(before) = input.count else {
            if is_it(effects.releases) {
                self.disagree(command, it, "the program had no reference to release");
            }
            return;
        };
        let Some(Ownership::Held(held)) = self.ownership(input.ty, input.handle) else { return };
        let Some(after) = (unsafe { count(next, input.ty, input.handle) }) else { return };
        let gained = i64::from(is_it(effects.retains)) - i64::from(is_it(effects.releases));
        // A driver may count its own references too, or keep them apart.
        let may_be_kept =
            effects.keeps.iter().any(|kept| is_it(Some(*kept))) || effects.enqueues.is_some();
        let may_complete =
            effects.enqueues.is_some() || effects.waits_for.is_some() || effects.flushes;
        match after - before - gained {
            _ if after < held.into() => {
                self.disagree(command, it, "the driver has fewer references than the program")
            }
            1.. if !may_be_kept => {
                self.disagree(command, it, "its count is higher than the facts say")
            }
            ..=-1 if !may_complete => {
                self.disagree(command, it, "its count is lower than the facts say")
            }
            _ => {}
        }
    }

    unsafe fn compare_outputs(
        &self,
        next: &Next,
        call: &ObservedCall<'_>,
        result: u64,
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) {
        let (command, mut borrowed) = (call.command, Vec::new());
        for given in command.effects.gives {
            let ty = Handle::named(given.handle).unwrap();
            let output = given.output.map(|it| it.position);
            let handles = output.map_or(vec![result], |position| call.handles(position).collect());
            for handle in handles {
                let object =
                    self.observer.objects().find((ty.name, handle)).map(|found| found.0.clone());
                if let Some((object, parent)) = object.zip(ty.parent)
                    && object.parent.is_some()
                    && object.ancestor(parent).is_none()
                {
                    self.disagree(command, output, "its origin does not lead to its type's parent");
                }
                let Some(count) = (unsafe { count(next, ty, handle) }) else { continue };
                match self.ownership(ty, handle) {
                    // A command that is still running holds its event.
                    Some(Ownership::Held(held))
                        if count == i64::from(held)
                            || count > held.into() && command.effects.enqueues.is_some() => {}
                    Some(Ownership::Borrowed) => borrowed.push((output, ty, handle, count)),
                    _ => self.disagree(
                        command,
                        output,
                        "the new object has other references than the caller's",
                    ),
                }
            }
        }
        for (position, parameter) in command.parameters.iter().enumerate() {
            let answer = answer(parameter, call.words).filter(|answer| !answer.is_owned);
            let Some((Kind::Counted(ty), shape)) =
                answer.map(|answer| (answer.shape.kind, answer.shape))
            else {
                continue;
            };
            let ty = self.report.lock().unwrap().types[ty];
            let handles = call.contents[position].words(shape).filter(|handle| *handle != 0);
            borrowed.extend(handles.filter_map(|handle| {
                Some((Some(position), ty, handle, unsafe { count(next, ty, handle) }?))
            }));
        }
        // A borrowed handle is not known before the call, but such a call can be made again.
        if !borrowed.is_empty() {
            pass_on(call.words);
        }
        for (position, ty, handle, before) in borrowed {
            if unsafe { count(next, ty, handle) } != Some(before) {
                self.disagree(command, position, "a borrowed object's count has changed");
            }
        }
    }
}
