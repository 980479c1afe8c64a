//! Tables from single functions, and the helpers of `implement` against the wrappers.

use clbind::{
    Error, Problem,
    core_api::{self, info},
    implement::{Entries, Query, created, list},
    khr_semaphore, properties,
    query::ProgramInfo,
    sys::*,
};
use std::{
    ffi::c_void,
    ptr::{self, null, null_mut},
};

fn some<T>(from_raw: fn(*mut c_void) -> T) -> T {
    from_raw(ptr::without_provenance_mut(8))
}

#[test]
fn a_table_has_the_functions_that_it_is_given_and_no_others() {
    unsafe extern "system" fn create(
        context: cl_context,
        _: *const u64,
        status: *mut cl_int,
    ) -> cl_semaphore_khr {
        let outcome = if context == some(cl_context::from_raw) {
            Ok(some(cl_semaphore_khr::from_raw))
        } else {
            Err(CL_INVALID_CONTEXT)
        };
        unsafe { created(outcome, status) }
    }
    let mut raw = khr_semaphore::Raw::EMPTY;
    raw.clCreateSemaphoreWithPropertiesKHR = Some(create);
    let binary = khr_semaphore::Properties::binary();
    unsafe {
        let khr = khr_semaphore::Functions::from_raw(raw);
        let semaphore =
            khr.create_semaphore_with_properties(some(cl_context::from_raw), &binary).unwrap();
        assert_eq!(
            khr.retain_semaphore(semaphore),
            Err(Error::Missing { command: "clRetainSemaphoreKHR" })
        );
        let other = cl_context::from_raw(ptr::without_provenance_mut(16));
        let refusal = khr.create_semaphore_with_properties(other, &binary).unwrap_err();
        assert_eq!(refusal.status(), Some(CL_INVALID_CONTEXT));
        assert!(create(other, null(), null_mut()).is_null());
    }
}

unsafe extern "system" fn device_info(
    _: cl_device_id,
    key: u32,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    unsafe { Query::new(key, size, value, size_ret) }
        .answer(info::DeviceName, || "name".into())
        .answer(info::DeviceName, || unreachable!())
        .answer(info::DeviceAvailable, || true)
        .answer(info::DeviceGlobalMemSize, || 1 << 40)
        .answer(info::DeviceMaxWorkItemSizes, || vec![1, 2, 3])
        .answer(info::DeviceParentDevice.optional(), || None)
        .status()
}

#[test]
fn the_wrappers_read_what_a_query_writes() {
    unsafe extern "system" fn program_info(
        _: cl_program,
        key: u32,
        size: usize,
        value: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        unsafe { Query::new(key, size, value, size_ret) }
            .answer(info::ProgramBinarySizes, || vec![2, 0, 1])
            .answer(info::ProgramBinaries, || vec![vec![1, 2], vec![], vec![3]])
            .status()
    }
    let (mut raw, device) = (core_api::Raw::EMPTY, some(cl_device_id::from_raw));
    raw.clGetDeviceInfo = Some(device_info);
    raw.clGetProgramInfo = Some(program_info);
    unsafe {
        let cl = core_api::Functions::from_raw(raw);
        assert_eq!(cl.get_device_info(device, info::DeviceName).unwrap(), "name");
        assert_eq!(cl.get_device_info(device, info::DeviceAvailable), Ok(true));
        assert_eq!(cl.get_device_info(device, info::DeviceGlobalMemSize), Ok(1 << 40));
        assert_eq!(cl.get_device_info(device, info::DeviceMaxWorkItemSizes).unwrap(), [1, 2, 3]);
        assert_eq!(cl.get_device_info(device, info::DeviceParentDevice.optional()), Ok(None));
        let refusal = cl.get_device_info(device, info::DeviceVendor).unwrap_err();
        assert_eq!(refusal.status(), Some(CL_INVALID_VALUE));
        let binaries = cl.get_program_info(some(cl_program::from_raw), info::ProgramBinaries);
        assert_eq!(binaries.unwrap(), [&[1, 2][..], &[], &[3]]);
    }
}

#[test]
fn a_reply_or_a_list_stays_within_its_room() {
    let ask = |room| {
        let (mut bytes, mut size) = ([9u8; 7], 99);
        let status = unsafe {
            device_info(
                cl_device_id::NULL,
                CL_DEVICE_NAME,
                room,
                bytes[1..].as_mut_ptr().cast(),
                &mut size,
            )
        };
        (status, bytes, size)
    };
    assert_eq!(ask(4), (CL_INVALID_VALUE, [9; 7], 99));
    assert_eq!(ask(6), (CL_SUCCESS, *b"\x09name\0\x09", 5));
    let (mut items, mut count) = ([0; 3], 0);
    unsafe {
        assert_eq!(list(&[1, 2, 3], 2, items.as_mut_ptr(), &mut count), CL_SUCCESS);
        assert_eq!((items, count), ([1, 2, 0], 3));
        assert_eq!(list(&[1], 0, items.as_mut_ptr(), &mut count), CL_INVALID_VALUE);
        assert_eq!(list(&[1], 1, null_mut(), null_mut()), CL_INVALID_VALUE);
    }
}

