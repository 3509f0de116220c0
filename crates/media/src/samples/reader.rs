//! Random access to a file's sound. One decoder serves for as long as the reads lie ahead and near.

use clipwright_timeline::Span;

use super::{Layout, Samples};
use crate::{Job, Media, Result};

/// Decoding this much is quicker than starting FFmpeg again.
const LONGEST_SKIP_SECONDS: i64 = 30;
/// Sound is decoded in pieces of a second divided by this, and one piece is kept behind what was last asked for.
const PIECES_A_SECOND: i64 = 8;

pub(crate) struct SampleReader {
    media: Media,
    tracks: Vec<u32>,
    layout: Layout,
    job: Job,
    samples: Option<Samples>,
    held: Vec<f32>,
    /// The frame that `held` starts with.
    first: i64,
}

impl SampleReader {
    pub(crate) fn new(media: &Media, tracks: &[u32], layout: Layout, job: &Job) -> Self {
        let (media, tracks, job) = (media.clone(), tracks.to_vec(), job.clone());
        Self { media, tracks, layout, job, samples: None, held: Vec::new(), first: 0 }
    }

    /// `count` frames from the frame `from`. Before the file's start and after its end they are silent.
    pub(crate) fn read(&mut self, from: i64, count: usize) -> Result<&[f32]> {
        let (rate, channels) = (i64::from(self.layout.rate), self.layout.channels);
        let piece = rate / PIECES_A_SECOND;
        let reach = self.first..self.first + (self.held.len() / channels) as i64 + LONGEST_SKIP_SECONDS * rate;
        let samples = match &mut self.samples {
            Some(samples) if reach.contains(&from) => samples,
            spent => {
                // Starting early also lets the decoder and any filters settle.
                self.first = (from - piece).max(from.min(0));
                self.held = vec![0.0; (-self.first).max(0) as usize * channels];
                let start = self.first.max(0) as f64 / rate as f64;
                let rest = Span::new(start, self.media.duration.max(start) + 1.0);
                spent.insert(Samples::decode(&self.media, &self.tracks, rest, self.layout, &self.job)?)
            }
        };
        while self.first + ((self.held.len() / channels) as i64) < from + count as i64 {
            let stale = (from - piece - self.first).clamp(0, (self.held.len() / channels) as i64);
            self.held.drain(..stale as usize * channels);
            self.first += stale;
            let kept = self.held.len();
            self.held.resize(kept + piece as usize * channels, 0.0);
            samples.fill(&mut self.held[kept..])?;
        }
        Ok(&self.held[(from - self.first) as usize * channels..][..count * channels])
    }

    /// The damaged spans around the last read.
    pub(crate) fn damage(&self) -> impl Iterator<Item = Span> {
        self.samples.iter().flat_map(Samples::damage)
    }
}
