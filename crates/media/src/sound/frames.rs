//! The one pass over the samples, which leaves a few numbers for each 16 ms.

use std::f32::consts::PI;
use std::sync::Arc;

use clipwright_messages::message;
use clipwright_timeline::Span;
use ebur128::{EbuR128, Mode};
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use super::{AudioAnalysis, mean};
use crate::samples::{Covariance, Layout, MonoDownmixer, Samples};
use crate::{Error, Job, Media, Result};

pub(super) const FRAME_SECONDS: f64 = FRAME as f64 / VOICE_RATE as f64;

/// The voice detector takes frames of this length and rate.
const FRAME: usize = 256;
const VOICE_RATE: u32 = 16_000;
/// Loudness needs the full band and both channels.
const DECIMATION: usize = 3;
const LAYOUT: Layout = Layout { rate: VOICE_RATE * DECIMATION as u32, channels: 2 };
const LOW_PASS_TAPS: usize = 32;
const FRAMES_A_BLOCK: usize = 64;
/// The band edges, in spectrum bins of 62.5 Hz. The first two bins hold rumble and mains hum.
const BAND_EDGES: [usize; 11] = [2, 4, 7, 11, 16, 23, 32, 45, 64, 90, 128];
/// Quiet recordings are raised towards this peak for the voice detector, by at most `MOST_GAIN`.
const WANTED_PEAK: f32 = 0.25;
const MOST_GAIN: f32 = 30.0;
/// How much of the remembered peak is left after a block.
const PEAK_MEMORY: f32 = 0.9;
/// A second detector's peak decays by this each frame, so that it hears a soft speaker right after a loud one.
const SHORT_PEAK_MEMORY: f32 = 0.93;

#[derive(Debug, Clone, Copy)]
pub(super) struct Frame {
    /// The level in dBFS.
    pub(super) level: f32,
    /// The level of the speech band in dBFS.
    pub(super) speech_level: f32,
    /// How much the frame sounds like a voice, from 0 to 1.
    pub(super) voicing: f32,
    /// The voicing with every soft sound raised at once, which also raises more false alarms.
    pub(super) raised_voicing: f32,
    /// dB by which the average band rose above its recent level.
    pub(super) onset: f32,
    pub(super) channels: Covariance,
}

#[derive(Default)]
pub(super) struct Measurement {
    pub(super) frames: Vec<Frame>,
    pub(super) loudness: Option<f64>,
    pub(super) damage: Vec<Span>,
}

pub(super) fn measure(media: &Media, tracks: &[u32], job: &Job) -> Result<Measurement> {
    let mut frames = Vec::new();
    if !media.has_sound() {
        return Ok(Measurement::default());
    }

    let mut meter = EbuR128::new(2, LAYOUT.rate, Mode::I | Mode::HISTOGRAM).map_err(meter_failure)?;
    let mut samples = Samples::decode(media, tracks, Span::new(0.0, media.duration), LAYOUT, job)?;
    let mut block = vec![0.0; FRAMES_A_BLOCK * FRAME * DECIMATION * 2];
    let mut analyser = Analyser::new();
    loop {
        let count = samples.fill(&mut block)?;
        meter.add_frames_f32(&block[..count / 2 * 2]).map_err(meter_failure)?;
        frames.extend(analyser.frames(&block));
        job.report(
            message!("stage.measuring_sound"),
            media.duration.min(frames.len() as f64 * FRAME_SECONDS),
            media.duration,
        );
        if count < block.len() {
            let loudness = meter.loudness_global().ok().filter(|lufs| lufs.is_finite());
            return Ok(Measurement { frames, loudness, damage: Span::merged(samples.damage(), 0.0) });
        }
    }
}

pub(super) fn meter_failure(error: ebur128::Error) -> Error {
    Error::Failed(message!("media.loudness_failed", error = error.to_string()))
}

pub(super) fn during(frames: &[Frame], span: Span) -> &[Frame] {
    let index = |time: f64| frames.len().min((time / FRAME_SECONDS).round() as usize);
    &frames[index(span.start)..index(span.end)]
}

