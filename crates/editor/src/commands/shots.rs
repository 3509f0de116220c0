//! The commands that go by what the footage shows: `find_shots`, `edit_by_sight` and `move_shot`.

use std::ops::Range;
use std::path::PathBuf;

use clipwright_harness::{Effect, Output};
use clipwright_media::evidence::Occurrence;
use clipwright_media::export::FilePart;
use clipwright_media::footage::FileOrder;
use clipwright_media::sight::name_in;
use clipwright_messages::{Message, message};
use clipwright_timeline::{End, Kind, Placed, SourceRange, SourceRanges, Span, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::length::{include, parts_of};
use super::{Command, Context, Edit, GenerateSubtitles, Reply, Result, Stage};
use crate::EditRequest;
use crate::reply::quote;
use crate::sight::{MOST_SUBJECTS, Search, limit};

const MOST_LISTED_SHOTS: usize = 50;
const MOST_LISTED_SUBJECTS: usize = 8;
const MOST_PARTS_IN_A_REPLY: usize = 12;
/// A clip is moved whole if the subject is in this share of it: one that the user placed, and one that a generator chose.
const MOST_OF_A_CLIP: [f64; 2] = [0.9, 0.5];

/// Finds where the footage shows something, such as "a dog" or "日落", or that it does not. Changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FindShots {
    #[schemars(length(min = 1, max = MOST_SUBJECTS))]
    pub(crate) subjects: Vec<String>,
    /// Files or folders to search. Without any, all of the timeline's footage, in the cut or not.
    #[serde(default)]
    pub(crate) video_paths: Vec<PathBuf>,
    /// Search the timeline's footage as well as those.
    #[serde(default)]
    pub(crate) with_timeline: bool,
}

/// Keeps only the shots that show something, or leaves them out. Later choices of moments hold to that.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EditBySight {
    /// Keep only what shows any of these, such as "a dog".
    pub(crate) keep: Vec<String>,
    /// Leave out what shows any of these.
    pub(crate) remove: Vec<String>,
}

