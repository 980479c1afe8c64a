//! Finds out why a program did not load a layer.

use std::{collections::BTreeSet, fs, process};

/// The paths of the ICD loaders that were seen in a program's memory map.
#[derive(Default)]
pub struct Loaders(BTreeSet<String>);

impl Loaders {
    /// Notes the loaders of a process and of its descendants, since a script may start the real program.
    pub fn scan_process(&mut self, process: u32) {
        let read = |file: &str| fs::read(format!("/proc/{process}/{file}")).unwrap_or_default();
        let (maps, children) = (read("maps"), read(&format!("task/{process}/children")));
        let maps = String::from_utf8_lossy(&maps);
        let paths = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
        let is_loader =
            |path: &&str| path.rsplit('/').next().is_some_and(|name| name.starts_with("libOpenCL"));
        self.0.extend(paths.filter(is_loader).map(str::to_owned));
        let children = String::from_utf8_lossy(&children);
        children.split_whitespace().flat_map(str::parse).for_each(|child| self.scan_process(child));
    }

    /// Explains why the layer was not loaded. If the program ended before a loader was seen, the system's default
    /// loader is examined.
    pub fn likely_cause(mut self) -> String {
        let was_seen = !self.0.is_empty();
        if !was_seen && clbind::Library::open().is_ok() {
            self.scan_process(process::id());
        }
        let whose = if was_seen { "Its" } else { "The system's" };
        match self.0.iter().find(|path| !knows_layers(path)) {
            Some(path) => format!(
                "{whose} OpenCL loader, {path}, does not support layers. Put the folder of one that does, \
                 such as ocl-icd 2.3.0 or later, first in LD_LIBRARY_PATH, or name that library in LD_PRELOAD."
            ),
            None if self.0.is_empty() => {
                "There is no OpenCL loader, libOpenCL.so.1, where the system looks for one."
                    .to_owned()
            }
            None => {
                "Most likely it made no OpenCL call, found no driver, or cleared its environment."
                    .to_owned()
            }
        }
    }
}

/// Whether the loader at `path` supports layers. One that does contains the string `OPENCL_LAYERS`.
fn knows_layers(path: &str) -> bool {
    fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains("OPENCL_LAYERS"))
}
