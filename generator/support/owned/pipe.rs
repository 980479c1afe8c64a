//! Pipes, which only kernels read and write.

use super::error::{Error, Reason, Result};
use crate::owned::{Memory, info};
use core::ops::Deref;

/// A pipe. It derefs to [`Memory`], which has its queries.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pipe {
    memory: Memory,
}

impl Pipe {
    /// The caller must ensure that `memory` is a pipe.
    #[inline]
    pub(crate) unsafe fn of(memory: Memory) -> Result<Self> {
        Ok(Self { memory })
    }
}

/// It is an error if the object is no pipe.
impl TryFrom<Memory> for Pipe {
    type Error = Error;

    #[inline]
    fn try_from(memory: Memory) -> Result<Self> {
        match memory.info(info::MemType)?.as_raw() {
            crate::sys::CL_MEM_OBJECT_PIPE => Ok(Self { memory }),
            _ => Reason::WrongKind.refuse("Pipe::try_from", "memory"),
        }
    }
}

impl From<Pipe> for Memory {
    #[inline]
    fn from(pipe: Pipe) -> Self {
        pipe.memory
    }
}

impl Deref for Pipe {
    type Target = Memory;

    #[inline]
    fn deref(&self) -> &Memory {
        &self.memory
    }
}
