//! Adds the likely causes to a failure for lack of resources: the live memory, and the unfinished commands.

use crate::{
    checked_call::CheckedCall,
    finding::Finding,
    place::Place,
    state::{
        attachments::Lifecycle,
        checker::Checker,
        handle_types::{CONTEXT, MEMORY, QUEUE},
        memory::root,
    },
};
use clbind::{names, sys::*};
use clbind_observe::{ALLOCATION, Object};
use clbind_report::bytes;
use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

/// How many of the largest objects are listed.
const LARGEST: usize = 5;

const EXHAUSTED: [i32; 3] =
    [CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY];
/// The other statuses with which drivers report that an earlier command has failed.
const LATE: [i32; 2] = [CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, CL_INVALID_COMMAND_QUEUE];

/// Adds what can explain the call's failure with `status`.
pub fn add(checked: &CheckedCall<'_>, mut finding: Finding, status: i32) -> Finding {
    let effects = checked.call.command.effects;
    let takes_memory =
        effects.enqueues.is_some() || effects.allocates.is_some() || checked.gives(MEMORY);
    if status == CL_MEM_OBJECT_ALLOCATION_FAILURE || (takes_memory && EXHAUSTED.contains(&status)) {
        finding.notes.extend(live_memory(checked).unwrap_or_default());
    }
    let may_be_late =
        EXHAUSTED.contains(&status) || LATE.contains(&status) || !names::cl_int(status).is_known();
    if !may_be_late {
        return finding;
    }
    let (own, mut finding) = (finding.notes.len(), with_unfinished(checked.checker, finding));
    if finding.notes.len() > own {
        let hint = "an earlier command may have gone wrong; `--kernels` finds out which";
        finding.notes.insert(own, (hint.to_owned(), Place::default()));
    }
    finding
}

pub fn with_unfinished(checker: &Checker, mut finding: Finding) -> Finding {
    let lines = checker.unfinished().take_lines();
    finding.notes.extend(lines.into_iter().map(|line| (line, Place::default())));
    finding
}

/// The total of the memory in the contexts that have the call's device, and the largest objects.
fn live_memory(checked: &CheckedCall<'_>) -> Option<Vec<(String, Place)>> {
    let (driver, observer) = (&checked.checker.driver, &checked.checker.observer);
    let owner = checked.first(QUEUE).or_else(|| checked.first(CONTEXT)).or(checked.object(0))?;
    let device = *driver.devices(owner)?.all.first()?;
    let mut live = BTreeMap::new();
    for (object, _) in
        observer.objects().held().filter(|(own, _)| [MEMORY, ALLOCATION].contains(&own.key.0))
    {
        let object = root(object);
        let entry = |context: &Arc<Object>| {
            (object.size.unwrap_or(0), object.to_string(), Lifecycle::made(object), context.clone())
        };
        live.extend(object.ancestor(CONTEXT).map(|context| (object.number, entry(context))));
    }
    let is_on_device =
        |context: &Object| driver.devices(context).is_some_and(|own| own.all.contains(&device));
    let mut live = Vec::from_iter(live.into_values().filter(|(.., context)| is_on_device(context)));
    live.sort_by_key(|(size, ..)| Reverse(*size));
    let total = live.iter().map(|(size, ..)| *size).fold(0, u64::saturating_add);
    let summary = format!(
        "this process holds {} in {} on {:?}, which has {}",
        bytes(total),
        if live.len() == 1 { "1 object".to_owned() } else { format!("{} objects", live.len()) },
        driver.device(device, CL_DEVICE_NAME).text(),
        bytes(driver.device(device, CL_DEVICE_GLOBAL_MEM_SIZE).number())
    );
    let largest = live
        .into_iter()
        .take(LARGEST)
        .map(|(size, name, made, _)| (format!("{name} has {}, and was made", bytes(size)), made));
    Some([(summary, Place::default())].into_iter().chain(largest).collect())
}
