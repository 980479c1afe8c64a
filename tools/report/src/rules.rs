//! The names and texts of the rules that the checker has code for. Its other rules are data in the overlay, and come
//! with the commands' descriptions.

use clbind::layer::description::Command;
use std::collections::BTreeMap;

/// A condition that a correct program meets, and that the checker tests.
#[derive(Clone, Copy)]
pub struct Rule {
    /// What findings and `--allow` call it.
    pub name: &'static str,
    /// Whether breaking it is an error, and not only a warning.
    pub is_error: bool,
    /// What must hold, in Markdown.
    pub text: &'static str,
}

impl Rule {
    pub fn severity(self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }
}

macro_rules! rules {
    ($($topic:literal { $($constant:ident = $is_error:ident $name:literal $text:literal;)* })*) => {
        $($(pub const $constant: Rule = Rule { name: $name, is_error: $is_error, text: $text };)*)*
        const BY_TOPIC: &[(&str, &[Rule])] = &[$(($topic, &[$($constant),*])),*];
    };
}

const ERROR: bool = true;
const WARNING: bool = false;

/// Every rule, under its topic.
pub fn by_topic() -> Vec<(&'static str, Vec<Rule>)> {
    let stated = Command::all().iter().flat_map(|command| command.rules);
    let stated = BTreeMap::from_iter(
        stated.map(|rule| (rule.name, Rule { name: rule.name, is_error: true, text: rule.text })),
    );
    let own = BY_TOPIC.iter().map(|(topic, rules)| (*topic, rules.to_vec()));
    own.chain([("Sizes, flags and limits, from the overlay", stated.into_values().collect())])
        .collect()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    by_topic().into_iter().flat_map(|(_, rules)| rules).map(|rule| rule.name)
}

