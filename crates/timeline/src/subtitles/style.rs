//! How large text is and where it stands.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::languages::is_mostly_wide;
use super::{Colour, Lettering, Position, Size, Typeface};
use crate::language::is_hangul;
use crate::{Corner, Format, Mark, Sequence, is_wide};

const LATIN_LINE: usize = 42;
const WIDE_LINE: usize = 16;
/// The height of a line in ems, in all but the tallest fonts.
pub(super) const LINE_HEIGHT: f64 = 1.5;
/// The height in ems of two lines, with their box.
const CUE_HEIGHT: f64 = 2.0 * LINE_HEIGHT + 0.5;

/// Lengths are in pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Style {
    pub format: Format,
    pub lettering: Lettering,
    pub colour: Colour,
    pub position: Position,
    pub em: f64,
    pub mark_em: f64,
    pub side_margin: f64,
    /// The margins of subtitles and titles, which also keep clear of a text watermark.
    pub top_margin: f64,
    pub bottom_margin: f64,
}

impl Style {
    pub fn of(sequence: &Sequence) -> Self {
        let (format, settings) = (sequence.format, sequence.subtitles());
        let (lettering, colour, size, position) = settings
            .map(|settings| (settings.lettering, settings.colour, settings.size, settings.position))
            .unwrap_or_default();
        let shorter_side = f64::from(format.width.min(format.height));
        let share = match size {
            Size::Small => 0.042,
            Size::Medium => 0.054,
            Size::Large => 0.07,
        };
        let (em, mark_em) = (shorter_side * share, shorter_side * 0.034);
        let [mut top_margin, side_margin, mut bottom_margin] = format.margins();
        let watermark = sequence.watermark().filter(|watermark| matches!(watermark.mark, Mark::Text(_)));
        match watermark.map(|watermark| watermark.corner) {
            Some(Corner::TopLeft | Corner::TopRight) => top_margin += mark_em * LINE_HEIGHT,
            Some(Corner::BottomLeft | Corner::BottomRight) => bottom_margin += mark_em * LINE_HEIGHT,
            None => {}
        }
        Self { format, lettering, colour, position, em, mark_em, side_margin, top_margin, bottom_margin }
    }

    /// The widest line that fits, in ems.
    pub fn line_width(&self) -> f64 {
        self.text_width() / self.em - 2.0 * self.padding()
    }

    /// The rows of pixels that subtitles can reach.
    pub fn band(&self) -> Range<f64> {
        let (rows, height) = (self.text_rows(), CUE_HEIGHT * self.em);
        let top = match self.position {
            Position::Bottom => rows.end - height,
            Position::Middle => (f64::from(self.format.height) - height) / 2.0,
            Position::Top => rows.start,
        };
        top..top + height
    }

    pub(super) fn fits(&self, line: &str, typeface: &dyn Typeface) -> bool {
        // The vowel and tone marks of Thai, Arabic and the like take no room of their own.
        let all = line.chars().filter(|character| !is_combining_mark(*character)).count();
        let (wide, hangul) = (line.matches(is_wide).count(), line.matches(is_hangul).count());
        // A Chinese name leaves an English line its length.
        let is_short = if is_mostly_wide(line) { all <= WIDE_LINE } else { all + 2 * wide + hangul <= LATIN_LINE };
        is_short && typeface.width(line) <= self.line_width()
    }

    /// The distance in ems from the letters to the edge of their box.
    pub(super) fn padding(&self) -> f64 {
        if self.lettering == Lettering::Boxed { 0.22 } else { 0.0 }
    }

    pub(super) fn text_width(&self) -> f64 {
        f64::from(self.format.width) - 2.0 * self.side_margin
    }

    pub(super) fn text_rows(&self) -> Range<f64> {
        self.top_margin..f64::from(self.format.height) - self.bottom_margin
    }
}
