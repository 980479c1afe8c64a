//! Each mistake fails to compile, for its own reason, where the right form compiles.

use clbind_testkit::{cargo, program, run};

fn only_the_first_compiles(right: &str, wrong: &str, message: &[&str]) {
    let source = |statement: &str| {
        format!(
            "#![allow(unused)]
            use clbind::{{sys::*, *}};
            #[derive(Clone, Copy)] #[repr(C)] struct Padded(u8, u32);
            unsafe fn call(
                cl: core_api::Functions, khr: khr_semaphore::Functions, intel: intel_create_buffer_with_properties::Functions,
                context: cl_context, device: cl_device_id, queue: cl_command_queue, buffer: cl_mem, semaphore: cl_semaphore_khr,
            ) {{ let _ = {statement}; }}
            fn main() {{}}"
        )
    };
    compare(&["core_api"], [&source(right), &source(wrong)], message);
}

/// Checks that the first program compiles, and that the second fails with `message`.
pub fn compare(features: &[&str], [right, wrong]: [&str; 2], message: &[&str]) {
    let check = |source| run(cargo(program("mistake", features, source).path()).arg("check"));
    check(right).succeeded();
    check(wrong).failed_with(message);
}

#[test]
fn a_context_is_not_a_semaphore() {
    only_the_first_compiles(
        "khr.retain_semaphore(semaphore)",
        "khr.retain_semaphore(context)",
        &["expected `cl_semaphore_khr`, found `cl_context`"],
    );
}

#[test]
fn an_element_type_has_no_padding() {
    let call = |element| {
        format!("intel.create_buffer_with_properties_from_slice(context, &[], 0, &[{element}])")
    };
    only_the_first_compiles(
        &call("[1u32, 2]"),
        &call("Padded(1, 2)"),
        &["E0277", "Padded", "NoUninit"],
    );
}

#[test]
fn a_driver_writes_only_to_types_that_take_any_bytes() {
    let call =
        |element| format!("cl.enqueue_read_buffer(queue, buffer, 0, &mut [{element}], &[], None)");
    only_the_first_compiles(&call("0u8"), &call("false"), &["E0277", "bool", "Pod"]);
}

#[test]
fn a_key_belongs_to_one_object() {
    let call = |key| format!("cl.get_device_info(device, core_api::info::{key})");
    only_the_first_compiles(
        &call("DeviceName"),
        &call("PlatformName"),
        &["E0308", "DeviceInfo", "PlatformInfo"],
    );
}

#[test]
fn a_builder_belongs_to_one_kind_of_list() {
    let call = |kind| {
        format!(
            "khr.create_semaphore_with_properties(context, &properties::{kind}Properties::new())"
        )
    };
    only_the_first_compiles(&call("Semaphore"), &call("Queue"), &["E0277", "PropertyList"]);
}

#[test]
fn a_closure_that_the_driver_keeps_borrows_nothing() {
    let with = |capture| {
        format!(
            "{{ let n = 1; cl.set_mem_object_destructor_callback_closure(buffer, {capture} |_| println!(\"{{n}}\")) }}"
        )
    };
    only_the_first_compiles(&with("move"), &with(""), &["may outlive"]);
}

#[test]
fn a_contexts_closure_may_run_on_several_threads_at_once() {
    let with = |cell| {
        format!(
            "{{ let n = std::{cell}::new(1); cl.create_context_closure(&[], &[device], move |_, _| _ = &n) }}"
        )
    };
    only_the_first_compiles(
        &with("sync::Mutex"),
        &with("cell::Cell"),
        &["cannot be shared between threads"],
    );
}
