//! Times and sizes as text, with three digits and a unit.

pub fn duration(nanoseconds: f64) -> String {
    scaled(nanoseconds, ["ns", "us", "ms", "s"])
}

pub fn bytes(count: u64) -> String {
    scaled(count as f64, ["B", "kB", "MB", "GB"])
}

/// Formats `value` with three digits, in the largest unit that leaves it at least 1. Each unit is a thousand times the
/// one before.
pub fn scaled(value: f64, units: [&str; 4]) -> String {
    let power = (1..units.len()).take_while(|power| value >= 1e3f64.powi(*power as i32)).count();
    let value = value / 1e3f64.powi(power as i32);
    let places = [100., 10.].into_iter().filter(|limit| power > 0 && value < *limit).count();
    format!("{value:.places$} {}", units[power])
}
