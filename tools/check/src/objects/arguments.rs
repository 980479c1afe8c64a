//! A kernel's arguments.

use crate::{
    checked_call::CheckedCall,
    every_command::{belonging, handles},
    state::{
        kernels::{Argument, Kernel},
        locks::locked,
        memory::Memory,
        notes::{MEMORY, QUEUE, SAMPLER},
        signature::Takes,
    },
};
use clbind::{names, sys::*};
use clbind_observe::{Object, memory::word, process};
use clbind_report::rules::*;
use std::sync::atomic::Ordering::Relaxed;

const HANDLE: u64 = size_of::<usize>() as u64;

/// The bytes of the value and their number, for the one command that takes any. The others take an address.
fn value<'a>(checked: &'a CheckedCall<'_>) -> Option<(Option<&'a [u8]>, u64)> {
    let size = checked.call.position("arg_size")?;
    Some((checked.bytes(size + 1), checked.call.words[size]))
}

pub fn check(checked: &CheckedCall<'_>) {
    let Some(object) = checked.object(0) else { return };
    let (kernel, index) =
        (Kernel::of(&checked.check.driver, object), checked.call.words[1] as usize);
    let count = locked(&kernel.arguments).len();
    if index >= count {
        return checked.fail(
            ARGUMENT_INDEX,
            CL_INVALID_ARG_INDEX,
            format!("{object} has {count} arguments, so there is no argument {index}"),
        );
    }
    let Some(takes) = kernel.takes(index) else { return };
    let fail = |rule, status, problem: String| {
        checked.fail(rule, status, format!("{} {problem}", kernel.describe(index)))
    };
    let Some((bytes, size)) = value(checked) else {
        if !matches!(takes, Takes::Buffer { .. }) {
            fail(ARGUMENT_KIND, CL_INVALID_ARG_VALUE, "takes no address".to_owned());
        }
        return;
    };
    let is_null = checked.word("arg_value") == 0;
    let (ty, status) = match takes {
        Takes::Local if !is_null => {
            return fail(
                ARGUMENT_KIND,
                CL_INVALID_ARG_VALUE,
                "takes a size, and a null pointer".to_owned(),
            );
        }
        Takes::Local
            if size == 0
                && checked
                    .check
                    .driver
                    .devices(object)
                    .is_some_and(|devices| devices.version < Some((3, 1))) =>
        {
            return fail(ARGUMENT_SIZE, CL_INVALID_ARG_SIZE, "is given 0 bytes".to_owned());
        }
        Takes::Value(_) if is_null => {
            return fail(
                ARGUMENT_KIND,
                CL_INVALID_ARG_VALUE,
                "takes a value, and `arg_value` is null".to_owned(),
            );
        }
        Takes::Value(Some(own)) if own != size => {
            return fail(
                ARGUMENT_SIZE,
                CL_INVALID_ARG_SIZE,
                format!("has {own} bytes, and is given {size}"),
            );
        }
        Takes::Local | Takes::Value(_) => return,
        _ if size != HANDLE => {
            return fail(
                ARGUMENT_SIZE,
                CL_INVALID_ARG_SIZE,
                format!("takes a handle of {HANDLE} bytes, and is given {size}"),
            );
        }
        Takes::Sampler => (SAMPLER, CL_INVALID_SAMPLER),
        Takes::Queue => (QUEUE, CL_INVALID_DEVICE_QUEUE),
        _ => (MEMORY, CL_INVALID_MEM_OBJECT),
    };
    match bytes.map_or(0, word) {
        0 if matches!(takes, Takes::Buffer { .. }) => {}
        0 => fail(NULL_HANDLE, status, "is null".to_owned()),
        handle => {
            let Some(given) =
                handles::find(checked, (ty, handle), &|| kernel.describe(index), status)
            else {
                return;
            };
            belonging::check_context(checked, object, &given, status);
            if let Some((rule, status, problem)) =
                (ty == MEMORY).then(|| misfit(checked, takes, &given)).flatten()
            {
                fail(rule, status, problem);
            }
        }
    }
}

fn misfit(checked: &CheckedCall<'_>, takes: Takes, given: &Object) -> Option<(Rule, i32, String)> {
    let memory = Memory::of(&checked.check.driver, given);
    let (kind, forbidden) = match takes {
        Takes::Image(_, CL_KERNEL_ARG_ACCESS_READ_ONLY) => ("image", CL_MEM_WRITE_ONLY),
        Takes::Image(_, CL_KERNEL_ARG_ACCESS_WRITE_ONLY) => ("image", CL_MEM_READ_ONLY),
        Takes::Image(..) => ("image", 0),
        Takes::Pipe => ("pipe", 0),
        _ => ("buffer", 0),
    };
    match (takes, &memory.image) {
        _ if given.kind != kind => {
            Some((ARGUMENT_KIND, CL_INVALID_MEM_OBJECT, format!("is given {given}")))
        }
        (Takes::Image(Some(ty), _), Some(image)) if ty != image.ty => Some((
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

/// Without a signature, a value that is the handle of a live memory object is taken for one.
pub fn set(checked: &CheckedCall<'_>) {
    let Some(kernel) = checked.object(0).map(|kernel| Kernel::of(&checked.check.driver, kernel))
    else {
        return;
    };
    let (index, thread) = (checked.call.words[1] as usize, process::thread());
    let (object, local_bytes) = match value(checked) {
        None => {
            let allocation = checked.check.host().allocation_at(checked.call.words[2]);
            let is_shared = allocation.as_ref().map_or(checked.call.words[2] != 0, |allocation| {
                Memory::of(&checked.check.driver, allocation).flags & CL_MEM_SVM_ATOMICS != 0
            });
            kernel.shares_memory_with_host.fetch_or(is_shared, Relaxed);
            (allocation, 0)
        }
        Some((None, size)) => {
            (None, if kernel.takes(index) == Some(Takes::Local) { size } else { 0 })
        }
        Some((Some(bytes), HANDLE)) if !matches!(kernel.takes(index), Some(Takes::Value(_))) => {
            let found = checked.check.observer.objects().find_usable(word(bytes)).cloned();
            (found.filter(|object| object.key.0 == MEMORY || kernel.takes(index).is_some()), 0)
        }
        Some(_) => (None, 0),
    };
    if let Some(place) = locked(&kernel.arguments).get_mut(index) {
        let displaced =
            place.as_ref().and_then(|earlier| earlier.setter).filter(|other| *other != thread);
        *place = Some(Argument { object, local_bytes, setter: Some(thread), displaced });
    }
}

pub fn copy(checked: &CheckedCall<'_>, original: &Object, copy: &Object) {
    let (original, copy) =
        (Kernel::of(&checked.check.driver, original), Kernel::of(&checked.check.driver, copy));
    let mut arguments = locked(&original.arguments).clone();
    arguments
        .iter_mut()
        .flatten()
        .for_each(|argument| (argument.setter, argument.displaced) = (None, None));
    *locked(&copy.arguments) = arguments;
    copy.shares_memory_with_host.store(original.shares_memory_with_host.load(Relaxed), Relaxed);
}
