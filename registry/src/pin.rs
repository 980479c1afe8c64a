//! The pinned release of cl.xml, and how to find it.

use crate::{Diagnostic, Result, Source, source::MAX_BYTES};
use serde::Deserialize;
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

/// The release of cl.xml that an overlay is written for, with its hash and the places that have it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pin {
    /// The release's tag.
    pub tag: String,
    /// The commit that the tag names.
    pub commit: String,
    /// The SHA-256 of the file.
    pub sha256: String,
    /// The git repository that has the tag.
    pub repository: String,
    /// The file's address, with `{commit}` in the place of the commit.
    pub address: String,
    /// Folders, relative to the checkout, that hold `TAG/cl.xml`.
    pub mirrors: Vec<PathBuf>,
}

/// The places where [`Pin::find`] looks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Search {
    /// A file that the user named. If there is one, no other place is tried.
    pub named: Option<PathBuf>,
    /// Where a copy is kept.
    pub cache: Option<PathBuf>,
    /// The checkout that the mirror folders are relative to.
    pub checkout: Option<PathBuf>,
    /// Whether downloading is forbidden.
    pub offline: bool,
    /// Whether the cache must be left as it is.
    pub read_only: bool,
}

impl Search {
    /// Follows `CL_XML` and `CARGO_NET_OFFLINE`, and in a checkout uses its cache and mirrors.
    pub fn new(checkout: Option<&Path>) -> Self {
        Self {
            named: env::var_os("CL_XML").filter(|path| !path.is_empty()).map(PathBuf::from),
            cache: checkout.map(|root| root.join("registry").join("cl.xml")),
            checkout: checkout.map(Path::to_owned),
            offline: env::var("CARGO_NET_OFFLINE")
                .is_ok_and(|value| value == "true" || value == "1"),
            read_only: false,
        }
    }
}

impl Pin {
    /// The release that the built-in overlay is written for.
    pub fn builtin() -> Result<Self> {
        Source::new("pin.toml", include_str!("../pin.toml")).parse_toml()
    }

    /// The address of the file.
    pub fn url(&self) -> String {
        self.address.replace("{commit}", &self.commit)
    }

    /// The files in which mirrors would hold this release.
    pub fn mirror_files(&self, checkout: &Path) -> Vec<PathBuf> {
        self.mirrors
            .iter()
            .map(|mirror| checkout.join(mirror).join(&self.tag).join("cl.xml"))
            .collect()
    }

    /// Looks in the named file, the cache, the mirrors and at the address, and checks the hash.
    pub fn find(&self, search: &Search) -> Result<Source> {
        let read = |path: &PathBuf| {
            Source::read(path).and_then(|source| self.verify(source, &path.display()))
        };
        if let Some(path) = &search.named {
            return read(path).map_err(|cause| Diagnostic::new(format!("CL_XML: {cause}")));
        }
        let mut tried = vec!["set CL_XML to a copy of the file".to_owned()];
        match search.cache.as_ref().map(read) {
            Some(Ok(source)) => return Ok(source),
            Some(Err(cause)) => tried.push(format!("put it in the cache ({cause})")),
            None => {}
        }
        for path in search.checkout.iter().flat_map(|root| self.mirror_files(root)) {
            match read(&path) {
                Ok(source) => return Ok(self.keep(source, search)),
                Err(cause) => tried.push(format!("put it in a mirror ({cause})")),
            }
        }
        let url = self.url();
        match search.offline {
            true => tried.push(format!(
                "allow the download of {url} (--offline or CARGO_NET_OFFLINE forbids it)"
            )),
            false => match self.download().and_then(|source| self.verify(source, &url)) {
                Ok(source) => return Ok(self.keep(source, search)),
                Err(cause) => tried.push(format!("let it be downloaded ({cause})")),
            },
        }
        Err(Diagnostic::new(format!(
            "cl.xml {} was not found. Do one of these:\n  - {}",
            self.tag,
            tried.join("\n  - ")
        )))
    }

    /// Downloads the file with `curl`, without checking its hash.
    pub fn download(&self) -> Result<Source> {
        let url = self.url();
        let output = Command::new("curl")
            .args(["--fail", "--silent", "--show-error", "--location", "--globoff"])
            .args(["--proto", "=http,https"])
            .args(["--connect-timeout", "5", "--max-time", "30"])
            .args(["--max-filesize", &MAX_BYTES.to_string()])
            .args(["--url", &url])
            .stdin(Stdio::null())
            .output()
            .map_err(|error| Diagnostic::new(format!("cannot run curl to get {url}: {error}")))?;
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(Diagnostic::new(format!("cannot download {url}: {}", cause.trim())));
        }
        Source::from_bytes(&url, output.stdout)
    }

    /// Returns `source` if it has the pinned hash. An error names it as `origin`.
    pub fn verify(&self, source: Source, origin: &dyn std::fmt::Display) -> Result<Source> {
        match source.sha256() {
            found if found == self.sha256 => Ok(source),
            found => Err(Diagnostic::new(format!(
                "{origin} has the SHA-256 {found}, but cl.xml {} has {}",
                self.tag, self.sha256
            ))),
        }
    }

    fn keep(&self, source: Source, search: &Search) -> Source {
        if let Some(cache) = search.cache.as_ref().filter(|_| !search.read_only) {
            // The cache is checked whenever it is read, so a failed or partial write costs only time.
            _ = cache.parent().map(fs::create_dir_all);
            _ = fs::write(cache, source.text());
        }
        source
    }
}
