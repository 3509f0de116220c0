//! The commands that put files on the timeline and take them off: `concat_videos`, `add_sources` and `remove_sources`.

use std::path::{Path, PathBuf};

use clipwright_harness::{ErrorKind, Output};
use clipwright_media::footage::{
    FileOrder, OpenedFootage, SkipReason, Skipped, add_source, blur_behind_other_orientations, timeline_of,
};
use clipwright_messages::{Message, message};
use clipwright_timeline::{Clip, GeneratorKind, LONGEST_HOURS, Timeline, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AlignRecordings, Command, Context, Edit, ExportVideo, Reply, Result, Stage};
use crate::context::is_called;
use crate::reply::remark;
use crate::target::Target;

/// More files than this are counted, and not named.
const MOST_NAMED_FILES: usize = 20;

/// Starts a timeline with these videos, photos or recordings, whole, one after another. A photo shows for 3 seconds. A
/// folder gives its footage in the order in which it was shot. Most of the videos set the size and the frame rate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConcatVideos {
    #[schemars(length(min = 1))]
    pub(crate) video_paths: Vec<PathBuf>,
    /// Dissolve at the joins.
    #[serde(default)]
    pub(crate) dissolve: bool,
    #[serde(default)]
    pub(crate) order: FileOrder,
    /// Leave out a file that cannot be read, as one in a folder is.
    #[serde(default)]
    pub(crate) skip_unreadable: bool,
}

/// Adds videos or photos, whole, to the timeline that there is. Every short gets them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct AddSources {
    /// Files or folders.
    #[schemars(length(min = 1))]
    pub(crate) video_paths: Vec<PathBuf>,
    /// The number of the clip that they follow: 0 puts them first, and -1 last. Without it they go last, and a montage
    /// may cut them down.
    pub(crate) after: Option<i64>,
}

/// Takes files off the timeline, with all of their clips.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RemoveSources {
    /// Their names or paths.
    #[schemars(length(min = 1))]
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Joined {
    /// In order.
    sources: Vec<PathBuf>,
    skipped: Vec<Skipped>,
    /// The sources whose subtitle track is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    subtitled: Vec<PathBuf>,
}

impl Command for ConcatVideos {
    const NAME: &'static str = "concat_videos";
    const IS_COMMON: bool = true;
    const STAGE: Stage = Stage::Open;
    type Data = Joined;

    fn run(mut self, edit: &mut Edit, context: &Context) -> Result<Output<Joined>> {
        let is_unreadable =
            |path: &mut PathBuf| !path.is_dir() && context.open(path).is_err_and(|it| it.kind == ErrorKind::BadInput);
        let may_skip = self.skip_unreadable && !self.video_paths.iter_mut().all(is_unreadable);
        let unreadable: Vec<_> = self.video_paths.extract_if(.., |path| may_skip && is_unreadable(path)).collect();
        let mut gathered = context.gather(&self.video_paths, self.order)?;
        gathered.skipped.extend(unreadable.into_iter().map(|path| Skipped { path, reason: SkipReason::Unreadable }));
        edit.open(timeline_of(&gathered.media)?);
        edit.timeline()?.set_dissolves(self.dissolve);
        Ok(Joined::of(gathered))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let joined = Joined::deserialize(data)?;
        reply.footage = reply.cut.duration;
        let shown = reply.data::<ExportVideo>().map(|exported| exported.footage.shown).filter(|it| !it.is_empty());
        let (used, given) = (shown.as_ref().unwrap_or(&joined.sources), joined.sources.len());
        let (count, names) = (used.len(), used.iter().map(file_name).collect::<Vec<_>>().join(" → "));
        if given > 1 && reply.data::<AlignRecordings>().is_none_or(|found| found.aligned.is_empty()) {
            reply.say(match (count < given, count) {
                (true, 1) => message!("joined.one", given, names),
                (true, ..=MOST_NAMED_FILES) => message!("joined.some", count, given, names),
                (true, _) => message!("joined.some.many", count, given),
                (false, ..=MOST_NAMED_FILES) => message!("joined", count, names),
                (false, _) => message!("joined.many", count),
            });
        }
        joined.tell_what_is_left_out(reply);
        Ok(())
    }
}

