//! Copies the data that a call's pointer arguments refer to. Each parameter's role says how much there is.

use crate::memory::{self, Bytes, readable, written};
use clbind::layer::description::{Answer, Kind, Parameter, Role, Shape};

/// The most bytes that are copied of a property list, or of an array or a reply that may be truncated.
const MAX_BYTES: usize = 2048;
/// The most bytes that are copied of data that is needed whole, such as an array of handles. It only guards against an
/// absurd count.
const MAX_WHOLE: usize = 8 << 20;

/// Limits on how much of an argument is copied.
#[derive(Clone, Copy)]
pub struct CopyLimits {
    /// Of an array or a reply.
    bytes: usize,
    /// Of one string.
    characters: usize,
    /// How many strings of an array of strings.
    texts: u64,
}

impl CopyLimits {
    /// Enough for one line of a log.
    pub const CUT: Self = Self { bytes: MAX_BYTES, characters: 1024, texts: 64 };
    /// Enough for any sensible argument.
    pub const WHOLE: Self = Self { bytes: MAX_WHOLE, characters: MAX_WHOLE, texts: 1 << 16 };

    /// How many of the `bytes` of an array are copied.
    fn of(self, shape: &Shape, bytes: u64) -> usize {
        let most = match shape.kind {
            Kind::Counted(_) | Kind::Address => MAX_WHOLE,
            _ => self.bytes.max(shape.size),
        };
        bytes.min(most as u64) as usize
    }
}

/// A copy of what a parameter points to.
pub enum Contents {
    /// The argument is no pointer, or it is null, ignored, unreadable, or an output that has not been written.
    NotCopied,
    /// The start of an array of `count` elements. For untyped data and replies, `count` is in bytes.
    Elements {
        bytes: Bytes,
        count: u64,
    },
    Text(Text),
    /// The start of an array of `count` strings, each with its address.
    Texts {
        first: Vec<(u64, Option<Text>)>,
        count: u64,
    },
}

/// A copy of a string, without its NUL.
pub struct Text {
    pub bytes: Vec<u8>,
    /// Whether the original is longer.
    pub is_cut: bool,
}

impl Contents {
    /// The elements of an array of numbers or handles.
    pub fn words(&self, shape: &Shape) -> impl Iterator<Item = u64> + use<'_> {
        let bytes = if let Self::Elements { bytes, .. } = self { &bytes[..] } else { &[] };
        bytes.chunks_exact(shape.size.max(1)).map(memory::word)
    }
}

/// The description of a query's reply, if `parameter` receives the reply and the key among `words` is known.
pub fn answer(parameter: &Parameter, words: &[u64]) -> Option<&'static Answer> {
    let Role::Reply { key: Some(key), .. } = parameter.role else { return None };
    parameter.answers.iter().find(|answer| answer.key == words[key.position])
}

/// Copies what the driver will read through `parameter`, whose argument is `words[position]` and is not null.
///
/// # Safety
///
/// The pointers among `words`, and those that they lead to, must meet the condition of `memory::readable`.
pub(crate) unsafe fn input(
    parameter: &Parameter,
    position: usize,
    words: &[u64],
    limits: CopyLimits,
) -> Contents {
    let (shape, address) = (parameter.shape, words[position]);
    if parameter.only_if.is_some_and(|(other, values)| !values.contains(&words[other])) {
        return Contents::NotCopied;
    }
    let elements = |count: u64| {
        let size = limits.of(shape, count.saturating_mul(shape.size as u64));
        // SAFETY: the caller ensures the condition of `readable`.
        let bytes = unsafe { readable(address, size) };
        if bytes.len() < size { Contents::NotCopied } else { Contents::Elements { bytes, count } }
    };
    match parameter.role {
        Role::Reference { .. } => elements(1),
        Role::Array { length, .. } => elements(length as u64),
        // SAFETY: the caller ensures the condition of `readable` for both arrays and the strings.
        Role::Buffers { count, lengths, .. } if matches!(shape.kind, Kind::Character) => unsafe {
            texts(address, words[count.position], words[lengths.position], limits)
        },
        Role::Slice { count, written: false, .. }
        | Role::Buffers { count, .. }
        | Role::Lengths { count, .. }
        | Role::Offsets { count, .. }
        | Role::Data { count, .. } => elements(words[count.position]),
        Role::Input { count, .. } => elements(words[count.position] / shape.size as u64),
        Role::String { .. } => {
            // SAFETY: the caller ensures the condition of `readable`.
            unsafe { text(address, 0, limits) }.map_or(Contents::NotCopied, Contents::Text)
        }
        // SAFETY: the caller ensures the condition of `readable` for the array and the strings.
        Role::Strings { count, .. } => unsafe { texts(address, words[count.position], 0, limits) },
        // Its length is only known once it is parsed, so this also copies what follows it.
        // SAFETY: the caller ensures the condition of `readable`, which stops at the end of readable memory.
        Role::Properties { .. } => match unsafe { readable(address, MAX_BYTES) } {
            bytes if bytes.len() < shape.size => Contents::NotCopied,
            bytes => Contents::Elements { count: (bytes.len() / shape.size) as u64, bytes },
        },
        _ => Contents::NotCopied,
    }
}

