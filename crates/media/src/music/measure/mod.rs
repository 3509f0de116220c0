//! Analyses a track once, and keeps what any later choice of mood or length needs.

mod bands;
mod key;
mod spectrum;

use clipwright_timeline::Span;
use serde::{Deserialize, Serialize};

use self::bands::Bands;
use self::key::Chroma;
use crate::samples::{Layout, Samples};
use crate::sound::mean;
use crate::sound::quantile;
use crate::{Job, Media, Result};

pub(super) const FRAMES_PER_SECOND: f64 = 100.0;
pub(super) const LEVELS_PER_SECOND: f64 = 4.0;

const RATE: u32 = 24_000;
const FRAME: usize = (RATE as f64 / FRAMES_PER_SECOND) as usize;
const FRAMES_PER_LEVEL: usize = (FRAMES_PER_SECOND / LEVELS_PER_SECOND) as usize;
/// Only this much of a long file's head, and [`TAIL_SECONDS`] of its tail, are analysed.
const HEAD_SECONDS: f64 = 600.0;
const TAIL_SECONDS: f64 = 60.0;
const SILENT_DB: f32 = -65.0;
/// Sound this far under the usual level is a fade or an echo.
const AUDIBLE_DB: f32 = 20.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Measurements {
    /// How much new sound begins in each frame, relative to the track's own level.
    pub(super) onsets: Vec<u8>,
    /// The levels in dBFS, [`LEVELS_PER_SECOND`] of them a second.
    pub(super) levels: Vec<f32>,
    /// An energy from 0 to 1 for each level.
    pub(super) energies: Vec<f32>,
    /// The level of the track in full swing.
    pub(super) usual_level: f32,
    /// The span from the first to the last audible sound; `None` for a silent file.
    pub(super) audible: Option<Span>,
    /// The mode, from 0 for surely minor to 1 for surely major.
    pub(super) majorness: f32,
}

impl Measurements {
    /// `track` is a stream index.
    pub(super) fn of(media: &Media, track: u32, job: &Job) -> Result<Self> {
        let (mut bands, mut chroma) = (Bands::new(), Chroma::new());
        let head = Span::new(0.0, media.duration.min(HEAD_SECONDS));
        let levels = measure_levels(media, track, head, job, |block| {
            block.chunks(FRAME).for_each(|frame| bands.push(frame));
            chroma.push(block);
        })?;
        let sounding = levels.iter().copied().filter(|level| *level > SILENT_DB);
        let usual_level = quantile(sounding, 0.75).unwrap_or(SILENT_DB);
        let threshold = (usual_level - AUDIBLE_DB).max(SILENT_DB);
        let mut audible = above(threshold, &levels, head);
        if let Some(audible) = audible.as_mut().filter(|_| media.duration > head.end) {
            let tail = Span::new((media.duration - TAIL_SECONDS).max(head.end), media.duration);
            let last = above(threshold, &measure_levels(media, track, tail, job, |_| ())?, tail);
            // The unheard middle is taken for music only if there is music after it.
            audible.end = last.map_or(audible.end, |last| last.end);
        }
        let (onsets, energies) = bands.onsets_and_energies(usual_level);
        Ok(Self { onsets, levels, energies, usual_level, audible, majorness: chroma.majorness() })
    }
}

/// The part of a series that falls in `span`.
pub(super) fn during<T>(series: &[T], per_second: f64, span: Span) -> &[T] {
    let index = |time: f64| ((time * per_second).round() as usize).min(series.len());
    &series[index(span.start)..index(span.end).max(index(span.start))]
}

/// Hands `on_block` one level's worth of samples at a time, and returns the levels.
fn measure_levels(
    media: &Media,
    track: u32,
    span: Span,
    job: &Job,
    mut on_block: impl FnMut(&[f32]),
) -> Result<Vec<f32>> {
    let mut samples = Samples::decode(media, &[track], span, Layout { rate: RATE, channels: 1 }, job)?;
    let (mut block, mut levels) = (vec![0.0; FRAME * FRAMES_PER_LEVEL], Vec::new());
    loop {
        job.check_cancelled()?;
        let count = samples.fill(&mut block)?;
        // A floating-point file can hold any value.
        block.iter_mut().for_each(|sample| *sample = if sample.is_finite() { sample.clamp(-16.0, 16.0) } else { 0.0 });
        if count > 0 {
            on_block(&block);
            let offset = mean(block.iter().copied());
            levels.push(10.0 * (mean(block.iter().map(|sample| (sample - offset).powi(2))) + 1e-10).log10());
        }
        if count < block.len() {
            return Ok(levels);
        }
    }
}

/// The span from the first to the last level over `threshold`. `levels` cover `span`.
fn above(threshold: f32, levels: &[f32], span: Span) -> Option<Span> {
    let time = |index: usize| (span.start + index as f64 / LEVELS_PER_SECOND).min(span.end);
    let is_over = |level: &f32| *level > threshold;
    Some(Span::new(time(levels.iter().position(is_over)?), time(levels.iter().rposition(is_over)? + 1)))
}
