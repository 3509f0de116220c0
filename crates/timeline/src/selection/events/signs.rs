//! The signs that something happens. Each is a curve in which 0 is this recording's usual state, and 2 or more stands out.

use super::curve::{Curve, quantile};
use crate::language::{LISTS, bare, mentions};
use crate::selection::{EXCITING, Footage, SeenFrame, cosine};
use crate::{Motion, Phrase, Span};

/// What a part of the picture usually does is judged from so many seconds on either side, anew for each block.
const SURROUNDINGS: f64 = 15.0;
const BLOCK: f64 = 1.0;
/// A part that stirs for so many seconds on end is more often water than a deed, though the camera has only just turned to
/// it. Its change counts for this share.
const STEADY_SECONDS: f64 = 4.0;
const STEADY_SHARE: f64 = 0.3;
/// Change of a cell, on [`Motion::cells`]' scale, that is noise, and that of a small figure which moves.
const NOISE: f64 = 8.0;
const SMALL_FIGURE: f64 = 20.0;
/// Pictures a second. A camera this fast is swinging, and its blur is no action.
const SWING_SPEED: f64 = 0.3;
/// Sampled frames are seconds apart, so their change says less of what moves.
const ROUGH_MOTION_WEIGHT: f64 = 0.6;
/// The cause of a reaction lies within so many seconds before it.
const CAUSE_SECONDS: f64 = 3.5;
const LONGEST_EXCLAMATION_WORDS: usize = 6;
const SHORTEST_OUTBURST: f64 = 0.6;

pub(super) struct Signs {
    /// How much the frames look like an event.
    pub(super) drama: Curve,
    /// How unlike the frames are to those around them.
    pub(super) novelty: Curve,
    /// Motion that is left once the camera's is taken out, where there is usually none.
    pub(super) action: Curve,
    pub(super) swing: Curve,
    pub(super) burst: Curve,
    /// Cheers, laughs, bangs and exclamations, in order.
    pub(super) reactions: Vec<Span>,
}

impl Signs {
    pub(super) fn of(footage: &Footage, seconds: f64) -> Self {
        let picture = &footage.picture;
        let (close, rough) = (unusual_change(&picture.motion), unusual_change(&picture.rough_motion));
        let action = Curve::over(seconds, |time| match index_at(&picture.motion, time) {
            Some(index) => close[index],
            None => ROUGH_MOTION_WEIGHT * around_nearest_frame(&picture.rough_motion, &rough, time),
        });
        let camera = |time| {
            let of = |motion: &[Motion]| index_at(motion, time).map(|index| f64::from(motion[index].camera));
            (of(&picture.motion).or(of(&picture.rough_motion)).unwrap_or(0.0) / SWING_SPEED).ln_1p()
        };
        let novelties: Vec<_> = footage.seen.iter().map(|frame| novelty(frame, &footage.seen)).collect();
        let seen =
            |value: &dyn Fn(usize) -> f64| Curve::over(seconds, |time| footage.seen_index(time).map_or(0.0, value));
        let burst = Curve::over(seconds, |time| footage.excitement_in(Span::new(time, time).padded(0.125)).0);
        Self {
            drama: seen(&|index| f64::from(footage.seen[index].drama)).smoothed(0.75).standardised(0.8),
            novelty: seen(&|index| novelties[index]).smoothed(0.75).standardised(0.05),
            action: action.smoothed(0.75).standardised(0.5),
            swing: Curve::over(seconds, camera).smoothed(1.0).standardised(0.3),
            reactions: reactions(&burst, &footage.phrases),
            burst: burst.standardised(0.25),
        }
    }

    /// From 0 to 1: how likely it is that what is reacted to happens at this time.
    pub(super) fn cause_at(&self, time: f64) -> f64 {
        let next = self.reactions.get(self.reactions.partition_point(|reaction| reaction.start + 0.25 < time));
        next.map_or(0.0, |reaction| (CAUSE_SECONDS - (reaction.start - time)).clamp(0.0, 1.0))
    }
}

