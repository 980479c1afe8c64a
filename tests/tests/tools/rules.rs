//! Each rule of `clbind check`, on the cases of mistakes.c.

use crate::programs::*;
use clbind_testkit::{Ran, built, installed, need, pretender, root, run};
use clbind_tests::json_lines;
use serde_json::Value;
use std::{collections::BTreeSet, fs, path::Path, process::Command, thread};

/// The cases in which a rule cannot be certain.
const ONLY_WARNINGS: [&str; 7] = [
    "endless_wait__with_another_thread",
    "mapped_memory__kernel",
    "missing_extension",
    "missing_extension__semaphore",
    "race__empty_launch",
    "race__kernel_that_may_write",
    "shared_kernel__replaced",
];

/// Where a driver refuses a call with another status than the specification's: the driver, the case and why.
const OTHER_STATUSES: [(&str, &str, &str); 7] = [
    ("intel", "bad_partition__equally", "it takes no compute units for a failure to partition"),
    ("pocl", "image_size", "it gives CL_INVALID_OPERATION for any image that no device takes"),
    ("pocl", "image_format", "the same"),
    (
        "pocl",
        "queue_properties__on_device",
        "it has no queues on the device, which is a second reason to refuse",
    ),
    ("pocl", "out_of_range__image_of_a_buffer", "it blames the buffer, with CL_INVALID_MEM_OBJECT"),
    ("intel", "map_cannot_read", "it blames the flags, with CL_INVALID_VALUE"),
    ("intel", "map_cannot_write", "the same"),
];

/// The rules that most cases break, since they keep to what they are about.
const CARELESS: [&str; 2] = ["leak", "never-written"];

/// The rules that only `--kernels` has.
const OF_KERNELS: [&str; 3] = ["failed-command", "overrun", "read-only-written"];

/// In the place of a rule, for a case that is no mistake.
const LEGAL: &str = "legal";

/// One mistake of mistakes.c, whose name starts with the rule that must report it.
struct Case {
    name: String,
    /// Its name and its value.
    status: Option<(String, i32)>,
}

impl Case {
    fn rule(&self) -> String {
        self.name.split("__").next().unwrap().replace('_', "-")
    }

    fn run(
        &self,
        driver: &str,
        side: &str,
        with_kernels: bool,
        pretender: &Path,
    ) -> (Ran, Vec<Value>) {
        let log = tempfile::NamedTempFile::new().unwrap();
        let allowed = CARELESS.into_iter().filter(|rule| *rule != self.rule());
        let allowed = Vec::from_iter(allowed).join(",");
        let kernels = if with_kernels { "--kernels" } else { "" };
        let path = log.path().display();
        let arguments = format!("check --json --semaphores {kernels} --allow {allowed} -o {path}");
        let mut command =
            case(driver, &arguments, &format!("mistakes {} {side}", self.name)).unwrap();
        if self.name == "foreign_platform" {
            command.env("OCL_ICD_VENDORS", installed("vendors").unwrap());
        }
        let ran = run(command.env("OPENCL_LAYERS", pretender));
        (ran, json_lines(&fs::read_to_string(log).unwrap()))
    }

    /// What is amiss with the twin.
    fn judge_twin(ran: &Ran, findings: &[Value]) -> Option<String> {
        (ran.code != Some(0) || !findings.is_empty())
            .then(|| format!("the twin gives {:?} {findings:?} {}", ran.code, ran.stderr))
    }

