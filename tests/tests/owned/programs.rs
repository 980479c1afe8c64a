//! Programs in each state, from several threads, and with the options on which drivers crash.

#![forbid(unsafe_code)]

use crate::rig::{Rig, also_on_rusticl, assert_refused};
use clbind::owned::*;
use clbind_testkit::need;
use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

const SOURCE: &str = "kernel void k(global uint *p) { p[get_global_id(0)]++; }";

fn unbuilt(rig: &Rig, source: &str) -> Program {
    Program::create_with_source(&rig.context, &[source]).unwrap()
}

fn compiled(rig: &Rig) -> Program {
    let program = unbuilt(rig, SOURCE);
    program.compile(&[], None, &[], &[]).unwrap();
    program
}

#[test]
fn options_on_which_a_driver_crashes_are_refused() {
    need!(also_on_rusticl(|rig| {
        let object = compiled(&rig);
        for options in
            ["-I", "-I ", "-DA -D\n", &"-g ".repeat(5), &"-cl-denorms-are-zero ".repeat(300)]
        {
            assert_refused(Program::from_source(&rig.context, SOURCE, options), Reason::BadOptions);
            assert_refused(object.compile(&[], Some(options), &[], &[]), Reason::BadOptions);
            let linked = Program::link(&rig.context, &[], Some(options), &[&object]);
            assert_refused(linked, Reason::BadOptions);
        }
        for options in ["stray", "'", "\"", "-", "-D =", "-D -I a", "-I ."] {
            // Some drivers pass over a word that they do not know.
            let built = Program::from_source(&rig.context, SOURCE, options);
            if rig.is_on("rusticl") {
                assert_refused(built, Reason::BadOptions);
            }
        }
        Program::from_source(&rig.context, SOURCE, "-D AB -D B=2 -DC -I ./ -I. -w -w").unwrap();
    }));
}

#[test]
fn a_header_has_a_source_and_the_name_of_a_file() {
    need!(also_on_rusticl(|rig| {
        let compile = |header: &Program, name: &str| {
            let program = unbuilt(&rig, "#include \"a/b.h\"\nint f(void) { return B; }");
            program.compile(&[], None, &[header], &[name])
        };
        let header = unbuilt(&rig, "#define B 1");
        assert_refused(compile(&header, &"a".repeat(5000)), Reason::TooLarge);
        for name in ["", "/", "a/", "a/.."] {
            assert_refused(compile(&header, name), Reason::NoFileName);
        }
        let linked = Program::link(&rig.context, &[], None, &[&compiled(&rig)]).unwrap();
        assert_refused(compile(&linked, "a/b.h"), Reason::WrongState);
        compile(&header, "a/b.h").unwrap();
    }));
}

#[test]
fn a_program_in_the_wrong_state_is_an_error() {
    need!(also_on_rusticl(|rig| {
        let link =
            |options, program: &Program| Program::link(&rig.context, &[], options, &[program]);
        let object = compiled(&rig);
        let twice = Program::link(&rig.context, &[], None, &[&object, &object]);
        assert_refused(twice, Reason::Repeated);
        for unlinked in [link(Some("-create-library"), &object).unwrap(), object] {
            assert_refused(unlinked.create_kernels_in_program(), Reason::WrongState);
            assert_refused(unlinked.kernel("k"), Reason::WrongState);
            let linked = link(None, &unlinked).unwrap();
            assert_refused(link(None, &linked), Reason::WrongState);
            linked.kernel("k").unwrap();
        }
        let library = link(Some("-create-library"), &compiled(&rig)).unwrap();
        assert_refused(library.build(&[], None), Reason::WrongState);
        let spoilt = Program::from_source(&rig.context, SOURCE, "").unwrap();
        spoilt.compile(&[], Some("-nonsense"), &[], &[]).unwrap_err();
        assert_refused(link(None, &spoilt), Reason::WrongState);
        let empty = Program::from_source(&rig.context, "int f(void) { return 1; }", "").unwrap();
        assert_eq!(empty.info(info::ProgramKernelNames).unwrap_or_default(), "");
        let broken = unbuilt(&rig, "broken");
        broken.build(&[], None).unwrap_err();
        for program in [unbuilt(&rig, SOURCE), broken] {
            program.kernel("k").unwrap_err();
            // The specification lets a driver link nothing.
            link(None, &program).and_then(|linked| linked.kernel("k")).unwrap_err();
            let binaries = program.info(info::ProgramBinaries).unwrap_or_default();
            assert_eq!(binaries.concat(), [0u8; 0]);
        }
    }));
}

/// In C, this crashes PoCL.
#[test]
fn kernels_may_be_made_while_another_thread_builds() {
    need!(also_on_rusticl(|rig| {
        let (program, is_done) = (unbuilt(&rig, SOURCE), AtomicBool::new(false));
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    while !is_done.load(Ordering::Relaxed) {
                        _ = program.kernel("k");
                        thread::yield_now();
                    }
                });
            }
            (0..20).for_each(|_| _ = program.build(&[], Some("-DA")));
            is_done.store(true, Ordering::Relaxed);
        });
        program.build(&[], None).unwrap();
        program.kernel("k").unwrap();
    }));
}
