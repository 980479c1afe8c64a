//! `clbind devices`.

use crate::programs::*;
use clbind_testkit::{assert_mentions, installed, need, run};
use serde_json::Value;
use std::{fs, process::Command};

#[test]
fn the_devices_are_those_of_clinfo_and_each_useless_driver_is_explained() {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(need!(installed("vendors"))).unwrap().flatten() {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    fs::write(folder.path().join("gone.icd"), "libgone.so\n").unwrap();
    let printed = |mut command: Command| {
        run(command.env("OCL_ICD_VENDORS", folder.path())).succeeded().stdout
    };
    let survey: Value =
        serde_json::from_str(&printed(need!(clbind("pocl", "devices --json")))).unwrap();
    let mut clinfo = need!(on("pocl", Command::new(need!(installed("pocl/bin/clinfo")))));
    clinfo.arg("--raw");
    let raw = printed(clinfo);
    let column = |key: &str| {
        let values = raw.lines().filter_map(|line| {
            Some(line.strip_prefix('[')?.split_once(&format!(" {key} "))?.1.trim())
        });
        Vec::from_iter(values)
    };
    let devices = survey["devices"].as_array().unwrap();
    assert_eq!(Vec::from_iter(devices.iter().map(|device| &device["number"])), [0, 1]);
    for (member, key) in [
        ("name", "CL_DEVICE_NAME"),
        ("version", "CL_DEVICE_VERSION"),
        ("local_bytes", "CL_DEVICE_LOCAL_MEM_SIZE"),
        ("constant_bytes", "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"),
        ("largest_work_group", "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
    ] {
        let own = devices.iter().map(|device| device[member].to_string().replace('"', ""));
        assert_eq!(Vec::from_iter(own), column(key));
    }
    for (device, listed) in devices.iter().zip(column("CL_DEVICE_EXTENSIONS")) {
        let extensions = device["extensions"].as_object().unwrap();
        assert_eq!(extensions.len(), 3);
        for (name, has) in extensions {
            assert_eq!(*has, listed.split(' ').any(|own| own == name), "{name}");
        }
    }
    assert_eq!(survey["loader"]["loads_layers"], true);

    let text = printed(need!(clbind("pocl", "devices")));
    let second = format!("\n1: {} (CPU, on ", devices[1]["name"].as_str().unwrap());
    assert_mentions(&text, &[&second, "cl_khr_semaphore: no"]);
    assert_mentions(&text, &["which loads layers", "3 registered"]);
    assert_mentions(&text, &["gone.icd gives no device: \"libgone.so\" does not load"]);
    assert_eq!(text.matches("gives no device").count(), 1);
}

#[test]
fn without_a_driver_it_says_where_it_has_looked() {
    let folder = tempfile::tempdir().unwrap();
    let ran =
        run(need!(clbind("pocl", "devices")).env("OCL_ICD_VENDORS", folder.path())).succeeded();
    let looked = format!("0 registered, looked for in {}", folder.path().display());
    assert_mentions(&ran.stdout, &["There is no device", &looked]);
}
