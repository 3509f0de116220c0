//! Measures a recording's steady noise in its pauses, and sets FFmpeg's filters to remove it.

use clipwright_timeline::Span;
use realfft::RealFftPlanner;

use super::spectrum::{Fft, taper};
use super::{AudioAnalysis, around, mean, quantile};
use crate::samples::{Layout, SampleReader};
use crate::{Job, Media, MediaEngine, Result};

/// The filters are made for sound of this form.
const LAYOUT: Layout = Layout { rate: 48_000, channels: 2 };
/// A window of noise fits two steps of an [`AudioAnalysis`], and tells the overtones of mains hum apart.
const WINDOW: usize = 8192;
const BIN_HERTZ: f32 = LAYOUT.rate as f32 / WINDOW as f32;
const MOST_WINDOWS: usize = 24;
const FEWEST_WINDOWS: usize = 3;
/// The noise reduction in decibels, the unit of the levels below. More leaves the voice sounding as if under water.
const REDUCTION: f32 = 20.0;
/// `afftdn` takes off all of that only when it is told of this much more noise than there is.
const MARGIN: f32 = 3.0;
/// The sound is scaled to put its noise here, within the range that `afftdn` can be told of.
const WORKING_FLOOR: f32 = -50.0;
/// `afftdn` has bands at these frequencies, whose levels may be `BAND_RANGE` apart.
const BANDS: [f32; 15] = [
    80.0, 125.0, 190.0, 290.0, 440.0, 660.0, 1000.0, 1500.0, 2250.0, 3400.0, 5100.0, 7700.0, 11600.0, 17000.0, 26000.0,
];
const BAND_RANGE: f32 = 48.0;
/// `afftdn` delays the sound by two of its steps of 1/80 s.
const DELAY_FRAMES: u32 = 2 * LAYOUT.rate / 80;
/// A hum or a whine stands this far above the noise beside it.
const TONE: f32 = 13.0;
const MOST_TONES: usize = 12;
const NOTCH_HERTZ: f32 = 8.0;
/// This cutoff lies below the lowest voice.
const RUMBLE_HERTZ: f32 = 60.0;

impl MediaEngine {
    /// The same sound with less hiss, hum and rumble. Each track and recording in it is measured on its own.
    pub(crate) fn denoised(&self, media: &Media, job: &Job) -> Result<Media> {
        let (own, mut clean) = (media.alone(), media.clone());
        clean.routing.noise_filters = self.cache.get_or_compute("noise2", &own.sound_key(), || {
            let analysis = self.analyze_audio(&own, job)?;
            let pauses = pauses(&analysis);
            let of_track = |track: &u32| {
                Ok((*track, filters(densities(&mut SampleReader::new(&own, &[*track], LAYOUT, job), &pauses)?)))
            };
            analysis.tracks.iter().filter(|_| !pauses.is_empty()).map(of_track).collect()
        })?;
        for replacement in &mut clean.routing.replacements {
            replacement.media = self.denoised(&replacement.media, job)?;
        }
        Ok(clean)
    }
}

/// Pairs of steps that hold nothing but the noise; none if there is no noise to hear.
fn pauses(analysis: &AudioAnalysis) -> Vec<Span> {
    let window = |(index, [a, b]): (usize, &[f32; 2])| {
        let span = Span::new(0.0, 2.0 * AudioAnalysis::STEP).shifted(2.0 * AudioAnalysis::STEP * index as f64);
        (span, a.max(*b), a.min(*b) < AudioAnalysis::SILENCE + 10.0)
    };
    let (dead, live): (Vec<_>, Vec<_>) =
        analysis.levels.as_chunks().0.iter().enumerate().map(window).partition(|(_, _, is_dead)| *is_dead);
    let is_apart = |span: Span| {
        let next = analysis.voice.partition_point(|voice| voice.end <= span.start - AudioAnalysis::STEP);
        analysis.voice.get(next).is_none_or(|voice| voice.start >= span.end + AudioAnalysis::STEP)
    };
    let apart: Vec<_> = live.iter().copied().filter(|(span, ..)| is_apart(*span)).collect();
    // Talk with no clear pause has dips, unless they are the digital silence of a clean recording.
    let (windows, share) = match apart.len() {
        FEWEST_WINDOWS.. => (apart, 0.25),
        _ if dead.len() * 30 > live.len() => return Vec::new(),
        _ => (live.clone(), 0.02),
    };
    let usual = quantile(windows.iter().map(|(_, level, _)| *level), share).unwrap_or_default();
    // The quiet between words limits it, in case all that has no voice is music or applause.
    let dips = quantile(live.iter().map(|(_, level, _)| *level), 0.1).unwrap_or_default();
    let quiet: Vec<_> = windows.iter().filter(|(_, level, _)| *level <= usual.min(dips + 3.0) + 2.0).collect();
    quiet.iter().step_by(quiet.len().div_ceil(MOST_WINDOWS).max(1)).map(|(span, ..)| *span).collect()
}

