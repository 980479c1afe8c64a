//! Reads what `clbind profile --timeline` writes, and checks it against the rules of the Trace Event Format.

use serde_json::Value;
use std::{collections::BTreeMap, fs, path::Path};

/// A call on the host or a command's run on a device. Times are in nanoseconds.
#[derive(Clone, Debug)]
pub struct Slice {
    pub category: String,
    pub name: String,
    pub track: String,
    pub start: u64,
    pub end: u64,
    pub bytes: Option<u64>,
}

/// Each run on a device, with the call from which its arrow comes.
pub fn runs(path: &Path) -> Vec<(Slice, Slice)> {
    let events: Vec<Value> = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let of_phase = |phase: &'static str| events.iter().filter(move |event| event["ph"] == phase);
    let thread = |event: &Value| ["pid", "tid"].map(|key| event[key].as_u64().unwrap());
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let time = |value: &Value| (value.as_f64().unwrap() * 1e3).round() as u64;
    let names = BTreeMap::from_iter(
        of_phase("M").map(|event| (thread(event), text(&event["args"]["name"]))),
    );
    let mut tracks = BTreeMap::<_, Vec<Slice>>::new();
    for event in of_phase("X") {
        let (start, track) = (time(&event["ts"]), names[&thread(event)].clone());
        let category = text(&event["cat"]);
        let name = text(&event["name"]);
        let bytes = event["args"]["bytes"].as_u64();
        let slice = Slice { category, name, track, start, end: start + time(&event["dur"]), bytes };
        tracks.entry(thread(event)).or_default().push(slice);
    }
    for slices in tracks.values_mut() {
        slices.sort_by_key(|slice| (slice.start, slice.end));
        for pair in slices.windows(2) {
            let is_nested = pair[1].end <= pair[0].end && pair[0].category == "host";
            assert!(pair[0].end <= pair[1].start || is_nested, "{pair:?} overlap");
        }
    }
    let around = |event: &Value| {
        let (slices, moment) = (&tracks[&thread(event)], time(&event["ts"]));
        let slice = &slices[slices.partition_point(|slice| slice.start <= moment) - 1];
        assert!(moment <= slice.end && event["bp"] == "e", "{event} is in no slice");
        slice.clone()
    };
    let starts =
        BTreeMap::from_iter(of_phase("s").map(|event| (text(&event["id"]), around(event))));
    let runs = Vec::from_iter(
        of_phase("f").map(|event| (around(event), starts[&text(&event["id"])].clone())),
    );
    let on_device = of_phase("X").filter(|event| event["cat"] != "host").count();
    assert_eq!([runs.len(), starts.len()], [on_device; 2]);
    for (run, call) in &runs {
        assert!(call.start <= run.start && call.name.starts_with("clEnqueue"));
    }
    runs
}
