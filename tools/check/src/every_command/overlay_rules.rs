//! Checks the rules that are data in the overlay, such as that a size is not zero or that two flags exclude each other.

use super::values;
use crate::{checked_call::CheckedCall, state::memory::MemoryState};
use clbind::{
    layer::description::{self, ConstantId, Demand, Flagged, Kind, ParameterId},
    names,
    sys::{
        CL_MEM_ALLOC_FLAGS_IMG, CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG,
        CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL,
    },
};
use clbind_report::rules::Rule;

pub fn check(checked: &CheckedCall<'_>) {
    let holds = |rule: &&description::Rule| {
        let when = |flagged: &Flagged<ParameterId, _>| {
            checked.call.words[flagged.parameter.position] & mask(flagged.has) != 0
        };
        let unless = |flagged: &Flagged<ParameterId, _>| {
            lifting_flags(checked, flagged.parameter.position) & mask(flagged.has) != 0
        };
        rule.when.as_ref().is_none_or(when) && !rule.unless.as_ref().is_some_and(unless)
    };
    for rule in checked.call.command.rules.iter().filter(holds) {
        if let Some(problem) = problem(checked, rule) {
            let (name, value) =
                (checked.name(rule.parameter.position), checked.shown(rule.parameter.position));
            let message = format!("`{name}` is {value}{problem}. {}", rule.text);
            let broken = Rule { name: rule.name, is_error: true, text: rule.text };
            checked.fail(broken, rule.status.value as i32, message);
        }
    }
}

/// The flags that can lift a rule. Imagination's property for a buffer of any size counts as Intel's flag for that.
fn lifting_flags(checked: &CheckedCall<'_>, position: usize) -> u64 {
    let is_relaxed = values::properties(checked).iter().any(|(key, values)| {
        *key == CL_MEM_ALLOC_FLAGS_IMG
            && values.iter().any(|flags| flags & CL_MEM_ALLOC_RELAX_REQUIREMENTS_IMG != 0)
    });
    values::flags(checked, position)
        | if is_relaxed { CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL } else { 0 }
}

fn mask(flags: &[ConstantId]) -> u64 {
    flags.iter().fold(0, |all, flag| all | flag.value as u64)
}

/// None if the argument meets the rule. Otherwise the text, possibly empty, that follows its value in the message.
fn problem(checked: &CheckedCall<'_>, rule: &description::Rule) -> Option<String> {
    let (words, shape) =
        (checked.call.words, checked.call.command.parameters[rule.parameter.position].shape);
    let (value, driver) = (words[rule.parameter.position], &checked.checker.driver);
    let flags = |flags: u64| match shape.kind {
        Kind::Named(named) => named(flags).to_string(),
        _ => format!("{flags:#x}"),
    };
    let most = |key: ConstantId| driver.most(&checked.objects.first()?.1, key.value as u32);
    match rule.must {
        Demand::Nonzero => (value == 0).then(String::new),
        Demand::PowerOfTwo => (value.count_ones() > 1).then(String::new),
        Demand::AtMost(most) => (value > most.into()).then(String::new),
        Demand::MultipleOf(other) => (value.checked_rem(words[other.position])? != 0).then(|| {
            format!(", and `{}` is {}", checked.name(other.position), words[other.position])
        }),
        Demand::NonzeroOr(other) => (value == 0 && words[other.position] == 0)
            .then(|| format!(", and so is `{}`", checked.name(other.position))),
        Demand::OneOf(all) => {
            let unused = 64 - 8 * shape.size.clamp(1, 8);
            all.iter().all(|one| (one.value as u64) << unused != value << unused).then(String::new)
        }
        Demand::AtMostOneOf(some) => ((value & mask(some)).count_ones() > 1).then(String::new),
        Demand::NoneOf(some) => (value & mask(some) != 0)
            .then(|| format!(", and must not have {}", flags(value & mask(some)))),
        Demand::MadeWithout(some) => {
            let found = MemoryState::of(driver, checked.object(rule.parameter.position)?).flags
                & mask(some);
            (found != 0).then(|| format!(", which was made with {}", names::cl_mem_flags(found)))
        }
        // A device that answers 0 lacks the feature, which another rule says.
        Demand::DeviceLimit(key) => most(key)
            .filter(|most| (1..value).contains(most))
            .map(|most| format!(", and {} is {most}", key.name)),
        Demand::DeviceHas(key) => {
            (most(key)? == 0).then(|| format!(", for which {} is 0", key.name))
        }
    }
}