    /// What is amiss with the mistake's findings.
    fn judge_mistake(
        &self,
        driver: &str,
        ran: &Ran,
        findings: &[Value],
        is_error: bool,
    ) -> Option<String> {
        let Some(first) = findings.first().filter(|first| first["rule"] == self.rule()) else {
            return Some(format!("the findings are {findings:?}; {}", ran.stderr));
        };
        let severity =
            if is_error && !ONLY_WARNINGS.contains(&&*self.name) { "error" } else { "warning" };
        let status = self.status.as_ref().map(|(name, _)| &**name);
        if first["severity"] != severity || first["status"].as_str() != status {
            return Some(format!("the finding is {first}"));
        }
        let mut others = findings.iter().filter(|other| other["rule"] != first["rule"]);
        if others.any(|other| other["severity"] == "error") {
            return Some(format!("there are other errors: {findings:?}"));
        }
        // A driver may accept the call, or crash in it.
        let refusal = ran.stdout.trim().parse().ok().filter(|status: &i32| *status != 0);
        let unlisted =
            |status| clbind_tests::statuses::unlisted(driver, first["command"].as_str()?, status);
        if let Some(pair) = refusal.and_then(unlisted) {
            return Some(format!("the driver gives a status that is not listed: {pair}"));
        }
        let differs = refusal
            .zip(self.status.as_ref())
            .is_some_and(|(given, (_, specified))| given != *specified);
        let is_excused =
            OTHER_STATUSES.iter().any(|(own, name, _)| (*own, *name) == (driver, &*self.name));
        (differs != is_excused)
            .then(|| format!("the driver gives {refusal:?}, for {:?}", self.status))
    }
}

fn cases() -> Vec<Case> {
    let listed = run(&mut case("pocl", "", "mistakes list").unwrap()).succeeded().stdout;
    let parse = |line: &str| {
        let [name, status, value] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let status = (value != "0").then(|| (status.to_owned(), value.parse().unwrap()));
        Case { name: name.to_owned(), status }
    };
    listed.lines().map(parse).collect()
}

fn table() -> String {
    run(Command::new(built("clbind")).arg("rules")).succeeded().stdout
}

/// The problems on `driver`, and the cases that need what it lacks.
fn judge(driver: &str, pretender: &Path) -> (Vec<String>, BTreeSet<String>) {
    let (table, mut problems, mut skipped) = (table(), Vec::new(), BTreeSet::new());
    for case in cases() {
        // `--kernels` does all that a run without it does, so a twin that is silent with it is silent without. Only the
        // case of many callbacks needs events that nothing holds.
        let with_kernels = case.name != "legal__many_callbacks";
        let (ran, findings) = case.run(driver, "right", with_kernels, pretender);
        if ran.stdout.starts_with("lacks ") {
            skipped.insert(case.name);
            continue;
        }
        if case.rule() == LEGAL {
            let is_wrong =
                ran.code != Some(0) || (case.name.ends_with("callbacks") && !findings.is_empty());
            if is_wrong {
                problems.push(format!("{} on {driver}: {:?} {findings:?}", case.name, ran.code));
            }
            continue;
        }
        let twin = Case::judge_twin(&ran, &findings);
        let (ran, findings) =
            case.run(driver, "wrong", OF_KERNELS.contains(&&*case.rule()), pretender);
        let is_error = table.contains(&format!("`{}` | error", case.rule()));
        let mistake = case.judge_mistake(driver, &ran, &findings, is_error);
        for problem in twin.into_iter().chain(mistake) {
            problems.push(format!("{} on {driver}: {problem}", case.name));
        }
    }
    (problems, skipped)
}

#[test]
fn each_mistake_is_found_and_its_twin_is_silent() {
    let pretender = &need!(pretender());
    let [pocl, intel] = thread::scope(|scope| {
        let threads = DRIVERS.map(|driver| scope.spawn(move || judge(driver, pretender)));
        threads.map(|own| own.join().unwrap())
    });
    let problems = [pocl.0, intel.0].concat();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    println!("only on Intel: {:?}\nonly on PoCL: {:?}", pocl.1, intel.1);
    assert!(pocl.1.is_disjoint(&intel.1), "a case has run on neither driver");
}

#[test]
fn each_rule_has_a_case() {
    need!(program("mistakes"));
    let table = table();
    let rules = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let rules = BTreeSet::from_iter(rules.chain([LEGAL]).map(str::to_owned));
    assert_eq!(rules, cases().iter().map(Case::rule).collect());
}

#[test]
fn the_manuals_table_is_the_commands() {
    let page = fs::read_to_string(root().join("docs/rules.md")).unwrap();
    assert!(
        page == table(),
        "renew it with `cargo run -p clbind-command -- rules > docs/rules.md`"
    );
}
