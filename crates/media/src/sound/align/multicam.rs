//! Decides, for recordings of one event, whose picture is seen and whose sound is heard.

use std::cmp::Reverse;

use clipwright_timeline::{Kind, Span, SyncedRecording};

use super::ClockMap;
use crate::sound::tracks::correlation;
use crate::sound::{AudioAnalysis, quantile};
use crate::{Job, Media, MediaEngine, Result};

/// Cameras that ran for this share of the longest one's time count as equally long.
const NEARLY_AS_LONG: f64 = 0.95;
/// A span that only a secondary camera shows is kept if it holds this much speech.
const LEAST_TALK_SECONDS: f64 = 1.0;
/// A shorter stretch is not worth naming as left out.
const LEAST_NAMED_SECONDS: f64 = 1.0;
/// Microphones whose levels correlate more than this over some seconds hear the same voices.
const SAME_VOICES: f32 = 0.75;
const LEAST_COMPARED_SECONDS: f64 = 2.0;
/// Decibels by which another camera's sound must be cleaner to replace that of the one seen.
const CLEANER: f32 = 3.0;
/// If the microphones miss this many seconds of what a camera hears said, and this share of it, someone has none.
const MISSED_SECONDS: f64 = 2.0;
const MISSED_SHARE: f64 = 0.1;

/// One event. Files are counted as they were given, and spans are in each file's own time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SyncGroup {
    pub files: Vec<usize>,
    /// The files that are seen, the best first, each with the recordings synced to it.
    pub sources: Vec<(usize, Vec<SyncedRecording>)>,
    /// The spans of those files that cover the event, in its order.
    pub parts: Vec<(usize, Span)>,
    /// What was recorded outside those parts.
    pub left_out: Vec<(usize, Span)>,
}

struct Recording<'a> {
    file: usize,
    media: &'a Media,
    clock: ClockMap,
    /// When the recording ran, on the event's clock.
    span: Span,
    analysis: AudioAnalysis,
    /// The signal-to-noise ratio: decibels from the noise floor up to the loud moments.
    snr: f32,
}

impl MediaEngine {
    pub(super) fn choose_angles(
        &self,
        files: &[Media],
        group: impl Iterator<Item = (usize, ClockMap)>,
        job: &Job,
    ) -> Result<SyncGroup> {
        let recording = |(file, clock): (usize, ClockMap)| {
            let (media, analysis) = (&files[file], self.analyze_audio(&files[file], job)?);
            let (span, snr) = (clock.span(Span::new(0.0, media.duration)), snr(&analysis.levels));
            Ok(Recording { file, media, clock, span, analysis, snr })
        };
        let all: Vec<_> = group.map(recording).collect::<Result<_>>()?;
        let microphones = distinct_microphones(&all);
        let mut folded =
            SyncGroup { files: all.iter().map(|recording| recording.file).collect(), ..SyncGroup::default() };
        let mut shown: Vec<(&Recording, Span)> = Vec::new();
        for camera in best_first(&all) {
            let mut parts = camera.span.without(shown.iter().map(|(_, part)| *part));
            let is_second_view = parts.iter().map(|part| part.length()).sum::<f64>() < camera.span.length() - 1.0;
            parts.retain(|part| !is_second_view || camera.talk_in(*part) >= LEAST_TALK_SECONDS);
            if !parts.is_empty() {
                folded.sources.push((camera.file, camera.synced(&all, &microphones)));
                shown.extend(parts.into_iter().map(|part| (camera, part)));
            }
        }
        shown.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        folded.parts = shown.iter().map(|(camera, part)| (camera.file, camera.own(*part))).collect();
        for recording in &all {
            let unseen = recording.span.without(shown.iter().map(|(_, part)| *part)).into_iter();
            let unseen = unseen.filter(|part| part.length() >= LEAST_NAMED_SECONDS);
            folded.left_out.extend(unseen.map(|part| (recording.file, recording.own(part))));
        }
        Ok(folded)
    }
}

