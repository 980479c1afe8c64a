//! Every typed query that a driver answers has the size of our type.

use crate::{command_buffer, images, rig::*};
use clbind::{
    intel_unified_shared_memory, khr_command_buffer_mutable_dispatch,
    query::{Input, Key},
};
use clbind_tests::*;
use std::{collections::BTreeSet, sync::Mutex};

/// The raw keys that each driver has answered so far.
pub static ANSWERED: Mutex<BTreeSet<(Driver, &str, u32)>> = Mutex::new(BTreeSet::new());

/// Replies whose size contradicts the specification.
const DRIVER_FAULTS: &[(Driver, &str)] =
    &[(Driver::Pocl, "core_api::DeviceDeviceEnqueueCapabilities")];

/// Something to give to a sub-group query.
trait Sample: Input + 'static {
    const VALUE: &'static Self;
    const WORDS: &'static [usize];
}

impl Sample for () {
    const VALUE: &'static Self = &();
    const WORDS: &'static [usize] = &[];
}

impl Sample for usize {
    const VALUE: &'static Self = &1;
    const WORDS: &'static [usize] = &[1];
}

impl Sample for [usize] {
    const VALUE: &'static Self = &[8];
    const WORDS: &'static [usize] = &[8];
}

fn sample<O, V, I: Sample + ?Sized>(_: Key<O, V, I>) -> (&'static I, &'static [usize]) {
    (I::VALUE, I::WORDS)
}

pub unsafe fn typed_queries(cl: &Rig) -> Outcome {
    cl.is_pinned()?;
    let (mut faults, mut unanswered) = (BTreeSet::new(), BTreeSet::new());
    // A typed query fails unless the reply has its type's size, or a multiple for a `Vec`.
    let mut compare = |object,
                       name: &'static str,
                       key: u32,
                       size: clbind::Result<usize>,
                       typed: &dyn Fn() -> Option<clbind::Error>| {
        if size.is_err() && name.starts_with("core_api::") {
            unanswered.insert(name);
        }
        if let Ok(size) = size {
            ANSWERED.lock().unwrap().insert((cl.driver, object, key));
            if let Some(error) = typed() {
                println!("{name} has {size} bytes: {error}");
                faults.insert(name);
            }
        }
    };
    macro_rules! sweep {
        ($keys:ident, $table:ident.$typed:ident / $into:ident($($object:expr),*)) => {{
            macro_rules! visit {
                ($key:expr, $name:expr) => {
                    let size = $table.$into($($object,)* $key.as_raw(), &mut [0u8; 0]);
                    compare(stringify!($keys), $name, $key.as_raw(), size, &|| $table.$typed($($object,)* $key).err());
                };
            }
            $keys!(visit);
        }};
    }
    unsafe {
        let context = cl.context;
        let device = cl.device;
        let kernel = cl.kernel(ADD)?;
        let buffer = cl.buffer(&[1])?;
        let program = cl.get_kernel_info(kernel, info::KernelProgram)?;
        let mut event = cl_event::NULL;
        cl.add(kernel, buffer, 1, 1)?;
        cl.enqueue_nd_range_kernel(cl.queue, kernel, None, &[1], None, &[], Some(&mut event))?;
        cl.finish(cl.queue)?;
        let image = cl.create_image(context, 0, &images::FORMAT, &images::flat())?;
        let sampler = cl.create_sampler(context, true, CL_ADDRESS_NONE, CL_FILTER_NEAREST)?;
        sweep!(PlatformInfo, cl.get_platform_info / get_platform_info_into(cl.platform));
        sweep!(DeviceInfo, cl.get_device_info / get_device_info_into(device));
        sweep!(ContextInfo, cl.get_context_info / get_context_info_into(context));
        sweep!(CommandQueueInfo, cl.get_command_queue_info / get_command_queue_info_into(cl.queue));
        sweep!(MemInfo, cl.get_mem_object_info / get_mem_object_info_into(buffer));
        sweep!(ImageInfo, cl.get_image_info / get_image_info_into(image));
        sweep!(SamplerInfo, cl.get_sampler_info / get_sampler_info_into(sampler));
        sweep!(ProgramInfo, cl.get_program_info / get_program_info_into(program));
        sweep!(
            ProgramBuildInfo,
            cl.get_program_build_info / get_program_build_info_into(program, device)
        );
        sweep!(KernelInfo, cl.get_kernel_info / get_kernel_info_into(kernel));
        sweep!(KernelArgInfo, cl.get_kernel_arg_info / get_kernel_arg_info_into(kernel, 0));
        sweep!(
            KernelWorkGroupInfo,
            cl.get_kernel_work_group_info / get_kernel_work_group_info_into(kernel, Some(device))
        );
        sweep!(EventInfo, cl.get_event_info / get_event_info_into(event));
        sweep!(ProfilingInfo, cl.get_event_profiling_info / get_event_profiling_info_into(event));
        if cl.get_device_info(device, info::DevicePipeSupport)? {
            let pipe = cl.create_pipe(context, 0, 4, 4, &[])?;
            sweep!(PipeInfo, cl.get_pipe_info / get_pipe_info_into(pipe));
        }
        let usm = intel_unified_shared_memory::Functions::for_device(&cl.library, cl.device)?;
        let memory = usm.device_mem_alloc(context, device, &[], 8, 0)?;
        sweep!(MemInfoIntel, usm.get_mem_alloc_info / get_mem_alloc_info_into(context, memory));
        let (khr, commands, command) = command_buffer::mutable(cl, buffer)?;
        let dispatch =
            khr_command_buffer_mutable_dispatch::Functions::for_device(&cl.library, cl.device)?;
        sweep!(
            MutableCommandInfoKhr,
            dispatch.get_mutable_command_info / get_mutable_command_info_into(command)
        );
        sweep!(
            CommandBufferInfoKhr,
            khr.get_command_buffer_info / get_command_buffer_info_into(commands)
        );
        let loader = clbind::loader_info::Functions::for_library(&cl.library)?;
        sweep!(IcdlInfo, loader.get_icd_loader_info / get_icd_loader_info_into());

        macro_rules! visit_with_input {
            ($key:expr, $name:expr) => {
                let (input, words) = sample($key);
                let size = cl.get_kernel_sub_group_info_into(
                    kernel,
                    Some(device),
                    $key.as_raw(),
                    words,
                    &mut [0usize],
                );
                compare("KernelSubGroupInfo", $name, $key.as_raw(), size, &|| {
                    cl.get_kernel_sub_group_info(kernel, Some(device), $key, input).err()
                });
            };
        }
        KernelSubGroupInfo!(visit_with_input);
    }
    let for_device_queues = ["core_api::QueueSize", "core_api::QueueDeviceDefault"];
    // The other is for built-in kernels.
    unanswered.retain(|name| {
        !for_device_queues.contains(name) && *name != "core_api::KernelGlobalWorkSize"
    });
    assert!(unanswered.is_empty(), "these core keys were not answered: {unanswered:?}");
    let known =
        DRIVER_FAULTS.iter().filter(|(driver, _)| *driver == cl.driver).map(|(_, name)| *name);
    assert_eq!(faults, known.collect());
    Ok(())
}
