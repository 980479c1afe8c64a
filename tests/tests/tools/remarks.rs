//! What a profile says beyond its times: the devices' idle time, the rows of kernels, and what stands out.

use crate::programs::*;
use clbind_testkit::{Need, assert_mentions, need, run};
use serde_json::{Value, json};

fn profile(name: &str) -> Need<Value> {
    let ran = run(&mut case("pocl", "profile --json", &format!("slow {name}"))?).succeeded();
    Ok(serde_json::from_str(&ran.stderr).unwrap())
}

#[test]
fn each_sentence_comes_for_its_program_and_not_for_the_twin() {
    for (kind, part) in [
        ("idle-device", " outside OpenCL"),
        (
            "small-work-group",
            "\"work\" runs in work-groups of 1, and its device prefers a multiple of 8",
        ),
        (
            "tiny-transfers",
            "2000 of 2000 transfers have at most 4096 bytes, most often in clEnqueueWriteBuffer",
        ),
        ("repeated-build", "program#2 was built 3 times"),
    ] {
        let sentence = |side| {
            let all = profile(&format!("{kind} {side}"))?["remarks"].as_array().unwrap().clone();
            Need::Ok(all.into_iter().find(|remark| remark["kind"] == kind))
        };
        assert_mentions(need!(sentence("wrong")).expect(kind)["text"].as_str().unwrap(), &[part]);
        assert_eq!(need!(sentence("right")), None);
    }
}

#[test]
fn kernels_are_told_apart_by_program_and_sizes() {
    let profile = need!(profile("variants right"));
    let rows = profile["device_time"].as_array().unwrap();
    let count = |program: u32, global: Value, local: Value| {
        let is_it = |row: &&Value| {
            row["program"] == program && row["global_size"] == global && row["local_size"] == local
        };
        rows.iter().find(is_it).unwrap()["count"].clone()
    };
    assert_eq!(count(2, json!([8]), json!([4])), 2);
    assert_eq!(count(2, json!([8]), Value::Null), 1);
    assert_eq!(count(1, json!([8]), Value::Null), 1);
    assert_eq!(count(1, Value::Null, Value::Null), 4);
    assert_eq!((rows.len(), profile["builds"].as_array().unwrap().len()), (19, 2));

    // One queue that runs in order is busy for the sum of its commands, but for corrections of the clock.
    let number = |value: &Value| value.as_f64().unwrap();
    let [busy, idle] =
        ["busy_nanoseconds", "idle_nanoseconds"].map(|key| number(&profile["devices"][0][key]));
    let sum: f64 = rows.iter().map(|row| number(&row["total_nanoseconds"])).sum();
    assert!(busy <= sum && busy >= number(&rows[0]["max_nanoseconds"]), "{busy} {sum}");
    assert_eq!(busy + idle, number(&profile["wall_nanoseconds"]));
}

#[test]
fn the_text_begins_with_the_wall_time_and_the_timeline_has_the_sizes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = format!("profile --timeline {}", file.path().display());
    let told =
        run(&mut need!(case("pocl", &arguments, "slow small-work-group wrong"))).succeeded().stderr;
    assert!(told.starts_with("\nWall time: "), "{told}");
    let row = "kernel \"work\" of program#1, global [1024], local [1]\n";
    assert_mentions(
        &told,
        &[": busy ", row, "\nBuilds: ", "  program#1 \"work\"\n", "\nWhat stands out\n"],
    );
    let events: Vec<Value> = serde_json::from_reader(&file).unwrap();
    let slice = events.iter().find(|event| event["cat"] == "kernel").unwrap();
    assert_eq!(slice["args"], json!({"global_size": [1024], "local_size": [1]}));
}
