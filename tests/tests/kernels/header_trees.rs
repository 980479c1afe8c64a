//! Random trees of headers. A module's kernel must give the value that a driver gets from the files.

use crate::project::Project;
use clbind_testkit::need;
use clbind_tests::drivers::devices;
use fastrand::Rng;
use std::env;

const TREES: u64 = 8;
const FOLDERS: [&str; 3] = ["one", "one/deep", "found"];
const HEADERS: usize = 9;
const FLAGS: [&str; 3] = ["RED", "GREEN", "BLUE"];

/// Three headers have each name, so that it matters where one is looked for.
fn path(header: usize) -> String {
    format!("{}/h{}.h", FOLDERS[header % 3], header / 3)
}

/// Writes a random set of headers that include each other, with include guards of several styles.
struct Tree {
    random: Rng,
    /// For each header, what stands before and after its statements.
    guards: Vec<[String; 2]>,
}

impl Tree {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let guard = |header| match random.u8(..7) {
            0 | 1 => [format!("#ifndef H{header}\n#define H{header}\n"), "#endif\n".into()],
            2 => [format!("#if !defined(H{header})\n#define H{header} 1\n"), "#endif".into()],
            3 => ["#pragma once\n".into(), String::new()],
            4 => [format!("x++;\n#ifndef H{header}\n#define H{header}\n"), "#endif\n".into()],
            _ => Default::default(),
        };
        Self { guards: (0..HEADERS).map(guard).collect(), random }
    }

    /// A later header or one with a guard, as a file of `from` names it. So the includes end.
    fn name(&mut self, from: Option<usize>) -> Option<String> {
        let fits = |header: &usize| Some(*header) > from || !self.guards[*header][0].is_empty();
        let header = self.random.choice(Vec::from_iter((0..HEADERS).filter(fits)))?;
        let up = "../".repeat(from.map_or(0, |from| path(from).matches('/').count()));
        Some(match from {
            _ if header % 3 == 2 && self.random.bool() => format!("<h{}.h>", header / 3),
            Some(from) if from % 3 == header % 3 => format!("\"h{}.h\"", header / 3),
            _ => format!("\"{up}{}\"", path(header)),
        })
    }

    fn condition(&mut self) -> String {
        let (flag, number) = (self.random.choice(FLAGS).unwrap(), self.random.usize(..5));
        match self.random.u8(..6) {
            0 | 1 => format!("defined({flag})"),
            2 => format!("VALUE > {number}"),
            3 => format!("__has_include(\"deep/h{number}.h\")"),
            4 => format!("!HAS(<h{number}.h>) || defined {flag}"),
            _ => "__has_include(NEXT)".to_owned(),
        }
    }

    fn statements(&mut self, from: Option<usize>, depth: usize) -> String {
        (0..self.random.usize(1..5)).map(|_| self.statement(from, depth)).collect()
    }

    fn statement(&mut self, from: Option<usize>, depth: usize) -> String {
        let number = self.random.u8(..9);
        match (self.random.u8(..9), self.name(from), from) {
            (0 | 1, Some(name), _) => format!("  #  include {name} // a comment\n"),
            (2, Some(name), _) => format!("#undef NEXT\n#define NEXT {name}\n#include NEXT\n"),
            (3, ..) => format!("#undef VALUE\n#define VALUE \\\n  {number}\n"),
            (4 | 5, ..) if depth < 2 => {
                let [first, second] = [(); 2].map(|()| self.condition());
                let [one, two, three] = [(); 3].map(|()| self.statements(from, depth + 1));
                format!("#if {first}\n{one}#elif {second}\n{two}#else\n{three}#endif\n")
            }
            (6, _, Some(own)) => {
                format!(
                    "#ifndef AGAIN{own}\n#define AGAIN{own}\n#include \"h{}.h\"\n#endif\n",
                    own / 3
                )
            }
            _ => format!("x = x * 31 + VALUE + __LINE__ * {number};\n"),
        }
    }

    fn write(&mut self, project: &Project, folder: &str) {
        for header in 0..HEADERS {
            let statements = self.statements(Some(header), 1);
            let [before, after] = &self.guards[header];
            let file = format!("{folder}/{}", path(header));
            project.write(&file, &format!("{before}{statements}{after}"));
        }
        let statements = String::from_iter((0..4).map(|_| self.statements(None, 0)));
        let head = "#define VALUE 1\n#define NEXT \"h0.h\"\n#define HAS(name) __has_include(name)";
        let kernel = format!(
            "{head}\nkernel void run(global uint *out) {{\nuint x = 1;\n{statements}*out = x;\n}}"
        );
        project.write(&format!("{folder}/main.cl"), &kernel);
    }
}

const COMPARE: &str = r##"
fn compare(queue: &Queue, folder: &str, macros: &str, typed: impl Fn(&Buffer<u32>) -> Result<Launch<'static>>) -> Result<()> {
    let (context, source) = (queue.context(), format!("#include \"{folder}/main.cl\""));
    let [of_files, of_module] = [Buffer::zeroed(&context, 1)?, Buffer::zeroed(&context, 1)?];
    let launch = match typed(&of_module) {
        Err(error) if ["was not reached", "the file that a macro names", "file not found"].iter().any(|it| error.to_string().contains(it)) => {
            return Ok(println!("refused {macros}"));
        }
        launch => launch?,
    };
    let mut kernel = Program::from_source(&context, &source, &format!("-I{folder}/found -I{folder} {macros}"))?.kernel("run")?;
    unsafe { (launch.launch(queue, [1])?, kernel.set_arg(0, &of_files)?.launch(queue, [1])?) };
    assert_eq!(queue.read_to_vec(&of_module)?, queue.read_to_vec(&of_files)?, "{folder} {macros}");
    Ok(println!("equal {macros}"))
}"##;

/// With other macros than its defaults, a module may also refuse to build.
#[test]
fn a_module_gives_the_values_of_its_files() {
    let (project, _) = (need!(Project::new("kernel_trees")), need!(devices()));
    let first = env::var("CLBIND_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (mut modules, mut calls) = (String::new(), String::new());
    for seed in first..first + TREES {
        let name = format!("tree{seed}");
        Tree::new(seed).write(&project, &name);
        let [source, found, out] =
            [format!("{name}/main.cl"), format!("-I{name}/found"), format!("src/{name}.rs")];
        project.kernels(&[&source, &found, "-DRED", "--out", &out]).succeeded();
        modules += &format!("mod {name};\n");
        for (macros, options) in [("-DRED", ""), ("-DGREEN", "-URED -DGREEN")] {
            calls += &format!(
                "compare(queue, {:?}, {macros:?}, |out| {name}::Program::build_with_options(context, {options:?})?.run(out))?;\n",
                project.path(&name)
            );
        }
    }
    let main = format!(
        "{modules} use clbind::owned::*; {COMPARE} fn main() -> Result<()> {{
            let device = Device::preferred()?;
            let context = &Context::new(&[&device])?;
            let queue = &Queue::new(context, &device)?;
            {calls} Ok(()) }}"
    );
    let printed = project.cargo("run", &main).succeeded().stdout;
    println!("{printed}");
    assert_eq!(printed.matches("equal -DRED").count() as u64, TREES);
    assert!(printed.contains("equal -DGREEN"));
}
