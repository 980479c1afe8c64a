//! Multiplies matrices in tiles of local memory on every device, and prints how long that took.

mod product; // clbind-gen kernels product.cl --out product.rs

use clbind::owned::{Buffer, CommandQueueProperties, Context, Device, Queue, Result};

const SIZE: usize = 64;
const TILE_AREA: usize = (product::TILE * product::TILE) as usize;

fn main() -> Result<()> {
    // The numbers are small integers, so that the product is exact.
    let matrix = |period| Vec::from_iter((0..SIZE * SIZE).map(|at| (at % period) as f32 - 1.));
    let (a, b) = (matrix(5), matrix(3));
    for device in Device::list()? {
        let context = Context::new(&[&device])?;
        let queue = Queue::create(&context, &device, CommandQueueProperties::PROFILING_ENABLE)?;
        let (left, right) = (Buffer::from_slice(&context, &a)?, Buffer::from_slice(&context, &b)?);
        let result = Buffer::zeroed(&context, SIZE * SIZE)?;
        let mut program = product::Program::build(&context)?;
        let multiply = program.multiply(2., &left, &right, &result, TILE_AREA, TILE_AREA)?;
        // SAFETY: the matrices and the tiles have the sizes that the kernel expects.
        let event = unsafe { multiply.launch(&queue, [SIZE, SIZE]) }?;
        let time = event.duration()?.as_nanos();

        for (at, found) in queue.read_to_vec(&result)?.into_iter().enumerate() {
            let term = |k: usize| a[at / SIZE * SIZE + k] * b[k * SIZE + at % SIZE];
            assert_eq!(found, 2. * (0..SIZE).map(term).sum::<f32>(), "at {at}");
        }
        println!("{}: {} products are right after {time} ns", device.title()?, SIZE * SIZE);
    }
    Ok(())
}