impl Recording<'_> {
    fn own(&self, span: Span) -> Span {
        let Span { start, end } = self.clock.inverse().span(span);
        Span::new(start.max(0.0), end)
    }

    /// The seconds of voice in `span`.
    fn talk_in(&self, span: Span) -> f64 {
        let (own, voice) = (self.own(span), &self.analysis.voice);
        let later = &voice[voice.partition_point(|voice| voice.end <= own.start)..];
        later.iter().map_while(|voice| voice.intersection(own)).map(Span::length).sum()
    }

    /// Whether this recording has speech that the others lack, although they ran.
    fn hears_more_than(&self, others: &[&Self]) -> bool {
        let is_missed = |said: &Span| {
            let mut running = others.iter().filter(|other| other.span.overlap(*said) > said.length() / 2.0).peekable();
            running.peek().is_some() && running.all(|other| other.talk_in(*said) < said.length() / 10.0)
        };
        let voice = self.analysis.voice.iter().map(|voice| self.clock.span(*voice));
        let missed: f64 = voice.filter(is_missed).map(Span::length).sum();
        missed >= MISSED_SECONDS.max(MISSED_SHARE * self.talk_in(self.span))
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        let shared = self.span.intersection(other.span).filter(|shared| shared.length() >= LEAST_COMPARED_SECONDS);
        shared.is_some_and(|shared| correlation(&self.amplitudes(shared), &other.amplitudes(shared)) > SAME_VOICES)
    }

    /// The amplitude at each step of the event's clock. It is interpolated, since the two clocks' steps differ.
    fn amplitudes(&self, span: Span) -> Vec<f32> {
        let amplitude = |step: usize| self.analysis.levels.get(step).map_or(0.0, |level| 10_f32.powf(level / 20.0));
        let at = |step: usize| {
            let own = self.clock.inverse().time(span.start + step as f64 * AudioAnalysis::STEP) / AudioAnalysis::STEP;
            let part = own.fract() as f32;
            amplitude(own as usize) * (1.0 - part) + amplitude(own as usize + 1) * part
        };
        (0..(span.length() / AudioAnalysis::STEP) as usize).map(at).collect()
    }

    fn synced(&self, all: &[Self], microphones: &[usize]) -> Vec<SyncedRecording> {
        let beside: Vec<_> = all.iter().filter(|other| other.span.overlap(self.span) > 0.0).collect();
        let mut heard: Vec<_> =
            beside.iter().map(|other| other.file).filter(|file| microphones.contains(file)).collect();
        if heard.is_empty() {
            let cleaner = beside.iter().filter(|other| other.snr > self.snr + CLEANER);
            heard.extend(cleaner.max_by(|a, b| a.snr.total_cmp(&b.snr)).map(|other| other.file));
        }
        let replacing: Vec<_> = beside.iter().copied().filter(|other| heard.contains(&other.file)).collect();
        if !replacing.is_empty() && self.hears_more_than(&replacing) {
            heard.push(self.file);
        }
        // A microphone that is mixed with others is listed as a synced recording of itself, as they are.
        let is_mixed = heard.len() > 1 && heard.contains(&self.file);
        let recording = |other: &Self| {
            let clock = if other.file == self.file { ClockMap::IDENTITY } else { self.clock.inverse().of(other.clock) };
            SyncedRecording {
                path: other.media.input.path.clone(),
                digest: other.media.input.digest.clone(),
                kind: other.media.kind(),
                offset: clock.offset,
                seconds: other.media.duration,
                drift: clock.stretch - 1.0,
                is_heard: heard.contains(&other.file),
            }
        };
        beside.into_iter().filter(|other| is_mixed || other.file != self.file).map(recording).collect()
    }
}

/// The cameras, or without any the microphones: the longest, and of those the largest.
fn best_first<'a>(all: &'a [Recording<'a>]) -> Vec<&'a Recording<'a>> {
    let has_picture = all.iter().any(|recording| recording.media.kind() == Kind::Video);
    let mut cameras: Vec<_> = all.iter().filter(|recording| recording.media.video.is_some() == has_picture).collect();
    cameras.sort_by(|a, b| b.media.duration.total_cmp(&a.media.duration));
    let longest =
        cameras.iter().take_while(|camera| camera.media.duration >= NEARLY_AS_LONG * cameras[0].media.duration);
    let longest = longest.count();
    cameras[..longest]
        .sort_by_key(|camera| Reverse(camera.media.video.as_ref().map(|video| video.width * video.height)));
    cameras
}

/// The files of the recordings with no picture; of those that hear the same voices, the cleanest.
fn distinct_microphones(all: &[Recording]) -> Vec<usize> {
    let mut microphones: Vec<_> = all.iter().filter(|recording| recording.media.kind() == Kind::Sound).collect();
    microphones.sort_by(|a, b| b.snr.total_cmp(&a.snr));
    let mut kept: Vec<&Recording> = Vec::new();
    for microphone in microphones {
        if !kept.iter().any(|cleaner| microphone.is_copy_of(cleaner)) {
            kept.push(microphone);
        }
    }
    kept.iter().map(|microphone| microphone.file).collect()
}

/// Digital silence at either end is padding, and says nothing of the microphone.
fn snr(levels: &[f32]) -> f32 {
    let is_live = |level: &f32| *level > AudioAnalysis::SILENCE;
    let live = levels.iter().position(is_live).unwrap_or(0)..levels.iter().rposition(is_live).unwrap_or(0);
    let level = |share| quantile(levels[live.clone()].iter().copied(), share).unwrap_or_default();
    level(0.95) - level(0.05)
}
