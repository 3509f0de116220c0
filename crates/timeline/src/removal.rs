//! What was taken out of a sequence, kept so that it can be put back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Clip, Edge, Placed, Sequence, SourceRange};

/// A source range that was on the sequence.
#[derive(Debug, Clone, PartialEq)]
pub struct Removal {
    /// What the user calls it. It stays the same while others are added and restored. A cut across several clips
    /// leaves a removal for each, all with one number.
    pub number: usize,
    pub clip: Clip,
    pub kind: RemovalKind,
    /// What was said in the whole cut.
    pub text: String,
    /// Where the footage before it ended, and the footage after it began.
    pub follows: Option<Edge>,
    pub precedes: Option<Edge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RemovalKind {
    Silence,
    Filler,
    Retake,
    /// The user chose it by what is said.
    Words,
    /// The user chose it by what it shows.
    Seen,
}

/// A cut names frames of the sequence that are to go.
#[derive(Debug, Clone, PartialEq)]
pub struct Cut {
    pub frames: Range<i64>,
    pub kind: RemovalKind,
    pub text: String,
}

impl Sequence {
    /// Takes out `cuts`, which are in order and do not overlap. Their numbers count up from `first`.
    pub fn remove(&mut self, cuts: &[Cut], first: usize) {
        // Each with the index of the cut that takes it.
        let mut pieces: Vec<(Clip, Option<usize>)> = Vec::new();
        for Placed { clip, at } in self.placed() {
            let (mut done, length) = (0, clip.frames());
            while done < length {
                let next = cuts.partition_point(|cut| cut.frames.end <= at + done);
                let (taken_by, until) = match cuts.get(next) {
                    Some(cut) if cut.frames.start <= at + done => (Some(next), cut.frames.end - at),
                    later => (None, later.map_or(length, |cut| cut.frames.start - at)),
                };
                let (start, end) = (clip.source_frame(done), clip.source_frame(until.min(length)));
                let dissolve = clip.dissolve.filter(|_| done == 0);
                pieces.extend((start < end).then(|| (Clip { start, end, dissolve, ..clip.clone() }, taken_by)));
                done = until;
            }
        }
        self.clips.clear();
        for (index, (clip, taken_by)) in pieces.iter().enumerate() {
            let Some(cut) = *taken_by else {
                self.clips.push(clip.clone());
                continue;
            };
            self.removals.push(Removal {
                number: first + cut,
                clip: clip.clone(),
                kind: cuts[cut].kind,
                text: cuts[cut].text.clone(),
                follows: index.checked_sub(1).map(|earlier| end_of(&pieces[earlier].0)),
                precedes: pieces.get(index + 1).map(|(later, _)| start_of(later)),
            });
        }
        self.drop_cramped_dissolves();
    }

    /// Puts back the removals with these numbers: beside what they lay beside, or else in the order of the sources.
    pub fn restore(&mut self, numbers: &[usize]) {
        let (wanted, others) =
            std::mem::take(&mut self.removals).into_iter().partition(|r| numbers.contains(&r.number));
        self.removals = others;
        let mut strays = self.put_back(wanted);
        while let Some(Removal { clip, .. }) = strays.pop() {
            self.insert_joining(self.place_in_source_order(&clip), clip);
            strays = self.put_back(strays);
        }
        self.drop_cramped_dissolves();
    }

    /// Puts back the removals of these kinds, or of all, but for those whose surroundings have since been cut away.
    pub fn restore_all(&mut self, kinds: &[RemovalKind]) {
        let wanted = self.removals.extract_if(.., |it| kinds.is_empty() || kinds.contains(&it.kind)).collect();
        let strays = self.put_back(wanted);
        self.removals.extend(strays);
        self.removals.sort_by_key(|removal| removal.number);
        self.drop_cramped_dissolves();
    }

    /// Restoring what the cut has taken back would show it twice. The rest of a removal can still be restored.
    pub(crate) fn forget_removals_of(&mut self, SourceRange { source, frames }: &SourceRange) {
        for removal in std::mem::take(&mut self.removals) {
            let old = &removal.clip;
            if old.source != *source || old.end <= frames.start || frames.end <= old.start {
                self.removals.push(removal);
                continue;
            }
            let head = Clip { end: frames.start, ..old.clone() };
            let tail = Clip { start: frames.end, dissolve: None, ..old.clone() };
            let head = Removal { precedes: Some(end_of(&head)), clip: head, ..removal.clone() };
            let tail = Removal { follows: Some(start_of(&tail)), clip: tail, ..removal };
            self.removals.extend([head, tail].into_iter().filter(|rest| rest.clip.start < rest.clip.end));
        }
    }

    /// Returns those that have no neighbour on the sequence.
    fn put_back(&mut self, mut waiting: Vec<Removal>) -> Vec<Removal> {
        loop {
            // Latest first undoes them exactly. One may hang on another, so they are gone through both ways.
            waiting.reverse();
            let before = waiting.len();
            waiting.retain(|removal| {
                let place = self.place_of(removal);
                place.inspect(|index| self.insert_joining(*index, removal.clip.clone())).is_none()
            });
            if waiting.len() == before {
                return waiting;
            }
        }
    }

    /// The footage that it ran on from or into counts first, since that may have been moved away from other neighbours.
    fn place_of(&self, Removal { clip, follows, precedes, .. }: &Removal) -> Option<usize> {
        let after = |edge: Option<Edge>| Some(self.clips.iter().position(|other| Some(end_of(other)) == edge)? + 1);
        let before = |edge: Option<Edge>| self.clips.iter().position(|other| Some(start_of(other)) == edge);
        after(follows.filter(|edge| *edge == start_of(clip)))
            .or_else(|| before(precedes.filter(|edge| *edge == end_of(clip))))
            .or_else(|| after(*follows))
            .or_else(|| before(*precedes))
            .or_else(|| after(Some(start_of(clip))))
            .or_else(|| before(Some(end_of(clip))))
    }

    /// Where the source runs on, the clip becomes part of its neighbour, at the speed that that has by now.
    pub(crate) fn insert_joining(&mut self, index: usize, clip: Clip) {
        let earlier = index.checked_sub(1).filter(|earlier| end_of(&self.clips[*earlier]) == start_of(&clip));
        let later = self.clips.get(index).filter(|later| start_of(later) == end_of(&clip));
        match (earlier, later) {
            (Some(earlier), later) => {
                let joined = Clip { end: clip.end, ..self.clips[earlier].clone() };
                let rest = later.is_some_and(|later| joined.can_join(later)).then(|| self.clips.remove(index).end);
                self.clips[earlier] = Clip { end: rest.unwrap_or(clip.end), ..joined };
            }
            (None, Some(later)) => {
                self.clips[index] =
                    Clip { start: clip.start, dissolve: later.dissolve.or(clip.dissolve), ..later.clone() }
            }
            (None, None) => self.clips.insert(index, clip),
        }
    }

    pub(crate) fn drop_cramped_dissolves(&mut self) {
        let mut frames_before = 0;
        for clip in &mut self.clips {
            let shorter_side = std::mem::replace(&mut frames_before, clip.frames()).min(clip.frames());
            clip.dissolve = clip.dissolve.filter(|dissolve| 2 * dissolve.before.max(dissolve.after) <= shorter_side);
        }
    }
}

fn start_of(clip: &Clip) -> Edge {
    Edge { source: clip.source, frame: clip.start }
}

fn end_of(clip: &Clip) -> Edge {
    Edge { source: clip.source, frame: clip.end }
}
