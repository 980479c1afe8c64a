//! A context and a queue on one platform, with function tables that note what succeeds.

pub use clbind::{core_api::info, sys::*};
pub use std::{ffi::c_void, ptr::null_mut};

use clbind::{Error, Extension, Library, core_api};
use clbind_testkit::{INSTALL, Need};
use clbind_tests::{drivers::platforms, spy};
use std::{
    ffi::CStr,
    ops::Deref,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

/// Why a scenario stopped.
#[derive(Debug)]
pub enum Stop {
    /// The driver does not offer what the scenario is about.
    Lacks(String),
    Failed(clbind::Error),
}

impl From<clbind::Error> for Stop {
    fn from(error: clbind::Error) -> Self {
        match error {
            Error::Unsupported { .. } | Error::Revision { .. } => {
                Self::Lacks(format!("an extension ({error})"))
            }
            _ => Self::Failed(error),
        }
    }
}

/// The result of a scenario, or why it has stopped early.
pub type Outcome<T = ()> = Result<T, Stop>;
/// A test that is run on each platform.
pub type Scenario = unsafe fn(&Rig) -> Outcome;

/// The drivers that `cargo xtask test` and `cross` install. What they serve without listing it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Driver {
    Pocl,
    Intel,
    DebianPocl,
    Rusticl,
    Other,
}

pub const ADD: &str =
    "kernel void add(global int *values, int term) { values[get_global_id(0)] += term; }";

/// A context and a queue on one device. It derefs to the table of core functions.
pub struct Rig {
    cl: core_api::Functions,
    pub library: Library,
    pub driver: Driver,
    pub platform: cl_platform_id,
    pub device: cl_device_id,
    pub context: cl_context,
    pub queue: cl_command_queue,
}

impl Deref for Rig {
    type Target = core_api::Functions;

    fn deref(&self) -> &Self::Target {
        &self.cl
    }
}

/// Runs a scenario on the platform at `position`. A failure is a panic.
pub fn on_platform(position: usize, scenario: Scenario) -> Result<Driver, String> {
    // One scenario at a time, so that a driver's crash has one cause.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let run = |rig: Rig| unsafe { scenario(&rig).and(rig.close()) };
    match unsafe { Rig::new(position) }.and_then(run) {
        Ok(driver) => Ok(driver),
        Err(Stop::Lacks(what)) => Err(what),
        Err(Stop::Failed(error)) => panic!("{error}"),
    }
}

/// Runs a scenario on each platform that can, and returns their drivers.
pub fn on_each_platform(scenario: Scenario) -> Need<Vec<Driver>> {
    let (mut drivers, mut lack) = (Vec::new(), String::new());
    for position in 0..platforms()?.len() {
        match on_platform(position, scenario) {
            Ok(driver) => drivers.push(driver),
            Err(what) => lack = what,
        }
    }
    if drivers.is_empty() { Err(format!("no driver has {lack}; {INSTALL}")) } else { Ok(drivers) }
}

/// The position of the platform of a pinned driver.
pub fn position_of(driver: Driver) -> Need<usize> {
    let found = (0..platforms()?.len()).find(|at| on_platform(*at, |_| Ok(())) == Ok(driver));
    found.ok_or(format!("the pinned {driver:?} is not there; {INSTALL}"))
}

pub fn require(condition: bool, what: &str) -> Outcome {
    if condition { Ok(()) } else { Err(Stop::Lacks(what.to_owned())) }
}

