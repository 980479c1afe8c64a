//! Checks that each handle stands for a live object of the right type, and tracks the lifetimes of objects.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    python,
    state::{
        attachments::Lifecycle,
        bypass::CreationGuard,
        handle_types::{CONTEXT, DEVICE, EVENT, PLATFORM},
        locks::locked,
    },
};
use clbind::{
    layer::description::{Command, Direction, Kind, Null, Role},
    sys::CL_INVALID_VALUE,
};
use clbind_observe::{Key, Object, ObjectTable, Ownership, Returned, answer};
use clbind_report::rules::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// The position of the call's callback argument, unless that is null.
pub fn callback(checked: &CheckedCall<'_>) -> Option<usize> {
    let position = checked.call.command.callback?.parameter.position;
    (checked.call.words[position] != 0).then_some(position)
}

/// Checks each handle among the call's inputs, and fills `checked.objects` with the live ones.
pub fn resolve(checked: &mut CheckedCall<'_>) {
    for (position, argument) in checked.arguments().iter().enumerate() {
        // An extension's handle without a reference count ends with its owner, which the table does not track.
        let ty = argument.handle.filter(|ty| {
            argument.direction == Direction::In && (ty.release.is_some() || ty.name == PLATFORM)
        });
        let Some(ty) = ty else { continue };
        let status = argument.if_invalid.or(argument.if_invalid_handle).unwrap_or(CL_INVALID_VALUE);
        let is_single = !argument.is_followed;
        let several = if is_single { Default::default() } else { checked.numbers(position) };
        let handles = if is_single { &checked.call.words[position..=position] } else { &several };
        for (index, &handle) in handles.iter().enumerate() {
            let name = checked.name(position);
            let what =
                || if is_single { format!("`{name}`") } else { format!("`{name}[{index}]`") };
            if handle != 0 {
                if let Some(object) = find(checked, (ty.name, handle), &what, status) {
                    checked.objects.push((position, object));
                }
            } else if !is_single
                || matches!(argument.role, Role::Handle { null: Null::Invalid, .. })
            {
                checked.fail(NULL_HANDLE, status, format!("{} is null", what()));
            }
        }
    }
}

/// The object for a handle, if it is alive and so may be queried. Otherwise this reports the handle, unless there is a
/// harmless reason why the table lacks it. `what` names the argument for the message.
pub fn find(
    checked: &CheckedCall<'_>,
    key: Key,
    what: &dyn Fn() -> String,
    status: i32,
) -> Option<Arc<Object>> {
    let (checker, is_release) = (checked.checker, checked.call.command.effects.releases.is_some());
    let objects = checker.observer.objects();
    let known = objects.find(key).map(|(object, ownership)| (object.clone(), ownership));
    match known {
        Some((object, Ownership::Held(_))) => return Some(object),
        Some((object, Ownership::Borrowed)) => {
            if is_release && key.0 != DEVICE {
                let message =
                    format!("{object} came from a query, and the program has no reference to it");
                drop(objects);
                let is_certain = checker.bypass.is_ruled_out();
                checked.report(Finding::new(UNOWNED_RELEASE, message).error_only_if(is_certain));
            }
            return Some(object);
        }
        _ => {}
    }
    // The table forgets a released object after a while, but its children still refer to it.
    let kept = keeper(&objects, key);
    if let Some(object) =
        known.map(|(object, _)| object).or(kept.as_ref().map(|(_, kept)| kept.clone()))
    {
        drop(objects);
        let lifecycle = Lifecycle::of(&object);
        let finding = match kept {
            _ if is_release => {
                Finding::new(RELEASED_HANDLE, format!("{object} is released once too often"))
                    .stopping(status)
            }
            _ if lifecycle.may_live_on.load(Relaxed) => return None,
            Some((keeper, _)) => Finding::new(
                RELEASED_BUT_KEPT,
                format!(
                    "{} is {object}, which was released, and lives on only for {keeper}",
                    what()
                ),
            ),
            None => {
                Finding::new(RELEASED_HANDLE, format!("{} is {object}, which was released", what()))
                    .stopping(status)
            }
        };
        let is_alive = !finding.stops_call;
        let is_certain = is_alive || !checker.bypass.may_have_revived(&checker.driver, key);
        checked.report(with_lifecycle_notes(finding.error_only_if(is_certain), &object));
        return is_alive.then_some(object);
    }
    if let Some(other) =
        objects.find_usable(key.1).filter(|other| other.key.0 != clbind_observe::ALLOCATION)
    {
        let message = format!("{} must be a `{}`, but is {other}", what(), key.0);
        checked.report(Finding::new(WRONG_HANDLE_TYPE, message).stopping(status));
        return None;
    }
    drop(objects);
    if checker.driver.lists(key) {
        let objects = &mut checker.observer.objects();
        objects.add_root(key, checked.call.command.name);
        return objects.get(key).cloned();
    }
    if checker.bypass.may_be_in_creation() {
        return None;
    }
    // A child's destructors release what it has inherited, though it has never used that.
    if checker.bypass.is_forked() && !is_release {
        let message = format!("{} is a `{}` from before this process was forked", what(), key.0);
        checked.report(Finding::new(INHERITED_HANDLE, message));
    } else if !checker.bypass.is_forked() {
        let message = format!(
            "{} is {:#x}, which is no `{}` that we have seen, or one released long ago",
            what(),
            key.1,
            key.0
        );
        let is_certain = !checker.driver.may_be_object(key);
        checked.report(
            Finding::new(UNKNOWN_HANDLE, message).stopping(status).error_only_if(is_certain),
        );
    }
    None
}

