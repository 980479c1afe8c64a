//! The table in which the checker keeps a process's unfinished commands.
//!
//! It is a file that is mapped into the process. So an entry costs no system call, and the command `clbind` can read the
//! table after the process has died.

use crate::system;
use bytemuck::{Pod, Zeroable};
use clbind_observe::process;
use memmap2::MmapMut;
use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
};

/// How many commands the table holds.
pub const ENTRIES: usize = 32;
const MOST_ARGUMENTS: usize = 24;
const EXTENSION: &str = "unfinished";

/// A name of up to `N` bytes, with zeros after it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name<const N: usize>([u8; N]);

impl<const N: usize> Name<N> {
    pub fn new(name: &str) -> Self {
        let (mut bytes, length) = ([0; N], name.len().min(N));
        bytes[..length].copy_from_slice(&name.as_bytes()[..length]);
        Self(bytes)
    }

    fn is_empty(&self) -> bool {
        self.0[0] == 0
    }
}

impl<const N: usize> fmt::Display for Name<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.split(|byte| *byte == 0).next().unwrap_or_default().escape_ascii().fmt(f)
    }
}

/// An argument of a kernel, or an object that another command works on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Operand {
    /// An object's kind, such as `buffer`. It is empty for a value.
    kind: Name<16>,
    /// An object's ordinal, or the bits of a value.
    number: u64,
    /// Its size, or 0 for an object that has none.
    bytes: u64,
}

impl Operand {
    const LOCAL: &str = "local";

    pub fn object(object: &clbind_observe::Object) -> Self {
        let bytes = object.size.unwrap_or(0);
        Self { kind: Name::new(object.kind), number: object.ordinal, bytes }
    }

    pub fn local(bytes: u64) -> Self {
        Self { kind: Name::new(Self::LOCAL), number: 0, bytes }
    }

    /// A value of `bytes` bytes. Its `bits` are shown if there are at most eight.
    pub fn value(bits: u64, bytes: u64) -> Self {
        Self { kind: Name::zeroed(), number: bits, bytes }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, number, bytes } = self;
        match bytes {
            0 if kind.is_empty() => f.write_str("unset"),
            1 | 2 | 4 | 8 if kind.is_empty() && *number < 1 << 24 => write!(f, "{number}"),
            1 | 2 | 4 | 8 if kind.is_empty() => write!(f, "{number:#x}"),
            _ if kind.is_empty() => write!(f, "a value of {bytes} bytes"),
            _ if *number == 0 => write!(f, "{bytes} {kind} bytes"),
            0 => write!(f, "{kind}#{number}"),
            _ => write!(f, "{kind}#{number} of {bytes} bytes"),
        }
    }
}

/// A command that has been enqueued, and is not known to have ended.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// It counts the process's commands from 1, and is 0 in a free entry.
    pub sequence: u64,
    pub command: Name<48>,
    /// Its queue's ordinal.
    pub queue: u64,
    /// Its kernel's name, which is empty if it is no launch.
    pub kernel: Name<96>,
    /// A launch's sizes, with zeros for the dimensions that it does not give.
    pub global: [u64; 3],
    pub local: [u64; 3],
    /// How many operands it has, of which only the first are kept.
    count: u64,
    operands: [Operand; MOST_ARGUMENTS],
}

impl Entry {
    pub fn set_operands(&mut self, operands: impl Iterator<Item = Operand>) {
        self.count = 0;
        for operand in operands {
            if let Some(own) = self.operands.get_mut(self.count as usize) {
                *own = operand;
            }
            self.count += 1;
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kept = self.operands.iter().take(self.count as usize).map(Operand::to_string);
        let cut = (self.count > MOST_ARGUMENTS as u64).then(|| "..".to_owned());
        let operands = Vec::from_iter(kept.chain(cut)).join(", ");
        match self.kernel.is_empty() {
            true => write!(f, "{}({operands})", self.command)?,
            false => write!(f, "kernel \"{}\"({operands})", self.kernel)?,
        }
        write!(f, " on queue#{}", self.queue)?;
        for (name, sizes) in [("global", self.global), ("local", self.local)] {
            let sizes = Vec::from_iter(sizes.into_iter().take_while(|size| *size != 0));
            sizes.first().into_iter().try_for_each(|_| write!(f, ", {name} size {sizes:?}"))?;
        }
        Ok(())
    }
}

/// One line for each of `entries` that is in use, oldest first. Equal commands share a line.
pub fn lines(entries: &[Entry]) -> Vec<String> {
    let mut used = Vec::from_iter(entries.iter().filter(|entry| entry.sequence != 0));
    used.sort_by_key(|entry| entry.sequence);
    let mut lines = Vec::new();
    for line in used.into_iter().map(|entry| format!("unfinished: {entry}")) {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

/// The table of this process.
pub struct Table {
    memory: MmapMut,
    path: Option<PathBuf>,
}

impl Table {
    /// Makes the table in `folder`. Where that cannot be written, only this process can read the table.
    pub fn new(folder: Option<&Path>) -> io::Result<Self> {
        const SIZE: usize = ENTRIES * size_of::<Entry>();
        let name = format!("{}-{}.{EXTENSION}", process::id(), process::now());
        let path = folder.map(|folder| folder.join(name));
        let shared = path.as_ref().and_then(|path| system::map_new_file(path, SIZE).ok());
        Ok(Self { memory: shared.map_or_else(|| MmapMut::map_anon(SIZE), Ok)?, path })
    }

    pub fn entries(&mut self) -> &mut [Entry] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    /// Removes the file, to show that the process has reached its exit.
    pub fn remove_file(&mut self) {
        self.path.take().into_iter().for_each(|path| _ = fs::remove_file(path));
    }
}

/// The id and the `lines` of each process that has left a table in `folder`.
pub fn left_in(folder: &Path) -> Vec<(u32, Vec<String>)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let read = |path: PathBuf| {
        let process = path.file_name()?.to_str()?.split_once('-')?.0.parse().ok()?;
        let bytes = fs::read(path).ok()?;
        let entries = bytes.chunks_exact(size_of::<Entry>()).map(bytemuck::pod_read_unaligned);
        Some((process, lines(&Vec::from_iter(entries))))
    };
    paths
        .filter(|path| path.extension().is_some_and(|end| end == EXTENSION))
        .flat_map(read)
        .collect()
}
