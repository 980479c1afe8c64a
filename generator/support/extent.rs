//! How many bytes of host memory a rectangular transfer covers.

/// Rows and slices in host memory. A pitch of zero means that they are packed.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Bytes in a row, rows in a slice, and slices.
    pub region: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Extent {
    /// The offset after the last byte when the first is at `origin`, or `None` on overflow.
    ///
    /// A driver may refuse a pitch that is too small, use it, or pack instead. So no stride counts
    /// as less than what it spans.
    #[inline]
    pub fn end(self, origin: &[usize; 3]) -> Option<usize> {
        let row = self.row_pitch.max(self.region[0]);
        let slice = self.slice_pitch.max(row.checked_mul(self.region[1])?);
        let last = |axis: usize| origin[axis].checked_add(self.region[axis].saturating_sub(1));
        let last_row = last(2)?.checked_mul(slice)?.checked_add(last(1)?.checked_mul(row)?)?;
        last_row.checked_add(origin[0])?.checked_add(self.region[0])
    }
}
