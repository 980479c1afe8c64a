//! Plans the manifest and the README of a generated crate.

use super::module::Module;
use crate::{Selection, names};
use clbind_registry::{Result, Source, suggestion};

const DESCRIPTION: &str = "OpenCL bindings, generated from the Khronos registry";

/// The metadata and the features of a generated crate.
pub struct Package<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
    pub repository: Option<&'a str>,
    /// The user's own front page.
    pub readme: Option<String>,
    /// The features that it has beside one for each module.
    pub features: Vec<Feature>,
    pub default_features: Vec<String>,
}

/// A feature that is not a module's.
#[derive(Clone, Copy)]
pub enum Feature {
    Loader,
    Link,
    Names,
    Half,
    Std,
    Implement,
    Layer,
    Owned,
    Cache,
}

impl Feature {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loader => "loader",
            Self::Link => "link",
            Self::Names => "names",
            Self::Half => "half",
            Self::Std => "std",
            Self::Implement => "implement",
            Self::Layer => "layer",
            Self::Owned => "owned",
            Self::Cache => "cache",
        }
    }

    fn is_asked_for(self, selection: &Selection) -> bool {
        match self {
            Self::Loader => selection.loader,
            Self::Link => selection.link,
            Self::Names => selection.names,
            Self::Std => selection.std,
            Self::Layer => selection.layer,
            Self::Owned => selection.owned,
            Self::Half | Self::Implement | Self::Cache => false,
        }
    }
}

/// Plans the package. There is none if the output is a module for an existing crate.
pub fn plan<'a>(
    selection: &'a Selection,
    modules: &[Module<'_>],
    features: Vec<Feature>,
) -> Result<Option<Package<'a>>> {
    let stated = &selection.package;
    let default_features = default_features(selection, modules, &features)?;
    if selection.is_module() {
        return Ok(None);
    }
    let name = stated.name.as_deref().unwrap_or("opencl-bindings");
    if !names::is_crate(name) {
        let message = format!("`{name}` cannot be a crate's name; give another");
        return Err(selection.error(name, message));
    }
    let readme = stated.readme.as_ref().map(Source::read).transpose()?;
    Ok(Some(Package {
        name,
        version: stated.version.as_deref().unwrap_or("0.1.0"),
        description: stated.description.as_deref().unwrap_or(DESCRIPTION),
        repository: stated.repository.as_deref(),
        readme: readme.map(|source| source.text().trim_start_matches('\u{feff}').to_owned()),
        features,
        default_features,
    }))
}

fn default_features(
    selection: &Selection,
    modules: &[Module<'_>],
    further: &[Feature],
) -> Result<Vec<String>> {
    let module_names = || modules.iter().map(|module| module.name.as_str());
    let known = || {
        module_names()
            .chain(further.iter().map(|feature| feature.name()))
            .chain(["all-extensions", "experimental"])
    };
    let mut features: Vec<String> = match &selection.default_features {
        Some(features) => features.clone(),
        None => module_names().map(str::to_owned).collect(),
    };
    let mut stated = selection.default_features.iter().flatten();
    if let Some(unknown) = stated.find(|feature| !known().any(|name| name == *feature)) {
        let hint = suggestion(unknown, known());
        let message = format!("the selection has no feature `{unknown}`{hint}");
        return Err(selection.error(unknown, message));
    }
    let asked_for = further.iter().filter(|feature| feature.is_asked_for(selection));
    features.extend(asked_for.map(|feature| feature.name().to_owned()));
    Ok(features)
}
