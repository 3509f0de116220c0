//! Reorders, drops and replaces a timeline's clips.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use clipwright_messages::{Message, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Clip, Placed, Sequence, Timeline};

/// Changes to a timeline's clips. A clip's number counts from 1, or back from -1, as the clips stood before any change.
#[derive(Debug, Clone)]
pub struct Arrangement<'a> {
    timeline: &'a Timeline,
    /// The clips as they stood, each with the index of its sequence.
    before: Vec<(usize, &'a Clip)>,
    /// The new order, as indices into `before`.
    order: Vec<usize>,
    replacements: BTreeMap<usize, Clip>,
}

/// One end of a video.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum End {
    #[default]
    First,
    Last,
}

type Result<T> = std::result::Result<T, Message>;

impl<'a> Arrangement<'a> {
    /// Starts an arrangement with these clips dropped.
    pub fn without(timeline: &'a Timeline, dropped: impl IntoIterator<Item = i64>) -> Result<Self> {
        let sequences = timeline.sequences.iter().enumerate();
        let before: Vec<_> = sequences.flat_map(|(index, it)| it.clips.iter().map(move |clip| (index, clip))).collect();
        let count = before.len();
        let dropped: BTreeSet<_> = dropped.into_iter().map(|number| index_of(number, count)).collect::<Result<_>>()?;
        let order: Vec<_> = (0..count).filter(|index| !dropped.contains(index)).collect();
        if order.is_empty() {
            return Err(message!("clip.none_left"));
        }
        Ok(Self { timeline, before, order, replacements: BTreeMap::new() })
    }

    /// What stands in this clip's place now.
    pub fn clip(&self, number: i64) -> Result<&Clip> {
        Ok(self.current(self.order[self.place_of(number)?]))
    }

    pub fn replace(&mut self, number: i64, clip: Clip) -> Result<()> {
        self.replacements.insert(self.order[self.place_of(number)?], clip);
        Ok(())
    }

    /// `to` counts among the clips that are left.
    pub fn move_to(&mut self, number: i64, to: i64) -> Result<()> {
        index_of(to, self.before.len())?;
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

    /// These clips come first, and the rest keep their order.
    pub fn lead_with(&mut self, numbers: &[i64]) -> Result<()> {
        for (led, &number) in numbers.iter().enumerate() {
            let place = self.place_of(number)?;
            let moved = self.order.get_mut(led..=place).filter(|_| place >= led);
            moved.ok_or_else(|| message!("clip.repeated", number))?.rotate_right(1);
        }
        Ok(())
    }

    pub fn reverse(&mut self) {
        self.order.reverse();
    }

    /// No clip leaves its sequence. Each sequence stands where its first clip now does.
    pub fn sequences(&self) -> Vec<Sequence> {
        let mut seen = BTreeSet::new();
        let owners = self.order.iter().map(|index| self.before[*index].0).filter(|owner| seen.insert(*owner));
        owners.map(|owner| self.arranged(owner)).collect()
    }

    /// A dissolve stays where its join does. A new join has one only if every join had.
    fn arranged(&self, owner: usize) -> Sequence {
        let order: Vec<_> = self.order.iter().copied().filter(|index| self.before[*index].0 == owner).collect();
        let old = &self.timeline.sequences[owner];
        let all_dissolve = old.all_joins_dissolve();
        let mut sequence =
            Sequence { clips: order.iter().map(|index| self.current(*index).clone()).collect(), ..old.clone() };
        sequence.clips = sequence.dissolved();
        for (pair, clip) in order.windows(2).zip(&mut sequence.clips[1..]) {
            let (is_same_join, had) = (pair[0] + 1 == pair[1], self.before[pair[1]].1.dissolve);
            clip.dissolve = match is_same_join && !pair.iter().any(|index| self.replacements.contains_key(index)) {
                true => had,
                false => clip.dissolve.filter(|_| all_dissolve || is_same_join && had.is_some()),
            };
        }
        sequence.clips[0].dissolve = None;
        sequence
    }

    fn current(&self, index: usize) -> &Clip {
        self.replacements.get(&index).unwrap_or(self.before[index].1)
    }

    fn place_of(&self, number: i64) -> Result<usize> {
        let index = index_of(number, self.before.len())?;
        self.order.iter().position(|other| *other == index).ok_or_else(|| message!("clip.dropped", number))
    }
}

impl Timeline {
    /// Moves these frames of one sequence to an end of it, and pins them.
    pub fn move_to_end(&mut self, sequence: usize, frames: Range<i64>, end: End) -> Result<()> {
        self.sequences[sequence].pin(std::slice::from_ref(&frames));
        let own = Self { sequences: vec![self.sequences[sequence].clone()], generator: None, ..*self };
        let is_moved = |placed: &Placed<'_>| frames.contains(&(placed.at + placed.clip.frames() / 2));
        let leads = |(_, placed): &(i64, Placed<'_>)| is_moved(placed) == (end == End::First);
        let leading: Vec<_> = (1..).zip(own.first().placed()).filter(leads).map(|(number, _)| number).collect();
        let mut arrangement = Arrangement::without(&own, [])?;
        arrangement.lead_with(&leading)?;
        self.sequences[sequence] = arrangement.sequences().remove(0);
        Ok(())
    }
}

pub(crate) fn index_of(number: i64, count: usize) -> Result<usize> {
    let index = usize::try_from(if number < 0 { count as i64 + number } else { number - 1 });
    index.ok().filter(|index| *index < count).ok_or_else(|| message!("clip.unknown", number, count))
}