/// Starts or ends the video with a shot of something. If the cut has none, one is brought in from the footage.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MoveShot {
    /// Such as "the sunset".
    pub(crate) subject: String,
    #[serde(default)]
    pub(crate) to: End,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Searched {
    pub(crate) found: Vec<Found>,
    /// What the footage shows most.
    pub(crate) shows: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Found {
    pub(crate) subject: String,
    pub(crate) shot_count: usize,
    /// Whether any of them is in the timeline's cut.
    pub(crate) is_in_cut: bool,
    /// The plainest comes first.
    shots: Vec<Shot>,
}

#[derive(Serialize, Deserialize)]
struct Shot {
    /// In its source, to about a second.
    #[serde(flatten)]
    part: FilePart,
    /// The second at which the subject shows most plainly.
    best: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Filtered {
    kept: Vec<(String, Vec<FilePart>)>,
    removed: Vec<(String, Vec<FilePart>)>,
}

impl Command for FindShots {
    const NAME: &'static str = "find_shots";
    const EFFECT: Effect = Effect::Reads;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Prepare;
    type Data = Searched;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Searched>> {
        let has_files = !self.video_paths.is_empty();
        let files = if has_files { context.gather(&self.video_paths, FileOrder::Given)?.media } else { Vec::new() };
        let timeline = if has_files && !self.with_timeline { None } else { Some(&*edit.timeline()?) };
        let (search, shown) = (Search::of_files(timeline, files, context)?, timeline.map(|it| (it.shown(), it.rate())));
        let is_in_cut = |(source, it): &(usize, Occurrence)| {
            let inner = it.span.padded(-it.span.length().min(2.0) / 4.0);
            shown.iter().any(|(shown, rate)| shown.within(&SourceRange::of_span(*source, inner, *rate)).count() > 0)
        };
        let shot = |(source, it): &(usize, Occurrence)| Shot {
            part: FilePart { path: search.media[*source].input.path.clone(), span: it.span },
            best: it.best,
        };
        let find = |subject: String| {
            let mut all = search.find(&subject, false)?;
            all.sort_by(|(_, a), (_, b)| b.evidence.total_cmp(&a.evidence));
            let shots = all.iter().take(MOST_LISTED_SHOTS).map(shot).collect();
            Ok(Found { subject, shot_count: all.len(), is_in_cut: all.iter().any(is_in_cut), shots })
        };
        let found: Vec<_> = self.subjects.into_iter().map(find).collect::<Result<_>>()?;
        let subjects = search.subjects(|source| vec![Span::new(0.0, search.media[source].duration)]).into_iter();
        let shows = subjects.take(MOST_LISTED_SUBJECTS).map(|(name, _)| name_in(name, context.language).to_owned());
        let counts: Vec<_> = found.iter().map(|it| format!("{}: {} shot(s).", it.subject, it.shot_count)).collect();
        Ok(Output::new(counts.join(" "), Searched { found, shows: shows.collect() }))
    }
}

impl Command for EditBySight {
    const NAME: &'static str = "edit_by_sight";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Words;
    type Data = Filtered;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Filtered>> {
        if !(1..=MOST_SUBJECTS).contains(&(self.keep.len() + self.remove.len())) {
            return Err(limit());
        }
        let timeline = edit.timeline()?;
        let search = Search::of(timeline, context)?;
        let find = |subjects: Vec<String>| -> Result<Vec<_>> {
            subjects.into_iter().map(|subject| Ok((search.footage(&subject, timeline)?, subject))).collect()
        };
        let (keep, remove) = (find(self.keep)?, find(self.remove)?);
        if !keep.is_empty() {
            timeline.keep_only(&Vec::from_iter(keep.iter().map(|(footage, _)| footage)));
        }
        let before = timeline.shown();
        remove.iter().for_each(|(footage, subject)| timeline.leave_out(footage, subject));
        let report = |all: Vec<(SourceRanges, String)>, among: &SourceRanges| {
            let shared = |footage: SourceRanges| footage.clone().without(footage.without(among.iter()).iter());
            all.into_iter().map(|(footage, subject)| (subject, parts_of(&shared(footage), timeline))).collect()
        };
        Ok(Output::new("", Filtered { kept: report(keep, &timeline.pool()), removed: report(remove, &before) }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Filtered { kept, removed } = Filtered::deserialize(data)?;
        for (id, subjects) in [("sight.kept", kept), ("sight.removed", removed)] {
            for (subject, all) in subjects.into_iter().filter(|(_, parts)| !parts.is_empty()) {
                let mut parts: Vec<_> =
                    all.iter().take(MOST_PARTS_IN_A_REPLY).map(|it| reply.place(&it.path, it.span)).collect();
                let count = all.len() - parts.len();
                parts.extend((count > 0).then(|| message!("damaged.more", count)));
                reply.say(message!(id, subject = quote(&subject), parts));
            }
        }
        Ok(())
    }
}

impl Command for MoveShot {
    const NAME: &'static str = "move_shot";
    const STAGE: Stage = Stage::Arrange;
    type Data = ();

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<()>> {
        let timeline = edit.timeline()?;
        let search = Search::of(timeline, context)?;
        let mut footage = search.footage(&self.subject, timeline)?;
        // The shot that was put at the other end stays there.
        let other_end = if self.to == End::First { timeline.clips().last() } else { timeline.clips().next() };
        let is_wanted_twice =
            |it: &EditRequest| it.commands.any(|it: &Self| it.subject == self.subject && it.to != self.to);
        if let Some(placed) =
            other_end.filter(|it| it.is_pinned && context.planned.as_ref().is_some_and(is_wanted_twice))
        {
            footage = footage.without([placed.source_range()]);
            if shot_of(&footage, timeline).is_none() {
                return Err(message!("sight.one_shot", subject = quote(&self.subject)).into());
            }
        }
        if shot_of(&footage, timeline).is_none() {
            include(&search.moment(&self.subject, timeline)?, true, edit, context)?;
        }
        let timeline = edit.timeline()?;
        let (sequence, frames) = shot_of(&footage, timeline).ok_or_else(|| message!("target.not_in_cut"))?;
        timeline.move_to_end(sequence, frames, self.to)?;
        Ok(Output::new("", ()))
    }

    fn reply(&self, _: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        reply.say(Message::of_variant("sight.moved", &self.to).with("subject", quote(&self.subject)));
        let said = reply.data::<GenerateSubtitles>().map(|it| it.said).unwrap_or_default();
        if reply.cut.is_whole() {
            reply.say_clips(message!("arranged"), &said);
        }
        Ok(())
    }
}

/// The best single shot of this footage in the cut: the index of its sequence, and its frames there. One that was asked
/// for comes first.
fn shot_of(footage: &SourceRanges, timeline: &Timeline) -> Option<(usize, Range<i64>)> {
    let is_chosen = timeline.generator.is_some();
    let shot = |(sequence, placed): (usize, Placed<'_>)| {
        let (clip, whole) = (placed.clip, placed.at..placed.at + placed.clip.frames());
        let part = footage.within(&clip.source_range()).max_by_key(|part| part.end - part.start)?;
        let share = (part.end - part.start) as f64 / (clip.end - clip.start) as f64;
        let is_whole =
            share >= MOST_OF_A_CLIP[usize::from(is_chosen)] || timeline.sources()[clip.source].kind == Kind::Photo;
        let frames = if is_whole { whole } else { placed.frame_of(part.start)..placed.frame_of(part.end) };
        (is_whole || !is_chosen).then_some(((clip.is_pinned, part.end - part.start), sequence, frames))
    };
    let sequences = timeline.sequences.iter().enumerate();
    let clips = sequences.flat_map(|(index, sequence)| sequence.placed().map(move |placed| (index, placed)));
    clips.filter_map(shot).max_by_key(|(rank, ..)| *rank).map(|(_, sequence, frames)| (sequence, frames))
}
