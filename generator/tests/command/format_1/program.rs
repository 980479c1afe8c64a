// Written against what the first release generates from selection.toml.
use fans::{Failure, Library, Result, acme_fan::*, core_api, sys};
use std::ptr::null_mut;

const _: () = assert!(CL_FAN_STUCK_ACME == -9000 && CL_MEM_KEEP_ACME == 1 << 50);
#[allow(deprecated)]
const _: (i32, u32, cl_old_fan_acme) = (CL_FAN_GONE_ACME, CL_FAN_SILENT_ACME, cl_old_fan_acme::NULL);

fn safe(fan: &Functions, format: &sys::cl_image_format) -> Result<(usize, Vec<sys::cl_device_id>)> {
    fan.spin_rpms(&[sys::cl_rpm2::default()], Some(&mut [0]), None, &[c"left"])?;
    fan.store(&[0usize; 2], &[0f32; 4], &[0])?;
    fan.send(&[1u8])?;
    fan.cut(&[0; 3], &[1; 3], 0, 0, &mut [0u8])?;
    let _ = [fan.buffer(0, 4)?, fan.buffer_from_slice(0, &[1])?, fan.image_from_slice(0, format, 1, 1, 0, &[1])?];
    let _ = [fan.alloc(1)?, fan.find(1)?];
    Ok((fan.dump(&mut [0u8; 4])?, fan.list()?))
}

unsafe fn trusted(device: sys::cl_device_id, image: sys::cl_mem, kernel: sys::cl_kernel) -> Result<Vec<Vec<u8>>> {
    let library = Library::open().unwrap();
    core_api::Functions::new(&library).set_kernel_arg_shared(kernel, 0, 4)?;
    let fan = Functions::for_device(&library, device)?;
    fan.pass(None, None, Some(&mut 0), &[0; 4], null_mut())?;
    fan.send_ptr(false, null_mut(), 0)?;
    fan.peek(image, &[1; 3], 0, 0, &mut [0u8])?;
    let properties = Properties::quiet().peers_acme(&[device]).speed_acme(1);
    let _: Result<_, Failure<sys::cl_program>> = fan.load_firmware(&properties, &["a"], None, null_mut());
    let _: [usize; 3] = fan.get_fan_info(device, info::Curve, &1)?;
    let _ = fan.raw().clSecretACME;
    fan.get_fan_info(device, info::Logs, &())
}
