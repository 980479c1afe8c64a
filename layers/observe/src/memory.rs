//! Reads the program's memory.

/// No system has smaller pages, so a piece that stays within one of these is readable as a whole or not at all.
const PAGE: u64 = 4096;

pub(crate) fn pointer(address: u64) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// A number of 1, 2, 4 or 8 bytes.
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

/// What a driver has just written.
pub(crate) unsafe fn written(address: u64, size: usize) -> Vec<u8> {
    unsafe { std::slice::from_raw_parts(pointer(address), size) }.to_vec()
}

/// As many of `size` bytes as can be read.
///
/// Before a call, nothing shows whether a pointer or its count is right: a driver may refuse the call without
/// following it. So the system copies the bytes, and reports a bad address where our own read would crash.
pub(crate) unsafe fn readable(address: u64, size: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size {
        let (start, at) = (bytes.len(), address.wrapping_add(bytes.len() as u64));
        bytes.resize(size.min(start + (PAGE - at % PAGE) as usize), 0);
        if !unsafe { copy(at, &mut bytes[start..]) } {
            bytes.truncate(start);
            break;
        }
    }
    bytes
}

#[cfg(any(target_os = "linux", target_os = "android"))]
unsafe fn copy(address: u64, into: &mut [u8]) -> bool {
    let [to, from] = [into.as_mut_ptr(), pointer(address)]
        .map(|start| libc::iovec { iov_base: start.cast(), iov_len: into.len() });
    unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) == into.len() as isize }
}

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

/// Other systems have no such call, and there a bad pointer does crash.
#[cfg(not(any(target_os = "linux", target_os = "android", windows)))]
unsafe fn copy(address: u64, into: &mut [u8]) -> bool {
    unsafe { pointer(address).copy_to_nonoverlapping(into.as_mut_ptr(), into.len()) };
    true
}
