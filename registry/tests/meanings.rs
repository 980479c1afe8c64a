//! The overlay says what each name means, or why it cannot.

mod common;

use clbind_registry::{Definition, Model, api::Mistake};
use clbind_testkit::{Need, assert_mentions, need};

/// Each name, member and parameter that has neither a summary nor a reason, and each command without its statuses.
fn gaps(model: &Model) -> Vec<String> {
    let is_excused = |key: &str| model.why_unpublished(key).is_some();
    let is_missing = |name: &str| model.summary(name).is_none() && !is_excused(name);
    let extensions = model.registry().extensions().map(|own| own.name.clone());
    let mut gaps = Vec::from_iter(extensions.filter(|name| is_missing(name)));
    for item in model.registry().items.values().filter(|item| !is_excused(&item.name)) {
        let name = item.name.as_str();
        let parts: Vec<&String> = match &item.definition {
            Definition::Alias(_) | Definition::Opaque | Definition::Vector { .. } => continue,
            _ if model.registry().defects.contains_key(name) => continue,
            Definition::Command(signature) => {
                let reports = signature.result.name() == Some("cl_int")
                    || signature.params.iter().any(|own| own.name == "errcode_ret");
                if reports
                    && model.statuses(name).is_empty()
                    && model.why_no_statuses(name).is_none()
                {
                    gaps.push(format!("the statuses of {name}"));
                }
                let missing = signature
                    .params
                    .iter()
                    .filter(|own| model.parameter_summary(name, own).is_none());
                missing.map(|own| &own.name).collect()
            }
            Definition::Struct(_) | Definition::Union(_) => {
                let fields = item.definition.fields().map(|own| &own.name);
                fields.filter(|field| model.member_summary(name, field).is_none()).collect()
            }
            Definition::Constant(_) | Definition::Handle | Definition::Macro { .. } => Vec::new(),
        };
        gaps.extend(is_missing(name).then(|| name.to_owned()));
        let keys = parts.iter().map(|part| format!("{name}.{part}"));
        gaps.extend(keys.filter(|key| !is_excused(key)));
    }
    gaps
}

const FAN: &str = "<commands><command><proto><type>cl_int</type> <name>clSpinACME</name></proto>
    <param><type>cl_command_queue</type> <name>command_queue</name></param>
    <param><type>int</type> <name>turns</name></param></command></commands>";

#[test]
fn each_name_has_a_summary_or_a_reason() {
    assert_eq!(gaps(&need!(common::model("", ""))), [""; 0]);
    assert_eq!(
        gaps(&need!(common::model(FAN, ""))),
        [
            "the statuses of clSpinACME",
            "clSpinACME",
            "clSpinACME.command_queue",
            "clSpinACME.turns"
        ]
    );
}

#[test]
fn a_command_takes_what_it_does_not_state_from_the_one_that_it_is_like() {
    let toml = "[summaries]\nclSpinACME = 'Spins.'\n'clSpinACME.turns' = { like = 'clEnqueueFillBuffer.size' }
        [errors.clSpinACME]\nlike = 'clFlush'\nwithout = ['CL_OUT_OF_RESOURCES']\nCL_OUT_OF_HOST_MEMORY = ['it is full']";
    let model = need!(common::model(FAN, toml));
    assert_eq!(gaps(&model), [""; 0]);
    let statuses = model.statuses("clSpinACME");
    assert_eq!(Vec::from_iter(statuses.iter().map(|status| status.value)), [-6, -36]);
    assert_eq!(statuses[0].causes, ["it is full"]);
}

#[test]
fn a_mistake_in_a_meaning_is_named() {
    for (toml, message) in [
        ("[summaries]\nclSpinACNE = 'Spins.'", "did you mean `clSpinACME`"),
        ("[summaries]\n'clSpinACME.turn' = 'How often.'", "did you mean `clSpinACME.turns`"),
        ("[summaries]\nclSpinACME = { like = 'clSpinACME' }", "leads to no summary"),
        ("[errors.clSpinACME]\nlike = 'clSpinACME'", "leads to no list of errors"),
        ("[errors.clSpinACME]\nusual = ['CL_INVALID_BINARY']", "has no usual causes"),
        ("[errors.clSpinACME]\nCL_TRUE = ['it is so']", "no status `CL_TRUE`"),
    ] {
        let model = need!(common::model(FAN, toml));
        let mistake = model.added_unmatched().next().unwrap();
        assert_mentions(&mistake.to_string(), &["acme.toml:", message]);
    }
}

#[test]
fn a_mistake_without_a_status_of_its_own_has_that_of_an_invalid_argument() {
    let statuses = |toml: &str| -> Need<_> {
        let model = common::model(FAN, toml)?;
        let turns = &model.signature("clSpinACME").unwrap().params[1];
        let status = |mistake| model.status_for("clSpinACME", turns, mistake).map(str::to_owned);
        Ok([Mistake::Invalid, Mistake::Empty, Mistake::HostMemory].map(status))
    };
    assert_eq!(need!(statuses("")), [None, None, None]);

    let (event, kernel) = ("CL_INVALID_EVENT", "CL_INVALID_KERNEL");
    for (toml, expected) in [
        ("statuses.invalid.int = 'CL_INVALID_EVENT'", [event; 3]),
        // A parameter's name counts before its type, and its command before both.
        (
            "statuses.invalid = { int = 'CL_INVALID_EVENT', turns = 'CL_INVALID_KERNEL' }",
            [kernel; 3],
        ),
        (
            "statuses.invalid = { 'clSpinACME.turns' = 'CL_INVALID_EVENT', turns = 'CL_INVALID_KERNEL' }",
            [event; 3],
        ),
        // The table of the mistake itself counts first, however general its key is.
        (
            "statuses.invalid.'clSpinACME.turns' = 'CL_INVALID_EVENT'\nstatuses.empty.int = 'CL_INVALID_KERNEL'",
            [event, kernel, event],
        ),
    ] {
        assert_eq!(need!(statuses(toml)).map(Option::unwrap), expected, "{toml}");
    }
}
