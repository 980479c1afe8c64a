//! Enters a call's command into the table of unfinished commands.

use crate::{
    checked_call::CheckedCall,
    state::{
        handle_types::{EVENT, KERNEL, QUEUE},
        kernels::KernelState,
        locks::locked,
        memory::MemoryAccess,
        unfinished::EntryId,
    },
};
use clbind_observe::{ALLOCATION, Object};
use clbind_report::unfinished::{Name, Operand};

/// Enters the command before the driver gets it, since it may crash the process before the call returns. A marker or
/// a barrier is left out.
pub fn add(
    checked: &CheckedCall<'_>,
    queue: &Object,
    accesses: &[MemoryAccess],
) -> Option<EntryId> {
    let given = checked.objects.iter().map(|(_, object)| object);
    let addressed = accesses.iter().filter_map(|access| access.memory.as_ref());
    let objects = given
        .filter(|object| ![QUEUE, EVENT].contains(&object.key.0))
        .chain(addressed.filter(|object| object.key.0 == ALLOCATION));
    objects.clone().next()?;
    let kernel = checked.first(KERNEL);
    let state = kernel.map(|kernel| KernelState::of(&checked.checker.driver, kernel));
    let padded =
        |sizes: &[u64]| std::array::from_fn(|index| sizes.get(index).copied().unwrap_or(0));
    let sizes = checked.work_sizes().map(|sizes| (padded(&sizes.global), padded(&sizes.local)));
    let (global, local) = sizes.unwrap_or_default();
    let likeness = [queue.number, kernel.map_or(0, |kernel| kernel.number)];
    checked.checker.unfinished().add(likeness, |entry| {
        entry.command = Name::new(checked.call.command.name);
        entry.kernel = Name::new(kernel.and_then(|kernel| kernel.name.as_deref()).unwrap_or(""));
        (entry.queue, entry.global, entry.local) = (queue.ordinal, global, local);
        match state {
            Some(state) => entry.set_operands(locked(&state.arguments).iter().map(|argument| {
                argument.as_ref().map_or(Operand::value(0, 0), |argument| argument.operand)
            })),
            None => entry.set_operands(objects.map(|object| Operand::object(object))),
        }
    })
}
