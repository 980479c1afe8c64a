//! Plans the table that gives the OpenCL status for each argument that a wrapper refuses.

use crate::names;
use clbind_registry::{Model, api::Mistake};
use std::collections::BTreeMap;

/// `CL_INVALID_VALUE`, which an argument without a row has.
const INVALID_VALUE: i128 = -30;

/// The statuses for what can be wrong with one argument.
pub struct RefusalRow<'a> {
    /// The command that it is for, or `None` for all that have no row of their own.
    pub command: Option<&'a str>,
    pub argument: String,
    /// For an invalid argument, an empty one and missing host memory.
    pub statuses: [i128; 3],
}

/// The rows of the table. Every build compiles it, so it is kept short: each parameter name has one row for most
/// commands, after rows for the exceptions.
pub fn rows(model: &Model) -> Vec<RefusalRow<'_>> {
    let mut arguments: BTreeMap<&str, BTreeMap<[i128; 3], Vec<&str>>> = BTreeMap::new();
    for (command, parameter) in model.parameters() {
        let statuses = [Mistake::Invalid, Mistake::Empty, Mistake::HostMemory].map(|mistake| {
            let name = model.status_for(command, parameter, mistake);
            let constant =
                name.and_then(|name| model.constant(name)).filter(|constant| constant.is_status);
            constant.and_then(|constant| constant.value.integer()).unwrap_or(INVALID_VALUE)
        });
        arguments.entry(&parameter.name).or_default().entry(statuses).or_default().push(command);
    }
    let mut rows = Vec::new();
    for (name, commands) in arguments {
        let row =
            |command, statuses| RefusalRow { command, argument: names::parameter(name), statuses };
        let commonest = commands.iter().max_by_key(|(_, commands)| commands.len());
        let Some((&commonest, _)) = commonest else { continue };
        for (statuses, commands) in commands {
            if statuses != commonest {
                rows.extend(commands.into_iter().map(|command| row(Some(command), statuses)));
            }
        }
        if commonest != [INVALID_VALUE; 3] {
            rows.push(row(None, commonest));
        }
    }
    rows
}
