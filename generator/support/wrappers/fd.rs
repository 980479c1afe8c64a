//! Passes ownership of file descriptors to a driver and back, on Unix. Feature `std`.

#[cfg(unix)]
extern crate std;

#[cfg(unix)]
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};

/// Gives `fd` to the driver through `call`, which puts its number into a property list or an argument.
///
/// A driver owns a descriptor once it has imported it, and not if that fails. So this closes `fd`
/// exactly if `call` returns an error, and `call` must make the import and nothing that can fail after it.
#[cfg(unix)]
pub fn import<T, E>(fd: OwnedFd, call: impl FnOnce(RawFd) -> Result<T, E>) -> Result<T, E> {
    call(fd.as_raw_fd()).inspect(|_| _ = fd.into_raw_fd())
}

/// Takes a descriptor that `call` has the driver write into the slice. There is none if the driver
/// gives -1, as it may for a sync file that has signalled.
///
/// # Safety
///
/// If `call` succeeds, it must have left there -1, or an open descriptor that nothing else owns.
#[cfg(unix)]
pub unsafe fn export<T, E>(
    call: impl FnOnce(&mut [RawFd]) -> Result<T, E>,
) -> Result<Option<OwnedFd>, E> {
    let mut fd = [-1];
    call(&mut fd)?;
    // SAFETY: `call` has succeeded, so the caller ensures that this is an open descriptor with no other owner.
    Ok((fd[0] >= 0).then(|| unsafe { OwnedFd::from_raw_fd(fd[0]) }))
}
