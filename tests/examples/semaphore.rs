//! Orders kernels on two queues with one `cl_khr_semaphore`, several times over. With `--unordered`
//! it leaves the semaphore out, and the numbers come out wrong.

mod chosen;

use clbind::owned::*;

const LENGTH: usize = 1 << 16;
const ROUNDS: i32 = 3;

/// `delay` holds a queue up. A user event cannot: NVIDIA's driver hangs with one ahead of a signal.
const SOURCE: &str = "
kernel void delay(global volatile int *counter, int steps) {
    for (int i = 0; i < steps; i++) *counter += 1;
}
kernel void scale_add(global int *values, int factor, int addend) {
    size_t i = get_global_id(0);
    values[i] = values[i] * factor + addend;
}";

fn main() -> chosen::Result<()> {
    let is_ordered = !std::env::args().any(|argument| argument == "--unordered");
    let device = chosen::device_with(&["cl_khr_semaphore"])?;
    let context = Context::new(&[&device])?;
    let (producer, consumer) = (Queue::new(&context, &device)?, Queue::new(&context, &device)?);
    let properties = SemaphoreProperties::binary().device_handle_list_khr(&[&device]);
    let semaphore = Semaphore::create_with_properties(&context, &properties)?;

    let program = Program::from_source(&context, SOURCE, "")?;
    let (mut delay, mut scale_add) = (program.kernel("delay")?, program.kernel("scale_add")?);
    // A GPU is slow at this, and on a CPU the delay must outlast a busy system's pauses.
    let is_cpu = device.info(info::DeviceType)?.contains(DeviceType::CPU);
    delay.set_arg(0, &Buffer::<i32>::zeroed(&context, 1)?)?;
    delay.set_arg(1, if is_cpu { 500_000_000 } else { 200_000 })?;
    let values = Buffer::from_slice(&context, &Vec::from_iter(0..LENGTH as i32))?;
    scale_add.set_arg(0, &values)?;
    // A driver may move a buffer to the device at its first use, and order the queues by that.
    consumer.read_to_vec(&values)?;

    for round in 1..=ROUNDS {
        // The producer is late, and doubling does not commute with adding one.
        // SAFETY: each kernel stays within its buffer.
        unsafe { delay.launch(&producer, [1]) }?;
        unsafe { scale_add.set_arg(1, 2)?.set_arg(2, 0)?.launch(&producer, [LENGTH]) }?;
        if is_ordered {
            producer.enqueue_signal_semaphores_khr(&[&semaphore], None, &[])?;
            consumer.enqueue_wait_semaphores_khr(&[&semaphore], None, &[])?;
        }
        unsafe { scale_add.set_arg(1, 1)?.set_arg(2, 1)?.launch(&consumer, [LENGTH]) }?;
        producer.flush()?;
        for (index, value) in (0..).zip(consumer.read_to_vec(&values)?) {
            let expected = ((index + 1) << round) - 1;
            if value != expected {
                producer.finish()?;
                return Err(format!("value {index} is {value}, not {expected}").into());
            }
        }
        println!("round {round}: {LENGTH} values are right");
    }

    assert_eq!(semaphore.info(info::SemaphoreContextKhr)?, context);
    assert_eq!(semaphore.info(info::SemaphoreTypeKhr)?, SemaphoreTypeKhr::BINARY_KHR);
    assert_eq!(semaphore.info(info::SemaphorePropertiesKhr)?, properties.as_words());
    assert_eq!(semaphore.info(info::SemaphoreDeviceHandleListKhr)?, [device]);
    // Every signal has been waited for.
    assert_eq!(semaphore.info(info::SemaphorePayloadKhr)?, 0);
    assert!(semaphore.info(info::SemaphoreReferenceCountKhr)? >= 1);
    println!("all six queries are right");
    Ok(())
}
