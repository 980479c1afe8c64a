//! Reports the objects that a program has not released, and the mappings that it has not unmapped, when it exits.

use crate::{
    finding::Finding,
    state::{attachments::Lifecycle, checker::Checker, history},
};
use clbind_observe::ALLOCATION;
use clbind_report::rules::LEAK;
use std::collections::BTreeMap;

/// Writes the findings. Objects of one kind that were created at the same place share one.
pub fn report(checker: &Checker) {
    let (mut findings, objects) = (Vec::new(), checker.observer.objects());
    let mut held = Vec::from_iter(objects.held().map(|(object, _)| object));
    held.sort_by_key(|object| object.number);
    // An interpreter may reach one line of a script by several ways, so places are compared by their frames.
    let mut by_frames = BTreeMap::new();
    for object in &held {
        let frames = checker.output.frames(&Lifecycle::made(object));
        by_frames.entry((object.kind, frames)).or_insert((*object, 0)).1 += 1;
    }
    let mut groups = Vec::from_iter(by_frames.into_values());
    groups.sort_by_key(|(first, _)| first.number);
    for (first, count) in groups {
        let made = Lifecycle::made(first);
        let undone = if first.key.0 == ALLOCATION { "freed" } else { "released" };
        let message = match count {
            1 => format!("{first} was never {undone}"),
            _ => format!("{first} and {} more from the same place were never {undone}", count - 1),
        };
        findings.push(
            Finding::new(LEAK, message).note(format!("it was made by {}", first.creator), &made),
        );
    }
    findings.extend(held.into_iter().flat_map(history::end_mappings));
    drop(objects);
    findings.iter().for_each(|finding| checker.output.write(finding, None));
}