impl Command for AddSources {
    const NAME: &'static str = "add_sources";
    const STAGE: Stage = Stage::Insert;
    type Data = Joined;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Joined>> {
        let timeline = edit.timeline()?;
        let paths = self.video_paths.iter().map(|name| context.find_file(name, timeline.sources()));
        let gathered = context.gather(&paths.collect::<Result<Vec<_>>>()?, FileOrder::Given)?;
        let is_montage = timeline.generator.as_ref().is_some_and(|it| it.kind == GeneratorKind::Montage);
        let after = self.after.filter(|after| ![0, -1].contains(after));
        let after = after.map(|clip| Target::Clip { clip }.in_the_cut(timeline, context)).transpose()?;
        let mut clips = Vec::new();
        for media in &gathered.media {
            let source = add_source(media, timeline)?;
            clips
                .push(Clip { is_pinned: self.after.is_some() || !is_montage, ..timeline.first().whole(source).clip() });
        }
        for (index, sequence) in timeline.sequences.iter_mut().enumerate() {
            let place = match &after {
                None => Some(if self.after == Some(0) { 0 } else { sequence.clips.len() }),
                Some(clip) => {
                    clip.frames[index].last().map(|it| sequence.placed().filter(|clip| clip.at < it.end).count())
                }
            };
            place.inspect(|place| sequence.insert_clips(*place, clips.clone()));
        }
        if timeline.longest_seconds() > LONGEST_HOURS * 3600.0 {
            return Err(message!("timeline.too_long", hours = LONGEST_HOURS).into());
        }
        blur_behind_other_orientations(timeline, &gathered.media);
        Ok(Joined::of(gathered))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let joined = Joined::deserialize(data)?;
        match joined.sources.len() {
            ..=MOST_NAMED_FILES => reply.say_files("sources.added", &joined.sources),
            count => reply.say(message!("sources.added.many", count)),
        }
        joined.tell_what_is_left_out(reply);
        Ok(())
    }
}

impl Command for RemoveSources {
    const NAME: &'static str = "remove_sources";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Trim;
    type Data = ();

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<()>> {
        let timeline = edit.timeline()?;
        let named = self.files.iter().map(|name| sources_called(name, timeline)).collect::<Result<Vec<_>>>()?.concat();
        timeline.retain_sources(|source| !named.contains(&source));
        Ok(Output::new("", ()))
    }

    fn reply(&self, _: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        reply.say_files("sources.removed", &self.files);
        Ok(())
    }
}

impl Joined {
    fn of(OpenedFootage { media, skipped }: OpenedFootage) -> Output<Self> {
        let subtitled = media.iter().filter(|media| media.has_subtitle_track);
        let subtitled: Vec<_> = subtitled.map(|media| media.input.path.clone()).collect();
        let notes = [
            (!skipped.is_empty()).then(|| format!("{} file(s) were skipped.", skipped.len())),
            (!subtitled.is_empty()).then(|| format!("The subtitle track of {} file(s) is left out.", subtitled.len())),
        ];
        let sources = media.into_iter().map(|media| media.input.path).collect();
        Output::new(notes.into_iter().flatten().collect::<Vec<_>>().join(" "), Self { sources, skipped, subtitled })
    }

    fn tell_what_is_left_out(&self, reply: &mut Reply<'_>) {
        reply.say_list(
            "skipped",
            self.skipped.iter().map(|it| remark(&it.path, Message::of_variant("skip", &it.reason))),
        );
        reply.say_files("subtitle_track", &self.subtitled);
    }
}

/// The indices of the sources that are this file. It need not be there any more.
pub(crate) fn sources_called(name: &Path, timeline: &Timeline) -> Result<Vec<usize>> {
    let sources = timeline.sources();
    let found: Vec<_> = (0..sources.len()).filter(|index| is_called(&sources[*index].path, name)).collect();
    match found.first() {
        None => Err(message!("source.unknown", name).into()),
        Some(first) if found.iter().all(|other| sources[*other].path == sources[*first].path) => Ok(found),
        Some(_) => Err(message!("file.ambiguous", name).into()),
    }
}
