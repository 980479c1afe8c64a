//! `Capabilities`, which has a field for each table.

use super::{docs::Docs, file::File};
use crate::plan::{
    Plan,
    module::{Constructors, Module},
};

const HEAD: &str = "\
use crate::support::{driver::Driver, platform::Platform, prelude::*};
use crate::sys;
/// All that a platform, a device, a context or a queue offers: its version, its extensions
/// and their tables. Build it once, and keep it beside the object.
///
/// An extension's field is `None` unless the driver lists it at a revision that has the
/// signatures of these bindings.
#[derive(Clone, Debug)]
#[non_exhaustive]";

const QUESTIONS: &str = "\
/// The platform.
#[inline]
pub fn platform(&self) -> sys::cl_platform_id {
    self.driver.platform
}
/// The version of OpenCL: the oldest that the platform and the devices asked about report.
#[inline]
pub fn version(&self) -> Version {
    Version { major: self.driver.version[0], minor: self.driver.version[1], patch: 0 }
}
/// Whether an extension is listed, known to the registry or not.
#[inline]
pub fn has(&self, extension: &str) -> bool {
    self.driver.revisions(extension).next().is_some()
}
/// The oldest revision at which an extension is listed. Drivers before OpenCL 3.0 report none.
#[inline]
pub fn revision(&self, extension: &str) -> Option<Version> {
    self.driver.revisions(extension).flatten().min()
}
/// The names of the extensions that are listed.
#[inline]
pub fn extensions(&self) -> impl Iterator<Item = &str> {
    self.driver.names()
}";

/// What each is built for, its C type, what it gives, and how its driver is found.
const CONSTRUCTORS: [[&str; 4]; 4] = [
    [
        "platform",
        "cl_platform_id",
        "What `platform` or any of its devices has.",
        "of_platform(library, platform)",
    ],
    [
        "device",
        "cl_device_id",
        "What `device` or its platform has.",
        "of_devices(library, &[device])",
    ],
    [
        "context",
        "cl_context",
        "What every device of `context` has.",
        "of_context(library, context)",
    ],
    ["queue", "cl_command_queue", "What the device of `queue` has.", "of_queue(library, queue)"],
];

pub fn file(plan: &Plan<'_>) -> File {
    let tables = || plan.modules.iter().filter(|module| !module.commands.is_empty());
    let mut file = File::new(&Docs::new("All tables and extensions of a driver."));
    file.verbatim(HEAD).block("pub struct Capabilities", |file| {
        for Module { name, constructors, .. } in tables() {
            let (docs, ty) = match constructors {
                Constructors::Core => (
                    "The core functions of its version.".to_owned(),
                    format!("crate::{name}::Functions"),
                ),
                _ => (format!("Those of `{name}`."), format!("Option<crate::{name}::Functions>")),
            };
            file.docs(&Docs::new(docs))
                .gate(plan.feature(name))
                .declaration(&format!("pub {name}: {ty},"));
        }
        file.line(&["driver: Driver,"]);
    });
    file.block("impl Capabilities", |file| {
        for [object, ty, docs, driver] in CONSTRUCTORS {
            file.verbatim(&format!(
                "\
/// {docs}
///
/// # Safety
///
/// `{object}` must be a live {object} of `library`.
#[inline]
pub unsafe fn for_{object}(library: &Library, {object}: sys::{ty}) -> Result<Self> {{
    Ok(unsafe {{ Self::new(library, Driver::{driver}?) }})
}}"
            ));
        }
        file.verbatim(QUESTIONS).line(&["#[inline]"]).line(&["#[allow(unused_variables)]"]);
        file.line(&["unsafe fn new(library: &Library, driver: Driver) -> Self {"]);
        file.line(&["    let platform = unsafe { Platform::new(library, driver.platform) };"])
            .line(&["    Self {"]);
        for module in tables() {
            if let Some(feature) = plan.feature(&module.name) {
                file.line(&["        #[cfg(feature = \"", feature, "\")]"]);
            }
            file.line(&["        ", &module.name, ": ", &table(module), ","]);
        }
        file.line(&["        driver,"]).line(&["    }"]).line(&["}"]);
    });
    file
}

fn table(Module { name, constructors, cuts, .. }: &Module<'_>) -> String {
    let with_cut =
        format!(".map(|table| crate::{name}::Functions::up_to(table, platform.version))");
    let cut = |text| if cuts.is_empty() { "" } else { text };
    match constructors {
        Constructors::Core => {
            format!("crate::{name}::Functions::new(library){}", cut(".up_to(driver.version)"))
        }
        Constructors::InLibrary => format!("crate::{name}::Functions::for_library(library).ok()"),
        Constructors::Listed { .. } => format!(
            "unsafe {{
                driver.table(&platform, crate::{name}::EXTENSION, crate::{name}::Raw::NAMES)
            }}{}",
            cut(&*with_cut)
        ),
    }
}
