//! Chords, and the pitches that each role takes from them. Pitches are MIDI note numbers.

use serde::Deserialize;

/// B1: any lower, and a phone would play none of the bass's first few harmonics.
const LOWEST_BASS: i32 = 35;
const LOWEST_VOICE: i32 = 55;
const LOWEST_MELODY: i32 = 67;
const NUMERALS: [&str; 7] = ["I", "II", "III", "IV", "V", "VI", "VII"];
const MAJOR_SCALE: [i32; 7] = [0, 2, 4, 5, 7, 9, 11];

/// A chord is written as a Roman numeral: capitals for major, `b` before it for a flattened root, and `7`,
/// `maj7`, `add9` or `sus4` after.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Chord {
    /// Semitones above the tonic, root first.
    tones: Vec<i32>,
}

impl TryFrom<String> for Chord {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let unknown = || format!("\"{name}\" is not a chord");
        let (flat, rest) = name.strip_prefix('b').map_or((0, name.as_str()), |rest| (1, rest));
        let (numeral, colour) = rest.split_at(rest.find(|sign| !"IViv".contains(sign)).unwrap_or(rest.len()));
        let degree = NUMERALS.iter().position(|known| known.eq_ignore_ascii_case(numeral)).ok_or_else(unknown)?;
        let third = if numeral == NUMERALS[degree] { 4 } else { 3 };
        let intervals: &[i32] = match colour {
            "" => &[0, third, 7],
            "7" => &[0, third, 7, 10],
            "maj7" => &[0, third, 7, 11],
            "add9" => &[0, third, 7, 2],
            "sus4" => &[0, 5, 7],
            _ => return Err(unknown()),
        };
        Ok(Self { tones: intervals.iter().map(|interval| MAJOR_SCALE[degree] - flat + interval).collect() })
    }
}

/// The chord now sounding, in a key.
pub(super) struct Harmony {
    /// The tonic's pitch class.
    key: i32,
    classes: Vec<i32>,
    voices: [i32; 4],
}

impl Harmony {
    pub(super) fn new(key: i32) -> Self {
        Self { key, classes: vec![key], voices: [57, 60, 64, 69] }
    }

    /// Takes the inversion that moves the voices least, shunning those where two rub a semitone apart.
    pub(super) fn move_to(&mut self, chord: &Chord) {
        self.classes = chord.tones.iter().map(|tone| (self.key + tone).rem_euclid(12)).collect();
        let ladder: Vec<i32> = (LOWEST_VOICE..LOWEST_VOICE + 24).filter(|pitch| self.holds(*pitch)).collect();
        let cost = |voices: &&[i32; 4]| {
            let movement: i32 = voices.iter().zip(self.voices).map(|(to, from)| (to - from).abs()).sum();
            movement + if voices.windows(2).any(|pair| pair[1] - pair[0] == 1) { 24 } else { 0 }
        };
        self.voices = ladder.array_windows().min_by_key(cost).copied().unwrap_or(self.voices);
    }

    /// The pitches of the four voices, lowest first.
    pub(super) fn voices(&self) -> [i32; 4] {
        self.voices
    }

    pub(super) fn arpeggio(&self, degree: usize) -> i32 {
        (self.voices[0]..).filter(|pitch| self.holds(*pitch)).nth(degree).unwrap_or(self.voices[0])
    }

    pub(super) fn bass(&self, degree: usize) -> i32 {
        at_or_above(LOWEST_BASS, self.classes[0]) + [0, 7, 12][degree % 3]
    }

    /// A held note is the chord tone nearest to this degree.
    pub(super) fn chord_note(&self, scale: &[i32], degree: usize) -> i32 {
        let wanted = self.scale_note(scale, degree);
        [0, -1, 1, -2, 2, -3, 3].into_iter().map(|by| wanted + by).find(|pitch| self.holds(*pitch)).unwrap_or(wanted)
    }

    /// A passing note is the scale's own, unless it would clash with the chord.
    pub(super) fn passing_note(&self, scale: &[i32], degree: usize) -> i32 {
        let wanted = self.scale_note(scale, degree);
        if self.holds(wanted - 1) || self.holds(wanted + 1) { self.chord_note(scale, degree) } else { wanted }
    }

    fn scale_note(&self, scale: &[i32], degree: usize) -> i32 {
        at_or_above(LOWEST_MELODY, self.key) + scale[degree % scale.len()] + 12 * (degree / scale.len()) as i32
    }

    fn holds(&self, pitch: i32) -> bool {
        self.classes.contains(&pitch.rem_euclid(12))
    }
}

fn at_or_above(lowest: i32, class: i32) -> i32 {
    lowest + (class - lowest).rem_euclid(12)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn voices_keep_common_tones_and_move_by_step() {
        let mut in_c = Harmony::new(0);
        for (name, voices) in [("vi", [57, 60, 64, 69]), ("IV", [57, 60, 65, 69]), ("I", [55, 60, 64, 67])] {
            in_c.move_to(&Chord::try_from(name.to_owned()).unwrap());
            assert_eq!(in_c.voices(), voices, "{name}");
        }
    }
}
