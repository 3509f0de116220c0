//! Wraps titles, and finds them a place.

use std::ops::Range;

use super::style::LINE_HEIGHT;
use super::words::{spread, text_of, tidy};
use super::{Position, Style, Typeface, breaks};
use crate::{Span, Title, Word};

/// The largest type size, as a share of the picture's shorter side.
const LARGEST_EM: f64 = 0.105;
/// Titles take at most this share of the picture's height, so that the picture still shows.
const MOST_HEIGHT: f64 = 0.5;
const HEADLINE_HEIGHT: f64 = 0.15;
const SHRINK: f64 = 0.92;
const SMALLEST_EM: f64 = 1.0;

pub(super) struct TitleLayout {
    pub(super) span: Span,
    pub(super) lines: Vec<String>,
    pub(super) em: f64,
    /// The rows of pixels in whose middle it stands.
    pub(super) band: Range<f64>,
}

/// Titles that are up together stand one above another.
pub(super) fn place(titles: &[Title], has_subtitles: bool, style: &Style, typeface: &dyn Typeface) -> Vec<TitleLayout> {
    let (area, subtitles) = (style.text_rows(), style.band());
    let area = match style.position {
        _ if !has_subtitles => area,
        Position::Top => subtitles.end..area.end,
        Position::Bottom | Position::Middle => area.start..subtitles.start,
    };
    // A face fills the middle of a picture that is not wide, so there the titles stand above it.
    let is_wide = style.format.width > style.format.height;
    let share = if is_wide { MOST_HEIGHT } else { HEADLINE_HEIGHT };
    let height = (area.end - area.start).min(share * f64::from(style.format.height));
    let top = if is_wide { (area.start + area.end - height) / 2.0 } else { area.start };
    let mut layouts = Vec::new();
    // Titles that merely follow one another are not up together.
    for stretch in Span::merged(titles.iter().map(|title| title.span), -1e-6) {
        let together: Vec<_> = titles.iter().filter(|title| stretch.overlap(title.span) > 1e-6).collect();
        let (mut free_from, mut rows) = (Vec::<f64>::new(), Vec::new());
        for title in &together {
            let row = free_from.iter().position(|time| *time <= title.span.start).unwrap_or(free_from.len());
            free_from.resize(free_from.len().max(row + 1), 0.0);
            free_from[row] = title.span.end;
            rows.push(row as f64);
        }
        let each = height / free_from.len() as f64;
        for (title, row) in together.into_iter().zip(rows) {
            layouts.push(wrap(title, top + row * each..top + (row + 1.0) * each, style, typeface));
        }
    }
    layouts
}

/// The title is set as large as fits with no word broken.
fn wrap(title: &Title, band: Range<f64>, style: &Style, typeface: &dyn Typeface) -> TitleLayout {
    let paragraph = |line: &str| breaks::unbreakable(&spread(&tidy(line), &[Span::new(0.0, 1.0)]), &|_| true);
    let paragraphs: Vec<_> = title.text.lines().map(paragraph).filter(|words| !words.is_empty()).collect();
    let line_height = title.text.chars().map(|character| typeface.family(character).1).fold(LINE_HEIGHT, f64::max);
    let mut em = LARGEST_EM * f64::from(style.format.width.min(style.format.height));
    loop {
        let fits = |words: &[Word]| typeface.width(&text_of(words)) * em <= style.text_width();
        let counts = paragraphs.iter().map(|words| breaks::fewest_lines(words, &fits));
        let is_low_enough = counts.clone().sum::<usize>() as f64 * line_height * em <= band.end - band.start;
        if em <= SMALLEST_EM || is_low_enough && paragraphs.iter().all(|words| words.chunks(1).all(fits)) {
            let lines =
                paragraphs.iter().zip(counts).flat_map(|(words, count)| breaks::into_even_lines(words, count, &fits));
            return TitleLayout { span: title.span, lines: lines.map(text_of).collect(), em, band };
        }
        em *= SHRINK;
    }
}
