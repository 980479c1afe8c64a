//! How the profiler's measurements reach the command.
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

/// Each file of a process is twice as large as the one before, so that its space follows what it has measured.
const FILE_SIZES: [usize; 2] = [4 << 10, 256 << 10];
const LONGEST_NAME: usize = 4096;
const OPEN: &str = "open";
const FULL: &str = "full";

/// The first byte of a record. It is written last, and a zero there ends the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordKind {
    /// A call on the host, named by its command.
    Call = 1,
    /// A run on a device, named by its kernel.
    Kernel,
    /// Any other run, named by its command.
    Transfer,
    /// What to call a queue.
    Queue,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    pub thread: u32,
    pub queue: u32,
    /// Of the call, on the host's clock.
    pub start: u64,
    pub end: u64,
    pub bytes: u64,
    /// When a run was enqueued, began and ended, on the device's clock.
    pub on_device: [u64; 3],
}

/// The kind, the name's length, and the record.
const HEAD: usize = 4 + size_of::<Record>();

pub struct Writer {
    /// The paths of its files start with this. A process keeps its id through `exec`, so the time is in it too.
    stem: PathBuf,
    files: u64,
    /// There is none after a failure.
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

    /// The zeros are really written, since a full disk would otherwise end the program with a signal.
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

/// Gives `take` each record with its process, from the files that are full or else from all, and removes them.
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

fn first_record(bytes: &[u8]) -> Option<(RecordKind, &[u8], Record, &[u8])> {
    let (head, rest) = bytes.split_at_checked(HEAD)?;
    let mut kinds =
        [RecordKind::Call, RecordKind::Kernel, RecordKind::Transfer, RecordKind::Queue].into_iter();
    let kind = kinds.find(|kind| *kind as u8 == head[0])?;
    let (name, later) = rest.split_at_checked(u16::from_ne_bytes([head[2], head[3]]).into())?;
    Some((kind, name, bytemuck::pod_read_unaligned(&head[4..]), later))
}
