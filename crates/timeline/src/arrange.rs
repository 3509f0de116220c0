//! Reorders, drops, replaces and splits a timeline's clips.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Clip, Timeline};

/// Changes to a timeline's clips. A clip's number counts from 1, or back from -1, as the clips stood before any change.
#[derive(Debug, Clone)]
pub struct Arrangement<'a> {
    timeline: &'a Timeline,
    /// Indices into the timeline's clips.
    order: Vec<usize>,
    replacements: BTreeMap<usize, Clip>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ArrangeError {
    #[error("there is no clip {number}: the timeline has {count}; name one from 1 to {count}")]
    NoSuchClip { number: i64, count: usize },
    #[error("clip {0} is both dropped and changed; ask for one or the other")]
    Dropped(i64),
    #[error("clip {0} is in the order twice; name each clip once")]
    Repeated(i64),
    #[error("no clip would be left; keep at least one")]
    NothingLeft,
    #[error("nothing would be left of clip {0}; move its edge less, or drop it")]
    Emptied(i64),
    #[error("clip {0} cannot move that way: its footage ends there, or the step is less than a frame")]
    Unmoved(i64),
}

type Result<T> = std::result::Result<T, ArrangeError>;

impl<'a> Arrangement<'a> {
    /// With these clips dropped.
    pub fn without(timeline: &'a Timeline, dropped: impl IntoIterator<Item = i64>) -> Result<Self> {
        let count = timeline.clips.len();
        let dropped: BTreeSet<_> = dropped.into_iter().map(|number| index_of(number, count)).collect::<Result<_>>()?;
        let order: Vec<_> = (0..count).filter(|index| !dropped.contains(index)).collect();
        if order.is_empty() {
            return Err(ArrangeError::NothingLeft);
        }
        Ok(Self { timeline, order, replacements: BTreeMap::new() })
    }

    /// What stands in this clip's place now.
    pub fn clip(&self, number: i64) -> Result<&Clip> {
        Ok(self.current(self.order[self.place_of(number)?]))
    }

    pub fn replace(&mut self, number: i64, clip: Clip) -> Result<()> {
        let index = self.order[self.place_of(number)?];
        self.replacements.insert(index, Clip { short: self.timeline.clips[index].short, ..clip });
        Ok(())
    }

    /// `to` counts among the clips that are left.
    pub fn move_to(&mut self, number: i64, to: i64) -> Result<()> {
        index_of(to, self.timeline.clips.len())?;
        let left = self.order.len();
        let (from, to) = (self.place_of(number)?, index_of(to.clamp(-(left as i64), left as i64), left)?);
        let moved = self.order.remove(from);
        self.order.insert(to, moved);
        Ok(())
    }

    pub fn swap(&mut self, number: i64, other: i64) -> Result<()> {
        let (one, other) = (self.place_of(number)?, self.place_of(other)?);
        self.order.swap(one, other);
        Ok(())
    }

    /// These come first, and the rest keep their order.
    pub fn lead_with(&mut self, numbers: &[i64]) -> Result<()> {
        for (led, number) in numbers.iter().enumerate() {
            let place = self.place_of(*number)?;
            self.order
                .get_mut(led..=place)
                .filter(|_| place >= led)
                .ok_or(ArrangeError::Repeated(*number))?
                .rotate_right(1);
        }
        Ok(())
    }

    pub fn reverse(&mut self) {
        self.order.reverse();
    }

    /// A dissolve stays where its join does. A new join has one only if every join had.
    pub fn clips(&self) -> Vec<Clip> {
        let (before, mut order) = (&self.timeline.clips, self.order.clone());
        // Each short stays in one piece, where its first clip now is.
        let firsts: BTreeMap<_, _> =
            order.iter().enumerate().rev().map(|(at, index)| (before[*index].short, at)).collect();
        order.sort_by_key(|index| firsts[&before[*index].short]);

        let mut joins = before.windows(2).filter(|pair| pair[0].short == pair[1].short && !pair[0].runs_into(&pair[1]));
        let all_dissolve =
            before.iter().any(|clip| clip.dissolve.is_some()) && joins.all(|pair| pair[1].dissolve.is_some());
        let clips = order.iter().map(|index| self.current(*index).clone()).collect();
        let mut clips = Timeline { clips, ..self.timeline.clone() }.dissolved();
        for (place, clip) in clips.iter_mut().enumerate().skip(1) {
            let (earlier, index) = (order[place - 1], order[place]);
            let is_replaced = [earlier, index].iter().any(|index| self.replacements.contains_key(index));
            let is_wanted = all_dissolve || earlier + 1 == index && before[index].dissolve.is_some();
            clip.dissolve = match earlier + 1 == index && !is_replaced {
                true => before[index].dissolve,
                false => clip.dissolve.filter(|_| is_wanted),
            };
        }
        clips[0].dissolve = None;
        clips
    }

    fn current(&self, index: usize) -> &Clip {
        self.replacements.get(&index).unwrap_or(&self.timeline.clips[index])
    }

    fn place_of(&self, number: i64) -> Result<usize> {
        let index = index_of(number, self.timeline.clips.len())?;
        self.order.iter().position(|other| *other == index).ok_or(ArrangeError::Dropped(number))
    }
}

impl Timeline {
    /// The sources that the clips use, in the order in which they first show.
    pub fn shown_sources(&self) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        self.clips.iter().map(|clip| clip.source).filter(|source| seen.insert(*source)).collect()
    }

    /// The clips split at the frames of their source that `cuts` gives for each, in order. What plays stays the same.
    pub fn split_at<Cuts: IntoIterator<Item = i64>>(&self, cuts: impl Fn(&Clip) -> Cuts) -> Vec<Clip> {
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

pub(crate) fn index_of(number: i64, count: usize) -> Result<usize> {
    let index = usize::try_from(if number < 0 { count as i64 + number } else { number - 1 });
    index.ok().filter(|index| *index < count).ok_or(ArrangeError::NoSuchClip { number, count })
}
