//! Hashes all that can change a program's binaries. Where that cannot be known, there is no key.

// Calls: Device::info, Platform::info

extern crate std;

use super::cache_folder::CacheKey;
use crate::owned::{Device, info};
use hmac_sha256::Hash;
use std::{
    collections::BTreeSet,
    env, format, fs,
    path::{Path, PathBuf},
    string::String,
    vec,
    vec::Vec,
};

/// It changes with the layout of an entry, so that an older one is never read.
const FORMAT: &str = "clbind program 1";
/// The starts of the variables by which drivers change what they compile.
const VARIABLES: [&str; 13] = [
    "AMD_OCL_",
    "CLC_",
    "CLOVER_",
    "CLVK_",
    "CL_CONFIG_",
    "CPATH",
    "CUDA_FORCE_",
    "C_INCLUDE_PATH",
    "GPU_",
    "IGC_",
    "NEO_",
    "POCL_",
    "RUSTICL_",
];
/// A source with one of these depends on the time, or on files in a way that is not followed here.
const UNKNOWABLE: [&str; 5] = ["__DATE__", "__TIME", "__has_include", "__has_embed", "??/"];
/// The starts of the options that name no file.
const PLAIN_OPTIONS: [&str; 7] = ["-D", "-U", "-O", "-W", "-w", "-g", "-cl-"];

/// A hash of fields, each behind its length, so that no two lists of them run together alike.
struct FieldHasher(Hash);

impl FieldHasher {
    #[inline]
    fn add(&mut self, field: &[u8]) {
        self.0.update((field.len() as u64).to_le_bytes());
        self.0.update(field);
    }
}

#[inline]
pub fn key(devices: &[Device], source: &str, options: &str) -> Option<CacheKey> {
    let mut fields = FieldHasher(Hash::new());
    [FORMAT, source, options].iter().for_each(|text| fields.add(text.as_bytes()));
    for device in devices {
        let platform = device.info(info::DevicePlatform).ok()?;
        for key in [info::PlatformName, info::PlatformVersion] {
            fields.add(platform.info(key).ok()?.as_bytes());
        }
        for key in [
            info::DeviceName,
            info::DeviceVendor,
            info::DeviceVersion,
            info::DriverVersion,
            info::DeviceExtensions,
        ] {
            fields.add(device.info(key).ok()?.as_bytes());
        }
        fields.add(&device.info(info::DeviceAddressBits).ok()?.to_le_bytes());
    }
    let mut variables = BTreeSet::new();
    for (name, value) in env::vars_os() {
        let variable = format!("{}={}", name.to_string_lossy(), value.to_string_lossy());
        if VARIABLES.iter().any(|start| variable.starts_with(start)) {
            variables.insert(variable);
        }
    }
    variables.iter().for_each(|variable| fields.add(variable.as_bytes()));

    let (folders, names) = (include_folders(options)?, included_names(source)?);
    let adds_folders =
        |it: &String| it.contains("-I") || it.starts_with("CPATH=") || it.starts_with("C_INCLUDE");
    if variables.iter().any(|it| it.contains("-include") || (adds_folders(it) && !names.is_empty()))
    {
        return None;
    }
    add_included_files(&mut fields, names, &folders)?;
    Some(fields.0.finalize())
}

/// The working folder, and those that `-I` names.
#[inline]
fn include_folders(options: &str) -> Option<Vec<PathBuf>> {
    let (mut words, mut folders) = (options.split_whitespace(), vec![PathBuf::from(".")]);
    while let Some(word) = words.next() {
        let value = if ["-D", "-I", "-U"].contains(&word) { words.next()? } else { word.get(2..)? };
        // Drivers differ on quotes, and `-Wp,` passes any option on.
        if word.starts_with("-I") && !value.contains(['"', '\'', '\\']) {
            folders.push(value.into());
        } else if word.starts_with("-Wp")
            || !PLAIN_OPTIONS.iter().any(|start| word.starts_with(start))
        {
            return None;
        }
    }
    (!UNKNOWABLE.iter().any(|word| options.contains(word))).then_some(folders)
}

/// The name in everything that may be an `#include`, even in a comment or in a branch that is not taken.
#[inline]
fn included_names(text: &str) -> Option<Vec<String>> {
    let mut joined = String::new();
    for line in text.lines() {
        match line.trim_end().strip_suffix('\\') {
            Some(start) => joined += start,
            None => joined.extend([line, "\n"]),
        }
    }
    if UNKNOWABLE.iter().any(|word| joined.contains(word)) {
        return None;
    }
    let words =
        ["include", "import", "embed"].into_iter().flat_map(|word| joined.match_indices(word));
    let directives = words.filter(|(start, _)| {
        let before = joined[..*start].trim_end_matches([' ', '\t', '\x0b', '\x0c']);
        ["#", "%:", "??=", "*/"].iter().any(|end| before.ends_with(end))
    });
    let name = |(start, word): (usize, &str)| {
        let rest = joined[start + word.len()..].lines().next()?.trim_start();
        let quoted = rest.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        Some(quoted.or_else(|| rest.strip_prefix('<')?.split_once('>'))?.0.into())
    };
    directives.map(name).collect()
}

/// Adds each file that `names` can stand for, and those that these include. Drivers search in different orders, so the
/// file in each folder counts. There is no key if a name is in none, since a driver may find it elsewhere.
#[inline]
fn add_included_files(
    fields: &mut FieldHasher,
    names: Vec<String>,
    folders: &[PathBuf],
) -> Option<()> {
    let mut due = Vec::from_iter(names.into_iter().map(|name| (name, None::<PathBuf>)));
    let mut seen = BTreeSet::new();
    while let Some((name, own_folder)) = due.pop() {
        let candidates =
            Vec::from_iter(own_folder.iter().chain(folders).map(|folder| folder.join(&name)));
        candidates.iter().find(|path| path.is_file())?;
        for path in candidates {
            fields.add(&[path.is_file().into()]);
            if !path.is_file() {
                continue;
            }
            let bytes = fs::read(&path).ok()?;
            fields.add(&bytes);
            let folder = path.parent().map(Path::canonicalize)?.ok()?;
            if seen.insert(folder.join(path.file_name()?)) {
                let names = included_names(&String::from_utf8_lossy(&bytes))?;
                due.extend(names.into_iter().map(|name| (name, Some(folder.clone()))));
            }
        }
    }
    Some(())
}
