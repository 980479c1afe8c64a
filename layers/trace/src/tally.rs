//! The calls and the time of each command, and the references that the program holds.

use crate::{call::Call, values::read};
use clbind::layer::description::{Kind, Length, Outcome, Role, Shape};
use std::{cmp::Reverse, collections::BTreeMap, fmt, time::Duration};

#[derive(Default)]
pub struct Tally {
    commands: BTreeMap<&'static str, (u64, Duration)>,
    /// By type and handle: the references, and the command that has given the first.
    objects: BTreeMap<(&'static str, u64), (i64, &'static str)>,
}

impl Tally {
    pub unsafe fn add(&mut self, call: &Call<'_>) {
        let (calls, time) = self.commands.entry(call.command.name).or_default();
        (*calls, *time) = (*calls + 1, *time + call.time);
        if let Outcome::Value(shape) = call.command.result {
            self.count(call, shape, call.result, 1);
        }
        for (parameter, &word) in call.command.parameters.iter().zip(call.arguments) {
            let (shape, references) = (parameter.shape, parameter.references);
            let pointed = match parameter.role {
                _ if references == 0 || word == 0 || !call.has_succeeded() => 0,
                Role::Value => {
                    self.count(call, shape, word, references);
                    0
                }
                Role::Output(Length::One) => 1,
                Role::List { room, .. } => call.filled(room),
                _ => 0,
            };
            for index in 0..pointed {
                self.count(
                    call,
                    shape,
                    unsafe { read(word + index * shape.size as u64, shape.size) },
                    references,
                );
            }
        }
    }

    /// A sum does not depend on the order in which threads get here, so a handle may be used again at once.
    fn count(&mut self, call: &Call<'_>, shape: &Shape, handle: u64, change: i8) {
        let (Kind::Counted(ty), 1..) = (shape.kind, handle) else { return };
        let (references, _) = self.objects.entry((ty, handle)).or_insert((0, call.command.name));
        *references += i64::from(change);
        if *references == 0 {
            self.objects.remove(&(ty, handle));
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut commands: Vec<_> = self.commands.iter().collect();
        commands.sort_by_key(|(_, (_, time))| Reverse(*time));
        writeln!(f, "{:>10} {:>14}  command", "calls", "total us")?;
        for (name, (calls, time)) in commands {
            writeln!(f, "{calls:>10} {:>14.3}  {name}", time.as_secs_f64() * 1e6)?;
        }
        let held = || self.objects.iter().filter(|(_, (references, _))| *references > 0);
        writeln!(f, "Objects never released: {}", held().count())?;
        held().try_for_each(|((ty, handle), (references, origin))| {
            writeln!(f, "  {ty} {handle:#x} from {origin}, references: {references}")
        })
    }
}