/// For each comparison, how much more its cells change than they usually do, so that waves and leaves count for nothing.
fn unusual_change(motion: &[Motion]) -> Vec<f64> {
    let mut changes = Vec::with_capacity(motion.len());
    for block in motion.chunk_by(|a, b| (a.span.start / BLOCK).floor() == (b.span.start / BLOCK).floor()) {
        let (start, end) = (block[0].span.start, block[block.len() - 1].span.end);
        let limits = |around: Span, share: f64| -> Vec<f64> {
            let near = around.touching(motion, |it| it.span);
            let of = |cell| near.iter().filter_map(|it| it.cells.get(cell)).map(|it: &u8| f64::from(*it)).collect();
            (0..block[0].cells.len()).map(|cell| 1.3 * quantile(of(cell), share) + NOISE).collect()
        };
        let usual = limits(Span::new(start, end).padded(SURROUNDINGS), 0.6);
        let [before, after] =
            [end - STEADY_SECONDS, start].map(|from| limits(Span::new(from, from + STEADY_SECONDS), 0.3));
        let steady: Vec<_> = (0..usual.len()).map(|cell| usual[cell].max(before[cell]).max(after[cell])).collect();
        changes.extend(block.iter().map(|own| {
            let change = |limits: &[f64]| {
                let beyond = own.cells.iter().zip(limits).map(|(cell, limit)| (f64::from(*cell) - limit).max(0.0));
                (beyond.map(|excess| excess * excess).sum::<f64>().sqrt() / SMALL_FIGURE).ln_1p()
            };
            let change = STEADY_SHARE * change(&usual) + (1.0 - STEADY_SHARE) * change(&steady);
            change / (1.0 + (f64::from(own.camera) / SWING_SPEED).powi(2))
        }));
    }
    changes
}

fn index_at(motion: &[Motion], time: f64) -> Option<usize> {
    let index = motion.partition_point(|it| it.span.end <= time);
    motion.get(index).filter(|it| it.span.contains(time)).map(|_| index)
}

/// A cut lies on one side of a frame only, so the lesser of its two changes is the motion.
fn around_nearest_frame(motion: &[Motion], changes: &[f64], time: f64) -> f64 {
    let Some(index) = index_at(motion, time) else { return 0.0 };
    let other = if time < motion[index].span.middle() { index.saturating_sub(1) } else { index + 1 };
    changes[index].min(changes.get(other).copied().unwrap_or(0.0))
}

/// The distance to what is usually seen before the frame, or after it if that is less. So a new scene is nothing new.
fn novelty(frame: &SeenFrame, all: &[SeenFrame]) -> f64 {
    let distance_to = |span: Span| {
        let others = span.shifted(frame.at).touching(all, |it| Span::new(it.at, it.at));
        let distances = others.iter().map(|other| 1.0 - cosine(&frame.embedding, &other.embedding));
        (!others.is_empty()).then(|| quantile(distances.collect(), 0.5))
    };
    let sides = [Span::new(-SURROUNDINGS, -2.0), Span::new(2.0, SURROUNDINGS)];
    sides.into_iter().filter_map(distance_to).reduce(f64::min).unwrap_or(0.0)
}

fn reactions(excitement: &Curve, phrases: &[Phrase]) -> Vec<Span> {
    let loud = (0..excitement.0.len()).filter(|step| excitement.0[*step] >= EXCITING).map(super::curve::time_of);
    let mut outbursts = Span::merged(loud.map(|time| Span::new(time, time).padded(0.125)), 0.1);
    outbursts.retain(|outburst| outburst.length() >= SHORTEST_OUTBURST);
    let exclaims = |phrase: &&Phrase| {
        let opening: Vec<_> = phrase.words.iter().take(3).map(|word| bare(&word.text)).collect();
        phrase.words.len() <= LONGEST_EXCLAMATION_WORDS && mentions(&LISTS.exclamations, &opening) > 0
    };
    Span::merged(phrases.iter().filter(exclaims).map(|phrase| phrase.span).chain(outbursts), 1.5)
}
