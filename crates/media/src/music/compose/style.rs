//! What each mood plays, as read from `data/music`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clipwright_timeline::Mood;
use serde::Deserialize;

use super::harmony::Chord;
use super::pattern::Pattern;
use super::synth::Instrument;
use crate::music::embedded;

static STYLES: LazyLock<BTreeMap<Mood, Style>> =
    LazyLock::new(|| embedded(include_str!("../../../data/music/styles.yaml")));
static INSTRUMENTS: LazyLock<BTreeMap<String, Instrument>> =
    LazyLock::new(|| embedded(include_str!("../../../data/music/instruments.yaml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::music) struct Style {
    pub(in crate::music) bpm: f64,
    /// This gain is added to every part's level.
    pub(super) level_db: f32,
    /// How long the reverb takes to fall by 60 dB.
    pub(super) reverb_seconds: f32,
    /// The melody's notes, as semitones above the tonic.
    pub(super) scale: Vec<i32>,
    /// A chord for each bar of a section.
    pub(super) progressions: Vec<[Chord; 4]>,
    /// The two bars that lead to the last chord.
    pub(super) cadences: Vec<[Chord; 2]>,
    pub(super) tonic: Chord,
    pub(super) parts: BTreeMap<String, Part>,
    pub(super) opening: Section,
    /// The sections that repeat after the opening.
    pub(super) cycle: Vec<Section>,
    /// The finale takes the place of the last section.
    pub(super) finale: Section,
    /// The parts that strike the last chord.
    pub(super) ending: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Section {
    /// Sections with the same theme share a progression and patterns.
    pub(super) theme: String,
    pub(super) parts: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    instrument: String,
    pub(super) role: Role,
    pub(super) db: f32,
    /// The stereo position, from -1 for left to 1 for right.
    #[serde(default)]
    pub(super) pan: f32,
    /// The share sent to the reverb.
    #[serde(default)]
    pub(super) reverb: f32,
    #[serde(default)]
    pub(super) octave: i32,
    /// Whether its notes ring on to the end of the bar, as under a piano's pedal.
    #[serde(default)]
    pub(super) pedal: bool,
    /// Seconds between the notes of a chord.
    #[serde(default)]
    pub(super) strum: f64,
    /// The seed chooses one pattern for each theme.
    pub(super) patterns: Vec<Pattern>,
}

/// Which notes a part plays, and what the digits in its patterns mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    /// Each digit tunes it a minor third lower.
    Drum,
    /// A drum heard in the first bar of a section.
    Entrance,
    /// A drum heard in the last bar of a section, leading to the next.
    Fill,
    /// 0 is the chord's root, 1 its fifth and 2 its octave.
    Bass,
    Chord,
    /// Digits count up the chord's voices.
    Arpeggio,
    /// Digits count up the scale.
    Melody,
}

impl Style {
    pub(in crate::music) fn of(mood: Mood) -> &'static Self {
        &STYLES[&mood]
    }

    /// The length of a beat in seconds.
    pub(super) fn beat(&self) -> f64 {
        60.0 / self.bpm
    }
}

impl Part {
    pub(super) fn instrument(&self) -> &'static Instrument {
        &INSTRUMENTS[&self.instrument]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_in_the_data_is_defined_and_used() {
        for (mood, style) in &*STYLES {
            let sections = style.cycle.iter().chain([&style.opening, &style.finale]);
            let mut played: Vec<_> = sections.flat_map(|section| &section.parts).chain(&style.ending).collect();
            played.sort();
            played.dedup();
            assert_eq!(played, style.parts.keys().collect::<Vec<_>>(), "{mood:?}");
            for part in style.parts.values() {
                assert!(INSTRUMENTS.contains_key(&part.instrument) && !part.patterns.is_empty(), "{}", part.instrument);
            }
        }
    }
}
