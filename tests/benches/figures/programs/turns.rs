//! Times several ways to do the same work.

#![allow(dead_code, reason = "each program uses a part")]

use clbind::owned::Device;
use std::time::Instant;

const ROUNDS: usize = 401;

pub fn pocl() -> Device {
    let is_pocl = |device: &Device| {
        device.title().is_ok_and(|title| title.starts_with("Portable Computing Language"))
    };
    Device::list().unwrap().into_iter().find(is_pocl).expect("PoCL is installed")
}

/// Prints the median nanoseconds of each contender. They take turns, and start them in turn.
/// `after` ends each batch, within its time.
pub fn compare<const N: usize>(figure: &str, calls: u32, contenders: [&mut dyn FnMut(); N], after: impl Fn()) {
    compare_in_rounds(ROUNDS, figure, calls, contenders, after);
}

pub fn compare_in_rounds<const N: usize>(
    rounds: usize,
    figure: &str,
    calls: u32,
    mut contenders: [&mut dyn FnMut(); N],
    after: impl Fn(),
) {
    let mut times = [const { Vec::new() }; N];
    for turn in (0..rounds).flat_map(|round| (round..round + N).map(|turn| turn % N)) {
        let start = Instant::now();
        (0..calls).for_each(|_| contenders[turn]());
        after();
        times[turn].push(start.elapsed().as_secs_f64() * 1e9 / f64::from(calls));
    }
    let medians = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2].to_string()
    });
    println!("{figure}: {}", medians.join(" "));
}
