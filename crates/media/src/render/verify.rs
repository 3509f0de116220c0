//! Measures the rendered file against what it should be.

use std::ops::Range;
use std::path::Path;

use clipwright_messages::message;
use clipwright_timeline::plan::{ChosenFootage, RenderPlan};
use clipwright_timeline::{Format, Rate};

use super::meter::{CONTOUR_FRAMES, Measurement, SILENCE_LUFS};
use super::picture::EncodedPicture;
use super::sound::{EncodedSound, HIGHEST_TRUE_PEAK, Level};
use super::{Check, Encoded, Verdict, gain};
use crate::picture::thumbnail::{COLUMNS, ROWS};
use crate::picture::{Frames, Thumbnail};
use crate::probe::{Report, number};
use crate::{Error, Input, Job, Media, Result};

const LARGEST_LAG_SECONDS: f64 = 0.045;
const LOUDNESS_TOLERANCE: f64 = 1.0;
/// A mix that the user's gains leave fainter than this is near the meter's gate, where its loudness is not steady.
const FAINTEST_LUFS: f64 = -55.0;
/// A frame that differs from what was fed by more levels than this is another picture.
const LARGEST_PICTURE_ERROR: f64 = 8.0;
/// The share of the picture that text and marks leave at the least.
const UNCOVERED_SHARE: f64 = 0.6;
const BLACK_SECONDS: f64 = 0.3;
const FROZEN_SECONDS: f64 = 2.0;
/// A longer video is looked at in places, which bounds the time and the memory; a highlight, only if much longer.
const WHOLLY_WATCHED_SECONDS: f64 = 60.0;
const WHOLLY_WATCHED_HIGHLIGHT_SECONDS: f64 = 240.0;
/// Beyond 20 s of 640x360 at 30 frames a second, decoding the whole file again is a delay that people notice.
const WHOLLY_DECODED_PIXELS: f64 = 640.0 * 360.0 * 600.0;
const FEWEST_PLACES: i64 = 3;
const MOST_PLACES: i64 = 8;
const SECONDS_A_PLACE: f64 = 10.0;
const PLACE_SECONDS: f64 = 1.0;

/// The frames that are looked at on their way to the encoder, in order.
pub(super) fn stretches(plan: &RenderPlan) -> Vec<Range<i64>> {
    let is_chosen = !plan.chosen.is_empty();
    let is_whole = plan.seconds() <= if is_chosen { WHOLLY_WATCHED_HIGHLIGHT_SECONDS } else { WHOLLY_WATCHED_SECONDS };
    if is_whole { std::iter::once(0..plan.frames).collect() } else { places(plan) }
}

/// The looked-at frames that are decoded from the file and compared. They include the first and the last.
pub(super) fn compared(plan: &RenderPlan, format: Format) -> Vec<Range<i64>> {
    let pixels = f64::from(format.width) * f64::from(format.height) * plan.frames as f64;
    let is_brief = plan.seconds() <= 2.0 * FEWEST_PLACES as f64 * PLACE_SECONDS;
    if is_brief || pixels <= WHOLLY_DECODED_PIXELS { stretches(plan) } else { places(plan) }
}

fn places(plan: &RenderPlan) -> Vec<Range<i64>> {
    let count = ((plan.seconds() / SECONDS_A_PLACE).round() as i64).clamp(FEWEST_PLACES, MOST_PLACES);
    let (total, length) = (plan.frames, plan.format.rate.frame_at(PLACE_SECONDS).max(1));
    (0..count).map(|place| (total - length) * place / (count - 1)).map(|first| first..first + length).collect()
}

pub(super) fn check(encoded: &Encoded, plan: &RenderPlan, job: &Job) -> Result<Verdict> {
    let Encoded { path, picture, sound } = encoded;
    let report = Report::of(path, job)?;
    let mut verdict = form(encoded, &report, plan);
    if verdict.checks.iter().any(|check| !check.passed) {
        return Ok(verdict);
    }
    let media = Media::rendered(path, &report, verdict.duration);
    let (seen, measured) = job.join(
        |job| picture.as_ref().map(|encoded| check_picture(&media, encoded, plan, job)).transpose(),
        |job| sound.as_ref().map(|_| Measurement::of_file(path, job)).transpose(),
    )?;
    let picture_lag = seen.as_ref().map_or(0.0, |(_, lag)| *lag);
    verdict.checks.extend(seen.map(|(check, _)| check));
    if let Some((encoded, measured)) = sound.as_ref().zip(measured) {
        verdict.checks.extend(listen(encoded, &measured, picture_lag));
        (verdict.loudness, verdict.true_peak) = (measured.loudness, Some(measured.true_peak));
    }
    Ok(verdict)
}

