//! The groups of constants.

mod common;

use clbind_registry::{Model, Registry, Source};
use clbind_testkit::{assert_mentions, installed, need};
use common::model;
use std::collections::{BTreeMap, BTreeSet};

fn groups(model: &Model) -> BTreeMap<&str, (bool, Vec<&str>)> {
    model.groups().into_iter().map(|group| (group.name, (group.is_bits, group.members))).collect()
}

/// The constants that are in a group and marked as in none too, or are neither.
fn unplaced(model: &Model) -> Vec<&String> {
    let grouped: BTreeSet<&str> =
        model.groups().into_iter().flat_map(|group| group.members).collect();
    let ungrouped: BTreeSet<&str> = model.ungrouped().collect();
    let constants = model.registry().items.keys().filter(|name| model.constant(name).is_some());
    constants
        .filter(|name| grouped.contains(name.as_str()) == ungrouped.contains(name.as_str()))
        .collect()
}

#[test]
fn every_constant_is_in_a_group_or_marked_as_in_none() {
    assert_eq!(unplaced(&need!(model("", ""))), [""; 0]);
    let new = "<enums><enum name='CL_NEW_ACME' value='1'/></enums>";
    assert_eq!(unplaced(&need!(model(new, ""))), ["CL_NEW_ACME"]);
    assert_eq!(unplaced(&need!(model(new, "ungrouped = ['CL_NEW_*']"))), [""; 0]);
}

/// `cl.h` is written by hand, with a comment over the constants of each type.
#[test]
fn the_core_header_agrees() {
    let model = need!(model("", ""));
    let header = std::fs::read_to_string(need!(installed("pocl/include/CL/cl.h"))).unwrap();
    let (groups, ungrouped) = (groups(&model), model.ungrouped().collect::<Vec<_>>());
    let mut blocks = 0;
    for block in header.split("\n\n/* ").skip(1) {
        let (heading, body) = block.split_once("*/").unwrap();
        let names = body
            .lines()
            .filter_map(|line| line.strip_prefix("#define ")?.split_whitespace().next());
        let names: BTreeSet<&str> = names
            .filter(|name| model.constant(name).is_some() && !ungrouped.contains(name))
            .collect();
        let Some(ty) =
            heading.split(' ').next().filter(|word| word.starts_with("cl_") && !names.is_empty())
        else {
            continue;
        };
        let (is_bits, members) = &groups[ty];
        let is_in_header = |name: &&str| header.contains(&format!("#define {name} "));
        let members: BTreeSet<&str> = members.iter().copied().filter(is_in_header).collect();
        // The header has each constant once, and the specification says that this one is shared.
        let shared = BTreeSet::from_iter((ty == "cl_device_local_mem_type").then_some("CL_NONE"));
        assert_eq!(members, &names | &shared, "{ty}");
        let typedef = header
            .lines()
            .find(|line| line.starts_with("typedef") && line.contains(&format!(" {ty};")));
        assert_eq!(*is_bits, typedef.is_some_and(|line| line.contains("cl_bitfield")), "{ty}");
        blocks += 1;
    }
    assert!(blocks >= 45, "{blocks}");
}

#[test]
fn a_constant_is_in_each_group_that_the_specification_gives_it() {
    let model = need!(model("", ""));
    let groups = groups(&model);
    for (constant, expected) in [
        (
            "CL_QUEUE_PROPERTIES",
            &[
                "cl_command_queue_info",
                "cl_queue_properties",
                "cl_queue_properties_APPLE",
                "cl_queue_properties_khr",
            ][..],
        ),
        (
            "CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR",
            &["cl_external_semaphore_handle_type_khr", "cl_semaphore_properties_khr"],
        ),
        ("CL_MEM_READ_ONLY", &["cl_mem_flags", "cl_svm_mem_flags", "cl_svm_mem_flags_arm"]),
        ("CL_SAMPLER_FILTER_MODE", &["cl_sampler_info", "cl_sampler_properties"]),
        ("CL_COMMAND_SEMAPHORE_WAIT_KHR", &["cl_command_type"]),
        ("CL_NV12_INTEL", &["cl_channel_order"]),
        ("CL_COMPLETE", &["cl_int.execution_status"]),
        ("CL_INVALID_SEMAPHORE_KHR", &["cl_int.execution_status", "cl_int.status"]),
        ("CL_UUID_SIZE_KHR", &[]),
    ] {
        let found = groups.iter().filter(|(_, (_, members))| members.contains(&constant));
        assert_eq!(found.map(|(name, _)| *name).collect::<Vec<_>>(), expected, "{constant}");
    }
    assert!(!groups["cl_queue_priority_khr"].0);
    assert!(!groups["cl_motion_estimation_desc_intel.mb_block_type"].0);
}

#[test]
fn group_attributes_are_read_wherever_they_stand() {
    let xml = "<types><type category='define'>typedef <type>cl_uint</type> <name>cl_mood_acme</name>;</type></types>
        <enums group='Gears'><enum name='CL_LOW_ACME' value='1' group='cl_mood_acme, Levels'/><enum name='CL_HIGH_ACME' value='2'/></enums>
        <extensions><extension name='cl_acme_x'>
            <require group='cl_mood_acme' etype='bitfield'><enum name='CL_HIGH_ACME'/></require>
            <require><enum name='CL_RGBA' group='Levels'/></require>
        </extension></extensions>";
    let model = need!(model(xml, ""));
    let groups = groups(&model);
    assert_eq!(groups["cl_mood_acme"], (true, vec!["CL_LOW_ACME", "CL_HIGH_ACME"]));
    assert_eq!(groups["Gears"], (false, vec!["CL_LOW_ACME", "CL_HIGH_ACME"]));
    assert_eq!(groups["Levels"], (false, vec!["CL_RGBA", "CL_LOW_ACME"]));

    let crowded = format!("<registry>\n<enums group='{}'/></registry>", "a,".repeat(17));
    let error = Registry::parse(&[Source::new("cl.xml", crowded)]).unwrap_err();
    assert_mentions(&error.to_string(), &["cl.xml:2", "limit of 16"]);
}

#[test]
fn a_users_overlay_adds_to_a_group_and_its_mistakes_are_named() {
    let toml = "[groups.cl_filter_mode]\nmembers = ['CL_NONE']\nincludes = ['cl_bool']\nwithout = ['CL_FILTER_L*', 'CL_TRUE']\nbits = true
        [groups.cl_filtre_mode]\n[groups.cl_bool]\nmembers = ['CL_MAYBE']";
    let model = need!(model("", toml));
    let (is_bits, members) = &groups(&model)["cl_filter_mode"];
    assert!(is_bits);
    assert_eq!(
        BTreeSet::from_iter(members.iter().copied()),
        ["CL_FILTER_NEAREST", "CL_NONE", "CL_FALSE", "CL_BLOCKING", "CL_NON_BLOCKING"].into()
    );
    let mistakes: Vec<String> = model.added_unmatched().map(ToString::to_string).collect();
    assert_eq!(
        mistakes,
        [
            "acme.toml:7: the registry has no constant `CL_MAYBE`",
            "acme.toml:6: the registry has no number type or group `cl_filtre_mode`; did you mean `cl_filter_mode`?"
        ]
    );
}
