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
    #[inline]
    pub fn pitches(self) -> Option<(usize, usize)> {
        let row = if self.row_pitch == 0 { self.region[0] } else { self.row_pitch };
        let slice =
            if self.slice_pitch == 0 { row.checked_mul(self.region[1])? } else { self.slice_pitch };
        Some((row, slice))
    }

    /// The offset after the last byte when the first is at `origin`, or `None` on overflow.
    #[inline]
    pub fn end(self, origin: &[usize; 3]) -> Option<usize> {
        let (row, slice) = self.pitches()?;
        let last = |axis: usize| origin[axis].checked_add(self.region[axis].saturating_sub(1));
        let last_row = last(2)?.checked_mul(slice)?.checked_add(last(1)?.checked_mul(row)?)?;
        last_row.checked_add(origin[0])?.checked_add(self.region[0])
    }
}
