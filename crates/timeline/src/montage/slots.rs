//! Shares the usable footage out among the clips. No two slots overlap, so nothing is shown twice.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::Range;

use super::Unused;
use super::material::{MinQuality, MontageSource, span_of};
use super::rhythm::Beat;
use crate::selection::Appearance;

/// Long sources give several parts, until the clips are about this short on average.
const SLOWEST_PACE_SECONDS: f64 = 3.0;
/// The merit that a source loses by looking just like one that is in already.
const SAMENESS_COST: f64 = 0.3;
/// A source was filmed by accident if this share of its best part was.
const ACCIDENTAL_SHARE: f64 = 0.7;

/// The footage that one clip is chosen from.
#[derive(Debug, Clone)]
pub(super) struct Slot {
    /// An index into the materials.
    pub(super) material: usize,
    /// The frames that it may use, in order. Each range holds a beat at least.
    pub(super) usable: Vec<Range<i64>>,
}

/// A slot for each source that has a beat of picture which meets that quality.
pub(super) fn one_each(materials: &[MontageSource], quality: MinQuality, beat: Beat, photo_frames: i64) -> Vec<Slot> {
    let slot = |(index, material): (usize, &MontageSource)| {
        let mut slot = Slot { material: index, usable: material.usable_ranges(quality, beat.rate, photo_frames) };
        let least = slot.capacity(beat).clamp(1, beat.shortest_clip());
        slot.usable.retain(|range| beat.count_within(range) >= least);
        (material.has_picture() && !slot.usable.is_empty()).then_some(slot)
    };
    materials.iter().enumerate().filter_map(slot).collect()
}

pub(super) fn materials_of(slots: &[Slot]) -> BTreeSet<usize> {
    slots.iter().map(|slot| slot.material).collect()
}

/// Drops accidental shots, and all but the best of each set of near duplicates, as long as the rest hold `beats`. Gives the
/// reason for each material that goes.
pub(super) fn without_needless(
    slots: Vec<Slot>,
    materials: &[MontageSource],
    beats: usize,
    beat: Beat,
) -> (Vec<Slot>, BTreeMap<usize, Unused>) {
    let mut best_first: Vec<_> = slots.iter().filter_map(|slot| Candidate::of(slot.clone(), materials, beat)).collect();
    best_first.sort_by(|a, b| b.merit.total_cmp(&a.merit));
    let (mut kept, mut needless) = (Vec::<&Candidate>::new(), Vec::new());
    for candidate in &best_first {
        if candidate.is_accidental {
            needless.push((candidate, Unused::Accidental));
        } else if kept.iter().any(|better| better.look.is_near_duplicate(&candidate.look)) {
            needless.push((candidate, Unused::NearDuplicate));
        } else {
            kept.push(candidate);
        }
    }
    let holds = |it: &Candidate| it.slot.usable.iter().map(|range| beat.count_within(range)).sum::<usize>();
    let mut held: usize = kept.iter().copied().map(holds).sum();
    needless.retain(|(candidate, _)| {
        let is_needed = kept.is_empty() || held < beats;
        held += if is_needed { holds(candidate) } else { 0 };
        !is_needed
    });
    let needless: BTreeMap<_, _> =
        needless.into_iter().map(|(candidate, why)| (candidate.slot.material, why)).collect();
    (slots.into_iter().filter(|slot| !needless.contains_key(&slot.material)).collect(), needless)
}

/// Keeps as many slots as `beats` have room for: the best, and of a burst of like shots not all.
pub(super) fn best(slots: Vec<Slot>, materials: &[MontageSource], beats: usize, beat: Beat) -> Vec<Slot> {
    if slots.iter().map(|slot| slot.least(beat)).sum::<usize>() <= beats {
        return slots;
    }
    let judged = |slot| Candidate::of(slot, materials, beat);
    let (mut candidates, mut chosen, mut left) =
        (Vec::from_iter(slots.into_iter().filter_map(judged)), Vec::new(), beats);
    while let Some(index) =
        (0..candidates.len()).max_by(|a, b| candidates[*a].worth().total_cmp(&candidates[*b].worth()))
    {
        let Candidate { slot, look, .. } = candidates.swap_remove(index);
        if slot.least(beat) > left && !chosen.is_empty() {
            break;
        }
        left = left.saturating_sub(slot.least(beat));
        chosen.push(slot);
        candidates.iter_mut().for_each(|other| other.sameness = other.sameness.max(look.likeness(&other.look)));
    }
    chosen.sort_by_key(|slot| slot.material);
    chosen
}

