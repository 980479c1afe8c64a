//! Timing, and the rows of the report.

use std::{
    process::{Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

/// The wall time and the peak resident memory of one run of a command.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

/// The wall time and the peak resident memory of a command.
pub fn cost(command: &mut Command) -> Cost {
    let start = Instant::now();
    #[allow(clippy::zombie_processes, reason = "wait4 reaps it")]
    let child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed() });
    let reaped = unsafe { libc::wait4(child.id() as i32, &mut status, 0, &mut usage) };
    assert!(reaped > 0 && status == 0, "{command:?} failed");
    Cost { seconds: start.elapsed().as_secs_f64(), megabytes: usage.ru_maxrss as f64 * 1024. / 1e6 }
}

/// The median of each contender. They take turns, so that a busy moment hits them all.
pub fn medians<T: Copy, const N: usize>(
    rounds: usize,
    contenders: [&dyn Fn() -> T; N],
    key: fn(&T) -> f64,
) -> [T; N] {
    let mut results = [const { Vec::new() }; N];
    for _ in 0..rounds {
        results.iter_mut().zip(contenders).for_each(|(results, run)| results.push(run()));
    }
    results.map(|mut results| {
        results.sort_by(|left, right| key(left).total_cmp(&key(right)));
        results[rounds / 2]
    })
}

/// The median of one figure of some batches, each of which has its nanoseconds and its megabytes.
pub fn median(batches: &[[f64; 2]], figure: usize) -> f64 {
    let mut values = Vec::from_iter(batches.iter().map(|batch| batch[figure]));
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints the time and the memory of the last tenth of `batches`, beside those of the first.
pub fn print_growth(subject: &str, batches: &[[f64; 2]]) {
    let tenth = batches.len() / 10;
    let (first, last) = (&batches[..tenth], &batches[batches.len() - tenth..]);
    for (figure, (name, unit)) in [("Time", "ns"), ("Memory", "MB")].into_iter().enumerate() {
        let start = ("at the start", median(first, figure));
        Row::ratio(&format!("{name}, {subject}"), unit, median(last, figure), start).print();
    }
}

/// Set once a figure has gone over its budget.
pub static IS_OVER_BUDGET: AtomicBool = AtomicBool::new(false);

/// A line of the report.
#[must_use]
pub struct Row {
    /// The figure, our value, the peer's, and the result.
    cells: [String; 4],
    result: f64,
}

impl Row {
    pub fn ratio(figure: &str, unit: &str, ours: f64, (name, peer): (&str, f64)) -> Self {
        let result = (ours / peer * 100.).round() / 100.;
        let (ours, peer) = (format!("{ours:.2} {unit}"), format!("{name}: {peer:.2} {unit}"));
        Self { cells: [figure.to_owned(), ours, peer, format!("{result:.2}x")], result }
    }

    /// `unit` starts with a space, unless it is empty.
    pub fn difference(figure: &str, unit: &str, ours: f64, (name, peer): (&str, f64)) -> Self {
        let result = ours - peer;
        let (ours, peer) = (format!("{ours}{unit}"), format!("{name}: {peer}{unit}"));
        Self { cells: [figure.to_owned(), ours, peer, format!("{result:+}{unit}")], result }
    }

    pub fn print(self) {
        println!("| {} | |", self.cells.join(" | "));
    }

    /// Prints it with the most that its result may be.
    pub fn within(self, budget: f64) {
        let is_over = self.result > budget;
        IS_OVER_BUDGET.fetch_or(is_over, Ordering::Relaxed);
        let verdict = if is_over { ", MISSED" } else { "" };
        println!("| {} | {budget}{verdict} |", self.cells.join(" | "));
    }
}
