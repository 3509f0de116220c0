//! The footage's own sound, cut as the picture is.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use clipwright_timeline::{Clip, Placed, Sequence, Span};

use super::pace::{HOP_FRAMES, Wsola};
use super::{Damage, STEREO};
use crate::samples::SampleReader;
use crate::sound::{Centring, Gains};
use crate::{Job, Media, MediaEngine, Result};

/// Long enough to remove the click at a join, too short to hear.
pub(super) const JOIN_FADE_SECONDS: f64 = 0.015;
/// Decoders that stay open, for edits that go back and forth between sources.
const MOST_REELS: usize = 4;

/// A stretch in which one source runs on at one speed.
pub(super) struct Run {
    pub(super) clip: Clip,
    /// The sequence's picture frame at which it starts.
    at: i64,
    /// In sound frames of the sequence.
    pub(super) start: usize,
    pub(super) frames: usize,
    /// Whether the source is cut there.
    is_cut_in: bool,
    is_cut_out: bool,
}

/// Plays runs, in the sequence's order.
pub(super) struct Player<'a> {
    engine: &'a MediaEngine,
    sequence: &'a Sequence,
    sources: &'a [Media],
    centres_voices: bool,
    job: &'a Job,
    treated: BTreeMap<usize, Treated>,
    /// By source; the last was used last.
    readers: Vec<(usize, SampleReader)>,
    wsola: Wsola,
    /// In the runs that were played.
    pub(super) damage: Vec<Damage>,
}

/// A source as the sequence's sound settings leave it.
struct Treated {
    media: Media,
    tracks: Vec<u32>,
    gains: Gains,
    centring: Centring,
}

pub(super) fn runs(sequence: &Sequence) -> Vec<Run> {
    let sample_of = |frame: i64| sequence.format.rate.sample_of(frame, STEREO.rate) as usize;
    let mut runs: Vec<Run> = Vec::new();
    for clip in sequence.runs() {
        let at = runs.last().map_or(0, |last| last.at + last.clip.frames());
        let is_cut_in = runs.last_mut().map_or(clip.start > 0, |last| {
            last.is_cut_out = (last.clip.source, last.clip.end) != (clip.source, clip.start);
            last.is_cut_out
        });
        let (start, is_cut_out) = (sample_of(at), clip.end < sequence.sources[clip.source].frames);
        runs.push(Run { at, start, frames: sample_of(at + clip.frames()) - start, clip, is_cut_in, is_cut_out });
    }
    runs
}

impl Run {
    pub(super) fn placed(&self) -> Placed<'_> {
        Placed { clip: &self.clip, at: self.at }
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.frames
    }

    fn join_fades(&self, frame: usize) -> f64 {
        let fade = |is_cut: bool, from_edge: usize| if is_cut { ramp(from_edge, JOIN_FADE_SECONDS) } else { 1.0 };
        fade(self.is_cut_in, frame).min(fade(self.is_cut_out, self.frames - 1 - frame))
    }
}

impl<'a> Player<'a> {
    pub(super) fn new(engine: &'a MediaEngine, sequence: &'a Sequence, sources: &'a [Media], job: &'a Job) -> Self {
        let (treated, readers, wsola, damage) = Default::default();
        Self { engine, sequence, sources, centres_voices: false, job, treated, readers, wsola, damage }
    }

    /// For a new mix. A plain edit leaves the channels as they are.
    pub(super) fn centring_voices(self) -> Self {
        Self { centres_voices: true, ..self }
    }

