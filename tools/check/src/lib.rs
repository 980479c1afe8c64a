//! The layer behind `clbind check`.
//!
//! `state` has what is known of objects. Above it, `every_command` has the rules that follow from a command's description, `objects` those of each kind of object,
//! and `order` those on what runs when. They ask the driver only about objects that the table knows to be alive.
#![cfg(unix)]

mod checked_call;
mod every_command;
mod finding;
mod leaks;
mod objects;
mod order;
mod output;
mod place;
mod state;

use checked_call::CheckedCall;
use clbind::{
    layer::{Layer, Next, description::Command},
    sys::CL_SUCCESS,
};
use clbind_observe::process::uncancelled;
use every_command::handles;
use order::callbacks::Callback;
use state::checker::Check;

clbind::export_layer!("clbind-check", Check, |next| uncancelled(|| Check::new(next)));

impl Check {
    #[inline(never)]
    unsafe fn call(
        &self,
        command: &'static Command,
        words: &[u64],
        pass_on: &dyn Fn(&[u64]) -> u64,
    ) -> u64 {
        let mut checked = CheckedCall::new(self, unsafe { self.observer.take(command, words) });
        handles::resolve(&mut checked);
        let (mut touches, mut turn) = (Vec::new(), None);
        if !checked.has_error() {
            every_command::check(&checked);
            turn = every_command::exclusive::take_turn(&checked);
        }
        // A call with one mistake is not judged by the rules that take the others for granted.
        if !checked.has_error() {
            touches = objects::before(&checked);
        }
        every_command::extensions::check(&checked);
        let intent = order::before(&checked, touches);
        if let Some(status) = checked.write_findings() {
            return unsafe { checked.refuse(status) };
        }
        let (creations, threads) =
            (handles::expect_callback(&checked), self.threads.before(command));
        let callback = Callback::of(&checked);
        if callback.as_ref().is_some_and(|callback| order::delays::take_over(&checked, callback)) {
            return CL_SUCCESS as u64;
        }
        let returned = order::hangs::watching(
            &mut checked,
            intent.blocks.then_some(&intent.clock),
            |call| unsafe {
                match &callback {
                    Some(callback) => {
                        self.observer.make(call, &|words| callback.register(words, pass_on))
                    }
                    None => self.observer.make(call, pass_on),
                }
            },
        );
        self.threads.after(threads);
        drop((turn, creations));
        handles::after(&checked, returned, |object| order::on_last_release(&checked, object));
        objects::after(&checked, returned);
        order::after(&checked, intent, returned);
        unsafe { every_command::after(&checked, returned, pass_on) };
        checked.write_findings();
        returned.result
    }
}

impl Layer for Check {
    #[inline]
    unsafe fn around(
        &self,
        command: &'static Command,
        arguments: &mut [u64],
        pass_on: impl Fn(&[u64]) -> u64,
    ) -> u64 {
        uncancelled(|| unsafe { self.call(command, arguments, &pass_on) })
    }

    /// A destructor may end the process, so what can be said now is. Leaks wait for the program's own destructors.
    fn end(&self, _: &Next) {
        uncancelled(|| {
            self.delays.wait();
            self.output.count_repeats();
        });
    }

    fn after_end(&self) {
        uncancelled(|| {
            leaks::report(self);
            self.output.count_repeats();
        });
    }
}
