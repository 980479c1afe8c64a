//! The files through which the profiler sends its measurements to the command `clbind`.
//!
//! Each process writes records into small files that are mapped into its memory. So a record costs no system call,
//! nobody waits for a reader, and a crash loses nothing. The command reads and removes each file that is full.

use crate::system;
use bytemuck::{Pod, Zeroable};
use clbind_observe::process;
use memmap2::MmapMut;
use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
    sync::atomic::{Ordering, compiler_fence},
};

/// The smallest and the largest file. Each is twice as large as the one before, so a short run needs little space.
const FILE_SIZES: [usize; 2] = [4 << 10, 256 << 10];
const LONGEST_NAME: usize = 4096;
/// The extension of a file that is being written. It becomes `FULL` when the writer moves on.
const OPEN: &str = "open";
const FULL: &str = "full";

/// What a record describes. It is the record's first byte and is written last, so a zero there ends the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKind {
    /// A call on the host. The record's name is the function's.
    Call = 1,
    /// A kernel's execution on a device. The name is the kernel's.
    Kernel,
    /// Any other command's execution on a device. The name is that of the function that enqueued it.
    Transfer,
    /// A new queue. The name is its device's.
    Queue,
    /// A call that builds, compiles or links, which has a `Call` too. The name is its options.
    Build,
}

/// One measurement. In a file it comes after its kind and before its name.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    pub thread: u32,
    /// The queue's number, or 0 for none.
    pub queue: u32,
    /// When the call began and returned, on the host's clock.
    pub start: u64,
    pub end: u64,
    /// How many bytes a transfer moved.
    pub bytes: u64,
    /// When the command was enqueued, began and ended, on the device's clock.
    pub on_device: [u64; 3],
}

/// What only some records have. In a file it comes after the name.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Details {
    /// Tells programs apart. Builds of one source with the same options have the same.
    pub program: u64,
    /// For a queue, its device's position in its platform. For a build, a hash of its devices.
    pub device: u64,
    /// A launch's sizes, with zeros for the dimensions that it does not give.
    pub global: [u64; 3],
    pub local: [u64; 3],
    /// The kernel's `CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE`.
    pub preferred_multiple: u64,
}

/// A record as the command reads it.
pub struct JournalEntry<'a> {
    pub process: u32,
    pub kind: RecordKind,
    pub name: Cow<'a, str>,
    pub record: Record,
    pub details: Details,
}

/// The size of all that comes before the name: the kind, the size of the details, the name's length, and the record.
const HEAD: usize = 4 + size_of::<Record>();

/// Appends the records of one process to a series of mapped files.
pub struct Writer {
    /// The start of its files' paths. It has the time as well as the process id, since `exec` keeps the id.
    stem: PathBuf,
    files: u64,
    /// The file that is being written. None after a failure.
    current: Option<MmapMut>,
    size: usize,
    used: usize,
}

impl Writer {
    pub fn new(folder: &Path) -> Self {
        let stem = folder.join(format!("{}-{}", process::id(), process::now()));
        let mut writer = Self { stem, files: 0, current: None, size: 0, used: 0 };
        writer.next_file(0);
        writer
    }

    #[inline]
    pub fn write(&mut self, kind: RecordKind, name: &str, record: &Record) {
        self.append(kind, name, record, &[]);
    }

    pub fn write_with(&mut self, kind: RecordKind, name: &str, record: &Record, details: &Details) {
        self.append(kind, name, record, bytemuck::bytes_of(details));
    }

    #[inline]
    fn append(&mut self, kind: RecordKind, name: &str, record: &Record, details: &[u8]) {
        let name = &name.as_bytes()[..name.len().min(LONGEST_NAME)];
        let size = HEAD + name.len() + details.len();
        if self.used + size > self.size {
            self.next_file(size);
        }
        let Some(file) = &mut self.current else { return };
        let place = &mut file[self.used..][..size];
        place[1] = details.len() as u8;
        place[2..4].copy_from_slice(&(name.len() as u16).to_ne_bytes());
        place[4..HEAD].copy_from_slice(bytemuck::bytes_of(record));
        place[HEAD..][..name.len()].copy_from_slice(name);
        place[HEAD + name.len()..].copy_from_slice(details);
        compiler_fence(Ordering::Release);
        place[0] = kind as u8;
        self.used += place.len();
    }

    fn path(&self, extension: &str) -> PathBuf {
        self.stem.with_extension(format!("{:012}.{extension}", self.files))
    }

    #[cold]
    fn next_file(&mut self, needed: usize) {
        process::without_cancellation(|| {
            if self.current.take().is_some() {
                _ = fs::rename(self.path(OPEN), self.path(FULL));
            }
            (self.files, self.used) = (self.files + 1, 0);
            self.size =
                (2 * self.size).clamp(FILE_SIZES[0], FILE_SIZES[1]).max(needed.next_power_of_two());
            match system::map_new_file(&self.path(OPEN), self.size) {
                Ok(file) => self.current = Some(file),
                // The command has ended, and this process has outlived it.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    system::print_error(&format!("clbind: the profile ends here: {error}\n"))
                }
            }
        });
    }
}

/// Gives `take` each record, and removes the files that it has read. It reads only full files,
/// unless this `is_last`.
pub fn drain(
    folder: &Path,
    is_last: bool,
    mut take: impl FnMut(&JournalEntry<'_>),
) -> io::Result<()> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths: Vec<PathBuf> = paths.collect::<io::Result<_>>()?;
    paths
        .retain(|path| path.extension().is_some_and(|end| end == FULL || (is_last && end == OPEN)));
    paths.sort();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let process = name.split('-').next().and_then(|id| id.parse().ok()).unwrap_or(0);
        // A child that is still running may have filled an open one by now.
        let bytes = fs::read(&path).or_else(|_| fs::read(path.with_extension(FULL)))?;
        let mut rest = &bytes[..];
        while let Some((entry, later)) = first_entry(process, rest) {
            take(&entry);
            rest = later;
        }
        _ = fs::remove_file(path);
    }
    Ok(())
}

/// Splits off the first record, and returns it with the remaining bytes.
fn first_entry(process: u32, bytes: &[u8]) -> Option<(JournalEntry<'_>, &[u8])> {
    use RecordKind::*;
    let (head, rest) = bytes.split_at_checked(HEAD)?;
    let kind =
        [Call, Kernel, Transfer, Queue, Build].into_iter().find(|kind| *kind as u8 == head[0])?;
    let (name, rest) = rest.split_at_checked(u16::from_ne_bytes([head[2], head[3]]).into())?;
    let (details, later) = rest.split_at_checked(head[1].into())?;
    let (name, record) = (String::from_utf8_lossy(name), bytemuck::pod_read_unaligned(&head[4..]));
    let details = bytemuck::try_pod_read_unaligned(details).unwrap_or_default();
    Some((JournalEntry { process, kind, name, record, details }, later))
}
