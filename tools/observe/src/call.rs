//! One OpenCL call that a layer has intercepted, with copies of its inputs and its outputs.

use crate::{
    contents::{self, Contents, CopyLimits},
    memory, process,
};
use clbind::layer::description::{Command, Outcome, ParameterId, ReturnedHandle, Role};
use smallvec::SmallVec;

/// The byte that fills a `ScratchOutput` before the call. No real status or size consists of it.
const UNWRITTEN: u8 = 0x7F;

/// An intercepted call: its command, its arguments, and copies of what they point to.
pub struct ObservedCall<'a> {
    pub command: &'static Command,
    /// Each argument as the program gave it: an address, or a number's bits.
    pub words: &'a [u64],
    /// A copy of what each argument points to. An output is copied only after the call has succeeded.
    pub contents: Vec<Contents>,
    /// None until the call has been made.
    pub returned: Option<Returned>,
    limits: CopyLimits,
}

/// How a call ended: its result, its status and its times.
#[derive(Clone, Copy)]
pub struct Returned {
    /// The function's return value.
    pub result: u64,
    /// The error code, whether it was returned or written to `errcode_ret`. None if the call reported none.
    pub status: Option<i32>,
    pub has_succeeded: bool,
    /// When the call was passed on and when it returned, by `process::now`.
    pub start: u64,
    pub end: u64,
}

/// Our own storage for an optional output, such as `errcode_ret` or `param_value_size_ret`. The driver gets it instead
/// of the program's pointer, so we learn the value even if the program passed null.
#[repr(C, align(8))]
struct ScratchOutput {
    bytes: [u8; 8],
    /// The parameter that it is passed for.
    position: usize,
}

impl ScratchOutput {
    fn new(position: usize) -> Self {
        Self { bytes: [UNWRITTEN; 8], position }
    }

    /// Returns the value, if the driver wrote one, and also stores it through the program's pointer unless that is
    /// null.
    ///
    /// # Safety
    ///
    /// The program's argument at `self.position` must be null or writable.
    unsafe fn copy_back(&self, call: &ObservedCall<'_>) -> Option<u64> {
        let bytes = &self.bytes[..call.command.parameters[self.position].shape.size];
        if bytes.iter().all(|byte| *byte == UNWRITTEN) {
            return None;
        }
        if call.words[self.position] != 0 {
            // SAFETY: the pointer is not null, so it is writable for the parameter's size, which `bytes` has.
            unsafe {
                memory::pointer(call.words[self.position]).copy_from(bytes.as_ptr(), bytes.len())
            };
        }
        Some(memory::word(bytes))
    }
}

impl<'a> ObservedCall<'a> {
    /// Copies the inputs. That must happen before the call: a callback may free them before it returns, and an output
    /// may overwrite one.
    ///
    /// # Safety
    ///
    /// The pointers among `words` must meet the condition of `memory::readable`.
    pub(crate) unsafe fn new(
        command: &'static Command,
        words: &'a [u64],
        limits: CopyLimits,
        is_ignored: impl Fn(usize) -> bool,
    ) -> Self {
        let mut contents = Vec::from_iter(command.parameters.iter().map(|_| Contents::NotCopied));
        for (position, (parameter, word)) in command.parameters.iter().zip(words).enumerate() {
            if *word != 0 && parameter.is_followed && !is_ignored(position) {
                // SAFETY: the caller ensures the condition of `readable`.
                contents[position] = unsafe { contents::input(parameter, position, words, limits) };
            }
        }
        Self { command, words, contents, returned: None, limits }
    }

    /// Makes the call and copies its outputs. It always asks the driver for the status and for the sizes of the
    /// outputs.
    ///
    /// # Safety
    ///
    /// `pass_on` must make this call, and each output must be null or have the room that the call states.
    pub(crate) unsafe fn make(&mut self, pass_on: &dyn Fn(&[u64]) -> u64) -> Returned {
        let (mut status, mut size) = self.scratch_outputs();
        let mut passed = SmallVec::<[u64; 16]>::from_slice(self.words);
        for scratch in status.iter_mut().chain(&mut size) {
            passed[scratch.position] = scratch.bytes.as_mut_ptr().expose_provenance() as u64;
        }
        let start = process::now();
        let result = pass_on(&passed);
        let end = process::now();
        // SAFETY: the caller ensures that each output is null or writable.
        let [written, reported] =
            [&status, &size].map(|scratch| unsafe { scratch.as_ref()?.copy_back(self) });
        let code = if self.command.outcome == Outcome::Status { Some(result) } else { written };
        let code = code.map(|word| word as i32);
        // A command that should report a status and has not may have failed too.
        let has_succeeded = code.map_or(result != 0 || status.is_none(), |code| code == 0);
        if has_succeeded {
            let unwritten = size.filter(|_| reported.is_none()).map(|scratch| scratch.position);
            let reported = reported.unwrap_or(0);
            let parameters = self.command.parameters.iter().enumerate();
            for (position, parameter) in
                parameters.filter(|(position, _)| unwritten != Some(*position))
            {
                // SAFETY: the call has succeeded, and `reported` is the size that the driver gave.
                let output = unsafe {
                    contents::output(parameter, position, self.words, reported, self.limits)
                };
                if let Some(output) = output {
                    self.contents[position] = output;
                }
            }
        }
        *self.returned.insert(Returned { result, status: code, has_succeeded, start, end })
    }

    /// Storage for the status, and for the size of a list or of a query's reply, if the command has those.
    fn scratch_outputs(&self) -> (Option<ScratchOutput>, Option<ScratchOutput>) {
        let (mut status, mut size) = (None, None);
        for (position, parameter) in self.command.parameters.iter().enumerate() {
            match parameter.role {
                _ if !parameter.is_followed => {}
                Role::Status => status = Some(ScratchOutput::new(position)),
                // Passing null for both the value and its size is an error, which we must not hide.
                Role::List { count_ret: at, .. } | Role::Reply { count_ret: at, .. }
                    if self.words[position] != 0 || self.words[at.position] != 0 =>
                {
                    size = Some(ScratchOutput::new(at.position));
                }
                _ => {}
            }
        }
        (status, size)
    }

    /// The handles that the call returns. An output for which the program passed null, as is common for an event, is
    /// left out.
    #[inline]
    pub fn returned_handles(&self) -> impl Iterator<Item = &'static ReturnedHandle<'static>> {
        let handles = self.command.effects.gives.iter();
        handles.filter(|given| given.output.is_none_or(|output| self.words[output.position] != 0))
    }

    /// The parameter with the allocations that the call frees. None if it leaves that to a callback of the program's.
    #[inline]
    pub fn freed(&self) -> Option<ParameterId<'static>> {
        let frees = self.command.effects.frees?;
        let has_callback = frees.unless.is_some_and(|callback| self.words[callback.position] != 0);
        (!has_callback).then_some(frees.pointer)
    }

    /// The position of the parameter `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.command.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// The non-null handles or addresses in an argument, whether it is a single one or an array.
    pub fn handles(&self, position: usize) -> impl Iterator<Item = u64> {
        let parameter = &self.command.parameters[position];
        let itself = (!parameter.is_followed).then_some(self.words[position]);
        itself
            .into_iter()
            .chain(self.contents[position].words(parameter.shape))
            .filter(|word| *word != 0)
    }
}
