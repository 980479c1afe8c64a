//! The hand-written part of the module `owned`: its files, the names that they rely on, and the duties that they
//! discharge.

use super::{
    Need::{Constants, Handle},
    Support,
};
use clbind_registry::api::Fault;

/// The oldest core version that has what the files call.
pub const LEAST_CORE: &str = "1.2";

/// One file.
pub struct Part {
    pub file: Support,
    /// The generated types and methods that it names, as `Type`, `Type::method` or `unsafe Type::method`.
    pub uses: &'static [&'static str],
    /// The items that `owned` offers of it.
    pub exports: &'static [&'static str],
}

macro_rules! part {
    ($name:ident, uses $uses:expr, exports $exports:expr $(, $need:expr)* $(,)?) => {
        Part {
            file: Support {
                name: concat!("owned/", stringify!($name)),
                text: include_str!(concat!("../../support/owned/", stringify!($name), ".rs")),
                needs: &[$($need),*],
            },
            uses: &$uses,
            exports: &$exports,
        }
    };
}

/// The module has all of these, or is not there.
#[rustfmt::skip]
pub const BASE: [Part; 41] = [
    part!(aligned, uses [], exports []),
    part!(allocation, uses [], exports ["Allocation"]),
    part!(answers, uses [], exports ["Answer"]),
    part!(
        buffer,
        uses [
            "Buffer::create_from_slice", "MemFlags", "MemObjectType", "Memory::info", "Queue::enqueue_read_buffer",
            "unsafe Queue::enqueue_map_buffer", "unsafe Queue::enqueue_unmap_mem_object",
        ],
        exports ["Buffer"],
    ),
    part!(checked, uses [], exports []),
    part!(dependency, uses [], exports []),
    part!(
        devices,
        uses ["Context::create", "ContextProperties", "Device::info", "DeviceType", "Platform::device_ids", "Platform::info"],
        exports [],
        Constants("int32_t", &["CL_DEVICE_NOT_FOUND", "CL_PLATFORM_NOT_FOUND_KHR"]),
    ),
    part!(error, uses [], exports ["Error", "Reason", "Result"]),
    part!(
        event,
        uses [
            "Event::info", "Event::profiling_info", "Event::wait_for_events", "ExecutionStatus", "Queue::flush",
            "unsafe Event::set_callback_closure",
        ],
        exports [],
        Constants("int32_t", &["CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"]),
    ),
    part!(
        fill_color,
        uses [],
        exports [],
        Constants(
            "uint32_t",
            &[
                "CL_DEPTH", "CL_R", "CL_SIGNED_INT8", "CL_SIGNED_INT32", "CL_SNORM_INT8", "CL_UNSIGNED_INT8",
                "CL_UNSIGNED_INT32",
            ],
        ),
    ),
    part!(holders, uses [], exports []),
    part!(context_state, uses ["Context::info"], exports []),
    part!(
        image,
        uses [
            "ChannelOrder", "ChannelType", "Memory::image_info", "Queue::enqueue_read_image",
            "unsafe Image::create_from_slice",
        ],
        exports ["Image", "ImageFormat", "ImageShape"],
        Constants("uint32_t", &["CL_MEM_OBJECT_BUFFER", "CL_MEM_OBJECT_PIPE"]),
    ),
    part!(
        kernel,
        uses [
            "Kernel::info", "Sampler", "unsafe Kernel::set_kernel_arg", "unsafe Kernel::set_kernel_arg_local",
            "unsafe Queue::enqueue_nd_range_kernel",
        ],
        exports ["Argument", "Local", "Null"],
        Constants("int32_t", &["CL_INVALID_ARG_SIZE", "CL_INVALID_ARG_VALUE"]),
    ),
    part!(kernel_pool, uses ["Kernel::work_group_info"], exports []),
    part!(launch, uses [], exports ["Launch"]),
    part!(lists, uses [], exports ["Properties"]),
    part!(locks, uses [], exports []),
    part!(mapped, uses ["MapFlags"], exports ["Mapped", "MappedMut"]),
    part!(mapped_image, uses ["unsafe Queue::enqueue_map_image"], exports ["MappedImage"]),
    part!(numbers, uses [], exports ["Enum", "Flags", "Group"]),
    part!(object, uses [], exports [], Handle("cl_context")),
    part!(options, uses [], exports []),
    part!(
        parameter,
        uses [
            "Kernel::arg_info", "KernelArgAccessQualifier", "KernelArgAddressQualifier", "KernelArgTypeQualifier",
            "Program::info",
        ],
        exports [],
        Constants("uint64_t", &["CL_KERNEL_ARG_TYPE_PIPE"]),
    ),
    part!(pending, uses [], exports []),
    part!(pipe, uses [], exports ["Pipe"], Constants("uint32_t", &["CL_MEM_OBJECT_PIPE"])),
    part!(
        program,
        uses ["Kernel::create", "Program::build", "Program::build_info", "Program::create_with_source"],
        exports [],
    ),
    part!(
        program_state,
        uses [],
        exports [],
        Constants(
            "uint32_t",
            &["CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT", "CL_PROGRAM_BINARY_TYPE_EXECUTABLE", "CL_PROGRAM_BINARY_TYPE_LIBRARY", "CL_PROGRAM_BINARY_TYPE_NONE"],
        ),
        Constants("int32_t", &["CL_BUILD_ERROR"]),
    ),
    part!(
        queue,
        uses ["CommandQueueProperties", "Queue::create", "Queue::info"],
        exports [],
        Constants("uint32_t", &["CL_QUEUE_PROPERTIES"]),
        Constants("uint64_t", &["CL_QUEUE_ON_DEVICE", "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE"]),
    ),
    part!(
        sub_buffers,
        uses ["Queue::enqueue_copy_buffer", "Queue::finish", "unsafe Buffer::create", "unsafe Memory::create_sub_buffer"],
        exports [],
        Constants("uint64_t", &["CL_MEM_READ_WRITE"]),
    ),
    part!(
        transfer,
        uses [
            "unsafe Queue::enqueue_read_buffer_ptr", "unsafe Queue::enqueue_read_image_ptr",
            "unsafe Queue::enqueue_write_buffer_ptr", "unsafe Queue::enqueue_write_image_ptr",
        ],
        exports ["Transfer", "TransferError"],
    ),
    part!(typed_build, uses [], exports []),
    part!(typed_data, uses [], exports ["Half", "Unaligned"]),
    part!(
        typed_image,
        uses [],
        exports ["TypedImage", "image_type"],
        Constants("uint64_t", &["CL_MEM_READ_ONLY", "CL_MEM_WRITE_ONLY"]),
    ),
    part!(typed_memory, uses [], exports ["Global", "Pointee", "Void"]),
    part!(
        typed_program,
        uses ["Kernel::arg_info"],
        exports ["TypedProgram"],
        Constants("int32_t", &["CL_INVALID_KERNEL_DEFINITION", "CL_INVALID_KERNEL_NAME"]),
    ),
    part!(typed_source, uses [], exports ["TypedSource"]),
    part!(usage, uses [], exports []),
    part!(
        user_event,
        uses ["Event::create_user_event", "Event::set_user_event_status"],
        exports ["UserEvent"],
        Constants("int32_t", &["CL_INVALID_OPERATION"]),
    ),
    part!(wait_list, uses [], exports []),
    part!(wakers, uses [], exports []),
];

