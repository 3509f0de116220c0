//! Chooses moments on a timeline that the user may already have seen and changed.

use crate::selection::LENGTH_TOLERANCE;
use crate::{Clip, Kind, Operation, Timeline};

/// What a choice of moments must leave alone, and what it has to choose from.
#[derive(Debug, Clone)]
pub struct Offer {
    kept: Vec<Clip>,
    /// Its clips are the footage on offer.
    pub from: Timeline,
    /// How much of that is wanted.
    pub seconds: f64,
    /// The one at which the choice will play.
    speed: f64,
}

impl Offer {
    /// The tempo to cut the footage to, for the result to have this one.
    pub fn bpm_for(&self, bpm: f64) -> f64 {
        (bpm / self.speed).clamp(20.0, 400.0)
    }
}

impl Timeline {
    /// A longer highlight keeps every clip and adds to them. A shorter one is chosen within them.
    pub fn offer_for_highlight(&self, seconds: f64) -> Offer {
        if self.can_grow_to(seconds) {
            return self.offer(self.clips.clone(), self.spare.clone(), seconds);
        }
        let (pinned, others) = self.split_pinned(seconds);
        self.offer(pinned, others, seconds)
    }

    /// A montage shares its length out anew. A file whose clips were all dropped stays out.
    pub fn offer_for_montage(&self, seconds: f64) -> Offer {
        let ((pinned, mut others), shown) = (self.split_pinned(seconds), self.shown_sources());
        let is_wanted = |spare: &&Clip| {
            shown.contains(&spare.source) || (spare.start, spare.end) == (0, self.sources[spare.source].frames)
        };
        others.extend(self.spare.iter().filter(|_| self.can_grow_to(seconds)).filter(is_wanted).cloned());
        self.offer(pinned, others, seconds)
    }

    /// What makes this timeline one of the clips that `offer` keeps and those that were chosen from it.
    pub fn choosing(&self, offer: Offer, chosen: Vec<Clip>, dissolves: bool) -> [Operation; 2] {
        let Offer { kept, speed, .. } = offer;
        let (is_mixed, is_first) = (!kept.is_empty(), self.clips.iter().all(|clip| clip.reasons.is_empty()));
        let mut clips: Vec<_> = chosen.into_iter().map(|clip| Clip { speed, ..clip }).chain(kept).collect();
        let place = |clip: &Clip| (self.nearest_to(clip), clip.source, clip.start);
        // Otherwise the choice's own joins stand, for which it has looked at the frames around them.
        if is_mixed || speed != 1.0 || !is_first && !clips.is_sorted_by_key(place) {
            clips.sort_by_cached_key(place);
            clips.iter_mut().for_each(|clip| clip.dissolve = None);
            clips = if dissolves { Self { clips, ..self.clone() }.dissolved() } else { clips };
        }
        let bare = |clip: &Clip| Clip::new(clip.source, clip.start..clip.end);
        let mut spare: Vec<_> = self.spare.iter().chain(&self.clips).map(bare).collect();
        spare.sort_by_key(|clip| (clip.source, clip.start));
        spare.dedup_by(|later, earlier| {
            let joins = later.source == earlier.source && later.start <= earlier.end;
            earlier.end = if joins { earlier.end.max(later.end) } else { earlier.end };
            joins
        });
        [Operation::SetSpare { spare }, Operation::SetClips { clips }]
    }

    /// A photo is used up by showing at all.
    pub(crate) fn spare_not_shown(&self) -> Vec<Clip> {
        let rate = self.format.rate;
        let unshown = |spare: &Clip| {
            let (source, used) = (spare.source, self.used_of(spare.source));
            let is_used_up = self.sources.get(source).is_none_or(|it| it.kind == Kind::Photo && !used.is_empty());
            let parts = spare.span(rate).without(used).into_iter().filter(move |_| !is_used_up);
            parts.map(move |part| Clip::new(source, rate.frame_at(part.start)..rate.frame_at(part.end)))
        };
        self.spare.iter().flat_map(unshown).collect()
    }

    fn can_grow_to(&self, seconds: f64) -> bool {
        let is_one_video = self.clips.iter().all(|clip| clip.short.is_none());
        seconds > self.seconds() + LENGTH_TOLERANCE && !self.spare.is_empty() && is_one_video
    }

    /// The pinned clips, which stay whole, and the others. If the pinned ones alone are too long, the choice is among
    /// them.
    fn split_pinned(&self, seconds: f64) -> (Vec<Clip>, Vec<Clip>) {
        let (pinned, others): (Vec<_>, Vec<_>) = self.clips.iter().cloned().partition(|clip| clip.is_pinned);
        if self.length_of(&pinned) > seconds + LENGTH_TOLERANCE { (Vec::new(), pinned) } else { (pinned, others) }
    }

    fn offer(&self, kept: Vec<Clip>, mut clips: Vec<Clip>, seconds: f64) -> Offer {
        let first_speed = self.clips.first().map(|clip| clip.speed);
        let speed = first_speed.filter(|speed| self.clips.iter().all(|clip| clip.speed == *speed)).unwrap_or(1.0);
        let left = seconds - self.length_of(&kept);
        clips.retain(|_| kept.is_empty() || left > LENGTH_TOLERANCE);
        // Slow motion stretches what the choice overshoots by, too.
        let seconds = (left * speed - LENGTH_TOLERANCE * (1.0 - speed).max(0.0)).max(left * speed / 2.0);
        Offer { kept, from: Self { clips, ..self.clone() }, seconds, speed }
    }

    fn length_of(&self, clips: &[Clip]) -> f64 {
        self.format.rate.time_of(clips.iter().map(Clip::frames).sum())
    }

    /// The index of the clip that this one comes from, or else lies nearest to in the footage. So an order that the user
    /// gave the clips stands.
    fn nearest_to(&self, clip: &Clip) -> Option<usize> {
        let distance = |old: &Clip| {
            let middle = clip.start.midpoint(clip.end);
            let gap = match old.source.cmp(&clip.source) {
                std::cmp::Ordering::Less => -old.end,
                std::cmp::Ordering::Equal => (old.start - middle).max(middle + 1 - old.end).max(0),
                std::cmp::Ordering::Greater => old.start,
            };
            (old.source.abs_diff(clip.source), old.source > clip.source, gap, old.is_pinned != clip.is_pinned)
        };
        (0..self.clips.len()).min_by_key(|index| distance(&self.clips[*index]))
    }
}
