//! Reads spans of a file's sound in the form that Whisper takes: mono, 16 kHz and peak-normalised.

use clipwright_timeline::Span;

use crate::samples::{Layout, Samples};
use crate::{Job, Media, Result};
use clipwright_inference::whisper::RATE;

/// Decoding this many seconds is quicker than starting FFmpeg again.
const LONGEST_SKIP: usize = 25;
/// Every stretch is brought to this peak, by at most `MOST_GAIN`, since Whisper does worse on quiet sound.
const PEAK: f32 = 0.7;
const MOST_GAIN: f32 = 100.0;

/// The reader is quickest when its spans come in order.
pub(super) struct SpeechReader<'a> {
    media: &'a Media,
    tracks: &'a [u32],
    job: &'a Job,
    /// The running decoder, with the number of the sample that comes next.
    decoder: Option<(Samples, usize)>,
}

impl<'a> SpeechReader<'a> {
    pub(super) fn new(media: &'a Media, tracks: &'a [u32], job: &'a Job) -> Self {
        Self { media, tracks, job, decoder: None }
    }

    pub(super) fn read(&mut self, span: Span) -> Result<Vec<f32>> {
        let (start, end) = (sample_at(span.start), sample_at(span.end));
        let is_near = |next: usize| (next..next + LONGEST_SKIP * RATE as usize).contains(&start);
        let (mut samples, next) = match self.decoder.take().filter(|(_, next)| is_near(*next)) {
            Some(decoder) => decoder,
            None => {
                let (rest, layout) = (Span::new(span.start, self.media.duration), Layout { rate: RATE, channels: 1 });
                (Samples::decode(self.media, self.tracks, rest, layout, self.job)?, start)
            }
        };
        let mut sound = vec![0.0; end - next];
        if samples.fill(&mut sound)? == sound.len() {
            self.decoder = Some((samples, end));
        }
        let sound = sound[start - next..].iter().map(|sample| if sample.is_finite() { *sample } else { 0.0 });
        let gain = (PEAK / sound.clone().fold(0.0, |peak, sample| sample.abs().max(peak))).min(MOST_GAIN);
        Ok(sound.map(|sample| sample * gain).collect())
    }
}

pub(super) fn sample_at(seconds: f64) -> usize {
    (seconds * f64::from(RATE)).round() as usize
}
