//! Records a kernel and a copy once, and replays them five times: `cl_khr_command_buffer`.

mod chosen;

use clbind::owned::*;

const LENGTH: usize = 1024;
const REPLAYS: u32 = 5;
const SOURCE: &str = "kernel void grow(global uint *values) { values[get_global_id(0)] = 2 * values[get_global_id(0)] + 1; }";

fn main() -> chosen::Result<()> {
    let device = chosen::device_with(&["cl_khr_command_buffer"])?;
    if let Some(revision) = device.capabilities().revision("cl_khr_command_buffer") {
        println!("cl_khr_command_buffer {revision}");
    }
    let context = Context::new(&[&device])?;
    let queue = Queue::new(&context, &device)?;
    let working = Buffer::from_slice(&context, &Vec::from_iter(0..LENGTH as u32))?;
    let result = Buffer::zeroed(&context, LENGTH)?;
    let mut kernel = Program::from_source(&context, SOURCE, "")?.kernel("grow")?;
    kernel.set_arg(0, &working)?;

    let mut commands = CommandBuffer::create(&[&queue], &CommandBufferProperties::new())?;
    let plain = CommandProperties::new();
    // SAFETY: the kernel stays within its buffer.
    let grown = unsafe {
        commands.command_nd_range_kernel(None, &plain, &kernel, None, &[LENGTH], None, &[], None)
    }?;
    commands.command_copy_buffer(None, &plain, &working, &result, 0, 0, LENGTH, &[grown], None)?;
    commands.finalize()?;

    for replay in 1..=REPLAYS {
        // SAFETY: each run is complete before the next, and nothing is mapped.
        unsafe { commands.enqueue(&[], &[]) }?;
        queue.finish()?;
        let mut values = (1..).zip(queue.read_to_vec(&result)?);
        assert!(
            values.all(|(start, value)| value == (start << replay) - 1),
            "the values are wrong"
        );
        println!("replay {replay}: {LENGTH} values are right");
    }
    Ok(())
}
