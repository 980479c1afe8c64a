//! The manifest and the front page of a generated crate.

use super::module::Module;
use crate::{Selection, names};
use clbind_registry::{Result, Source, suggestion};

const DESCRIPTION: &str = "OpenCL bindings, generated from the Khronos registry";

pub struct Package<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
    pub repository: Option<&'a str>,
    /// The user's own front page.
    pub readme: Option<String>,
    pub default_features: Vec<String>,
}

/// There is none for a module, which goes into a crate that exists. `loading` says whether the output can
/// have the features `loader`, `link`, `names`, `std`, `implement` and `layer`.
pub fn plan<'a>(
    selection: &'a Selection,
    modules: &[Module<'_>],
    loading: [bool; 6],
) -> Result<Option<Package<'a>>> {
    let (stated, default_features) =
        (&selection.package, default_features(selection, modules, loading)?);
    if selection.is_module() {
        return Ok(None);
    }
    let name = stated.name.as_deref().unwrap_or("opencl-bindings");
    if !names::is_crate(name) {
        return Err(
            selection.error(name, format!("`{name}` cannot be a crate's name; give another"))
        );
    }
    let readme = stated.readme.as_ref().map(Source::read).transpose()?;
    Ok(Some(Package {
        name,
        version: stated.version.as_deref().unwrap_or("0.1.0"),
        description: stated.description.as_deref().unwrap_or(DESCRIPTION),
        repository: stated.repository.as_deref(),
        readme: readme.map(|source| source.text().trim_start_matches('\u{feff}').to_owned()),
        default_features,
    }))
}

fn default_features(
    selection: &Selection,
    modules: &[Module<'_>],
    loading: [bool; 6],
) -> Result<Vec<String>> {
    let loading = [
        ("loader", selection.loader),
        ("link", selection.link),
        ("names", selection.names),
        ("std", selection.std),
        ("implement", false),
        ("layer", selection.layer),
    ]
    .into_iter()
    .zip(loading)
    .filter_map(|(feature, is_there)| is_there.then_some(feature));
    let module_names = || modules.iter().map(|module| module.name.as_str());
    let known = || {
        module_names()
            .chain(loading.clone().map(|(name, _)| name))
            .chain(["all-extensions", "experimental"])
            .chain((!selection.sys_only).then_some("half"))
    };
    let mut features: Vec<String> = match &selection.default_features {
        Some(features) => features.clone(),
        None => module_names().map(str::to_owned).collect(),
    };
    let stated = selection.default_features.iter().flatten();
    if let Some(unknown) = stated.into_iter().find(|feature| !known().any(|name| name == *feature))
    {
        return Err(selection.error(
            unknown,
            format!("the selection has no feature `{unknown}`{}", suggestion(unknown, known())),
        ));
    }
    features.extend(loading.clone().filter(|(_, is_on)| *is_on).map(|(name, _)| name.to_owned()));
    Ok(features)
}
