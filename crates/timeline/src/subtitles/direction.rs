//! Which way a line runs, and the invisible marks that tell the renderer.
//!
//! Renderers go by a line's first letter, which is wrong for a Hebrew sentence that opens with "iPhone".

use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Direction {
    #[default]
    LeftToRight,
    RightToLeft,
}

/// Follows the characters of one line. libass does not pair brackets, so in a Hebrew line it would part the last one
/// of "Final Cut (Pro)" from the Latin words.
#[derive(Debug, Default)]
pub(super) struct Brackets {
    line: Direction,
    last_letter: Option<Direction>,
    /// The direction of the letter before each bracket that is open.
    open: Vec<Option<Direction>>,
}

impl Direction {
    /// A third of the letters make a text right-to-left: those scripts leave out vowels, and quote Latin names often.
    pub(super) fn of_text<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let letters = parts.into_iter().flat_map(str::chars).filter_map(Self::of_letter);
        let balance: i64 = letters.map(|letter| if letter == Self::RightToLeft { 2 } else { -1 }).sum();
        if balance > 0 { Self::RightToLeft } else { Self::LeftToRight }
    }

    /// The direction of a line in a text of this one.
    pub(super) fn of_line(self, line: &str) -> Self {
        let letters = || line.chars().filter_map(Self::of_letter);
        let is_foreign = [letters().next(), letters().next_back()] == [Some(Self::LeftToRight); 2];
        if self == Self::RightToLeft && !is_foreign { self } else { Self::of_text([line]) }
    }

    pub(super) fn mark(self) -> char {
        match self {
            Self::LeftToRight => '\u{200e}',
            Self::RightToLeft => '\u{200f}',
        }
    }

    fn of_letter(character: char) -> Option<Self> {
        match CodePointMapData::<BidiClass>::new().get(character) {
            BidiClass::LeftToRight => Some(Self::LeftToRight),
            BidiClass::RightToLeft | BidiClass::ArabicLetter => Some(Self::RightToLeft),
            _ => None,
        }
    }
}

impl Brackets {
    pub(super) fn in_line(line: Direction) -> Self {
        Self { line, ..Self::default() }
    }

    /// The mark to write after this character, if it needs one.
    pub(super) fn mark_after(&mut self, character: char) -> Option<char> {
        self.last_letter = Direction::of_letter(character).or(self.last_letter);
        match character {
            '(' | '[' => self.open.push(self.last_letter),
            ')' | ']' => {
                let before = self.open.pop()??;
                if (before, self.last_letter) == (self.line, Some(self.line)) {
                    return None;
                }
                // A pair runs against the line only if what it holds and what stands before it both do.
                let pair = if self.last_letter == Some(before) { before } else { self.line };
                self.last_letter = Some(pair);
                return Some(pair.mark());
            }
            _ => {}
        }
        None
    }
}

pub(super) fn has_right_to_left(text: &str) -> bool {
    text.chars().any(|character| Direction::of_letter(character) == Some(Direction::RightToLeft))
}

#[test]
fn a_closing_bracket_takes_the_direction_of_its_pair() {
    let marks = |direction, line: &str| {
        let mut brackets = Brackets::in_line(direction);
        line.chars().filter_map(|character| brackets.mark_after(character)).collect::<String>()
    };
    assert_eq!(marks(Direction::RightToLeft, "את Final Cut (Pro) אתמול"), "\u{200e}");
    assert_eq!(marks(Direction::RightToLeft, "אווטאר (Avatar) 3 פעמים"), "\u{200f}");
    assert_eq!(marks(Direction::LeftToRight, "plain (text) 3"), "");
}