pub(super) fn check_gif(path: &Path, plan: &RenderPlan, job: &Job) -> Result<Check> {
    let gif = Media::probe(&Input { path: path.to_owned(), digest: String::new() }, job)?;
    let (seconds, wanted) = (gif.duration, plan.seconds());
    Ok(Check::new("gif", (seconds - wanted).abs() < 0.25, format!("{seconds:.2} s for a timeline of {wanted:.2} s")))
}

/// What the file's header says.
fn form(Encoded { picture, sound, .. }: &Encoded, report: &Report, plan: &RenderPlan) -> Verdict {
    let stream = |kind: &str| report.streams.iter().find(|stream| stream.codec_type == kind);
    let length = |kind: &str| stream(kind).and_then(|stream| number(stream.duration.as_deref()));
    let (duration, wanted) = (length("video").or(length("audio")).unwrap_or(0.0), plan.seconds());

    let form =
        stream("video").map(|video| (video.codec_name.as_str(), video.pix_fmt.as_str(), video.width, video.height));
    let sound_codec = stream("audio").map(|audio| audio.codec_name.as_str());
    let is_well_formed = form
        == picture.as_ref().map(|encoded| ("h264", "yuv420p", encoded.format.width, encoded.format.height))
        && sound_codec == sound.as_ref().map(|encoded| encoded.codec.name());
    // An MP3's header counts the padding at both ends.
    let slack = LARGEST_LAG_SECONDS * if sound_codec == Some("mp3") { 2.0 } else { 1.0 };
    let is_whole = (picture.is_none() || (duration - wanted).abs() < plan.format.rate.time_of(1) / 2.0 + 0.002)
        && length("audio").is_none_or(|measured| (measured - wanted).abs() <= slack);
    let mut checks = vec![
        Check::new("format", is_well_formed, format!("{form:?} with sound {sound_codec:?}")),
        Check::new("length", is_whole, format!("{duration:.2} s for a timeline of {wanted:.2} s")),
    ];
    checks.extend(picture.as_ref().map(|EncodedPicture { missing_glyphs, .. }| {
        Check::new("glyphs", missing_glyphs.is_empty(), missing_glyphs.first().map_or("all drawn", String::as_str))
    }));
    Verdict {
        duration,
        loudness: None,
        true_peak: None,
        checks,
        format: picture.as_ref().map(|encoded| encoded.format),
    }
}

/// The check of the picture, and how many seconds late it is at its end.
fn check_picture(media: &Media, encoded: &EncodedPicture, plan: &RenderPlan, job: &Job) -> Result<(Check, f64)> {
    let rate = plan.format.rate;
    let small = Format { width: 4 * COLUMNS as u32, height: 4 * ROWS as u32, rate };
    let is_drawn_on = plan.text.is_some() || plan.image_overlay().is_some();
    let error =
        |input: &Thumbnail, seen: &Thumbnail| error(input, seen, if is_drawn_on { UNCOVERED_SHARE } else { 1.0 });
    let dead = |(first, frames): &(i64, Vec<Thumbnail>)| {
        plan.chosen.iter().find_map(|chosen| dead_picture(chosen, *first, frames, rate))
    };
    let sampled_in = |place: Range<i64>| {
        let (first, all) = encoded.samples.iter().rfind(|(first, _)| *first <= place.start)?;
        Some((&all[(place.start - first) as usize..(place.end - first) as usize], place))
    };
    let places: Vec<_> = compared(plan, encoded.format).into_iter().filter_map(sampled_in).collect();
    let compare = |(input, place): &(&[Thumbnail], Range<i64>), job: &Job| {
        let look_at = |mut frames: Frames<'_>| {
            let look = |done: usize| {
                job.report(message!("stage.checking"), done as f64, input.len() as f64);
                frames.next_frame().map(Thumbnail::of)
            };
            (0..input.len()).map(look).collect::<Result<Vec<_>>>()
        };
        let first_unlike = |seen: &[Thumbnail]| {
            input.iter().zip(seen).position(|(input, seen)| error(input, seen) > LARGEST_PICTURE_ERROR)
        };
        let mut seen = look_at(Frames::to_measure(media, place.clone(), small, job)?)?;
        let mut unlike = first_unlike(&seen);
        if unlike.is_some() {
            // The difference may be the quick decoder's own.
            seen = look_at(Frames::to_measure_exactly(media, place.clone(), small, job)?)?;
            unlike = first_unlike(&seen);
        }
        let unlike_at = unlike.map(|frame| rate.time_of(place.start + frame as i64));
        Ok::<_, Error>((unlike_at, lag(input, &seen, rate.frame_at(0.2), error)))
    };
    let found = job.each(message!("stage.checking"), &places, compare)?;
    let unlike = found.iter().find_map(|(at, _)| *at).map(|at| format!("differs from the footage at {at:.1} s"));
    let (fault, late) =
        (unlike.or_else(|| encoded.samples.iter().find_map(dead)), found.last().map_or(0, |(_, late)| *late));
    let detail = fault.as_deref().unwrap_or("as the footage; none chosen is black or frozen");
    Ok((Check::new("picture", fault.is_none(), detail), rate.time_of(late)))
}

