//! A layer in this very program, under a loader of our own with twenty platforms.

use clbind::{
    Library, Version,
    core_api::{self, info},
    implement::{Query, list},
    layer::{Change, Layer, Next, description::Command},
    sys::*,
};
use clbind_tests::name_version;
use std::{
    ffi::{CStr, c_char, c_void},
    mem::transmute,
    ptr::{self, null, null_mut},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst},
    },
};

/// The layer under test. It notes the commands that it sees, and how often it is ended.
struct Tested;

static ENDS: AtomicU32 = AtomicU32::new(0);

/// The commands that `around` has seen, and `after_end`.
static SEEN: Mutex<Vec<&str>> = Mutex::new(Vec::new());

impl Layer for Tested {
    const AROUND_OVERRIDES: bool = true;

    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        SEEN.lock().unwrap().push(command.name);
        pass_on(arguments)
    }

    fn after_end(&self) {
        SEEN.lock().unwrap().push("after_end");
    }

    fn changes(&self) -> &[Change] {
        &[
            Change::Add("cl_khr_semaphore", Version { major: 1, minor: 2, patch: 3 }),
            Change::Hide("cl_khr_terminate_context"),
        ]
    }

    fn end(&self, _: &Next) {
        ENDS.fetch_add(1, SeqCst);
    }

    unsafe fn retain_semaphore_khr(&self, _: &Next, _: cl_semaphore_khr) -> cl_int {
        77
    }

    unsafe fn set_perf_hint_qcom(&self, next: &Next, context: cl_context, hint: u32) -> cl_int {
        1000 + unsafe { next.set_perf_hint_qcom(context, hint) }
    }

    unsafe fn flush(&self, _: &Next, _: cl_command_queue) -> cl_int {
        panic!("in a layer")
    }

    unsafe fn create_user_event(&self, _: &Next, _: cl_context, _: *mut cl_int) -> cl_event {
        panic!("in a layer")
    }
}

clbind::export_layer!("tested", Tested, |_| Tested);

unsafe extern "system" {
    fn clGetLayerInfo(key: u32, size: usize, value: *mut c_void, size_ret: *mut usize) -> cl_int;
    fn clInitLayer(
        _: u32,
        _: *const cl_icd_dispatch,
        _: *mut u32,
        _: *mut *const cl_icd_dispatch,
    ) -> cl_int;
    fn clInitLayerWithProperties(
        _: u32,
        _: *const cl_icd_dispatch,
        _: *mut u32,
        _: *mut *const cl_icd_dispatch,
        _: *const u64,
    ) -> cl_int;
    fn clDeinitLayer() -> cl_int;
}

/// Each platform has one device with its own number. Only the second has semaphores.
fn platform(number: usize) -> cl_platform_id {
    cl_platform_id::from_raw(ptr::without_provenance_mut(number))
}

/// The number of the platform that the loader takes for null. With 0 it refuses null, as the loader of Khronos does.
static DEFAULT: AtomicUsize = AtomicUsize::new(1);

fn meant(id: cl_platform_id) -> Option<usize> {
    [id.as_raw().addr(), DEFAULT.load(SeqCst)].into_iter().find(|number| *number != 0)
}

fn extensions(number: usize) -> &'static str {
    ["cl_khr_terminate_context cl_qcom_perf_hint", "cl_khr_semaphore cl_qcom_perf_hint"]
        [usize::from(number == 2)]
}

fn entry(name: &str) -> cl_name_version {
    name_version(name, 1 << 22)
}

const LOADER: cl_icd_dispatch = {
    unsafe extern "system" fn platforms(
        room: u32,
        all: *mut cl_platform_id,
        count: *mut u32,
    ) -> cl_int {
        unsafe { list(&Vec::from_iter((1..=20).map(platform)), room, all, count) }
    }
    unsafe extern "system" fn devices(
        id: cl_platform_id,
        _: u64,
        room: u32,
        all: *mut cl_device_id,
        count: *mut u32,
    ) -> cl_int {
        let Some(number) = meant(id) else { return CL_INVALID_PLATFORM };
        unsafe { list(&[cl_device_id::from_raw(platform(number).as_raw())], room, all, count) }
    }
    unsafe extern "system" fn platform_info(
        _: cl_platform_id,
        key: u32,
        size: usize,
        to: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        unsafe { Query::new(key, size, to, size_ret) }
            .answer(info::PlatformExtensions, || "cl_khr_icd  ".into())
            .status()
    }
    unsafe extern "system" fn device_info(
        id: cl_device_id,
        key: u32,
        size: usize,
        to: *mut c_void,
        size_ret: *mut usize,
    ) -> cl_int {
        let names = extensions(id.as_raw().addr());
        unsafe { Query::new(key, size, to, size_ret) }
            .answer(info::DevicePlatform, || platform(id.as_raw().addr()))
            .answer(info::DeviceExtensions, || names.into())
            .answer(info::DeviceExtensionsWithVersion, || names.split(' ').map(entry).collect())
            .status()
    }
    extern "system" fn answer<const STATUS: i32, T>(_: T) -> cl_int {
        STATUS
    }
    extern "system" fn hint<const STATUS: i32>(_: cl_context, _: u32) -> cl_int {
        STATUS
    }
    unsafe extern "system" fn find(id: cl_platform_id, name: *const c_char) -> *mut c_void {
        let Some(number) = meant(id) else { return null_mut() };
        match (unsafe { CStr::from_ptr(name) }.to_bytes(), number) {
            (b"clSetPerfHintQCOM", 2) => hint::<2> as _,
            (b"clSetPerfHintQCOM", _) => hint::<1> as _,
            (b"clRetainSemaphoreKHR", 2) | (b"clTerminateContextKHR" | b"clUnknownACME", _) => {
                answer::<5, usize> as _
            }
            _ => null_mut(),
        }
    }
    let mut table = cl_icd_dispatch::EMPTY;
    table.clGetPlatformIDs = Some(platforms);
    table.clGetPlatformInfo = Some(platform_info);
    table.clGetDeviceIDs = Some(devices);
    table.clGetDeviceInfo = Some(device_info);
    table.clFinish = Some(answer::<3, _>);
    table.clRetainDevice = Some(answer::<4, _>);
    table.clGetExtensionFunctionAddressForPlatform = Some(find);
    table
};

