//! Keeps only some of the footage, or leaves it out, in the cut and in whatever a generator chooses later.

use std::ops::Range;

use crate::{Cut, Kind, Placed, RemovalKind, Sequence, SourceRanges, Timeline};

/// Fewer seconds of a clip than this, beside what goes, would only flash by.
const SHORTEST_REST: f64 = 0.8;

impl Timeline {
    /// A cut that has none of one of these gets it first.
    pub fn keep_only(&mut self, wanted: &[&SourceRanges]) {
        let mut others: SourceRanges = (0..self.sources().len()).map(|source| self.first().whole(source)).collect();
        for footage in wanted {
            let shown = self.shown();
            if footage.iter().all(|range| shown.within(&range).next().is_none()) {
                self.insert_footage(footage);
            }
            others = others.without(footage.iter());
        }
        self.leave_out(&others, "");
    }

    /// `label` is the text of the removals.
    pub fn leave_out(&mut self, footage: &SourceRanges, label: &str) {
        let was_as_chosen = self.generator.as_ref().is_some_and(|generator| generator.chosen == self.runs());
        let dissolves = self.sequences.iter().any(Sequence::all_joins_dissolve);
        let cut = |frames| Cut { frames, kind: RemovalKind::Seen, text: label.to_owned() };
        self.remove(|_, sequence| sequence.frames_with_slivers(footage).into_iter().map(cut).collect());
        if dissolves {
            self.set_dissolves(true);
        }
        self.generator.iter_mut().for_each(|it| it.pool = std::mem::take(&mut it.pool).without(footage.iter()));
        // The user has not turned to single clips, so a new length is still chosen afresh.
        if was_as_chosen {
            self.accept_as_chosen();
        }
    }
}

impl Sequence {
    /// The frames in which this footage plays, and the short rest of any clip that it is in.
    fn frames_with_slivers(&self, footage: &SourceRanges) -> Vec<Range<i64>> {
        let mut frames = rangemap::RangeSet::from_iter(self.frames_showing(footage));
        for Placed { clip, at } in self.placed().filter(|it| footage.within(&it.clip.source_range()).next().is_some()) {
            let is_sliver = |rest: &Range<i64>| {
                self.sources[clip.source].kind == Kind::Photo
                    || self.format.rate.time_of(rest.end - rest.start) < SHORTEST_REST
            };
            frames.extend(frames.gaps(&(at..at + clip.frames())).filter(is_sliver).collect::<Vec<_>>());
        }
        frames.into_iter().collect()
    }
}
