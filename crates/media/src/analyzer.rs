//! The analyses that an editor asks for, as a trait, so that its tests can give canned ones and need no FFmpeg.

use std::path::{Path, PathBuf};

use clipwright_timeline::camera::Camera;
use clipwright_timeline::{Mood, Phrase, Picture, Sequence, Source, Span};

use crate::footage::{Digest, FileOrder, OpenedFootage};
use crate::music::Ranking;
use crate::sight::{FrameEmbeddings, Query};
use crate::sound::{AudioAnalysis, Search, SyncGroup};
use crate::speech::AsrQuality;
use crate::{Input, Job, Media, MediaEngine, Result};

/// Each method does what [`MediaEngine`]'s method of the same name does. A canned analyzer describes its files with
/// [`Media::of_video`], [`Media::of_photo`] and [`Media::of_sound`].
pub trait Analyzer: Send + Sync {
    fn input(&self, path: &Path, digest: Digest, job: &Job) -> Result<Input>;
    fn open(&self, input: &Input, job: &Job) -> Result<Media>;
    fn open_path(&self, path: &Path, digest: Digest, job: &Job) -> Result<Media>;
    fn open_source(&self, source: &Source, job: &Job) -> Result<Media>;
    fn gather(&self, paths: &[PathBuf], file_order: FileOrder, digest: Digest, job: &Job) -> Result<OpenedFootage>;
    fn analyze_audio(&self, media: &Media, job: &Job) -> Result<AudioAnalysis>;
    fn survey(&self, media: &Media, job: &Job) -> Result<Picture>;
    fn examine(&self, media: &Media, spans: &[Span], job: &Job) -> Result<Picture>;
    fn fetch_sight(&self, job: &Job) -> Result<()>;
    fn see(&self, media: &Media, job: &Job) -> Result<FrameEmbeddings>;
    fn see_closely(&self, media: &Media, spans: &[Span], job: &Job) -> Result<FrameEmbeddings>;
    fn with_closer_looks(&self, media: &Media, coarse: FrameEmbeddings) -> FrameEmbeddings;
    fn query(&self, subject: &str, job: &Job) -> Result<Query>;
    fn transcribe(&self, media: &Media, within: &[Span], quality: AsrQuality, job: &Job) -> Result<Vec<Phrase>>;
    fn transcribe_for_cutting(
        &self,
        media: &Media,
        within: &[Span],
        quality: AsrQuality,
        job: &Job,
    ) -> Result<Vec<Phrase>>;
    fn dead_air(&self, media: &Media, job: &Job) -> Result<Option<Vec<Span>>>;
    fn rank_music(&self, files: &[Input], mood: Mood, seconds: f64, job: &Job) -> Result<Ranking>;
    fn alternative_tracks(&self, media: &Media, job: &Job) -> Result<Vec<usize>>;
    fn heard_channels(&self, media: &Media, job: &Job) -> Result<Vec<usize>>;
    fn align(&self, files: &[Media], search: Search, job: &Job) -> Result<Vec<SyncGroup>>;
    fn cameras(&self, sequence: &Sequence, sources: &[Media], job: &Job) -> Result<Vec<Option<Camera>>>;
}

impl Analyzer for MediaEngine {
    fn input(&self, path: &Path, digest: Digest, job: &Job) -> Result<Input> {
        Self::input(self, path, digest, job)
    }

    fn open(&self, input: &Input, job: &Job) -> Result<Media> {
        Self::open(self, input, job)
    }

    fn open_path(&self, path: &Path, digest: Digest, job: &Job) -> Result<Media> {
        Self::open_path(self, path, digest, job)
    }

    fn open_source(&self, source: &Source, job: &Job) -> Result<Media> {
        Self::open_source(self, source, job)
    }

    fn gather(&self, paths: &[PathBuf], file_order: FileOrder, digest: Digest, job: &Job) -> Result<OpenedFootage> {
        Self::gather(self, paths, file_order, digest, job)
    }

    fn analyze_audio(&self, media: &Media, job: &Job) -> Result<AudioAnalysis> {
        Self::analyze_audio(self, media, job)
    }

    fn survey(&self, media: &Media, job: &Job) -> Result<Picture> {
        Self::survey(self, media, job)
    }

    fn examine(&self, media: &Media, spans: &[Span], job: &Job) -> Result<Picture> {
        Self::examine(self, media, spans, job)
    }

    fn fetch_sight(&self, job: &Job) -> Result<()> {
        Self::fetch_sight(self, job)
    }

    fn see(&self, media: &Media, job: &Job) -> Result<FrameEmbeddings> {
        Self::see(self, media, job)
    }

    fn see_closely(&self, media: &Media, spans: &[Span], job: &Job) -> Result<FrameEmbeddings> {
        Self::see_closely(self, media, spans, job)
    }

    fn with_closer_looks(&self, media: &Media, coarse: FrameEmbeddings) -> FrameEmbeddings {
        Self::with_closer_looks(self, media, coarse)
    }

    fn query(&self, subject: &str, job: &Job) -> Result<Query> {
        Self::query(self, subject, job)
    }

    fn transcribe(&self, media: &Media, within: &[Span], quality: AsrQuality, job: &Job) -> Result<Vec<Phrase>> {
        Self::transcribe(self, media, within, quality, job)
    }

    fn transcribe_for_cutting(
        &self,
        media: &Media,
        within: &[Span],
        quality: AsrQuality,
        job: &Job,
    ) -> Result<Vec<Phrase>> {
        Self::transcribe_for_cutting(self, media, within, quality, job)
    }

    fn dead_air(&self, media: &Media, job: &Job) -> Result<Option<Vec<Span>>> {
        Self::dead_air(self, media, job)
    }

    fn rank_music(&self, files: &[Input], mood: Mood, seconds: f64, job: &Job) -> Result<Ranking> {
        Self::rank_music(self, files, mood, seconds, job)
    }

    fn alternative_tracks(&self, media: &Media, job: &Job) -> Result<Vec<usize>> {
        Self::alternative_tracks(self, media, job)
    }

    fn heard_channels(&self, media: &Media, job: &Job) -> Result<Vec<usize>> {
        Self::heard_channels(self, media, job)
    }

    fn align(&self, files: &[Media], search: Search, job: &Job) -> Result<Vec<SyncGroup>> {
        Self::align(self, files, search, job)
    }

    fn cameras(&self, sequence: &Sequence, sources: &[Media], job: &Job) -> Result<Vec<Option<Camera>>> {
        Self::cameras(self, sequence, sources, job)
    }
}
