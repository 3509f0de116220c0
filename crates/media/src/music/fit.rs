//! Scores measured music against what a mood asks for.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clipwright_timeline::Mood;
use serde::Deserialize;

use super::excerpt::Excerpt;
use super::{embedded, ramp};

static TARGETS: LazyLock<BTreeMap<Mood, Target>> =
    LazyLock::new(|| embedded(include_str!("../../data/music/targets.yaml")));

/// The share of its score that a track loses by having to loop without end.
const LOOPING_COST: f32 = 0.4;

/// The score runs from 0 to 1. `majorness` runs from 0 for surely minor to 1 for surely major.
pub(super) fn score(mood: Mood, seconds: f64, excerpt: &Excerpt, majorness: f32) -> f32 {
    let target = &TARGETS[&mood];
    // Music without a beat feels slow, whatever period its notes happen to suggest.
    let trust = ramp(excerpt.pulse, 0.1, 0.5);
    let fit_at = |bpm: f32| target.bpm.fit(bpm, 12.0);
    let tempo = trust * fit_at((60.0 / excerpt.beat) as f32) + (1.0 - trust) * fit_at(70.0);
    let fits = [
        (tempo, target.bpm.weight),
        (target.energy.fit(excerpt.energy, 0.18), target.energy.weight),
        (target.pulse.fit(excerpt.pulse, 0.3), target.pulse.weight),
        (target.majorness.fit(majorness, 0.3), target.majorness.weight),
    ];
    let total: f32 = fits.iter().map(|(_, weight)| weight).sum();
    let covered = ((excerpt.end - excerpt.start) / seconds).min(1.0) as f32;
    fits.iter().map(|(fit, weight)| fit * weight).sum::<f32>() / total * (1.0 - LOOPING_COST * (1.0 - covered))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Target {
    bpm: WeightedRange,
    energy: WeightedRange,
    pulse: WeightedRange,
    majorness: WeightedRange,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WeightedRange {
    from: f32,
    to: f32,
    weight: f32,
}

impl WeightedRange {
    /// The fit is 1 in the middle of the range and a half at `tolerance` outside it. The slope within breaks ties.
    fn fit(&self, value: f32, tolerance: f32) -> f32 {
        let outside = (self.from - value).max(value - self.to).max(0.0) / tolerance;
        let off_centre = ((2.0 * value - self.from - self.to) / (self.to - self.from)).abs().min(1.0);
        (1.0 - 0.05 * off_centre) / (1.0 + outside * outside)
    }
}
