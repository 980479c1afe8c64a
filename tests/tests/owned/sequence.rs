//! Random safe calls and drops on objects that several threads share. Any call may be refused.

#![forbid(unsafe_code)]

use crate::{executors::Executor, pool::Pool, program_steps};
use clbind::owned::*;
use fastrand::Rng;
use std::{
    mem, panic,
    pin::Pin,
    process,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
    task::{self, Waker},
    thread,
    time::{Duration, Instant},
};

const THREADS: u64 = 4;
/// A build under valgrind takes a good part of this.
const LONGEST_STEP: Duration = Duration::from_secs(200);
/// No byte that is written is larger, so a larger one was never written.
const LARGEST: u8 = 99;
pub const KINDS_OF_STEP: usize = 29;
/// The kinds of step that make, use or drop buffers, sub-buffers and user events. Some come several times.
const ON_MEMORY: [usize; 21] =
    [0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 15, 17, 25, 28];
const GREY: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, data_type: ChannelType::UNSIGNED_INT8 };
const SOURCE: &str =
    "kernel void idle(global uchar *a, global uchar *b, read_only image2d_t c, ulong d) {}";

/// How carefully a random sequence treats its objects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manner {
    /// Everything is dropped in the end.
    Tidy,
    /// Some objects are forgotten, and some user events fail.
    Careless,
    /// As `Tidy`, with some user event always unset, and without builds, for which a driver keeps memory.
    Steady,
    /// As `Steady`, with only the steps of `ON_MEMORY`, so that races among those are frequent.
    Crowded,
}

/// A guard, and what it had when it began.
struct Watched(Box<dyn std::ops::Deref<Target = [u8]> + Send>, Vec<u8>);

impl Drop for Watched {
    fn drop(&mut self) {
        assert_eq!(**self.0, self.1, "memory has changed under a guard");
    }
}

/// The objects that the threads of a sequence share.
#[derive(Default)]
struct World {
    /// Most objects are of the first.
    contexts: Vec<Context>,
    queues: Pool<Queue>,
    buffers: Pool<Buffer<u8>>,
    images: Pool<Image>,
    events: Pool<Event>,
    gates: Pool<UserEvent>,
    transfers: Pool<Transfer<u8>>,
    guards: Pool<Watched>,
    svms: Pool<Svm<u8>>,
    usms: Pool<Usm<u8>>,
    kernels: Pool<Kernel>,
    programs: Pool<Program>,
    /// They have been polled.
    futures: Pool<Event>,
    semaphores: Pool<Semaphore>,
    succeeded: [AtomicUsize; KINDS_OF_STEP],
}

impl World {
    fn counts(&self) -> [usize; KINDS_OF_STEP] {
        self.succeeded.each_ref().map(|count| count.load(Ordering::Relaxed))
    }
}

fn bytes(rng: &mut Rng, length: usize) -> Vec<u8> {
    vec![rng.u8(..=LARGEST); length]
}

fn assert_written(bytes: &[u8]) {
    assert!(bytes.iter().all(|byte| *byte <= LARGEST), "a byte was never written: {bytes:?}");
}

fn watched(guard: impl std::ops::Deref<Target = [u8]> + Send + 'static) -> Watched {
    assert_written(&guard);
    let start = guard.to_vec();
    Watched(Box::new(guard), start)
}

/// One thread of a sequence, which makes random calls on the shared objects.
struct Player<'a> {
    world: &'a World,
    device: &'a Device,
    program: &'a Program,
    manner: Manner,
    rng: Rng,
}

