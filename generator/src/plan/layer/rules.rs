//! Each command's rules, in the terms of `support/layers/rules.rs`.

use super::datum::{
    Datum::{self, Pair, Path, Struct},
    fields,
};
use clbind_registry::{
    Model,
    api::{Demand, Flagged, Rule},
    c::Signature,
};

pub fn of(model: &Model, command: &str, signature: &Signature) -> Option<Datum> {
    let rules =
        Vec::from_iter(model.rules(command).iter().filter_map(|own| rule(model, signature, own)));
    (!rules.is_empty()).then_some(Datum::Slice(rules))
}

/// None if one of its constants does not fit the type that it has there.
fn rule(model: &Model, signature: &Signature, rule: &Rule<'_>) -> Option<Datum> {
    let position = |name: &str| signature.params.iter().position(|own| own.name == name);
    let word = |name: &String| Some(i128::from(model.integer(name)? as u64));
    let flags = |names: &[String]| names.iter().try_fold(0, |all, name| Some(all | word(name)?));
    let key = |name: &String| word(name).filter(|key| u32::try_from(*key).is_ok());
    let must = match rule.must {
        Demand::Nonzero => Path("Demand::Nonzero"),
        Demand::PowerOfTwo => Path("Demand::PowerOfTwo"),
        Demand::AtMost(most) => Datum::of("Demand::AtMost", i128::from(*most)),
        Demand::MultipleOf(other) => Datum::of("Demand::MultipleOf", position(other)?),
        Demand::NonzeroOr(other) => Datum::of("Demand::NonzeroOr", position(other)?),
        Demand::OneOf(names) => {
            Datum::of("Demand::OneOf", Datum::slice(names.iter().filter_map(word)))
        }
        Demand::AtMostOneOf(names) => Datum::of("Demand::AtMostOneOf", flags(names)?),
        Demand::NoneOf(names) => Datum::of("Demand::NoneOf", flags(names)?),
        Demand::MadeWithout(names) => Datum::of("Demand::MadeWithout", flags(names)?),
        Demand::DeviceLimit(name) => Datum::of("Demand::DeviceLimit", key(name)?),
        Demand::DeviceHas(name) => Datum::of("Demand::DeviceHas", key(name)?),
        _ => return None,
    };
    let flagged = |flagged: Option<&Flagged>| match flagged {
        Some(own) => {
            Some(Some(Pair([position(&own.parameter)?.into(), flags(&own.has)?.into()].into())))
        }
        None => Some(None),
    };
    let (when, unless) = (flagged(rule.when)?, flagged(rule.unless)?);
    let status = model.integer(rule.status).filter(|status| i32::try_from(*status).is_ok())?;
    let &Rule { name, text, parameter, .. } = rule;
    Some(Struct("Rule", fields![name, text, status, parameter, must, when, unless]))
}
