//! Programs on `owned`: the misuses that must not compile, and one that shares its objects with ocl.

use crate::compile_fail::compare;
use clbind_testkit::{
    assert_mentions, cargo, clbind_dependency, installed, need, package, run_traced, tracer,
};

/// `statements` has a `?` in the place of the part that is right or wrong.
fn only_the_first_compiles(statements: &str, parts: [&str; 2], message: &[&str]) {
    let template = format!(
        "#![allow(unused)]
        use clbind::owned::*;
        use std::{{rc::Rc, thread}};
        fn call(
            device: Device, context: Context, queue: Queue, floats: Buffer<f32>, image: Image, mut kernel: Kernel,
            mut commands: CommandBuffer, gate: UserEvent,
        ) {{ {statements}; }}
        fn main() {{}}"
    );
    let features = ["owned", "khr_command_buffer", "khr_external_memory_opaque_fd"];
    compare(&features, &template, parts, message);
}

#[test]
fn flags_belong_to_one_group() {
    let right = "CommandQueueProperties::PROFILING_ENABLE";
    for wrong in ["MemFlags::READ_WRITE", "clbind::sys::CL_MEM_READ_WRITE"] {
        for call in ["Queue::create(&context, &device, ?)", "QueueProperties::new().properties(?)"]
        {
            only_the_first_compiles(call, [right, wrong], &["E0308", "CommandQueueProperties"]);
        }
    }
}

#[test]
fn a_buffer_has_one_type_of_element() {
    for call in [
        "queue.enqueue_read_buffer(&floats, 0, &mut [0?], &[])",
        "let _: Vec<?> = queue.read_to_vec(&floats).unwrap()",
        "queue.enqueue_fill_buffer(&floats, &0?, 0, 1, &[])",
        "queue.enqueue_copy_buffer(&floats, &Buffer::<?>::zeroed(&context, 1).unwrap(), 0, 0, 1, &[])",
    ] {
        only_the_first_compiles(call, ["f32", "u32"], &["E0308", "f32", "u32"]);
    }
    let call = "queue.start_read(&floats, 0, vec![0?], &[])";
    only_the_first_compiles(call, ["f32", "u32"], &["`Vec<u32>: HostMemory<f32>`"]);
}

#[test]
fn an_element_takes_any_bytes_and_an_image_is_no_buffer() {
    only_the_first_compiles(
        "Buffer::from_slice(&context, &[?])",
        ["1u8", "true"],
        &["bool", "Pod"],
    );
    only_the_first_compiles(
        "queue.read_to_vec::<f32>(&?)",
        ["floats", "image"],
        &["E0308", "Image"],
    );
}

#[test]
fn one_thread_at_a_time_sets_a_kernels_arguments() {
    let set = "scope.spawn(|| drop(kernel.set_arg(0, 1)));";
    let threads = format!("thread::scope(|scope| {{ {set} ? }})");
    only_the_first_compiles(&threads, ["", set], &["E0499"]);
    only_the_first_compiles(
        "thread::scope(|scope| _ = scope.spawn(|| _ = ?.as_raw()))",
        ["queue", "kernel"],
        &["cannot be shared between threads"],
    );
    only_the_first_compiles("kernel.?()", ["clone_kernel", "clone"], &["E0599", "Kernel"]);
    only_the_first_compiles("(&? commands).finalize()", ["mut", ""], &["E0596"]);
}

#[test]
fn what_has_a_duty_is_unsafe() {
    for call in [
        "? { kernel.launch(&queue, [1]) }",
        "? { Buffer::<f32>::create(&context, MemFlags::empty(), 1) }",
        "? { MemProperties::new().external_memory_handle_opaque_fd_khr(3) }",
        "? { Queue::from_raw(&context, queue.as_raw()) }",
    ] {
        only_the_first_compiles(call, ["unsafe", ""], &["E0133"]);
    }
}

#[test]
fn memory_is_out_of_reach_while_the_driver_has_it() {
    let transfer =
        "let data = vec![0.]; let transfer = queue.start_write(&floats, 0, data, &[]); ?";
    only_the_first_compiles(transfer, ["transfer.unwrap().wait()", "data.len()"], &["E0382"]);
    let slice =
        "let guard = queue.map(&floats, ..).unwrap(); let slice = &guard[..]; ?; slice.len()";
    only_the_first_compiles(slice, ["drop(floats)", "drop(guard)"], &["E0505"]);
    only_the_first_compiles(
        "queue.?(&floats, ..).unwrap()[0] = 1.",
        ["map_mut", "map"],
        &["E0594"],
    );
}

#[test]
fn a_user_event_gets_one_status() {
    only_the_first_compiles("gate.complete(); ?", ["", "gate.complete()"], &["E0382"]);
}

const BESIDE_OCL: &str = r#"
use clbind::{owned::*, sys};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = "kernel void add(global int *values, int addend) { values[get_global_id(0)] += addend; }";
    let theirs = ocl::ProQue::builder().src(source).dims(3).build()?;
    let their_buffer = theirs.buffer_builder::<i32>().fill_val(1).build()?;
    unsafe {
        let context = Context::borrow_raw(sys::cl_context::from_raw(theirs.context().as_ptr()))?;
        let queue = Queue::borrow_raw(&context, sys::cl_command_queue::from_raw(theirs.queue().as_ptr()))?;
        let borrowed = Memory::borrow_raw(&context, sys::cl_mem::from_raw(their_buffer.as_ptr()))?;
        drop(their_buffer);
        println!("{:?}", queue.read_to_vec(&Buffer::<i32>::try_from(borrowed)?)?);

        let ours = Buffer::from_slice(&context, &[4, 5, 6])?;
        let lent = ocl::core::Mem::from_raw_copied_ptr(ours.as_raw().as_raw());
        let given = ocl::core::Mem::from_raw_create_ptr(Memory::from(ours.clone()).into_raw().as_raw());
        let kernel = theirs.kernel_builder("add").arg(None::<&ocl::Buffer<i32>>).arg(10).build()?;
        kernel.set_arg_unchecked(0, ocl::core::ArgVal::mem(&lent))?;
        kernel.enq()?;
        println!("{:?}", queue.read_to_vec(&ours)?);
        drop(given);
    }
    Ok(())
}"#;

#[test]
fn objects_cross_to_ocl_and_back() {
    let libraries = need!(installed("lib"));
    let dependencies = clbind_dependency(&["owned"]) + "ocl = \"=0.19.7\"";
    let project = package("beside_ocl", &dependencies, &[("src/main.rs", BESIDE_OCL)]);
    let mut command = cargo(project.path());
    let (ran, log) = run_traced(command.arg("run").env("LIBRARY_PATH", libraries), &[&tracer()]);
    assert_mentions(&ran.succeeded().stdout, &["[1, 1, 1]\n[14, 15, 16]\n"]);
    assert_mentions(&log, &["Objects never released: 0\n"]);
}
