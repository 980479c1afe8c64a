//! Formats a call as two lines of the log: one when it starts, and one when it returns.

use crate::layout::Layout;
use clbind::{
    layer::description::{Command, Outcome, Role},
    names,
};
use clbind_observe::{ObjectTable, ObservedCall, Returned, process};
use clbind_report::{Printer, Value, shown_parameters};
use serde::{Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use std::ops::Range;

/// The buffers for the two lines of one call. The second line takes its inputs from the first, so it shows them as they
/// were before the call. The buffers are reused, so that a line of text needs no allocation.
#[derive(Default)]
pub struct CallLines {
    first: String,
    second: String,
    /// The part of `first` that has the command and its arguments.
    call: Range<usize>,
    /// Each output's position among the parameters, and the part of `first` that shows it.
    outputs: Vec<(usize, Range<usize>)>,
    /// Each argument as JSON, with its name.
    arguments: Vec<(&'static str, Box<RawValue>)>,
}

/// The fields of a JSON line about a call.
#[derive(Default, Serialize)]
struct CallRecord<'a> {
    command: &'static str,
    #[serde(serialize_with = "as_map")]
    arguments: &'a [(&'static str, Box<RawValue>)],
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nanoseconds: Option<u64>,
}

fn as_map<S: Serializer>(
    pairs: &[(&str, Box<RawValue>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

fn as_json(call: &ObservedCall<'_>, position: usize, objects: &ObjectTable) -> Box<RawValue> {
    to_raw_value(&Value::argument(call, position, objects)).expect("a value is plain data")
}

/// Whether the driver may write through the argument.
fn is_output(call: &ObservedCall<'_>, position: usize) -> bool {
    call.words[position] != 0
        && matches!(
            call.command.parameters[position].role,
            Role::Out { .. }
                | Role::CountRet { .. }
                | Role::Slice { written: true, .. }
                | Role::List { .. }
                | Role::Reply { .. }
        )
}

impl CallLines {
    /// The line for the start of `call`.
    pub fn start(
        &mut self,
        call: &ObservedCall<'_>,
        layout: &Layout,
        objects: &ObjectTable,
    ) -> &str {
        if layout.is_json {
            self.start_as_json(call, layout, objects);
        } else {
            self.start_as_text(call, layout, objects);
        }
        &self.first
    }

    /// The line for the return of `call`.
    pub fn end(
        &mut self,
        call: &ObservedCall<'_>,
        returned: Returned,
        layout: &Layout,
        objects: &ObjectTable,
    ) -> &str {
        if layout.is_json {
            self.end_as_json(call, returned, layout, objects);
        } else {
            self.end_as_text(call, returned, layout, objects);
        }
        &self.second
    }

    fn start_as_text(&mut self, call: &ObservedCall<'_>, layout: &Layout, objects: &ObjectTable) {
        self.first.clear();
        self.outputs.clear();
        self.first.push_str(layout.colour.faint);
        let mut printer = layout.start_line(&mut self.first, process::now());
        printer.out.push_str("> ");
        let start = printer.out.len();
        printer.out.push_str(call.command.name);
        printer.out.push('(');
        for (earlier, (position, name)) in shown_parameters(call).enumerate() {
            printer.separate(earlier);
            printer.out.push_str(name);
            printer.out.push('=');
            let start = printer.out.len();
            printer.value(&Value::argument(call, position, objects));
            if is_output(call, position) {
                self.outputs.push((position, start..printer.out.len()));
            }
        }
        self.first.push(')');
        self.call = start..self.first.len();
        self.first.push_str(layout.colour.end);
        self.first.push('\n');
    }

    fn end_as_text(
        &mut self,
        call: &ObservedCall<'_>,
        returned: Returned,
        layout: &Layout,
        objects: &ObjectTable,
    ) {
        self.second.clear();
        let mut printer = layout.start_line(&mut self.second, returned.end);
        let mut copied = self.call.start;
        for (position, place) in &self.outputs {
            printer.out.push_str(&self.first[copied..place.start]);
            printer.value(&Value::argument(call, *position, objects));
            copied = place.end;
        }
        printer.out.push_str(&self.first[copied..self.call.end]);
        write_outcome(&mut printer, call.command, returned, layout, objects);
    }

    fn start_as_json(&mut self, call: &ObservedCall<'_>, layout: &Layout, objects: &ObjectTable) {
        let arguments =
            shown_parameters(call).map(|(position, name)| (name, as_json(call, position, objects)));
        self.arguments = arguments.collect();
        let record = CallRecord {
            command: call.command.name,
            arguments: &self.arguments,
            ..Default::default()
        };
        self.first = layout.record(process::now(), "start", record);
    }

    fn end_as_json(
        &mut self,
        call: &ObservedCall<'_>,
        returned: Returned,
        layout: &Layout,
        objects: &ObjectTable,
    ) {
        for ((position, _), (_, argument)) in shown_parameters(call).zip(&mut self.arguments) {
            if is_output(call, position) {
                *argument = as_json(call, position, objects);
            }
        }
        let record = CallRecord {
            command: call.command.name,
            arguments: &self.arguments,
            result: call.command.result.map(|shape| Value::scalar(shape, returned.result, objects)),
            status: returned.status.map(|status| Value::Named(names::cl_int(status))),
            nanoseconds: Some(returned.end - returned.start),
        };
        self.second = layout.record(returned.end, "return", record);
    }
}

/// Ends a line of text with the result, the status and the duration.
fn write_outcome(
    printer: &mut Printer<'_>,
    command: &Command,
    returned: Returned,
    layout: &Layout,
    objects: &ObjectTable,
) {
    if let Some(shape) = command.result {
        printer.out.push_str(" = ");
        printer.value(&Value::scalar(shape, returned.result, objects));
    }
    if let Some(status) = returned.status {
        printer.out.push_str(if command.outcome == Outcome::Status { " = " } else { ", " });
        if status == 0 {
            printer.out.push_str("CL_SUCCESS");
        } else {
            printer.out.push_str(layout.colour.bad);
            printer.value(&Value::Named(names::cl_int(status)));
            printer.out.push_str(layout.colour.end);
        }
    }
    printer.out.push_str(" [");
    printer.decimal::<1000>(returned.end - returned.start);
    printer.out.push_str(" us]\n");
}
