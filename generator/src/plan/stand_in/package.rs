//! Plans the manifest and the build script of a stand-in crate.

use super::picks::Picker;
use crate::{names, plan::provenance::Condition, profile::Name};
use clbind_registry::Result;
use std::collections::HashSet;

/// Whether the crate opens OpenCL at run time, in the place of linking it.
#[derive(Clone, Copy, PartialEq)]
pub enum Loader<'a> {
    Never,
    /// Only if this feature is on.
    With(&'a str),
    Always,
}

impl<'a> Loader<'a> {
    pub fn can_be_on(self) -> bool {
        self != Self::Never
    }

    /// The conditions under which it is on, or off. None if it never is.
    pub fn when(self, is_on: bool) -> Option<Vec<Condition<'a>>> {
        match self {
            Self::With(feature) => Some(vec![Condition { feature, is_on }]),
            fixed => (fixed.can_be_on() == is_on).then(Vec::new),
        }
    }
}

/// The metadata, the features and the helper crates of a stand-in.
pub struct Package<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub links: Option<&'a str>,
    pub features: Vec<&'a str>,
    pub default_features: Vec<&'a str>,
    /// Those of `features` that only the inner crate has. The outer one turns them on.
    pub fixed_features: Vec<&'a str>,
    pub loader: Loader<'a>,
    pub from_libc: Vec<String>,
    /// The declarations go into an inner crate of this name if a feature is fixed, or if libc is re-exported.
    /// Cargo then builds them while it builds libc.
    pub inner_crate: Option<String>,
    /// The name of a helper crate whose build script finds OpenCL.lib, and which only Windows builds. There is none if
    /// this crate has a build script anyway.
    pub sdk_crate: Option<String>,
    /// Where OpenCL.lib may be: a variable, and the folder below it for x86-64 and for other targets.
    pub sdks: Vec<[&'a str; 3]>,
    pub takes_first_sdk_only: bool,
    pub folders: &'a [String],
}

impl Package<'_> {
    /// The crate's name and its series: the numbers of its version up to the first that is not 0.
    pub fn folder(&self) -> String {
        let zeros = self.version.split('.').take_while(|number| *number == "0").count();
        let series: Vec<&str> = self.version.split(['.', '-', '+']).take(zeros + 1).collect();
        format!("{}-{}", self.name, series.join("."))
    }
}

pub fn plan<'a>(picker: &Picker<'a>) -> Result<Package<'a>> {
    let (profile, file) = (picker.profile, &picker.profile.file);
    let (package, mut features) = (&file.package, Vec::new());
    if !names::is_crate(package.name.get_ref()) {
        let message = format!("`{}` cannot be a crate's name", package.name);
        return Err(profile.error(&package.name, message));
    }
    if let Err(cause) = semver::Version::parse(package.version.get_ref()) {
        let message = format!("a crate's version has three numbers, as 1.2.3: {cause}");
        return Err(profile.error(&package.version, message));
    }
    let mut turned_on = package.default_features.iter().chain(&package.fixed_features);
    if let Some(name) = turned_on.find(|name| name.get_ref().starts_with('!')) {
        return Err(profile.error(name, "a default feature takes no `!`; leave it out instead"));
    }
    let mut exported = HashSet::from(["libc"]);
    if let Some(name) = package.from_libc.iter().find(|name| !exported.insert(name.get_ref())) {
        return Err(profile.error(name, format!("the crate would export `{name}` twice")));
    }
    let declared = file.features.keys().chain(file.hiding_features.keys());
    for name in declared.chain(&package.loader_feature) {
        let feature = name.get_ref().as_str();
        if !names::is_crate(feature)
            || ["default", "libc"].contains(&feature)
            || features.contains(&feature)
        {
            let message = format!("`{name}` is taken or cannot be a feature's name");
            return Err(profile.error(name, message));
        }
        features.push(feature);
    }
    features.sort_unstable();
    let loader_feature = package.loader_feature.as_ref();
    let known = |names: &'a [Name]| -> Result<Vec<&'a str>> {
        let feature = |name: &'a Name| match Some(name) == loader_feature {
            true => Ok(name.get_ref().as_str()),
            false => Ok(picker.condition(name)?.feature),
        };
        names.iter().map(feature).collect()
    };
    let mut default_features = known(&package.default_features)?;
    let fixed_features = known(&package.fixed_features)?;
    default_features.retain(|feature| !fixed_features.contains(feature));
    let loader = match loader_feature {
        _ if profile.always_loads => Loader::Always,
        Some(feature) => Loader::With(feature.get_ref()),
        None => Loader::Never,
    };
    let from_libc = package.from_libc.iter().map(|name| picker.identifier(name));
    let has_inner_crate = !package.from_libc.is_empty() || !fixed_features.is_empty();
    let windows = &file.windows;
    let has_folders = !windows.sdks.is_empty() || !windows.folders.is_empty();
    let has_sdk_crate = package.links.is_none() && loader != Loader::Always && has_folders;
    Ok(Package {
        name: package.name.get_ref(),
        version: package.version.get_ref(),
        links: package.links.as_deref(),
        features,
        default_features,
        loader,
        from_libc: from_libc.collect::<Result<_>>()?,
        inner_crate: has_inner_crate.then(|| format!("{}-declarations", package.name)),
        fixed_features,
        sdk_crate: has_sdk_crate.then(|| format!("{}-windows-sdk", package.name)),
        sdks: windows.sdks.iter().map(|sdk| [&*sdk.variable, &sdk.x86_64, &sdk.other]).collect(),
        takes_first_sdk_only: windows.first_only,
        folders: &windows.folders,
    })
}
