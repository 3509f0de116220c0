//! A session's edit as a front end shows it, from the log alone.

use std::collections::BTreeMap;

use clipwright_harness::{Error, History, Payload, Result, Turn};
use clipwright_media::render::Text;
use clipwright_media::{Input, Job, MediaEngine, contact_sheet};
use clipwright_timeline::selection::Reason;
use clipwright_timeline::subtitles::{Cue, Dialogue};
use clipwright_timeline::talk::Spoken;
use clipwright_timeline::{Kind, Placed, Span, Timeline, file_name};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Language;
use crate::tools::{Listed, timeline_after};
use crate::wording::Wording;

/// Times are seconds.
#[derive(Debug, Serialize)]
pub struct Overview {
    duration: f64,
    width: u32,
    height: u32,
    sources: Vec<ShownSource>,
    clips: Vec<ShownClip>,
    /// `None` until there are subtitles, or `list_sentences` has listened.
    sentences: Option<Vec<Spoken>>,
    cues: Vec<Cue>,
    has_music: bool,
    /// Whether it differs from the latest render, or there is none.
    is_out_of_date: bool,
    /// The arguments of `export_video` that render it as it last was.
    render_args: Value,
    /// The revision before the latest edit by hand that still stands, for `revert_timeline`.
    undo_to: Option<usize>,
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
    source: usize,
    /// In the source.
    #[serde(flatten)]
    span: Span,
    at: f64,
    duration: f64,
    short: Option<usize>,
    is_pinned: bool,
    reasons: Vec<Reason>,
    /// The reasons in words, by language code.
    why: BTreeMap<&'static str, String>,
}

/// What the turns have left.
#[derive(Default)]
struct Trail {
    operations: Vec<Value>,
    /// The revision and the arguments of the latest render.
    rendered: Option<(usize, Value)>,
    listed: Option<Vec<Spoken>>,
    undoable: Vec<usize>,
}

impl Overview {
    pub fn of(history: &History) -> Option<Self> {
        let Trail { operations, rendered, listed, undoable } = Trail::of(history);
        let timeline = timeline_after(&operations)?;
        let (rate, (revision, args)) = (timeline.format.rate, rendered.unwrap_or_default());
        let source = |source: &clipwright_timeline::Source| ShownSource {
            name: file_name(&source.path),
            digest: source.digest.clone(),
            kind: source.kind,
            duration: rate.time_of(source.frames),
        };
        let sentences = match timeline.subtitles {
            Some(_) => Some(Dialogue::of(&timeline).spoken()),
            None => listed.map(|listed| timeline.still_spoken(&listed)),
        };
        let kept_args = ["preset", "timelines"].into_iter().filter_map(|name| Some((name, args.get(name)?.clone())));
        Some(Self {
            duration: timeline.seconds(),
            width: timeline.format.width,
            height: timeline.format.height,
            sources: timeline.sources.iter().map(source).collect(),
            clips: timeline.placed().map(|placed| ShownClip::of(placed, &timeline)).collect(),
            sentences,
            // A missing font is told when it is rendered.
            cues: Text::of(&timeline).map(|text| text.cues).unwrap_or_default(),
            has_music: timeline.music.is_some(),
            is_out_of_date: timeline_after(&operations[..revision]).as_ref() != Some(&timeline),
            render_args: kept_args.collect(),
            undo_to: undoable.last().copied(),
        })
    }
}

/// A small JPEG of a source of the session's timeline. It takes no turn among the tools, so no render delays it.
pub fn thumbnail(engine: &MediaEngine, history: &History, source: usize, at: f64) -> Result<Vec<u8>> {
    let refused = |why: String| Error::BadInput(why);
    let timeline = timeline_after(&Trail::of(history).operations);
    let timeline = timeline.ok_or_else(|| refused("the session has no timeline yet".to_owned()))?;
    let count = timeline.sources.len();
    let found = timeline.sources.get(source);
    let found =
        found.ok_or_else(|| refused(format!("there is no source {source}; the timeline has {count}, from 0")))?;
    let (name, seconds) = (file_name(&found.path), timeline.format.rate.time_of(found.frames));
    if !(at >= 0.0 && (at <= seconds || found.kind == Kind::Photo)) {
        return Err(refused(format!("{name} has no frame at {at} s; name a time from 0 to {seconds:.1}")));
    }
    // A link that has since taken its place may lead anywhere.
    if found.path.canonicalize().ok().as_ref() != Some(&found.path) {
        return Err(refused(format!("{name} is no longer where it was; put it back")));
    }
    let (input, job) = (Input { path: found.path.clone(), digest: found.digest.clone() }, Job::unwatched());
    let picture = engine.open(&input, &job).and_then(|media| contact_sheet(&media, &[at.min(seconds)], &job));
    picture.map_err(|error| refused(error.to_string()))
}

impl ShownClip {
    fn of(Placed { clip, at }: Placed<'_>, timeline: &Timeline) -> Self {
        let rate = timeline.format.rate;
        let why = |(code, language)| {
            let wording = Wording::of(language);
            (code, wording.list(clip.reasons.iter().map(|reason| wording.name("reason", reason, &[]))))
        };
        Self {
            source: clip.source,
            span: clip.span(rate),
            at: rate.time_of(at),
            duration: rate.time_of(clip.frames()),
            short: clip.short,
            is_pinned: clip.is_pinned,
            reasons: clip.reasons.clone(),
            why: [("en", Language::English), ("zh", Language::Chinese)].into_iter().map(why).collect(),
        }
    }
}

impl Trail {
    fn of(history: &History) -> Self {
        let mut trail = Self::default();
        history.turns().iter().filter(|turn| !turn.request.dry_run).for_each(|turn| trail.follow(turn));
        trail
    }

    fn follow(&mut self, turn: &Turn) {
        let (before, stands, mut calls) = (self.operations.len(), turn.operations().next().is_some(), BTreeMap::new());
        for event in &turn.events {
            match &event.payload {
                Payload::ToolCall { id, call, .. } => _ = calls.insert(*id, call),
                Payload::ToolResult { id, result } if stands || result.operations.is_empty() => {
                    if result.operations.iter().any(|operation| operation["op"] == "open") {
                        self.listed = None;
                    }
                    self.operations.extend(result.operations.iter().cloned());
                    let Some(call) = calls.get(id) else { continue };
                    if call.tool == "list_sentences" {
                        self.listed = Listed::deserialize(&result.data).ok().map(|listed| listed.sentences);
                    } else if result.artifacts.iter().any(|made| ["video", "audio"].contains(&made.kind.as_str())) {
                        self.rendered = Some((self.operations.len(), call.args.clone()));
                    }
                }
                _ => {}
            }
        }
        match turn.request.call.as_ref().map(|call| call.tool.as_str()) {
            _ if !stands => {}
            Some("revert_timeline") => _ = self.undoable.pop(),
            Some(_) if before > 0 => self.undoable.push(before),
            _ => self.undoable.clear(),
        }
    }
}