rules! {
    "Handles" {
        NULL_HANDLE = ERROR "null-handle"
            "A handle that a command needs is not null.";
        RELEASED_HANDLE = ERROR "released-handle"
            "A handle is not used after its last release. The call does not reach the driver. It is only a warning if \
             [calls can bypass the checker](check.md#calls-that-bypass-it) and the handle still looks alive.";
        UNKNOWN_HANDLE = ERROR "unknown-handle"
            "A handle comes from OpenCL. The call does not reach the driver. It is only a warning if the handle points \
             to what looks like a live object, or is of an extension's type.";
        WRONG_HANDLE_TYPE = ERROR "wrong-handle-type"
            "A handle has the type of its parameter. The call does not reach the driver.";
        RELEASED_BUT_KEPT = WARNING "released-but-kept"
            "A handle is not used after its last release, even if another object still keeps it alive.";
        UNOWNED_RELEASE = ERROR "unowned-release"
            "Only a reference from creating or retaining is released, and not a handle that a query has given.";
        CONTEXT_MISMATCH = ERROR "context-mismatch"
            "The objects of a call belong to one context. For programs that are compiled or linked together it is only \
             a warning.";
        FOREIGN_DEVICE = ERROR "foreign-device"
            "A device is one of the context's.";
        INHERITED_HANDLE = WARNING "inherited-handle"
            "A child of `fork` does not use its parent's objects. It lacks the driver's threads, and often hangs.";
    }
    "Contexts and devices" {
        FOREIGN_PLATFORM = ERROR "foreign-platform"
            "A context's devices belong to one platform, which is the one that its properties name.";
        UNAVAILABLE_DEVICE = ERROR "unavailable-device"
            "A context's devices are available.";
        BAD_PARTITION = ERROR "bad-partition"
            "A device supports the way in which it is partitioned, and has the compute units for it.";
    }
    "Arguments" {
        NULL_POINTER = ERROR "null-pointer"
            "A pointer that a command reads, or an array with a count, is not null.";
        EMPTY_ARRAY = ERROR "empty-array"
            "An array that needs elements has some.";
        ARRAY_WITHOUT_COUNT = ERROR "array-without-count"
            "An array of handles, or room for a list, is null if its count is zero.";
        DATA_WITHOUT_CALLBACK = ERROR "data-without-callback"
            "User data goes with a callback.";
        REPLY_TOO_SMALL = ERROR "reply-too-small"
            "The room for a reply holds the value, all of a program's kernels, or all sub-devices of a partition.";
        HOST_POINTER = ERROR "host-pointer"
            "A host pointer is given exactly if a flag uses or copies it.";
        UNKNOWN_VALUE = WARNING "unknown-value"
            "A value, a flag or a key is one of its group. It may be a newer driver's.";
        REPEATED_PROPERTY = ERROR "repeated-property"
            "A property list has each key once.";
        MISSING_PROPERTY = ERROR "missing-property"
            "A property list has the keys that it needs.";
        TOO_NEW = ERROR "too-new"
            "A command is no newer than the platform.";
        MISSING_EXTENSION = ERROR "missing-extension"
            "The device has a command's extension. It is only a warning if the driver has given out the function all \
             the same.";
        REFUSED = WARNING "refused"
            "A call or a command does not fail. This is each failure that no other rule explains, but for one that \
             only answers a question.";
    }
    "Memory" {
        WRONG_MEMORY_KIND = ERROR "wrong-memory-kind"
            "A command gets the kind of memory object that it is for: a buffer, an image, or a buffer that is no \
             sub-buffer.";
        OUT_OF_RANGE = ERROR "out-of-range"
            "A range lies within its buffer, image or allocation.";
        EMPTY_REGION = ERROR "empty-region"
            "A region or a sub-buffer has at least one element in each dimension.";
        BAD_PITCH = ERROR "bad-pitch"
            "A pitch holds a row or a slice.";
        COPY_OVERLAP = ERROR "copy-overlap"
            "The source and the destination of a copy do not overlap.";
        FORMAT_MISMATCH = ERROR "format-mismatch"
            "The images of a copy have one format.";
        MISALIGNED_SUB_BUFFER = ERROR "misaligned-sub-buffer"
            "A sub-buffer starts at a multiple of the device's alignment.";
        INHERITED_ACCESS = ERROR "inherited-access"
            "A sub-buffer, or an image of another object, has no right that its source lacks.";
        IMAGE_SIZE = ERROR "image-size"
            "An image's dimensions are not zero, and fit some device.";
        IMAGE_FORMAT = ERROR "image-format"
            "Some device supports an image's format.";
        SAMPLER_MODES = WARNING "sampler-modes"
            "A sampler that repeats has normalized coordinates. Otherwise what a kernel reads through it is \
             undefined.";
        SVM_FLAGS = ERROR "svm-flags"
            "Some device has the kind of shared virtual memory that is asked for, and atomics go with fine grain.";
        NOT_MAPPED = ERROR "not-mapped"
            "What is unmapped was mapped from that object.";
        MAP_OVERLAP = ERROR "map-overlap"
            "Two mappings for writing do not overlap. For shared virtual memory it is only a warning.";
        BAD_FREE = ERROR "bad-free"
            "What is freed is a live allocation.";
    }
    "Queues, events and semaphores" {
        QUEUE_PROPERTIES = ERROR "queue-properties"
            "The device supports a queue's properties.";
        NOT_A_USER_EVENT = ERROR "not-a-user-event"
            "Only a user event has its status set.";
        BAD_EVENT_STATUS = ERROR "bad-event-status"
            "A user event is set to `CL_COMPLETE` or to an error.";
        STATUS_SET_TWICE = ERROR "status-set-twice"
            "A user event is set once.";
        NOT_PROFILED = ERROR "not-profiled"
            "Times are asked of a command whose queue profiles.";
        SEMAPHORE_DEVICES = ERROR "semaphore-devices"
            "A semaphore is for exactly one device, from revision 1.0 of its extension on. Only that device's queues \
             signal it and wait for it.";
        SIGNALLED_TWICE = WARNING "signalled-twice"
            "A binary semaphore is waited for between two signals.";
    }
    "Command buffers" {
        COMMAND_BUFFER_STATE = ERROR "command-buffer-state"
            "A command buffer records until it is finalized, is finalized once, and is enqueued only after that.";
        UNKNOWN_SYNC_POINT = ERROR "unknown-sync-point"
            "A recorded command waits only for sync points of its own command buffer.";
        COMMAND_BUFFER_QUEUES = ERROR "command-buffer-queues"
            "A command buffer is enqueued to as many queues as it was made for, on the same devices.";
    }
    "Programs and kernels" {
        BUILD_FAILED = ERROR "build-failed"
            "A program builds. The finding has the log, and so comes after the call.";
        PROGRAM_IN_USE = ERROR "program-in-use"
            "A program is not built again while it has kernels.";
        NOT_BUILDABLE = ERROR "not-buildable"
            "What is built or compiled comes from source, IL or a binary, and what is linked was compiled. It is only \
             a warning if none was.";
        NOT_BUILT = ERROR "not-built"
            "A kernel comes from a program that is built for the device.";
        NO_SUCH_KERNEL = ERROR "no-such-kernel"
            "A program has the kernel that is asked for.";
        ARGUMENT_INDEX = ERROR "argument-index"
            "A kernel has the argument that is set.";
        ARGUMENT_SIZE = ERROR "argument-size"
            "An argument has the size of its parameter, which may be a struct or a typedef.";
        ARGUMENT_KIND = ERROR "argument-kind"
            "An argument suits its parameter's address space and type.";
        ARGUMENT_ACCESS = ERROR "argument-access"
            "An image allows the access that its parameter declares.";
        UNSET_ARGUMENT = ERROR "unset-argument"
            "Each argument is set before a launch.";
        RELEASED_ARGUMENT = ERROR "released-argument"
            "An argument is still alive at the launch. A kernel holds no reference to it.";
        WORK_DIMENSIONS = ERROR "work-dimensions"
            "A launch has no more dimensions than the device.";
        GLOBAL_SIZE = ERROR "global-size"
            "The global size and its offset fit a `size_t` of the device. Before OpenCL 2.1 the size is not zero.";
        INDIVISIBLE_SIZE = ERROR "indivisible-size"
            "The local size divides the global size, unless work-groups may differ in size.";
        GROUP_SIZE = ERROR "group-size"
            "A work-group is not empty, and no larger than the kernel's limit.";
        GROUP_DIMENSION = ERROR "group-dimension"
            "No dimension of a work-group exceeds the device's limit.";
        REQUIRED_GROUP_SIZE = ERROR "required-group-size"
            "The local size is the one that the kernel requires.";
        LOCAL_MEMORY = ERROR "local-memory"
            "A kernel's own local arrays and its local arguments fit the device's local memory.";
        CONSTANT_MEMORY = ERROR "constant-memory"
            "A kernel has no more `constant` arguments than the device takes, and none is larger than it takes.";
    }
    "What no driver reports" {
        RACE = ERROR "race"
            "Something orders two commands that touch the same memory, if one of them writes. It is only a warning if \
             one is a kernel, which need not use its argument.";
        HOST_MEMORY_CHANGED = ERROR "host-memory-changed"
            "Host memory stays as it is until the transfer that reads it is known to have ended. It is only a warning \
             if a user event held the transfer up, or a kernel may have made the change.";
        MAPPED_MEMORY = ERROR "mapped-memory"
            "No command uses memory that is mapped for writing, or writes to memory that is mapped. It is only a \
             warning where `race` would be one.";
        NEVER_UNMAPPED = WARNING "never-unmapped"
            "Each mapping is unmapped.";
        SHARED_KERNEL = ERROR "shared-kernel"
            "One thread at a time sets a kernel's arguments. It is only a warning if the calls do not overlap, but one \
             thread replaces what another was about to launch.";
        ENDLESS_WAIT = ERROR "endless-wait"
            "What a call waits for can happen. It is only a warning if another thread or a callback may still set the \
             event or signal the semaphore.";
        UNFLUSHED_QUEUE = WARNING "unflushed-queue"
            "A command has been flushed if the host polls it, or waits for it through another queue. A driver need \
             not start it before.";
        NEVER_WRITTEN = WARNING "never-written"
            "Memory is read only where something can have written it.";
        CRASH = WARNING "crash"
            "A process does not die while it has unfinished commands. The finding lists them.";
        LEAK = WARNING "leak"
            "Each object is released, and each allocation freed.";
    }
    "Only with `--kernels`" {
        OVERRUN = ERROR "overrun"
            "A kernel writes nothing before or past a buffer or an allocation.";
        READ_ONLY_WRITTEN = ERROR "read-only-written"
            "A kernel does not change a buffer that was made with `CL_MEM_READ_ONLY`.";
        FAILED_COMMAND = ERROR "failed-command"
            "A command does not fail on its device. It is only a warning once the program has failed a user event.";
    }
}
