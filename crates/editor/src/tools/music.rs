//! `recommend_bgm` and `add_audio`.

use std::path::PathBuf;

use clipwright_harness::{Artifact, Output};
use clipwright_media::music::{Mode, Mood, Ranking, Track, compose, library_files};
use clipwright_timeline::{Music, Operation, Span, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::{Bench, DEFAULT_HIGHLIGHT_SECONDS, Result, VideoTool};

const MOST_TRACKS: usize = 20;
const SHORTEST_LOOP_SECONDS: f64 = 1.0;

/// Ranks a library's tracks for a mood by measured tempo, energy and mode. Without a library it composes a
/// royalty-free track of exactly the length.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RecommendBgm {
    /// Upbeat by default.
    mood: Option<Mood>,
    /// Seconds. By default the length of the timeline or of its longest short, or 30.
    #[schemars(range(min = 0.01, max = 21600))]
    duration: Option<f64>,
    /// A sound file, or a folder of them.
    library: Option<PathBuf>,
    /// Counts up to get other music: another tune, or the library's next best track first.
    #[serde(default)]
    variation: usize,
}

/// Lays music under the timeline. It dips under speech, repeats if it is too short, and ends with the picture.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AddAudio {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    audio_path: PathBuf,
    /// The second of the track to play from.
    #[schemars(range(min = 0))]
    start: Option<f64>,
    /// The second of the track at which it repeats.
    end: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recommended {
    /// Best first.
    pub(crate) tracks: Vec<Offer>,
    /// The best track's tempo, if it is steady enough to cut to.
    beat: Option<f64>,
    /// How many of the library's tracks were ranked; 0 if the music was composed.
    pub(crate) compared: usize,
    pub(crate) skipped: Vec<(PathBuf, String)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) path: PathBuf,
    pub(crate) bpm: f64,
    /// The part to play.
    #[serde(flatten)]
    span: Span,
    /// Composed music is not measured.
    #[serde(flatten)]
    measured: Option<Measured>,
}

#[derive(Serialize, Deserialize)]
struct Measured {
    energy: f64,
    mode: Mode,
    pulse: f64,
    score: f64,
}

#[derive(Serialize)]
pub(super) struct Scored {
    duration: f64,
    music: Music,
}

impl VideoTool for RecommendBgm {
    const NAME: &'static str = "recommend_bgm";
    type Data = Recommended;

    fn run(self, bench: &Bench) -> Result<Output<Recommended>> {
        let (mood, timeline) = (self.mood.unwrap_or(Mood::Upbeat), bench.timeline());
        let longest = || timeline.as_ref()?.video_lengths().reduce(f64::max);
        let seconds = self.duration.or_else(longest).unwrap_or(DEFAULT_HIGHLIGHT_SECONDS);
        let Some(library) = self.library else {
            // Each video gets a tune of its own, and the same one every time.
            let digest = timeline.as_ref().and_then(|timeline| timeline.sources.first()?.digest.get(..8));
            let seed = digest
                .and_then(|digest| u64::from_str_radix(digest, 16).ok())
                .unwrap_or(0)
                .wrapping_add(self.variation as u64);
            let path = bench.context.folder().join(format!("{mood:?}-{seconds:.3}s-{seed:x}.wav").to_lowercase());
            compose(mood, seconds, seed, &path, &bench.job)?;
            let track = Offer { path: path.clone(), bpm: mood.bpm(), span: Span::new(0.0, seconds), measured: None };
            let content = format!("Composed {seconds:.1} s of royalty-free music at {:.0} BPM.", track.bpm);
            let data = Recommended { beat: Some(track.bpm), tracks: vec![track], compared: 0, skipped: Vec::new() };
            return Ok(Output {
                artifacts: vec![Artifact { kind: "music".to_owned(), path }],
                ..Output::new(content, data)
            });
        };
        let files = library_files(&bench.context.readable(&library)?)?;
        let inputs: Vec<_> = files.iter().map(|path| bench.input(path)).collect::<Result<_>>()?;
        let Ranking { mut tracks, skipped } = bench.engine.rank_music(&inputs, mood, seconds, &bench.job)?;
        let compared = tracks.len();
        tracks.rotate_left(self.variation % compared.max(1));
        let best = tracks.first();
        let content = format!(
            "The best of {compared} track(s) is {}.",
            best.map(|track| file_name(&track.path)).unwrap_or_default()
        );
        let beat = best.filter(|track| track.has_steady_beat()).map(|track| track.bpm);
        let offer = |Track { path, bpm, start, end, energy, mode, pulse, score, .. }| Offer {
            path,
            bpm,
            span: Span::new(start, end),
            measured: Some(Measured { energy, mode, pulse, score }),
        };
        let tracks = tracks.into_iter().take(MOST_TRACKS).map(offer).collect();
        let skipped = skipped.into_iter().map(|(path, reason)| (path, reason.to_string())).collect();
        Ok(Output::new(content, Recommended { tracks, beat, compared, skipped }))
    }
}

impl VideoTool for AddAudio {
    const NAME: &'static str = "add_audio";
    type Data = Scored;

    fn run(self, bench: &Bench) -> Result<Output<Scored>> {
        let mut edit = bench.edit(self.video_path)?;
        let (media, duration) = (bench.open(&self.audio_path)?, edit.timeline.seconds());
        let span = Span::new(self.start.unwrap_or(0.0), self.end.unwrap_or(f64::INFINITY).min(media.duration));
        let name = file_name(&media.input.path);
        if media.sounds.is_empty() || span.length() < SHORTEST_LOOP_SECONDS.min(duration * 0.9) {
            return Err(Fault::bad_input(format!(
                "{name} has less than a second of sound to play; choose other music"
            )));
        }
        let music = Music { path: media.input.path, digest: media.input.digest, span };
        edit.apply(Operation::SetMusic { music: music.clone() });
        edit.output(format!("{name} plays under the timeline's {duration:.2} s."), Scored { duration, music })
    }
}
