//! The primitives of editing on the main track: trim, insert, split and ripple delete.

use std::collections::BTreeMap;
use std::ops::Range;

use clipwright_messages::{Message, message};
use rangemap::RangeSet;

use crate::{Clip, Dissolve, Kind, Sequence, SourceRange, SourceRanges, Timeline};

/// Seconds.
pub(crate) const LONGEST_PHOTO: f64 = 60.0;

impl Timeline {
    /// Moves the edges of a clip by these seconds of its source, as far as that goes, and pins it.
    pub fn nudge(&mut self, number: i64, start_by: f64, end_by: f64) -> Result<(), Message> {
        let (own, placed) = self.find_clip(number)?;
        let (old, sequence) = (placed.clip, &self.sequences[own]);
        let index = sequence.placed().take_while(|earlier| earlier.at < placed.at).count();
        let last = sequence.last_frame_of(old.source).max(old.end);
        let moved = |frame: i64, by: f64| frame.saturating_add(self.rate().frame_at(by)).clamp(0, last);
        let frames = moved(old.start, start_by)..moved(old.end, end_by);
        if frames.is_empty() {
            return Err(message!("clip.emptied", number));
        }
        if frames == (old.start..old.end) {
            return Err(message!("clip.unmoved", number));
        }
        self.sequences[own].trim_clip(index, frames);
        self.sequences[own].clips[index].pin();
        Ok(())
    }

    /// Puts in what the cut lacks of this footage, each part beside the clip that is nearest to it in its source.
    pub fn insert_footage(&mut self, footage: &SourceRanges) {
        let shown = self.clips().map(|clip| self.first().used_by(clip));
        for missing in footage.clone().without(shown).iter() {
            let distance = |clip: &Clip| {
                let gap = (clip.start - missing.frames.end).max(missing.frames.start - clip.end);
                (clip.source.abs_diff(missing.source), gap)
            };
            let nearest = self.sequences.iter_mut().min_by_key(|sequence| sequence.clips.iter().map(distance).min());
            nearest.into_iter().for_each(|sequence| sequence.insert_in_source_order(&missing));
        }
    }
}

impl Sequence {
    /// Keeps these frames, in this order, less those to `remove`. What two ranges share is shown once.
    pub fn trim(&mut self, keep: &[Range<i64>], remove: &[Range<i64>]) {
        let (mut gone, mut kept) = (frame_set(remove), Vec::new());
        for frames in keep.iter().filter(|frames| !frames.is_empty()) {
            kept.extend(gone.gaps(frames));
            gone.insert(frames.clone());
        }
        self.clips = self.clips_within(kept);
    }

    /// Lengthens the cut to `frames` with the footage that follows its last clip, and then with that before its first,
    /// as far as there is any that it does not show. Pinned clips and photos, such as an outro, grow only after that.
    pub fn extend_to(&mut self, frames: i64) {
        for (takes_any, is_forwards) in [(false, true), (false, false), (true, true), (true, false)] {
            let may_grow = |clip: &Clip| takes_any || !clip.is_pinned && self.sources[clip.source].kind != Kind::Photo;
            let mut clips = self.clips.iter();
            if let Some(index) = if is_forwards { clips.rposition(may_grow) } else { clips.position(may_grow) } {
                self.extend_clip(index, is_forwards, frames);
            }
        }
    }

    /// Changes the clips in these frames, which are split off from the rest first.
    pub fn edit_within(&mut self, stretches: &[Range<i64>], mut edit: impl FnMut(&mut Clip)) {
        let inside = frame_set(stretches);
        let mut next_start = 0;
        let edges = |clip: &Clip| {
            let at = next_start;
            next_start += clip.frames();
            let edges = inside.overlapping(at..at + clip.frames()).flat_map(|frames| [frames.start, frames.end]);
            edges.map(|edge| clip.source_frame((edge - at).clamp(0, clip.frames()))).collect::<Vec<_>>()
        };
        self.clips = self.split_at(edges);
        let mut at = 0;
        for clip in &mut self.clips {
            let middle = at + clip.frames() / 2;
            at += clip.frames();
            if inside.contains(&middle) {
                edit(clip);
            }
        }
        self.shorten_dissolves_to_clips();
    }

    /// A generator then keeps these frames as they are.
    pub fn pin(&mut self, stretches: &[Range<i64>]) {
        self.edit_within(stretches, Clip::pin);
    }

