//! What layout and writing need to know of fonts.

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, EmojiModifier, EmojiPresentation};
use unicode_normalization::char::is_combining_mark;

use crate::is_wide;
use crate::language::is_hangul;

const KEYCAP: char = '\u{20e3}';

/// The fonts at hand.
pub trait Typeface {
    /// The width of the text in ems.
    fn width(&self, text: &str) -> f64;
    /// The family that draws this character, and its line height in ems.
    fn family(&self, character: char) -> (&str, f64);
    /// The shape to draw in place of a character whose font the renderer cannot use, as with colour emoji.
    fn outline(&self, _character: char) -> Option<&Outline> {
        None
    }
}

/// A shape in one colour. Lengths are in ems, and points count from its top left corner.
#[derive(Debug, Clone, PartialEq)]
pub struct Outline {
    pub width: f64,
    pub height: f64,
    /// How far it reaches below the baseline.
    pub descent: f64,
    /// Closed polygons. A hole winds the other way.
    pub contours: Vec<Vec<[f64; 2]>>,
}

/// The typeface for text that a player draws, in a font of its own choosing.
#[derive(Debug, Clone, Copy)]
pub struct AnyTypeface;

impl Typeface for AnyTypeface {
    fn width(&self, text: &str) -> f64 {
        let emoji = CodePointSetData::new::<EmojiPresentation>();
        let width = |character: char| match character {
            _ if character.is_ascii() => 0.54,
            _ if is_combining_mark(character) || !needs_glyph(character) => 0.0,
            _ if is_wide(character) || is_hangul(character) || emoji.contains(character) => 1.0,
            _ => 0.54,
        };
        text.chars().map(width).sum()
    }

    fn family(&self, _: char) -> (&str, f64) {
        ("Arial", 1.15)
    }
}

/// False for controls and invisible characters, and for the skin tones and keycaps that emoji in one colour go without.
pub fn needs_glyph(character: char) -> bool {
    let is_decoration = character == KEYCAP || CodePointSetData::new::<EmojiModifier>().contains(character);
    !character.is_control() && !is_invisible(character) && !is_decoration
}

/// Joiners, direction marks and the like, which steer the letters around them.
pub(super) fn is_invisible(character: char) -> bool {
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
}
