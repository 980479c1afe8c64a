//! A profile as text and as JSON.

use super::{remarks, rows::Row, summary::Summary};
use clbind_report::{Colour, duration, journal::RecordKind, scaled};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Each table's title, its member in JSON, and the kinds of its rows.
const TABLES: [(&str, &str, &[RecordKind]); 3] = [
    ("Device time", "device_time", &[RecordKind::Kernel, RecordKind::Transfer]),
    ("Builds", "builds", &[RecordKind::Build]),
    ("Host time", "host_time", &[RecordKind::Call]),
];
/// How many of a program's kernels, and how many characters of its options, the row of its build shows.
const SHOWN: (usize, usize) = (3, 60);

pub fn text(summary: &Summary, Colour { strong, end, .. }: Colour) -> String {
    let wall = summary.wall as f64;
    let mut text = format!("\n{strong}Wall time: {}{end}\n", duration(wall));
    for device in &summary.devices {
        let [busy, idle] = [device.busy, device.idle]
            .map(|time| format!("{} ({:.1}%)", duration(time as f64), 100. * time as f64 / wall));
        text += &format!("  {}: busy {busy}, idle {idle}\n", device.name.escape_debug());
    }
    let kernels = summary.rows.kernels();
    for (title, _, kinds) in TABLES {
        let rows = summary.rows.of(kinds);
        let total: f64 = rows.iter().map(|row| row.nanoseconds as f64).sum();
        let line = |[count, time, share, median, most, rate, name]: [&str; 7]| {
            let rate = if kinds.contains(&RecordKind::Transfer) {
                format!("{rate:>12}")
            } else {
                String::new()
            };
            format!("{count:>9}{time:>11}{share:>8}{median:>11}{most:>11}{rate}  {name}\n")
        };
        if !rows.is_empty() {
            let head = line(["count", "total", "share", "median", "max", "speed", "name"]);
            text += &format!("\n{strong}{title}: {}{end}\n{head}", duration(total));
        }
        for row in rows {
            let time = row.nanoseconds as f64;
            let rate = (row.bytes > 0 && time > 0.)
                .then(|| scaled(row.bytes as f64 * 1e9 / time, ["B/s", "kB/s", "MB/s", "GB/s"]));
            text += &line([
                &row.count().to_string(),
                &duration(time),
                &format!("{:.1}%", 100. * time / total.max(1.)),
                &duration(row.median() as f64),
                &duration(row.longest as f64),
                &rate.unwrap_or_default(),
                &name(row, &kernels),
            ]);
        }
    }
    let remarks =
        String::from_iter(remarks::of(summary).into_iter().map(|(_, text)| format!("  {text}\n")));
    if remarks.is_empty() {
        text
    } else {
        format!("{text}\n{strong}What stands out{end}\n{remarks}")
    }
}

/// `kernels` has the names of each program's kernels.
fn name(row: &Row, kernels: &BTreeMap<usize, BTreeSet<&str>>) -> String {
    let (name, program) = (row.name.escape_debug().to_string(), row.program.unwrap_or(0));
    match row.kind {
        RecordKind::Kernel => {
            let sizes = match &row.sizes {
                Some([global, local]) if local.is_empty() => format!("global {global:?}"),
                Some([global, local]) => format!("global {global:?}, local {local:?}"),
                None => "other sizes".to_owned(),
            };
            format!("kernel \"{name}\" of program#{program}, {sizes}")
        }
        RecordKind::Build => {
            let own = kernels.get(&program).into_iter().flatten().take(SHOWN.0);
            let own =
                String::from_iter(own.map(|kernel| format!(" \"{}\"", kernel.escape_debug())));
            let options = match name.trim().char_indices().nth(SHOWN.1) {
                _ if name.trim().is_empty() => String::new(),
                Some((cut, _)) => format!(", with {}..", &name.trim()[..cut]),
                None => format!(", with {}", name.trim()),
            };
            format!("program#{program}{own}{options}")
        }
        _ => name,
    }
}

pub fn json(summary: &Summary) -> Value {
    let devices = summary.devices.iter().map(
        |own| json!({"name": own.name, "busy_nanoseconds": own.busy, "idle_nanoseconds": own.idle}),
    );
    let remarks =
        remarks::of(summary).into_iter().map(|(kind, text)| json!({"kind": kind, "text": text}));
    let mut all = json!({"wall_nanoseconds": summary.wall, "devices": Vec::from_iter(devices), "remarks": Vec::from_iter(remarks)});
    for (_, member, kinds) in TABLES {
        all[member] = summary.rows.of(kinds).into_iter().map(json_row).collect();
    }
    all
}

fn json_row(row: &Row) -> Value {
    let size =
        |which: usize| row.sizes.as_ref().map(|sizes| &sizes[which]).filter(|own| !own.is_empty());
    let mut own = match row.kind {
        RecordKind::Kernel => {
            json!({"kernel": row.name, "program": row.program, "global_size": size(0), "local_size": size(1)})
        }
        RecordKind::Build => json!({"program": row.program, "options": row.name}),
        RecordKind::Transfer => json!({"command": row.name, "bytes": row.bytes}),
        RecordKind::Call | RecordKind::Queue => json!({"command": row.name}),
    };
    (own["count"], own["total_nanoseconds"]) = (row.count().into(), row.nanoseconds.into());
    (own["median_nanoseconds"], own["max_nanoseconds"]) = (row.median().into(), row.longest.into());
    own
}
