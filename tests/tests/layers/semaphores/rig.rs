//! A context on each device that has semaphores, whose objects are released at the end.

pub use clbind::{
    Result,
    core_api::info,
    khr_semaphore::{self as khr, Properties},
    sys::*,
};
pub use std::ptr::{null, null_mut};

use crate::programs::*;
use clbind::{Library, core_api};
use clbind_testkit::{
    CHILD, assert_mentions, child, need, on_rusticl, run, semaphore_layer, tracer,
};
use clbind_tests::{double, drivers};
use std::{env, ffi::CString, ops::Deref, process::Command, sync::Mutex, thread, time::Duration};

pub const OUT_OF_ORDER: cl_command_queue_properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

/// A context on a device that has semaphores. It derefs to the table of core functions.
pub struct Rig {
    cl: core_api::Functions,
    pub khr: khr::Functions,
    pub platform: cl_platform_id,
    pub device: cl_device_id,
    pub context: cl_context,
    pub is_nvidia: bool,
    releases: Mutex<Vec<Release>>,
}

/// Releases one object at the end of a test.
type Release = Box<dyn FnOnce(&Rig) -> Result<()> + Send>;

impl Deref for Rig {
    type Target = core_api::Functions;

    fn deref(&self) -> &Self::Target {
        &self.cl
    }
}

/// The value of `CHILD` with which a test runs on the double.
const ON_DOUBLE: &str = "double";

/// Runs the test again in children: on the CPU drivers, on rusticl, and on each platform of the double.
fn in_children() {
    let platforms = need!(platforms());
    let on_real = |child: &mut Command, platforms| {
        let (ran, log) = logged(child, &[&tracer(), &semaphore_layer()]);
        assert_eq!(ran.succeeded().stdout.matches("passed on ").count(), platforms);
        assert_mentions(&log, &["Objects never released: 0\n"]);
    };
    on_real(&mut child(), platforms);
    if let Some(child) = on_rusticl(&mut child()) {
        on_real(child, 1);
    }
    let ran = run(child().env(CHILD, ON_DOUBLE).env("EMULATION", semaphore_layer())).succeeded();
    assert_eq!(ran.stdout.matches("passed on ").count(), double::PLATFORMS.len());
}

/// The double's handles are no addresses, so this stands in for the ICD loader. It also returns what ends the layer.
fn emulation_on_double() -> (Library, clDeinitLayer_fn) {
    let path = CString::new(env::var("EMULATION").unwrap()).unwrap();
    let (mut length, mut table) = (0, null());
    unsafe {
        let layer = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        let raw = clbind::loader_layers::Functions::load(|name| libc::dlsym(layer, name.as_ptr()))
            .raw()
            .clone();
        let init = raw.clInitLayerWithProperties.unwrap();
        let status = init(150, &double::table(), &mut length, &mut table, null());
        assert_eq!(status, CL_SUCCESS);
        (double::library_of(*table), raw.clDeinitLayer.unwrap())
    }
}

pub fn on_each_device(scenario: fn(&Rig) -> Result<()>) {
    let Some(mode) = env::var_os(CHILD) else { return in_children() };
    // A wait without its signal would never end.
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(60));
        std::process::abort();
    });
    if mode != ON_DOUBLE {
        return on_platforms_of(drivers::library().unwrap(), scenario);
    }
    let (library, end) = emulation_on_double();
    on_platforms_of(library, scenario);
    double::settle();
    unsafe { end() };
    assert_eq!((double::faults(), double::live_objects()), (Vec::new(), 0));
}

fn on_platforms_of(library: Library, scenario: fn(&Rig) -> Result<()>) {
    let cl = core_api::Functions::new(&library);
    let on = |platform| unsafe {
        let name = cl.get_platform_info(platform, info::PlatformName)?;
        let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL)?[0];
        let khr = khr::Functions::for_device(&library, device)?;
        let context = cl.create_context(&[], &[device], None, null_mut())?;
        let is_nvidia = name == "NVIDIA CUDA";
        let rig = Rig {
            cl: cl.clone(),
            khr,
            platform,
            device,
            context,
            is_nvidia,
            releases: Mutex::default(),
        };
        scenario(&rig)?;
        rig.releases.lock().unwrap().drain(..).rev().try_for_each(|release| release(&rig))?;
        println!("passed on {name}");
        cl.release_context(context)
    };
    cl.get_platform_ids().unwrap().into_iter().try_for_each(on).unwrap();
}

/// Long enough for a command that is not held up to run.
pub fn pause() {
    thread::sleep(Duration::from_millis(100));
}

impl Rig {
    /// Says so where NVIDIA's driver is known to depart from the specification.
    pub fn departs(&self, how: &str) -> bool {
        if self.is_nvidia {
            println!("SKIPPED on NVIDIA's driver, which {how}");
        }
        self.is_nvidia
    }

