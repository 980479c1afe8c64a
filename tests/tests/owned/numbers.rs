//! Flags and enumerations.

use clbind::{owned::*, sys};

#[test]
fn flags_keep_bits_that_have_no_name() {
    let flags = MemFlags::READ_ONLY | MemFlags::from_raw(1 << 62);
    assert_eq!(flags.as_raw(), sys::CL_MEM_READ_ONLY | 1 << 62);
    assert_eq!(format!("{flags:?}"), "CL_MEM_READ_ONLY | 0x4000000000000000");
    assert!(flags.contains(MemFlags::READ_ONLY) && !MemFlags::READ_ONLY.contains(flags));
    assert_eq!((flags - MemFlags::READ_ONLY).as_raw(), 1 << 62);
    assert!((flags & MemFlags::WRITE_ONLY).is_empty() && MemFlags::default().is_empty());
}

#[test]
fn an_enumeration_matches_and_keeps_values_that_have_no_name() {
    let describe = |status| match status {
        BuildStatus::ERROR => "failed".to_owned(),
        other => other.to_string(),
    };
    let statuses = [sys::CL_BUILD_ERROR, sys::CL_BUILD_NONE, -77].map(BuildStatus::from_raw);
    assert_eq!(statuses.map(describe), ["failed", "CL_BUILD_NONE", "-77"]);
    assert_eq!(ExecutionStatus::from_raw(-5).to_string(), "CL_OUT_OF_RESOURCES");
}

#[test]
fn types_cross_threads_where_the_specification_allows() {
    fn shared<T: Clone + Send + Sync>() {}
    fn sent<T: Send>() {}
    shared::<(Platform, Device, Context, Queue, Program, Event, Sampler, Semaphore, Accelerator)>();
    shared::<(Memory, Buffer<f32>, Image, Pipe, Svm<u8>, Usm<u8>, QueueProperties, Error)>();
    sent::<(Kernel, CommandBuffer, UserEvent, Transfer<u8>, MappedMut<u8>, MappedImage<u8>)>();
    assert_eq!(size_of::<Queue>(), size_of::<sys::cl_command_queue>());
}