impl Player<'_> {
    /// Mostly small, sometimes zero or past any end.
    fn number(&mut self, usual: usize) -> usize {
        match self.rng.u8(..40) {
            0 => usize::MAX - self.rng.usize(..3),
            1..4 => 0,
            _ => self.rng.usize(..usual),
        }
    }

    fn discard<T>(&mut self, pool: &Pool<T>) {
        let object = pool.take(&mut self.rng);
        if self.manner == Manner::Careless && self.rng.u8(..8) == 0 {
            mem::forget(object);
        }
    }

    /// There is nothing if an object is missing or the call has failed.
    fn step(&mut self, kind: usize) -> Option<()> {
        let (world, [offset, other]) = (self.world, [(); 2].map(|()| self.number(200)));
        let rng = &mut self.rng.fork();
        let context = &world.contexts[usize::from(rng.u8(..10) == 0)];
        let (queue, buffer) = (world.queues.any(rng), world.buffers.any(rng));
        let (length, executor) = (rng.usize(..66).saturating_sub(6), rng.choice(Executor::ALL)?);
        let size = if length == 0 { 0 } else { 1024 };
        let events = Vec::from_iter((0..rng.usize(..3)).filter_map(|_| world.events.any(rng)));
        let waits = &Vec::from_iter(&events);
        let (origin, region) = ([offset % 9, other / 50, 0], [length % 4, length % 3, 1]);
        let event = match kind {
            0 => {
                let order = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
                let order = if rng.bool() { order } else { CommandQueueProperties::empty() };
                world.queues.put(rng, Queue::create(context, self.device, order).ok()?);
                return Some(());
            }
            1 => {
                let buffer = if rng.bool() {
                    Buffer::zeroed(context, size)
                } else {
                    Buffer::from_slice(context, &bytes(rng, size))
                };
                world.buffers.put(rng, buffer.ok()?);
                return Some(());
            }
            2 => {
                let start = 256 * rng.usize(..3);
                let part = buffer?.sub_buffer(MemFlags::empty(), start..start + 7 * length).ok()?;
                world.buffers.put(rng, part);
                return Some(());
            }
            3 => {
                let shape = ImageShape::new_2d(length.min(8), 4);
                world.images.put(rng, Image::zeroed(context, MemFlags::empty(), GREY, shape).ok()?);
                return Some(());
            }
            4 => queue?.enqueue_fill_buffer(&buffer?, &rng.u8(..=LARGEST), offset, length, waits),
            5 => {
                let (queue, from, to) = (queue?, buffer?, world.buffers.any(rng)?);
                queue.enqueue_copy_buffer(&from, &to, offset, other, length, waits)
            }
            6 => queue?.enqueue_write_buffer(&buffer?, offset, &bytes(rng, length), waits),
            7 => {
                assert_written(&queue?.read_to_vec(&buffer?).ok()?);
                return Some(());
            }
            8 => {
                let (queue, from, to) = (queue?, buffer?, world.images.any(rng)?);
                queue.enqueue_copy_buffer_to_image(&from, &to, offset & !3, &origin, &region, waits)
            }
            9 => {
                assert_written(&queue?.read_image_to_vec(&world.images.any(rng)?).ok()?);
                return Some(());
            }
            10 => {
                let start = if rng.bool() { Queue::start_read } else { Queue::start_write };
                let transfer = start(&queue?, &buffer?, offset, bytes(rng, length), waits).ok()?;
                let event = transfer.event().clone();
                world.transfers.put(rng, transfer);
                Ok(event)
            }
            11 => {
                let transfer = world.transfers.take(rng)?;
                let ended = if rng.bool() { transfer.wait() } else { executor.run(transfer) };
                assert_written(&ended.unwrap_or_else(|failure| failure.data));
                return Some(());
            }
            12 => {
                let guard =
                    watched(queue?.map(&buffer?, offset..offset.saturating_add(length)).ok()?);
                world.guards.put(rng, guard);
                return Some(());
            }
            13 => {
                let mut guard = queue?.map_mut(&buffer?, offset..).ok()?;
                guard.fill(rng.u8(..=LARGEST));
                let guard = watched(guard);
                thread::yield_now();
                let unwinding = panic::AssertUnwindSafe(move || {
                    let _guard = guard;
                    panic::resume_unwind(Box::new(()))
                });
                return panic::catch_unwind::<_, ()>(unwinding).err().map(drop);
            }
            14 => return world.guards.take(rng).map(drop),
            15 => {
                let gate = UserEvent::new(context).ok()?;
                let event = Event::clone(&gate);
                world.gates.0.lock().unwrap().push(gate);
                Ok(event)
            }
            16 => {
                let event = world.events.any(rng)?;
                event.info(info::EventCommandQueue).ok()?.map(|queue| queue.flush());
                return if rng.bool() { event.wait() } else { executor.run(event) }.ok();
            }
            17 => queue?.enqueue_barrier_with_wait_list(waits),
            18 => {
                let svm = world.svms.any(rng).filter(|_| rng.bool());
                let svm = svm.or_else(|| {
                    Svm::from_slice(queue.as_ref()?, SvmMemFlags::empty(), &bytes(rng, 64)).ok()
                })?;
                world.svms.put(rng, svm.clone());
                let guard = watched(svm.map_mut(&queue?).ok()?);
                world.guards.put(rng, guard);
                return Some(());
            }
            19 => {
                let usm = world.usms.any(rng).filter(|_| rng.bool());
                let usm = usm.or_else(|| Usm::host(context, &bytes(rng, 64)).ok())?;
                world.usms.put(rng, usm.clone());
                usm.copy_from_slice(&queue?, &bytes(rng, 64)).ok()?;
                world.guards.put(rng, watched(usm.map().ok()?));
                return Some(());
            }
            20 => {
                let mut kernel =
                    world.kernels.take(rng).or_else(|| self.program.kernel("idle").ok())?;
                let index = rng.u32(..5);
                let is_set = match rng.u8(..4) {
                    0 => kernel.set_arg(index, &buffer?).is_ok(),
                    1 => kernel.set_arg(index, &world.svms.any(rng)?).is_ok(),
                    2 => kernel.set_arg(index, &world.images.any(rng)?).is_ok(),
                    _ => kernel.set_arg(index, rng.u64(..)).is_ok(),
                };
                world.kernels.put(rng, kernel);
                return is_set.then_some(());
            }
            21 => {
                let properties =
                    SemaphoreProperties::binary().device_handle_list_khr(&[self.device]);
                let semaphore = world.semaphores.any(rng).filter(|_| rng.u8(..8) > 0);
                let semaphore = semaphore
                    .or_else(|| Semaphore::create_with_properties(context, &properties).ok())?;
                world.semaphores.put(rng, semaphore.clone());
                let enqueue = if rng.bool() {
                    Queue::enqueue_signal_semaphores_khr
                } else {
                    Queue::enqueue_wait_semaphores_khr
                };
                enqueue(&queue?, &[&semaphore], None, waits)
            }
            22 => return self.program.info(info::ProgramBinaries).ok().map(drop),
            23 if self.manner == Manner::Steady => return None,
            23 => return program_steps::change(&world.contexts[0], &world.programs, rng),
            24 => {
                let kernels = program_steps::ask(&world.programs.any(rng)?, self.device, rng)?;
                kernels.into_iter().for_each(|kernel| world.kernels.put(rng, kernel));
                return Some(());
            }
            25 => {
                let [row, slice] = [(); 2].map(|()| rng.choice([0, 8, 64]).unwrap());
                let (from, to) = (buffer?, world.buffers.any(rng)?);
                queue?.enqueue_copy_buffer_rect(
                    &from,
                    &to,
                    &origin,
                    &[0, 0, 2],
                    &region,
                    row,
                    slice,
                    row,
                    slice,
                    waits,
                )
            }
            26 => {
                let color = [u32::from(rng.u8(..=LARGEST)); 4];
                queue?.enqueue_fill_image(&world.images.any(rng)?, &color, &origin, &region, waits)
            }
            27 => {
                let mut future = world.events.any(rng)?;
                _ = Pin::new(&mut future).poll(&mut task::Context::from_waker(Waker::noop()));
                world.futures.put(rng, future);
                return Some(());
            }
            _ => {
                match rng.u8(..9) {
                    0 => self.discard(&world.queues),
                    1 => self.discard(&world.buffers),
                    2 => self.discard(&world.images),
                    3 => self.discard(&world.events),
                    4 => self.discard(&world.transfers),
                    5 => self.discard(&world.guards),
                    6 => self.discard(&world.svms),
                    7 => self.discard(&world.programs),
                    _ => self.discard(&world.kernels),
                }
                return Some(());
            }
        };
        world.events.put(rng, event.ok()?);
        Some(())
    }
}

