//! What is said at the end of a run: the objects that are left and, without the command, each command's time.

use crate::line::Layout;
use clbind::layer::description::Command;
use clbind_observe::{Object, Objects, Returned, process};
use clbind_report::{Form, Printer};
use std::{cmp::Reverse, collections::BTreeMap};

#[derive(Default)]
pub struct Summary {
    /// The calls and the nanoseconds.
    commands: BTreeMap<&'static str, (u64, u64)>,
    /// Whether there has been a call since the last summary.
    pub has_news: bool,
}

impl Summary {
    pub fn add(&mut self, command: &Command, returned: Returned, layout: &Layout) {
        self.has_news = true;
        if layout.start.is_none() {
            let (calls, total) = self.commands.entry(command.name).or_default();
            (*calls, *total) = (*calls + 1, *total + returned.end - returned.start);
        }
    }

    pub fn text(&mut self, objects: &Objects, layout: &Layout) -> String {
        self.has_news = false;
        let mut held: Vec<_> = objects.held().collect();
        if layout.start.is_some() {
            held.sort_by_key(|(object, _)| object.number);
            return by_name(&held, layout);
        }
        held.sort_by_key(|(object, _)| object.key);
        let mut text = self.times() + &format!("Objects never released: {}\n", held.len());
        for (object, references) in held {
            text += &format!("  {} {:#x}{}", object.key.0, object.key.1, facts(object, references));
            let name = object.name.as_ref();
            text.extend(name.map(|name| format!(", name: \"{}\"", name.as_bytes().escape_ascii())));
            text.push('\n');
        }
        text
    }

    fn times(&self) -> String {
        let mut commands: Vec<_> = self.commands.iter().collect();
        commands.sort_by_key(|(_, (_, time))| Reverse(*time));
        let mut text =
            format!("{:>10} {:>14}  command of process {}\n", "calls", "total us", process::id());
        for (name, (calls, time)) in commands {
            text += &format!("{calls:>10} {:>14.3}  {name}\n", *time as f64 / 1e3);
        }
        text
    }
}

fn facts(object: &Object, references: u32) -> String {
    let size = object.size.map(|size| format!(", bytes: {size}")).unwrap_or_default();
    format!(" from {}, references: {references}{size}", object.creator)
}

fn by_name(held: &[(&Object, u32)], layout: &Layout) -> String {
    let mut text = String::new();
    let mut out = Printer { out: &mut text, form: layout.form, objects: None };
    for (object, references) in held {
        layout.lead(&mut out, process::now(), "unreleased");
        if layout.form == Form::Json {
            out.key("object", false, "");
            out.object(object);
            *out.out +=
                &format!(", \"command\": \"{}\", \"references\": {references}}}\n", object.creator);
        } else {
            *out.out += &format!("never released: {object}{}\n", facts(object, *references));
        }
    }
    text
}
