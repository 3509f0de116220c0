//! What a recording sounds like: how loud, how exciting, and where someone speaks.

mod align;
mod centring;
mod channels;
mod excitement;
mod frames;
mod levelling;
mod noise;
mod routing;
mod spectrum;
mod tracks;
mod turns;
mod voice;

use clipwright_timeline::Span;
use serde::{Deserialize, Serialize};

pub use self::align::{Pairing, Search, SyncGroup, each_alone, pairings, synced_timeline};
pub use self::centring::Centring;
pub(crate) use self::channels::choose_downmix;
pub(crate) use self::frames::decibels;
use self::frames::{Frame, Measurement};
pub(crate) use self::levelling::Gains;
pub(crate) use self::routing::{AudioRouting, ReplacementAudio};
use crate::probe::{Downmix, Role, SoundTrack};
use crate::{Job, Media, MediaEngine, Result};

/// The sound of a whole file. `levels` and `excitement` cover its duration even if it has no sound.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AudioAnalysis {
    /// Stream indices to mix; empty if the file has no sound.
    pub tracks: Vec<u32>,
    /// The level in dBFS for each [`Self::STEP`], never below [`Self::SILENCE`].
    pub levels: Vec<f32>,
    /// A score from 0 to 1 for each [`Self::STEP`]: high for cheering, laughter and action, low for hum and calm talk.
    pub excitement: Vec<f32>,
    /// Where a voice may be audible, split at pauses. Music and noise raise false alarms; a transcript has none.
    pub voice: Vec<Span>,
    /// The integrated loudness in LUFS; `None` for silence.
    pub loudness: Option<f64>,
    pub centring: Centring,
    /// Where the sound could not be decoded.
    pub damage: Vec<Span>,
}

impl AudioAnalysis {
    /// The length of a step in seconds.
    pub const STEP: f64 = 0.1;
    /// The level of digital silence in dBFS.
    pub const SILENCE: f32 = -100.0;
}

impl MediaEngine {
    pub fn analyze_audio(&self, media: &Media, job: &Job) -> Result<AudioAnalysis> {
        self.cache.get_or_compute("hearing3", &media.sound_key(), || {
            let tracks = self.tracks_to_mix(media, job)?;
            let Measurement { frames, loudness, damage } = frames::measure(media, &tracks, job)?;
            let mut voice = voice::spans(&frames);
            voice = voice.iter().filter_map(|span| span.intersection(Span::new(0.0, media.duration))).collect();
            let levels = levels(&frames, media.duration);
            let excitement = excitement::of(&frames, &levels, &voice);
            let centring = Centring::of(&frames, &voice);
            Ok(AudioAnalysis { tracks, levels, excitement, voice, loudness, centring, damage })
        })
    }

    /// The user's choice, or else all distinct tracks that carry speech; with speech on none, the loudest. A dub or a
    /// commentary is left out.
    pub fn tracks_to_mix(&self, media: &Media, job: &Job) -> Result<Vec<u32>> {
        if let Some(chosen) = &media.routing.tracks {
            return Ok(chosen.clone());
        }
        if media.sounds.len() < 2 {
            return Ok(media.sounds.iter().map(|track| track.index).collect());
        }
        self.cache.get_or_compute("tracks2", &media.input.digest, || tracks::choose(&media.alone(), job))
    }

    /// The dubs and commentaries that are not mixed in, counted from 0.
    pub fn alternative_tracks(&self, media: &Media, job: &Job) -> Result<Vec<usize>> {
        if media.sounds.iter().all(|track| track.role == Role::Main) {
            return Ok(Vec::new());
        }
        let mixed = self.tracks_to_mix(media, job)?;
        let is_left_out = |track: &SoundTrack| track.role != Role::Main && !mixed.contains(&track.index);
        Ok((0..media.sounds.len()).filter(|number| is_left_out(&media.sounds[*number])).collect())
    }

    /// The channels that are heard, counted from 0 through all of the file's tracks.
    pub fn heard_channels(&self, media: &Media, job: &Job) -> Result<Vec<usize>> {
        let (mixed, mut heard, mut first) = (self.tracks_to_mix(media, job)?, Vec::new(), 0);
        for track in &media.sounds {
            let own = match &track.downmix {
                _ if !mixed.contains(&track.index) => Vec::new(),
                Downmix::ByLayout => (0..track.channels as usize).collect(),
                Downmix::FirstPair => vec![0, 1],
                Downmix::Mono(channels) => channels.clone(),
            };
            heard.extend(own.iter().map(|channel| first + channel));
            first += track.channels as usize;
        }
        Ok(heard)
    }

    /// The file's sound tracks, counted from 0, except copies of earlier ones.
    pub fn distinct_tracks(&self, media: &Media, job: &Job) -> Result<Vec<usize>> {
        self.cache.get_or_compute("distinct2", &media.input.digest, || tracks::distinct(&media.alone(), job))
    }
}

fn levels(frames: &[Frame], duration: f64) -> Vec<f32> {
    let level = |step| {
        let frames = frames::during(frames, step_span(step));
        let power = mean(frames.iter().map(|frame| 10f32.powf(frame.level / 10.0)));
        (decibels(power) * 10.0).round() / 10.0
    };
    (0..(duration / AudioAnalysis::STEP).ceil() as usize).map(level).collect()
}

fn step_span(step: usize) -> Span {
    Span::new(0.0, AudioAnalysis::STEP).shifted(step as f64 * AudioAnalysis::STEP)
}

/// The mean is zero if there are no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f32>) -> f32 {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f32
}

/// The value that `share` of the values lie below.
pub(crate) fn quantile(values: impl IntoIterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<_> = values.into_iter().collect();
    let rank = (values.len().checked_sub(1)? as f32 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// A [`quantile`] of levels. It is silence if there are none.
pub(crate) fn level_at(levels: impl IntoIterator<Item = f32>, share: f32) -> f32 {
    quantile(levels, share).unwrap_or(AudioAnalysis::SILENCE)
}

/// The items at most `reach` places from `index`.
pub(crate) fn around<T>(items: &[T], index: usize, reach: usize) -> &[T] {
    &items[index.saturating_sub(reach)..items.len().min(index + reach + 1)]
}
