//! `analyze_video`.

use std::path::PathBuf;

use clipwright_harness::{Effect, Output};
use clipwright_media::contact_sheet;
use clipwright_media::emotion::{EnergyAnalysis, EventKind};
use clipwright_media::evidence::survey_footage;
use clipwright_timeline::camera::Faces;
use clipwright_timeline::selection::{ScoredMoment, strongest};
use clipwright_timeline::{Flawed, Rate, Scene, Span, said_in};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spoken_language::spoken_code;
use super::{Command, Context, Edit, Result, Stage};

const DEFAULT_HIGHLIGHTS: usize = 10;
const MOST_ENERGY_STEPS: usize = 300;
/// The steps in which moments of a recording with no picture are timed.
const SOUND_RATE: Rate = Rate::new(30, 1);
const ENERGY_NOT_FEELINGS: &str = "This measures the energy of voice and picture, and sounds that are like laughter \
                                   or applause. It does not measure feelings.";

/// Measures a video, and lists its strongest moments, its shots, its faces or its energy. Changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AnalyzeVideo {
    pub(crate) video_path: PathBuf,
    #[serde(default)]
    analysis_type: AnalysisType,
    /// How many moments to list; 10 by default.
    #[schemars(range(min = 1, max = 64))]
    count: Option<usize>,
    /// Also show a frame of each of the first `count` moments, scenes, face tracks or events, in rows.
    #[serde(default)]
    contact_sheet: bool,
    /// The ISO 639-1 code of the language that is spoken, if the user says which.
    spoken_language: Option<String>,
}

/// `highlight` scores moments by picture, sound and speech. `scene` finds cuts, fades and dissolves in every frame.
/// `face` tracks faces. `emotion` measures the energy of voice and picture and finds laughter and applause; it knows
/// nothing of feelings. `highlight` and `emotion` also take a recording with no picture.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum AnalysisType {
    #[default]
    Highlight,
    Scene,
    Face,
    Emotion,
}

#[derive(Serialize)]
pub(crate) struct Analysis {
    duration: f64,
    /// None of these without a picture.
    width: Option<u32>,
    height: Option<u32>,
    fps: Option<f64>,
    /// From the analyses that look for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    flaws: Option<Vec<Flawed>>,
    #[serde(flatten)]
    found: Findings,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Findings {
    Highlights {
        loudness: Option<f64>,
        speech_seconds: f64,
        languages: Vec<String>,
        highlights: Vec<Highlight>,
    },
    Scenes {
        scenes: Vec<Scene>,
    },
    Faces(Faces),
    Energy {
        measures: &'static str,
        #[serde(flatten)]
        liveliness: EnergyAnalysis,
    },
}

#[derive(Serialize)]
struct Highlight {
    #[serde(flatten)]
    moment: ScoredMoment,
    /// From the quick speech model.
    said: String,
    /// Unless that is unsure.
    shows: Option<String>,
}

impl Command for AnalyzeVideo {
    const NAME: &'static str = "analyze_video";
    const IS_COMMON: bool = true;
    const EFFECT: Effect = Effect::Reads;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Prepare;
    type Data = Analysis;

    fn run(self, _: &mut Edit, context: &Context) -> Result<Output<Analysis>> {
        let mut media = context.open(&self.video_path)?;
        media.set_spoken_language(self.spoken_language.as_deref().map_or(Ok(None), spoken_code)?);
        let (video, duration) = (media.video.as_ref(), media.duration);
        let (whole, count) = (vec![Span::new(0.0, duration)], self.count.unwrap_or(DEFAULT_HIGHLIGHTS));
        let (summary, flaws, found) = match self.analysis_type {
            AnalysisType::Scene => {
                let picture = context.engine.shots(&media, &context.job)?;
                let scenes = picture.scenes(whole[0]);
                (format!("{} scene(s)", scenes.len()), Some(picture.flaws), Findings::Scenes { scenes })
            }
            AnalysisType::Face => {
                let detected = context.engine.detect_subjects(&media, &whole, media.picture()?.rate, &context.job)?;
                let faces = Faces::of(&detected, whole[0]);
                let summary =
                    format!("{} face track(s), with a face in {:.1} s", faces.track_count, faces.face_seconds);
                (summary, None, Findings::Faces(faces))
            }
            AnalysisType::Emotion => {
                let liveliness = context.engine.analyze_energy(&media, MOST_ENERGY_STEPS, &context.job)?;
                let [laughter, applause] = [EventKind::Laughter, EventKind::Applause]
                    .map(|kind| liveliness.events.iter().filter(|event| event.kind == kind).count());
                let found = Findings::Energy { measures: ENERGY_NOT_FEELINGS, liveliness };
                (format!("laughter {laughter} time(s), applause {applause} time(s)"), None, found)
            }
            AnalysisType::Highlight => {
                let (footage, _) = survey_footage(&*context.analyzer, &media, whole, &context.job)?;
                let moments = strongest(&footage, video.map_or(SOUND_RATE, |video| video.rate), count).into_iter();
                let described = |moment: ScoredMoment| Highlight {
                    said: said_in(&footage.phrases, moment.span),
                    shows: footage.subject_of(moment.span),
                    moment,
                };
                let highlights = moments.map(described).collect();
                let speech_seconds = footage.phrases.iter().fold(0.0, |sum, phrase| sum + phrase.span.length());
                let mut languages: Vec<_> = footage.phrases.iter().map(|phrase| phrase.language.clone()).collect();
                languages.sort();
                languages.dedup();
                let loudness = context.analyzer.analyze_audio(&media, &context.job)?.loudness;
                let found = Findings::Highlights { loudness, speech_seconds, languages, highlights };
                (format!("{speech_seconds:.0} s of speech"), video.map(|_| footage.picture.flaws), found)
            }
        };
        let size = video.map_or("of sound".to_owned(), |video| format!("at {}x{}", video.width, video.height));
        let flawed = flaws.as_ref().map(|flaws| format!(", {} flawed stretch(es)", flaws.len())).unwrap_or_default();
        let mut content = format!("{duration:.1} s {size}: {summary}{flawed}.");
        if let Findings::Energy { measures, .. } = found {
            content = format!("{content} {measures}");
        }
        let shown: Vec<_> = found.spans().into_iter().take(count).map(Span::middle).collect();
        let has_sheet = self.contact_sheet && video.is_some() && !shown.is_empty();
        let sheet = has_sheet.then(|| contact_sheet(&media, &shown, &context.job)).transpose()?;
        let (width, height) = video.map(|video| (video.width, video.height)).unzip();
        let fps = video.map(|video| video.rate.per_second());
        let analysis = Analysis { duration, width, height, fps, flaws, found };
        Ok(Output { images: sheet.into_iter().map(super::look::jpeg).collect(), ..Output::new(content, analysis) })
    }
}

impl Findings {
    fn spans(&self) -> Vec<Span> {
        match self {
            Self::Highlights { highlights, .. } => highlights.iter().map(|found| found.moment.span).collect(),
            Self::Scenes { scenes } => scenes.iter().map(|scene| scene.span).collect(),
            Self::Faces(faces) => faces.tracks.iter().map(|track| track.span).collect(),
            Self::Energy { liveliness, .. } => liveliness.events.iter().map(|event| event.span).collect(),
        }
    }
}
