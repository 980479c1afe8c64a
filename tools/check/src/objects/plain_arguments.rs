//! A short way through `clSetKernelArg`, which programs call more often than all else.
//!
//! It takes only a call that is plainly right: a value of the known size, or a held buffer of the kernel's context. Any
//! other call, and one that the driver refuses, goes through all rules.

use crate::{
    every_command::exclusive::ExclusiveUse,
    state::{
        attachments::Attachment,
        checker::Checker,
        handle_types::{CONTEXT, KERNEL, MEMORY},
        kernels::KernelState,
        signature::ParameterKind,
    },
};
use clbind::sys::CL_SUCCESS;
use clbind_observe::{Object, ObjectTable, Ownership, memory};
use clbind_report::unfinished::Operand;
use std::{slice, sync::Arc};

fn held<'a>(objects: &'a ObjectTable, ty: &'static str, handle: u64) -> Option<&'a Arc<Object>> {
    let (object, ownership) = objects.find((ty, handle))?;
    matches!(ownership, Ownership::Held(_)).then_some(object)
}

/// Makes and records such a call. None if it must go through the rules.
///
/// # Safety
///
/// `words` and `pass_on` must be what `Layer::around` was given for `clSetKernelArg`.
pub unsafe fn set(checker: &Checker, words: &[u64], pass_on: &dyn Fn(&[u64]) -> u64) -> Option<()> {
    let &[handle, index, size, address @ (1..)] = words else { return None };
    let objects = checker.observer.objects();
    let kernel = held(&objects, KERNEL, handle)?.clone();
    let state = KernelState::attached_to(&kernel)?;
    // SAFETY: it is used only if the size is the parameter's, so the driver is about to read the same bytes.
    let bits =
        || memory::word(unsafe { slice::from_raw_parts(memory::pointer(address), size as usize) });
    let (object, operand) = match state.parameter_kind(index as usize)? {
        ParameterKind::Value(Some(own)) if own == size => (None, Operand::value(bits(), size)),
        ParameterKind::Buffer { .. } if size == size_of::<usize>() as u64 => {
            let buffer = held(&objects, MEMORY, bits()).filter(|own| own.kind == "buffer")?;
            Arc::ptr_eq(buffer.ancestor(CONTEXT)?, kernel.ancestor(CONTEXT)?).then_some(())?;
            (Some(buffer.clone()), Operand::object(buffer))
        }
        _ => return None,
    };
    drop(objects);
    let exclusive_use = ExclusiveUse::claim(&kernel).ok()?;
    (pass_on(words) as i32 == CL_SUCCESS).then_some(())?;
    drop(exclusive_use);
    state.set_argument(index as usize, object, 0, operand);
    Some(())
}
