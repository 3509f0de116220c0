//! Composes a royalty-free bed: a style is laid out in bars, the bars become notes, and the notes become sound.

mod arrange;
mod effects;
mod form;
mod harmony;
mod mixer;
mod pattern;
mod style;
mod synth;

use std::io::{self, BufWriter};
use std::path::Path;

use clipwright_messages::message;
use clipwright_timeline::Mood;

use self::arrange::Arranger;
use self::form::Form;
use self::mixer::Mixer;
pub(super) use self::style::Style;
use crate::{Error, Job, Result};

const RATE: u32 = 48_000;
/// A WAV file holds 4 GiB, which is a little more than this many hours.
const LONGEST_HOURS: f64 = 6.0;

/// One sample of the left and one of the right channel.
type Frame = [f32; 2];

/// How full each bar of the bed that [`compose`] makes is, from 0 to 1, up to [`MOST_BARS`](super::MOST_BARS).
pub fn energies_of(mood: Mood, seconds: f64) -> Vec<f64> {
    let form = Form::new(Style::of(mood), seconds, 0);
    let parts: Vec<_> =
        form.bars().filter(|bar| !bar.is_ending).take(super::MOST_BARS).map(|bar| bar.parts.len()).collect();
    let most = parts.iter().copied().fold(1, usize::max);
    parts.into_iter().map(|count| (100.0 * count as f64 / most as f64).round() / 100.0).collect()
}

/// Writes a 48 kHz stereo WAV of exactly `seconds`, to the nearest frame, with beats at `k * 60 / tempo_of(mood)`.
/// The same arguments give the same file, which appears at `path` only when whole.
pub fn compose(mood: Mood, seconds: f64, seed: u64, path: &Path, job: &Job) -> Result<()> {
    if !(seconds > 0.0 && seconds <= LONGEST_HOURS * 3600.0) {
        return Err(Error::BadInput(message!("media.music.cannot_compose", seconds, hours = LONGEST_HOURS)));
    }
    job.wait_for_cores()?;
    let failed = |error| match error {
        hound::Error::IoError(error) => Error::at(path)(error),
        other => Error::at(path)(io::Error::other(other)),
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let file = tempfile::NamedTempFile::new_in(folder).map_err(Error::at(folder))?;
    let format =
        hound::WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut wav = hound::WavWriter::new(BufWriter::new(file.as_file()), format).map_err(failed)?;

    let style = Style::of(mood);
    let form = Form::new(style, seconds, seed);
    let mut arranger = Arranger::new(style, seed);
    let mut mixer = Mixer::new(style, frames(seconds), seed);
    for bar in form.bars() {
        job.check_cancelled()?;
        arranger.notes(&bar).iter().for_each(|note| mixer.play(note));
        let done = ((bar.start + bar.beats) * style.beat()).min(seconds);
        let block = mixer.take_until(if bar.is_ending { frames(seconds) } else { frames(done) });
        let mut samples = wav.get_i16_writer(2 * block.len() as u32);
        for sample in block.as_flattened() {
            samples.write_sample((sample * f32::from(i16::MAX)).round() as i16);
        }
        samples.flush().map_err(failed)?;
        job.report(message!("stage.composing_music"), done, seconds);
    }
    wav.finalize().map_err(failed)?;
    file.persist(path).map_err(|error| Error::at(path)(error.error))?;
    Ok(())
}

fn frames(seconds: f64) -> usize {
    (seconds * f64::from(RATE)).round() as usize
}

fn gain(decibels: f32) -> f32 {
    10_f32.powf(decibels / 20.0)
}

/// One of `options`, always the same for the same `seed` and `occasion`, so that a choice can come round again
/// without being remembered.
fn pick<'a, T>(options: &'a [T], seed: u64, occasion: &str) -> &'a T {
    let hash = blake3::Hasher::new().update(&seed.to_le_bytes()).update(occasion.as_bytes()).finalize();
    &options[usize::from(hash.as_bytes()[0]) % options.len()]
}
