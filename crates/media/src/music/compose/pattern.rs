//! Rhythms and figures, written a character to a sixteenth note.
//!
//! `X`, `x` and `o` strike hard, normally and softly; a digit strikes that note of the part; `-` holds and `.` rests.
//! Spaces are for the eye. A pattern is one or more bars long.

use serde::Deserialize;

pub(super) const STEPS_PER_BEAT: usize = 4;
pub(super) const STEPS_PER_BAR: usize = 16;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern {
    bars: Vec<Vec<Stroke>>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Stroke {
    /// The step within its bar at which the stroke starts.
    pub(super) step: usize,
    pub(super) steps: usize,
    pub(super) degree: usize,
    pub(super) velocity: f32,
}

impl Pattern {
    /// The pattern repeats for as long as it is asked.
    pub(super) fn bar(&self, index: usize) -> &[Stroke] {
        &self.bars[index % self.bars.len()]
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let signs: Vec<u8> = text.bytes().filter(|sign| *sign != b' ').collect();
        if signs.is_empty() || !signs.len().is_multiple_of(STEPS_PER_BAR) {
            return Err(format!("\"{text}\" is not whole bars of {STEPS_PER_BAR} steps"));
        }
        let mut bars = Vec::new();
        for signs in signs.chunks(STEPS_PER_BAR) {
            let mut strokes = Vec::new();
            for (step, sign) in signs.iter().enumerate() {
                let (degree, velocity) = match sign {
                    b'.' | b'-' => continue,
                    b'X' => (0, 1.0),
                    b'x' => (0, 0.75),
                    b'o' => (0, 0.42),
                    b'0'..=b'9' => (usize::from(sign - b'0'), if step % STEPS_PER_BEAT == 0 { 1.0 } else { 0.7 }),
                    _ => return Err(format!("\"{text}\" has an unknown sign")),
                };
                let steps = 1 + signs[step + 1..].iter().take_while(|sign| **sign == b'-').count();
                strokes.push(Stroke { step, steps, degree, velocity });
            }
            bars.push(strokes);
        }
        Ok(Self { bars })
    }
}
