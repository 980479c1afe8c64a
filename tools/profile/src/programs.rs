//! Tells programs apart, and records their builds.

use crate::state::Profiler;
use clbind::{layer::description::Command, sys::*};
use clbind_observe::{Object, memory, process, query_bytes};
use clbind_report::journal::{Details, Record, RecordKind};
use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const PROGRAM: &str = "cl_program";
const LONGEST_OPTIONS: usize = 1 << 16;

/// A hash that is the same in each process.
fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// The `Details::program` of `program`. Unless it is built from source, no other program has the same.
pub fn identity(program: &Object) -> &AtomicU64 {
    program.get_or_attach(0, || AtomicU64::new(hash((process::id(), program.number))))
}

impl Profiler {
    /// Makes a call that builds, compiles or links, and records it. Returns its start, its result and its end.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given.
    #[cold]
    pub unsafe fn build(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> (u64, u64, u64) {
        let word = |name| {
            command.parameters.iter().position(|own| own.name == name).map_or(0, |at| words[at])
        };
        let find = |handle| self.observer.objects().get((PROGRAM, handle)).cloned();
        let options = Some(word("options")).filter(|own| *own != 0);
        // SAFETY: this is the program's own pointer, and it is not null.
        let options = options.and_then(|own| unsafe { memory::text(own, LONGEST_OPTIONS) });
        let (options, _) = options.unwrap_or_default();
        let count = if word("device_list") == 0 { 0 } else { word("num_devices") as u32 as usize };
        // SAFETY: this is the program's own pointer, and nothing is read at a null one.
        let listed = unsafe { memory::readable(word("device_list"), count * size_of::<usize>()) };
        let is_held = self.observer.objects().find_usable(word("program")).is_some();
        let (given, mut device) = (find(word("program")).filter(|_| is_held), hash(&listed));
        // This comes first, since a callback may create kernels or release the program.
        if let Some(program) =
            given.as_ref().filter(|own| own.creator == "clCreateProgramWithSource")
        {
            let (next, handle) =
                (self.observer.next(), cl_program::from_raw(memory::pointer(program.key.1).cast()));
            let ask = |key| {
                // SAFETY: the program is held, and `query_bytes` gives room for `room` bytes.
                query_bytes(|room, value, size| unsafe {
                    next.get_program_info(handle, key, room, value, size)
                })
            };
            identity(program).store(hash((ask(CL_PROGRAM_SOURCE), &options)), Relaxed);
            device = hash((listed, ask(CL_PROGRAM_DEVICES)));
        }
        // SAFETY: these are the arguments of `Layer::around`.
        let (start, result, end) = unsafe { self.observed(command, words, pass_on) };
        if let Some(program) = given.or_else(|| find(result)) {
            let record = Record { thread: process::thread(), start, end, ..Record::default() };
            let details =
                Details { program: identity(&program).load(Relaxed), device, ..Details::default() };
            let options = String::from_utf8_lossy(&options);
            self.lock().journal.write_with(RecordKind::Build, &options, &record, &details);
        }
        (start, result, end)
    }
}
