//! How many bytes of host memory a rectangular transfer covers.

use super::{
    call::Call,
    error::{Problem, Result},
};

/// The layout of a rectangle of rows and slices in host memory. A pitch of zero means that they are packed.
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

impl Call {
    /// Refuses a pitch that is too small. With an origin, no size is safe for one: NVIDIA's driver
    /// then takes a slice to be as high as the origin and the region together.
    #[inline]
    pub fn spans(self, [row_name, slice_name]: [&'static str; 2], extent: Extent) -> Result<()> {
        let Extent { region: [width, rows, _], row_pitch, slice_pitch } = extent;
        let slice_size = row_pitch.max(width).saturating_mul(rows);
        let pitches = [(row_name, row_pitch, width), (slice_name, slice_pitch, slice_size)];
        for (argument, pitch, needed) in pitches {
            if pitch != 0 && pitch < needed {
                return self.refuse(argument, Problem::PitchTooSmall { pitch, needed });
            }
        }
        Ok(())
    }
}
