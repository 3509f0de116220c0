//! `export_video`: renders, checks, and only then publishes.

use std::path::{Path, PathBuf};

use clipwright_harness::{Artifact, ErrorKind, Output, digest_of};
use clipwright_media::export::{Deliverable, Destination, FootageNotes};
use clipwright_media::render::{Container, ExportTarget, Verdict};
use clipwright_messages::{Message, message};
use clipwright_timeline::exchange::{RenderOnlyFeature, render_only_features};
use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{Mark, Preset, Sequence, Timeline, TimelineFormat, TrackKind, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::footage_notes::{damage_in_words, tell_unheard_sound};
use super::{
    AddEffects, AddTransitions, Command, Context, Edit, GenerateSubtitles, RemoveLayers, Reply, Result, SelectSegments,
    Stage,
};
use crate::context::CommandError;
use crate::inputs::has_extension;
use crate::reply::{clock, tenths};

/// Renders the timeline, or each of its shorts, and measures the result. Beside it go an OTIO timeline, any subtitles,
/// and any composed music.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ExportVideo {
    /// It holds for later exports too, but for `preview`. It changes no shape: `reframe_video` does.
    pub(crate) preset: Option<Preset>,
    /// More timelines to write, now and later.
    pub(crate) timelines: Vec<TimelineFormat>,
    /// False writes only the timelines and the subtitles.
    pub(crate) render: Option<bool>,
    /// Only the user can set this. By default, where the request said.
    output_path: Option<PathBuf>,
    /// Replace existing files. Only the user can set this.
    overwrite: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Exported {
    /// Each video, followed by what goes with it, and then the copies of any subtitles of the user's that it replaced.
    pub(crate) files: Vec<PathBuf>,
    preset: Preset,
    /// Those whose footage has been cut.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hidden_titles: Vec<String>,
    pub(crate) videos: usize,
    pub(crate) dissolves: usize,
    pub(crate) has_picture: bool,
    /// How any subtitles came to be delivered.
    pub(crate) subtitles: Delivery,
    /// What other editors do not get from the timelines.
    pub(crate) uncarried: Vec<RenderOnlyFeature>,
    #[serde(flatten)]
    pub(crate) footage: FootageNotes,
    /// Of the longest video; with no render, only its length.
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
}

impl Command for ExportVideo {
    const NAME: &'static str = "export_video";
    const IS_COMMON: bool = true;
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Export;
    type Data = Exported;

    fn is_work(&self) -> bool {
        self.preset.is_some() || !self.timelines.is_empty() || self.render == Some(true)
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Exported>> {
        // The arguments of a call that the user wrote are already in the request's destination.
        if context.call.request().call.is_none() && (self.output_path.is_some() || self.overwrite) {
            return Err(CommandError { kind: ErrorKind::Denied, message: message!("export.user_only") });
        }
        let (timeline, session) = (edit.timeline()?, context.call.folder());
        let destination = context.destination()?.named_after(timeline.sources().first().map(|it| it.path.as_path()));
        let preset = self.preset_for(timeline, &destination);
        for settings in timeline.sequences.iter_mut().map(|sequence| &mut sequence.export) {
            settings.preset = if preset == Preset::Preview { settings.preset } else { preset };
            settings.timelines =
                if self.timelines.is_empty() { settings.timelines.clone() } else { self.timelines.clone() };
        }
        let (all, videos) = (timeline.stringout(), timeline.sequences.len());
        let formats: Vec<_> =
            all.export.timelines.iter().copied().chain(TimelineFormat::of(&destination.video)).collect();
        let media = context.sources(&Sequence { removals: Vec::new(), ..all.clone() })?;
        check_assets(&all, context)?;
        let details = context.details(&all, &media, formats.contains(&TimelineFormat::Premiere))?;
        let rendering = destination.renders(self.render).then_some(preset);
        let deliverable = |(number, sequence)| {
            let named = (&destination, (videos > 1).then_some(number));
            Deliverable::of(sequence, rendering, &formats, &details, named, session)
        };
        let deliverables: Vec<_> = (1..).zip(&timeline.sequences).map(deliverable).collect::<Result<_, _>>()?;
        let (kinds, targets): (Vec<_>, Vec<_>) = deliverables.iter().flat_map(Deliverable::files).unzip();
        let publisher = context.publisher(destination, "published.json");
        publisher.prepare(&targets)?;

        let staged = context.engine.stage_export(&deliverables, session, digest_of, &context.job)?;
        let footage = FootageNotes::of(&all, &media, &staged.damage, &*context.analyzer, &context.job)?;
        let backups = staged.publish(&publisher, &context.job)?;

        let verdict = staged.verdict;
        let checked = if verdict.checks.is_empty() { "nothing was rendered" } else { "every check passed" };
        let mut content = format!(
            "Wrote {} ({:.2} s) and {} more file(s); {checked}.",
            targets[0].display(),
            verdict.duration,
            targets.len() - 1
        );
        for part in &footage.damaged {
            let (name, span) = (file_name(&part.path), part.span);
            content +=
                &format!(" It shows {name} from {:.1} s to {:.1} s, where that file is damaged.", span.start, span.end);
        }
        let data = Exported {
            files: targets.iter().map(|path| path.to_path_buf()).chain(backups).collect(),
            preset,
            hidden_titles: timeline.hidden_titles(),
            videos,
            dissolves: timeline.clips().filter(|clip| clip.dissolve.is_some()).count(),
            has_picture: deliverables
                .iter()
                .any(|deliverable| deliverable.target.is_some_and(|target| target.has_picture)),
            subtitles: deliverables.first().map_or(Delivery::File, Deliverable::subtitles),
            uncarried: render_only_features(&all),
            footage,
            verdict,
        };
        let artifact = |(kind, path): (&str, &Path)| Artifact { kind: kind.to_owned(), path: path.to_owned() };
        Ok(Output { artifacts: kinds.into_iter().zip(targets).map(artifact).collect(), ..Output::new(content, data) })
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Exported { files, preset, dissolves, has_picture, uncarried, footage, verdict, .. } =
            Exported::deserialize(data)?;
        if reply.request.earlier.is_none() {
            tell_unheard_sound(&footage, reply);
        }
        let commands = &reply.request.commands;
        let wants_dissolves =
            commands.has::<AddTransitions>() || commands.any(|it: &SelectSegments| it.dissolve == Some(true));
        match dissolves {
            0 if wants_dissolves => reply.say(message!("transitions.no_join")),
            0 => {}
            count => reply.say(message!("transitions", count)),
        }
        let is_rendered = !verdict.checks.is_empty();
        if is_rendered && preset != Preset::Standard {
            reply.say(Message::of_variant("preset", &preset));
        }
        if !self.timelines.is_empty() || files.iter().any(|file| has_extension(file, &["fcpxml", "xml"])) {
            reply.say_list("uncarried", uncarried.iter().map(|part| Message::of_variant("uncarried", part)));
        }
        if files.iter().any(|file| has_extension(file, &["fcpxml"])) {
            reply.say_files("rtmd_timecode", &footage.rtmd_timecode);
        }
        match verdict.loudness.map(tenths).zip(verdict.true_peak.map(tenths)) {
            _ if !is_rendered => {}
            Some((loudness, peak)) if has_picture => reply.say(message!("checked", loudness, peak)),
            Some((loudness, peak)) => reply.say(message!("checked.sound", loudness, peak)),
            None => reply.say(message!("checked.silent")),
        }
        reply.files.splice(..0, files);
        Ok(())
    }
}

impl ExportVideo {
    /// To name a movie as the output is to want one again, after a GIF or the sound alone.
    fn preset_for(&self, timeline: &Timeline, destination: &Destination) -> Preset {
        let (stored, names_a_movie) =
            (timeline.first().export.preset, destination.named_container().is_some_and(Container::is_movie));
        let has_ended = names_a_movie && matches!(stored, Preset::Gif | Preset::Audio);
        self.preset.unwrap_or(if has_ended { Preset::Standard } else { stored })
    }
}

impl Exported {
    /// The first lines of a reply.
    pub(crate) fn opening(&self, reply: &Reply<'_>) -> Vec<Option<Message>> {
        let (seconds, footage) = (tenths(self.verdict.duration), clock(reply.footage));
        let done = match (self.verdict.checks.is_empty(), self.has_picture) {
            _ if self.videos > 1 => message!("done.shorts", count = self.videos, seconds),
            (false, _) if reply.request.earlier.is_some() => message!("done.changed", seconds),
            (true, _) => message!("done.unrendered", seconds, footage),
            (false, true) => message!("done", seconds, footage),
            (false, false) => message!("done.sound", seconds, footage),
        };
        let hidden = self.hidden_titles.iter().map(|text| message!("title.hidden", quote = crate::reply::quote(text)));
        [done].into_iter().chain(damage_in_words(&self.footage)).chain(hidden).map(Some).collect()
    }

    pub(super) fn is_sound_alone(&self) -> bool {
        !self.has_picture && !self.verdict.checks.is_empty()
    }
}

/// Fails if this machine could not render what the template's request asks for. Without one, it is not known what will be
/// rendered.
pub(super) fn check_can_render(timeline: &Timeline, context: &Context) -> Result<()> {
    let Some(commands) = context.planned.as_ref().map(|planned| &planned.commands) else { return Ok(()) };
    let (Some(export), Ok(destination)) = (commands.get::<ExportVideo>(), context.destination()) else { return Ok(()) };
    let (cut, preset) = (timeline.stringout(), export.preset_for(timeline, &destination));
    // Uncut footage can be too long for a GIF that its cut will fit.
    let target = ExportTarget::new(&cut, preset, destination.named_container())
        .or_else(|_| ExportTarget::new(&cut, Preset::Standard, None));
    let Some(target) = target.ok().filter(|_| destination.renders(export.render)) else { return Ok(()) };

    let (subtitles, effects) =
        (commands.get::<GenerateSubtitles>(), commands.iter().filter_map(<AddEffects as super::Variant>::of).last());
    let keeps_subtitles = cut.subtitles().is_some() && !commands.any(|it: &RemoveLayers| it.subtitles);
    let delivery = subtitles.and_then(|it| it.delivery).unwrap_or(cut.subtitle_settings.delivery);
    let has_titles =
        effects.and_then(|it| it.titles.as_ref()).map_or(!cut.track(TrackKind::Titles).is_empty(), |it| !it.is_empty());
    let had_text_mark = cut.watermark().is_some_and(|watermark| matches!(watermark.mark, Mark::Text(_)));
    let has_text_mark =
        effects.map_or(had_text_mark, |it| it.watermark_text.is_some() || had_text_mark && it.watermark.is_none());
    let burns_text =
        (subtitles.is_some() || keeps_subtitles) && delivery == Delivery::Burned || has_titles || has_text_mark;
    Ok(context.engine.check_can_render(&cut, target, burns_text, &context.job)?)
}

pub(super) fn check_assets(sequence: &Sequence, context: &Context) -> Result<()> {
    let music = sequence.music().map(|music| &music.path);
    if let Some(path) = sequence.assets().map(|asset| &asset.path).chain(music).find(|path| !path.exists()) {
        return Err(message!("asset.missing", path).into());
    }
    for asset in sequence.assets() {
        if context.input(&asset.path)?.digest != asset.digest {
            return Err(message!("asset.changed", path = &asset.path).into());
        }
    }
    Ok(())
}
