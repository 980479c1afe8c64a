//! Makes a call in such a way that its status and the sizes of its outputs are known afterwards.

use crate::values::{MAX_ELEMENTS, pointer, read};
use clbind::layer::description::{Command, Length, Outcome, Role};
use std::time::{Duration, Instant};

/// In every byte of a number that the driver has not written. No status or size looks like it.
const UNWRITTEN: u8 = 0x7F;

/// A call that has returned.
pub struct Call<'a> {
    pub command: &'static Command,
    pub arguments: &'a [u64],
    pub result: u64,
    pub status: Option<i32>,
    pub time: Duration,
    /// The position of the parameter for the size of a list or a reply, and what the driver has written there.
    pub reported: Option<(usize, u64)>,
    /// An element of an input that is also an output, as an event often is: its address and its former value.
    pub overwritten: Option<(u64, u64)>,
}

/// Room of our own for a number that the program may not ask for, and the driver may not write.
#[repr(C, align(8))]
struct Spare {
    bytes: [u8; 8],
    position: usize,
}

impl Spare {
    fn new(position: usize) -> Self {
        Self { bytes: [UNWRITTEN; 8], position }
    }

    /// Gives the number to the program too, if it has asked.
    unsafe fn collect(&self, command: &Command, arguments: &[u64]) -> Option<u64> {
        let bytes = &self.bytes[..command.parameters[self.position].shape.size];
        if bytes.iter().all(|byte| *byte == UNWRITTEN) {
            return None;
        }
        unsafe {
            if arguments[self.position] != 0 {
                pointer(arguments[self.position]).copy_from(bytes.as_ptr(), bytes.len());
            }
            Some(read(bytes.as_ptr().expose_provenance() as u64, bytes.len()))
        }
    }
}

impl<'a> Call<'a> {
    pub unsafe fn make(
        command: &'static Command,
        arguments: &'a [u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> Self {
        let (mut status, mut size) = (None, None);
        for (position, parameter) in command.parameters.iter().enumerate() {
            match parameter.role {
                Role::Status => status = Some(Spare::new(position)),
                // To give neither of the two is an error, which must stay one.
                Role::List { count_ret: at, .. } | Role::Reply { size_ret: at, .. }
                    if arguments[position] != 0 || arguments[at] != 0 =>
                {
                    size = Some(Spare::new(at));
                }
                _ => {}
            }
        }
        let mut passed = arguments.to_vec();
        for spare in status.iter_mut().chain(&mut size) {
            passed[spare.position] = spare.bytes.as_mut_ptr().expose_provenance() as u64;
        }
        let overwritten = unsafe { overlap(command, arguments) };
        let start = Instant::now();
        let result = pass_on(&passed);
        let time = start.elapsed();
        let collect = |spare: &Spare| unsafe { spare.collect(command, arguments) };
        let status = match command.result {
            Outcome::Status => Some(result),
            _ => status.as_ref().and_then(collect),
        };
        let reported = size.as_ref().and_then(|spare| Some((spare.position, collect(spare)?)));
        Self {
            command,
            arguments,
            result,
            status: status.map(|word| word as i32),
            time,
            reported,
            overwritten,
        }
    }

    /// A command that should report a status and has not may have failed too.
    pub fn has_succeeded(&self) -> bool {
        let is_silent = || {
            self.command.parameters.iter().any(|parameter| matches!(parameter.role, Role::Status))
        };
        self.status.map_or_else(|| self.result != 0 || !is_silent(), |status| status == 0)
    }

    /// How much of a list or a reply the driver has filled, given the position of its room.
    pub fn filled(&self, room: usize) -> u64 {
        self.reported.map_or(0, |(_, size)| size.min(self.arguments[room]))
    }
}

unsafe fn overlap(command: &Command, arguments: &[u64]) -> Option<(u64, u64)> {
    let all =
        || command.parameters.iter().zip(arguments.iter().copied()).filter(|(_, word)| *word != 0);
    let mut outputs = all().filter(|(output, _)| matches!(output.role, Role::Output(Length::One)));
    let (output, address) = outputs.find(|(output, address)| {
        all().any(|(input, start)| match input.role {
            Role::Input(Length::Counted(count)) if std::ptr::eq(input.shape, output.shape) => {
                let shown = arguments[count].min(MAX_ELEMENTS) * input.shape.size as u64;
                address.checked_sub(start).is_some_and(|offset| offset < shown)
            }
            _ => false,
        })
    })?;
    Some((address, unsafe { read(address, output.shape.size) }))
}
