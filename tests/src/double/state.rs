//! The double's objects, and how it calls back.

use super::{Callbacks, PLATFORMS, Quirks};
use clbind::sys::*;
use std::{
    cell::Cell,
    collections::BTreeMap,
    ffi::{CStr, c_char, c_void},
    ptr,
    sync::{
        Arc, Condvar, Mutex, MutexGuard,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

/// A platform and its one device have its position in `PLATFORMS`, plus one. Other objects follow.
pub type Id = usize;
/// Work that the double runs later, such as a callback or an enqueued command.
pub type Action = Box<dyn FnOnce() + Send>;
/// The error callback of a context.
pub type Report = unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void);

/// All objects of the double, and the callbacks that are due.
pub struct State {
    objects: BTreeMap<Id, Object>,
    /// What is to be called back once the state is unlocked.
    pub due: Vec<(Callbacks, Action)>,
    faults: Vec<String>,
}

/// One object of the double, with its reference counts.
pub struct Object {
    pub kind: Kind,
    pub platform: Id,
    pub context: Id,
    /// The program's references.
    pub references: u32,
    /// The double's own, which keep the number from being used again.
    pub holds: u32,
    pub destructors: Vec<Action>,
}

/// The type of an object, with the state that only that type has.
pub enum Kind {
    Context(Option<(Report, usize)>),
    Queue(Queue),
    Buffer(Arc<Mutex<Vec<u8>>>),
    Event(Event),
}

/// The state of a command queue.
pub struct Queue {
    pub is_in_order: bool,
    /// The events of the commands that have not ended.
    pub pending: Vec<Id>,
}

/// The state of an event, and the work of its command.
pub struct Event {
    pub status: cl_int,
    pub command_type: cl_command_type,
    /// Zero for a user event.
    pub queue: Id,
    pub after: Vec<Id>,
    pub work: Option<Action>,
    /// Each with the status that it waits for.
    pub callbacks: Vec<(cl_int, Callback)>,
}

/// An event's callback, which is given the execution status.
type Callback = Box<dyn FnOnce(cl_int) + Send>;

static STATE: Mutex<State> =
    Mutex::new(State { objects: BTreeMap::new(), due: Vec::new(), faults: Vec::new() });
static CHANGED: Condvar = Condvar::new();
/// What a platform that calls back under a lock holds then.
static CALLBACK_LOCK: Mutex<()> = Mutex::new(());
/// The callbacks that are due or running.
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

thread_local!(static HOLDS_CALLBACK_LOCK: Cell<bool> = const { Cell::new(false) });

pub fn quirks(platform: Id) -> &'static Quirks {
    &PLATFORMS[platform - 1]
}

/// The body of a function: `work`, and then the callbacks that it has made due.
pub fn call<T>(work: impl FnOnce(&mut State) -> T) -> T {
    if HOLDS_CALLBACK_LOCK.get() {
        STATE.lock().unwrap().faults.push("a call from a callback would deadlock".into());
    } else {
        drop(CALLBACK_LOCK.lock());
    }
    unchecked_call(work)
}

fn unchecked_call<T>(work: impl FnOnce(&mut State) -> T) -> T {
    let mut state = STATE.lock().unwrap();
    let result = work(&mut state);
    let due = std::mem::take(&mut state.due);
    UNDER_WAY.fetch_add(due.len(), SeqCst);
    drop(state);
    CHANGED.notify_all();
    due.into_iter().for_each(|(manner, action)| call_back(manner, action));
    result
}

fn call_back(manner: Callbacks, action: Action) {
    let run = || {
        action();
        UNDER_WAY.fetch_sub(1, SeqCst);
    };
    match manner {
        Callbacks::UnderALock if !HOLDS_CALLBACK_LOCK.replace(true) => {
            let _lock = CALLBACK_LOCK.lock();
            run();
            HOLDS_CALLBACK_LOCK.set(false);
        }
        Callbacks::BeforeReturning | Callbacks::UnderALock => run(),
        Callbacks::FromAnotherThread => {
            thread::spawn(|| {
                thread::sleep(Duration::from_millis(2));
                run();
            });
        }
    }
}