    /// Puts whole clips before the one at `index`. The new joins dissolve if all the others do.
    pub fn insert_clips(&mut self, index: usize, clips: Vec<Clip>) {
        let (all_dissolve, joins) = (self.all_joins_dissolve(), index..=index + clips.len());
        self.clips.splice(index..index, clips);
        self.refit_joins(joins, all_dissolve);
    }

    /// Drops the other clips, and closes the gaps.
    pub(crate) fn retain_clips(&mut self, is_kept: impl Fn(&Clip) -> bool) {
        let (all_dissolve, mut joins) = (self.all_joins_dissolve(), Vec::new());
        for clip in std::mem::take(&mut self.clips) {
            if is_kept(&clip) { self.clips.push(clip) } else { joins.push(self.clips.len()) }
        }
        if !joins.is_empty() {
            self.refit_joins(joins, all_dissolve);
        }
    }

    /// Gives a clip other frames of its source.
    pub(crate) fn trim_clip(&mut self, index: usize, frames: Range<i64>) {
        let old = self.clips[index].clone();
        (self.clips[index].start, self.clips[index].end) = (frames.start, frames.end);
        self.forget_removals_of(&self.clips[index].source_range());
        let joins = [(frames.start != old.start).then_some(index), (frames.end != old.end).then_some(index + 1)];
        let dissolving =
            joins.into_iter().flatten().filter(|join| self.clips.get(*join).is_some_and(|it| it.dissolve.is_some()));
        self.refit_joins(dissolving.collect::<Vec<_>>(), true);
    }

    pub(crate) fn all_joins_dissolve(&self) -> bool {
        let mut joins = self.clips.windows(2).filter(|pair| !pair[0].runs_into(&pair[1]));
        self.clips.iter().any(|clip| clip.dissolve.is_some()) && joins.all(|pair| pair[1].dissolve.is_some())
    }

    /// After the clip that comes last before it in the footage.
    pub(crate) fn place_in_source_order(&self, clip: &Clip) -> usize {
        let is_earlier = |other: &Clip| (other.source, other.start) < (clip.source, clip.start);
        self.clips.iter().rposition(is_earlier).map_or(0, |earlier| earlier + 1)
    }

    /// A photo can show for longer than it first does.
    pub(crate) fn last_frame_of(&self, source: usize) -> i64 {
        let source = &self.sources[source];
        if source.kind == Kind::Photo { self.format.rate.frame_at(LONGEST_PHOTO) } else { source.frames }
    }

    /// Until the sequence has `frames`. What was removed stays out, so the footage beyond that makes clips of its own.
    fn extend_clip(&mut self, mut index: usize, is_forwards: bool, frames: i64) {
        let (clip, (speed, gain)) = (self.clips[index].clone(), self.prevailing_speed_and_gain());
        let is_alike = (clip.speed, clip.gain) == (speed, gain);
        let others = self.clips.iter().filter(|other| other.source == clip.source);
        let reach = if is_forwards {
            let next = others.map(|other| other.start).filter(|start| *start >= clip.end).min();
            clip.end..next.unwrap_or(self.last_frame_of(clip.source))
        } else {
            others.map(|other| other.end).filter(|end| *end <= clip.start).max().unwrap_or(0)..clip.start
        };
        let reach = SourceRanges::from_iter([SourceRange { source: clip.source, frames: reach }]);
        let mut free: Vec<_> = reach.without(self.removals.iter().map(|it| it.clip.source_range())).iter().collect();
        if !is_forwards {
            free.reverse();
        }
        for Range { start, end } in free.into_iter().map(|free| free.frames) {
            let wanted = (((frames - self.frames()) as f64 * speed).round() as i64).min(end - start);
            let (start, end) = if is_forwards { (start, start + wanted) } else { (end - wanted, end) };
            if wanted <= 0 {
                break;
            } else if is_alike && (start == clip.end || end == clip.start) {
                self.trim_clip(index, start.min(clip.start)..end.max(clip.end));
            } else {
                index += usize::from(is_forwards);
                let new = Clip { speed, gain, ..Clip::new(clip.source, start..end) };
                self.insert_clips(index, vec![new]);
            }
        }
    }

