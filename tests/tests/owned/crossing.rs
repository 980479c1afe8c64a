//! Handles cross to `sys` and opencl3 and back. The program that does so with ocl is among the consumers.

use crate::rig::on_each_device;
use clbind::{owned::*, sys};
use clbind_testkit::{assert_mentions, need};
use opencl3::memory::ClMem;

#[test]
fn borrowing_adds_a_reference_and_taking_over_adds_none() {
    need!(on_each_device(|rig| unsafe {
        let buffer = rig.buffer(&[1]);
        let references = || buffer.info(info::MemReferenceCount).unwrap();
        let borrowed = Memory::borrow_raw(&rig.context, buffer.as_raw()).unwrap();
        assert_eq!(references(), 2);
        let raw = borrowed.into_raw();
        assert_eq!(references(), 2);
        let taken = Memory::from_raw(&rig.context, raw).unwrap();
        assert_eq!((references(), &taken), (2, &*buffer));
        drop(taken);
        assert_eq!(references(), 1);

        let references = || rig.context.info(info::ContextReferenceCount).unwrap();
        let before = references();
        let borrowed = Context::borrow_raw(rig.context.as_raw()).unwrap();
        assert_eq!(references(), before + 1);
        let taken = Context::from_raw(borrowed.into_raw()).unwrap();
        assert_eq!(references(), before + 1);
        drop(taken);
        assert_eq!(references(), before);
        // Two owners of one context are the same context.
        let twin = Context::borrow_raw(rig.context.as_raw()).unwrap();
        assert_eq!(Queue::new(&twin, &rig.device).unwrap().read_to_vec(&buffer).unwrap(), [1]);

        let null = Queue::borrow_raw(&rig.context, sys::cl_command_queue::NULL).unwrap_err();
        assert_mentions(&null.to_string(), &["`raw` is null"]);
    }));
}

#[test]
fn objects_cross_to_opencl3_and_back() {
    need!(on_each_device(|rig| unsafe {
        let context = rig.context.clone().into_raw().as_raw();
        let their_context =
            opencl3::context::Context::new(context, &[rig.device.as_raw().as_raw()]);
        let their_queue =
            opencl3::command_queue::CommandQueue::create_default(&their_context, 0).unwrap();
        let raw = Memory::from(rig.buffer(&[1, 2])).into_raw();
        let mut theirs = opencl3::memory::Buffer::<i32>::new(raw.as_raw());
        let written = their_queue.enqueue_write_buffer(&mut theirs, 0, 4, &[20], &[]).unwrap();

        let raw = sys::cl_command_queue::from_raw(their_queue.get());
        let queue = Queue::borrow_raw(&rig.context, raw).unwrap();
        let event =
            Event::borrow_raw(&rig.context, sys::cl_event::from_raw(written.get())).unwrap();
        let memory = Memory::borrow_raw(&rig.context, sys::cl_mem::from_raw(theirs.get())).unwrap();
        drop((written, theirs, their_queue, their_context));
        crate::executors::block_on(event).unwrap();
        assert_eq!(queue.read_to_vec(&Buffer::<i32>::try_from(memory).unwrap()).unwrap(), [1, 20]);
    }));
}
