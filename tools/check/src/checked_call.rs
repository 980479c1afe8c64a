//! The call that is being checked, as the rules see it.

use crate::{
    finding::Finding,
    output::CallSite,
    place::Place,
    python,
    state::{
        checker::Checker,
        handle_types::{COMMAND_BUFFER, KERNEL},
        memory::MemoryAccess,
    },
};
use clbind::{
    layer::description::{Outcome, Parameter, Role},
    owned::diagnosis::{Condition, Mistake},
    sys::CL_INVALID_VALUE,
};
use clbind_observe::{Contents, Object, ObservedCall, memory, process};
use clbind_report::{
    Value,
    rules::{self, Rule},
    shown_parameters,
};
use smallvec::SmallVec;
use std::{
    cell::{Cell, OnceCell, RefCell},
    sync::Arc,
};

/// The number of dimensions of a launch, and the three arrays that follow it.
pub struct WorkSizes {
    pub dimensions: u64,
    pub offset: SmallVec<[u64; 3]>,
    pub global: SmallVec<[u64; 3]>,
    pub local: SmallVec<[u64; 3]>,
}

/// A call that is being checked: its arguments, the objects among them, and the findings so far.
pub struct CheckedCall<'a> {
    pub checker: &'a Checker,
    pub call: ObservedCall<'a>,
    /// See [`Self::work_sizes`].
    work_sizes: OnceCell<Option<WorkSizes>>,
    /// The live objects among its arguments, each with its parameter's position.
    pub objects: SmallVec<[(usize, Arc<Object>); 4]>,
    /// The findings that have not been written yet.
    unwritten: RefCell<Vec<Finding>>,
    /// Errors that are reported only if the driver refuses the call.
    unconfirmed: RefCell<Vec<Finding>>,
    /// Whether a mistake has been found for which the call should fail.
    has_error: Cell<bool>,
    /// Where the program made the call. It is found on demand, since a backtrace is slow.
    place: OnceCell<Place>,
}

impl<'a> CheckedCall<'a> {
    pub fn new(checker: &'a Checker, call: ObservedCall<'a>) -> Self {
        Self {
            checker,
            call,
            work_sizes: OnceCell::new(),
            objects: SmallVec::new(),
            unwritten: RefCell::default(),
            unconfirmed: RefCell::default(),
            has_error: Cell::new(false),
            place: OnceCell::new(),
        }
    }

    #[cold]
    pub fn report(&self, finding: Finding) {
        self.has_error
            .set(self.has_error.get() || (finding.rule.is_error && finding.status.is_some()));
        self.unwritten.borrow_mut().push(finding);
    }

    /// Reports a mistake for which the specification has the call return `status`.
    #[cold]
    pub fn fail(&self, rule: Rule, status: i32, message: String) {
        self.report(Finding::new(rule, message).status(status));
    }

    /// Reports what the knowledge that is shared with `owned` has found, if anything.
    pub fn fail_for(&self, mistake: Option<Mistake>) {
        let Some(Mistake { condition, status, message }) = mistake else { return };
        let rule = match condition {
            Condition::WorkDimensions => rules::WORK_DIMENSIONS,
            Condition::GlobalSize => rules::GLOBAL_SIZE,
            Condition::RequiredGroupSize => rules::REQUIRED_GROUP_SIZE,
            Condition::GroupSize => rules::GROUP_SIZE,
            Condition::GroupDimension => rules::GROUP_DIMENSION,
            Condition::IndivisibleSize => rules::INDIVISIBLE_SIZE,
            Condition::LocalMemory => rules::LOCAL_MEMORY,
            Condition::MisalignedSubBuffer => rules::MISALIGNED_SUB_BUFFER,
            Condition::NoSuchKernel => rules::NO_SUCH_KERNEL,
        };
        self.fail(rule, status, message);
    }

    /// Like `fail`, for a mistake that something unknown to us may have made legal. It is reported only if the driver
    /// refuses the call.
    #[cold]
    pub fn fail_if_refused(&self, rule: Rule, status: i32, message: String) {
        self.has_error.set(true);
        self.unconfirmed.borrow_mut().push(Finding::new(rule, message).status(status));
    }

