//! A session's edit as a front end shows it, from the log alone.

use std::collections::BTreeMap;

use clipwright_harness::{Error, History, Payload, Result, ToolCall, ToolResult, Turn};
use clipwright_media::render::Text;
use clipwright_media::{Input, Job, MediaEngine, contact_sheet};
use clipwright_messages::{Language, Message, message};
use clipwright_timeline::selection::Reason;
use clipwright_timeline::subtitles::{Cue, Dialogue};
use clipwright_timeline::talk::SpokenSentence;
use clipwright_timeline::{ClipId, GeneratorKind, Kind, Placed, Revision, Source, Span, Timeline, file_name};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::commands::{Command, ExportVideo, ListSentences, Listed};
use crate::edit_request::log_of;
use crate::reply::{tenths, why_chosen};

/// Times are seconds, and count through any shorts one after another.
#[derive(Debug, Serialize)]
pub struct Overview {
    duration: f64,
    width: u32,
    height: u32,
    sources: Vec<ShownSource>,
    clips: Vec<ShownClip>,
    /// `None` until there are subtitles, or `list_sentences` has listened.
    sentences: Option<Vec<SpokenSentence>>,
    cues: Vec<Cue>,
    has_music: bool,
    /// Whether it differs from the latest render, or there is none.
    is_out_of_date: bool,
    /// The arguments of `export_video` that render it as it last was.
    render_args: Value,
    /// The revisions that `undo_edit` and `redo_edit` lead to.
    undo_to: Option<Revision>,
    redo_to: Option<Revision>,
}

#[derive(Debug, Serialize)]
struct ShownSource {
    name: String,
    digest: String,
    kind: Kind,
    duration: f64,
}

#[derive(Debug, Serialize)]
struct ShownClip {
    id: ClipId,
    source: usize,
    /// In the source.
    #[serde(flatten)]
    span: Span,
    at: f64,
    duration: f64,
    short: Option<usize>,
    is_pinned: bool,
    reasons: Vec<Reason>,
    /// What it shows and the reasons, in words, by language code.
    why: BTreeMap<&'static str, String>,
}

impl Overview {
    /// `None` until the session has a timeline.
    pub fn of(history: &History) -> Result<Option<Self>> {
        let turns = history.turns();
        let log = log_of(&turns);
        let Some(timeline) = log.timeline().map_err(refused)? else { return Ok(None) };
        let (rate, format, stack) = (timeline.rate(), timeline.first().format, log.undo_stack());
        let after = |index: usize| timeline_after(&turns[..=index]);
        let latest = |wanted: &dyn Fn(&ToolCall, &ToolResult) -> bool| {
            let found = |(index, turn)| {
                Some((index, exchanges(turn).into_iter().rfind(|(call, result)| wanted(call, result))?))
            };
            turns.iter().enumerate().rev().find_map(found)
        };
        let rendered =
            latest(&|_, result| result.artifacts.iter().any(|made| ["video", "audio"].contains(&made.kind.as_str())));
        let is_as_rendered = rendered.is_some_and(|(index, (_, result))| {
            let mut later = turns[index].results().skip_while(|other| !std::ptr::eq(*other, result)).skip(1);
            later.all(|other| other.operations.is_empty())
                && after(index).is_some_and(|then| then.sequences == timeline.sequences)
        });
        let listed = latest(&|call, result| {
            call.tool == ListSentences::NAME
                && result.error.is_none()
                && (call.args["video_path"].is_null() || !result.operations.is_empty())
        });
        let has_these_sources =
            |then: Timeline| then.sources().iter().zip(timeline.sources()).all(|(a, b)| a.digest == b.digest);
        let listed = listed.filter(|(index, _)| after(*index).is_some_and(has_these_sources));
        let listed = listed.and_then(|(_, (_, result))| Listed::deserialize(&result.data).ok());
        let sentences = timeline.sequences.iter().map(|sequence| match sequence.subtitles() {
            Some(_) => Some(Dialogue::of(sequence).spoken()),
            None => listed.as_ref().map(|listed| sequence.still_spoken(&listed.sentences)),
        });
        let source = |Source { path, digest, kind, frames, .. }: &Source| ShownSource {
            name: file_name(path),
            digest: digest.clone(),
            kind: *kind,
            duration: rate.time_of(*frames),
        };
        let has_shorts = matches!(timeline.generator.as_ref().map(|it| it.kind), Some(GeneratorKind::Shorts { .. }));
        let (mut clips, mut cues) = (Vec::new(), Vec::new());
        for (number, (start, sequence)) in (1..).zip(timeline.placed_sequences()) {
            let placed = sequence.placed().map(|placed| Placed { at: start + placed.at, ..placed });
            clips.extend(placed.map(|placed| ShownClip::of(placed, has_shorts.then_some(number), &timeline)));
            // A missing font is told when it is rendered.
            let own = Text::of(sequence).map(|text| text.cues).unwrap_or_default();
            cues.extend(own.into_iter().map(|cue| Cue { span: cue.span.shifted(rate.time_of(start)), ..cue }));
        }
        let kept_arg = |name: &'static str| Some((name, rendered?.1.0.args.get(name)?.clone()));
        Ok(Some(Self {
            duration: timeline.seconds(),
            width: format.width,
            height: format.height,
            sources: timeline.sources().iter().map(source).collect(),
            clips,
            sentences: sentences.collect::<Option<Vec<_>>>().map(|each| Listed::through(&timeline, each)),
            cues,
            has_music: timeline.first().music().is_some(),
            is_out_of_date: !is_as_rendered,
            render_args: ["preset", "timelines"].into_iter().filter_map(kept_arg).collect(),
            undo_to: stack.undo.last().copied(),
            redo_to: stack.redo.last().copied(),
        }))
    }
}

