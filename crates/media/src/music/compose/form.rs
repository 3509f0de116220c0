//! Lays a style's sections and chords over a length, so that a cadence lands just before the end.

use super::harmony::Chord;
use super::pick;
use super::style::Style;

const BEATS_PER_BAR: usize = 4;
const BARS_PER_SECTION: usize = 4;
/// The least that the last chord rings, where the piece is long enough.
const RING_SECONDS: f64 = 1.1;

pub(super) struct Form {
    style: &'static Style,
    seed: u64,
    seconds: f64,
    /// The number of beats before the last chord.
    beats: usize,
}

pub(super) struct Bar {
    /// The bar's start, in beats.
    pub(super) start: f64,
    pub(super) beats: f64,
    pub(super) chord: &'static Chord,
    pub(super) parts: &'static [String],
    /// Bars with the same theme play the same patterns.
    pub(super) theme: String,
    /// The bar's index within its section.
    pub(super) index: usize,
    pub(super) closes_section: bool,
    /// The last chord, held to the end.
    pub(super) is_ending: bool,
}

impl Form {
    pub(super) fn new(style: &'static Style, seconds: f64, seed: u64) -> Self {
        let room = ((seconds - RING_SECONDS.min(0.45 * seconds)) / style.beat()) as usize;
        // After half a bar the last chord still falls on a strong beat; after an odd count it would stumble.
        Self { style, seed, seconds, beats: if room > BEATS_PER_BAR { room - room % 2 } else { room } }
    }

    pub(super) fn bars(&self) -> impl Iterator<Item = Bar> {
        let count = self.beats.div_ceil(BEATS_PER_BAR);
        let ending = Bar {
            start: self.beats as f64,
            beats: self.seconds / self.style.beat() - self.beats as f64,
            chord: &self.style.tonic,
            parts: &self.style.ending,
            theme: String::new(),
            index: 0,
            closes_section: false,
            is_ending: true,
        };
        (0..count).map(move |number| self.bar(number, count)).chain([ending])
    }

    fn bar(&self, number: usize, count: usize) -> Bar {
        let style = self.style;
        // A bar or two left over lengthen the finale rather than start a section.
        let last_section = ((count + 1) / BARS_PER_SECTION).saturating_sub(1);
        let position = (number / BARS_PER_SECTION).min(last_section);
        let section = match position {
            _ if position == last_section => &style.finale,
            0 => &style.opening,
            _ => &style.cycle[(position - 1) % style.cycle.len()],
        };
        // Each time round draws its themes afresh, so that a long bed does not wear.
        let round = position.saturating_sub(1) / style.cycle.len();
        let theme = format!("{} {round}", section.theme);
        let index = number - position * BARS_PER_SECTION;
        let chord = match count - number {
            1 => &pick(&style.cadences, self.seed, "cadence")[1],
            2 if number > 0 => &pick(&style.cadences, self.seed, "cadence")[0],
            _ => &pick(&style.progressions, self.seed, &theme)[index % BARS_PER_SECTION],
        };
        let start = number * BEATS_PER_BAR;
        Bar {
            start: start as f64,
            beats: (self.beats - start).min(BEATS_PER_BAR) as f64,
            chord,
            parts: &section.parts,
            theme,
            index,
            closes_section: number + 1 == count || (position < last_section && index + 1 == BARS_PER_SECTION),
            is_ending: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use clipwright_timeline::Mood;

    use super::*;

    #[test]
    fn any_length_closes_with_a_cadence_on_a_beat() {
        for style in [Mood::Upbeat, Mood::Sad].map(Style::of) {
            for seconds in (20..900).map(|tenths| f64::from(tenths) / 10.0).chain([7200.0]) {
                let bars: Vec<Bar> = Form::new(style, seconds, 1).bars().collect();
                assert!(bars.windows(2).all(|pair| pair[0].start + pair[0].beats == pair[1].start), "{seconds}");
                let [.., approach, ending] = bars.as_slice() else { panic!("no cadence in {seconds} s") };
                assert!(style.cadences.iter().any(|[_, last]| last == approach.chord), "{seconds}");
                assert!((0.85..3.0).contains(&(seconds - ending.start * style.beat())), "{seconds}");
            }
        }
    }
}