/// Blocks until `is_done`.
pub fn wait(is_done: impl Fn(&mut State) -> bool) -> MutexGuard<'static, State> {
    CHANGED.wait_while(STATE.lock().unwrap(), |state| !is_done(state)).unwrap()
}

/// Ends the hold that a callback has on its event.
pub fn unhold(id: Id) {
    unchecked_call(|state| state.unhold(id));
}

impl State {
    pub fn add(&mut self, platform: Id, context: Id, kind: Kind) -> Id {
        let id = (PLATFORMS.len() + 1..).find(|id| !self.objects.contains_key(id)).unwrap();
        let object =
            Object { kind, platform, context, references: 1, holds: 0, destructors: Vec::new() };
        self.objects.insert(id, object);
        id
    }

    /// An object that the program has a reference to. Null is only an error; any other handle is a fault too.
    pub fn get(&mut self, id: Id, invalid: cl_int) -> Result<&mut Object, cl_int> {
        // PoCL lets a callback use its event.
        let is_valid = |object: &Object| {
            object.references > 0
                || quirks(object.platform).failures == super::Failures::OnlyByQuery
        };
        if id != 0 && !self.objects.get(&id).is_some_and(is_valid) {
            self.faults.push(format!("the released handle {id} was used, which gives {invalid}"));
            return Err(invalid);
        }
        self.objects.get_mut(&id).ok_or(invalid)
    }

    /// An object that the double holds.
    pub fn own(&mut self, id: Id) -> &mut Object {
        self.objects.get_mut(&id).unwrap()
    }

    pub fn event(&mut self, id: Id) -> &mut Event {
        let Kind::Event(event) = &mut self.own(id).kind else { panic!("{id} is no event") };
        event
    }

    pub fn queues(&self) -> Vec<Id> {
        let queues =
            self.objects.iter().filter(|(_, object)| matches!(object.kind, Kind::Queue(_)));
        queues.map(|(id, _)| *id).collect()
    }

    pub fn queue(&mut self, id: Id) -> &mut Queue {
        let Kind::Queue(queue) = &mut self.own(id).kind else { panic!("{id} is no queue") };
        queue
    }

    pub fn release(&mut self, id: Id, invalid: cl_int) -> Result<(), cl_int> {
        let object = self.get(id, invalid)?;
        (object.references, object.holds) = (object.references - 1, object.holds + 1);
        self.unhold(id);
        Ok(())
    }

    pub fn unhold(&mut self, id: Id) {
        let object = self.own(id);
        object.holds -= 1;
        if object.references == 0 && object.holds == 0 {
            let object = self.objects.remove(&id).unwrap();
            let manner = quirks(object.platform).callbacks;
            self.due.extend(object.destructors.into_iter().rev().map(|action| (manner, action)));
        }
    }
}

/// Waits until no callback is due.
pub fn settle() {
    while UNDER_WAY.load(SeqCst) > 0 {
        thread::sleep(Duration::from_millis(1));
    }
}

/// What has been done that would hang or crash a real driver.
pub fn faults() -> Vec<String> {
    STATE.lock().unwrap().faults.clone()
}

/// How many objects the program has a reference to.
pub fn live_objects() -> usize {
    STATE.lock().unwrap().objects.values().filter(|object| object.references > 0).count()
}

pub fn reporting((function, user_data): (Report, usize), text: &'static CStr) -> Action {
    Box::new(move || unsafe { function(text.as_ptr(), ptr::null(), 0, user_data as _) })
}

/// Has a context report an error.
pub fn report(context: cl_context) {
    call(|state| {
        let object = state.own(context.as_raw().addr());
        if let Kind::Context(Some(callback)) = object.kind {
            let manner = quirks(object.platform).callbacks;
            state.due.push((manner, reporting(callback, c"an error")));
        }
    });
}