    /// Hands the run's sound to `take` in blocks, each with the sequence's sound frame at which it starts.
    pub(super) fn play(&mut self, run: &Run, mut take: impl FnMut(&mut [f32], usize) -> Result<()>) -> Result<()> {
        let (clip, rate) = (&run.clip, self.sequence.format.rate);
        let mut buffer = [0.0; HOP_FRAMES * STEREO.channels];
        let hops = run.frames.div_ceil(HOP_FRAMES);
        // Of equal length, so that none is too short to hide its splice.
        let hops = (0..hops).map(|hop| run.frames * hop / hops..run.frames * (hop + 1) / hops);
        if self.sequence.audio.mute || !self.sources[clip.source].has_sound() {
            return hops.into_iter().try_for_each(|hop| {
                self.job.check_cancelled()?;
                take(&mut buffer[..hop.len() * STEREO.channels], run.start + hop.start)
            });
        }
        let treated = match self.treated.entry(clip.source) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Treated::of(
                &self.sources[clip.source],
                self.engine,
                self.sequence,
                self.centres_voices,
                self.job,
            )?),
        };
        let mut reader = match self.readers.iter().position(|(source, _)| *source == clip.source) {
            Some(open) => self.readers.remove(open).1,
            None => SampleReader::new(&treated.media, &treated.tracks, STEREO, self.job),
        };
        let used = rate.sample_of(clip.start, STEREO.rate)..rate.sample_of(clip.end, STEREO.rate);
        if run.is_cut_in || run.start == 0 {
            self.wsola.cut_to(used.start);
        }
        for hop in hops {
            let block = &mut buffer[..hop.len() * STEREO.channels];
            let from = self.wsola.fill(block, &mut reader, &used, clip.speed, hop.start)?;
            treated.centring.apply(block, Span::new(seconds(from), seconds(from + hop.len())));
            let [first, last] = [from, from + hop.len()].map(|frame| treated.gains.at(seconds(frame)));
            let level = |frame: usize| first + (last - first) * frame as f64 / hop.len() as f64;
            scale(block, 0, |frame| level(frame) * run.join_fades(hop.start + frame));
            take(block, run.start + hop.start)?;
        }
        self.damage.extend(Damage::within(clip.source, reader.damage(), &[clip.span(rate)]));
        self.readers.push((clip.source, reader));
        self.readers.drain(..self.readers.len().saturating_sub(MOST_REELS));
        Ok(())
    }
}

impl Treated {
    fn of(media: &Media, engine: &MediaEngine, sequence: &Sequence, centres_voices: bool, job: &Job) -> Result<Self> {
        Ok(Self {
            media: if sequence.audio.denoise { engine.denoised(media, job)? } else { media.clone() },
            tracks: engine.tracks_to_mix(media, job)?,
            gains: if sequence.audio.level { engine.levelling(media, job)? } else { Gains::default() },
            centring: if centres_voices { engine.analyze_audio(media, job)?.centring } else { Centring::default() },
        })
    }
}

/// Applies the sequence's own fades to a block that starts at the frame `at` of `total`.
pub(super) fn fade_ends(block: &mut [f32], at: usize, total: usize, sequence: &Sequence) {
    let (fade_in, fade_out) = (sequence.effects.fade_in, sequence.effects.fade_out);
    if seconds(at) < fade_in || seconds(total - at - block.len() / STEREO.channels) < fade_out {
        scale(block, at, |frame| ramp(frame, fade_in) * ramp(total - 1 - frame, fade_out));
    }
}

/// Multiplies each frame by `gain` of its number, counted from `first`.
pub(super) fn scale(block: &mut [f32], first: usize, gain: impl Fn(usize) -> f64) {
    for (frame, samples) in (first..).zip(block.chunks_exact_mut(STEREO.channels)) {
        let gain = gain(frame) as f32;
        samples.iter_mut().for_each(|sample| *sample *= gain);
    }
}

/// Rises from 0 at an edge to 1 at `length` seconds from it.
pub(super) fn ramp(frames_from_edge: usize, length: f64) -> f64 {
    let seconds = seconds(frames_from_edge);
    if seconds < length { seconds / length } else { 1.0 }
}

pub(super) fn seconds(frames: usize) -> f64 {
    frames as f64 / f64::from(STEREO.rate)
}
