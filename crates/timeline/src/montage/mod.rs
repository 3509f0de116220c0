//! Makes a montage: a good part of every source, in order, cut on the beat.
//!
//! 1. `slots` shares the usable footage out, so that each clip has a stretch of its own to be chosen from.
//! 2. `rhythm` gives each slot a whole number of beats.
//! 3. `material` finds the best part of that length in each.

mod material;
mod rhythm;
mod slots;

use serde::{Deserialize, Serialize};

use crate::{Clip, Rate, Span};
use material::MinQuality;
pub use material::MontageSource;
use rhythm::Beat;

pub const SECONDS_A_SOURCE: f64 = 2.5;
const LEAST_DEFAULT_SECONDS: f64 = 15.0;
/// The longest that a photo shows: to reach the default length, and one that was asked for.
const LONGEST_PHOTO_SECONDS: [f64; 2] = [4.0, 10.0];

#[derive(Debug, Clone)]
pub struct Goal {
    pub seconds: Option<f64>,
    pub rate: Rate,
    /// The tempo of music whose first beat falls on the first frame.
    pub bpm: Option<f64>,
    /// How full the music is in each bar, on any scale from 0. The list repeats. Fuller bars get shorter clips.
    pub energies: Vec<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct Montage {
    /// They fall short of the goal only if the usable footage does.
    pub clips: Vec<Clip>,
    /// The sources that have no clip.
    pub unused: Vec<(usize, Unused)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unused {
    /// The length has no room for all, and others are better.
    NoRoom,
    /// Black, out of focus or shaken throughout.
    Flawed,
    /// Shorter than a beat.
    TooShort,
    NoPicture,
    /// It shows what a better one does, from the same place.
    NearDuplicate,
    /// It shows a floor, a ceiling or a finger.
    Accidental,
}

/// `materials` are in the order in which they are shown.
pub fn make(materials: &[MontageSource], goal: &Goal) -> Montage {
    let beat = Beat::of(goal);
    let photo_frames = beat.frames_for(beat.count_in(LONGEST_PHOTO_SECONDS[usize::from(goal.seconds.is_some())]));
    let [clean, visible, any] = [MinQuality::Clean, MinQuality::Visible, MinQuality::Any]
        .map(|quality| slots::one_each(materials, quality, beat, photo_frames));
    let [clean_seconds, visible_seconds] =
        [&clean, &visible].map(|slots| goal.rate.time_of(slots.iter().map(slots::Slot::frames).sum()));
    // Flaws are put up with only where nearly all of the footage has them.
    let is_scarce =
        clean_seconds < goal.seconds.unwrap_or(LEAST_DEFAULT_SECONDS) / 2.0 && clean_seconds < visible_seconds / 4.0;
    let long_enough = slots::materials_of(&any);
    let usable = if is_scarce { visible } else { clean };
    let usable = if usable.is_empty() { any } else { usable };
    let good_enough = slots::materials_of(&usable);
    let (usable, needless) =
        slots::without_needless(usable, materials, goal.seconds.map_or(0, |it| beat.count_in(it)), beat);

    let wanted = match goal.seconds {
        Some(seconds) => beat.count_in(seconds),
        None => beat.bars_for((SECONDS_A_SOURCE * usable.len() as f64).max(LEAST_DEFAULT_SECONDS)),
    };
    let slots = slots::divided(slots::best(usable, materials, wanted, beat), materials, wanted, beat);
    let shown = slots::materials_of(&slots);
    let why_unused = |(index, material): (usize, &MontageSource)| {
        let why = match index {
            _ if !material.has_picture() => Unused::NoPicture,
            _ if !long_enough.contains(&index) => Unused::TooShort,
            _ if !good_enough.contains(&index) => Unused::Flawed,
            _ => needless.get(&index).copied().unwrap_or(Unused::NoRoom),
        };
        (!shown.contains(&index)).then_some((material.source, why))
    };
    let unused = materials.iter().enumerate().filter_map(why_unused).collect();
    Montage { clips: rhythm::clips(&slots, materials, wanted, beat, &goal.energies), unused }
}

/// The best single part of any of `materials` that lasts `frames`, or failing that the longest. A shorter part that is
/// clean beats a flawed one.
pub fn best_part(materials: &[MontageSource], frames: i64, rate: Rate) -> Option<Clip> {
    let best_of = |quality: MinQuality, shortest: i64| {
        let part = |material: &MontageSource| {
            let usable = material.usable_ranges(quality, rate, frames);
            let length = usable.iter().map(|range| range.end - range.start).max()?.min(frames);
            let window = material.best_window(&usable, length, rate).filter(|_| length >= shortest)?;
            Some((length, window.merit, material.clip(window.start..window.start + length, rate)))
        };
        materials.iter().filter_map(part).max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
    };
    let half = (frames / 2).min(rate.frame_at(SECONDS_A_SOURCE)).max(1);
    let tries = [(MinQuality::Clean, half), (MinQuality::Visible, half), (MinQuality::Any, 1)];
    tries.into_iter().find_map(|(quality, shortest)| best_of(quality, shortest)).map(|(.., clip)| clip)
}

/// The parts of `clips` that have not had every frame looked at, by the index of their material. Examine them and
/// choose again: only that shows shake, brief flaws and shot changes.
pub fn unexamined(materials: &[MontageSource], clips: &[Clip], rate: Rate) -> Vec<Vec<Span>> {
    let unseen = |material: &MontageSource| {
        let seen = || material.footage.picture.examined.iter().map(|seen| seen.padded(rate.time_of(1)));
        let own = clips.iter().filter(|clip| clip.source == material.source && material.moves());
        Span::merged(own.flat_map(|clip| clip.span(rate).without(seen())), 0.0)
    };
    materials.iter().map(unseen).collect()
}
