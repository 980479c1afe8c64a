//! Executors that differ in what their wakers do.

use std::{
    future::IntoFuture,
    pin::{Pin, pin},
    sync::{Arc, Mutex, mpsc},
    task::{Context, Poll, Wake, Waker},
    thread::{self, Thread},
};

/// A way to run a future to its end.
#[derive(Clone, Copy, Debug)]
pub enum Executor {
    /// Its waker unparks the thread that polls.
    Parking,
    /// Its waker polls the task, on the thread that wakes it.
    Inline,
    /// It polls again and again, and its waker does nothing.
    Spinning,
}

impl Executor {
    pub const ALL: [Self; 3] = [Self::Parking, Self::Inline, Self::Spinning];

    pub fn run<T: Send + 'static>(self, future: impl Future<Output = T> + Send + 'static) -> T {
        match self {
            Self::Parking => block_on(future),
            Self::Spinning => poll_until_ready(future, Waker::noop(), thread::yield_now),
            Self::Inline => {
                let (send, receive) = mpsc::channel();
                let task = Box::pin(async move { _ = send.send(future.await) });
                Arc::new(Task(Mutex::new(Some(task)))).wake();
                receive.recv().unwrap()
            }
        }
    }
}

/// A future that its own waker polls.
struct Task(Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>);

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        let (waker, mut task) = (Waker::from(self.clone()), self.0.lock().unwrap());
        task.take_if(|task| task.as_mut().poll(&mut Context::from_waker(&waker)).is_ready());
    }
}

/// A waker that unparks a thread.
struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    poll_until_ready(future, &Arc::new(Unpark(thread::current())).into(), thread::park)
}

fn poll_until_ready<F: IntoFuture>(future: F, waker: &Waker, pause: fn()) -> F::Output {
    let mut future = pin!(future.into_future());
    loop {
        match future.as_mut().poll(&mut Context::from_waker(waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => pause(),
        }
    }
}