pub(crate) fn decibels(power: f32) -> f32 {
    (10.0 * power.log10()).max(AudioAnalysis::SILENCE)
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn raised(narrow: &[f32; FRAME], peak: f32) -> [f32; FRAME] {
    let gain = (WANTED_PEAK / peak).clamp(1.0, MOST_GAIN);
    narrow.map(|sample| (sample * gain).clamp(-1.0, 1.0))
}

struct Analyser {
    detector: Box<earshot::Detector>,
    raised_detector: Box<earshot::Detector>,
    fft: Arc<dyn RealToComplex<f32>>,
    taper: [f32; FRAME],
    low_pass: [f32; LOW_PASS_TAPS],
    fold: MonoDownmixer,
    /// Mono samples that the filter still needs.
    unfiltered: Vec<f32>,
    recent_peak: f32,
    latest_peak: f32,
    recent_bands: [f32; BAND_EDGES.len() - 1],
}

impl Analyser {
    fn new() -> Self {
        let hann = |index: usize, length: usize| (PI * (index as f32 + 0.5) / length as f32).sin().powi(2);
        let low_pass = std::array::from_fn(|tap| {
            let phase = PI * (tap as f32 + 0.5 - LOW_PASS_TAPS as f32 / 2.0);
            (phase / DECIMATION as f32).sin() / phase * hann(tap, LOW_PASS_TAPS)
        });
        Self {
            detector: earshot::Detector::default_boxed(),
            raised_detector: earshot::Detector::default_boxed(),
            fft: RealFftPlanner::new().plan_fft_forward(FRAME),
            taper: std::array::from_fn(|index| hann(index, FRAME)),
            low_pass,
            fold: MonoDownmixer::default(),
            unfiltered: vec![0.0; LOW_PASS_TAPS - 1],
            recent_peak: 0.0,
            latest_peak: 0.0,
            recent_bands: [AudioAnalysis::SILENCE; _],
        }
    }

    fn frames(&mut self, stereo: &[f32]) -> Vec<Frame> {
        let narrow = self.decimate(stereo);
        self.recent_peak = peak(&narrow).max(self.recent_peak * PEAK_MEMORY);
        let frames = narrow.as_chunks().0.iter().zip(stereo.chunks(FRAME * DECIMATION * 2));
        frames.map(|(narrow, stereo)| self.frame(narrow, stereo)).collect()
    }

    fn decimate(&mut self, stereo: &[f32]) -> Vec<f32> {
        self.unfiltered.extend(self.fold.mono(stereo));
        let filter = |window: &[f32]| window.iter().zip(&self.low_pass).map(|(sample, tap)| sample * tap).sum();
        let narrow = self.unfiltered.windows(LOW_PASS_TAPS).step_by(DECIMATION).map(filter).collect();
        self.unfiltered.drain(..stereo.len() / 2);
        narrow
    }

    fn frame(&mut self, narrow: &[f32; FRAME], stereo: &[f32]) -> Frame {
        self.latest_peak = peak(narrow).max(self.latest_peak * SHORT_PEAK_MEMORY);
        let bands = self.band_powers(narrow);
        let rises = bands.iter().zip(&mut self.recent_bands).map(|(power, recent)| {
            let rise = decibels(*power) - *recent;
            *recent += 0.3 * rise;
            rise
        });
        let channels = Covariance::of(stereo);
        Frame {
            channels,
            onset: mean(rises).max(0.0),
            level: decibels((channels.left + channels.right) / stereo.len() as f32),
            speech_level: decibels(bands.iter().sum()),
            voicing: self.detector.predict_f32(&raised(narrow, self.recent_peak)),
            raised_voicing: self.raised_detector.predict_f32(&raised(narrow, self.latest_peak)),
        }
    }

    fn band_powers(&self, narrow: &[f32; FRAME]) -> [f32; BAND_EDGES.len() - 1] {
        // Half of the spectrum is left out, and the taper passes 3/8 of the power.
        const SCALE: f32 = 2.0 * 8.0 / 3.0 / (FRAME * FRAME) as f32;
        let mut tapered: [f32; FRAME] = std::array::from_fn(|index| narrow[index] * self.taper[index]);
        let mut spectrum = [Complex::default(); FRAME / 2 + 1];
        self.fft.process(&mut tapered, &mut spectrum).expect("the buffers have the planned lengths");
        std::array::from_fn(|band| {
            spectrum[BAND_EDGES[band]..BAND_EDGES[band + 1]].iter().map(Complex::norm_sqr).sum::<f32>() * SCALE
        })
    }
}
