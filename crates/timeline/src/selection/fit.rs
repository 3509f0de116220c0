//! Turns chosen moments into clips on exact frames.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::moments::{FLASH_SECONDS, Moment};
use super::{Footage, Goal};
use crate::sequence::DISSOLVE_SECONDS;
use crate::{Clip, Dissolve, Rate, Span};

// Costs, on the scale where moving an edge by a second costs 1.
const FLASH_COST: f64 = 30.0;
const OFF_BEAT_COST: f64 = 1.5;
const MISSED_SECOND_COST: f64 = 20.0;
/// How far a join may move from where an even stretch of all clips would put it.
const DRIFT_SECONDS: f64 = 2.5;

/// The best way found to reach some length: its cost, and the last clip's frames.
#[derive(Clone, Copy)]
struct Step {
    cost: f64,
    start: i64,
    frames: i64,
}

/// Picks every clip's edges together, by least cost over the running length.
pub(super) fn clips(chosen: &[Moment], footage: &[Footage], goal: &Goal) -> Vec<Clip> {
    let rate = goal.rate;
    let mut layers = vec![BTreeMap::from([(0, Step { cost: 0.0, start: 0, frames: 0 })])];
    let mut expected = expected_joins(chosen, goal.seconds).into_iter();
    for index in 0..chosen.len() {
        let options = options(chosen, index, &footage[chosen[index].source], rate);
        let wants_beat =
            index + 1 < chosen.len() && (chosen[index].meaning.is_none() || chosen[index + 1].meaning.is_none());
        let mut layer: BTreeMap<i64, Step> = BTreeMap::new();
        for (before, way) in &layers[index] {
            for option in options.values() {
                let at = before + option.frames;
                let is_off_beat = wants_beat && goal.bpm.is_some_and(|bpm| !is_on_beat(at, bpm, rate));
                let cost = way.cost + option.cost + OFF_BEAT_COST * f64::from(is_off_beat);
                if layer.get(&at).is_none_or(|rival| cost < rival.cost) {
                    layer.insert(at, Step { cost, ..*option });
                }
            }
        }
        let expected = expected.next().unwrap_or_default();
        let drift = |at: i64| (rate.time_of(at) - expected).abs();
        let least = layer.keys().map(|at| drift(*at)).fold(f64::INFINITY, f64::min);
        layer.retain(|at, _| drift(*at) <= least + DRIFT_SECONDS);
        layers.push(layer);
    }
    let total = |(at, way): &(&i64, &Step)| way.cost + MISSED_SECOND_COST * (rate.time_of(**at) - goal.seconds).abs();
    let best = layers.last().and_then(|layer| layer.iter().min_by(|a, b| total(a).total_cmp(&total(b))));
    let mut at = best.map_or(0, |(at, _)| *at);
    let mut clips = Vec::new();
    for (moment, layer) in chosen.iter().zip(&layers[1..]).rev() {
        let Some(Step { start, frames, .. }) = layer.get(&at) else { break };
        clips.push(Clip::new(moment.source, *start..start + frames).chosen_for(moment.reasons.clone()));
        at -= frames;
    }
    clips.reverse();
    if goal.dissolves {
        for index in 1..clips.len() {
            clips[index].dissolve = dissolve(&clips[index - 1], &clips[index], footage, rate);
        }
    }
    clips
}

/// Where each clip would end if all gave or took length in proportion to what they can.
fn expected_joins(chosen: &[Moment], wanted: f64) -> Vec<f64> {
    let sum = |length: fn(Span) -> f64| chosen.iter().map(|moment| length(moment.lengths())).sum::<f64>();
    let share = ((wanted - sum(|lengths| lengths.start)) / sum(Span::length).max(1e-9)).clamp(0.0, 1.0);
    let lengths = chosen.iter().map(|moment| moment.lengths().start + share * moment.lengths().length());
    lengths.scan(0.0, |at, length| Some(*at + length).inspect(|end| *at = *end)).collect()
}

