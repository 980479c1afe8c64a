//! Programs in each state, from several threads, and with the options on which drivers crash.

#![deny(unsafe_code)]

use crate::rig::{Rig, also_on_rusticl, assert_refused};
use clbind::owned::*;
use clbind_testkit::need;
use clbind_tests::drivers::devices;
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
        // After this, PoCL says that it has no binary either.
        _ = linked.build(&[], Some("-nonsense"));
        assert_refused(compile(&linked, "a/b.h"), Reason::WrongState);
        compile(&header, "a/b.h").unwrap();
    }));
}

/// Like an empty source, it has no source, no binary and no build to show.
#[test]
#[expect(unsafe_code)]
fn a_program_of_built_in_kernels_is_no_header() {
    let with_names = |device: Device| {
        let names = device.info(info::DeviceBuiltInKernels).unwrap();
        Some((
            Rig::new(&device),
            names.split(';').next().filter(|name| !name.is_empty())?.to_owned(),
        ))
    };
    let found = need!(devices()).into_iter().find_map(with_names);
    let (rig, name) = need!(found.ok_or("no driver has built-in kernels; PoCL has".to_owned()));
    let header =
        unsafe { Program::create_with_built_in_kernels(&rig.context, &[&rig.device], &name) };
    let compiled = unbuilt(&rig, SOURCE).compile(&[], None, &[&header.unwrap()], &["a.h"]);
    assert_refused(compiled, Reason::WrongState);
}

#[test]
fn an_empty_source_is_a_header_before_and_after_its_own_build() {
    need!(also_on_rusticl(|rig| {
        let compile = |header| unbuilt(&rig, SOURCE).compile(&[], None, &[header], &["a.h"]);
        let [fresh, built] = ["", ""].map(|source| unbuilt(&rig, source));
        compile(&fresh).unwrap();
        built.build(&[], None).unwrap();
        compile(&built).unwrap();
    }));
}

/// Intel's CPU runtime makes a library with these options. In C, a second build and a query of its log crash it.
#[test]
fn a_source_that_has_become_a_library_is_not_built_again() {
    need!(also_on_rusticl(|rig| {
        let program = unbuilt(&rig, SOURCE);
        _ = program.build(&[], Some("-I -create-library"));
        let binary_type = program.build_info(&rig.device, info::ProgramBinaryType).unwrap();
        assert!(binary_type == ProgramBinaryType::LIBRARY || !rig.is_on("Intel"));
        let again = program.build(&[], None);
        program.build_info(&rig.device, info::ProgramBuildLog).unwrap();
        match binary_type {
            ProgramBinaryType::LIBRARY => assert_refused(again, Reason::WrongState),
            _ => again.unwrap(),
        }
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