#[test]
fn a_binary_is_never_larger_than_the_size_that_was_given_for_it() {
    let ask = |answers: fn(Query<ProgramInfo>) -> Query<ProgramInfo>| {
        let mut buffer = [9u8; 6];
        let mut pointers = [buffer.as_mut_ptr()];
        let (room, value) = (size_of_val(&pointers), pointers.as_mut_ptr().cast());
        let query = unsafe { Query::new(CL_PROGRAM_BINARIES, room, value, null_mut()) };
        (answers(query).status(), buffer)
    };
    use info::{ProgramBinaries as Binaries, ProgramBinarySizes as Sizes};
    let refused = (CL_INVALID_VALUE, [9; 6]);
    assert_eq!(
        ask(|query| query.answer(Sizes, || vec![4]).answer(Binaries, || vec![vec![1; 4096]])),
        refused
    );
    assert_eq!(
        ask(|query| query.answer(Binaries, || vec![vec![1; 5]]).answer(Sizes, || vec![4])),
        refused
    );
    assert_eq!(ask(|query| query.answer(Binaries, || vec![vec![1; 4]])), refused);
    assert_eq!(
        ask(|query| query.answer(Binaries, || vec![vec![1; 4]]).answer(Sizes, || vec![4])),
        (CL_SUCCESS, [1, 1, 1, 1, 9, 9])
    );
}

#[test]
fn a_property_list_is_walked_by_the_rules_of_the_wrappers() {
    type Walked<Word> = Result<Vec<(Word, Vec<Word>)>, Problem>;
    fn walk<K: properties::Kind>(list: *const K::Word) -> Walked<K::Word> {
        Ok(unsafe { Entries::<K>::from_ptr(list) }?
            .iter()
            .map(|(key, value)| (key, value.to_vec()))
            .collect())
    }
    let semaphore = |words: &[u64]| walk::<properties::Semaphore>(words.as_ptr());
    assert_eq!(
        semaphore(&[0x2053, 8, 16, 0, 0x9999, 0, 0x203D, 1, 0]),
        Ok(vec![(0x2053, vec![8, 16]), (0x9999, vec![0]), (0x203D, vec![1])])
    );
    assert_eq!(semaphore(&[0x203D, 1, 0x203D, 1, 0]), Err(Problem::DuplicateKey(0x203D)));
    assert_eq!(
        walk::<properties::Semaphore>(null()),
        Err(Problem::MissingKey("CL_SEMAPHORE_TYPE_KHR"))
    );
    assert_eq!(walk::<properties::Queue>(null()), Ok(vec![]));
    // Names of compute units end in -1, and may be zero.
    assert_eq!(
        walk::<properties::Partition>([0x4052, 0, 1, -1, 0].as_ptr()),
        Ok(vec![(0x4052, vec![0, 1])])
    );
}

#[test]
fn a_description_says_what_host_memory_is_and_what_the_command_does_with_it() {
    use clbind::layer::{self, Layer, Next, Site, description::*};
    /// A layer that checks the description which `around` is given.
    struct Describing;
    impl Layer for Describing {
        unsafe fn around(&self, write: &Command, _: &mut [u64], _: impl Fn(&[u64]) -> u64) -> u64 {
            let at = |name| write.parameters.iter().position(|own| own.name == name).unwrap();
            let (parameters, effects) = (write.parameters, write.effects);
            let Role::Bytes { count, blocking: Some(blocking), .. } = parameters[at("ptr")].role
            else {
                panic!()
            };
            assert_eq!([count.position, blocking.position], [at("size"), at("blocking_write")]);
            assert!(!parameters[at("ptr")].is_nullable);
            assert!(parameters[at("event")].is_nullable);
            assert!(matches!(effects.blocks, Blocking::If { flag, .. } if flag == blocking));
            assert_eq!(effects.reads[0].memory.name, "ptr");
            assert_eq!(effects.writes[0].memory.name, "buffer");
            let given = Handle::named(effects.gives[0].handle).unwrap();
            assert_eq!(given.release, Some("clReleaseEvent"));
            0
        }
    }
    impl Site for Describing {
        type Layer = Self;
        fn layer() -> &'static Self {
            &Self
        }
        fn next() -> impl std::ops::Deref<Target = Next> {
            &Next::EMPTY
        }
    }
    unsafe {
        let cl = core_api::Functions::new(&clbind::Library::from_fn(layer::function::<Describing>));
        // A panic in the layer would be an error here.
        cl.enqueue_write_buffer(
            some(cl_command_queue::from_raw),
            some(cl_mem::from_raw),
            0,
            &[1u8],
            &[],
            None,
        )
        .unwrap();
    }
}
