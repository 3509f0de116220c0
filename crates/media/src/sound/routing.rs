//! A timeline's source, with the sound that the timeline gives it.

use std::collections::BTreeMap;

use clipwright_messages::message;
use clipwright_timeline::{Source, Span, SyncedRecording};

use crate::probe::Role;
use crate::{Error, Input, Job, Media, MediaEngine, Result};

/// The range of the fill gain in decibels. A camera's own sound is the noisier one, so it may rise less than it may
/// fall.
const FILL_GAINS: (f64, f64) = (-24.0, 12.0);

/// How a file's sound differs from what a player would play.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct AudioRouting {
    /// The stream indices that the user chose.
    pub(crate) tracks: Option<Vec<u32>>,
    pub(crate) replacements: Vec<ReplacementAudio>,
    /// The gain in decibels that brings the file's own sound to the level of its replacements.
    pub(crate) fill_gain: f64,
    /// The FFmpeg filters that denoise each track, by stream index. They keep the track's timing.
    pub(crate) noise_filters: BTreeMap<u32, String>,
    /// The language that speech is transcribed in, if the user named one.
    pub(crate) language: Option<String>,
}

/// A recording that is heard in place of a file's own sound.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ReplacementAudio {
    pub(crate) media: Media,
    pub(crate) tracks: Vec<u32>,
    /// When the replacement is heard, in the file's time.
    pub(crate) span: Span,
    /// The replacement's seconds for each second of the file.
    pub(crate) clock_ratio: f64,
}

impl MediaEngine {
    /// Whatever is heard, transcribed or rendered of the result follows the source's `tracks` and `synced`.
    pub fn open_source(&self, source: &Source, job: &Job) -> Result<Media> {
        let mut media = self.open(&Input { path: source.path.clone(), digest: source.digest.clone() }, job)?;
        media.routing.tracks = source.tracks.as_deref().map(|chosen| media.streams_of(chosen)).transpose()?;
        media.routing.language.clone_from(&source.language);
        let heard = source.synced.iter().filter(|recording| recording.is_heard);
        let mut replacements: Vec<_> =
            heard.map(|recording| self.replacement(recording, job)).collect::<Result<_>>()?;
        replacements.retain(|replacement| !replacement.tracks.is_empty());
        let uncovered = Span::new(0.0, media.duration).without(replacements.iter().map(|replacement| replacement.span));
        if let Some(first) = replacements.first().filter(|_| !uncovered.is_empty()) {
            let levels = self.analyze_audio(&first.media, job)?.loudness.zip(self.analyze_audio(&media, job)?.loudness);
            media.routing.fill_gain = levels.map_or(0.0, |(its, own)| (its - own).clamp(FILL_GAINS.0, FILL_GAINS.1));
        }
        media.routing.replacements = replacements;
        Ok(media)
    }

    fn replacement(&self, recording: &SyncedRecording, job: &Job) -> Result<ReplacementAudio> {
        let media = self.open(&Input { path: recording.path.clone(), digest: recording.digest.clone() }, job)?;
        let stretch = 1.0 + recording.drift;
        let span = Span::new(0.0, recording.seconds * stretch).shifted(recording.offset);
        Ok(ReplacementAudio { tracks: self.tracks_to_mix(&media, job)?, media, span, clock_ratio: 1.0 / stretch })
    }
}

impl Media {
    /// The cache key of any analysis of the file's sound. For a plain file it is the digest.
    pub fn sound_key(&self) -> String {
        let AudioRouting { tracks, replacements, noise_filters, .. } = &self.routing;
        let mut key = self.input.digest.clone();
        key.extend(tracks.iter().map(|tracks| format!(" tracks {tracks:?}")));
        key.extend(noise_filters.iter().map(|(track, filters)| format!(" {track} through {filters}")));
        for ReplacementAudio { media, span, clock_ratio, .. } in replacements {
            key += &format!(" with ({}) from {} to {} at {clock_ratio}", media.sound_key(), span.start, span.end);
        }
        key
    }

    pub fn has_sound(&self) -> bool {
        !self.sounds.is_empty() || !self.routing.replacements.is_empty()
    }

    /// The stream indices of the user's choice, or else of all tracks that are no alternatives to the default one.
    pub(crate) fn main_tracks(&self) -> Vec<u32> {
        let main = self.sounds.iter().filter(|track| track.role == Role::Main);
        self.routing.tracks.clone().unwrap_or_else(|| main.map(|track| track.index).collect())
    }

    /// The same file, with no other recording in place of its sound.
    pub(crate) fn alone(&self) -> Self {
        let mut alone = self.clone();
        alone.routing = AudioRouting { tracks: self.routing.tracks.clone(), ..AudioRouting::default() };
        alone
    }

    /// The stream indices of these sound tracks, which are counted from 0.
    fn streams_of(&self, tracks: &[usize]) -> Result<Vec<u32>> {
        let stream = |track: &usize| {
            self.sounds.get(*track).map(|sound| sound.index).ok_or_else(|| {
                let (path, count, number) = (&self.input.path, self.sounds.len(), track + 1);
                Error::BadInput(message!("media.file.no_such_track", path, count, number))
            })
        };
        tracks.iter().map(stream).collect()
    }
}