/// Each thread takes `steps` in each round. `after_round` runs while all objects still live.
/// Returns how often each kind of step has succeeded.
pub fn play(
    device: &Device,
    seed: u64,
    [rounds, steps]: [u64; 2],
    manner: Manner,
    mut after_round: impl FnMut(&Context),
) -> [usize; KINDS_OF_STEP] {
    let contexts = Vec::from([(); 2].map(|()| Context::new(&[device]).unwrap()));
    let program = &Program::from_source(&contexts[0], SOURCE, "").unwrap();
    let (world, is_over) = (&World { contexts, ..World::default() }, &AtomicBool::new(false));
    let _unset = matches!(manner, Manner::Steady | Manner::Crowded)
        .then(|| UserEvent::new(&world.contexts[0]).unwrap());
    thread::scope(|scope| {
        // Whoever waits for a user event relies on this thread.
        scope.spawn(move || {
            let (mut rng, mut progress) = (Rng::with_seed(seed), (0, Instant::now()));
            while !is_over.load(Ordering::SeqCst) {
                let steps = world.counts().iter().sum();
                if steps != progress.0 {
                    progress = (steps, Instant::now());
                } else if progress.1.elapsed() > LONGEST_STEP {
                    eprintln!("the sequence hangs");
                    process::abort();
                }
                thread::sleep(Duration::from_micros(300));
                if let Some(gate) = world.gates.take(&mut rng)
                    && (manner != Manner::Careless || rng.u8(..16) > 0)
                {
                    gate.complete().unwrap();
                }
            }
        });
        let start = |place| {
            let rng = Rng::with_seed(seed << 32 | place);
            let mut player = Player { world, device, program, manner, rng };
            scope.spawn(move || {
                for _ in 0..steps {
                    let kind = match manner {
                        Manner::Crowded => player.rng.choice(ON_MEMORY).unwrap(),
                        _ => player.rng.usize(..KINDS_OF_STEP),
                    };
                    let count = usize::from(player.step(kind).is_some());
                    world.succeeded[kind].fetch_add(count, Ordering::Relaxed);
                }
            })
        };
        let mut outcomes = Vec::new();
        for round in 0..rounds {
            let players = Vec::from_iter((round * THREADS..(round + 1) * THREADS).map(start));
            outcomes.extend(players.into_iter().map(|player| player.join()));
            after_round(&world.contexts[0]);
        }
        is_over.store(true, Ordering::SeqCst);
        outcomes.into_iter().for_each(|outcome| outcome.unwrap());
    });
    if manner != Manner::Careless {
        world.gates.0.lock().unwrap().drain(..).for_each(|gate| gate.complete().unwrap());
    }
    world.counts()
}
