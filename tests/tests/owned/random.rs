//! Seeded sequences of safe calls and drops from several threads: as they are, under the tracer and under valgrind.
//!
//! The threads' turns differ from run to run, so a seed repeats each thread's choices but not their order.

use crate::{
    rig::Rig,
    sequence::{KINDS_OF_STEP, Manner, play},
};
use clbind::owned::*;
use clbind_testkit::{
    CHILD, Need, assert_mentions, child, installed, is_child, need, on_rusticl, run, run_traced,
    semaphore_layer, tracer, under, under_valgrind,
};
use clbind_tests::{drivers::devices, statuses};
use std::{env, ops::Range, path::Path, process::Command};

/// In the child, plays on the device that the parent has chosen.
fn is_played(seeds: Range<u64>, steps: u64, manners: &[Manner]) -> bool {
    if !is_child() {
        return false;
    }
    let (device, mut succeeded) = (Device::preferred().unwrap(), [0; KINDS_OF_STEP]);
    for (seed, manner) in seeds.zip(manners.iter().cycle()) {
        println!("seed {seed}, {manner:?}");
        let counts = play(&device, seed, [1, steps], *manner, |_| ());
        succeeded.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    let never =
        Vec::from_iter((0..).zip(succeeded).filter(|(_, count)| *count == 0).map(|(kind, _)| kind));
    println!("steps that never succeeded: {never:?}");
    true
}

/// The name of each device's platform. A child chooses its device by that, since under valgrind a CPU has another name.
fn platform_names() -> Need<Vec<String>> {
    installed("lib")?;
    let name = |device: &Device| device.info(info::DevicePlatform).unwrap().name().unwrap();
    Ok(devices()?.iter().map(name).collect())
}

/// Makes `command` play on `platform`. Fresh memory of the C library's is filled with a byte that no step writes.
fn on(platform: &str, mut command: Command) -> Command {
    command.env("CLBIND_DEVICE", platform).env("MALLOC_PERTURB_", "90");
    command
}

#[test]
fn nothing_crashes_or_changes_under_a_guard() {
    if !is_played(0..8, 1000, &[Manner::Tidy, Manner::Careless]) {
        for platform in need!(platform_names()) {
            let ran = run(under(&mut on(&platform, child()), &[&semaphore_layer()]));
            assert_mentions(&ran.succeeded().stdout, &["never succeeded: []"]);
        }
    }
}

/// To hunt for a rare race, run it again and again in several processes at once.
#[test]
fn nothing_crashes_when_all_steps_are_on_memory() {
    if !is_played(400..403, 4000, &[Manner::Crowded]) {
        for platform in need!(platform_names()) {
            run(&mut on(&platform, child())).succeeded();
        }
    }
}

#[test]
fn nothing_crashes_on_rusticl() {
    if !is_played(50..54, 1000, &[Manner::Tidy, Manner::Careless]) {
        on_rusticl(&mut child()).map(|child| run(child).succeeded());
    }
}

/// The bytes that the C library has given out, to us and to the driver.
#[cfg(target_env = "gnu")]
fn allocated() -> usize {
    let counts = unsafe { libc::mallinfo2() };
    counts.uordblks + counts.hblkhd
}

/// The objects that the driver has, as far as it counts a reference to their context for each.
fn references(context: &Context) -> usize {
    context.info(info::ContextReferenceCount).unwrap() as usize
}

/// A leak of 200 bytes in one kind of step would pass the limit.
#[test]
#[cfg(target_env = "gnu")]
fn objects_and_memory_stay_flat_during_a_long_run() {
    const ROUNDS: usize = 12;
    if !is_child() {
        for platform in need!(platform_names()) {
            let ran = run(under(&mut on(&platform, child()), &[&semaphore_layer()]));
            print!("{}", ran.succeeded().stdout);
        }
        return drop(on_rusticl(&mut child()).map(|child| run(child).succeeded()));
    }
    let mut samples = Vec::with_capacity(ROUNDS);
    play(&Device::preferred().unwrap(), 300, [ROUNDS as u64, 4000], Manner::Steady, |context| {
        samples.push([references(context), allocated()]);
    });
    println!("{samples:?}");
    let (early, late) = (&samples[2..6], &samples[ROUNDS - 4..]);
    // Each of rusticl's queues takes 400 KB, and their number varies.
    let is_rusticl = Device::preferred().unwrap().title().unwrap().starts_with("rusticl");
    for (figure, room) in [(0, 100), (1, if is_rusticl { 40 << 20 } else { 600 << 10 })] {
        let least = |samples: &[[usize; 2]]| samples.iter().map(|it| it[figure]).min().unwrap();
        assert!(least(late) < least(early) + room, "{samples:?}");
    }
}

#[test]
fn nothing_leaks() {
    if !is_played(100..104, 500, &[Manner::Tidy]) {
        const DRIVERS: [(&str, &str); 2] = [("Portable", "pocl"), ("Intel", "intel")];
        for platform in need!(platform_names()) {
            let (ran, log) =
                run_traced(&mut on(&platform, child()), &[&semaphore_layer(), &tracer()]);
            assert_mentions(&ran.succeeded().stdout, &["never succeeded: []"]);
            let summary =
                log.rsplit_once("Objects never released: ").expect("the log has a summary").1;
            assert!(summary.starts_with("0\n"), "{summary}");
            let known = DRIVERS.iter().find(|(start, _)| platform.starts_with(start));
            statuses::assert_all_are_listed(known.map_or("other", |(_, name)| name), &log);
        }
    }
}

/// The texts of `xml` that lie between the tags `start` and `end`.
fn elements<'a>(xml: &'a str, start: &str, end: &str) -> impl Iterator<Item = &'a str> {
    xml.split(start).skip(1).filter_map(move |rest| Some(rest.split_once(end)?.0))
}

