//! A timeline's source, with the sound that the timeline gives it.

use std::collections::BTreeMap;

use clipwright_messages::message;
use clipwright_timeline::{Source, Span, SyncedRecording};

use crate::probe::Role;
use crate::{Error, Input, Job, Media, MediaEngine, Result};

/// Decibels. A camera's own sound is the noisier one, so it is raised by less than it may be lowered.
const FILL_GAINS: (f64, f64) = (-24.0, 12.0);

/// How a file's sound differs from what a player would play.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Listening {
    /// The stream indices that the user chose.
    pub(crate) tracks: Option<Vec<u32>>,
    pub(crate) stand_ins: Vec<StandIn>,
    /// Decibels that bring the file's own sound to the level of its stand-ins.
    pub(crate) fill_gain: f64,
    /// By stream index, FFmpeg filters that keep a track's timing.
    pub(crate) cleaning: BTreeMap<u32, String>,
    /// The language that speech is transcribed in, if the user named one.
    pub(crate) language: Option<String>,
}

/// A recording that is heard in place of a file's own sound.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct StandIn {
    pub(crate) media: Media,
    pub(crate) tracks: Vec<u32>,
    /// When it is heard, in the file's time.
    pub(crate) span: Span,
    /// Its seconds for each of the file's.
    pub(crate) pace: f64,
}

impl MediaEngine {
    /// Whatever is heard, transcribed or rendered of the result follows the source's `tracks` and `synced`.
    pub fn open_source(&self, source: &Source, job: &Job) -> Result<Media> {
        let mut media = self.open(&Input { path: source.path.clone(), digest: source.digest.clone() }, job)?;
        media.listening.tracks = source.tracks.as_deref().map(|chosen| media.streams_of(chosen)).transpose()?;
        media.listening.language.clone_from(&source.language);
        let heard = source.synced.iter().filter(|recording| recording.is_heard);
        let mut stand_ins: Vec<_> = heard.map(|recording| self.stand_in(recording, job)).collect::<Result<_>>()?;
        stand_ins.retain(|stand_in| !stand_in.tracks.is_empty());
        let uncovered = Span::new(0.0, media.duration).without(stand_ins.iter().map(|stand_in| stand_in.span));
        if let Some(first) = stand_ins.first().filter(|_| !uncovered.is_empty()) {
            let levels = self.analyze_audio(&first.media, job)?.loudness.zip(self.analyze_audio(&media, job)?.loudness);
            media.listening.fill_gain = levels.map_or(0.0, |(its, own)| (its - own).clamp(FILL_GAINS.0, FILL_GAINS.1));
        }
        media.listening.stand_ins = stand_ins;
        Ok(media)
    }

    fn stand_in(&self, recording: &SyncedRecording, job: &Job) -> Result<StandIn> {
        let media = self.open(&Input { path: recording.path.clone(), digest: recording.digest.clone() }, job)?;
        let stretch = 1.0 + recording.drift;
        let span = Span::new(0.0, recording.seconds * stretch).shifted(recording.offset);
        Ok(StandIn { tracks: self.tracks_to_mix(&media, job)?, media, span, pace: 1.0 / stretch })
    }
}

impl Media {
    /// The cache key of anything heard in it. For a plain file it is the digest.
    pub fn sound_key(&self) -> String {
        let Listening { tracks, stand_ins, cleaning, .. } = &self.listening;
        let mut key = self.input.digest.clone();
        key.extend(tracks.iter().map(|tracks| format!(" tracks {tracks:?}")));
        key.extend(cleaning.iter().map(|(track, filters)| format!(" {track} through {filters}")));
        for StandIn { media, span, pace, .. } in stand_ins {
            key += &format!(" with ({}) from {} to {} at {pace}", media.sound_key(), span.start, span.end);
        }
        key
    }

    pub fn has_sound(&self) -> bool {
        !self.sounds.is_empty() || !self.listening.stand_ins.is_empty()
    }

    /// The stream indices of the user's choice, or else of all tracks that are no alternatives to the default one.
    pub(crate) fn main_tracks(&self) -> Vec<u32> {
        let main = self.sounds.iter().filter(|track| track.role == Role::Main);
        self.listening.tracks.clone().unwrap_or_else(|| main.map(|track| track.index).collect())
    }

    /// With no other recording in its place.
    pub(crate) fn alone(&self) -> Self {
        let mut alone = self.clone();
        alone.listening = Listening { tracks: self.listening.tracks.clone(), ..Listening::default() };
        alone
    }

    /// The stream indices of these sound tracks, which are counted from 0.
    fn streams_of(&self, tracks: &[usize]) -> Result<Vec<u32>> {
        let stream = |track: &usize| {
            self.sounds.get(*track).map(|sound| sound.index).ok_or_else(|| {
                let (path, count, number) = (&self.input.path, self.sounds.len(), track + 1);
                Error::bad_input(message!("media.file.no_such_track", path, count, number))
            })
        };
        tracks.iter().map(stream).collect()
    }
}
