//! The overlay's table `[owned]`: the special cases of the generated module `owned`, whose types own their objects.

use serde::Deserialize;

/// What is special about the methods of one command.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OwnedCommand {
    /// The state that the binding tracks around each call.
    pub hook: Option<Hook>,
    /// The hand-written method that users call instead. The generated ones are then private.
    pub replaced_by: Option<String>,
    /// Whether the memory object that it creates is a pipe.
    pub makes_pipe: bool,
    /// The only kind of memory object that has its method.
    pub method_of: Option<MemoryKind>,
}

/// A kind of memory object that has a type of its own in `owned`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryKind {
    /// An image of any type.
    Image,
    /// A pipe.
    Pipe,
}

/// What a command does to state that `owned` tracks, so that calls in a wrong order are refused or made to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hook {
    /// It allocates shared virtual memory, which some drivers cannot do while they free some.
    AllocatesSvm,
    /// It enqueues a signal of each of its semaphores.
    SignalsSemaphores,
    /// It enqueues a wait for each of its semaphores.
    WaitsForSemaphores,
    /// It exports or imports a semaphore, which another API can then signal.
    SharesSemaphore,
    /// It blocks until its events have ended.
    WaitsForEvents,
    /// It creates a program from a source, which can then be another's header.
    CreatesFromSource,
    /// No other call may use its program at the same time.
    LocksProgram,
    /// It makes its program an executable.
    BuildsProgram,
    /// It makes its program a compiled object.
    CompilesProgram,
    /// It links compiled objects and libraries into a new program.
    LinksProgram,
    /// It makes kernels, which keep their program from being built again.
    MakesKernels,
    /// Any other use of a program, which is the default for a command that takes one.
    UsesProgram,
}

/// What is special about one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OwnedParameter {
    /// It is one element of the buffer that the command fills.
    Element,
    /// It has the flags or the properties of a new queue.
    QueueProperties,
    /// It may be a queue on a device, which other commands refuse.
    DeviceQueue,
}

/// The condition under which a method of `owned` meets a duty itself, so that its caller need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Proof {
    /// The owning types always meet the duty.
    Always,
    /// The method takes as `&mut self` the object that no other call may use meanwhile.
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
    /// It tracks whether each semaphore is signalled.
    SemaphoreState,
}
