//! A pipe as a kernel's argument.

// Calls: Pipe::pipe_info

extern crate alloc;

use super::{kernel::Settable, object::Object, parameter::ArgumentType, pipe::Pipe};
use crate::owned::info;
use alloc::sync::Arc;

impl Settable for &Pipe {
    #[inline]
    fn argument_type(&self) -> ArgumentType {
        ArgumentType::Pipe(self.pipe_info(info::PipePacketSize).map_or(0, |size| size as usize))
    }

    #[inline]
    fn object(&self) -> Option<&Arc<Object>> {
        Some(&self.0)
    }
}
