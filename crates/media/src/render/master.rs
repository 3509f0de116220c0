//! Brings a mix to its loudness by one fixed gain and a limiter, which keep the ducking intact.
//!
//! Limiting loses loudness and encoding adds peaks, so each attempt is measured and the next corrects it, always from
//! the unencoded mix. A long mix is rehearsed on an excerpt, so that it is usually encoded once.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::meter::{Measurement, Meter, SILENCE_LUFS};
use super::sound::{Codec, HIGHEST_TRUE_PEAK, encoder, filtered};
use super::{STEREO, mix};
use crate::samples::amplitude;
use crate::{Error, Job, Result};

const MOST_ATTEMPTS: usize = 6;
/// The limiter's ceiling leaves a decibel for the peaks that encoding adds.
const FIRST_CEILING: f64 = HIGHEST_TRUE_PEAK - 1.0;
const EXCERPT: &str = "excerpt.f32";
/// An excerpt is this many single seconds, evenly spread over a mix that is at least `REHEARSED_SECONDS` long.
const EXCERPT_SECONDS: u64 = 30;
const REHEARSED_SECONDS: u64 = 120;
/// Decibels. The whole mix has more chances of a stray peak than its excerpt.
const UNHEARD_PEAKS: f64 = 0.5;
/// How near the target is near enough, in LU. A long mix is not encoded again for less than the check would refuse.
const CLOSE: f64 = 0.5;
const CLOSE_WHEN_LONG: f64 = 0.8;

/// The master gain and the limiter's ceiling, in decibels.
#[derive(Clone, Copy)]
struct Setting {
    gain: f64,
    ceiling: f64,
}

/// Encodes [`mix::FILE`] through the limiter.
pub(super) struct Mastering<'a> {
    pub(super) codec: Codec,
    pub(super) folder: &'a Path,
    pub(super) job: &'a Job,
}

impl Mastering<'_> {
    /// Uses the gain that brings `reference`, which has this `loudness`, to the target. Returns the loudness that the
    /// encoded mix should then have.
    pub(super) fn master(&self, reference: &str, loudness: f64, target: f64) -> Result<f64> {
        let setting = self.reach(reference, loudness, target)?;
        if reference == mix::FILE {
            return Ok(target);
        }
        // How much of a raised gain the limiter takes back can only be measured.
        let limited = self.settle(mix::FILE, setting, None)?;
        let (without_gains, with_gains) = self.job.join(
            |job| self.loudness_after_limiter(reference, setting, job),
            |job| self.loudness_after_limiter(mix::FILE, limited, job),
        )?;
        Ok(target + with_gains - without_gains)
    }

    /// Keeps the mix's level, and only holds its true peak down.
    pub(super) fn limit(&self) -> Result<()> {
        self.settle(mix::FILE, Setting { gain: 0.0, ceiling: FIRST_CEILING }, None).map(drop)
    }

    /// Encodes `input`, which has this `loudness`, at the target.
    fn reach(&self, input: &str, loudness: f64, target: f64) -> Result<Setting> {
        let guess = Setting { gain: target - loudness + 0.2, ceiling: FIRST_CEILING };
        let Some(excerpt_loudness) = write_excerpt(input, self.folder)? else {
            return self.settle(input, guess, Some((target, CLOSE)));
        };
        let guess = Setting { ceiling: guess.ceiling - UNHEARD_PEAKS, ..guess };
        let rehearsed = self.settle(EXCERPT, guess, Some((target + excerpt_loudness - loudness, CLOSE / 2.0)))?;
        self.settle(input, rehearsed, Some((target, CLOSE_WHEN_LONG)))
    }

    /// Encodes `input` until its peak is low enough, and returns the setting that did it. `goal` is a loudness and the
    /// LU by which it may be missed; without one the gain stays.
    fn settle(&self, input: &str, mut setting: Setting, goal: Option<(f64, f64)>) -> Result<Setting> {
        let mut previous: Option<(f64, f64)> = None;
        for _ in 0..MOST_ATTEMPTS {
            encoder(input, &setting.filters(), self.codec, self.folder)?.start(self.job)?.finish()?;
            let measured = Measurement::of_file(&self.folder.join(self.codec.file()), self.job)?;
            let loudness = measured.loudness.unwrap_or(SILENCE_LUFS);
            let (target, within) = goal.filter(|_| measured.loudness.is_some()).unwrap_or((loudness, 0.0));
            let (shortfall, excess) = (target - loudness, measured.true_peak - (HIGHEST_TRUE_PEAK - 0.15));
            if shortfall.abs() <= within && excess <= 0.0 {
                break;
            }
            // The harder the limiter works, the less loudness each decibel of gain brings.
            let slope = previous.map_or(0.8, |(before, was)| (loudness - was) / (setting.gain - before));
            previous = Some((setting.gain, loudness));
            setting.gain += shortfall / if slope.is_finite() { slope.clamp(0.25, 1.0) } else { 1.0 };
            setting.ceiling -= if excess > 0.0 { excess + 0.2 } else { 0.0 };
        }
        Ok(setting)
    }

    fn loudness_after_limiter(&self, input: &str, setting: Setting, job: &Job) -> Result<f64> {
        let measured = Measurement::of_output(filtered(input, &setting.filters(), self.folder)?, job)?;
        Ok(measured.loudness.unwrap_or(SILENCE_LUFS))
    }
}

impl Setting {
    /// The limiter is oversampled, so that it sees the peaks between samples.
    fn filters(self) -> String {
        let (gain, limit, rate) = (self.gain, amplitude(self.ceiling).max(0.0625), STEREO.rate);
        format!(
            "volume={gain:.2}dB,aresample={},alimiter=limit={limit:.4}:attack=3:release=60:level=0:latency=1,aresample={rate}",
            rate * 4
        )
    }
}

/// Returns the excerpt's loudness; `None` if the mix is short or the excerpt silent.
fn write_excerpt(input: &str, folder: &Path) -> Result<Option<f64>> {
    let (path, second) = (folder.join(input), STEREO.rate as usize * STEREO.channels);
    let (io_error, second_bytes) = (Error::at(&path), (second * size_of::<f32>()) as u64);
    let mut file = File::open(&path).map_err(&io_error)?;
    let seconds = file.metadata().map_err(&io_error)?.len() / second_bytes;
    if seconds < REHEARSED_SECONDS {
        return Ok(None);
    }
    let mut excerpt = vec![0.0_f32; second * EXCERPT_SECONDS as usize];
    for (place, piece) in (0..).zip(excerpt.chunks_exact_mut(second)) {
        let from = SeekFrom::Start(seconds * (2 * place + 1) / (2 * EXCERPT_SECONDS) * second_bytes);
        file.seek(from).and_then(|_| file.read_exact(bytemuck::cast_slice_mut(piece))).map_err(&io_error)?;
    }
    fs::write(folder.join(EXCERPT), bytemuck::cast_slice(&excerpt)).map_err(Error::at(folder))?;
    let mut meter = Meter::new()?;
    meter.add(&excerpt)?;
    Ok(meter.loudness())
}
