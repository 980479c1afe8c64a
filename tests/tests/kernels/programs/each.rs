//! What the programs of the tests share.

use clbind::owned::{Context, Device, Queue, Result};

pub fn device(test: impl Fn(&Device, &Context, &Queue) -> Result<()>) {
    for device in Device::list().unwrap() {
        let (context, title) = (Context::new(&[&device]).unwrap(), device.title().unwrap());
        println!("on {title}");
        match test(&device, &context, &Queue::new(&context, &device).unwrap()) {
            Ok(()) => println!("passed on {title}"),
            Err(error) => panic!("{error}"),
        }
    }
}
