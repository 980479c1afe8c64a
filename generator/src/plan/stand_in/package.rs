//! The manifest and the build script of a stand-in crate.

use super::picks::Picker;
use crate::names;
use clbind_registry::Result;
use std::collections::HashSet;

pub struct Package<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub links: Option<&'a str>,
    pub features: Vec<&'a str>,
    pub default_features: Vec<&'a str>,
    pub from_libc: Vec<String>,
    /// If libc is re-exported, the declarations go into an inner crate of this name, which cargo builds while
    /// it builds libc.
    pub inner_crate: Option<String>,
    /// The crate, built for Windows only, that finds OpenCL.lib, unless this one has a build script anyway.
    pub sdk_crate: Option<String>,
    /// Where OpenCL.lib may be: a variable, and the folder below it for x86-64 and for other targets.
    pub sdks: Vec<[&'a str; 3]>,
    pub takes_first_sdk_only: bool,
    pub folders: &'a [String],
}

pub fn plan<'a>(picker: &Picker<'a>) -> Result<Package<'a>> {
    let (profile, file) = (picker.profile, &picker.profile.file);
    let (package, mut features) = (&file.package, Vec::new());
    if !names::is_crate(package.name.get_ref()) {
        return Err(
            profile.error(&package.name, format!("`{}` cannot be a crate's name", package.name))
        );
    }
    if let Err(cause) = semver::Version::parse(package.version.get_ref()) {
        let message = format!("a crate's version has three numbers, as 1.2.3: {cause}");
        return Err(profile.error(&package.version, message));
    }
    if let Some(name) = package.default_features.iter().find(|name| name.get_ref().starts_with('!'))
    {
        return Err(profile.error(name, "a default feature takes no `!`; leave it out instead"));
    }
    let mut exported = HashSet::from(["libc"]);
    if let Some(name) = package.from_libc.iter().find(|name| !exported.insert(name.get_ref())) {
        return Err(profile.error(name, format!("the crate would export `{name}` twice")));
    }
    for name in file.features.keys().chain(file.hiding_features.keys()) {
        let feature = name.get_ref().as_str();
        if !names::is_crate(feature)
            || ["default", "libc"].contains(&feature)
            || features.contains(&feature)
        {
            return Err(
                profile.error(name, format!("`{name}` is taken or cannot be a feature's name"))
            );
        }
        features.push(feature);
    }
    features.sort_unstable();
    Ok(Package {
        name: package.name.get_ref(),
        version: package.version.get_ref(),
        links: package.links.as_deref(),
        features,
        default_features: package
            .default_features
            .iter()
            .map(|name| Ok(picker.condition(name)?.feature))
            .collect::<Result<_>>()?,
        from_libc: package
            .from_libc
            .iter()
            .map(|name| picker.identifier(name))
            .collect::<Result<_>>()?,
        inner_crate: (!package.from_libc.is_empty())
            .then(|| format!("{}-declarations", package.name)),
        sdk_crate: (package.links.is_none()
            && file.windows.sdks.len() + file.windows.folders.len() > 0)
            .then(|| format!("{}-windows-sdk", package.name)),
        sdks: file
            .windows
            .sdks
            .iter()
            .map(|sdk| [&*sdk.variable, &sdk.x86_64, &sdk.other])
            .collect(),
        takes_first_sdk_only: file.windows.first_only,
        folders: &file.windows.folders,
    })
}
