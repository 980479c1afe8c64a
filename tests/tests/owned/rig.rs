//! A context and a queue on each device.

use clbind::owned::*;
use clbind_testkit::{
    Need, assert_mentions, child, installed, is_child, on_rusticl, run, semaphore_layer, under,
};
use clbind_tests::drivers::devices;
use std::{thread, time::Duration};

/// A device with a context and a queue.
#[derive(Clone)]
pub struct Rig {
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
}

pub fn on_each_device(test: impl Fn(Rig)) -> Need<()> {
    on_those_with("", test)
}

/// The test runs again in a child, since rusticl needs an environment of its own.
pub fn also_on_rusticl(test: impl Fn(Rig)) -> Need<()> {
    on_each_device(test)?;
    if !is_child()
        && let Some(child) = on_rusticl(&mut child())
    {
        assert_mentions(&run(child).succeeded().stdout, &["testing on rusticl"]);
    }
    Ok(())
}

/// It is a need that some device has `extension`, unless that is empty.
pub fn on_those_with(extension: &str, test: impl Fn(Rig)) -> Need<()> {
    let mut devices = devices()?;
    devices.retain(|device| extension.is_empty() || device.capabilities().has(extension));
    for device in &devices {
        println!("testing on {}", device.title().unwrap());
        test(Rig::new(device));
    }
    devices.first().map(drop).ok_or_else(|| format!("no driver has {extension}"))
}

/// Where no driver has semaphores, the test runs again under their emulation.
pub fn with_semaphores(test: impl Fn(Rig)) -> Need<()> {
    match on_those_with("cl_khr_semaphore", test) {
        Err(_) if !is_child() => {
            installed("lib")?;
            let ran = run(under(&mut child(), &[&semaphore_layer()])).succeeded();
            assert_eq!(
                ran.stdout.matches("testing on ").count(),
                devices()?.len(),
                "{}",
                ran.stdout
            );
            Ok(())
        }
        outcome => outcome,
    }
}

impl Rig {
    pub fn new(device: &Device) -> Self {
        let context = Context::new(&[device]).unwrap();
        Self { device: device.clone(), queue: Queue::new(&context, device).unwrap(), context }
    }

    pub fn second_queue(&self) -> Queue {
        Queue::new(&self.context, &self.device).unwrap()
    }

    /// Whether the device's title starts with `driver`.
    pub fn is_on(&self, driver: &str) -> bool {
        self.device.title().unwrap().starts_with(driver)
    }

    pub fn user_event(&self) -> UserEvent {
        UserEvent::new(&self.context).unwrap()
    }

    pub fn buffer<T: bytemuck::Pod>(&self, elements: &[T]) -> Buffer<T> {
        Buffer::from_slice(&self.context, elements).unwrap()
    }

    pub fn read<T: bytemuck::Pod>(&self, buffer: &Buffer<T>) -> Vec<T> {
        self.queue.read_to_vec(buffer).unwrap()
    }

    /// The one kernel of `source`.
    pub fn kernel(&self, source: &str) -> Kernel {
        let program = Program::from_source(&self.context, source, "").unwrap();
        program.create_kernels_in_program().unwrap().remove(0)
    }

    /// The elements of type `u32` by which a sub-buffer's start can step.
    pub fn step(&self) -> usize {
        self.device.info(info::DeviceMemBaseAddrAlign).unwrap() as usize / 32
    }
}

/// Lets what waits for `gate` run, but only after the caller has had time to go wrong.
pub fn open_soon(gate: UserEvent) -> thread::JoinHandle<()> {
    thread::spawn(|| {
        thread::sleep(Duration::from_millis(100));
        gate.complete().unwrap();
    })
}

/// Checks for an error whose message has all of `parts`.
#[track_caller]
pub fn assert_fails_with<T>(result: Result<T>, parts: &[&str]) {
    assert_mentions(&result.err().expect("it fails").to_string(), parts);
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl Into<Error>>, reason: Reason) {
    let error: Error = result.err().expect("it is refused").into();
    assert_eq!(error.reason(), Some(reason), "{error}");
}
