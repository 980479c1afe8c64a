//! The overlay's rules.

use super::values;
use crate::{checked_call::CheckedCall, objects::memory::Memory};
use clbind::{
    layer::description::{self, Demand, Kind},
    names,
};
use clbind_report::rules::Rule;

pub fn check(checked: &CheckedCall<'_>) {
    let holds = |rule: &&description::Rule| {
        rule.when.is_none_or(|(position, flags)| checked.call.words[position] & flags != 0)
            && rule
                .unless
                .is_none_or(|(position, flags)| values::flags(checked, position) & flags == 0)
    };
    for rule in checked.call.command.rules.iter().filter(holds) {
        if let Some(problem) = problem(checked, rule) {
            let (name, value) = (checked.name(rule.parameter), checked.shown(rule.parameter));
            let message = format!("`{name}` is {value}{problem}. {}", rule.text);
            checked.fail(
                Rule { name: rule.name, is_error: true, text: rule.text },
                rule.status,
                message,
            );
        }
    }
}

/// What there is to say beside the argument's value, if it breaks the rule.
fn problem(checked: &CheckedCall<'_>, rule: &description::Rule) -> Option<String> {
    let (words, shape) =
        (checked.call.words, checked.call.command.parameters[rule.parameter].shape);
    let (value, driver) = (words[rule.parameter], &checked.check.driver);
    let flags = |flags: u64| {
        if let Kind::Named(named) = shape.kind {
            named(flags).to_string()
        } else {
            format!("{flags:#x}")
        }
    };
    let most = |key| driver.most(&checked.objects.first()?.1, key);
    match rule.must {
        Demand::Nonzero => (value == 0).then(String::new),
        Demand::PowerOfTwo => (value.count_ones() > 1).then(String::new),
        Demand::AtMost(most) => (value > most).then(String::new),
        Demand::MultipleOf(other) => (value.checked_rem(words[other])? != 0)
            .then(|| format!(", and `{}` is {}", checked.name(other), words[other])),
        Demand::NonzeroOr(other) => (value == 0 && words[other] == 0)
            .then(|| format!(", and so is `{}`", checked.name(other))),
        Demand::OneOf(all) => {
            let unused = 64 - 8 * shape.size.clamp(1, 8);
            all.iter().all(|one| one << unused != value << unused).then(String::new)
        }
        Demand::AtMostOneOf(some) => ((value & some).count_ones() > 1).then(String::new),
        Demand::NoneOf(some) => {
            (value & some != 0).then(|| format!(", and must not have {}", flags(value & some)))
        }
        Demand::MadeWithout(some) => {
            let found = Memory::of(driver, checked.object(rule.parameter)?).flags & some;
            (found != 0).then(|| format!(", which was made with {}", names::cl_mem_flags(found)))
        }
        // A device that answers 0 lacks the feature, which another rule says.
        Demand::DeviceLimit(key) => most(key)
            .filter(|most| (1..value).contains(most))
            .map(|most| format!(", and {} is {most}", names::cl_device_info(key))),
        Demand::DeviceHas(key) => {
            (most(key)? == 0).then(|| format!(", for which {} is 0", names::cl_device_info(key)))
        }
        _ => None,
    }
}
