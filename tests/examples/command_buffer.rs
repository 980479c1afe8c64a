//! Records a kernel and a copy once, and replays them five times: `cl_khr_command_buffer`.

mod common;

use clbind::khr_command_buffer::{EXTENSION, Functions};
use common::{Result, Session};

const LENGTH: usize = 1024;
const REPLAYS: u32 = 5;
const SOURCE: &str = "kernel void grow(global uint *values) { values[get_global_id(0)] = 2 * values[get_global_id(0)] + 1; }";

fn main() -> std::process::ExitCode {
    common::report(replay())
}

fn replay() -> Result<()> {
    let session =
        Session::open(|library, device| unsafe { EXTENSION.check_device(library, device) })?;
    let Session { library, cl, device, context, queue } = &session;
    let kernel = session.build(SOURCE)?;
    let mut values: Vec<u32> = (0..).take(LENGTH).collect();
    let bytes = size_of_val(&values[..]);
    unsafe {
        if let Some(revision) = EXTENSION.device_revision(library, *device)? {
            println!("cl_khr_command_buffer {revision}");
        }
        let khr = Functions::for_device(library, *device)?;
        let (working, result) = (
            cl.create_buffer_from_slice(*context, 0, &values)?,
            cl.create_buffer(*context, 0, bytes)?,
        );
        cl.set_kernel_arg(kernel, 0, &working)?;

        let (commands, mut grown) = (khr.create_command_buffer(&[*queue], &[])?, 0);
        khr.command_nd_range_kernel(
            commands,
            None,
            &[],
            kernel,
            None,
            &[LENGTH],
            None,
            &[],
            Some(&mut grown),
            None,
        )?;
        khr.command_copy_buffer(
            commands,
            None,
            &[],
            working,
            result,
            0,
            0,
            bytes,
            &[grown],
            None,
            None,
        )?;
        khr.finalize_command_buffer(commands)?;

        for replay in 1..=REPLAYS {
            khr.enqueue_command_buffer(&[], commands, &[], None)?;
            // Before revision 0.9.8, a run must be complete before the next is enqueued.
            cl.finish(*queue)?;
            cl.enqueue_read_buffer(*queue, result, 0, &mut values, &[], None)?;
            assert!(
                (1..).zip(&values).all(|(start, value)| *value == (start << replay) - 1),
                "the values are wrong"
            );
            println!("replay {replay}: {LENGTH} values are right");
        }
        khr.release_command_buffer(commands)?;
        [working, result].into_iter().try_for_each(|buffer| cl.release_mem_object(buffer))?;
        Ok(cl.release_kernel(kernel)?)
    }
}
