//! Prints the median nanoseconds of a typed launch, and of the same on the wrappers.

mod turns;
mod typed;

use clbind::{
    owned::{Buffer, Context, Queue, Result},
    sys::cl_event,
};

fn main() -> Result<()> {
    let device = turns::pocl();
    let context = Context::new(&[&device])?;
    let queue = Queue::new(&context, &device)?;
    let (x, y) = (Buffer::zeroed(&context, 16)?, Buffer::zeroed(&context, 16)?);
    let mut program = typed::Program::build(&context)?;
    let (by_hand, cl) = (program.program().kernel("idle")?, &device.capabilities().core_api);
    let (kernel, raw_queue, raw_x, raw_y) =
        (by_hand.as_raw(), queue.as_raw(), x.as_raw(), y.as_raw());
    turns::compare(
        "three arguments and a launch",
        200,
        [
            &mut || _ = unsafe { program.idle(2., &x, &y).unwrap().launch(&queue, [1]) }.unwrap(),
            &mut || unsafe {
                let mut event = cl_event::NULL;
                cl.set_kernel_arg(kernel, 0, &2f32).unwrap();
                cl.set_kernel_arg(kernel, 1, &raw_x).unwrap();
                cl.set_kernel_arg(kernel, 2, &raw_y).unwrap();
                cl.enqueue_nd_range_kernel(
                    raw_queue,
                    kernel,
                    None,
                    &[1],
                    None,
                    &[],
                    Some(&mut event),
                )
                .unwrap();
                cl.release_event(event).unwrap();
            },
        ],
        || queue.finish().unwrap(),
    );
    Ok(())
}
