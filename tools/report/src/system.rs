//! File operations for a layer, which must not disturb the program with signals or through its file descriptors.

use memmap2::MmapMut;
use platform::private_file_options;
pub use platform::{FileIdentity, identity, standard_error, write};
use std::{io, path::Path};

/// Writes `message` to standard error, if that is open.
pub fn print_error(message: &str) {
    _ = standard_error().and_then(|file| write(&file, message.as_bytes()));
}

/// Creates a file of `size` zeros, and maps it. The zeros are written, since a sparse file on a full disk would end the
/// program with a signal.
pub fn map_new_file(path: &Path, size: usize) -> io::Result<MmapMut> {
    static ZEROS: [u8; 32 << 10] = [0; _];
    let file = private_file_options().read(true).write(true).create_new(true).open(path)?;
    for start in (0..size).step_by(ZEROS.len()) {
        write(&file, &ZEROS[..ZEROS.len().min(size - start)])?;
    }
    // SAFETY: the file is new and private, so no other process changes it.
    unsafe { MmapMut::map_mut(&file) }
}

#[cfg(unix)]
mod platform {
    use std::{
        fs::{File, OpenOptions},
        io::{self, ErrorKind, Write},
        os::{
            fd::{AsFd, AsRawFd},
            unix::fs::{MetadataExt, OpenOptionsExt},
        },
        time::SystemTime,
    };

    /// What tells one file from another: its device, its inode, and its time of creation, since inodes are reused.
    pub type FileIdentity = (u64, u64, Option<SystemTime>);

    /// Which file a descriptor refers to now. None if the program has closed it.
    pub fn identity(file: &File) -> Option<FileIdentity> {
        file.metadata().ok().map(|facts| (facts.dev(), facts.ino(), facts.created().ok()))
    }

    /// Options for a file that only the user can read or write.
    pub fn private_file_options() -> OpenOptions {
        File::options().mode(0o600).clone()
    }

    pub fn standard_error() -> io::Result<File> {
        io::stderr().as_fd().try_clone_to_owned().map(File::from)
    }

    /// Writes all of `bytes`. It waits for a slow reader, even if the program has made the file non-blocking.
    pub fn write(mut file: &File, mut bytes: &[u8]) -> io::Result<()> {
        without_signals(|| {
            while !bytes.is_empty() {
                match file.write(bytes) {
                    Ok(0) => return Err(ErrorKind::WriteZero.into()),
                    Ok(written) => bytes = &bytes[written..],
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::WouldBlock | ErrorKind::Interrupted
                        ) =>
                    {
                        let mut wanted = libc::pollfd {
                            fd: file.as_raw_fd(),
                            events: libc::POLLOUT,
                            revents: 0,
                        };
                        // SAFETY: `wanted` is the one entry that the count states.
                        unsafe { libc::poll(&mut wanted, 1, -1) };
                    }
                    Err(error) => return Err(error),
                }
            }
            Ok(())
        })
    }

    /// Runs `write`, and discards the signals for a closed pipe and a file that is too large, which end most programs.
    fn without_signals(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        use std::mem::{MaybeUninit, zeroed};
        // SAFETY: zeros are a valid `sigset_t`, and both functions write only to the set.
        let set_of = |signals: &[i32]| unsafe {
            let mut set = zeroed();
            libc::sigemptyset(&mut set);
            signals.iter().for_each(|signal| _ = libc::sigaddset(&mut set, *signal));
            set
        };
        const SIGNALS: [i32; 2] = [libc::SIGPIPE, libc::SIGXFSZ];
        // SAFETY: these act only on this thread's signals and on local sets. The first call cannot fail, so it fills
        // `before`.
        unsafe {
            let mut before = MaybeUninit::uninit();
            libc::pthread_sigmask(libc::SIG_BLOCK, &set_of(&SIGNALS), before.as_mut_ptr());
            let outcome = write();
            if outcome.is_err() {
                let mut pending = set_of(&[]);
                libc::sigpending(&mut pending);
                for signal in
                    SIGNALS.into_iter().filter(|signal| libc::sigismember(&pending, *signal) == 1)
                {
                    libc::sigwait(&set_of(&[signal]), &mut 0);
                }
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut());
            outcome
        }
    }
}

/// On Windows a program cannot close handles that it does not know of, so no precautions are needed.
#[cfg(windows)]
mod platform {
    use std::{
        fs::{File, OpenOptions},
        io::{self, Write},
        os::windows::io::AsHandle,
    };

    /// Nothing, since a handle always refers to the file that it was opened for.
    pub type FileIdentity = ();

    pub fn identity(_: &File) -> Option<FileIdentity> {
        Some(())
    }

    pub fn private_file_options() -> OpenOptions {
        File::options()
    }

    pub fn standard_error() -> io::Result<File> {
        io::stderr().as_handle().try_clone_to_owned().map(File::from)
    }

    pub fn write(mut file: &File, bytes: &[u8]) -> io::Result<()> {
        file.write_all(bytes)
    }
}