fn listen(encoded: &EncodedSound, measured: &Measurement, picture_lag: f64) -> Vec<Check> {
    let [input_levels, output_levels] =
        [&encoded.contour.levels, &measured.contour.levels].map(|levels| normalised(levels));
    let step = gain::seconds(CONTOUR_FRAMES);
    let steps = lag(&input_levels, &output_levels, (0.25 / step) as i64, |a, b| f64::from((a - b).abs()));
    let apart = step * steps as f64 - picture_lag;
    let sync = Check::new(
        "sync",
        apart.abs() <= LARGEST_LAG_SECONDS,
        format!("sound is {:.0} ms from the picture", apart * 1000.0),
    );
    let (loudness, peak) = (measured.loudness.unwrap_or(SILENCE_LUFS), measured.true_peak);
    let is_on_target = match encoded.level {
        Level::Unchanged => return vec![sync],
        Level::Limited => true,
        Level::Mastered(target) => {
            (loudness.max(FAINTEST_LUFS) - target.max(FAINTEST_LUFS)).abs() <= LOUDNESS_TOLERANCE
        }
    };
    let detail = format!("{loudness:.1} LUFS, true peak {peak:.1} dBTP");
    vec![sync, Check::new("loudness", is_on_target && peak <= HIGHEST_TRUE_PEAK, detail)]
}

/// The mean difference in levels, over that share of the cells which differ least.
fn error(input: &Thumbnail, seen: &Thumbnail, share: f64) -> f64 {
    let mut differences: Vec<_> =
        input.luma.iter().zip(&seen.luma).map(|(input, seen)| input.abs_diff(*seen)).collect();
    let (least, ..) = differences.select_nth_unstable(((COLUMNS * ROWS - 1) as f64 * share) as usize);
    least.iter().map(|difference| f64::from(*difference)).sum::<f64>() / least.len() as f64
}

/// Black or frozen picture counts only where a generator chose it as good. `seen` starts at the frame `first`.
fn dead_picture(chosen: &ChosenFootage, first: i64, seen: &[Thumbnail], rate: Rate) -> Option<String> {
    let from = chosen.frames.start.max(first);
    let frames = seen.get((from - first) as usize..((chosen.frames.end - first).max(0) as usize).min(seen.len()))?;
    let find = |name: &str, seconds: f64, is_dead: &dyn Fn(&[Thumbnail]) -> bool| {
        let start = frames.windows(rate.frame_at(seconds).max(2) as usize).position(is_dead)?;
        Some(format!("{name} at {:.1} s", rate.time_of(from + start as i64)))
    };
    let is_black = |run: &[Thumbnail]| run.iter().all(|frame| frame.peak() < 0.025);
    let is_frozen =
        |run: &[Thumbnail]| chosen.should_move && run.iter().all(|frame| frame.largest_change(&run[0]) == 0);
    find("black", BLACK_SECONDS, &is_black).or_else(|| find("frozen", FROZEN_SECONDS, &is_frozen))
}

/// How many steps later `found` matches `expected` best; 0 unless another lag is clearly better.
fn lag<T>(expected: &[T], found: &[T], reach: i64, error: impl Fn(&T, &T) -> f64) -> i64 {
    let inner = reach as usize..expected.len().min(found.len()).saturating_sub(reach as usize);
    let total = |lag: i64| {
        inner.clone().map(|index| error(&expected[index], &found[(index as i64 + lag) as usize])).sum::<f64>()
    };
    let best = (-reach..=reach).map(|lag| (total(lag), lag)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(least, _)| *least < 0.6 * total(0)).map_or(0, |(_, lag)| lag)
}

/// Scales the levels to a mean of 1, so that mastering's gain does not count as a difference.
fn normalised(levels: &[f32]) -> Vec<f32> {
    let mean = levels.iter().map(|level| f64::from(*level)).sum::<f64>() / levels.len().max(1) as f64;
    levels.iter().map(|level| level / (mean as f32).max(1e-4)).collect()
}

#[cfg(test)]
mod tests;