/// Each of these is there if all that it uses is.
#[rustfmt::skip]
pub const FURTHER: [Part; 5] = [
    part!(pipe_argument, uses ["Memory::pipe_info"], exports []),
    part!(recording, uses ["CommandProperties", "unsafe CommandBuffer::command_nd_range_kernel"], exports []),
    part!(
        svm,
        uses [
            "Context::svm_alloc", "SvmMemFlags", "unsafe Kernel::set_arg_svm_pointer", "unsafe Queue::enqueue_svm_map",
            "unsafe Queue::enqueue_svm_memcpy", "unsafe Queue::enqueue_svm_unmap",
        ],
        exports ["Svm"],
    ),
    part!(semaphore_state, uses ["Queue::enqueue_barrier_with_wait_list", "Queue::enqueue_marker_with_wait_list"], exports []),
    part!(
        usm,
        uses [
            "Context::device_mem_alloc_intel", "Context::host_mem_alloc_intel", "Context::shared_mem_alloc_intel",
            "MemIntelProperties", "unsafe Kernel::set_arg_mem_pointer_intel", "unsafe Queue::enqueue_memcpy_intel",
        ],
        exports ["Usm"],
    ),
];

pub const PLATFORM: &str = "cl_platform_id";
pub const DEVICE: &str = "cl_device_id";
pub const CONTEXT: &str = "cl_context";
pub const QUEUE: &str = "cl_command_queue";
pub const EVENT: &str = "cl_event";
pub const MEMORY: &str = "cl_mem";
pub const PROGRAM: &str = "cl_program";
pub const SEMAPHORE: &str = "cl_semaphore_khr";

