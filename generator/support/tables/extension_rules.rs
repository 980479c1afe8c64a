//! The rules for whether a driver has an extension. The constructors, `Capabilities`, layers and stand-in
//! crates each ask the driver in their own way, and all decide here.

/// A major, a minor and a patch number.
pub type Revision = [u32; 3];

/// What a platform or a device says of one extension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Absent,
    /// With its revision, which drivers before OpenCL 3.0 do not report.
    Listed(Option<Revision>),
}

/// The revisions of an extension that have the signatures of these bindings.
#[derive(Clone, Copy, Debug)]
pub struct Accepted {
    /// The first and the last of each range. Without any, every revision will do.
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

    /// The entry that counts for a platform: one that fits, be it the platform's `own` or that of any of its
    /// devices. If none fits, it is the first that is listed.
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

/// The entry that counts for a device: its `own`, or else its platform's.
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
