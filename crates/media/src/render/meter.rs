//! Measures sound as it streams past.

use std::path::Path;

use clipwright_messages::message;
use ebur128::{EbuR128, Mode};

use super::{BLOCK_FRAMES, STEREO};
use crate::ffmpeg::Call;
use crate::{Error, Job, Result};

/// BS.1770 takes whatever is quieter for silence.
pub(super) const SILENCE_LUFS: f64 = -70.0;
/// Five milliseconds.
pub(super) const CONTOUR_FRAMES: usize = 240;
/// A contour keeps its first minute whole, and then this many steps of each minute.
const MINUTE_STEPS: usize = 12_000;
const SAMPLED_STEPS: usize = 1000;

/// Loudness by ITU-R BS.1770.
pub(super) struct Meter(EbuR128);

/// The level of a sound from moment to moment, to find it again in the rendered file.
#[derive(Debug, Default)]
pub(super) struct Contour {
    pub(super) levels: Vec<f32>,
    sum: f32,
    count: usize,
    steps: usize,
}

/// What a meter finds in a whole sound.
#[derive(Debug)]
pub(super) struct Measurement {
    /// LUFS; `None` for silence.
    pub(super) loudness: Option<f64>,
    /// dBTP.
    pub(super) true_peak: f64,
    pub(super) contour: Contour,
}

impl Meter {
    pub(super) fn new() -> Result<Self> {
        Self::with(Mode::I)
    }

    pub(super) fn add(&mut self, samples: &[f32]) -> Result<()> {
        self.0.add_frames_f32(samples).map_err(meter_error)
    }

    /// LUFS; `None` for silence, or less than 0.4 s of sound.
    pub(super) fn loudness(&self) -> Option<f64> {
        self.0.loudness_global().ok().filter(|loudness| loudness.is_finite())
    }

    fn with(mode: Mode) -> Result<Self> {
        EbuR128::new(STEREO.channels as u32, STEREO.rate, mode | Mode::HISTOGRAM).map(Self).map_err(meter_error)
    }
}

impl Contour {
    pub(super) fn add(&mut self, samples: &[f32]) {
        for sample in samples {
            self.sum += sample * sample;
            self.count += 1;
            if self.count == CONTOUR_FRAMES * STEREO.channels {
                if self.steps < MINUTE_STEPS || self.steps % MINUTE_STEPS < SAMPLED_STEPS {
                    self.levels.push((self.sum / self.count as f32).sqrt());
                }
                (self.sum, self.count, self.steps) = (0.0, 0, self.steps + 1);
            }
        }
    }
}

impl Measurement {
    /// Follows the file's timestamps as a player does, so a late start shows.
    pub(super) fn of_file(path: &Path, job: &Job) -> Result<Self> {
        let timed = "aresample=async=1:min_hard_comp=0.005:first_pts=0";
        Self::of_output(Call::ffmpeg()?.input(path).args(["-vn", "-af", timed]), job)
    }

    /// Measures the sound of a call that has no output yet.
    pub(super) fn of_output(call: Call, job: &Job) -> Result<Self> {
        let mut process = call.args(["-f", "f32le", "-"]).start(job)?;
        let (mut meter, mut contour) = (Meter::with(Mode::I | Mode::TRUE_PEAK)?, Contour::default());
        let mut block = vec![0.0_f32; BLOCK_FRAMES * STEREO.channels];
        while let count @ 1.. = process.fill(bytemuck::cast_slice_mut(&mut block))? / size_of::<f32>() {
            meter.add(&block[..count])?;
            contour.add(&block[..count]);
        }
        process.finish()?;
        let peak =
            (0..STEREO.channels as u32).filter_map(|channel| meter.0.true_peak(channel).ok()).fold(1e-6, f64::max);
        Ok(Self { loudness: meter.loudness(), true_peak: 20.0 * peak.log10(), contour })
    }
}

fn meter_error(error: ebur128::Error) -> Error {
    Error::Failed(message!("render.cannot_measure", error = error.to_string()))
}
