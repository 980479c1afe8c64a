//! Finds the real drivers that a test runs on.

use clbind::{
    Library, core_api,
    owned::{Device, info},
    sys::cl_platform_id,
};
use clbind_testkit::{INSTALL, Need};

/// Opens the ICD loader.
pub fn library() -> Need<Library> {
    exit_before_drivers_unload();
    Library::open().map_err(|_| format!("there is no OpenCL library; {INSTALL}"))
}

pub fn platforms() -> Need<Vec<cl_platform_id>> {
    let platforms = core_api::Functions::new(&library()?).get_platform_ids();
    platforms.map_err(|_| format!("there is no OpenCL driver; {INSTALL}"))
}

pub fn devices() -> Need<Vec<Device>> {
    Some(Device::list().unwrap())
        .filter(|devices| !devices.is_empty())
        .ok_or_else(|| format!("there is no OpenCL driver; {INSTALL}"))
}

/// The devices that can have two sub-devices.
pub fn divisible_devices() -> Need<Vec<Device>> {
    let mut devices = devices()?;
    devices.retain(|device| device.info(info::DevicePartitionMaxSubDevices).unwrap() > 1);
    if devices.is_empty() { Err("no device can be divided".to_owned()) } else { Ok(devices) }
}

/// As it is unloaded, Intel's runtime now and then crashes on events that it still has. Called before a driver is
/// loaded, this ends the program after all other exit handlers, and before that.
fn exit_before_drivers_unload() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(i32, usize), argument: usize) -> i32;
            safe fn _exit(status: i32) -> !;
        }
        extern "C" fn end(status: i32, _: usize) {
            _exit(status)
        }
        static ONCE: std::sync::Once = std::sync::Once::new();
        ONCE.call_once(|| assert_eq!(unsafe { on_exit(end, 0) }, 0));
    }
}
