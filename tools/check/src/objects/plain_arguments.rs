//! A short way through `clSetKernelArg`, which programs call more often than all else.
//!
//! It takes only a call that is plainly right: a value of the known size, a held buffer of the kernel's context, or, if
//! the parameters are unknown, a value that is too small for a handle. Any other call, and one that the driver refuses,
//! goes through all rules.

use super::arguments::HANDLE;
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
    // SAFETY: it is used only for a parameter's own size, or for bytes that the driver has read.
    let bits =
        || memory::word(unsafe { slice::from_raw_parts(memory::pointer(address), size as usize) });
    let buffer = match state.parameter_kind(index as usize) {
        Some(ParameterKind::Value(Some(own))) if own == size => None,
        Some(ParameterKind::Buffer { .. }) if size == HANDLE => {
            let buffer = held(&objects, MEMORY, bits()).filter(|own| own.kind == "buffer")?;
            Arc::ptr_eq(buffer.ancestor(CONTEXT)?, kernel.ancestor(CONTEXT)?).then_some(())?;
            Some(buffer.clone())
        }
        None if state.function.signature.is_none() && size < HANDLE => None,
        _ => return None,
    };
    drop(objects);
    let exclusive_use = ExclusiveUse::claim(&kernel).ok()?;
    (pass_on(words) as i32 == CL_SUCCESS).then_some(())?;
    drop(exclusive_use);
    let operand = buffer.as_deref().map_or_else(|| Operand::value(bits(), size), Operand::object);
    state.set_argument(index as usize, buffer, 0, operand);
    Some(())
}
