//! Decoded sound, streamed.

mod decoder;
mod reader;
mod replacement;
mod stereo;

use clipwright_timeline::Span;

use self::decoder::Decoder;
pub(crate) use self::reader::SampleReader;
use self::replacement::ReplacementReader;
pub(crate) use self::stereo::{Covariance, INVERTED, MonoDownmixer};
use crate::{Job, Media, Result};

/// The form that sound is decoded to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) rate: u32,
    /// The channel count, 1 or 2.
    pub(crate) channels: usize,
}

/// Interleaved samples of a span of a file, with silence wherever a track has a gap or has not begun. Where another
/// recording replaces the file's sound, the samples are that recording's.
pub(crate) struct Samples {
    own: Vec<Decoder>,
    replacements: Vec<ReplacementReader>,
    fill_gain: f32,
    layout: Layout,
    /// The part that is still to come.
    rest: Span,
}

impl Samples {
    /// Mixes `tracks`, which are stream indices. The samples may end early if the tracks do.
    pub(crate) fn decode(media: &Media, tracks: &[u32], span: Span, layout: Layout, job: &Job) -> Result<Self> {
        let replacements = media.routing.replacements.iter().filter(|replacement| replacement.span.overlap(span) > 0.0);
        let replacements: Vec<_> =
            replacements.map(|replacement| ReplacementReader::new(replacement, layout, job)).collect();
        let is_heard = !span.without(replacements.iter().map(ReplacementReader::heard_alone)).is_empty();
        let heard = media.sounds.iter().filter(|track| is_heard && tracks.contains(&track.index));
        let own = heard.map(|track| Decoder::start(media, track, span, layout, job)).collect::<Result<_>>()?;
        Ok(Self { own, replacements, fill_gain: amplitude(media.routing.fill_gain) as f32, layout, rest: span })
    }

    /// Fills `buffer` and returns how many values came: fewer only at the end, and then the rest is silence.
    pub(crate) fn fill(&mut self, buffer: &mut [f32]) -> Result<usize> {
        buffer.fill(0.0);
        let mut count = 0;
        for track in &mut self.own {
            count = count.max(track.add_to(buffer)?);
        }
        if self.fill_gain != 1.0 {
            buffer.iter_mut().for_each(|sample| *sample *= self.fill_gain);
        }
        if self.replacements.is_empty() {
            return Ok(count);
        }
        let (rate, channels) = (f64::from(self.layout.rate), self.layout.channels);
        let count = buffer.len().min((self.rest.length() * rate).round() as usize * channels);
        let (buffer, from) = (&mut buffer[..count], self.rest.start);
        for (index, frame) in buffer.chunks_exact_mut(channels).enumerate() {
            let covered: f32 = self.replacements.iter().map(|reader| reader.share(from + index as f64 / rate)).sum();
            frame.iter_mut().for_each(|sample| *sample *= (1.0 - covered).max(0.0));
        }
        self.replacements.iter_mut().try_for_each(|reader| reader.add_to(buffer, from))?;
        self.rest.start += (count / channels) as f64 / rate;
        Ok(count)
    }

    /// Where the file's own sound was lost, as far as it has been read.
    pub(crate) fn damage(&self) -> impl Iterator<Item = Span> {
        self.own.iter().flat_map(Decoder::damage)
    }
}

/// The factor for a gain in decibels.
pub(crate) fn amplitude(decibels: f64) -> f64 {
    10_f64.powf(decibels / 20.0)
}