/// The two types that give a new queue its flags.
pub const QUEUE_FLAGS: &str = "CommandQueueProperties";
pub const QUEUE_LIST: &str = "QueueProperties";

/// The types whose names do not follow from their handles'.
pub const TYPE_NAMES: [(&str, &str); 4] =
    [(PLATFORM, "Platform"), (DEVICE, "Device"), (QUEUE, "Queue"), (MEMORY, "Memory")];

/// The faults of drivers that are worked round, each with its field in `Faults`.
pub const FAULTS: [(&str, Fault); 13] = [
    ("allocation_races_with_free", Fault::AllocationRacesWithFree),
    ("argument_info_fails_build", Fault::ArgumentInfoFailsBuild),
    ("empty_kernel_names_crash", Fault::EmptyKernelNamesCrash),
    ("images_need_feature_macro", Fault::ImagesNeedFeatureMacro),
    ("kernel_keeps_arguments", Fault::KernelKeepsArguments),
    ("out_of_order_queue_crashes", Fault::OutOfOrderQueueCrashes),
    ("overlapping_sub_buffers_crash", Fault::OverlappingSubBuffersCrash),
    ("semaphore_blocks_on_user_event", Fault::SemaphoreBlocksOnUserEvent),
    ("semaphore_reuse_hangs", Fault::SemaphoreReuseHangs),
    ("stray_option_crashes", Fault::StrayOptionCrashes),
    ("sub_buffer_image_copy_overruns", Fault::SubBufferImageCopyOverruns),
    ("sub_buffer_release_crashes", Fault::SubBufferReleaseCrashes),
    ("svm_argument_sticks", Fault::SvmArgumentSticks),
];

/// What runs before an object of these types is released.
pub const ENDINGS: [(&str, &str); 1] = [(MEMORY, "sub_buffers::before_release")];

/// Beside queries, the one command that takes a queue which is on a device.
pub const TAKES_DEVICE_QUEUES: &str = "clSetDefaultDeviceCommandQueue";

/// The query whose key is checked against the state of its program.
pub const QUERIES_PROGRAMS: &str = "clGetProgramInfo";

/// The command whose memory object is a pipe.
pub const MAKES_PIPES: &str = "clCreatePipe";

/// The commands that hand-written code stands for. Their generated methods are private.
pub const REPLACED: [(&str, &str); 5] = [
    ("clCreateSubBuffer", "Buffer::sub_buffer"),
    ("clCreateUserEvent", "UserEvent::new"),
    ("clGetPlatformIDs", "Platform::list"),
    ("clSetKernelArg", "Kernel::set_arg"),
    ("clSetUserEventStatus", "UserEvent::set_status"),
];

/// The commands whose options are checked, and whose errors get the compiler's log.
pub const BUILDING: [&str; 3] = ["clBuildProgram", "clCompileProgram", "clLinkProgram"];

/// A function that is given the objects of one type before a call. It returns a guard, whose `succeeded` is called
/// after the call, and may still fail it.
pub struct Hook {
    /// If there are none, it is for each command that takes such an object and has no other hook.
    pub commands: &'static [&'static str],
    pub handle: &'static str,
    pub function: &'static str,
    pub discharges: Option<&'static str>,
    /// The duty of a form with a closure, which does without the hook, since its work goes on after the call.
    pub otherwise: Option<&'static str>,
}