/// A report is ours if our program is the first in one of its stacks that is not the C library. So a driver that
/// writes to memory which we have freed counts too. A driver's own leaks and reads do not.
fn reports_on_us(output: &str) -> Vec<&str> {
    let program = env::current_exe().unwrap();
    let is_ours = |stack: &str| {
        let mut files = elements(stack, "<obj>", "</obj>").map(Path::new);
        let is_plumbing = |file: &Path| {
            ["valgrind", "libc.so"].iter().any(|name| file.to_string_lossy().contains(name))
        };
        files.find(|file| !is_plumbing(file)) == Some(&program)
    };
    let reports = elements(output, "<error>", "</error>");
    reports.filter(|report| report.split("<stack>").skip(1).any(is_ours)).collect()
}

/// This test again, under valgrind.
fn valgrind() -> Need<Command> {
    let flags = [
        "--show-leak-kinds=definite",
        "--fair-sched=yes",
        "--read-inline-info=no",
        "--xml=yes",
        "--xml-fd=2",
    ];
    let mut valgrind = under_valgrind(&flags)?;
    valgrind.args(child().get_args()).env(CHILD, "1");
    Ok(valgrind)
}

#[test]
fn valgrind_finds_nothing_in_our_code() {
    if !is_played(200..202, 300, &[Manner::Tidy]) {
        for platform in need!(platform_names()) {
            let ran = run(&mut on(&platform, need!(valgrind()))).succeeded();
            assert_mentions(&ran.stderr, &["</valgrindoutput>"]);
            assert_eq!(reports_on_us(&ran.stderr), [""; 0]);
        }
    }
}

#[test]
fn valgrind_finds_a_planted_read_of_a_buffer_that_was_never_written() {
    if is_child() {
        let rig = Rig::new(&Device::preferred().unwrap());
        let unwritten =
            unsafe { Buffer::<u8>::create(&rig.context, MemFlags::empty(), 64) }.unwrap();
        return println!("{}", rig.read(&unwritten).contains(&7));
    }
    need!(installed("pocl"));
    let ran =
        run(need!(valgrind()).env("CLBIND_DEVICE", "Portable Computing Language")).succeeded();
    assert_mentions(&reports_on_us(&ran.stderr).concat(), &["UninitCondition"]);
}
