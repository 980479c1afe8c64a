//! A call as two lines of the log: one as it starts, and one as it returns.

use clbind::{
    layer::description::{Command, Outcome, Role},
    names,
};
use clbind_observe::{Call, Objects, Observer, Returned, process};
use clbind_report::{Colour, Form, Printer};
use std::{ops::Range, sync::MutexGuard};

pub struct Layout {
    pub form: Form,
    /// When the command began the run. Without the command, a line has no such time and no names of objects.
    pub start: Option<u64>,
    pub colour: Colour,
}

impl Layout {
    fn objects<'a>(&self, observer: &'a Observer) -> Option<MutexGuard<'a, Objects>> {
        self.start.map(|_| observer.objects())
    }

    /// The time, the process and the thread. In JSON it opens the record, whose `kind` is given.
    #[inline(always)]
    pub fn lead(&self, out: &mut Printer<'_>, time: u64, kind: &str) {
        let Some(start) = self.start else { return };
        let microseconds = time.saturating_sub(start) / 1000;
        if self.form == Form::Json {
            return lead_as_json(out, microseconds, kind);
        }
        out.decimal::<1_000_000>(microseconds);
        out.out.push(' ');
        out.number(process::id());
        out.out.push('.');
        out.number(process::thread());
        out.out.push(' ');
    }
}

fn lead_as_json(out: &mut Printer<'_>, microseconds: u64, kind: &str) {
    out.out.push_str("{\"time\": ");
    out.decimal::<1_000_000>(microseconds);
    out.key("process", false, "");
    out.number(process::id());
    out.key("thread", false, "");
    out.number(process::thread());
    out.out.extend([", \"kind\": \"", kind, "\""]);
}

/// It is used again for the next call, so that a line needs no allocation.
#[derive(Default)]
pub struct Line {
    first: String,
    second: String,
    /// Where `first` has the command and its arguments.
    call: Range<usize>,
    /// Where it has each argument that is no plain value, by position.
    pointers: Vec<(usize, Range<usize>)>,
}

impl Line {
    pub fn start(&mut self, call: &Call<'_>, layout: &Layout, observer: &Observer) -> &str {
        let (objects, is_json) = (layout.objects(observer), layout.form == Form::Json);
        self.first.clear();
        self.pointers.clear();
        let mut out =
            Printer { out: &mut self.first, form: layout.form, objects: objects.as_deref() };
        if !is_json {
            out.out.push_str(layout.colour.faint);
        }
        layout.lead(&mut out, process::now(), "start");
        out.out.push_str(if is_json { ", \"command\": \"" } else { "> " });
        let start = out.out.len();
        out.out.push_str(call.command.name);
        out.out.push_str(if is_json { "\", \"arguments\": {" } else { "(" });
        out.arguments(call, |out, position| {
            let start = out.out.len();
            out.argument(call, position);
            if call.words[position] != 0 && call.command.parameters[position].is_followed {
                self.pointers.push((position, start..out.out.len()));
            }
        });
        out.out.push(if is_json { '}' } else { ')' });
        self.call = start..out.out.len();
        match layout.start {
            Some(_) if is_json => out.out.push('}'),
            Some(_) => out.out.push_str(layout.colour.end),
            None => {
                out.out.push_str(" [");
                thread_and_process(&mut out);
            }
        }
        self.first.push('\n');
        &self.first
    }

    /// Inputs are copied from the first line, so they are shown as they were before the call.
    pub fn end(
        &mut self,
        call: &Call<'_>,
        returned: Returned,
        layout: &Layout,
        observer: &Observer,
    ) -> &str {
        let (objects, is_json) = (layout.objects(observer), layout.form == Form::Json);
        self.second.clear();
        let mut out =
            Printer { out: &mut self.second, form: layout.form, objects: objects.as_deref() };
        layout.lead(&mut out, returned.end, "return");
        if is_json {
            out.out.push_str(", \"command\": \"");
        }
        let mut copied = self.call.start;
        for (position, place) in &self.pointers {
            let parameter = &call.command.parameters[*position];
            let is_output = matches!(
                parameter.role,
                Role::Out { .. }
                    | Role::CountRet { .. }
                    | Role::Slice { written: true, .. }
                    | Role::List { .. }
                    | Role::Reply { .. }
            );
            // After most failures, an input's pointer or its count may be what was wrong.
            let was_read = |status| parameter.read_on_failure.contains(&status);
            let is_in_doubt = layout.start.is_none()
                && !returned.has_succeeded
                && !returned.status.is_some_and(was_read);
            if is_output || is_in_doubt {
                out.out.push_str(&self.first[copied..place.start]);
                copied = place.end;
                if is_in_doubt {
                    out.address(call.words[*position])
                } else {
                    out.argument(call, *position)
                }
            }
        }
        out.out.push_str(&self.first[copied..self.call.end]);
        match is_json {
            true => outcome_as_json(&mut out, call.command, returned),
            false => outcome(&mut out, call.command, returned, layout),
        }
        self.second.push('\n');
        &self.second
    }
}

fn thread_and_process(out: &mut Printer<'_>) {
    out.out.push_str("thread ");
    out.number(process::thread());
    out.out.push_str("] process ");
    out.number(process::id());
}

fn outcome(out: &mut Printer<'_>, command: &Command, returned: Returned, layout: &Layout) {
    if let Some(shape) = command.result {
        out.out.push_str(" = ");
        out.scalar(shape, returned.result);
    }
    if let Some(status) = returned.status {
        out.out.push_str(if command.outcome == Outcome::Status { " = " } else { ", " });
        if status == 0 {
            out.out.push_str("CL_SUCCESS");
        } else {
            out.out.push_str(layout.colour.bad);
            out.named(names::cl_int(status));
            out.out.push_str(layout.colour.end);
        }
    }
    out.out.push_str(" [");
    out.decimal::<1000>(returned.end - returned.start);
    if layout.start.is_some() {
        return out.out.push_str(" us]");
    }
    out.out.push_str(" us, ");
    thread_and_process(out);
}

fn outcome_as_json(out: &mut Printer<'_>, command: &Command, returned: Returned) {
    if let Some(shape) = command.result {
        out.key("result", false, "");
        out.scalar(shape, returned.result);
    }
    if let Some(status) = returned.status {
        out.key("status", false, "");
        out.named(names::cl_int(status));
    }
    out.key("nanoseconds", false, "");
    out.number(returned.end - returned.start);
    out.out.push('}');
}
