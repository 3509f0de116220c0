//! `tighten`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::speech::AsrQuality;
use clipwright_messages::Message;
use clipwright_timeline::talk::SequenceSpeech;
use clipwright_timeline::tighten::{Disfluencies, cuts};
use clipwright_timeline::{Kind, RemovalKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::removals::Removed;
use super::spoken_language::set_spoken_language;
use super::{Command, Context, Edit, Reply, Result, Stage};
use crate::reply::remark;

/// Removes dead air, fillers and repeated takes, and lists each removal. With none of the three set it does all;
/// with some set to true, only those; with some set to false, the others.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tighten {
    /// Shorten pauses in which nothing is heard. Music, action and laughter stay.
    pub(crate) silences: Option<bool>,
    /// Remove "um", "uh", 呃 and the like.
    pub(crate) fillers: Option<bool>,
    /// Remove false starts, and takes that were given up and said again.
    pub(crate) retakes: Option<bool>,
    /// The ISO 639-1 code of the language that is spoken, if the user says which. It holds for later calls too.
    spoken_language: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tightened {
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

impl Tighten {
    /// The kinds of removal for which it says this.
    pub(crate) fn kinds(&self, is_removed: bool) -> Vec<RemovalKind> {
        let all = [
            (self.silences, RemovalKind::Silence),
            (self.fillers, RemovalKind::Filler),
            (self.retakes, RemovalKind::Retake),
        ];
        all.into_iter().filter(|(own, _)| *own == Some(is_removed)).map(|(_, kind)| kind).collect()
    }
}

impl Command for Tighten {
    const NAME: &'static str = "tighten";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Tighten;
    type Data = Tightened;

    /// In a request, "keep the ums" alone asks for nothing to be cut.
    fn is_work(&self) -> bool {
        !self.kinds(true).is_empty() || self.kinds(false).is_empty()
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Tightened>> {
        let timeline = edit.timeline()?;
        set_spoken_language(timeline, self.spoken_language.as_deref(), context)?;
        let asked = [self.silences, self.fillers, self.retakes];
        let [silences, fillers, retakes] = asked.map(|it| it.unwrap_or(!asked.contains(&Some(true))));
        let all = timeline.stringout();
        let (sources, used) = (context.sources(&all)?, all.shown_sources());
        let heard = if fillers || retakes { all.heard() } else { Vec::new() };
        let speech = context.speech_in(&sources, &heard, AsrQuality::Verbatim)?;
        let (mut dead_air, mut left_whole) = (Vec::new(), Vec::new());
        for (index, (source, media)) in all.sources.iter().zip(&sources).enumerate() {
            let is_used = source.kind != Kind::Photo && used.contains(&index);
            let found = if is_used && silences { context.analyzer.dead_air(media, &context.job)? } else { None };
            let why = match found {
                _ if !media.has_sound() => Some(Lack::NoSound),
                None if silences => Some(Lack::Silent),
                None if speech.get(index).is_some_and(Vec::is_empty) => Some(Lack::NoSpeech),
                _ => None,
            };
            left_whole.extend(why.filter(|_| is_used).map(|why| LeftWhole { source: source.path.clone(), why }));
            dead_air.push(found.unwrap_or_default());
        }
        let (before, first) = (timeline.clone(), timeline.next_removal_number());
        timeline.remove(|_, sequence| {
            cuts(&SequenceSpeech::on(sequence, &speech), &dead_air, Disfluencies { fillers, retakes })
        });
        // The part that is on the timeline may be all silence, though its source is not.
        if timeline.clips().next().is_none() {
            let silent = |index: usize| LeftWhole { source: all.sources[index].path.clone(), why: Lack::Silent };
            (*timeline, left_whole) = (before, used.into_iter().map(silent).collect());
        }
        let removed = Removed::since(first, timeline);
        let content = left_whole.iter().fold(Removed::summary(&removed), |content, LeftWhole { source, why }| {
            format!("{content} {} is left whole: {}.", source.display(), Message::of_variant("lack", why))
        });
        Ok(Output::new(content, Tightened { removed, left_whole }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Tightened { removed, left_whole } = Tightened::deserialize(data)?;
        reply.say_list(
            "left_whole",
            left_whole.iter().map(|it| remark(&it.source, Message::of_variant("lack", &it.why))),
        );
        let absent = self.kinds(true).into_iter().filter(|kind| removed.iter().all(|removal| removal.kind != *kind));
        reply.say_list("not_found", absent.map(|kind| Message::of_variant("removal", &kind)));
        Removed::tell(&removed, reply);
        Ok(())
    }
}
