//! The steps of a random sequence that take programs through their states.

use crate::pool::Pool;
use clbind::owned::*;
use fastrand::Rng;

const SOURCES: [&str; 5] = [
    "kernel void idle(global uchar *a, global uchar *b) {}",
    "kernel void other(global uchar *a) {}",
    "int helper(void) { return 1; }",
    "broken",
    "",
];
const WORDS: [&str; 16] = [
    "-I",
    "-D",
    "-DA",
    "-DA=2",
    "-DB=\"a b\"",
    "B=1",
    "=",
    "\"",
    "-",
    "-w",
    "-g",
    "-cl-std=",
    "-cl-std=CL1.2",
    "-cl-kernel-arg-info",
    "-create-library",
    "-nonsense",
];
const HEADER_NAMES: [&str; 4] = ["a.h", "a/b.h", "a/", ""];

/// Makes, builds, compiles or links a program. A compiler is slow, so most turns only make one.
pub fn change(context: &Context, programs: &Pool<Program>, rng: &mut Rng) -> Option<()> {
    let words = (0..rng.usize(..6).saturating_sub(2)).map(|_| WORDS[rng.usize(..WORDS.len())]);
    let options = Vec::from_iter(words).join(" ");
    let (options, program, other) = (Some(&*options), programs.any(rng), programs.any(rng));
    let made = match rng.u8(..24) {
        0 => return program?.build(&[], options).ok(),
        1 => return program?.compile(&[], options, &[], &[]).ok(),
        2 => return program?.compile(&[], None, &[&other?], &[rng.choice(HEADER_NAMES)?]).ok(),
        3..6 => Program::link(context, &[], options, &[&program?]),
        6 => Program::link(context, &[], None, &[&program?, &other?]),
        7..10 => Program::create_with_source(context, &[rng.choice(SOURCES)?]),
        _ => return None,
    };
    programs.put(rng, made.ok()?);
    Some(())
}

/// Uses a program in whatever state it is, and returns any kernels that this has made.
pub fn ask(program: &Program, device: &Device, rng: &mut Rng) -> Option<Vec<Kernel>> {
    let asked = match rng.u8(..7) {
        0 => return program.create_kernels_in_program().ok(),
        1 => return program.kernel("idle").ok().map(|kernel| vec![kernel]),
        2 => program.info(info::ProgramBinaries).map(drop),
        3 => program.info(info::ProgramKernelNames).map(drop),
        4 => program.info(info::ProgramSource).map(drop),
        5 => program.build_info(device, info::ProgramBuildLog).map(drop),
        _ => program.build_info(device, info::ProgramBuildOptions).map(drop),
    };
    asked.ok().map(|()| Vec::new())
}
