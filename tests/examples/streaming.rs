//! Streams data through a kernel. Two queues take turns, so that one's transfers overlap the other's kernel.

use clbind::owned::{Buffer, Context, Device, Kernel, Pinned, Program, Queue, Result, Transfer};
use std::time::{Duration, Instant};

const SOURCE: &str = "
kernel void scramble(global uint *values, uint rounds) {
    uint value = values[get_global_id(0)];
    for (uint round = 0; round < rounds; round++) value = (value ^ value >> 7) * 2654435761u;
    values[get_global_id(0)] = value;
}";
const CHUNKS: usize = 32;

/// A queue with the memory for one chunk.
struct Lane {
    queue: Queue,
    buffer: Buffer<u32>,
}

/// The work: how many values a chunk has, and how often the kernel scrambles each.
#[derive(Clone, Copy)]
struct Work {
    length: usize,
    rounds: u32,
}

fn main() -> Result<()> {
    let device = Device::preferred()?;
    let context = Context::new(&[&device])?;
    let is_small = std::env::args().any(|argument| argument == "--small");
    let work = if is_small {
        Work { length: 1 << 12, rounds: 3 }
    } else {
        Work { length: 1 << 22, rounds: 500 }
    };
    let mut kernel = Program::from_source(&context, SOURCE, "")?.kernel("scramble")?;
    let lane = || -> Result<Lane> {
        Ok(Lane {
            queue: Queue::new(&context, &device)?,
            buffer: Buffer::zeroed(&context, work.length)?,
        })
    };
    let lanes = [lane()?, lane()?];
    // The first run pays for the driver's preparations.
    stream(&lanes, &mut kernel, work)?;
    let [one, two] = [stream(&lanes[..1], &mut kernel, work)?, stream(&lanes, &mut kernel, work)?];
    let speed_up = one.as_secs_f64() / two.as_secs_f64();
    println!("{}: all values are right", device.title()?);
    println!("one queue: {one:.1?}; two queues: {two:.1?}; {speed_up:.2} times as fast");
    Ok(())
}

/// Uploads, scrambles and downloads each chunk on the next lane, checks the results, and returns the time.
fn stream(lanes: &[Lane], kernel: &mut Kernel, work: Work) -> Result<Duration> {
    let pinned = || Pinned::<u32>::zeroed(&lanes[0].queue, work.length);
    let mut chunks = Vec::new();
    for number in 0..CHUNKS {
        let mut input = pinned()?;
        input.fill(number as u32);
        chunks.push((input, pinned()?));
    }

    let start = Instant::now();
    let mut transfers: Vec<[Transfer<u32, Pinned<u32>>; 2]> = Vec::new();
    for ((input, output), Lane { queue, buffer }) in chunks.into_iter().zip(lanes.iter().cycle()) {
        let upload = queue.start_write(buffer, 0, input, &[])?;
        kernel.set_arg(0, buffer)?.set_arg(1, work.rounds)?;
        // SAFETY: there is one work-item for each element.
        unsafe { kernel.launch(queue, [buffer.len()]) }?;
        transfers.push([upload, queue.start_read(buffer, 0, output, &[])?]);
        queue.flush()?;
    }
    lanes.iter().try_for_each(|lane| lane.queue.finish())?;
    let time = start.elapsed();

    for (number, [_, download]) in (0..).zip(transfers) {
        let expected = (0..work.rounds)
            .fold(number, |value: u32, _| (value ^ value >> 7).wrapping_mul(2654435761));
        assert!(download.wait()?.iter().all(|value| *value == expected));
    }
    Ok(time)
}
