//! What programs do with the real ICD loader: they close it, open it again, have two, or pass it a null platform.

use crate::programs::*;
use clbind::{core_api, sys::*};
use clbind_testkit::{
    Need, Ran, assert_mentions, built, c_library, child, installed, need, run, semaphore_layer,
    under,
};
use clbind_tests::drivers;
use std::{env, ffi::OsStr, fs, path::Path};

const CLOSE: &str = "close";

/// Runs reopening.c on the example driver, which has one platform.
fn opening(arguments: &[&OsStr], layers: &[&Path]) -> Need<Ran> {
    let (mut program, _folder) = c_program("reopening.c")?;
    program.args(arguments).env("OCL_ICD_VENDORS", built(DRIVER));
    Ok(run(under(&mut program, layers)).succeeded())
}

#[test]
fn a_layer_works_after_the_loader_is_opened_again_and_ends_after_it_is_closed() {
    let (loader, folder) = (need!(installed("lib/libOpenCL.so.1")), tempfile::tempdir().unwrap());
    // With this layer below it, the tested one sees no address of the loader.
    let below = folder.path().join("libbelow.so");
    run(&mut need!(c_library("tests/tests/layers/filling_layer.c", &below))).succeeded();
    let arguments = [loader.as_ref(), CLOSE.as_ref(), loader.as_ref(), CLOSE.as_ref()];
    for layers in [&[&*built(PROBING)][..], &[&below, &built(PROBING)]] {
        let ran = need!(opening(&arguments, layers));
        assert_eq!((&*ran.stdout, &*ran.stderr), ("called\n1\ncalled\n1\nended with 1\n", ""));
    }
}

#[test]
fn a_second_loader_gets_one_message() {
    let (first, folder) = (need!(installed("lib/libOpenCL.so.1")), tempfile::tempdir().unwrap());
    let second = folder.path().join("libOpenCL-of-a-wheel.so");
    fs::copy(&first, &second).unwrap();
    let arguments = [&first, &second, &first, &second].map(|path| path.as_os_str());
    let ran = need!(opening(&arguments, &[&built(PROBING)]));
    assert_eq!(ran.stdout, "called\n1\n1\ncalled\n1\n1\nended with 1\n");
    assert_eq!(ran.stderr.lines().count(), 1);
    assert_mentions(&ran.stderr, &["probing: ", "second OpenCL loader"]);
}

#[test]
fn the_null_platform_is_the_one_that_the_user_has_chosen() {
    let Ok(chosen) = env::var("OCL_ICD_DEFAULT_PLATFORM") else {
        for number in 0..need!(platforms()) {
            let mut child = child();
            child.env("OCL_ICD_DEFAULT_PLATFORM", number.to_string());
            let ran = run(under(&mut child, &[&semaphore_layer()])).succeeded();
            assert_mentions(&ran.stdout, &["1 passed"]);
        }
        return;
    };
    let cl = core_api::Functions::new(&drivers::library().unwrap());
    // The layer has a function of its own for each platform.
    let find = |platform| unsafe {
        let lookup = cl.raw().clGetExtensionFunctionAddressForPlatform.unwrap();
        lookup(platform, c"clRetainSemaphoreKHR".as_ptr())
    };
    let of_null = find(cl_platform_id::NULL);
    let platforms = cl.get_platform_ids().unwrap().into_iter();
    let same = platforms.enumerate().filter(|(_, platform)| find(*platform) == of_null);
    assert_eq!(Vec::from_iter(same.map(|(number, _)| number.to_string())), [chosen]);
}
