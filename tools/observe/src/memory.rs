//! Reads the program's memory through pointers that may be invalid, and decodes numbers from the bytes.

use smallvec::SmallVec;

/// Bytes copied from the program. Most arguments are a few numbers, which fit without an allocation.
pub type Bytes = SmallVec<[u8; 32]>;

/// The smallest page size of any system. Memory within one such page is readable as a whole or not at all.
const PAGE: u64 = 4096;

pub fn pointer(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// Decodes an unsigned number of 1, 2, 4 or 8 bytes.
pub fn word(bytes: &[u8]) -> u64 {
    match *bytes {
        [byte] => byte.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => bytes.first_chunk().copied().map_or(0, u64::from_ne_bytes),
    }
}

/// The value of a `word` that holds a signed number of `size` bytes.
pub fn signed(word: u64, size: usize) -> i64 {
    let unused = 64 - 8 * size.clamp(1, 8);
    (word << unused) as i64 >> unused
}

/// Copies memory that is known to be readable, such as an output that the driver has just written.
///
/// # Safety
///
/// `address` must not be null, and `size` bytes there must be readable.
pub(crate) unsafe fn written(address: u64, size: usize) -> Bytes {
    // SAFETY: the caller ensures that these bytes are readable, and they are copied at once.
    Bytes::from_slice(unsafe { std::slice::from_raw_parts(pointer(address), size) })
}

/// Copies up to `size` bytes, and stops at the first page that cannot be read.
///
/// Before a call, a pointer or its count may be wrong: a driver may refuse the call without following it. So the
/// operating system copies the bytes, and reports a bad address where our own read would crash.
///
/// # Safety
///
/// On Linux, Android and Windows any address will do. On other systems the bytes must be readable.
pub unsafe fn readable(address: u64, size: usize) -> Bytes {
    if is_on_stack(address, size) {
        // SAFETY: the bytes lie between our frame and the end of this thread's stack, all of which is mapped.
        return unsafe { written(address, size) };
    }
    let mut bytes = Bytes::new();
    while bytes.len() < size {
        let (start, at) = (bytes.len(), address.wrapping_add(bytes.len() as u64));
        bytes.resize(size.min(start + (PAGE - at % PAGE) as usize), 0);
        // SAFETY: the system checks the address, or else the caller ensures that it is readable.
        if !unsafe { copy(at, &mut bytes[start..]) } {
            bytes.truncate(start);
            break;
        }
    }
    bytes
}

/// Copies at most `most` bytes of a string that ends at a NUL. Also returns whether it was truncated.
///
/// # Safety
///
/// `address` must meet the condition of [`readable`].
pub unsafe fn text(address: u64, most: usize) -> Option<(Vec<u8>, bool)> {
    let mut text = Vec::new();
    while text.len() < most {
        let at = address.wrapping_add(text.len() as u64);
        // SAFETY: the caller ensures the condition of `readable`, and a piece ends with its page.
        let piece = unsafe { readable(at, ((PAGE - at % PAGE) as usize).min(most - text.len())) };
        if piece.is_empty() {
            break;
        }
        let end = piece.iter().position(|byte| *byte == 0);
        text.extend(&piece[..end.unwrap_or(piece.len())]);
        if end.is_some() {
            return Some((text, false));
        }
    }
    (!text.is_empty()).then_some((text, true))
}

/// Whether the bytes lie in the frames of our callers, which saves the system call for most arguments.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn is_on_stack(address: u64, size: usize) -> bool {
    thread_local!(static STACK: [u64; 2] = stack_bounds());
    let ([start, end], here) = (STACK.with(|stack| *stack), (&raw const address).addr() as u64);
    // A coroutine runs on a stack that the system does not know of.
    start <= here && here <= address && address.saturating_add(size as u64) <= end
}

/// Where this thread's stack starts and ends, or zeros if the system does not say.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn stack_bounds() -> [u64; 2] {
    // SAFETY: zeros are valid attributes, which are read and destroyed only once they have been filled.
    unsafe {
        let (mut attributes, mut start, mut length) = (std::mem::zeroed(), std::ptr::null_mut(), 0);
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut start, &mut length);
            libc::pthread_attr_destroy(&mut attributes);
        }
        [start.addr() as u64, (start.addr() + length) as u64]
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn is_on_stack(_: u64, _: usize) -> bool {
    false
}

/// Fills `into` from `address`, and returns whether that memory could be read.
///
/// # Safety
///
/// Any address will do. It is `unsafe` only to match the version for other systems.
#[cfg(any(target_os = "linux", target_os = "android"))]
unsafe fn copy(address: u64, into: &mut [u8]) -> bool {
    let [to, from] = [into.as_mut_ptr(), pointer(address)]
        .map(|start| libc::iovec { iov_base: start.cast(), iov_len: into.len() });
    // SAFETY: the kernel checks the source, and writes at most `into.len()` bytes to `into`.
    unsafe {
        libc::process_vm_readv(crate::process::id() as i32, &to, 1, &from, 1, 0)
            == into.len() as isize
    }
}

/// # Safety
///
/// Any address will do. It is `unsafe` only to match the version for other systems.
#[cfg(windows)]
unsafe fn copy(address: u64, into: &mut [u8]) -> bool {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentProcess() -> isize;
        fn ReadProcessMemory(
            process: isize,
            from: *const u8,
            to: *mut u8,
            size: usize,
            read: *mut usize,
        ) -> i32;
    }
    // SAFETY: the system checks the source, and writes at most `into.len()` bytes to `into`.
    unsafe {
        ReadProcessMemory(
            GetCurrentProcess(),
            pointer(address),
            into.as_mut_ptr(),
            into.len(),
            &mut 0,
        ) != 0
    }
}

/// Other systems have no call that reads memory safely, so a bad pointer crashes there.
///
/// # Safety
///
/// As many bytes as `into` has must be readable at `address`.
#[cfg(not(any(target_os = "linux", target_os = "android", windows)))]
unsafe fn copy(address: u64, into: &mut [u8]) -> bool {
    // SAFETY: the caller ensures that the source is readable, and `into` is borrowed exclusively.
    unsafe { pointer(address).copy_to_nonoverlapping(into.as_mut_ptr(), into.len()) };
    true
}