/// A small JPEG of a source of the session's timeline. It takes no turn among the tools, so no render delays it.
pub fn thumbnail(engine: &MediaEngine, history: &History, source: usize, at: f64) -> Result<Vec<u8>> {
    let timeline = log_of(&history.turns())
        .timeline()
        .and_then(|it| it.ok_or_else(|| message!("timeline.none")))
        .map_err(refused)?;
    let count = timeline.sources().len();
    let found = timeline.sources().get(source).ok_or_else(|| refused(message!("frame.no_source", source, count)))?;
    let (name, seconds) = (file_name(&found.path), timeline.rate().time_of(found.frames));
    if !(at >= 0.0 && (at <= seconds || found.kind == Kind::Photo)) {
        return Err(refused(message!("frame.outside", name, at, length = tenths(seconds))));
    }
    // A link that has since taken its place may lead anywhere.
    if found.path.canonicalize().ok().as_ref() != Some(&found.path) {
        return Err(refused(message!("frame.moved", name)));
    }
    let (input, job) = (Input { path: found.path.clone(), digest: found.digest.clone() }, Job::unwatched());
    let picture = engine.open(&input, &job).and_then(|media| contact_sheet(&media, &[at.min(seconds)], &job));
    picture.map_err(|error| refused(error.message()))
}

impl ShownClip {
    fn of(Placed { clip, at }: Placed<'_>, short: Option<usize>, timeline: &Timeline) -> Self {
        let rate = timeline.rate();
        let why = |language| Message::verbatim(why_chosen(clip.subject.as_deref(), &clip.reasons, language));
        Self {
            id: clip.id,
            source: clip.source,
            span: clip.span(rate),
            at: rate.time_of(at),
            duration: rate.time_of(clip.frames()),
            short,
            is_pinned: clip.is_pinned,
            reasons: clip.reasons.clone(),
            why: Language::ALL
                .into_iter()
                .map(|language| (language.code(), why(language).in_language(language)))
                .collect(),
        }
    }
}

/// The arguments of a turn's last export.
pub(crate) fn last_export(turn: &Turn) -> Option<&Value> {
    exchanges(turn).into_iter().rfind(|(call, _)| call.tool == ExportVideo::NAME).map(|(call, _)| &call.args)
}

/// The calls that a turn made on the session's own timeline, and not on a team member's branch, with their results.
fn exchanges(turn: &Turn) -> Vec<(&ToolCall, &ToolResult)> {
    let (mut calls, mut answered) = (BTreeMap::new(), Vec::new());
    for event in &turn.events {
        match &event.payload {
            Payload::ToolCall { id, call, branch: None, .. } => _ = calls.insert(id, call),
            Payload::ToolResult { id, result } => answered.extend(calls.remove(id).map(|call| (call, result))),
            _ => {}
        }
    }
    answered
}

/// `None` if there is none, or it cannot be read.
fn timeline_after(turns: &[Turn]) -> Option<Timeline> {
    log_of(turns).timeline().ok()?
}

fn refused(why: Message) -> Error {
    Error::BadInput(why.in_language(Language::of_locale()))
}

/// The latest video that was rendered from the timeline as it now stands.
pub fn rendered_video(turns: &[Turn]) -> Option<&std::path::Path> {
    let now = timeline_after(turns)?;
    turns.iter().enumerate().rev().find_map(|(index, turn)| {
        let video = turn.results().flat_map(|result| &result.artifacts).find(|artifact| artifact.kind == "video")?;
        (timeline_after(&turns[..=index])?.sequences == now.sequences).then_some(video.path.as_path())
    })
}
