//! `recommend_bgm` and `add_audio`.

use std::path::PathBuf;

use clipwright_harness::{Artifact, Output};
use clipwright_media::evidence::follow_the_beat;
use clipwright_media::music::{Mode, Ranking, Track, compose, energies_of, library_files, tempo_of};
use clipwright_messages::{Message, message};
use clipwright_timeline::{GeneratorKind, Mood, Music, MusicChoice, Span, Timeline, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, DEFAULT_HIGHLIGHT_SECONDS, Edit, Reply, Result, Stage};

const MOST_TRACKS: usize = 20;
const SHORTEST_LOOP_SECONDS: f64 = 1.0;

/// Ranks a library's tracks for a mood by measured tempo, energy and mode. Without a library it composes a
/// royalty-free track of exactly the length.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RecommendBgm {
    /// Upbeat by default.
    pub(crate) mood: Option<Mood>,
    /// Seconds. By default the length of the timeline or of its longest short, or 30.
    #[schemars(range(min = 0.01, max = 21600))]
    pub(crate) duration: Option<f64>,
    /// A sound file, or a folder of them.
    pub(crate) library: Option<PathBuf>,
    /// Counts up to get other music: another tune, or the library's next best track first.
    pub(crate) variation: usize,
}

/// Lays music under the timeline. It dips under speech, repeats if it is too short, and ends with the picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddAudio {
    audio_path: PathBuf,
    /// The second of the track to play from.
    #[schemars(range(min = 0))]
    start: Option<f64>,
    /// The second of the track at which it repeats.
    end: Option<f64>,
    /// The track's tempo, if it is steady. A montage's cuts move onto its beats.
    #[schemars(range(min = 20, max = 400))]
    bpm: Option<f64>,
    /// As recommend_bgm gave it, so that the music is fitted again when the cut changes.
    choice: Option<MusicChoice>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recommended {
    /// Best first.
    pub(crate) tracks: Vec<RankedTrack>,
    /// The best track's tempo, if it is steady enough to cut to.
    beat: Option<f64>,
    /// How full each of its first bars is, from 0 to 1.
    #[serde(default)]
    energies: Vec<f64>,
    /// How many of the library's tracks were ranked; 0 if the music was composed.
    pub(crate) compared: usize,
    skipped: Vec<(PathBuf, String)>,
    choice: MusicChoice,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RankedTrack {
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
pub(crate) struct AddedMusic {
    music: Music,
}

impl Command for RecommendBgm {
    const NAME: &'static str = "recommend_bgm";
    const IS_COMMON: bool = true;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Music;
    type Data = Recommended;

    /// Cuts land on beats, so a library's track is chosen before them. Composed music must end with them, and comes after.
    fn stage(&self) -> Stage {
        if self.library.is_some() && self.duration.is_some() { Stage::Prepare } else { Self::STAGE }
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Recommended>> {
        let Self { mood, duration, library, variation } = self;
        let choice = MusicChoice { mood: mood.unwrap_or(Mood::Upbeat), library, variation };
        let seconds = duration.or(edit.before().map(Timeline::longest_seconds)).unwrap_or(DEFAULT_HIGHLIGHT_SECONDS);
        let Some(library) = &choice.library else { return composed(choice, seconds, edit.before(), context) };
        let files = library_files(&context.readable(library)?)?;
        let inputs: Vec<_> = files.iter().map(|path| context.input(path)).collect::<Result<_>>()?;
        let Ranking { mut tracks, skipped } =
            context.analyzer.rank_music(&inputs, choice.mood, seconds, &context.job)?;
        let compared = tracks.len();
        tracks.rotate_left(variation % compared.max(1));
        let best = tracks.first().map(|track| file_name(&track.path)).unwrap_or_default();
        let beat = tracks.first().filter(|track| track.has_steady_beat()).map(|track| track.bpm);
        let energies =
            tracks.first().filter(|_| beat.is_some()).map(|track| track.energies.clone()).unwrap_or_default();
        let ranked = |Track { path, bpm, start, end, energy, mode, pulse, score, .. }| RankedTrack {
            path,
            bpm,
            span: Span::new(start, end),
            measured: Some(Measured { energy, mode, pulse, score }),
        };
        let tracks = tracks.into_iter().take(MOST_TRACKS).map(ranked).collect();
        let skipped =
            skipped.into_iter().map(|(path, why)| (path, why.message().in_language(context.language))).collect();
        let content = format!("The best of {compared} track(s) is {best}.");
        Ok(Output::new(content, Recommended { tracks, beat, energies, compared, skipped, choice }))
    }
}

fn composed(
    choice: MusicChoice,
    seconds: f64,
    timeline: Option<&Timeline>,
    context: &Context,
) -> Result<Output<Recommended>> {
    // Each video gets a tune of its own, and the same one every time.
    let digest = timeline.and_then(|timeline| timeline.sources().first()?.digest.get(..8));
    let seed = digest.and_then(|digest| u64::from_str_radix(digest, 16).ok()).unwrap_or(0);
    let (mood, seed, bpm) = (choice.mood, seed.wrapping_add(choice.variation as u64), tempo_of(choice.mood));
    let path = context.call.folder().join(format!("{mood:?}-{seconds:.3}s-{seed:x}.wav").to_lowercase());
    compose(mood, seconds, seed, &path, &context.job)?;
    let tracks = vec![RankedTrack { path: path.clone(), bpm, span: Span::new(0.0, seconds), measured: None }];
    let content = format!("Composed {seconds:.1} s of royalty-free music at {bpm:.0} BPM.");
    let output = Output::new(
        content,
        Recommended {
            tracks,
            beat: Some(bpm),
            energies: energies_of(mood, seconds),
            compared: 0,
            skipped: Vec::new(),
            choice,
        },
    );
    Ok(Output { artifacts: vec![Artifact { kind: "music".to_owned(), path }], ..output })
}

impl Command for AddAudio {
    const NAME: &'static str = "add_audio";
    const IS_COMMON: bool = true;
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Music;
    type Data = AddedMusic;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<AddedMusic>> {
        let (timeline, media) = (edit.timeline()?, context.open(&self.audio_path)?);
        let span = Span::new(self.start.unwrap_or(0.0), self.end.unwrap_or(f64::INFINITY).min(media.duration));
        let name = file_name(&media.input.path);
        if media.sounds.is_empty() || span.length() < SHORTEST_LOOP_SECONDS.min(timeline.longest_seconds() * 0.9) {
            return Err(message!("music.too_short", name).into());
        }
        let is_off_beat =
            timeline.generator.as_ref().is_some_and(|it| it.kind == GeneratorKind::Montage && it.bpm != self.bpm);
        if let Some(bpm) = self.bpm.filter(|_| is_off_beat) {
            follow_the_beat(&*context.analyzer, &context.sources(timeline.first())?, timeline, bpm, &context.job)?;
        }
        let gain = timeline.first().music().map_or(0.0, |music| music.gain);
        let music = Music { path: media.input.path, digest: media.input.digest, span, gain, choice: self.choice };
        timeline.sequences.iter_mut().for_each(|sequence| sequence.set_music(Some(music.clone())));
        Ok(Output::new(format!("{name} plays under the timeline."), AddedMusic { music }))
    }

    fn reply(&self, _: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Some(Recommended { tracks, compared, skipped, choice, .. }) = reply.data::<RecommendBgm>() else {
            return Ok(());
        };
        let Some(track) = tracks.first() else { return Ok(()) };
        let (mood, name, bpm) = (Message::of_variant("mood", &choice.mood), file_name(&track.path), track.bpm.round());
        reply.say(match compared {
            0 => message!("music.composed", mood, bpm),
            1 => message!("music.given", name, bpm),
            count => message!("music.chosen", name, bpm, mood, count),
        });
        if choice.variation > 0 && compared == 1 {
            reply.say(message!("music.no_other"));
        }
        reply.say_files("music.skipped", skipped.iter().map(|(path, _)| path));
        Ok(())
    }
}
