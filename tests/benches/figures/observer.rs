//! Whether the table of objects grows, or slows down, over a million creations and releases.

use crate::measure::print_growth;
use clbind_testkit::run;
use clbind_tests::observed::{CONTEXT, functions};
use std::{env, fs, process::Command, time::Instant};

pub const COMMAND: &str = "create-and-release";
const BATCHES: usize = 100;
const BATCH: usize = 10_000;

fn resident_megabytes() -> f64 {
    let pages = fs::read_to_string("/proc/self/statm").unwrap();
    let resident: f64 = pages.split(' ').nth(1).unwrap().parse().unwrap();
    resident * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as f64 / 1e6
}

/// In a new process, whose heap has no free memory in which the table could grow unseen.
pub fn report() {
    print!("{}", run(Command::new(env::current_exe().unwrap()).arg(COMMAND)).succeeded().stdout);
}

/// The driver never uses a handle again, which is the table's worst case.
pub fn measure() {
    let cl = functions();
    let batch = |_| {
        let start = Instant::now();
        for _ in 0..BATCH {
            unsafe { cl.release_event(cl.create_user_event(CONTEXT).unwrap()) }.unwrap();
        }
        [start.elapsed().as_nanos() as f64 / BATCH as f64, resident_megabytes()]
    };
    let batches: Vec<[f64; 2]> = (0..BATCHES).map(batch).collect();
    print_growth("the observer after a million creations and releases", &batches);
}
