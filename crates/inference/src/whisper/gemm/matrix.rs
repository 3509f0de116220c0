//! One thread's part of ggml's matrices.

use std::arch::x86_64::__m512;
use std::ffi::c_void;
use std::ops::Range;

/// How many rows are worked on at once: two vectors' lanes.
pub(super) const PANEL: usize = 32;

/// The left matrix's rows, or the right matrix's columns.
pub(super) struct Matrix<'a, T>(pub(super) Vec<&'a [T]>);

pub(super) struct Results {
    first: *mut f32,
    /// The distance from one column to the next.
    stride: usize,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl<'a, T> Matrix<'a, T> {
    /// # Safety
    /// Each of these `lines` must have `length` values, which nothing writes to meanwhile.
    pub(super) unsafe fn new(first: *const c_void, stride: usize, lines: Range<usize>, length: usize) -> Self {
        // SAFETY: the caller's promise.
        let line = |line: usize| unsafe { std::slice::from_raw_parts(first.cast::<T>().add(line * stride), length) };
        Self(lines.map(line).collect())
    }

    /// `N` lines at a time, with the number of the first. The last line fills up the last group.
    pub(super) fn groups<const N: usize>(&self) -> impl Iterator<Item = (usize, [&'a [T]; N])> {
        let group = |lines: &[&'a [T]]| std::array::from_fn(|index| lines[index.min(lines.len() - 1)]);
        (0..).step_by(N).zip(self.0.chunks(N).map(group))
    }
}

impl Results {
    /// # Safety
    /// These rows of these columns must exist, and nothing else may use them meanwhile.
    pub(super) unsafe fn new(first: *mut f32, stride: usize, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self { first, stride, rows, columns }
    }

    /// Writes a panel of each of several columns, less what lies outside this part.
    #[inline]
    pub(super) fn store(&mut self, row: usize, column: usize, panels: &[[__m512; 2]]) {
        let top = self.rows.start + row;
        let count = self.rows.end.saturating_sub(top);
        for (column, panel) in self.columns.clone().skip(column).zip(panels) {
            let to = self.first.wrapping_add(column * self.stride + top);
            // SAFETY: only this part is written, and a panel holds `PANEL` numbers.
            unsafe {
                match count {
                    PANEL.. => to.cast::<[__m512; 2]>().write_unaligned(*panel),
                    _ => to.copy_from_nonoverlapping(panel.as_ptr().cast(), count),
                }
            }
        }
    }
}
