//! Each mistake fails to compile, for its own reason, where the right form compiles.

use clbind_testkit::{cargo, program, run};

/// Checks that `template` compiles with `right` in the place of its `?`, and that with `wrong` it fails with `message`.
pub fn compare(features: &[&str], template: &str, [right, wrong]: [&str; 2], message: &[&str]) {
    let check = |part| {
        let project = program("mistake", features, &template.replace('?', part));
        run(cargo(project.path()).arg("check"))
    };
    check(right).succeeded();
    check(wrong).failed_with(message);
}

/// `expression` has a `?` in the place of the part that is right or wrong.
fn only_the_first_compiles(expression: &str, parts: [&str; 2], message: &[&str]) {
    let template = format!(
        "#![allow(unused)]
        use clbind::{{sys::*, *}};
        #[derive(Clone, Copy)] #[repr(C)] struct Padded(u8, u32);
        unsafe fn call(
            cl: core_api::Functions, khr: khr_semaphore::Functions, intel: intel_create_buffer_with_properties::Functions,
            context: cl_context, device: cl_device_id, queue: cl_command_queue, buffer: cl_mem, semaphore: cl_semaphore_khr,
        ) {{ let _ = {expression}; }}
        fn main() {{}}"
    );
    compare(&["core_api"], &template, parts, message);
}

#[test]
fn a_context_is_not_a_semaphore() {
    let message = "expected `cl_semaphore_khr`, found `cl_context`";
    only_the_first_compiles("khr.retain_semaphore(?)", ["semaphore", "context"], &[message]);
}

#[test]
fn an_element_type_has_no_padding() {
    let call = "intel.create_buffer_with_properties_from_slice(context, &[], 0, &[?])";
    only_the_first_compiles(call, ["[1u32, 2]", "Padded(1, 2)"], &["E0277", "Padded", "NoUninit"]);
}

#[test]
fn a_driver_writes_only_to_types_that_take_any_bytes() {
    let call = "cl.enqueue_read_buffer(queue, buffer, 0, &mut [?], &[], None)";
    only_the_first_compiles(call, ["0u8", "false"], &["E0277", "bool", "Pod"]);
}

#[test]
fn a_key_belongs_to_one_object() {
    only_the_first_compiles(
        "cl.get_device_info(device, core_api::info::?)",
        ["DeviceName", "PlatformName"],
        &["E0308", "DeviceInfo", "PlatformInfo"],
    );
}

#[test]
fn a_builder_belongs_to_one_kind_of_list() {
    let call = "khr.create_semaphore_with_properties(context, &properties::?Properties::new())";
    only_the_first_compiles(call, ["Semaphore", "Queue"], &["E0277", "PropertyList"]);
}

#[test]
fn a_closure_that_the_driver_keeps_borrows_nothing() {
    let call = "{ let n = 1; cl.set_mem_object_destructor_callback_closure(buffer, ? |_| println!(\"{n}\")) }";
    only_the_first_compiles(call, ["move", ""], &["may outlive"]);
}

#[test]
fn a_contexts_closure_may_run_on_several_threads_at_once() {
    only_the_first_compiles(
        "{ let n = std::?::new(1); cl.create_context_closure(&[], &[device], move |_, _| _ = &n) }",
        ["sync::Mutex", "cell::Cell"],
        &["cannot be shared between threads"],
    );
}
