//! The sentences on what stands out in a profile. Each comes only if the figures pass its thresholds.

use super::{
    activity::DeviceActivity,
    rows::{Row, Rows, TINY},
    summary::Summary,
};
use clbind_report::{duration, journal::RecordKind};

/// A device is idle if it runs nothing for this share of the run, and for this many nanoseconds.
const IDLE: (f64, u64) = (1. / 3., 50_000_000);
/// What takes less than this share of a time is not worth a mention.
const NOTABLE: f64 = 0.1;
/// A work-group is far below the preferred multiple if it is at most this fraction of it.
const SMALL_GROUP: u64 = 4;
const MANY_TRANSFERS: u64 = 1000;
const MANY_BUILDS: u64 = 3;
/// How many sentences of one kind there can be.
const MOST: usize = 3;

/// One sentence, with the name by which JSON tells its kind.
pub type Remark = (&'static str, String);

pub fn of(summary: &Summary) -> Vec<Remark> {
    let idle = summary.devices.iter().filter_map(|device| idle_device(summary, device));
    let kinds = [
        ("idle-device", idle.collect()),
        ("small-work-group", small_groups(&summary.rows)),
        ("tiny-transfers", Vec::from_iter(tiny_transfers(&summary.rows))),
        ("repeated-build", repeated_builds(&summary.rows)),
    ];
    kinds
        .into_iter()
        .flat_map(|(kind, all)| all.into_iter().take(MOST).map(move |text| (kind, text)))
        .collect()
}

fn idle_device(summary: &Summary, device: &DeviceActivity) -> Option<String> {
    let (idle, share) = (device.idle, device.idle as f64 / summary.wall as f64);
    (share >= IDLE.0 && idle >= IDLE.1).then_some(())?;
    let in_calls: u64 = device.idle_in_calls.iter().map(|(_, time)| time).sum();
    let before = summary.before_first_call.min(idle);
    let outside = [
        ("before its first OpenCL call".to_owned(), before),
        ("outside OpenCL".to_owned(), idle.saturating_sub(in_calls + before)),
    ];
    let calls = device.idle_in_calls.iter().map(|(name, time)| (format!("in {name}"), *time));
    let mut parts = Vec::from_iter(outside.into_iter().chain(calls));
    parts.sort_by_key(|(_, time)| std::cmp::Reverse(*time));
    let count = parts.iter().take_while(|(_, time)| *time as f64 >= NOTABLE * idle as f64).count();
    let parts = parts
        .iter()
        .take(count.clamp(1, MOST))
        .map(|(what, time)| format!("{} {what}", duration(*time as f64)));
    Some(format!(
        "{} was idle for {:.0}% of the run. Meanwhile the host spent {}.",
        device.name.escape_debug(),
        100. * share,
        match &Vec::from_iter(parts)[..] {
            [first, second, third] => format!("{first}, {second} and {third}"),
            fewer => fewer.join(" and "),
        }
    ))
}

fn small_groups(rows: &Rows) -> Vec<String> {
    let all: u64 = rows
        .of(&[RecordKind::Kernel, RecordKind::Transfer])
        .iter()
        .map(|row| row.nanoseconds)
        .sum();
    let remark = |row: &Row| {
        let ([global, local], multiple) = (row.sizes.as_ref()?, row.preferred_multiple);
        let [items, group] =
            [global, local].map(|sizes| sizes.iter().copied().fold(1, u64::saturating_mul));
        let is_small =
            !local.is_empty() && group.saturating_mul(SMALL_GROUP) <= multiple && items >= multiple;
        (is_small && row.nanoseconds as f64 >= NOTABLE * all as f64).then(|| {
            format!(
                "The kernel \"{}\" runs in work-groups of {group}, and its device prefers a multiple of {multiple}. Try a larger local size, or none.",
                row.name.escape_debug()
            )
        })
    };
    rows.of(&[RecordKind::Kernel]).into_iter().filter_map(remark).collect()
}

fn tiny_transfers(rows: &Rows) -> Option<String> {
    let transfers =
        Vec::from_iter(rows.of(&[RecordKind::Transfer]).into_iter().filter(|row| row.bytes > 0));
    let (tiny, all) =
        transfers.iter().fold((0, 0), |(tiny, all), row| (tiny + row.tiny, all + row.count()));
    let commonest = transfers.iter().max_by_key(|row| row.tiny)?;
    (tiny >= MANY_TRANSFERS && 2 * tiny >= all).then(|| {
        format!(
            "{tiny} of {all} transfers have at most {TINY} bytes, most often in {}. Each has a fixed cost, so try to join them.",
            commonest.name
        )
    })
}

fn repeated_builds(rows: &Rows) -> Vec<String> {
    let remark = |row: &Row| {
        let program = row.program.filter(|program| rows.most_builds(*program) >= MANY_BUILDS)?;
        Some(format!(
            "The source of program#{program} was built {} times with the same options, which took {}. Build it once, and keep it.",
            row.count(),
            duration(row.nanoseconds as f64)
        ))
    };
    rows.of(&[RecordKind::Build]).into_iter().filter_map(remark).collect()
}