/// Copies what the driver has written through `parameter`. `reported` is the size that the driver gave for a list or a
/// reply.
///
/// # Safety
///
/// The call must have succeeded with these `words`, so that the driver has written the output.
pub(crate) unsafe fn output(
    parameter: &Parameter,
    position: usize,
    words: &[u64],
    reported: u64,
    limits: CopyLimits,
) -> Option<Contents> {
    let (shape, address) = (parameter.shape, words[position]);
    let count = match parameter.role {
        _ if address == 0 || !parameter.is_followed => return None,
        Role::Out { .. } | Role::CountRet { .. } => 1,
        Role::Slice { count, written: true, .. } => words[count.position],
        Role::List { count, .. } | Role::Reply { count, .. } => reported.min(words[count.position]),
        _ => return None,
    };
    let size = count.saturating_mul(shape.size as u64);
    let shape = answer(parameter, words).map_or(shape, |answer| answer.shape);
    // SAFETY: the driver has written `size` bytes there, and no more than that are read.
    Some(Contents::Elements { bytes: unsafe { written(address, limits.of(shape, size)) }, count })
}

/// Copies a string of `length` characters or, if that is zero, one that ends at a NUL.
///
/// # Safety
///
/// `address` must meet the condition of `memory::readable`.
unsafe fn text(address: u64, length: u64, limits: CopyLimits) -> Option<Text> {
    if length == 0 {
        // SAFETY: the caller ensures the condition of `readable`.
        let (bytes, is_cut) = unsafe { memory::text(address, limits.characters) }?;
        return Some(Text { bytes, is_cut });
    }
    // SAFETY: the caller ensures the condition of `readable`.
    let bytes = unsafe { readable(address, length.min(limits.characters as u64) as usize) };
    (!bytes.is_empty())
        .then(|| Text { is_cut: bytes.len() as u64 != length, bytes: bytes.into_vec() })
}

/// Copies an array of `count` strings. `lengths` is the address of their lengths, or 0.
///
/// # Safety
///
/// Both arrays and the strings must meet the condition of `memory::readable`.
unsafe fn texts(address: u64, count: u64, lengths: u64, limits: CopyLimits) -> Contents {
    let size = count.min(limits.texts) as usize * size_of::<usize>();
    let [addresses, lengths] = [address, lengths]
        // SAFETY: the caller ensures the condition of `readable`, and nothing is read of a null array.
        .map(|array| unsafe { readable(array, if array == 0 { 0 } else { size }) });
    if addresses.len() < size {
        return Contents::NotCopied;
    }
    let [addresses, mut lengths] = [&addresses, &lengths]
        .map(|bytes| bytes.chunks_exact(size_of::<usize>()).map(memory::word));
    let first = addresses.map(|address| {
        let length = lengths.next().unwrap_or(0);
        // SAFETY: the caller ensures the condition of `readable` for each string that is not null.
        (address, (address != 0).then(|| unsafe { text(address, length, limits) }).flatten())
    });
    Contents::Texts { first: first.collect(), count }
}
