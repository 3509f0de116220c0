//! All the state of an edit.

use std::collections::HashSet;
use std::sync::Arc;

use clipwright_messages::{Message, message};

use crate::arrange::index_of;
use crate::{Clip, ClipId, Cut, Generator, Placed, Rate, Removal, Sequence, Source, SourceRanges};

/// Clip numbers and times that are meant for the whole of it count through its sequences, one after another.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    /// One, or one for each short. They have the same sources and rate.
    pub sequences: Vec<Sequence>,
    /// What chose the clips, if the user did not.
    pub generator: Option<Generator>,
    /// The highest that was ever given out.
    pub(crate) last_id: ClipId,
}

impl Timeline {
    pub fn of(sequence: Sequence) -> Self {
        let last_id = sequence.clips.iter().map(|clip| clip.id).chain(sequence.connected().map(|clip| clip.id)).max();
        let mut timeline = Self { sequences: vec![sequence], generator: None, last_id: last_id.unwrap_or_default() };
        timeline.assign_ids();
        timeline
    }

    /// For the settings, which commands give to all sequences alike.
    pub fn first(&self) -> &Sequence {
        &self.sequences[0]
    }

    pub fn sources(&self) -> &[Source] {
        &self.first().sources
    }

    pub fn edit_sources<T>(&mut self, edit: impl FnOnce(&mut Vec<Source>) -> T) -> T {
        let mut sources = Arc::clone(&self.first().sources);
        // With no other holder, nothing is copied.
        self.sequences.iter_mut().for_each(|sequence| sequence.sources = Arc::default());
        let result = edit(Arc::make_mut(&mut sources));
        self.sequences.iter_mut().for_each(|sequence| sequence.sources = Arc::clone(&sources));
        result
    }

    pub fn rate(&self) -> Rate {
        self.first().format.rate
    }

    pub fn seconds(&self) -> f64 {
        self.rate().time_of(self.sequences.iter().map(Sequence::frames).sum())
    }

    pub fn longest_seconds(&self) -> f64 {
        self.sequences.iter().map(Sequence::seconds).fold(0.0, f64::max)
    }

    pub fn clips(&self) -> impl Iterator<Item = &Clip> {
        self.sequences.iter().flat_map(|sequence| &sequence.clips)
    }

    pub fn removals(&self) -> impl Iterator<Item = &Removal> {
        self.sequences.iter().flat_map(|sequence| &sequence.removals)
    }

    /// Each sequence, and the frame at which it starts.
    pub fn placed_sequences(&self) -> impl Iterator<Item = (i64, &Sequence)> {
        self.sequences.iter().scan(0, |at, sequence| Some((std::mem::replace(at, *at + sequence.frames()), sequence)))
    }

    /// All clips in one sequence, with the first one's settings.
    pub fn stringout(&self) -> Sequence {
        Sequence {
            clips: self.clips().cloned().collect(),
            removals: self.removals().cloned().collect(),
            ..self.first().clone()
        }
    }

    /// The footage that the clips use.
    pub fn shown(&self) -> SourceRanges {
        self.clips().map(|clip| self.first().used_by(clip)).collect()
    }

    /// The index of its sequence, and its place there. `number` counts from 1, or back from -1.
    pub fn find_clip(&self, number: i64) -> Result<(usize, Placed<'_>), Message> {
        let all =
            self.sequences.iter().enumerate().flat_map(|(index, it)| it.placed().map(move |placed| (index, placed)));
        let all: Vec<_> = all.collect();
        Ok(all[index_of(number, all.len())?])
    }

    /// The index of the sequence that plays at this second, and that second in its own time.
    pub fn find_time(&self, seconds: f64) -> (usize, f64) {
        let starts = self.placed_sequences().map(|(at, _)| self.rate().time_of(at)).enumerate();
        let (index, start) = starts.take_while(|(_, start)| *start <= seconds).last().unwrap_or_default();
        (index, seconds - start)
    }

    pub fn next_removal_number(&self) -> usize {
        self.removals().map(|removal| removal.number).max().unwrap_or(0) + 1
    }

    /// Takes out of each sequence the cuts that `cuts_of` gives for it and its index.
    pub fn remove(&mut self, mut cuts_of: impl FnMut(usize, &Sequence) -> Vec<Cut>) {
        for index in 0..self.sequences.len() {
            let (cuts, first) = (cuts_of(index, &self.sequences[index]), self.next_removal_number());
            self.sequences[index].remove(&cuts, first);
        }
    }

    /// Puts a dissolve at every join, or takes them all off. A generator that runs again does the same.
    pub fn set_dissolves(&mut self, is_on: bool) {
        for sequence in &mut self.sequences {
            sequence.clips = sequence.dissolved();
            sequence.clips.iter_mut().for_each(|clip| clip.dissolve = clip.dissolve.filter(|_| is_on));
        }
        self.generator.iter_mut().for_each(|generator| generator.dissolves = is_on);
    }

    /// Drops the other sources, with their clips and all that hangs on those. The sources after them move up.
    pub fn retain_sources(&mut self, is_kept: impl Fn(usize) -> bool) {
        let mut count = 0..;
        let moved: Vec<_> = (0..self.sources().len()).map(|index| is_kept(index).then(|| count.next())?).collect();
        let follow = |source: &mut usize| moved[*source].inspect(|index| *source = *index).is_some();
        self.edit_sources(|sources| {
            let mut moved = moved.iter();
            sources.retain(|_| moved.next().is_some_and(Option::is_some));
        });
        for sequence in &mut self.sequences {
            sequence.retain_clips(|clip| is_kept(clip.source));
            sequence.clips.retain_mut(|clip| follow(&mut clip.source));
            sequence.removals.retain_mut(|removal| {
                removal.follows.take_if(|edge| !follow(&mut edge.source));
                removal.precedes.take_if(|edge| !follow(&mut edge.source));
                follow(&mut removal.clip.source)
            });
            sequence.follow_anchors(|footage| follow(&mut footage.source));
        }
        self.generator.iter_mut().for_each(|generator| generator.follow_sources(follow));
    }

    /// Ends an edit. A short with no clip left goes; if none has one, the edit is refused.
    pub fn tidy(&mut self) -> Result<(), Message> {
        if self.clips().next().is_none() {
            return Err(message!("timeline.empty"));
        }
        self.sequences.retain(|sequence| !sequence.clips.is_empty());
        self.sequences.iter_mut().for_each(|sequence| sequence.clips[0].dissolve = None);
        self.assign_ids();
        Ok(())
    }

    /// Gives a new id to each clip that has none, or that of an earlier clip.
    pub fn assign_ids(&mut self) {
        let mut taken = HashSet::from([ClipId::default()]);
        for sequence in &mut self.sequences {
            let connected = sequence.tracks.iter_mut().flat_map(|track| &mut track.clips).map(|clip| &mut clip.id);
            for id in sequence.clips.iter_mut().map(|clip| &mut clip.id).chain(connected) {
                if !taken.insert(*id) {
                    self.last_id = ClipId(self.last_id.0.saturating_add(1));
                    *id = self.last_id;
                }
            }
        }
    }
}
