//! The layer behind `clbind check`, which reports a program's mistakes in using OpenCL.
//!
//! `state` has what is known of objects. The rules build on it: `every_command` has those that follow from a command's
//! description, `objects` those for each kind of object, `order` those on what runs when, and `kernels` those of
//! `--kernels`. They ask the driver only about objects that are known to be alive.

#![cfg(unix)]
#![warn(clippy::undocumented_unsafe_blocks)]

mod checked_call;
mod every_command;
mod finding;
mod kernels;
mod leaks;
mod objects;
mod order;
mod output;
mod place;
mod python;
mod state;

use checked_call::CheckedCall;
use clbind::{
    layer::{Layer, Next, description::Command},
    sys::CL_SUCCESS,
};
use clbind_observe::process::without_cancellation;
use every_command::handles;
use kernels::KernelCheck;
use order::callbacks::Callback;
use state::checker::Checker;

clbind::export_layer!("clbind-check", Checker, |next| without_cancellation(|| Checker::new(next)));

impl Checker {
    /// Checks a call, makes it unless a finding stops it, and records its effects.
    ///
    /// # Safety
    ///
    /// The arguments must be what `Layer::around` was given.
    #[inline(never)]
    unsafe fn call(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        // SAFETY: these are the arguments of `Layer::around`.
        let mut checked =
            CheckedCall::new(self, unsafe { self.observer.copy_inputs(command, words) });
        handles::resolve(&mut checked);
        let (mut accesses, mut exclusive_use) = (Vec::new(), None);
        if !checked.has_error() {
            every_command::check(&checked);
            exclusive_use = every_command::exclusive::begin(&checked);
        }
        // These rules assume valid arguments, so they are skipped after an error.
        if !checked.has_error() {
            accesses = objects::before(&checked);
        }
        every_command::extensions::check(&checked);
        let mut ordering = order::before(&checked, accesses);
        if let Some(status) = checked.write_findings() {
            // SAFETY: `errcode_ret` is the program's own argument, which the driver would have written too.
            return unsafe { checked.refuse(status) };
        }
        let (creations, threads) =
            (handles::expect_callback(&checked), self.threads.before(command));
        let callback = Callback::of(&checked);
        if callback.as_ref().is_some_and(|callback| order::delays::try_delay(&checked, callback)) {
            return CL_SUCCESS as u64;
        }
        ordering.begin(&checked);
        let (checks_kernels, blocks) = (self.output.settings.checks_kernels, ordering.blocks);
        let kernel_check =
            checks_kernels.then(|| KernelCheck::before(&checked, &ordering)).flatten();
        let make = |words: &[u64]| match &kernel_check {
            // SAFETY: the words and `pass_on` belong to this call.
            Some(check) => unsafe { check.make(words, pass_on) },
            None => pass_on(words),
        };
        let request = if blocks { None } else { handles::prefetch_place(&checked) };
        let returned = order::hangs::call_with_watchdog(
            &mut checked,
            ordering.blocks.then_some(&ordering.clock),
            // SAFETY: `make` makes this call. `register` only puts a callback of the same signature in the program's
            // place.
            |call| unsafe {
                match &callback {
                    Some(callback) => {
                        self.observer.make_call(call, &|words| callback.register(words, &make))
                    }
                    None => self.observer.make_call(call, &make),
                }
            },
        );
        self.threads.after(threads);
        drop((exclusive_use, creations));
        kernel_check.iter().for_each(|check| check.attach(&checked, returned));
        handles::after(&checked, returned, request, |object| {
            order::on_last_release(&checked, object);
            if checks_kernels {
                kernels::on_last_release(self, object);
            }
        });
        objects::after(&checked, returned);
        order::after(&checked, ordering, returned);
        kernel_check.into_iter().for_each(|check| check.end(&checked, returned));
        if checks_kernels && blocks {
            kernels::judge_ended(self);
        }
        // SAFETY: `pass_on` belongs to this call.
        unsafe { every_command::after(&checked, returned, pass_on) };
        checked.write_findings();
        returned.result
    }
}

impl Layer for Checker {
    #[inline]
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        // SAFETY: these are our own arguments, unchanged.
        without_cancellation(|| unsafe {
            let is_set = command.name == "clSetKernelArg"
                && objects::plain_arguments::set(self, arguments, &pass_on).is_some();
            if is_set { CL_SUCCESS as u64 } else { self.call(command, arguments, &pass_on) }
        })
    }

    /// Writes the counts of repeated findings now, since a destructor may end the process. Leaks wait for `after_end`,
    /// since the program's destructors may still release objects.
    fn end(&self, _: &Next) {
        without_cancellation(|| {
            self.delays.wait();
            kernels::judge_ended(self);
            self.unfinished().on_exit();
            self.output.count_repeats();
        });
    }

    fn after_end(&self) {
        without_cancellation(|| {
            leaks::report(self);
            self.output.count_repeats();
        });
    }
}