/// Halves the longest slots until there are enough for the pace, and they hold `beats` if the footage does.
pub(super) fn divided(mut slots: Vec<Slot>, materials: &[MontageSource], beats: usize, beat: Beat) -> Vec<Slot> {
    let paced = (beat.rate.time_of(beat.frames_for(beats)) / SLOWEST_PACE_SECONDS) as usize;
    let mut capacity: usize = slots.iter().map(|slot| slot.capacity(beat)).sum();
    let moving = slots.iter().enumerate().filter(|(_, slot)| materials[slot.material].moves());
    let mut longest: BinaryHeap<_> = moving.map(|(index, slot)| (slot.frames(), index)).collect();
    while let Some((_, index)) = longest.pop() {
        if slots.len() >= beats / beat.shortest_clip() || slots.len() >= paced && capacity >= beats {
            break;
        }
        let Some([first, second]) = slots[index].halves(beat) else { continue };
        let after = capacity + first.capacity(beat) + second.capacity(beat) - slots[index].capacity(beat);
        // Where all of a stretch is needed, two parts of it would only run on.
        if after > capacity || after > beats + beat.shortest_clip() {
            capacity = after;
            longest.extend([(first.frames(), index), (second.frames(), slots.len())]);
            slots[index] = first;
            slots.push(second);
        }
    }
    slots.sort_by_key(|slot| (slot.material, slot.usable[0].start));
    slots
}

struct Candidate {
    slot: Slot,
    merit: f64,
    look: Appearance,
    is_accidental: bool,
    sameness: f64,
}

impl Candidate {
    fn of(slot: Slot, materials: &[MontageSource], beat: Beat) -> Option<Self> {
        let (material, frames) = (&materials[slot.material], beat.frames_for(slot.least(beat)));
        let window = material.best_window(&slot.usable, frames, beat.rate)?;
        let (footage, span) = (&material.footage, span_of(&(window.start..window.start + frames), beat.rate));
        let is_accidental = footage.accidental_share(span) >= ACCIDENTAL_SHARE;
        Some(Self { slot, merit: window.merit, look: footage.appearance(span), is_accidental, sameness: 0.0 })
    }

    fn worth(&self) -> f64 {
        self.merit - SAMENESS_COST * self.sameness
    }
}

impl Slot {
    pub(super) fn frames(&self) -> i64 {
        self.usable.iter().map(|range| range.end - range.start).sum()
    }

    /// The most beats that its clip can last.
    pub(super) fn capacity(&self, beat: Beat) -> usize {
        self.usable.iter().map(|range| beat.count_within(range)).max().unwrap_or(0)
    }

    /// The fewest.
    pub(super) fn least(&self, beat: Beat) -> usize {
        self.capacity(beat).min(beat.shortest_clip())
    }

    /// The split falls between two usable ranges if there are several.
    fn halves(&self, beat: Beat) -> Option<[Self; 2]> {
        let usable = match &self.usable[..] {
            [only] => {
                let half = beat.count_within(only) / 2;
                let middle = only.start + beat.frames_for(half);
                (half >= 2 * beat.shortest_clip())
                    .then(|| [only.start..middle, middle..only.end].map(|range| vec![range]))?
            }
            usable => {
                let middles = usable.iter().scan(0, |before, range| {
                    *before += range.end - range.start;
                    Some(*before - (range.end - range.start) / 2)
                });
                let half = self.frames() / 2;
                let (first, second) =
                    usable.split_at(middles.take_while(|at| *at < half).count().clamp(1, usable.len() - 1));
                [first.to_vec(), second.to_vec()]
            }
        };
        Some(usable.map(|usable| Self { material: self.material, usable }))
    }
}
