//! Builds the models that the registry's tests ask.

use clbind_registry::{Model, Overlay, Registry, Source};
use clbind_testkit::{Need, pinned_registry};

/// The pinned registry and the built-in overlay, with a vendor's additions to each.
pub fn model(xml: &str, toml: &str) -> Need<Model> {
    let added = Source::new("acme.xml", format!("<registry>{xml}</registry>"));
    let mut overlay = Overlay::builtin().unwrap();
    overlay.extend(&Source::new("acme.toml", toml)).unwrap();
    let pinned = Source::read(pinned_registry()?).unwrap();
    Ok(Model::resolve(Registry::parse(&[pinned, added]).unwrap(), overlay))
}