/// There is one layer, so the tests take turns.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    unsafe { clDeinitLayer() };
    DEFAULT.store(1, SeqCst);
    turn
}

unsafe fn start(length: u32, properties: *const u64) -> Result<(u32, cl_icd_dispatch), cl_int> {
    let (mut own, mut table) = (0, null());
    match unsafe { clInitLayerWithProperties(length, &LOADER, &mut own, &mut table, properties) } {
        CL_SUCCESS => Ok((own, unsafe { *table })),
        status => Err(status),
    }
}

unsafe fn address(table: &cl_icd_dispatch, number: usize, name: &CStr) -> *mut c_void {
    let lookup = table.clGetExtensionFunctionAddressForPlatform.unwrap();
    unsafe { lookup(platform(number), name.as_ptr()) }
}

/// The status of a function that takes one handle, if the platform has it.
unsafe fn status_of(table: &cl_icd_dispatch, number: usize, name: &CStr) -> Option<cl_int> {
    let function: Option<extern "system" fn(usize) -> cl_int> =
        unsafe { transmute(address(table, number, name)) };
    function.map(|function| function(0))
}

unsafe fn hint_of(table: &cl_icd_dispatch, number: usize) -> clSetPerfHintQCOM_fn {
    unsafe { transmute(address(table, number, c"clSetPerfHintQCOM")) }
}

#[test]
fn it_starts_and_ends_as_the_specification_says() {
    let (_turn, before) = (turn(), ENDS.load(SeqCst));
    let (mut version, mut name, mut length, mut table) = (0u32, [1u8; 8], 0, null());
    unsafe {
        assert_eq!(clGetLayerInfo(0x4240, 4, (&raw mut version).cast(), null_mut()), CL_SUCCESS);
        assert_eq!(clGetLayerInfo(0x4241, 8, name.as_mut_ptr().cast(), null_mut()), CL_SUCCESS);
        assert_eq!((version, &name), (100, b"tested\0\x01"));
        assert_eq!(clGetLayerInfo(0x4242, 0, null_mut(), null_mut()), CL_INVALID_VALUE);
        let refusals = [
            clInitLayer(0, &LOADER, &mut length, &mut table),
            clInitLayer(150, null(), &mut length, &mut table),
            clInitLayer(150, &LOADER, null_mut(), &mut table),
            clInitLayer(150, &LOADER, &mut length, null_mut()),
        ];
        assert_eq!(refusals, [CL_INVALID_VALUE; 4]);
        assert_eq!(start(150, [1, 1, 0].as_ptr()).unwrap_err(), CL_INVALID_PROPERTY);
        assert_eq!(start(200, &0).unwrap().0, 150);
        assert_eq!(start(150, null()).unwrap_err(), CL_INVALID_OPERATION);
        assert_eq!([clDeinitLayer(), clDeinitLayer()], [CL_SUCCESS, CL_INVALID_OPERATION]);
        assert_eq!(ENDS.load(SeqCst), before + 1);
        assert_eq!((clInitLayer(150, &LOADER, &mut length, &mut table), length), (CL_SUCCESS, 150));
    }
}

#[test]
fn empty_slots_and_those_past_a_short_table_are_errors() {
    for (length, retained) in [(150, 4), (48, CL_INVALID_OPERATION)] {
        let _turn = turn();
        unsafe {
            let (own, table) = start(length, null()).unwrap();
            assert_eq!((own, table.clFinish.unwrap()(cl_command_queue::NULL)), (length, 3));
            assert_eq!(table.clRetainDevice.unwrap()(cl_device_id::NULL), retained);
            let mut status = 0;
            assert!(table.clCreateKernel.unwrap()(cl_program::NULL, null(), &mut status).is_null());
            assert_eq!(status, CL_INVALID_OPERATION);
            let address_of = table.clGetExtensionFunctionAddress.unwrap();
            assert!(address_of(c"clSetPerfHintQCOM".as_ptr()).is_null());
        }
    }
}

