//! Gains that bring every voice in a recording to one loudness, and change only in pauses.
//!
//! They belong to the recording, so however it is cut each word keeps its gain.

use clipwright_timeline::Span;
use ebur128::{EbuR128, Mode};
use serde::{Deserialize, Serialize};

use super::frames::meter_failure;
use super::turns::{self, Utterance};
use super::{AudioAnalysis, mean};
use crate::samples::{Layout, Samples, amplitude};
use crate::{Job, Media, MediaEngine, Result};

const LAYOUT: Layout = Layout { rate: 48_000, channels: 2 };
const VOICE_LUFS: f64 = -20.0;
/// Sound that is not a voice is kept to this loudness.
const WORDLESS_LUFS: f64 = VOICE_LUFS - 3.0;
/// The largest gain, in decibels.
const MOST_GAIN: f64 = 45.0;
/// A voice stands this many decibels above the quietest moment within some seconds; what does not is noise.
const ABOVE_NOISE: f64 = 6.0;
const SURROUNDING_SECONDS: f64 = 2.0;
/// Less speech than this may be a breath, and is raised no more than the recording's quietest speaker.
const SURE_SECONDS: f64 = 1.0;
/// In a longer pause a raised gain comes down again, and the room's noise with it.
const LONG_PAUSE_SECONDS: f64 = 1.2;
/// Beside a voice the gain holds for half of this, and moves in the other half.
const EDGE_SECONDS: f64 = 0.4;

/// A gain curve: points of seconds and decibels, in order, joined by straight lines.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gains(Vec<(f64, f64)>);

/// The weighted power of each [`AudioAnalysis::STEP`].
struct LoudnessCurve(Vec<f32>);

/// An utterance's gain, and the lowest of the turns around it.
#[derive(Clone, Copy)]
struct UtteranceGain {
    span: Span,
    gain: f64,
    resting: f64,
}

impl MediaEngine {
    pub(crate) fn levelling(&self, media: &Media, job: &Job) -> Result<Gains> {
        self.cache.get_or_compute("levelling2", &media.sound_key(), || {
            let analysis = self.analyze_audio(media, job)?;
            let powers = LoudnessCurve::measure(media, &analysis.tracks, job)?;
            let utterances: Vec<_> = analysis.voice.iter().filter_map(|span| powers.utterance(*span)).collect();
            Ok(Gains::through(&utterance_gains(&turns::of(&utterances)), &powers, media.duration))
        })
    }
}

impl Gains {
    /// The gain at `time`, as a factor.
    pub(crate) fn at(&self, time: f64) -> f64 {
        let next = self.0.partition_point(|(at, _)| *at <= time);
        amplitude(match (self.0[..next].last(), self.0.get(next)) {
            (Some((from, before)), Some((to, after))) => before + (after - before) * (time - from) / (to - from),
            (before, after) => before.or(after).map_or(0.0, |(_, gain)| *gain),
        })
    }

    fn through(voices: &[UtteranceGain], powers: &LoudnessCurve, duration: f64) -> Self {
        let quiet_enough = |span: Span| WORDLESS_LUFS - powers.loudness(span);
        if voices.is_empty() {
            return Self(vec![(0.0, quiet_enough(Span::new(0.0, duration)).min(0.0))]);
        }
        let mut points = Vec::new();
        for next in 0..=voices.len() {
            let (before, after) = (voices[..next].last(), voices.get(next));
            let pause =
                Span::new(before.map_or(0.0, |said| said.span.end), after.map_or(duration, |said| said.span.start));
            let least =
                |of: fn(&UtteranceGain) -> f64| before.into_iter().chain(after).map(of).fold(f64::MAX, f64::min);
            let between = match pause.length() < LONG_PAUSE_SECONDS {
                true => least(|said| said.gain),
                false => least(|said| said.resting).min(quiet_enough(pause.padded(-EDGE_SECONDS))),
            };
            let edge = EDGE_SECONDS.min(pause.length() / 2.0);
            points.extend(
                before.iter().flat_map(|said| [(pause.start + edge / 2.0, said.gain), (pause.start + edge, between)]),
            );
            points.extend(
                after.iter().flat_map(|said| [(pause.end - edge, between), (pause.end - edge / 2.0, said.gain)]),
            );
        }
        Self(points)
    }
}

fn utterance_gains(turns: &[&[Utterance]]) -> Vec<UtteranceGain> {
    let wanted = |turn: &&[Utterance]| (VOICE_LUFS - turns::loudness(turn)).min(MOST_GAIN);
    let sure = turns.iter().filter(|turn| turns::seconds(turn) >= SURE_SECONDS);
    let most = sure.map(wanted).reduce(f64::max).unwrap_or(MOST_GAIN);
    let gains: Vec<_> = turns.iter().map(|turn| wanted(turn).min(most)).collect();
    let raise = |(index, turn): (usize, &&[Utterance])| {
        let resting = super::around(&gains, index, 1).iter().copied().fold(f64::MAX, f64::min);
        turn.iter().map(|said| UtteranceGain { span: said.span, gain: gains[index], resting }).collect::<Vec<_>>()
    };
    turns.iter().enumerate().flat_map(raise).collect()
}

impl LoudnessCurve {
    fn measure(media: &Media, tracks: &[u32], job: &Job) -> Result<Self> {
        let mut meter = EbuR128::new(LAYOUT.channels as u32, LAYOUT.rate, Mode::M).map_err(meter_failure)?;
        let mut samples = Samples::decode(media, tracks, Span::new(0.0, media.duration), LAYOUT, job)?;
        let mut step = vec![0.0; (AudioAnalysis::STEP * f64::from(LAYOUT.rate)) as usize * LAYOUT.channels];
        let mut powers = Vec::new();
        while samples.fill(&mut step)? > 0 {
            let lufs =
                meter.add_frames_f32(&step).and_then(|()| meter.loudness_window((AudioAnalysis::STEP * 1000.0) as u32));
            powers.push(10_f32.powf(lufs.map_err(meter_failure)? as f32 / 10.0));
        }
        Ok(Self(powers))
    }

    fn during(&self, span: Span) -> &[f32] {
        let step = |time: f64| self.0.len().min((time / AudioAnalysis::STEP).round() as usize);
        &self.0[step(span.start)..step(span.end.max(span.start))]
    }

    /// The loudness of `span` in LUFS.
    fn loudness(&self, span: Span) -> f64 {
        super::decibels(mean(self.during(span).iter().copied())).into()
    }

    fn utterance(&self, span: Span) -> Option<Utterance> {
        let quietest = self.during(span.padded(SURROUNDING_SECONDS)).iter().copied().fold(f32::MAX, f32::min);
        let loudness = self.loudness(span);
        (loudness > f64::from(super::decibels(quietest)) + ABOVE_NOISE).then_some(Utterance { span, loudness })
    }
}