const fn on_semaphores(
    commands: &'static [&'static str],
    function: &'static str,
    discharges: Option<&'static str>,
) -> Hook {
    Hook { commands, handle: SEMAPHORE, function, discharges, otherwise: None }
}

const fn on_programs(commands: &'static [&'static str], function: &'static str) -> Hook {
    let otherwise = Some("Nothing else may use the programs until the closure is called.");
    Hook { commands, handle: PROGRAM, function, discharges: None, otherwise }
}

pub const HOOKS: [Hook; 11] = [
    Hook {
        commands: &["clSVMAlloc"],
        handle: CONTEXT,
        function: "allocation::allocating",
        discharges: None,
        otherwise: None,
    },
    on_semaphores(
        &["clEnqueueSignalSemaphoresKHR"],
        "semaphore_state::signal",
        Some("semaphore_alternates"),
    ),
    on_semaphores(
        &["clEnqueueWaitSemaphoresKHR"],
        "semaphore_state::wait",
        Some("semaphore_alternates"),
    ),
    on_semaphores(
        &["clGetSemaphoreHandleForTypeKHR", "clReImportSemaphoreSyncFdKHR"],
        "semaphore_state::share",
        None,
    ),
    Hook {
        commands: &["clWaitForEvents"],
        handle: EVENT,
        function: "event::awaited",
        discharges: None,
        otherwise: None,
    },
    on_programs(
        &[QUERIES_PROGRAMS, "clSetProgramSpecializationConstant"],
        "program_state::changing",
    ),
    on_programs(&["clBuildProgram"], "program_state::building"),
    on_programs(&["clCompileProgram"], "program_state::compiling"),
    on_programs(&["clLinkProgram"], "program_state::linking"),
    on_programs(&["clCreateKernel", "clCreateKernelsInProgram"], "program_state::making_kernels"),
    on_programs(&[], "program_state::using"),
];

/// The query keys whose duties are discharged: an owning type waits before it touches memory, and a hook keeps
/// binaries from changing.
pub const DISCHARGED_KEYS: [&str; 2] = ["CL_EVENT_COMMAND_EXECUTION_STATUS", "CL_PROGRAM_BINARIES"];

/// What a method must do for a duty to be discharged.
#[derive(Clone, Copy)]
pub enum Proof {
    Nothing,
    /// It takes the object that the command needs to itself as `&mut self`.
    Exclusive,
    /// It runs or records a kernel, which keeps its arguments alive.
    RunsKernel,
    /// It checks each range of a memory object.
    Ranges,
    /// All memory that it uses is a memory object or a borrowed slice. Commands that race on a memory object leave
    /// unspecified values in it, and any values are valid elements.
    NoPointers,
    /// Its host memory is a slice, or it has none.
    NoHostPointer,
    /// It makes an image of a slice, which the wrapper takes only in a core format.
    HostSlice,
    /// It returns an `Allocation`, which gives nothing but its address.
    Allocation,
}

/// By the names that the overlay gives them.
pub const DISCHARGED: [(&str, Proof); 19] = [
    ("byte_range", Proof::Ranges),
    ("copy_disjoint", Proof::Ranges),
    ("exclusive_command_buffer", Proof::Exclusive),
    ("exclusive_kernel", Proof::Exclusive),
    ("exclusive_source_kernel", Proof::Exclusive),
    ("host_pitches", Proof::NoHostPointer),
    ("kernel_arguments_live", Proof::RunsKernel),
    ("pixels_aligned", Proof::NoHostPointer),
    ("planar_pixels", Proof::NoHostPointer),
    ("range_does_not_wrap", Proof::Ranges),
    ("recorded_arguments_live", Proof::RunsKernel),
    ("set_arguments_live", Proof::Nothing),
    ("svm_host_access", Proof::Allocation),
    ("svm_type_access", Proof::Allocation),
    ("unshared_access", Proof::NoPointers),
    ("user_events_set", Proof::Nothing),
    ("usm_capabilities", Proof::Allocation),
    ("usm_device_only", Proof::Allocation),
    ("yuv_images", Proof::HostSlice),
];
