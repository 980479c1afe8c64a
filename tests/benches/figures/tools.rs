//! What the command `clbind` costs on PoCL, as `cargo xtask install` builds it.

use crate::{
    instructions::per_call_under,
    layers,
    measure::{Row, median, medians, print_growth},
};
use clbind_testkit::{installed, root, run};
use std::{env, path::Path, process::Command};

const ROUNDS: usize = 31;

/// Runs programs in one folder, under the command `clbind` or by themselves.
struct Bench<'a>(&'a Path);

impl Bench<'_> {
    /// `program` under `clbind ARGUMENTS`, or by itself if there are none.
    fn under(&self, arguments: &str, program: &str) -> Command {
        let mut command = Command::new(program);
        if !arguments.is_empty() {
            command = Command::new(installed("command/bin/clbind").unwrap());
            command.args(arguments.split(' ')).args(["--output=log", "--", program]);
        }
        command.env("OCL_ICD_VENDORS", installed("vendors/pocl.icd").unwrap()).current_dir(self.0);
        // With a worker on each core, a launch's time differs by a third with the turns that the threads get.
        command.env("POCL_CPU_MAX_CU_COUNT", "1");
        command
    }

    /// The nanoseconds of a launch and the megabytes, for each batch.
    fn launches(&self, tool: &str, arguments: &str) -> Vec<[f64; 2]> {
        let printed =
            run(self.under(tool, "./launches").args(arguments.split(' '))).succeeded().stdout;
        let numbers =
            Vec::from_iter(printed.split_whitespace().map(|number| number.parse::<f64>().unwrap()));
        numbers.chunks(2).map(|batch| [batch[0], batch[1] / 1e3]).collect()
    }

    /// The median nanoseconds of a launch for two contenders, each a tool and the program's arguments.
    fn compare(&self, rounds: usize, [first, second]: [(&str, &str); 2]) -> [f64; 2] {
        let time = |(tool, arguments): (&str, &str)| median(&self.launches(tool, arguments), 0);
        medians(rounds, [&|| time(first), &|| time(second)], |time| *time)
    }

    fn check(&self) {
        let [plain, checked] = self.compare(ROUNDS, [("", "5 1"), ("check", "5 1")]);
        Row::ratio("Time, an empty launch under `check`", "ns", checked, ("no layer", plain))
            .within(1.6);
        let [with_many, with_more] =
            self.compare(15, [("check", "5 10000"), ("check", "5 100000")]);
        let name = "The same with 100,000 live buffers";
        Row::ratio(name, "ns", with_more, ("with 10,000", with_many)).print();
        let [plain, checked] = self.compare(ROUNDS, [("", "5 1 busy"), ("check", "5 1 busy")]);
        let name = "Time, three arguments and a launch under `check`, with two queues";
        Row::ratio(name, "ns", checked, ("no layer", plain)).within(2.5);
        self.flatness("check");
        self.flatness("check --kernels");
    }

    fn flatness(&self, tool: &str) {
        print_growth(&format!("`{tool}` after a million launches"), &self.launches(tool, "100 1"));
    }
}

pub fn report() {
    let folder = tempfile::tempdir().unwrap();
    let (bench, mut compiler) = (Bench(folder.path()), Command::new("cc"));
    compiler.current_dir(&folder).arg(root().join("tests/benches/figures/launches.c"));
    compiler.args(["-O2", "-g", "-olaunches", "-lOpenCL"]);
    run(compiler.arg("-I").arg(installed("pocl/include").unwrap())).succeeded();

    let program = env::current_exe().unwrap();
    let instructions =
        |tool| per_call_under(bench.under(tool, "valgrind"), &program, &[layers::COMMAND, "query"]);
    let plain = instructions("");
    for (figure, tool, budget) in [
        ("a query under `trace`", "trace", 6500.),
        ("a query that `trace --only` leaves out", "trace --only=clFinish", 400.),
        ("a query that `trace --failures` leaves out", "trace --failures", 400.),
        ("a query under `profile`", "profile", 400.),
    ] {
        let name = format!("Instructions, {figure}");
        Row::difference(&name, "", instructions(tool), ("no layer", plain)).within(budget);
    }
    let [profiled, own] = bench.compare(ROUNDS, [("profile", "5 1"), ("", "5 1 timed")]);
    let name = "Time, an empty launch under `profile`";
    Row::ratio(name, "ns", profiled, ("with its own events", own)).within(1.4);
    bench.flatness("profile");
    bench.check();
}
