//! Corrects the replies that would show red zones, or a reference that the checker holds.

use crate::{
    checked_call::CheckedCall,
    state::{
        attachments::Attachment,
        driver::raw,
        handle_types::MEMORY,
        memory::root,
        red_zones::{RedZones, Storage},
    },
};
use clbind::{core_api::info, sys::*};
use clbind_observe::memory::pointer;

/// The value that a query must give in the place of the driver's.
pub struct Reply {
    address: u64,
    value: u64,
    /// 4 or 8.
    size: usize,
}

impl Reply {
    /// None if the driver's reply is right.
    pub fn of(checked: &CheckedCall<'_>) -> Option<Self> {
        let (value, size) = match checked.call.command.name {
            "clGetMemObjectInfo" => memory_reply(checked),
            "clGetMemAllocInfoINTEL" => allocation_reply(checked),
            "clGetEventInfo" => event_reply(checked),
            _ => None,
        }?;
        let address = checked.word("param_value");
        (address != 0).then_some(Self { address, value, size })
    }

    /// # Safety
    ///
    /// The query must have succeeded, so that the driver has written a reply of the same size.
    pub unsafe fn write(&self) {
        // SAFETY: the caller ensures that these bytes are writable.
        unsafe {
            match self.size {
                4 => pointer(self.address).cast::<u32>().write_unaligned(self.value as u32),
                _ => pointer(self.address).cast::<u64>().write_unaligned(self.value),
            }
        }
    }
}

fn memory_reply(checked: &CheckedCall<'_>) -> Option<(u64, usize)> {
    let object = checked.object(0)?;
    let ask = |key| checked.checker.driver.memory(object.key.1, key).number();
    let (key, is_image) = (checked.word("param_name") as u32, object.kind == "image");
    let viewed = is_image.then(|| ask(CL_MEM_ASSOCIATED_MEMOBJECT)).and_then(|handle| {
        Some(checked.checker.observer.objects().find((MEMORY, handle))?.0.clone())
    });
    let buffer = root(viewed.as_ref().unwrap_or(object));
    let (zones, is_view) = (RedZones::attached_to(buffer)?, buffer.number != object.number);
    let value = match key {
        CL_MEM_FLAGS if is_view && !matches!(zones.whole, Storage::Host(_)) => return None,
        CL_MEM_FLAGS if is_view => return Some((zones.expected_flags(ask(key)), size_of::<u64>())),
        CL_MEM_FLAGS => return Some((zones.flags, size_of::<u64>())),
        CL_MEM_USES_SVM_POINTER => return Some((CL_FALSE.into(), size_of::<u32>())),
        CL_MEM_HOST_PTR if !is_image || matches!(zones.whole, Storage::Host(_)) => 0,
        CL_MEM_ASSOCIATED_MEMOBJECT if !is_image && is_view => buffer.key.1,
        CL_MEM_ASSOCIATED_MEMOBJECT if !is_image => 0,
        CL_MEM_OFFSET if !is_image => ask(key).saturating_sub(zones.shift()),
        _ => return None,
    };
    Some((value, size_of::<usize>()))
}

fn allocation_reply(checked: &CheckedCall<'_>) -> Option<(u64, usize)> {
    let allocation = checked.checker.host().allocation_at(checked.word("ptr"))?;
    let zones = RedZones::attached_to(&allocation)
        .filter(|zones| matches!(zones.whole, Storage::Usm(_)))?;
    match checked.word("param_name") as u32 {
        CL_MEM_ALLOC_BASE_PTR_INTEL => Some((allocation.key.1, size_of::<usize>())),
        CL_MEM_ALLOC_SIZE_INTEL => Some((zones.size, size_of::<usize>())),
        _ => None,
    }
}

/// The reference count of an event, without the reference that we hold while its command is watched.
fn event_reply(checked: &CheckedCall<'_>) -> Option<(u64, usize)> {
    (checked.word("param_name") as u32 == CL_EVENT_REFERENCE_COUNT).then_some(())?;
    let event = cl_event::from_raw(raw(checked.object(0)?.key.1));
    checked.checker.watched().iter().find(|command| command.event.is(event))?;
    // SAFETY: the event is one of the call's live objects.
    let count =
        unsafe { checked.checker.driver.cl.get_event_info(event, info::EventReferenceCount) };
    Some((count.ok()?.saturating_sub(1).into(), size_of::<u32>()))
}