    /// Like `fail`, for a mistake that a call which bypassed the checker may have made legal.
    #[cold]
    pub fn fail_unless_bypassed(&self, rule: Rule, status: i32, message: String) {
        match self.checker.bypass.is_ruled_out() {
            true => self.fail(rule, status, message),
            false => self.fail_if_refused(rule, status, message),
        }
    }

    /// Holds back the errors found so far until the driver refuses the call. Those that stop the call are still
    /// reported.
    pub fn leave_to_driver(&self) {
        let is_refusal = |finding: &mut Finding| finding.status.is_some() && !finding.stops_call;
        self.unconfirmed
            .borrow_mut()
            .extend(self.unwritten.borrow_mut().extract_if(.., is_refusal));
    }

    /// Reports the held-back errors that match the `status` with which the driver has refused the call, or all of them
    /// if it gave none.
    pub fn confirm(&self, status: Option<i32>) {
        let mut findings = self.unconfirmed.take();
        if !findings.is_empty() {
            findings.retain(|finding| status.is_none() || finding.status == status);
            self.has_error.set(!findings.is_empty());
            self.unwritten.borrow_mut().extend(findings);
        }
    }

    /// Whether a mistake has been found for which the call should fail.
    pub fn has_error(&self) -> bool {
        self.has_error.get()
    }

    pub fn has_found(&self, rule: Rule) -> bool {
        self.unwritten.borrow().iter().any(|finding| finding.rule.name == rule.name)
    }

    /// Writes the findings so far. Returns the status of a call that must not reach the driver.
    pub fn write_findings(&self) -> Option<i32> {
        self.unwritten.borrow().first()?;
        let mut findings = self.unwritten.take();
        findings.retain(|finding| !self.checker.output.settings.allows(finding.rule));
        let site = (!findings.is_empty()).then(|| self.call_site())?;
        let refusal =
            findings.iter().find(|finding| finding.stops_call).and_then(|finding| finding.status);
        for mut finding in findings {
            finding.status = finding.status.filter(|_| self.reports_status());
            self.checker.output.write(&finding, Some(&site));
        }
        refusal
    }

    #[cold]
    pub fn call_site(&self) -> CallSite {
        let (place, objects) = (self.place().clone(), self.checker.observer.objects());
        let values = shown_parameters(&self.call)
            .map(|(position, name)| (name, Value::argument(&self.call, position, &objects)));
        let arguments = self.checker.output.arguments(values);
        CallSite { command: self.call.command.name, arguments, place, thread: process::thread() }
    }

    pub fn place(&self) -> &Place {
        self.place_with(None)
    }

    /// The same, if the frames of a script have been requested during this call.
    pub fn place_with(&self, request: Option<python::Request>) -> &Place {
        // A suppression can name any frame.
        let needs_all_frames = !self.checker.output.settings.suppressions.is_empty();
        self.place.get_or_init(|| Place::here(needs_all_frames, request))
    }

    pub fn status_place(&self) -> Option<usize> {
        let parameters = self.call.command.parameters;
        parameters.iter().position(|parameter| matches!(parameter.role, Role::Status))
    }

    fn reports_status(&self) -> bool {
        self.call.command.outcome == Outcome::Status || self.status_place().is_some()
    }

    /// Fails the call with `status`, without the driver. It sets `errcode_ret`, and returns the call's result.
    ///
    /// # Safety
    ///
    /// The call's `errcode_ret`, if it has one, must be null or writable.
    pub unsafe fn refuse(&self, status: i32) -> u64 {
        let address = self.status_place().map_or(0, |position| self.call.words[position]);
        if address != 0 {
            // SAFETY: it is not null, so the caller ensures that it is writable.
            unsafe { memory::pointer(address).cast::<i32>().write(status) };
        }
        if self.call.command.outcome == Outcome::Status { (status as u32).into() } else { 0 }
    }

