//! The files through which the profiler sends its measurements to the command `clbind`.
//!
//! Each process writes records into small files that are mapped into its memory. So a record costs no system call,
//! nobody waits for a reader, and a crash loses nothing. The command reads and removes each file that is full.

use crate::system;
use bytemuck::{Pod, Zeroable};
use clbind_observe::process;
use memmap2::MmapMut;
use std::{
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

/// The size of all that comes before the name: the kind, a byte of padding, the name's length, and the record.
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
        let name = &name.as_bytes()[..name.len().min(LONGEST_NAME)];
        if self.used + HEAD + name.len() > self.size {
            self.next_file(HEAD + name.len());
        }
        let Some(file) = &mut self.current else { return };
        let place = &mut file[self.used..][..HEAD + name.len()];
        place[2..4].copy_from_slice(&(name.len() as u16).to_ne_bytes());
        place[4..HEAD].copy_from_slice(bytemuck::bytes_of(record));
        place[HEAD..].copy_from_slice(name);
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
            match self.create() {
                Ok(file) => self.current = Some(file),
                // The command has ended, and this process has outlived it.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => {
                    system::print_error(&format!("clbind: the profile ends here: {error}\n"))
                }
            }
        });
    }

    /// Creates and maps the next file. It writes real zeros, since a sparse file on a full disk would end the program
    /// with a signal.
    fn create(&self) -> io::Result<MmapMut> {
        let file = system::private_file_options()
            .read(true)
            .write(true)
            .create_new(true)
            .open(self.path(OPEN))?;
        static ZEROS: [u8; 32 << 10] = [0; _];
        let zeros = &ZEROS[..self.size.min(ZEROS.len())];
        (0..self.size / zeros.len()).try_for_each(|_| system::write(&file, zeros))?;
        // SAFETY: no other process changes the file.
        unsafe { MmapMut::map_mut(&file) }
    }
}

/// Gives `take` each record with its process id, and removes the files that it has read. It reads only full files,
/// unless this `is_last`.
pub fn drain(
    folder: &Path,
    is_last: bool,
    mut take: impl FnMut(u32, RecordKind, &str, Record),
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
        while let Some((kind, name, record, later)) = first_record(rest) {
            take(process, kind, &String::from_utf8_lossy(name), record);
            rest = later;
        }
        _ = fs::remove_file(path);
    }
    Ok(())
}

/// Splits off the first record. Returns its kind, its name, the record and the remaining bytes.
fn first_record(bytes: &[u8]) -> Option<(RecordKind, &[u8], Record, &[u8])> {
    let (head, rest) = bytes.split_at_checked(HEAD)?;
    let mut kinds =
        [RecordKind::Call, RecordKind::Kernel, RecordKind::Transfer, RecordKind::Queue].into_iter();
    let kind = kinds.find(|kind| *kind as u8 == head[0])?;
    let (name, later) = rest.split_at_checked(u16::from_ne_bytes([head[2], head[3]]).into())?;
    Some((kind, name, bytemuck::pod_read_unaligned(&head[4..]), later))
}
