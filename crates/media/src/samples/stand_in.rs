//! Another recording's sound, played by the clock of the file that it stands in for.

use clipwright_timeline::Span;

use super::{Layout, SampleReader};
use crate::sound::StandIn;
use crate::{Job, Result};

/// Over this long it takes over from the file's own sound, and hands back.
const HANDOVER_SECONDS: f64 = 0.02;

pub(super) struct Playing {
    reader: SampleReader,
    span: Span,
    pace: f64,
    layout: Layout,
}

impl Playing {
    pub(super) fn new(StandIn { media, tracks, span, pace }: &StandIn, layout: Layout, job: &Job) -> Self {
        Self { reader: SampleReader::new(media, tracks, layout, job), span: *span, pace: *pace, layout }
    }

    /// Where none of the file's own sound is left.
    pub(super) fn heard_alone(&self) -> Span {
        self.span.padded(-HANDOVER_SECONDS)
    }

    /// From 0 to 1.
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
        let exact = (from - self.span.start) * rate * self.pace;
        // Without drift whole samples are near enough, and lose nothing.
        let start = if self.pace == 1.0 { (exact + 0.001).round() } else { exact };
        let first = start.floor() - 1.0;
        let sound = self.reader.read(first as i64, (frames * self.pace) as usize + 5)?;
        for (index, frame) in buffer.chunks_exact_mut(channels).enumerate() {
            let position = start - first + index as f64 * self.pace;
            let (whole, share) = (position as usize, share(self.span, from + index as f64 / rate));
            for (channel, sample) in frame.iter_mut().enumerate() {
                let near = std::array::from_fn(|step| sound[(whole + step - 1) * channels + channel]);
                *sample += share * between(near, (position - whole as f64) as f32);
            }
        }
        Ok(())
    }
}

fn share(span: Span, time: f64) -> f32 {
    ((time - span.start).min(span.end - time) / HANDOVER_SECONDS).clamp(0.0, 1.0) as f32
}

/// The Catmull-Rom curve through four samples, `part` of the way from the second to the third.
fn between([a, b, c, d]: [f32; 4], part: f32) -> f32 {
    b + 0.5 * part * (c - a + part * (2.0 * a - 5.0 * b + 4.0 * c - d + part * (3.0 * (b - c) + d - a)))
}
