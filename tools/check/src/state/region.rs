//! Contiguous and rectangular regions of memory, and whether two of them overlap.

/// Beyond this many rows, an overlap is not looked for.
const MOST_ROWS: usize = 1 << 14;

/// A box of up to three dimensions in linear memory. Its unit is bytes or, for an image, pixels. Its rows do not
/// overlap each other.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub start: u64,
    /// The width, the rows and the slices.
    pub size: [u64; 3],
    row_pitch: u64,
    slice_pitch: u64,
}

impl Region {
    pub fn contiguous(start: u64, length: u64) -> Self {
        Self::rectangular(start, [0; 3], [length, 1, 1], [length; 2])
    }

    pub fn rectangular(
        base: u64,
        origin: [u64; 3],
        size: [u64; 3],
        [row_pitch, slice_pitch]: [u64; 2],
    ) -> Self {
        let at_base = Self {
            start: base,
            size,
            row_pitch: row_pitch.max(1),
            slice_pitch: slice_pitch.max(1),
        };
        Self { start: at_base.row(origin[1], origin[2]).saturating_add(origin[0]), ..at_base }
    }

    pub fn moved(self, by: u64) -> Self {
        Self { start: self.start.saturating_add(by), ..self }
    }

    fn row(&self, row: u64, slice: u64) -> u64 {
        self.start
            .saturating_add(row.saturating_mul(self.row_pitch))
            .saturating_add(slice.saturating_mul(self.slice_pitch))
    }

    pub fn end(&self) -> u64 {
        self.row(self.size[1].saturating_sub(1), self.size[2].saturating_sub(1))
            .saturating_add(self.size[0])
    }

    /// Where each row starts.
    pub fn rows(&self) -> impl Iterator<Item = u64> {
        (0..self.size[2])
            .flat_map(move |slice| (0..self.size[1]).map(move |row| self.row(row, slice)))
    }

    /// Whether it contains all of `other`. If it has gaps, this is only true when the two are equal.
    pub fn covers(&self, other: &Self) -> bool {
        let has_no_gaps =
            self.size.into_iter().fold(1, u64::saturating_mul) == self.end() - self.start;
        self == other || (has_no_gaps && self.start <= other.start && other.end() <= self.end())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let rows = |region: &Self| region.size[1].saturating_mul(region.size[2]);
        let (few, many) = if rows(self) <= rows(other) { (self, other) } else { (other, self) };
        self.size[0].min(other.size[0]) > 0
            && self.start < other.end()
            && other.start < self.end()
            && few
                .rows()
                .take(MOST_ROWS)
                .any(|start| many.meets(start, start.saturating_add(few.size[0])))
    }

    /// Whether any row intersects `from..to`. It tests only the first row that ends after `from`.
    fn meets(&self, from: u64, to: u64) -> bool {
        let offset = from.saturating_add(1).saturating_sub(self.start.saturating_add(self.size[0]));
        let (slice, row) =
            (offset / self.slice_pitch, (offset % self.slice_pitch).div_ceil(self.row_pitch));
        let (slice, row) = if row < self.size[1] { (slice, row) } else { (slice + 1, 0) };
        slice < self.size[2] && self.row(row, slice) < to
    }
}

#[test]
fn regions_overlap_exactly_if_they_share_a_byte() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut region = || {
        let size = [random.u64(0..5), random.u64(1..4), random.u64(1..3)];
        let row_pitch = size[0].max(1) + random.u64(0..4);
        let start = random.u64(0..30);
        let slice_pitch = row_pitch * (size[1] + random.u64(0..2));
        let region = Region::rectangular(start, [0; 3], size, [row_pitch, slice_pitch]);
        let bytes = region.rows().flat_map(|start| start..start + size[0]);
        (region, std::collections::BTreeSet::from_iter(bytes))
    };
    for _ in 0..20_000 {
        let ((one, bytes), (other, others)) = (region(), region());
        assert_eq!(one.overlaps(&other), !bytes.is_disjoint(&others), "{bytes:?} {others:?}");
        assert!(!one.covers(&other) || bytes.is_superset(&others), "{bytes:?} {others:?}");
    }
}