impl Rig {
    unsafe fn new(position: usize) -> Outcome<Self> {
        let library = spy::library(Library::open().unwrap());
        unsafe {
            let cl = core_api::Functions::new(&library);
            let platform = cl.get_platform_ids()?[position];
            let version = cl.get_platform_info(platform, info::PlatformVersion)?;
            let name = cl.get_platform_info(platform, info::PlatformName)?;
            println!("{name}: {version}");
            let driver = match name.as_str() {
                "Portable Computing Language" if version.contains("PoCL 7.1") => Driver::Pocl,
                // Through Wine, much of it is out of reach.
                "Portable Computing Language"
                    if cfg!(unix) && version.contains("PoCL 6.0+debian") =>
                {
                    Driver::DebianPocl
                }
                "Intel(R) OpenCL" if version.starts_with("OpenCL 3.1") => Driver::Intel,
                "rusticl" => Driver::Rusticl,
                _ => Driver::Other,
            };
            let device = match cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL) {
                Err(error) if error.status() == Some(CL_DEVICE_NOT_FOUND) => {
                    return Err(Stop::Lacks("a device".into()));
                }
                devices => devices?[0],
            };
            let cl = core_api::Functions::for_device(&library, device)?;
            let context = cl.create_context(&[], &[device], None, null_mut())?;
            let queue = cl.create_command_queue(context, device, CL_QUEUE_PROFILING_ENABLE)?;
            Ok(Self { cl, library, driver, platform, device, context, queue })
        }
    }

    unsafe fn close(self) -> Outcome<Driver> {
        unsafe {
            self.finish(self.queue)?;
            self.release_command_queue(self.queue)?;
            self.release_context(self.context)?;
        }
        Ok(self.driver)
    }

    /// For an extension that the driver serves without listing it.
    pub fn resolver(&self) -> impl FnMut(&CStr) -> *mut c_void {
        |name| unsafe { self.library.platform_symbol(self.platform, name) }
    }

    pub fn lists(&self, extension: Extension) -> Outcome {
        Ok(unsafe { extension.check_device(&self.library, self.device) }?)
    }

    /// For what is optional and cannot be asked about: other drivers may abort on it.
    pub fn is_one_of(&self, drivers: &[Driver]) -> Outcome {
        require(drivers.contains(&self.driver), &format!("the pinned version of {drivers:?}"))
    }

    pub fn is_pinned(&self) -> Outcome {
        self.is_one_of(&[Driver::Pocl, Driver::Intel, Driver::DebianPocl])
    }

    pub fn buffer(&self, values: &[i32]) -> Outcome<cl_mem> {
        Ok(unsafe { self.create_buffer_from_slice(self.context, CL_MEM_READ_WRITE, values) }?)
    }

    pub unsafe fn contents<const N: usize>(&self, buffer: cl_mem) -> Outcome<[i32; N]> {
        let mut values = [-1; N];
        unsafe { self.enqueue_read_buffer(self.queue, buffer, 0, &mut values, &[], None) }?;
        Ok(values)
    }

    /// Builds the one kernel of `source`.
    pub fn kernel(&self, source: &str) -> Outcome<cl_kernel> {
        unsafe { self.kernel_of(self.create_program_with_source(self.context, &[source])?) }
    }

    pub unsafe fn kernel_of(&self, program: cl_program) -> Outcome<cl_kernel> {
        unsafe {
            self.build_program(program, &[], Some(c"-cl-kernel-arg-info"), None, null_mut())?;
            Ok(self.create_kernels_in_program(program)?[0])
        }
    }

    /// Runs a kernel like [`ADD`] on the first `length` values of a buffer.
    pub unsafe fn add(
        &self,
        kernel: cl_kernel,
        buffer: cl_mem,
        length: usize,
        term: i32,
    ) -> Outcome {
        unsafe {
            self.set_kernel_arg(kernel, 0, &buffer)?;
            self.set_kernel_arg(kernel, 1, &term)?;
            self.enqueue_nd_range_kernel(self.queue, kernel, None, &[length], None, &[], None)?;
        }
        Ok(())
    }
}

/// Counts the calls of a callback, which a driver may make later and on another thread.
pub struct CallCounter(&'static AtomicUsize);

impl CallCounter {
    pub fn new() -> Self {
        Self(Box::leak(Box::default()))
    }

    pub fn user_data(&self) -> *mut c_void {
        self.0.as_ptr().cast()
    }

    pub unsafe extern "system" fn count<T>(_: T, user_data: *mut c_void) {
        unsafe { AtomicUsize::from_ptr(user_data.cast()) }.fetch_add(1, Ordering::SeqCst);
    }

    pub fn so_far(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }

    #[track_caller]
    pub fn await_one(&self) {
        for _ in (0..6000).take_while(|_| self.so_far() == 0) {
            std::thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(self.so_far(), 1);
    }
}

/// Checks that retaining and releasing move the count that `$count` reads.
macro_rules! counts_references {
    ($count:expr, $retain:expr, $release:expr) => {
        let before = $count?;
        $retain?;
        assert_eq!($count?, before + 1);
        $release?;
        assert_eq!($count?, before);
    };
}

pub(crate) use counts_references;
