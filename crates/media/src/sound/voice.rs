//! Where a voice is audible. The detector says roughly where; the level says exactly from when to when.

use std::ops::Range;

use clipwright_timeline::Span;

use super::frames::{FRAME_SECONDS, Frame, during};
use super::{around, quantile};

/// A pause of fewer seconds is the closure of a consonant.
const SHORTEST_PAUSE: f64 = 0.14;
const VOICED: f32 = 0.5;
/// A voiced run counts if it is this many frames long and somewhere this certain.
const SHORTEST_RUN: usize = 5;
const CERTAIN: f32 = 0.7;
/// A sound is audible within this many dB of the loud parts of the speech around it...
const SPEECH_RANGE: f32 = 38.0;
/// ...and this many above the background.
const ABOVE_BACKGROUND: f32 = 5.0;
/// Within this many dB of the speech, it is audible whatever the background.
const LEAST_RANGE: f32 = 16.0;
/// Frames on either side over which speech and background are measured.
const SURROUNDINGS: usize = 80;
/// Frames for which an unvoiced sound may lead or trail the voice. One that goes on is background.
const LONGEST_CONSONANT: usize = 20;
const EDGE_IN_NOISE: usize = 5;
/// Frames of silence within a word, as before a final "t".
const LONGEST_CLOSURE: usize = 6;
/// What is heard only when raised counts if it lasts this many seconds, longer than a breath, and has syllables.
const SHORTEST_SOFT_SPEECH: f64 = 0.7;
const SOFT_SPEECH_CONTRAST: f32 = 11.0;

pub(super) fn spans(frames: &[Frame]) -> Vec<Span> {
    let plain = spans_by(frames, |frame| frame.voicing);
    let is_missed = |span: &Span| {
        let near = plain[plain.partition_point(|other| other.end <= span.start)..].iter();
        let heard: f64 = near.map_while(|other| other.intersection(*span)).map(Span::length).sum();
        span.length() - heard >= SHORTEST_SOFT_SPEECH && contrast(during(frames, *span)) >= SOFT_SPEECH_CONTRAST
    };
    let soft = spans_by(frames, |frame| frame.raised_voicing).into_iter().filter(is_missed);
    Span::merged(soft.chain(plain.iter().copied()), SHORTEST_PAUSE)
}

fn spans_by(frames: &[Frame], voicing: fn(&Frame) -> f32) -> Vec<Span> {
    let mut spans = Vec::new();
    for run in runs(0..frames.len(), |index| voicing(&frames[index]) >= VOICED) {
        if run.len() < SHORTEST_RUN || frames[run.clone()].iter().all(|frame| voicing(frame) < CERTAIN) {
            continue;
        }
        // The detector is slow to let go, so a run can hold pauses.
        for core in runs(run, |index| frames[index].speech_level > threshold(frames, index)) {
            let (first, last) = (core.start, core.end - 1);
            let before = audible_frames(frames[..first].iter().rev(), threshold(frames, first));
            let after = audible_frames(frames[core.end..].iter(), threshold(frames, last));
            spans.push(Span::new((first - before) as f64 * FRAME_SECONDS, (core.end + after) as f64 * FRAME_SECONDS));
        }
    }
    let mut spans = Span::merged(spans, SHORTEST_PAUSE);
    spans.retain(|span| span.length() >= SHORTEST_RUN as f64 * FRAME_SECONDS);
    spans
}

/// dB between the loud and the soft parts. Syllables make it high; what fools the detector is mostly more even.
pub(super) fn contrast(frames: &[Frame]) -> f32 {
    let level = |share| quantile(frames.iter().map(|frame| frame.speech_level), share);
    level(0.9).zip(level(0.1)).map_or(0.0, |(loud, soft)| loud - soft)
}

/// The level above which the frame at `index` is audible.
fn threshold(frames: &[Frame], index: usize) -> f32 {
    let level = |share| quantile(around(frames, index, SURROUNDINGS).iter().map(|frame| frame.speech_level), share);
    let (background, speech) = (level(0.05).unwrap_or_default(), level(0.97).unwrap_or_default());
    // In dense sound the dips are soft syllables as likely as pauses.
    (speech - SPEECH_RANGE).max((background + ABOVE_BACKGROUND).min(speech - LEAST_RANGE))
}

/// How many of the frames leading away from a voice still belong to it.
fn audible_frames<'a>(outwards: impl Iterator<Item = &'a Frame> + Clone, threshold: f32) -> usize {
    // An echo or a breath goes on too, but a consonant rises above it.
    let raised = [0.0, 6.0, 12.0].into_iter().find_map(|raise| frames_until_quiet(outwards.clone(), threshold + raise));
    let is_noisy = frames_until_quiet(outwards, threshold).is_none();
    raised.unwrap_or(0).max(if is_noisy { EDGE_IN_NOISE } else { 0 })
}

fn frames_until_quiet<'a>(outwards: impl Iterator<Item = &'a Frame>, threshold: f32) -> Option<usize> {
    let mut audible = 0;
    for (distance, frame) in outwards.enumerate() {
        if distance - audible > LONGEST_CLOSURE {
            break;
        }
        if frame.speech_level > threshold {
            audible = distance + 1;
        }
        if audible > LONGEST_CONSONANT {
            return None;
        }
    }
    Some(audible)
}

fn runs(within: Range<usize>, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in within.filter(|index| holds(*index)) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    runs
}