    /// The flags of each kind of queue that the device has.
    pub fn queue_kinds(&self) -> Result<Vec<u64>> {
        let flags =
            unsafe { self.get_device_info(self.device, info::DeviceQueueOnHostProperties) }?;
        Ok([0, OUT_OF_ORDER].into_iter().filter(|kind| flags & kind == *kind).collect())
    }

    pub fn owned<T: Copy + Send + 'static>(
        &self,
        object: T,
        release: fn(&Rig, T) -> Result<()>,
    ) -> T {
        self.releases.lock().unwrap().push(Box::new(move |rig| release(rig, object)));
        object
    }

    pub fn queue_on(
        &self,
        context: cl_context,
        device: cl_device_id,
        flags: u64,
    ) -> Result<cl_command_queue> {
        let release =
            |cl: &Rig, queue| unsafe { cl.finish(queue).and(cl.release_command_queue(queue)) };
        Ok(self.owned(unsafe { self.create_command_queue(context, device, flags) }?, release))
    }

    pub fn queue(&self, flags: u64) -> Result<cl_command_queue> {
        self.queue_on(self.context, self.device, flags)
    }

    pub fn context_of(&self, devices: &[cl_device_id]) -> Result<cl_context> {
        let context = unsafe { self.create_context(&[], devices, None, null_mut()) }?;
        Ok(self.owned(context, |cl, context| unsafe { cl.release_context(context) }))
    }

    pub fn semaphore_of(
        &self,
        context: cl_context,
        properties: &Properties,
    ) -> Result<cl_semaphore_khr> {
        let semaphore = unsafe { self.khr.create_semaphore_with_properties(context, properties) }?;
        Ok(self.owned(semaphore, |cl, semaphore| unsafe { cl.khr.release_semaphore(semaphore) }))
    }

    pub fn semaphore(&self) -> Result<cl_semaphore_khr> {
        self.semaphore_of(self.context, &Properties::binary())
    }

    pub fn buffer(&self) -> Result<cl_mem> {
        let buffer =
            unsafe { self.create_buffer_from_slice(self.context, CL_MEM_READ_WRITE, &[0]) }?;
        Ok(self.owned(buffer, |cl, buffer| unsafe { cl.release_mem_object(buffer) }))
    }

    /// The event of the command that `enqueue` makes.
    pub fn event(
        &self,
        enqueue: impl FnOnce(Option<&mut cl_event>) -> Result<()>,
    ) -> Result<cl_event> {
        let mut event = cl_event::NULL;
        enqueue(Some(&mut event))?;
        Ok(self.owned(event, |cl, event| unsafe { cl.release_event(event) }))
    }

    pub fn gate(&self, context: cl_context) -> Result<cl_event> {
        self.event(|event| {
            unsafe { self.create_user_event(context) }.map(|gate| *event.unwrap() = gate)
        })
    }

    pub fn open(&self, gate: cl_event) -> Result<()> {
        unsafe { self.set_user_event_status(gate, CL_COMPLETE) }
    }

    pub fn signal(
        &self,
        queue: cl_command_queue,
        semaphores: &[cl_semaphore_khr],
        after: &[cl_event],
    ) -> Result<cl_event> {
        let event = self.event(|event| unsafe {
            self.khr.enqueue_signal_semaphores(queue, semaphores, None, after, event)
        })?;
        unsafe { self.flush(queue) }.map(|()| event)
    }

    pub fn wait(
        &self,
        queue: cl_command_queue,
        semaphores: &[cl_semaphore_khr],
        after: &[cl_event],
    ) -> Result<cl_event> {
        let event = self.event(|event| unsafe {
            self.khr.enqueue_wait_semaphores(queue, semaphores, None, after, event)
        })?;
        unsafe { self.flush(queue) }.map(|()| event)
    }

    pub fn fill(
        &self,
        queue: cl_command_queue,
        buffer: cl_mem,
        value: i32,
        after: &[cl_event],
    ) -> Result<cl_event> {
        self.event(|event| unsafe {
            self.enqueue_fill_buffer(queue, buffer, &value, 0, 4, after, event)
        })
    }

    pub fn read(&self, queue: cl_command_queue, buffer: cl_mem, after: &[cl_event]) -> Result<i32> {
        let mut value = [-1];
        unsafe { self.enqueue_read_buffer(queue, buffer, 0, &mut value, after, None) }
            .map(|()| value[0])
    }

    pub fn status(&self, event: cl_event) -> cl_int {
        unsafe { self.get_event_info(event, info::EventCommandExecutionStatus) }.unwrap()
    }

    /// Runs `now`, and after a pause `late` on another thread: a driver may block in a signal or a wait.
    pub fn with_late<T>(
        &self,
        late: impl FnOnce() -> Result<()> + Send,
        now: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        thread::scope(|scope| {
            scope.spawn(|| {
                pause();
                late().unwrap();
            });
            now()
        })
    }
}