#[test]
fn around_can_see_each_call_once_whether_it_is_overridden_or_not() {
    let _turn = turn();
    SEEN.lock().unwrap().clear();
    unsafe {
        let (_, table) = start(150, null()).unwrap();
        assert_eq!(table.clFinish.unwrap()(cl_command_queue::NULL), 3);
        table.clGetPlatformInfo.unwrap()(platform(1), CL_PLATFORM_NAME, 0, null_mut(), &mut 0);
        assert_eq!(hint_of(&table, 1)(cl_context::NULL, 0), 1001);
        clDeinitLayer();
    }
    assert_eq!(
        *SEEN.lock().unwrap(),
        [
            "clFinish",
            "clGetPlatformInfo",
            "clGetExtensionFunctionAddressForPlatform",
            "clSetPerfHintQCOM",
            "after_end"
        ]
    );
}

#[test]
fn a_panic_fails_the_call() {
    let (_turn, mut status) = (turn(), 0);
    unsafe {
        let (_, table) = start(150, null()).unwrap();
        assert_eq!(table.clFlush.unwrap()(cl_command_queue::NULL), CL_OUT_OF_RESOURCES);
        assert!(table.clCreateUserEvent.unwrap()(cl_context::NULL, &mut status).is_null());
        assert_eq!(status, CL_OUT_OF_RESOURCES);
        assert_eq!(table.clFinish.unwrap()(cl_command_queue::NULL), 3);
    }
}

#[test]
fn functions_are_intercepted_added_and_hidden_for_each_platform() {
    let _turn = turn();
    unsafe {
        let (_, table) = start(150, null()).unwrap();
        let hints = Vec::from_iter((1..=20).map(|number| hint_of(&table, number)));
        let statuses = Vec::from_iter(hints.into_iter().map(|hint| hint(cl_context::NULL, 0)));
        // Past the limit, the driver's own function is given.
        assert_eq!(statuses, [&[1001, 1002][..], &[1001; 14], &[1; 4]].concat());
        let call = |number, name| status_of(&table, number, name);
        assert_eq!([1, 2].map(|number| call(number, c"clRetainSemaphoreKHR")), [Some(77), Some(5)]);
        assert_eq!(call(1, c"clReleaseSemaphoreKHR"), Some(CL_INVALID_OPERATION));
        assert_eq!(call(2, c"clReleaseSemaphoreKHR"), None);
        let others = [c"clTerminateContextKHR", c"clUnknownACME", c"clRetainCommandBufferKHR"];
        assert_eq!(others.map(|name| call(1, name)), [None, Some(5), None]);
    }
}

#[test]
fn the_null_platform_is_what_the_loader_takes_it_for() {
    // The second platform has semaphores of its own.
    for (default, expected) in [(1, Some(77)), (2, Some(5)), (0, None)] {
        let _turn = turn();
        DEFAULT.store(default, SeqCst);
        let (_, table) = unsafe { start(150, null()) }.unwrap();
        assert_eq!(unsafe { status_of(&table, 0, c"clRetainSemaphoreKHR") }, expected, "{default}");
    }
}

#[test]
fn both_lists_tell_of_the_changes() {
    let _turn = turn();
    unsafe {
        let (table, mut raw) = (start(150, null()).unwrap().1, core_api::Raw::EMPTY);
        (raw.clGetPlatformInfo, raw.clGetDeviceInfo) =
            (table.clGetPlatformInfo, table.clGetDeviceInfo);
        let cl = core_api::Functions::from_raw(raw);
        let device = |number| cl_device_id::from_raw(platform(number).as_raw());
        let names = [1, 2]
            .map(|number| cl.get_device_info(device(number), info::DeviceExtensions).unwrap());
        assert_eq!(names, ["cl_qcom_perf_hint cl_khr_semaphore", extensions(2)]);
        let names = [0, 1, 2].map(|number| {
            cl.get_platform_info(platform(number), info::PlatformExtensions).unwrap()
        });
        assert_eq!(
            names,
            ["cl_khr_icd cl_khr_semaphore", "cl_khr_icd cl_khr_semaphore", "cl_khr_icd"]
        );
        let added = name_version("cl_khr_semaphore", 1 << 22 | 2 << 12 | 3);
        assert_eq!(
            cl.get_device_info(device(1), info::DeviceExtensionsWithVersion).unwrap(),
            [entry("cl_qcom_perf_hint"), added]
        );
        let unknown = cl.get_platform_info(platform(1), info::PlatformExtensionsWithVersion);
        assert_eq!(unknown.unwrap_err().status(), Some(CL_INVALID_VALUE));
    }
}

#[test]
fn next_serves_as_a_library() {
    let mut next = Next::EMPTY;
    unsafe { next.set(c"clGetPlatformIDs", LOADER.clGetPlatformIDs.unwrap() as _) };
    let library: Library = next.library();
    assert_eq!(core_api::Functions::new(&library).get_platform_ids().unwrap().len(), 20);
    assert!(library.symbol(c"clFinish").is_null());
}
