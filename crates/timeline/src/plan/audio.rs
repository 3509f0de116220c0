//! The sound of a render: which clips play, what is done to them, and the music under them.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::{Asset, Origin, Placed, Sequence, Span};

/// The user's gain, in decibels, is silence from the first of these down, and goes no higher than the second.
const SILENT_DECIBELS: f64 = -100.0;
const HIGHEST_DECIBELS: f64 = 60.0;
/// The limiter takes a decibel or two more from the voice than from the music.
const DUCKING: Ducking = Ducking { under_speech: -20.0, between_speech: -6.0, ramp_seconds: 0.3, shortest_pause: 1.2 };

/// The clips are denoised, levelled and matched, and the music is set against them. The user's gains come after that
/// and move nothing else: the master gain too is the one that the mix would get without them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AudioGraph {
    /// The clips follow one another without a gap.
    pub clips: Vec<AudioClip>,
    pub denoises: bool,
    /// Whether every voice in a source is brought to one loudness.
    pub levels: bool,
    pub music: Option<MusicTrack>,
    /// The fades of the whole mix, in seconds.
    pub fade_in: f64,
    pub fade_out: f64,
    /// The loudness target in LUFS. A plain edit has none, and keeps its levels.
    pub loudness: Option<f64>,
}

/// A stretch in which one source runs on at one speed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AudioClip {
    pub frames: Range<i64>,
    pub source: usize,
    pub source_frames: Range<i64>,
    pub speed: f64,
    pub is_muted: bool,
    /// Whether the source is cut at the clip's start, which then needs a short fade.
    pub is_cut_in: bool,
    pub is_cut_out: bool,
    /// Whether a mastered mix brings the clip's voice to the level of the others.
    pub matches_voice: bool,
    /// Where someone speaks, in the source's time and in order. `None` if the renderer has to listen for that.
    pub speech: Option<Vec<Span>>,
    /// The user's gains, which cover the clip in order.
    pub gains: Vec<Gain>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Gain {
    pub frames: Range<i64>,
    /// The factor for the samples.
    pub amplitude: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MusicTrack {
    pub file: Asset,
    /// The part that plays, repeated if the sequence is longer.
    pub span: Span,
    /// The user's gain, as a factor for the samples.
    pub amplitude: f64,
    pub ducking: Ducking,
}

/// How the music makes way for speech. Levels are decibels against the loudness of the speech.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Ducking {
    pub under_speech: f64,
    pub between_speech: f64,
    pub ramp_seconds: f64,
    /// The music stays down through a pause of fewer seconds, since rising there would pump.
    pub shortest_pause: f64,
}

impl AudioGraph {
    /// Every factor that the user's gains apply.
    pub fn amplitudes(&self) -> impl Iterator<Item = f64> {
        let of_clips = self.clips.iter().flat_map(|clip| &clip.gains).map(|gain| gain.amplitude);
        of_clips.chain(self.music.iter().map(|music| music.amplitude))
    }

    /// `runs` is `sequence` with its running footage joined.
    pub(super) fn of(sequence: &Sequence, runs: &Sequence) -> Self {
        let (audio, phrases) = (sequence.audio, phrase_spans(sequence));
        let gain = |Placed { clip, at }: Placed<'_>| Gain {
            frames: at..at + clip.frames(),
            amplitude: if audio.mute { 1.0 } else { amplitude_of(clip.gain) },
        };
        let mut gains = sequence.placed().map(gain).peekable();
        let mut clips: Vec<AudioClip> = Vec::new();
        for Placed { clip, at } in runs.placed() {
            let frames = at..at + clip.frames();
            let is_cut_in = clips.last_mut().map_or(clip.start > 0, |last| {
                last.is_cut_out = (last.source, last.source_frames.end) != (clip.source, clip.start);
                last.is_cut_out
            });
            let speech = match phrases.get(&clip.source) {
                Some(phrases) => Some(AudioClip::spans_within(phrases, clip.span(sequence.format.rate))),
                None => (clip.has_speech == Some(false)).then(Vec::new),
            };
            clips.push(AudioClip {
                gains: std::iter::from_fn(|| gains.next_if(|gain| gain.frames.end <= frames.end)).collect(),
                frames,
                source: clip.source,
                source_frames: clip.start..clip.end,
                speed: clip.speed,
                is_muted: audio.mute,
                is_cut_in,
                is_cut_out: clip.end < sequence.sources[clip.source].frames,
                matches_voice: clip.origin != Origin::User && !audio.level,
                speech,
            });
        }
        let music = sequence.music().map(|music| MusicTrack {
            file: Asset { path: music.path.clone(), digest: music.digest.clone() },
            span: music.span,
            amplitude: amplitude_of(music.gain),
            ducking: DUCKING,
        });
        Self {
            clips,
            denoises: audio.denoise,
            levels: audio.level,
            music,
            fade_in: sequence.effects.fade_in,
            fade_out: sequence.effects.fade_out,
            loudness: sequence.loudness_target(),
        }
    }
}

impl AudioClip {
    /// The parts of `spans`, which are in order, that lie in `used`.
    pub fn spans_within(spans: &[Span], used: Span) -> Vec<Span> {
        let later = &spans[spans.partition_point(|span| span.end <= used.start)..];
        later.iter().map_while(|span| span.intersection(used)).collect()
    }
}

/// Where words are said in each shown source. Only while the subtitles are on is all that the clips use transcribed.
fn phrase_spans(sequence: &Sequence) -> BTreeMap<usize, Vec<Span>> {
    let spans_of = |source: usize| {
        let spans = sequence.sources[source].transcript.phrases.iter().map(|phrase| phrase.span);
        (source, Span::merged(spans.filter(|span| span.length() > 0.0), 0.0))
    };
    sequence.subtitles().into_iter().flat_map(|_| sequence.shown_sources()).map(spans_of).collect()
}

fn amplitude_of(decibels: f64) -> f64 {
    if decibels > SILENT_DECIBELS { 10.0_f64.powf(decibels.min(HIGHEST_DECIBELS) / 20.0) } else { 0.0 }
}
