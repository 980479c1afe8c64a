//! Checks and records the calls that set a kernel's arguments.

use crate::{
    checked_call::CheckedCall,
    every_command::{compatibility, handles},
    state::{
        handle_types::{MEMORY, QUEUE, SAMPLER},
        kernels::KernelState,
        locks::locked,
        memory::MemoryState,
        signature::ParameterKind,
    },
};
use clbind::{names, sys::*};
use clbind_observe::{Object, memory::word};
use clbind_report::{rules::*, unfinished::Operand};
use std::sync::atomic::Ordering::Relaxed;

/// The size of a handle in bytes.
pub const HANDLE: u64 = size_of::<usize>() as u64;

/// The bytes and the size that `clSetKernelArg` is given. None for the commands that take an address instead.
fn value<'a>(checked: &'a CheckedCall<'_>) -> Option<(Option<&'a [u8]>, u64)> {
    let size = checked.call.position("arg_size")?;
    Some((checked.bytes(size + 1), checked.call.words[size]))
}

pub fn check(checked: &CheckedCall<'_>) {
    let Some(object) = checked.object(0) else { return };
    let (kernel, index) =
        (KernelState::of(&checked.checker.driver, object), checked.call.words[1] as usize);
    let count = locked(&kernel.arguments).len();
    if index >= count {
        let message = format!("{object} has {count} arguments, so there is no argument {index}");
        return checked.fail(ARGUMENT_INDEX, CL_INVALID_ARG_INDEX, message);
    }
    let Some(parameter_kind) = kernel.parameter_kind(index) else { return };
    let fail = |rule, status, problem: String| {
        checked.fail(rule, status, format!("{} {problem}", kernel.describe(index)))
    };
    let Some((bytes, size)) = value(checked) else {
        if !matches!(parameter_kind, ParameterKind::Buffer { .. }) {
            fail(ARGUMENT_KIND, CL_INVALID_ARG_VALUE, "takes no address".to_owned());
        }
        return;
    };
    let is_null = checked.word("arg_value") == 0;
    let needs_bytes = || {
        let devices = checked.checker.driver.devices(object);
        devices.is_some_and(|devices| devices.version < Some((3, 1)))
    };
    let (ty, status) = match parameter_kind {
        ParameterKind::Local if !is_null => {
            let problem = "takes a size, and a null pointer".to_owned();
            return fail(ARGUMENT_KIND, CL_INVALID_ARG_VALUE, problem);
        }
        ParameterKind::Local if size == 0 && needs_bytes() => {
            return fail(ARGUMENT_SIZE, CL_INVALID_ARG_SIZE, "is given 0 bytes".to_owned());
        }
        ParameterKind::Value(_) if is_null => {
            let problem = "takes a value, and `arg_value` is null".to_owned();
            return fail(ARGUMENT_KIND, CL_INVALID_ARG_VALUE, problem);
        }
        ParameterKind::Value(Some(own)) if own != size => {
            let problem = format!("has {own} bytes, and is given {size}");
            return fail(ARGUMENT_SIZE, CL_INVALID_ARG_SIZE, problem);
        }
        ParameterKind::Local | ParameterKind::Value(_) => return,
        _ if size != HANDLE => {
            let problem = format!("takes a handle of {HANDLE} bytes, and is given {size}");
            return fail(ARGUMENT_SIZE, CL_INVALID_ARG_SIZE, problem);
        }
        ParameterKind::Sampler => (SAMPLER, CL_INVALID_SAMPLER),
        ParameterKind::Queue => (QUEUE, CL_INVALID_DEVICE_QUEUE),
        _ => (MEMORY, CL_INVALID_MEM_OBJECT),
    };
    match bytes.map_or(0, word) {
        0 if matches!(parameter_kind, ParameterKind::Buffer { .. }) => {}
        0 => fail(NULL_HANDLE, status, "is null".to_owned()),
        handle => {
            let what = || kernel.describe(index);
            let Some(given) = handles::find(checked, (ty, handle), &what, status) else { return };
            compatibility::check_context(checked, object, &given, status);
            if let Some((rule, status, problem)) =
                (ty == MEMORY).then(|| memory_mismatch(checked, parameter_kind, &given)).flatten()
            {
                fail(rule, status, problem);
            }
        }
    }
}

