//! Recording a typed kernel into a command buffer.

// Calls: unsafe CommandBuffer::command_nd_range_kernel

use super::{
    error::{Reason, Result},
    launch::Launch,
};
use crate::{
    owned::{CommandBuffer, CommandProperties},
    sys::cl_sync_point_khr,
};

impl Launch<'_> {
    /// Records the kernel with its present arguments, behind the commands of `sync_points`, and returns its own
    /// synchronisation point. A recorded command cannot wait for events.
    ///
    /// # Safety
    ///
    /// The duties of [`CommandBuffer::command_nd_range_kernel`] hold.
    pub unsafe fn record<const N: usize>(
        &self,
        commands: &mut CommandBuffer,
        size: [usize; N],
        sync_points: &[cl_sync_point_khr],
    ) -> Result<cl_sync_point_khr> {
        if !self.events.is_empty() {
            return Reason::NotRecordable.refuse("clCommandNDRangeKernelKHR", "events");
        }
        let (offset, plain) = (self.offset.get(), CommandProperties::new());
        let (size, local) = self.sizes("clCommandNDRangeKernelKHR", size)?;
        // SAFETY: the caller takes on the duties of this call.
        unsafe {
            commands.command_nd_range_kernel(
                None,
                &plain,
                &self.instance.kernel,
                offset,
                &size,
                local,
                sync_points,
                None,
            )
        }
    }
}
