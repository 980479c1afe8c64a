//! How the examples on `owned` choose their device.

use clbind::owned::Device;
use std::error::Error;

/// A result with any error, for `main` to print.
pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The first device that has all of `extensions`. If there is none, it says what there is and exits with status 2.
pub fn device_with(extensions: &[&str]) -> Result<Device> {
    let mut refusals = Vec::new();
    for device in Device::list()? {
        let title = device.title()?;
        match extensions.iter().find(|name| !device.capabilities().has(name)) {
            Some(name) => refusals.push(format!("{title}: the driver does not list {name}")),
            None => {
                println!("{title}");
                return Ok(device);
            }
        }
    }
    eprintln!("No platform has {}. Devices found: {}", extensions.join(" and "), refusals.len());
    refusals.iter().for_each(|refusal| eprintln!("  {refusal}"));
    std::process::exit(2)
}