    fn insert_in_source_order(&mut self, footage: &SourceRange) {
        let SourceRange { source, frames } = footage;
        self.forget_removals_of(footage);
        let runs_into_it = self.clips.iter().position(|clip| (clip.source, clip.end) == (*source, frames.start));
        let runs_on_from_it = self.clips.iter().position(|clip| (clip.source, clip.start) == (*source, frames.end));
        let index = runs_into_it.map(|earlier| earlier + 1).or(runs_on_from_it);
        let index = index.unwrap_or_else(|| self.place_in_source_order(&footage.clip()));
        let (all_dissolve, count) = (self.all_joins_dissolve(), self.clips.len());
        let (speed, gain) = self.prevailing_speed_and_gain();
        let neighbour = runs_into_it.or(runs_on_from_it).map(|neighbour| &self.clips[neighbour]);
        let (clip, joins) =
            (Clip { speed, gain, ..footage.clip() }, neighbour.is_some_and(|it| (it.speed, it.gain) == (speed, gain)));
        if joins {
            self.insert_joining(index, clip)
        } else {
            self.clips.insert(index, clip)
        }
        let holder = if joins && runs_into_it.is_some() { index - 1 } else { index };
        self.clips[holder].has_speech = None;
        // It makes two joins if it stands alone, moves one if it lengthens a clip, and leaves none if it fills a gap.
        self.refit_joins(index..index + self.clips.len() + 1 - count, all_dissolve);
    }

    /// Those of most of the footage. New footage gets them, and not those of a neighbour that was slowed or muted.
    fn prevailing_speed_and_gain(&self) -> (f64, f64) {
        let mut frames = BTreeMap::new();
        for clip in &self.clips {
            *frames.entry((clip.speed.to_bits(), clip.gain.to_bits())).or_insert(0) += clip.end - clip.start;
        }
        let most =
            frames.into_iter().max_by_key(|((speed, gain), frames)| (*frames, *speed == 1f64.to_bits(), *gain == 0));
        most.map_or((1.0, 0.0), |((speed, gain), _)| (f64::from_bits(speed), f64::from_bits(gain)))
    }

    /// The value that all clips have, if they agree.
    pub(crate) fn common(&self, value: impl Fn(&Clip) -> f64) -> Option<f64> {
        self.clips.first().map(&value).filter(|first| self.clips.iter().all(|clip| value(clip) == *first))
    }

    /// The frames beyond a new edge have not been found clean, and may not exist, so a dissolve there shows none.
    fn refit_joins(&mut self, joins: impl IntoIterator<Item = usize>, dissolves: bool) {
        let holding = self.dissolved();
        for join in joins.into_iter().filter(|join| *join < holding.len()) {
            self.clips[join].dissolve = holding[join].dissolve.filter(|_| dissolves && join > 0);
        }
        self.drop_cramped_dissolves();
    }

    /// A split within a dissolve leaves a part that is shorter than that.
    fn shorten_dissolves_to_clips(&mut self) {
        let mut free_before = 0;
        for clip in &mut self.clips {
            let frames = clip.frames();
            let shortened =
                |it: Dissolve| Dissolve { before: it.before.min(free_before), after: it.after.min(frames), ..it };
            clip.dissolve = clip.dissolve.map(shortened).filter(|it| it.before + it.after > 0);
            free_before = frames - clip.dissolve.map_or(0, |dissolve| dissolve.after);
        }
    }

    /// The clips split at the frames of their source that `cuts` gives for each, in order. What plays stays the same.
    pub fn split_at<Cuts: IntoIterator<Item = i64>>(&self, mut cuts: impl FnMut(&Clip) -> Cuts) -> Vec<Clip> {
        let mut clips = Vec::new();
        for (index, clip) in self.clips.iter().enumerate() {
            let leaving =
                self.clips.get(index + 1).and_then(|next| next.dissolve).map_or(0, |dissolve| dissolve.before);
            let mut rest = clip.clone();
            for cut in cuts(clip) {
                let entering = rest.dissolve.map_or(0, |dissolve| dissolve.after);
                let halves =
                    |cut| (Clip { end: cut, ..rest.clone() }, Clip { start: cut, dissolve: None, ..rest.clone() });
                // At another speed each length is rounded by itself, so the cut may have to move a little.
                let near = (0..=clip.speed.ceil() as i64).flat_map(|frames| [cut + frames, cut - frames]);
                let inside = |cut: &i64| (rest.start + 1..rest.end).contains(cut);
                let split = near.filter(|other| inside(&cut) && inside(other)).map(halves).find(|(head, tail)| {
                    let holds_dissolves = clip.speed == 1.0 || head.frames() >= entering && tail.frames() >= leaving;
                    head.frames() + tail.frames() == rest.frames() && holds_dissolves
                });
                if let Some((head, tail)) = split {
                    clips.push(head);
                    rest = tail;
                }
            }
            clips.push(rest);
        }
        clips
    }
}

fn frame_set(stretches: &[Range<i64>]) -> RangeSet<i64> {
    stretches.iter().filter(|frames| !frames.is_empty()).cloned().collect()
}
