//! Events as futures, whatever their wakers do.

#![forbid(unsafe_code)]

use crate::{
    executors::{Executor, block_on},
    rig::{also_on_rusticl, on_each_device, open_soon},
};
use clbind::owned::*;
use clbind_testkit::need;
use std::{
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    task::{self, Poll, Wake},
    thread,
};

/// A waker that only counts how often it is woken.
#[derive(Default)]
struct Counter(AtomicUsize);

impl Wake for Counter {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

fn poll(event: &mut Event, counter: &Arc<Counter>) -> Poll<Result<()>> {
    Pin::new(event).poll(&mut task::Context::from_waker(&counter.clone().into()))
}

#[test]
fn an_event_wakes_the_task_that_polled_it_last() {
    need!(also_on_rusticl(|rig| {
        let (buffer, gate) = (rig.buffer(&[0u32]), rig.user_event());
        let mut event = rig.queue.enqueue_fill_buffer(&buffer, &1, 0, 1, &[&gate]).unwrap();
        let counters = [(); 2].map(|()| Arc::new(Counter::default()));
        assert!(counters.iter().all(|counter| poll(&mut event, counter).is_pending()));
        gate.complete().unwrap();
        while counters[1].0.load(Ordering::SeqCst) == 0 {
            thread::yield_now();
        }
        assert!(matches!(poll(&mut event, &counters[1]), Poll::Ready(Ok(()))));
        assert_eq!(counters[0].0.load(Ordering::SeqCst), 0);
        block_on(&event).unwrap();
    }));
}

/// `random` holds the memory flat while futures come and go.
#[test]
fn a_future_that_is_dropped_leaves_no_waker_behind() {
    need!(on_each_device(|rig| {
        let (gate, counter) = (rig.user_event(), Arc::new(Counter::default()));
        let event = rig.queue.enqueue_marker_with_wait_list(&[&gate]).unwrap();
        for _ in 0..1000 {
            assert!(poll(&mut event.clone(), &counter).is_pending());
        }
        assert_eq!(Arc::strong_count(&counter), 1);
    }));
}

#[test]
fn a_task_may_call_the_driver_and_wait_again_on_any_executor() {
    need!(also_on_rusticl(|rig| for executor in Executor::ALL {
        let (buffer, gate) = (rig.buffer(&[1u32; 4]), rig.user_event());
        let filled = rig.queue.enqueue_fill_buffer(&buffer, &9, 0, 4, &[&gate]).unwrap();
        let queue = rig.queue.clone();
        open_soon(gate);
        let read = executor.run(async move {
            filled.await.unwrap();
            block_on(queue.enqueue_fill_buffer(&buffer, &7, 0, 1, &[]).unwrap()).unwrap();
            queue.read_to_vec(&buffer).unwrap()
        });
        assert_eq!(read, [7, 9, 9, 9], "{executor:?}");
    }));
}