/// For each bin, the power of a white noise that is as strong there. The noisier channel counts.
fn densities(reader: &mut SampleReader, pauses: &[Span]) -> Result<Vec<f32>> {
    let (fft, taper) = (Fft::new(WINDOW, &mut RealFftPlanner::new()), taper(WINDOW));
    let scale = 8.0 / 3.0 / (WINDOW * pauses.len()) as f32;
    let mut sums = [0; LAYOUT.channels].map(|_| vec![1e-14; WINDOW / 2 + 1]);
    for pause in pauses {
        let sound = reader.read((pause.middle() * f64::from(LAYOUT.rate)) as i64 - WINDOW as i64 / 2, WINDOW)?;
        for (channel, sums) in sums.iter_mut().enumerate() {
            let tapered = sound[channel..].iter().step_by(LAYOUT.channels).zip(&taper).map(|(a, b)| a * b);
            sums.iter_mut().zip(fft.spectrum(tapered)).for_each(|(sum, bin)| *sum += bin.norm_sqr() * scale);
        }
    }
    let [left, right] = sums;
    Ok(left.iter().zip(right).map(|(left, right)| left.max(right)).collect())
}

fn filters(mut densities: Vec<f32>) -> String {
    let notch = |hertz| format!("bandreject=f={hertz:.2}:t=h:w={NOTCH_HERTZ}:r=f64");
    let mut filters: Vec<_> = take_tones(&mut densities).into_iter().map(notch).collect();
    let bin = |hertz: f32| ((hertz / BIN_HERTZ) as usize).min(WINDOW / 2);
    if densities[..bin(RUMBLE_HERTZ)].iter().sum::<f32>() > 0.1 * densities.iter().sum::<f32>() {
        filters.push(format!("highpass=f={RUMBLE_HERTZ}:r=f64"));
    }
    let levels =
        BANDS.map(|centre| 10.0 * mean(densities[bin(centre / 1.3)..bin(centre * 1.3)].iter().copied()).log10());
    let middle = levels.into_iter().fold(f32::MIN, f32::max) - BAND_RANGE / 2.0;
    let shape = levels.map(|level| (level - middle).max(-BAND_RANGE / 2.0));
    // The filter takes the mean of the bands for the floor.
    let gain = WORKING_FLOOR - (middle + mean(shape) + MARGIN);
    let shape = shape.map(|level| format!("{level:.1}")).join("|");
    filters.push(format!(
        "volume={gain:.1}dB,apad=pad_len={DELAY_FRAMES},afftdn=nr={REDUCTION}:nf={WORKING_FLOOR}:nt=c:bn={shape},\
         atrim=start_sample={DELAY_FRAMES},asetpts=PTS-{DELAY_FRAMES}/SR/TB,volume={:.1}dB,aformat=sample_fmts=flt",
        -gain
    ));
    filters.join(",")
}

/// The frequencies of the strongest steady tones, which are levelled in `densities`.
fn take_tones(densities: &mut [f32]) -> Vec<f32> {
    let beside = |bin: usize| quantile(around(densities, bin, 16).iter().copied(), 0.3).unwrap_or_default();
    let is_peak = |bin: &usize| around(densities, *bin, 2).iter().all(|other| *other <= densities[*bin]);
    // A tone with next to none of the noise's power is not worth a notch in the voice.
    let least = densities.iter().sum::<f32>() / 3000.0;
    let peaks = (6..densities.len() - 3).filter(is_peak).map(|bin| (bin, beside(bin)));
    let mut peaks: Vec<_> =
        peaks.filter(|(bin, beside)| densities[*bin] > least.max(beside * 10_f32.powf(TONE / 10.0))).collect();
    peaks.sort_by(|a, b| densities[b.0].total_cmp(&densities[a.0]));
    peaks.truncate(MOST_TONES);
    let frequency = |(bin, _): &(usize, f32)| {
        // This interpolation is exact for one tone under a Hann window.
        let [below, peak, above] = [bin - 1, *bin, bin + 1].map(|bin| densities[bin].sqrt());
        (*bin as f32 + 2.0 * (above - below) / (below + 2.0 * peak + above)) * BIN_HERTZ
    };
    let tones = peaks.iter().map(frequency).collect();
    for (bin, beside) in peaks {
        // A notch leaves a little of its tone.
        densities[bin - 3..=bin + 3]
            .iter_mut()
            .for_each(|density| *density = density.min(2.0 * beside + *density / 300.0));
    }
    tones
}
