//! How lively a recording is, and where its sound is like laughter or applause. None of it knows what anyone feels.

mod crowd;
mod features;
mod laugh;

use clipwright_timeline::{Picture, Span};
use serde::{Deserialize, Serialize};

use crate::sound::{AudioAnalysis, level_at};
use crate::{Job, Media, MediaEngine, Result};
use features::{FeatureReader, SpectralFeatures};

/// The sound is judged in parts of this many steps, which bounds memory. Each starts with the end of the one before.
const PART: usize = 12_000;
const OVERLAP: usize = 1200;
/// dB from the recording's usual voice to an energy of 0 or 1.
const VOICE_RANGE: f32 = 12.0;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EnergyAnalysis {
    pub energy: Vec<Energy>,
    /// The events in order of time.
    pub events: Vec<Event>,
}

/// Each measure runs from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Energy {
    #[serde(flatten)]
    pub span: Span,
    /// How loud the voice is, with 0.5 for its usual level in this recording; none where there is no voice.
    pub voice: Option<f64>,
    /// How much the picture changes; none without a picture.
    pub picture: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub kind: EventKind,
    #[serde(flatten)]
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Laughter,
    /// Applause counts with or without cheering.
    Applause,
}

impl MediaEngine {
    /// The energy comes for each second, or for as many whole seconds as it takes to stay within `most_steps`.
    pub fn analyze_energy(&self, media: &Media, most_steps: usize, job: &Job) -> Result<EnergyAnalysis> {
        let survey = |job: &Job| if media.video.is_some() { self.survey(media, job) } else { Ok(Picture::default()) };
        let analyze = |job: &Job| {
            let analysis = self.analyze_audio(media, job)?;
            let find = || events(media, &analysis.tracks, job);
            Ok((self.cache.get_or_compute("events2", &(&media.input.digest, &analysis.tracks), find)?, analysis))
        };
        let (picture, (events, analysis)) = job.join(survey, analyze)?;
        let applause = events.iter().filter(|event| event.kind == EventKind::Applause).map(|event| event.span);
        let voice = voice_energy(&analysis, &applause.collect::<Vec<_>>());
        let seconds = (media.duration / most_steps as f64).ceil().max(1.0);
        let energy = |index: u32| {
            let span = Span::new(f64::from(index) * seconds, (f64::from(index + 1) * seconds).min(media.duration));
            Energy {
                span,
                voice: mean(voice[steps(span, voice.len())].iter().flatten().copied()),
                picture: mean(picture.features_in(span).iter().map(|features| features.motion)),
            }
        };
        Ok(EnergyAnalysis { energy: (0..(media.duration / seconds).ceil() as u32).map(energy).collect(), events })
    }
}

/// The voice's energy for each step of `analysis`. The voice detector takes applause for a voice, so that is left out.
fn voice_energy(analysis: &AudioAnalysis, applause: &[Span]) -> Vec<Option<f64>> {
    let count = analysis.levels.len();
    let mut levels = vec![None; count];
    analysis
        .voice
        .iter()
        .flat_map(|span| steps(*span, count))
        .for_each(|step| levels[step] = Some(analysis.levels[step]));
    applause.iter().for_each(|span| levels[steps(*span, count)].fill(None));
    let usual = level_at(levels.iter().flatten().copied(), 0.5);
    let energy = |level: f32| f64::from(0.5 + (level - usual) / VOICE_RANGE / 2.0).clamp(0.0, 1.0);
    levels.into_iter().map(|level| level.map(energy)).collect()
}

fn steps(span: Span, count: usize) -> std::ops::Range<usize> {
    let [from, to] = [span.start, span.end].map(|time| ((time / AudioAnalysis::STEP).round() as usize).min(count));
    from..to
}

fn events(media: &Media, tracks: &[u32], job: &Job) -> Result<Vec<Event>> {
    if tracks.is_empty() {
        return Ok(Vec::new());
    }
    let mut frames = FeatureReader::of(media, tracks, job)?;
    let (mut laughter, mut applause, mut part, mut start) =
        (Vec::new(), Vec::new(), Vec::<SpectralFeatures>::new(), 0.0);
    loop {
        let is_last = !frames.fill(&mut part, PART)?;
        let placed = |span: Span| span.shifted(start).intersection(Span::new(0.0, media.duration));
        laughter.extend(laugh::bouts(&part).into_iter().chain(crowd::laughter(&part)).filter_map(placed));
        applause.extend(crowd::applause(&part).into_iter().filter_map(placed));
        if is_last {
            break;
        }
        start += part.drain(..PART - OVERLAP).len() as f64 * features::STEP;
    }
    let kinds = [(EventKind::Laughter, laughter), (EventKind::Applause, applause)];
    let event = |kind, span: Span| Event { kind, span: Span::new(hundredths(span.start), hundredths(span.end)) };
    let mut events: Vec<_> = (kinds.into_iter())
        .flat_map(|(kind, spans)| Span::merged(spans, 1.2).into_iter().map(move |span| event(kind, span)))
        .collect();
    events.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    Ok(events)
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| hundredths(sum / count))
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}
