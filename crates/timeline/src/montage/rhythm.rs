//! Gives each clip its beats: long and short in turn, shorter where the music is fuller, and with the cuts on bar lines where the footage allows.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Goal;
use super::material::{MontageSource, Window};
use super::slots::Slot;
use crate::selection::LENGTH_TOLERANCE;
use crate::{Clip, Rate};

const BEATS_A_BAR: usize = 4;
/// Without music the clips still have a rhythm, at about this tempo.
const SILENT_BPM: f64 = 120.0;
/// A shorter clip is gone before it is seen.
const SHORTEST_CLIP_SECONDS: f64 = 0.8;
/// The lengths of the clips relative to each other, over and over. The last clip is as long as the first.
const PHRASE: [f64; 4] = [1.35, 0.7, 0.7, 1.25];
/// The least and the most by which the music lengthens a clip.
const PACE: [f64; 2] = [0.65, 1.6];
/// The relative length of a clip whose best part is still spoiled.
const SPOILED_WEIGHT: f64 = 0.3;
const SPOILED_MERIT: f64 = -2.5;
/// How many beats a cut may lie from where the phrase would put it.
const DRIFT_BEATS: usize = 6;
// Costs, on the scale where a cut inside a word costs 1.
const OFF_PHRASE_COST: f64 = 1.5;
const BEAT_OF_BAR_COST: [f64; BEATS_A_BAR] = [0.0, 0.5, 0.12, 0.5];

/// The grid that cuts fall on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Beat {
    seconds: f64,
    pub(super) rate: Rate,
}

/// The best way found to reach some beat: its cost, and the last clip.
#[derive(Clone, Copy, Default)]
struct Step {
    cost: f64,
    beats: usize,
    start: i64,
}

impl Beat {
    pub(super) fn of(goal: &Goal) -> Self {
        let silent = 60.0 / SILENT_BPM;
        let fitted = goal.seconds.map_or(silent, |seconds| seconds / (seconds / silent).round().max(1.0));
        let seconds = goal.bpm.map_or(fitted, |bpm| 60.0 / bpm);
        // At a very low frame rate, several beats count as one.
        Self { seconds: seconds * (goal.rate.time_of(1) / seconds).ceil(), rate: goal.rate }
    }

    /// The nearest count, or one less if that would run over by too much.
    pub(super) fn count_in(self, seconds: f64) -> usize {
        (((seconds + (self.seconds / 2.0).min(0.8 * LENGTH_TOLERANCE)) / self.seconds) as usize).max(1)
    }

    /// The beats of the fewest whole bars that last `seconds`.
    pub(super) fn bars_for(self, seconds: f64) -> usize {
        ((seconds / self.seconds - 1e-6).ceil() as usize).next_multiple_of(BEATS_A_BAR)
    }

    pub(super) fn shortest_clip(self) -> usize {
        ((SHORTEST_CLIP_SECONDS / self.seconds).ceil() as usize).next_power_of_two()
    }

    pub(super) fn count_within(self, frames: &Range<i64>) -> usize {
        (((frames.end - frames.start) as f64 + 1e-9) / self.frames()) as usize
    }

    /// The most frames that so many beats can take, wherever they start.
    pub(super) fn frames_for(self, beats: usize) -> i64 {
        (beats as f64 * self.frames() - 1e-7).ceil() as i64
    }

    /// Each is rounded by itself, so rounding never adds up. The nudge makes all halves round alike.
    fn frame_of(self, beat: usize) -> i64 {
        (beat as f64 * self.frames() + 1e-5).round() as i64
    }

    fn frames(self) -> f64 {
        self.seconds * self.rate.per_second()
    }
}

