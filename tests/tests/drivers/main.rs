//! The wrappers on real drivers: every platform of the ICD loader, in one process.

mod bindings;
mod buffers;
mod closures;
mod command_buffer;
mod coverage;
mod default_extensions;
mod devices;
mod events;
mod examples;
mod guarded;
mod images;
#[cfg(unix)]
mod old_driver;
mod programs;
mod queries;
mod references;
mod rig;
mod shared_memory;
mod sizes;

use clbind_testkit::need;

/// Makes a test of each scenario, and lists them for `run_all`.
macro_rules! scenarios {
    ($($module:ident: $($name:ident)*;)*) => {
        const SCENARIOS: &[rig::Scenario] = &[$($($module::$name),*),*];
        $($(
            #[test]
            fn $name() {
                need!(rig::on_each_platform($module::$name));
            }
        )*)*
    };
}

/// Runs each scenario that the platform at `position` can.
fn run_all(position: usize) {
    SCENARIOS.iter().for_each(|scenario| _ = rig::on_platform(position, *scenario));
}

scenarios! {
    bindings: refusals_have_the_drivers_statuses capabilities_agree_with_the_constructors;
    buffers: transfers rectangles mapping buffer_lifetimes buffers_with_properties content_size device_addresses pipes
        empty_transfers;
    closures: closures_of_events_and_objects closures_of_contexts closures_of_programs closures_of_commands;
    command_buffer: command_buffer_replays command_buffer_revision command_buffer_images command_buffer_svm
        command_buffer_mutation command_buffer_remapping;
    devices: contexts queues old_queue_commands device_queues sub_devices sub_devices_by_name
        timers addresses loader_info null_platform names_with_versions;
    events: user_events;
    default_extensions: khr_queue intel_buffer;
    images: image_creation image_transfers samplers depth_images;
    programs: sources_and_binaries separate_compilation spirv built_in_kernels native_kernels kernel_shapes;
    queries: typed_queries;
    shared_memory: svm usm;
    sizes: rectangle_sizes image_transfer_sizes new_image_sizes linear_sizes;
}
