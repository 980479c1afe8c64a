//! The constructors, through the real ICD loader, on a driver of OpenCL 1.1: old_driver.c.

use crate::rig::*;
use clbind::{Error, Library, core_api::Functions};
use clbind_testkit::{
    Need, c_library, child, commands_up_to, installed, is_child, need, pinned_registry, run,
};
use std::{collections::BTreeSet, env, fs, os::unix::process::ExitStatusExt};

/// The library and the objects with which a test calls the OpenCL 1.1 driver.
struct Old {
    library: Library,
    platform: cl_platform_id,
    device: cl_device_id,
    context: cl_context,
}

/// The loader reads its list of drivers once, so `body` runs in a process of its own for each pair of
/// a platform's and a device's version. Returns the signal that ended each, if one did.
fn on_old_driver(versions: &[[&str; 2]], body: unsafe fn(Old)) -> Need<Vec<Option<i32>>> {
    if is_child() {
        let library = Library::open().unwrap();
        let cl = Functions::new(&library);
        let [platform] = cl.get_platform_ids().unwrap()[..] else { panic!("not one platform") };
        unsafe {
            let device = cl.get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap()[0];
            let context = cl.create_context(&[], &[device], None, null_mut()).unwrap();
            body(Old { library, platform, device, context });
        }
        std::process::exit(42);
    }
    let (folder, loader) = (tempfile::tempdir().unwrap(), installed("lib")?);
    let driver = folder.path().join("libold.so");
    run(&mut c_library("tests/tests/drivers/old_driver.c", &driver)?).succeeded();
    fs::write(folder.path().join("old.icd"), driver.to_str().unwrap()).unwrap();
    let run_child = |[platform, device]: &[&str; 2]| {
        let mut child = child();
        child.current_dir(&folder).env("OLD_PLATFORM", platform).env("OLD_DEVICE", device);
        child.env("OCL_ICD_VENDORS", folder.path()).env("LD_LIBRARY_PATH", &loader);
        let output = child.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code().is_none_or(|code| code == 42), "{errors}");
        output.status.signal()
    };
    Ok(versions.iter().map(run_child).collect())
}

const OPENCL_1_1: &[[&str; 2]] = &[["OpenCL 1.1 old"; 2]];

fn status<T>(outcome: clbind::Result<T>) -> Option<i32> {
    outcome.err()?.status()
}

/// The control: without it, the other tests could pass on a driver that has no empty slots.
#[test]
fn a_table_of_the_whole_library_crashes_on_a_newer_function() {
    let signals = need!(on_old_driver(OPENCL_1_1, |old| unsafe {
        _ = Functions::new(&old.library).retain_device(old.device);
    }));
    assert_eq!(signals, [Some(libc::SIGSEGV)]);
}

#[test]
fn a_table_for_the_platform_or_the_device_refuses_it() {
    let signals =
        need!(on_old_driver(OPENCL_1_1, |Old { library, platform, device, context }| unsafe {
            for cl in [
                Functions::for_platform(&library, platform),
                Functions::for_device(&library, device),
            ]
            .map(Result::unwrap)
            {
                assert_eq!(
                    cl.retain_device(device),
                    Err(Error::Missing { command: "clRetainDevice" })
                );
                let queue = cl.create_command_queue_with_properties(context, device, &[]);
                assert_eq!(
                    queue,
                    Err(Error::Missing { command: "clCreateCommandQueueWithProperties" })
                );
                assert_eq!(status(cl.create_user_event(context)), Some(-9001));
            }
        }));
    assert_eq!(signals, [None]);
}

#[test]
fn an_extensions_table_is_filled_by_the_lookup_of_that_version() {
    use clbind::{
        ext_device_fission as fission, khr_command_buffer, khr_gl_sharing as gl,
        khr_terminate_context as terminate, qcom_perf_hint as hint,
    };
    let signals =
        need!(on_old_driver(OPENCL_1_1, |Old { library, platform, device, context }| unsafe {
            let fission = fission::Functions::for_platform(&library, platform).unwrap();
            assert_eq!(status(fission.retain_device(device)), Some(-9002));
            let hint = hint::Functions::for_device(&library, device).unwrap();
            assert_eq!(status(hint.set_perf_hint(context, 0)), Some(-9003));
            assert!(!library.platform_symbol(platform, c"clSetPerfHintQCOM").is_null());
            let gl = gl::Functions::for_platform(&library, platform).unwrap();
            assert_eq!(status(gl.create_from_gl_buffer(context, 0, 1)), Some(-9004));
            // The loader exports it, but it came to the extension with OpenCL 1.2.
            assert_eq!(
                gl.create_from_gl_texture(context, 0, 0, 0, 1),
                Err(Error::Missing { command: "clCreateFromGLTexture" })
            );
            let listed_only = terminate::Functions::for_device(&library, device).unwrap();
            assert_eq!(
                listed_only.terminate_context(context),
                Err(Error::Missing { command: "clTerminateContextKHR" })
            );
            assert_eq!(gl::EXTENSION.device_revision(&library, device), Ok(None));
            let experimental = khr_command_buffer::Functions::for_device(&library, device);
            assert!(matches!(experimental, Err(Error::Revision { found: None, .. })));
        }));
    assert_eq!(signals, [None]);
}

#[test]
fn a_table_has_exactly_the_commands_of_the_reported_version() {
    need!(pinned_registry());
    let versions = ["1.0", "1.1", "1.2", "2.0", "2.1", "2.2", "3.0"]
        .map(|number| format!("OpenCL {number} old"));
    let pairs: Vec<[&str; 2]> = versions
        .iter()
        .zip(versions.iter().rev())
        .map(|(platform, device)| [&**platform, &**device])
        .collect();
    let signals = need!(on_old_driver(&pairs, |old| unsafe {
        let present = |cl: clbind::Result<Functions>| -> BTreeSet<String> {
            let text = format!("{:#?}", cl.unwrap().raw());
            text.lines()
                .filter_map(|line| Some(line.trim().strip_suffix(": Some(")?.to_owned()))
                .collect()
        };
        let [platform, device] =
            ["OLD_PLATFORM", "OLD_DEVICE"].map(|name| env::var(name).unwrap()[7..10].to_owned());
        assert_eq!(
            present(Functions::for_platform(&old.library, old.platform)),
            commands_up_to(&platform).unwrap()
        );
        assert_eq!(
            present(Functions::for_device(&old.library, old.device)),
            commands_up_to(&platform.min(device)).unwrap()
        );
    }));
    assert_eq!(signals, [None; 7]);
}

#[test]
fn a_version_that_cannot_be_read_is_an_error() {
    let pairs = [["OpenCL 1.1", "1.1"], ["OpenCL 1.1", "OpenCL C 1.1"], ["OpenCL 1.1", ""]];
    let signals = need!(on_old_driver(&pairs, |old| unsafe {
        let error = Functions::for_device(&old.library, old.device).unwrap_err();
        assert_eq!(error, Error::UnreadableVersion { command: "clGetDeviceInfo" });
    }));
    assert_eq!(signals, [None; 3]);
}