/// One clip from each slot, `wanted` beats in all if the slots hold them, by least cost over the running length.
pub(super) fn clips(
    slots: &[Slot],
    materials: &[MontageSource],
    wanted: usize,
    beat: Beat,
    energies: &[f64],
) -> Vec<Clip> {
    let total = wanted.min(slots.iter().map(|slot| slot.capacity(beat)).sum());
    let window =
        |slot: &Slot, beats| materials[slot.material].best_window(&slot.usable, beat.frames_for(beats), beat.rate);
    let weight = |(index, slot): (usize, &Slot)| match window(slot, slot.least(beat)) {
        Some(Window { merit, .. }) if merit < SPOILED_MERIT => SPOILED_WEIGHT,
        _ => PHRASE[if index + 1 == slots.len() { 0 } else { index % PHRASE.len() }],
    };
    let weights: Vec<_> = slots.iter().enumerate().map(weight).collect();
    let mut ideals = shares(slots, &weights, total, beat);
    // A clip's pace depends on where it lies, and that on the pace of those before it. A few rounds settle both.
    for _ in 0..3 {
        let middles = ideals.iter().scan(0.0, |at, beats| Some(std::mem::replace(at, *at + beats) + beats / 2.0));
        let paced = middles.zip(&weights).map(|(middle, weight)| weight * pace(energies, middle, total));
        ideals = shares(slots, &paced.collect::<Vec<_>>(), total, beat);
    }

    let (mut layers, mut expected) = (vec![BTreeMap::from([(0, Step::default())])], 0.0);
    for (slot, ideal) in slots.iter().zip(ideals) {
        expected += ideal;
        let near = ideal.round() as usize;
        let lengths = near.saturating_sub(DRIFT_BEATS).max(slot.least(beat).min(total))..=near + DRIFT_BEATS;
        let mut layer: BTreeMap<usize, Step> = BTreeMap::new();
        for (beats, Window { start, merit }) in lengths.map_while(|beats| Some((beats, window(slot, beats)?))) {
            for (before, way) in layers.last().into_iter().flatten() {
                let (at, off_phrase) = (before + beats, (beats as f64 / ideal).ln().powi(2));
                let cost = way.cost + OFF_PHRASE_COST * off_phrase + BEAT_OF_BAR_COST[at % BEATS_A_BAR] - merit;
                let is_near = (at as f64 - expected).abs() <= DRIFT_BEATS as f64;
                if is_near && layer.get(&at).is_none_or(|rival| cost < rival.cost) {
                    layer.insert(at, Step { cost, beats, start });
                }
            }
        }
        layers.push(layer);
    }
    let (mut at, mut clips) = (total, Vec::new());
    for (slot, layer) in slots.iter().zip(&layers[1..]).rev() {
        let Some(Step { beats, start, .. }) = layer.get(&at) else { break };
        let frames = beat.frame_of(at) - beat.frame_of(at - beats);
        clips.push(materials[slot.material].clip(*start..start + frames, beat.rate));
        at -= beats;
    }
    clips.reverse();
    clips
}

/// How much longer than usual a clip is at this beat, of `total`.
fn pace(energies: &[f64], beat: f64, total: usize) -> f64 {
    let played = &energies[..energies.len().min(total.div_ceil(BEATS_A_BAR))];
    let Some(bar) = (beat as usize / BEATS_A_BAR).checked_rem(played.len()) else { return 1.0 };
    let usual = played.iter().sum::<f64>() / played.len() as f64;
    ((usual + 1e-6) / (played[bar] + 1e-6)).powi(2).clamp(PACE[0], PACE[1])
}

/// Beats for each slot, in proportion to its weight as far as it allows, that add up to `total`.
fn shares(slots: &[Slot], weights: &[f64], total: usize, beat: Beat) -> Vec<f64> {
    let bounds: Vec<_> = slots.iter().map(|slot| [slot.least(beat).min(total), slot.capacity(beat)]).collect();
    let scaled = |scale: f64| {
        weights
            .iter()
            .zip(&bounds)
            .map(move |(weight, [least, most])| (scale * weight).clamp(*least as f64, *most as f64))
    };
    let (mut low, mut high) = (0.0, total as f64 / (SPOILED_WEIGHT * PACE[0]));
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        *(if scaled(middle).sum::<f64>() < total as f64 { &mut low } else { &mut high }) = middle;
    }
    scaled(high).collect()
}
