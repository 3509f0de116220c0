//! `tighten`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::Kind;
use clipwright_timeline::talk::Talk;
use clipwright_timeline::tighten::{Stumbles, cuts};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bench, Removed, Result, TimelineView, VideoTool};

/// Removes dead air, fillers and repeated takes, and lists each removal. With none of the three set it does all;
/// with some set to true, only those; with some set to false, the others.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Tighten {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// Shorten pauses in which nothing is heard. Music, action and laughter stay.
    silences: Option<bool>,
    /// Remove "um", "uh", 呃 and the like.
    fillers: Option<bool>,
    /// Remove false starts, and takes that were given up and said again.
    retakes: Option<bool>,
    /// The ISO 639-1 code of the language that is spoken, if the user says which. It holds for later calls too.
    spoken_language: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tightened {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) removed: Vec<Removed>,
    pub(crate) left_whole: Vec<LeftWhole>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LeftWhole {
    pub(crate) source: PathBuf,
    pub(crate) why: Lack,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lack {
    NoSound,
    Silent,
    /// Only words were to be removed.
    NoSpeech,
}

impl VideoTool for Tighten {
    const NAME: &'static str = "tighten";
    type Data = Tightened;

    fn run(self, bench: &Bench) -> Result<Output<Tightened>> {
        let mut edit = bench.edit(self.video_path)?;
        edit.set_spoken_language(self.spoken_language.as_deref(), bench)?;
        let asked = [self.silences, self.fillers, self.retakes];
        let [silences, fillers, retakes] = asked.map(|it| it.unwrap_or(!asked.contains(&Some(true))));
        let (timeline, sources) = (&edit.timeline, bench.sources(&edit.timeline)?);
        let heard = if fillers || retakes { timeline.heard() } else { Vec::new() };
        let speech = bench.speech(&sources, &heard, AsrQuality::Verbatim)?;
        let (mut dead_air, mut left_whole) = (Vec::new(), Vec::new());
        for (index, (source, media)) in timeline.sources.iter().zip(&sources).enumerate() {
            let is_used = source.kind != Kind::Photo && timeline.clips.iter().any(|clip| clip.source == index);
            let found = if is_used && silences { bench.engine.dead_air(media, &bench.job)? } else { None };
            let why = match found {
                _ if !media.has_sound() => Some(Lack::NoSound),
                None if silences => Some(Lack::Silent),
                None if speech.get(index).is_some_and(Vec::is_empty) => Some(Lack::NoSpeech),
                _ => None,
            };
            left_whole.extend(why.filter(|_| is_used).map(|why| LeftWhole { source: source.path.clone(), why }));
            dead_air.push(found.unwrap_or_default());
        }
        let mut tightened = timeline.clone();
        let first = tightened.remove(&cuts(&Talk::on(timeline, &speech), &dead_air, Stumbles { fillers, retakes }));
        // The part that is on the timeline may be all silence, though its source is not.
        if tightened.clips.is_empty() {
            let used: std::collections::BTreeSet<_> = timeline.clips.iter().map(|clip| clip.source).collect();
            let silent = |index: usize| LeftWhole { source: timeline.sources[index].path.clone(), why: Lack::Silent };
            (tightened, left_whole) = (timeline.clone(), used.into_iter().map(silent).collect());
        }
        let removed = Removed::since(first, &tightened);
        let timeline = edit.take_over(tightened)?;
        let content = left_whole.iter().fold(Removed::summary(&removed, &timeline), |content, whole| {
            let lack = match whole.why {
                Lack::NoSound => "has no sound",
                Lack::Silent => "is silent throughout",
                Lack::NoSpeech => "has no speech",
            };
            format!("{content} {} {lack}, so it is left whole.", whole.source.display())
        });
        edit.output(content, Tightened { timeline, removed, left_whole })
    }
}
