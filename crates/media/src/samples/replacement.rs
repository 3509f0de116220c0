//! Another recording's sound, resampled to the clock of the file whose sound it replaces.

use clipwright_timeline::Span;

use super::{Layout, SampleReader};
use crate::sound::ReplacementAudio;
use crate::{Job, Result};

/// The length of the crossfade between the file's own sound and its replacement.
const CROSSFADE_SECONDS: f64 = 0.02;

pub(super) struct ReplacementReader {
    reader: SampleReader,
    span: Span,
    clock_ratio: f64,
    layout: Layout,
}

impl ReplacementReader {
    pub(super) fn new(
        ReplacementAudio { media, tracks, span, clock_ratio }: &ReplacementAudio,
        layout: Layout,
        job: &Job,
    ) -> Self {
        Self { reader: SampleReader::new(media, tracks, layout, job), span: *span, clock_ratio: *clock_ratio, layout }
    }

    /// Where none of the file's own sound is left.
    pub(super) fn heard_alone(&self) -> Span {
        self.span.padded(-CROSSFADE_SECONDS)
    }

    /// The replacement's share of the mix at `time`, from 0 to 1.
    pub(super) fn share(&self, time: f64) -> f32 {
        share(self.span, time)
    }

    /// `buffer` starts at the second `from` of the file.
    pub(super) fn add_to(&mut self, buffer: &mut [f32], from: f64) -> Result<()> {
        let (rate, channels) = (f64::from(self.layout.rate), self.layout.channels);
        let frames = (buffer.len() / channels) as f64;
        if self.span.overlap(Span::new(from, from + frames / rate)) == 0.0 {
            return Ok(());
        }
        let exact = (from - self.span.start) * rate * self.clock_ratio;
        // Without drift whole samples are near enough, and lose nothing.
        let start = if self.clock_ratio == 1.0 { (exact + 0.001).round() } else { exact };
        let first = start.floor() - 1.0;
        let sound = self.reader.read(first as i64, (frames * self.clock_ratio) as usize + 5)?;
        for (index, frame) in buffer.chunks_exact_mut(channels).enumerate() {
            let position = start - first + index as f64 * self.clock_ratio;
            let (whole, share) = (position as usize, share(self.span, from + index as f64 / rate));
            for (channel, sample) in frame.iter_mut().enumerate() {
                let near = std::array::from_fn(|step| sound[(whole + step - 1) * channels + channel]);
                *sample += share * interpolate(near, (position - whole as f64) as f32);
            }
        }
        Ok(())
    }
}

fn share(span: Span, time: f64) -> f32 {
    ((time - span.start).min(span.end - time) / CROSSFADE_SECONDS).clamp(0.0, 1.0) as f32
}

/// The Catmull-Rom curve through four samples, `part` of the way from the second to the third.
fn interpolate([a, b, c, d]: [f32; 4], part: f32) -> f32 {
    b + 0.5 * part * (c - a + part * (2.0 * a - 5.0 * b + 4.0 * c - d + part * (3.0 * (b - c) + d - a)))
}
