//! The rules that decide whether a driver has an extension, given what it lists. The table constructors,
//! `Capabilities`, layers and stand-in crates each query the driver in their own way, and share these rules.

/// The revision of an extension: its major, minor and patch numbers.
pub type Revision = [u32; 3];

/// What a platform or a device says of one extension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Absent,
    /// It is listed. Drivers before OpenCL 3.0 do not report the revision.
    Listed(Option<Revision>),
}

/// The revisions of an extension that have the signatures of these bindings.
#[derive(Clone, Copy, Debug)]
pub struct Accepted {
    /// The first and the last revision of each accepted range. If there is no range, every revision is accepted.
    pub ranges: &'static [[Revision; 2]],
    /// Whether a driver that reports no revision is refused.
    pub needs_revision: bool,
}

impl Accepted {
    pub const ALL: Self = Self { ranges: &[], needs_revision: false };

    #[inline]
    pub fn fits(self, entry: Entry) -> bool {
        match entry {
            Entry::Absent => false,
            Entry::Listed(_) if self.ranges.is_empty() => true,
            Entry::Listed(None) => !self.needs_revision,
            Entry::Listed(Some(found)) => {
                self.ranges.iter().any(|[first, last]| *first <= found && found <= *last)
            }
        }
    }

    /// Decides what a platform has: its `own` entry if that is accepted, or else the first accepted one of its devices.
    /// If none is accepted, the result is the first that is listed at all, so that an error can name its revision.
    pub fn on_platform<Devices: IntoIterator<Item = Result<Entry, E>>, E>(
        self,
        own: Entry,
        devices: impl FnOnce() -> Result<Devices, E>,
    ) -> Result<Entry, E> {
        let mut best = own;
        if !self.fits(own) {
            for entry in devices()? {
                let entry = entry?;
                if self.fits(entry) {
                    return Ok(entry);
                } else if best == Entry::Absent {
                    best = entry;
                }
            }
        }
        Ok(best)
    }
}

/// Decides what a device has: its `own` entry or, if it does not list the extension, its platform's.
pub fn on_device<E>(own: Entry, platform: impl FnOnce() -> Result<Entry, E>) -> Result<Entry, E> {
    if own == Entry::Absent { platform() } else { Ok(own) }
}

/// Whether `name` is in a list of extensions, which has spaces between them.
#[inline]
pub fn is_among(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

/// Reads `OpenCL MAJOR.MINOR`, which the vendor's own words may follow.
#[inline]
pub fn parse_version(text: &str) -> Option<[u32; 2]> {
    let (major, rest) = text.strip_prefix("OpenCL ")?.split_once('.')?;
    let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some([major.parse().ok()?, minor.parse().ok()?])
}
