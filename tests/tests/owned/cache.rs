//! The cache of built programs never gives another result than a build.

use crate::rig::{Rig, also_on_rusticl, assert_fails_with, on_each_device};
use clbind::owned::*;
use clbind_testkit::{assert_mentions, child, need, run, write_files};
use clbind_tests::drivers::devices;
use std::{env, fs, path::Path, path::PathBuf, thread};
use tempfile::tempdir;

const SOURCE: &str = "kernel void get(global int *result) { *result = VALUE; }";

/// The kernel's result, and whether its program came from the cache.
fn outcome(rig: &Rig, program: Result<Program>) -> (i32, bool) {
    let (program, result) = (program.unwrap(), rig.buffer(&[0]));
    let mut kernel = program.kernel("get").unwrap();
    assert_fails_with(kernel.set_arg(0, &rig.buffer(&[0f32])), &["global int *result"]);
    unsafe { kernel.set_arg(0, &result).unwrap().launch(&rig.queue, [1]) }.unwrap();
    (rig.read(&result)[0], program.info(info::ProgramSource).unwrap_or_default().is_empty())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_second_build_is_stored_and_keeps_its_checks() {
    let folder = tempdir().unwrap();
    need!(also_on_rusticl(|rig| {
        let cache = ProgramCache::in_folder(folder.path().join("new"));
        let build = |options| outcome(&rig, cache.build(&rig.context, SOURCE, options));
        assert_eq!(
            ["-DVALUE=1", "-DVALUE=2", "-DVALUE=1"].map(build),
            [(1, false), (2, false), (1, true)]
        );
        let failed = cache.build(&rig.context, SOURCE, "");
        assert!(matches!(failed, Err(Error::Build { log, .. }) if log.contains("VALUE")));
        cache.attach(&rig.context);
        let program = Program::from_source(&rig.context, SOURCE, "-DVALUE=2");
        assert_eq!(outcome(&rig, program), (2, true));
    }));
}

#[test]
fn included_files_are_in_the_key_or_nothing_is_stored() {
    // PoCL and NVIDIA's driver have caches of their own, of which this test is not.
    let is_intel = |device: &Device| device.title().unwrap().starts_with("Intel");
    let device = need!(devices()).into_iter().find(is_intel);
    let device = need!(device.ok_or("there is no Intel runtime".to_owned()));
    let (rig, folder) = (Rig::new(&device), tempdir().unwrap());
    let (path, cache) = (folder.path(), ProgramCache::in_folder(folder.path().join("cache")));
    let options = format!("-I {0}/first -I{0}/second", path.display());
    let build = |head: &str| {
        outcome(&rig, cache.build(&rig.context, &format!("{head}\n{SOURCE}"), &options))
    };
    let outer = "#ifndef OUTER\n#define OUTER\n#include \"outer.h\"\n#include \"inner.h\"\n#endif";
    write_files(path, &[("second/lib/outer.h", outer), ("second/lib/inner.h", "#define VALUE 1")]);
    let head = "# /* a comment */ inc\\\r\nlude <lib/outer.h>";
    assert_eq!([head; 2].map(build), [(1, false), (1, true)]);
    write_files(path, &[("second/lib/inner.h", "#define VALUE 2")]);
    assert_eq!([head; 2].map(build), [(2, false), (2, true)]);
    write_files(path, &[("first/lib/outer.h", "#define VALUE 3")]);
    assert_eq!([head; 2].map(build), [(3, false), (3, true)]);
    for unknowable in [
        "#define NAME <lib/outer.h>\n#include NAME",
        "#if __has_include(<lib/outer.h>)\n#define VALUE 3\n#endif",
        "#define VALUE (sizeof(__DATE__) / 4)",
    ] {
        assert_eq!(build(unknowable), (3, false));
    }
    assert_eq!(entries(&path.join("cache")).len(), 3);
}

#[test]
fn a_damaged_entry_is_built_again() {
    need!(on_each_device(|rig| {
        let folder = tempdir().unwrap();
        let build = |options| {
            let cache = ProgramCache::in_folder(folder.path());
            outcome(&rig, cache.build(&rig.context, SOURCE, options))
        };
        build("-DVALUE=2");
        let other = fs::read(&entries(folder.path())[0]).unwrap();
        fs::remove_file(&entries(folder.path())[0]).unwrap();
        build("-DVALUE=1");
        let path = entries(folder.path()).remove(0);
        let whole = fs::read(&path).unwrap();
        let mut flipped = whole.clone();
        flipped[whole.len() / 2] ^= 1;
        for damaged in [&flipped[..], &whole[..whole.len() - 1], &[], &other] {
            fs::write(&path, damaged).unwrap();
            assert_eq!([build("-DVALUE=1"), build("-DVALUE=1")], [(1, false), (1, true)]);
        }
        let in_a_file = ProgramCache::in_folder(path.join("cache"));
        assert_eq!(outcome(&rig, in_a_file.build(&rig.context, SOURCE, "-DVALUE=1")), (1, false));
    }));
}

#[test]
fn the_limit_removes_what_was_used_longest_ago_and_nothing_else() {
    let (rig, folder) = (Rig::new(&need!(devices())[0]), tempdir().unwrap());
    let cache = ProgramCache::in_folder(folder.path());
    cache.build(&rig.context, SOURCE, "-DVALUE=1").unwrap();
    let size = fs::metadata(&entries(folder.path())[0]).unwrap().len();
    fs::write(folder.path().join("notes"), vec![0; 3 * size as usize]).unwrap();
    let cache = cache.with_limit(size * 5 / 2);
    let is_stored = |value: i32| {
        outcome(&rig, cache.build(&rig.context, SOURCE, &format!("-DVALUE={value}"))).1
    };
    assert_eq!([2, 1, 3, 1, 2].map(is_stored), [false, true, false, true, false]);
    assert_eq!(entries(folder.path()).len(), 3);
}

#[test]
fn processes_share_it() {
    let device = need!(devices()).remove(0);
    if let Some(folder) = env::var_os("CLBIND_TEST_CACHE") {
        let rig = Rig::new(&device);
        let program = ProgramCache::in_folder(folder).build(&rig.context, SOURCE, "-DVALUE=4");
        return println!("{:?}", outcome(&rig, program));
    }
    let folder = tempdir().unwrap();
    let start = |command: &mut std::process::Command| {
        run(command.env("CLBIND_TEST_CACHE", folder.path())).succeeded().stdout
    };
    thread::scope(|scope| {
        for mut command in [(); 3].map(|()| child()) {
            scope.spawn(move || assert_mentions(&start(&mut command), &["(4, "]));
        }
    });
    assert_mentions(&start(&mut child()), &["(4, true)"]);
    assert_mentions(&start(child().env("POCL_EXTRA_BUILD_FLAGS", "-w")), &["(4, false)"]);
    assert_eq!(entries(folder.path()).len(), 2);
}