/// The rule, the status and the message, if the memory object `given` does not suit its parameter.
fn memory_mismatch(
    checked: &CheckedCall<'_>,
    parameter_kind: ParameterKind,
    given: &Object,
) -> Option<(Rule, i32, String)> {
    let memory = MemoryState::of(&checked.checker.driver, given);
    let (kind, forbidden) = match parameter_kind {
        ParameterKind::Image(_, CL_KERNEL_ARG_ACCESS_READ_ONLY) => ("image", CL_MEM_WRITE_ONLY),
        ParameterKind::Image(_, CL_KERNEL_ARG_ACCESS_WRITE_ONLY) => ("image", CL_MEM_READ_ONLY),
        ParameterKind::Image(..) => ("image", 0),
        ParameterKind::Pipe => ("pipe", 0),
        _ => ("buffer", 0),
    };
    match (parameter_kind, &memory.image) {
        _ if given.kind != kind => {
            Some((ARGUMENT_KIND, CL_INVALID_MEM_OBJECT, format!("is given {given}")))
        }
        (ParameterKind::Image(Some(ty), _), Some(image)) if ty != image.ty => Some((
            ARGUMENT_KIND,
            CL_INVALID_MEM_OBJECT,
            format!("is given {given}, a {}", names::cl_mem_object_type(image.ty)),
        )),
        _ if memory.flags & forbidden != 0 => Some((
            ARGUMENT_ACCESS,
            CL_INVALID_ARG_VALUE,
            format!("is given {given}, which was made with {}", names::cl_mem_flags(forbidden)),
        )),
        _ => None,
    }
}

/// Records an argument that has been set. If the kernel's signature is unknown, a value that equals a live memory
/// object's handle is taken for that object.
pub fn set(checked: &CheckedCall<'_>) {
    let Some(kernel) = checked.object(0) else { return };
    let kernel = KernelState::of(&checked.checker.driver, kernel);
    let index = checked.call.words[1] as usize;
    let kind = kernel.parameter_kind(index);
    let (object, local_bytes) = match value(checked) {
        None => {
            let allocation = checked.checker.host().allocation_at(checked.call.words[2]);
            let is_shared = allocation.as_ref().map_or(checked.call.words[2] != 0, |allocation| {
                MemoryState::of(&checked.checker.driver, allocation).flags & CL_MEM_SVM_ATOMICS != 0
            });
            kernel.shares_memory_with_host.fetch_or(is_shared, Relaxed);
            (allocation, 0)
        }
        Some((None, size)) if kind == Some(ParameterKind::Local) => (None, size),
        Some((Some(bytes), HANDLE)) if !matches!(kind, Some(ParameterKind::Value(_))) => {
            let found = checked.checker.observer.objects().find_usable(word(bytes)).cloned();
            (found.filter(|object| object.key.0 == MEMORY || kind.is_some()), 0)
        }
        Some(_) => (None, 0),
    };
    let operand = match (&object, value(checked)) {
        (Some(object), _) => Operand::object(object),
        _ if local_bytes > 0 => Operand::local(local_bytes),
        (_, Some((bytes, size))) => Operand::value(bytes.map_or(0, word), size),
        (_, None) => Operand::value(checked.call.words[2], HANDLE),
    };
    kernel.set_argument(index, object, local_bytes, operand);
}

/// Gives a cloned kernel the arguments of its original.
pub fn copy(checked: &CheckedCall<'_>, original: &Object, copy: &Object) {
    let original = KernelState::of(&checked.checker.driver, original);
    let copy = KernelState::of(&checked.checker.driver, copy);
    let mut arguments = locked(&original.arguments).clone();
    for argument in arguments.iter_mut().flatten() {
        (argument.setter, argument.displaced) = (None, None);
    }
    *locked(&copy.arguments) = arguments;
    copy.shares_memory_with_host.store(original.shares_memory_with_host.load(Relaxed), Relaxed);
}
