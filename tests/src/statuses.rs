//! Checks that each status which a driver gives is in its command's list in the overlay.

use clbind::names;
use std::collections::BTreeSet;

/// Each line has a command and a status, and after `: ` the drivers that give it against the specification.
const FAULTS: &str = include_str!("unlisted_statuses.txt");

/// `COMMAND STATUS`, unless the command's list has the status or it is a known fault of `driver`. A log of several
/// drivers is given with an empty name.
pub fn unlisted(driver: &str, command: &str, status: i32) -> Option<String> {
    let pair = format!("{command} {}", names::cl_int(status));
    let mut faults = FAULTS.lines().filter_map(|line| line.split_once(": "));
    let is_known = faults.any(|(known, drivers)| known == pair && drivers.contains(driver));
    // A number without a name comes from a driver of our own, or is no status.
    let is_failure = status < 0 && names::cl_int(status).is_known();
    (is_failure && names::causes(command, status).is_none() && !is_known).then_some(pair)
}

/// Fails if a call in a log of the tracer has failed with a status that is not listed, or if none has failed.
pub fn assert_all_are_listed(driver: &str, log: &str) {
    let failures = log.lines().filter_map(|line| {
        let (call, _) = line.strip_suffix(" us]")?.rsplit_once(" [")?;
        let status = names::parse::cl_int(call.rsplit(' ').next()?).filter(|status| *status < 0)?;
        Some((call.split('(').next()?.rsplit(' ').next()?, status))
    });
    let failures = BTreeSet::from_iter(failures);
    assert!(!failures.is_empty(), "no call has failed");
    let new = Vec::from_iter(
        failures.into_iter().filter_map(|(command, status)| unlisted(driver, command, status)),
    );
    assert!(new.is_empty(), "neither the overlay nor unlisted_statuses.txt has {new:#?}");
}
