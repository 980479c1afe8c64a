//! Shows the log of a build that fails, and saves each program's source, options and log.

use clbind::{
    core_api::{self, info},
    layer::Next,
    sys::*,
};
use clbind_observe::{
    Object, ObservedCall, Observer, Returned, is_build, memory,
    process::{self, PerProcess},
    query_bytes,
};
use clbind_report::without_controls;
use serde_json::{Value, json};
use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

const PROGRAM: &str = "cl_program";
const LONGEST_OPTIONS: usize = 1 << 20;

/// Watches the builds of all programs.
pub struct Builds {
    cl: core_api::Functions,
    next: Next,
    folder: Option<PathBuf>,
    /// The serial numbers of the programs whose builds were still running when the call returned.
    running: PerProcess<BTreeSet<u64>>,
    /// Whether `running` has ever had an entry. It saves most calls the lock.
    may_be_running: AtomicBool,
}

/// Tells the log that a build has failed, or that a file could not be saved. It takes the arguments of `Layout::note`.
type Report<'a> = &'a dyn Fn(&str, &'static str, Value);

impl Builds {
    pub fn new(next: &Next, folder: Option<PathBuf>) -> Self {
        let cl = core_api::Functions::new(&next.library());
        Self {
            cl,
            next: next.clone(),
            folder,
            running: PerProcess::default(),
            may_be_running: AtomicBool::new(false),
        }
    }

    /// Runs before each call. It saves the source before a build, which may crash the compiler. If the call uses a
    /// program that was building in the background, it collects that build's logs.
    ///
    /// # Safety
    ///
    /// `call` must be about to be made, and no other thread may release its program meanwhile.
    #[inline]
    pub unsafe fn before(&self, call: &ObservedCall<'_>, observer: &Observer, report: Report<'_>) {
        if !is_build(call.command) && !self.may_be_running.load(Relaxed) {
            return;
        }
        let Some(program) = call.words.first().and_then(|first| live_program(observer, *first))
        else {
            return;
        };
        let was_running = self.running.lock(BTreeSet::new).remove(&program.number);
        if was_running {
            // SAFETY: the table shows that the program is alive.
            unsafe { self.collect_logs(&program, report) };
        }
        if is_build(call.command) {
            // SAFETY: the program is alive, and the options are the call's own argument.
            unsafe { self.save_inputs(&program, call, report) };
        }
    }

    /// Runs after each call, and collects the logs of a build.
    ///
    /// # Safety
    ///
    /// `call` must just have been made, and no other thread may release its program meanwhile.
    #[inline]
    pub unsafe fn after(
        &self,
        call: &ObservedCall<'_>,
        returned: Returned,
        observer: &Observer,
        report: Report<'_>,
    ) {
        if !is_build(call.command) {
            return;
        }
        let is_new = !call.command.effects.gives.is_empty();
        let Some(program) =
            live_program(observer, if is_new { returned.result } else { call.words[0] })
        else {
            return;
        };
        if is_new {
            // SAFETY: the program is alive, and the options are the call's own argument.
            unsafe { self.save_inputs(&program, call, report) };
        }
        // SAFETY: the table shows that the program is alive.
        unsafe { self.collect_logs(&program, report) };
    }

    /// Saves the options and the source or IL of a build, if the user has asked for that.
    ///
    /// # Safety
    ///
    /// `program` must be alive, and the options of `call` must meet the condition of `memory::readable`.
    unsafe fn save_inputs(&self, program: &Object, call: &ObservedCall<'_>, report: Report<'_>) {
        if self.folder.is_none() {
            return;
        }
        let options = call.position("options").map(|position| call.words[position]);
        // SAFETY: the caller ensures the condition of `readable`.
        let options = options.and_then(|address| unsafe { memory::text(address, LONGEST_OPTIONS) });
        self.save(program, "options", &options.unwrap_or_default().0, report);
        for (extension, key) in [("cl", CL_PROGRAM_SOURCE), ("spv", CL_PROGRAM_IL)] {
            // SAFETY: the program is alive, and `query_bytes` gives a buffer of `room` bytes.
            let query = |room, value, size| unsafe {
                self.next.get_program_info(handle(program), key, room, value, size)
            };
            let reply = query_bytes(query).unwrap_or_default();
            let contents =
                reply.strip_suffix(b"\0").filter(|_| key == CL_PROGRAM_SOURCE).unwrap_or(&reply);
            if !contents.is_empty() {
                self.save(program, extension, contents, report);
            }
        }
    }

    /// Reports a failed build and saves the logs. If the build is still running, it notes the program for later.
    ///
    /// # Safety
    ///
    /// `program` must be alive.
    unsafe fn collect_logs(&self, program: &Object, report: Report<'_>) {
        let (cl, own, mut logs) = (&self.cl, handle(program), String::new());
        // SAFETY: the caller ensures that the program is alive.
        for device in unsafe { cl.get_program_info(own, info::ProgramDevices) }.unwrap_or_default()
        {
            // SAFETY: the program is alive, and the device is one of its own.
            let status =
                unsafe { cl.get_program_build_info(own, device, info::ProgramBuildStatus) };
            if status == Ok(CL_BUILD_IN_PROGRESS) {
                self.may_be_running.store(true, Relaxed);
                self.running.lock(BTreeSet::new).insert(program.number);
                return;
            }
            // SAFETY: the program is alive, and the device is one of its own.
            let log = unsafe { cl.get_program_build_info(own, device, info::ProgramBuildLog) }
                .unwrap_or_default();
            logs += &log;
            if status == Ok(CL_BUILD_ERROR) {
                // SAFETY: the program keeps its devices alive.
                let device =
                    unsafe { cl.get_device_info(device, info::DeviceName) }.unwrap_or_default();
                let mut text = format!("{program} did not build for {device:?}:");
                text.extend(log.lines().map(|line| format!("\n    | {}", without_controls(line))));
                let members = json!({"object": program.to_string(), "device": device, "log": log});
                report(&text, "build-log", members);
            }
        }
        self.save(program, "log", logs.as_bytes(), report);
    }

    fn save(&self, program: &Object, extension: &str, contents: &[u8], report: Report<'_>) {
        let Some(folder) = &self.folder else { return };
        let path =
            folder.join(format!("{}-program-{}.{extension}", process::id(), program.ordinal));
        if let Err(error) = fs::write(&path, contents) {
            let message = format!("cannot write {path:?}: {error}");
            report(&message, "error", json!({"message": message}));
        }
    }
}

/// The program with this handle, if it is known to be alive and so may be queried.
fn live_program(observer: &Observer, handle: u64) -> Option<Arc<Object>> {
    observer.objects().find_usable(handle).filter(|object| object.key.0 == PROGRAM).cloned()
}

fn handle(program: &Object) -> cl_program {
    cl_program::from_raw(memory::pointer(program.key.1).cast())
}