/// Adds where `object` was released and where it was made.
pub fn with_lifecycle_notes(finding: Finding, object: &Object) -> Finding {
    let released = locked(&Lifecycle::of(object).released).clone();
    Lifecycle::note_made(finding.note(format!("{object} was released"), &released), object)
}

/// Finds a held object that keeps the one with `key` alive. Returns the name of the first, and the second. An event
/// keeps only its context alive.
pub fn keeper(objects: &ObjectTable, key: Key) -> Option<(String, Arc<Object>)> {
    let mut children = objects
        .held()
        .map(|(object, _)| object)
        .filter(|object| object.key.0 != EVENT || key.0 == CONTEXT);
    children.find_map(|child| {
        Some((child.to_string(), child.ancestors().find(|ancestor| ancestor.key == key)?.clone()))
    })
}

/// Has a script's frames read while the driver works, if the call is to make an object. This is not for a call that blocks
/// or has a callback. The driver may run Python on this thread during those, and its frames would be read too.
pub fn prefetch_place(checked: &CheckedCall<'_>) -> Option<python::Request> {
    checked.call.returned_handles().find(|given| given.is_owned && callback(checked).is_none())?;
    python::Thread::current()?.request()
}

/// Records what the call has done to the lifetimes of objects. `request` is from `prefetch_place`. If the call has released
/// an object's last reference, `on_last_release` gets that object.
pub fn after(
    checked: &CheckedCall<'_>,
    returned: Returned,
    mut request: Option<python::Request>,
    on_last_release: impl FnOnce(&Object),
) {
    let (checker, command) = (checked.checker, checked.call.command);
    for object in checked.created() {
        let lifecycle = Lifecycle::of(&object);
        // Inside `get_or_init` there would be three more frames to unwind.
        _ = lifecycle.made.set(checked.place_with(request.take()).clone());
        lifecycle.may_live_on.fetch_or(
            object.key.0 != CONTEXT && object.key.0 != EVENT && callback(checked).is_some(),
            Relaxed,
        );
    }
    if !returned.has_succeeded {
        return;
    }
    // `keeper` finds only parents. So mark the other objects that the call keeps alive, such as a context's second
    // device or what a command buffer has recorded.
    for kept in command.effects.keeps {
        let is_parent = command.effects.origin == Some(*kept) && command.effects.records.is_none();
        let others = checked.objects_at(kept.position).skip(is_parent.into());
        others.for_each(|object| Lifecycle::of(object).may_live_on.store(true, Relaxed));
    }
    if let Some(object) =
        command.effects.releases.and_then(|position| checked.object(position.position))
        && !is_usable(checked, object)
    {
        *locked(&Lifecycle::of(object).released) = checked.place().clone();
        on_last_release(object);
    }
    if command.effects.enqueues.is_some() {
        return;
    }
    for (position, parameter) in command.parameters.iter().enumerate() {
        if let Some(shape) = answer(parameter, checked.call.words).map(|answer| answer.shape)
            && let Kind::Counted(ty) = shape.kind
        {
            let handles =
                checked.call.contents[position].words(shape).filter(|handle| *handle != 0);
            handles.for_each(|handle| {
                checker.observer.objects().add_from_query((ty, handle), command.name)
            });
        }
    }
    if command.effects.gives.is_empty()
        && returned.result != 0
        && let Some(name) =
            checked.call.position("func_name").and_then(|position| checked.bytes(position))
        && Command::all().iter().all(|known| known.name.as_bytes() != name)
    {
        checker.bypass.has_unknown_function.store(true, Relaxed);
    }
}

/// Whether the program may still use this object. It may not if its handle now stands for a newer one.
pub fn is_usable(checked: &CheckedCall<'_>, object: &Object) -> bool {
    let objects = checked.checker.observer.objects();
    objects.find(object.key).is_some_and(|(found, ownership)| {
        found.number == object.number && ownership != Ownership::Released
    })
}

/// Prepares for the call's callback, if it has one. That may use the call's first object after its last release, and a
/// new object before the call has returned it.
pub fn expect_callback<'a>(checked: &CheckedCall<'a>) -> Option<CreationGuard<'a>> {
    callback(checked)?;
    checked.checker.threads.has_callbacks.store(true, Relaxed);
    if let Some(object) = checked.object(0) {
        Lifecycle::of(object).may_live_on.store(true, Relaxed);
    }
    Some(checked.checker.bypass.creation())
}
