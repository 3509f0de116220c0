//! The footage's own sound, cut as the picture is.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use clipwright_timeline::plan::{AudioClip, AudioGraph};
use clipwright_timeline::{Rate, Span};

use super::gain::{JOIN_FADE_SECONDS, ramp, sample_range, scale, seconds};
use super::pace::{HOP_FRAMES, Wsola};
use super::{Damage, Render, STEREO};
use crate::samples::SampleReader;
use crate::sound::{Centring, Gains};
use crate::{Job, Media, MediaEngine, Result};

/// The number of decoders that stay open, for edits that go back and forth between sources.
const MOST_READERS: usize = 4;

/// Plays the graph's clips, in order and without the user's gains.
pub(super) struct Player<'a> {
    render: Render<'a>,
    graph: &'a AudioGraph,
    centres_voices: bool,
    job: &'a Job,
    processed: BTreeMap<usize, ProcessedSource>,
    /// Each open reader with its source; the last was used last.
    readers: Vec<(usize, SampleReader)>,
    wsola: Wsola,
    /// The damage in the clips that were played.
    pub(super) damage: Vec<Damage>,
}

/// A source with its denoising, levelling and centring.
struct ProcessedSource {
    media: Media,
    tracks: Vec<u32>,
    gains: Gains,
    centring: Centring,
}

impl<'a> Player<'a> {
    pub(super) fn new(render: Render<'a>, graph: &'a AudioGraph, job: &'a Job) -> Self {
        let (processed, readers, wsola, damage) = Default::default();
        Self { render, graph, centres_voices: false, job, processed, readers, wsola, damage }
    }

    /// A new mix centres its voices. A plain edit leaves the channels as they are.
    pub(super) fn centring_voices(self) -> Self {
        Self { centres_voices: true, ..self }
    }

    /// Hands the clip's sound to `take` in blocks, each with the mix's sound frame at which it starts.
    pub(super) fn play(
        &mut self,
        clip: &AudioClip,
        mut take: impl FnMut(&mut [f32], usize) -> Result<()>,
    ) -> Result<()> {
        let (media, rate) = (&self.render.sources[clip.source], self.render.plan.format.rate);
        let placed = sample_range(&clip.frames, rate);
        let (mut buffer, length) = ([0.0; HOP_FRAMES * STEREO.channels], placed.len());
        let hops = length.div_ceil(HOP_FRAMES);
        // The hops are of equal length, so that none is too short to hide its splice.
        let hops = (0..hops).map(|hop| length * hop / hops..length * (hop + 1) / hops);
        if clip.is_muted || !media.has_sound() {
            return hops.into_iter().try_for_each(|hop| {
                self.job.check_cancelled()?;
                take(&mut buffer[..hop.len() * STEREO.channels], placed.start + hop.start)
            });
        }
        let source = match self.processed.entry(clip.source) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(ProcessedSource::of(media, self.render.engine, self.graph, self.centres_voices, self.job)?)
            }
        };
        let mut reader = match self.readers.iter().position(|(source, _)| *source == clip.source) {
            Some(open) => self.readers.remove(open).1,
            None => SampleReader::new(&source.media, &source.tracks, STEREO, self.job),
        };
        let Range { start, end } = clip.source_frames;
        let used = rate.sample_of(start, STEREO.rate)..rate.sample_of(end, STEREO.rate);
        if clip.is_cut_in || placed.start == 0 {
            self.wsola.cut_to(used.start);
        }
        let fade = |is_cut: bool, from_edge: usize| if is_cut { ramp(from_edge, JOIN_FADE_SECONDS) } else { 1.0 };
        let join_fades = |frame: usize| fade(clip.is_cut_in, frame).min(fade(clip.is_cut_out, length - 1 - frame));
        for hop in hops {
            let block = &mut buffer[..hop.len() * STEREO.channels];
            let from = self.wsola.fill(block, &mut reader, &used, clip.speed, hop.start)?;
            source.centring.apply(block, Span::new(seconds(from), seconds(from + hop.len())));
            let [first, last] = [from, from + hop.len()].map(|frame| source.gains.at(seconds(frame)));
            let level = |frame: usize| first + (last - first) * frame as f64 / hop.len() as f64;
            scale(block, 0, |frame| level(frame) * join_fades(hop.start + frame));
            take(block, placed.start + hop.start)?;
        }
        self.damage.extend(Damage::within(clip.source, reader.damage(), &[source_span(clip, rate)]));
        self.readers.push((clip.source, reader));
        self.readers.drain(..self.readers.len().saturating_sub(MOST_READERS));
        Ok(())
    }
}

impl ProcessedSource {
    fn of(media: &Media, engine: &MediaEngine, graph: &AudioGraph, centres_voices: bool, job: &Job) -> Result<Self> {
        Ok(Self {
            media: if graph.denoises { engine.denoised(media, job)? } else { media.clone() },
            tracks: engine.tracks_to_mix(media, job)?,
            gains: if graph.levels { engine.levelling(media, job)? } else { Gains::default() },
            centring: if centres_voices { engine.analyze_audio(media, job)?.centring } else { Centring::default() },
        })
    }
}

pub(super) fn source_span(clip: &AudioClip, rate: Rate) -> Span {
    Span::new(rate.time_of(clip.source_frames.start), rate.time_of(clip.source_frames.end))
}
