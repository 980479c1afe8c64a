//! The tables of device time and host time that `clbind profile` prints at the end.

use clbind_report::{
    Colour,
    journal::{Record, RecordKind},
};
use hdrhistogram::Histogram;
use std::{cmp::Reverse, collections::BTreeMap};

/// How many significant digits of a median are right. A histogram's size depends on this, and not on the number of
/// samples.
const DIGITS: u8 = 3;

/// The totals and the distribution of times for one kernel or one function.
struct Row {
    nanoseconds: u64,
    bytes: u64,
    times: Histogram<u64>,
}

/// The rows of both tables, by the kind and the name of their records.
#[derive(Default)]
pub struct Tables(BTreeMap<RecordKind, BTreeMap<String, Row>>);

impl Tables {
    pub fn add(&mut self, kind: RecordKind, name: &str, record: &Record) {
        let time = match kind {
            RecordKind::Call => record.end.saturating_sub(record.start),
            RecordKind::Kernel | RecordKind::Transfer => {
                record.on_device[2].saturating_sub(record.on_device[1])
            }
            RecordKind::Queue => return,
        };
        let rows = self.0.entry(kind).or_default();
        if !rows.contains_key(name) {
            let times = Histogram::new(DIGITS).expect("it takes up to five digits");
            rows.insert(name.to_owned(), Row { nanoseconds: 0, bytes: 0, times });
        }
        // Only a time of centuries is refused, which is a driver's mistake.
        if let Some(row) = rows.get_mut(name)
            && row.times.record(time).is_ok()
        {
            row.nanoseconds = row.nanoseconds.saturating_add(time);
            row.bytes = row.bytes.saturating_add(record.bytes);
        }
    }

    pub fn text(&self, colour: Colour) -> String {
        self.table("Device time", &[RecordKind::Kernel, RecordKind::Transfer], colour)
            + &self.table("Host time", &[RecordKind::Call], colour)
    }

    fn table(
        &self,
        title: &str,
        kinds: &[RecordKind],
        Colour { strong, end, .. }: Colour,
    ) -> String {
        let of_kind = |kind: &RecordKind| {
            self.0
                .get(kind)
                .into_iter()
                .flatten()
                .map(|(name, row)| (*kind, name, row))
                .collect::<Vec<_>>()
        };
        let mut rows: Vec<_> = kinds.iter().flat_map(of_kind).collect();
        rows.sort_by_key(|(.., row)| Reverse(row.nanoseconds));
        let total: f64 = rows.iter().map(|(.., row)| row.nanoseconds as f64).sum();
        let has_rates = kinds.contains(&RecordKind::Transfer);
        let line = |[count, time, share, median, rate, name]: [&str; 6]| {
            let rate = if has_rates { format!("{rate:>12}") } else { String::new() };
            format!("{count:>9}{time:>11}{share:>8}{median:>11}{rate}  {name}\n")
        };
        let head = line(["count", "total", "share", "median", "speed", "name"]);
        let mut text = if rows.is_empty() {
            String::new()
        } else {
            format!("\n{strong}{title}: {}{end}\n{head}", duration(total))
        };
        for (kind, name, row) in rows {
            let (time, name) = (row.nanoseconds as f64, name.escape_debug());
            let rate = (row.bytes > 0 && time > 0.)
                .then(|| scaled(row.bytes as f64 * 1e9 / time, ["B/s", "kB/s", "MB/s", "GB/s"]));
            text += &line([
                &row.times.len().to_string(),
                &duration(time),
                &format!("{:.1}%", 100. * time / total.max(1.)),
                &duration(row.times.median_equivalent(row.times.value_at_quantile(0.5)) as f64),
                &rate.unwrap_or_default(),
                &if kind == RecordKind::Kernel {
                    format!("kernel \"{name}\"")
                } else {
                    name.to_string()
                },
            ]);
        }
        text
    }
}

fn duration(nanoseconds: f64) -> String {
    scaled(nanoseconds, ["ns", "us", "ms", "s"])
}

/// Formats `value` with three digits, in the largest unit that leaves it at least 1. Each unit is a thousand times the
/// one before.
fn scaled(value: f64, units: [&str; 4]) -> String {
    let power = (1..units.len()).take_while(|power| value >= 1e3f64.powi(*power as i32)).count();
    let value = value / 1e3f64.powi(power as i32);
    let places = [100., 10.].into_iter().filter(|limit| power > 0 && value < *limit).count();
    format!("{value:.places$} {}", units[power])
}