    /// The command's parameters, with their roles in its usual form. Empty if the registry has no roles for it.
    pub fn arguments(&self) -> &'static [Parameter] {
        if self.call.command.has_roles { self.call.command.parameters } else { &[] }
    }

    pub fn name(&self, position: usize) -> &'static str {
        self.call.command.parameters[position].name
    }

    /// The argument for the parameter `name`, or 0 if there is none.
    pub fn word(&self, name: &str) -> u64 {
        self.call.position(name).map_or(0, |position| self.call.words[position])
    }

    /// The numbers that an argument points to.
    pub fn numbers(&self, position: usize) -> SmallVec<[u64; 3]> {
        match &self.call.contents[position] {
            Contents::NotCopied => SmallVec::new(),
            taken => taken.words(self.call.command.parameters[position].shape).collect(),
        }
    }

    /// The sizes of a launch, if the command takes any.
    pub fn work_sizes(&self) -> Option<&WorkSizes> {
        let read = || {
            let position = self.call.position("work_dim")?;
            let [offset, global, local] = [1, 2, 3].map(|after| self.numbers(position + after));
            Some(WorkSizes { dimensions: self.call.words[position], offset, global, local })
        };
        self.work_sizes.get_or_init(read).as_ref()
    }

    pub fn bytes(&self, position: usize) -> Option<&[u8]> {
        match &self.call.contents[position] {
            Contents::Elements { bytes, .. } => Some(bytes),
            Contents::Text(text) if !text.is_cut => Some(&text.bytes),
            _ => None,
        }
    }

    /// The origin and the size that a call of `clCreateSubBuffer` asks for.
    pub fn sub_buffer_region(&self) -> Option<[u64; 2]> {
        let bytes = self.bytes(self.call.position("buffer_create_info")?)?;
        let (origin, size) = bytes.split_at_checked(size_of::<usize>())?;
        Some([origin, size].map(memory::word))
    }

    pub fn objects_at(&self, position: usize) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.iter().filter(move |(own, _)| *own == position).map(|(_, object)| object)
    }

    pub fn object(&self, position: usize) -> Option<&Arc<Object>> {
        self.objects_at(position).next()
    }

    /// The objects of the type `ty`.
    pub fn all(&self, ty: &'static str) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.iter().map(|(_, object)| object).filter(move |object| object.key.0 == ty)
    }

    /// The first object of the type `ty`.
    pub fn first(&self, ty: &'static str) -> Option<&Arc<Object>> {
        self.all(ty).next()
    }

    /// Whether the command gives objects of the type `ty`.
    pub fn gives(&self, ty: &str) -> bool {
        self.call.command.effects.gives.iter().any(|given| given.handle == ty)
    }

    /// The objects and allocations that the call has returned, and that the program now owns.
    pub fn created(&self) -> SmallVec<[Arc<Object>; 1]> {
        let (result, mut created) =
            (self.call.returned.map_or(0, |returned| returned.result), SmallVec::new());
        let mut add = |key| created.extend(self.checker.observer.objects().get(key).cloned());
        for given in self.call.returned_handles().filter(|given| given.is_owned) {
            match given.output {
                Some(output) => {
                    for handle in self.call.handles(output.position) {
                        add((given.handle, handle));
                    }
                }
                None => add((given.handle, result)),
            }
        }
        if self.call.command.effects.allocates.is_some() {
            add((clbind_observe::ALLOCATION, result));
        }
        created
    }

    /// The status that the specification has for an invalid argument at `position`.
    pub fn if_invalid(&self, position: usize) -> i32 {
        self.arguments()
            .get(position)
            .and_then(|argument| argument.if_invalid)
            .unwrap_or(CL_INVALID_VALUE)
    }

    /// The status that it has for a list at `position` that is missing or incomplete.
    pub fn if_empty(&self, position: usize) -> i32 {
        self.arguments()
            .get(position)
            .and_then(|argument| argument.if_empty)
            .unwrap_or(CL_INVALID_VALUE)
    }

    /// Describes an access by this call, such as "clEnqueueReadBuffer reads buffer#1".
    pub fn describe(&self, access: &MemoryAccess) -> String {
        format!("{} {} {}", self.actor(), access.extent.mode.verb(), access.name())
    }

    /// The name of the kernel or the command buffer that the call runs, or else of its command.
    pub fn actor(&self) -> String {
        let enqueued = || self.call.command.effects.enqueues.and(self.first(COMMAND_BUFFER));
        let object = self.first(KERNEL).or_else(enqueued);
        object.map_or(self.call.command.name.to_owned(), ToString::to_string)
    }

    /// An argument as the tracer would show it.
    #[cold]
    pub fn shown(&self, position: usize) -> String {
        Value::argument(&self.call, position, &self.checker.observer.objects()).to_string()
    }
}