/// For each length that the moment can have, its best edges.
fn options(chosen: &[Moment], index: usize, source: &Footage, rate: Rate) -> BTreeMap<i64, Step> {
    let moment = &chosen[index];
    let neighbour = |other: Option<usize>| chosen.get(other?).filter(|other| other.source == moment.source);
    // Neighbours share the footage between them, so that none is shown twice.
    let border = |earlier: &Moment, later: &Moment| {
        let middle = f64::midpoint(earlier.span.end, later.span.start);
        rate.frame_at(middle.min(earlier.ends.end).max(later.starts.start))
    };
    let earliest = neighbour(index.checked_sub(1)).map_or(0, |earlier| border(earlier, moment));
    let latest = neighbour(Some(index + 1)).map_or(i64::MAX, |later| border(moment, later));
    let edges = |allowed: Span, ideal: f64, inward: f64| -> Vec<(i64, f64)> {
        let frames = frames_in(allowed, rate).map(|frame| frame.clamp(earliest, latest.max(earliest)));
        let cost = |time: f64| {
            let beside = Span::new(time.min(time + inward), time.max(time + inward));
            // Silence after speech drags, whereas a wordless moment hardly minds.
            let weight = if moment.meaning.is_some() { 4.0 } else { 1.0 };
            weight * (time - ideal).powi(2) + FLASH_COST * source.picture.changes_in(beside).count() as f64
        };
        frames.map(|frame| (frame, cost(rate.time_of(frame)))).collect()
    };
    let ends = edges(moment.ends, moment.span.end, -FLASH_SECONDS);
    let mut options: BTreeMap<i64, Step> = BTreeMap::new();
    for (start, start_cost) in edges(moment.starts, moment.span.start, FLASH_SECONDS) {
        for (end, end_cost) in &ends {
            let way = Step { cost: start_cost + end_cost, start, frames: (end - start).max(1) };
            if options.get(&way.frames).is_none_or(|rival| way.cost < rival.cost) {
                options.insert(way.frames, way);
            }
        }
    }
    options
}

/// The frame boundaries within `span`, or the nearest one if it holds none.
fn frames_in(span: Span, rate: Rate) -> RangeInclusive<i64> {
    let first = (span.start * rate.per_second() - 1e-6).ceil() as i64;
    let last = (span.end * rate.per_second() + 1e-6).floor() as i64;
    if first <= last { first..=last } else { rate.frame_at(span.middle())..=rate.frame_at(span.middle()) }
}

fn is_on_beat(frame: i64, bpm: f64, rate: Rate) -> bool {
    let beat = 60.0 / bpm;
    rate.frame_at((rate.time_of(frame) / beat).round() * beat) == frame
}

/// A dissolve shows frames from beyond both clips, so it reaches only as far as those are clean and of the same shot.
fn dissolve(earlier: &Clip, later: &Clip, footage: &[Footage], rate: Rate) -> Option<Dissolve> {
    if earlier.source == later.source && rate.time_of(later.start - earlier.end) < 1.0 {
        return None;
    }
    let half = rate.frame_at(DISSOLVE_SECONDS / 2.0).min(earlier.frames().min(later.frames()) / 3);
    let is_clean = |clip: &Clip, from: i64, to: i64| {
        let (source, handle) = (&footage[clip.source], Span::new(rate.time_of(from), rate.time_of(to)));
        source.ranges.iter().any(|range| range.overlap(handle) > handle.length() - 1e-6)
            && source.picture.changes_in(handle).next().is_none()
            && source.flaws_under_speech().all(|flawed| flawed.overlap(handle) < 1e-6)
    };
    let after =
        (1..=half).take_while(|count| is_clean(earlier, earlier.end - 1, earlier.end + count)).last().unwrap_or(0);
    let before =
        (1..=half).take_while(|count| is_clean(later, later.start - count, later.start + 1)).last().unwrap_or(0);
    (before + after >= half.max(2)).then_some(Dissolve { before, after, holds: false })
}
