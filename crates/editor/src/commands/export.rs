//! `export_video`: renders, checks, and only then publishes.

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_harness::{Artifact, ErrorKind, Output};
use clipwright_media::Error;
use clipwright_media::render::{Container, Damage, ExportTarget, Rendered, Text, Verdict};
use clipwright_messages::{Message, message};
use clipwright_timeline::exchange::{Details, RenderOnlyFeature, render_only_features};
use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{Mark, Preset, Sequence, Timeline, TimelineFormat, TrackKind, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::footage_notes::FootageNotes;
use super::picture_cache::PictureCache;
use super::sidecars::{self, Sidecar};
use super::{
    AddEffects, AddTransitions, Command, Context, Edit, GenerateSubtitles, RemoveLayers, Reply, Result, SelectSegments,
    Stage,
};
use crate::context::CommandError;
use crate::inputs::has_extension;
use crate::output::{Destination, Publisher, Remedy};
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

/// One video and its files.
struct Deliverable {
    sequence: Sequence,
    text: Text,
    /// `None` if it is not rendered.
    target: Option<ExportTarget>,
    destination: Destination,
    sidecars: Vec<Sidecar>,
}

impl Command for ExportVideo {
    const NAME: &'static str = "export_video";
    const TAKES_VIDEO: bool = true;
    type Data = Exported;

    fn stage(&self) -> Stage {
        Stage::Export
    }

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
        let details = sidecars::details(&all, &media, formats.contains(&TimelineFormat::Premiere), context)?;
        check_assets(&all, context)?;
        let rendering = destination.renders(self.render).then_some(preset);
        let deliverable = |(number, sequence)| {
            let named = (&destination, (videos > 1).then_some(number));
            Deliverable::of(sequence, rendering, &formats, &details, named, session)
        };
        let deliverables: Vec<_> = (1..).zip(&timeline.sequences).map(deliverable).collect::<Result<_>>()?;
        let artifacts: Vec<_> = deliverables.iter().flat_map(Deliverable::artifacts).collect();
        let targets: Vec<_> = artifacts.iter().map(|artifact| artifact.path.as_path()).collect();
        let sources = context.call.attachments();
        let publisher = Publisher { destination, sources, receipt: session.join("published.json") };
        publisher.prepare(&targets)?;

        let (work, mut finished, mut verdicts) = (empty_folder(session)?, Vec::new(), Vec::new());
        let mut damage = Vec::new();
        for (number, deliverable) in deliverables.iter().enumerate() {
            let (verdict, shown) = deliverable.make(&work.path().join(number.to_string()), &mut finished, context)?;
            verdicts.push(verdict);
            damage.extend(shown);
        }
        let footage = FootageNotes::of(&all, &media, &damage, context)?;
        let is_spared = |path: &PathBuf| {
            targets.contains(&path.as_path())
                || publisher.destination.check_free(path, sources, Remedy::Rename).is_err()
        };
        let (mut stale, mut kept) = (Vec::new(), Vec::new());
        for Deliverable { destination, sidecars, .. } in &deliverables {
            let old: Vec<_> = sidecars::stale(destination).into_iter().filter(|path| !is_spared(path)).collect();
            let replaced = sidecars.iter().filter(|it| it.kind == sidecars::SUBTITLES).map(|it| &it.path);
            for path in old.iter().chain(replaced) {
                kept.extend(sidecars::back_up(path, destination).map_err(Error::at(path))?);
            }
            stale.extend(old);
        }
        // A video comes after its sidecars: once it is there, all is.
        publisher
            .publish(&finished.into_iter().zip(targets.iter().copied()).rev().collect::<Vec<_>>(), &context.job)?;
        stale.iter().for_each(|path| drop(fs::remove_file(path)));

        let verdict = verdicts.into_iter().max_by(|a, b| a.duration.total_cmp(&b.duration)).unwrap_or_default();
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
            files: targets.iter().map(|path| path.to_path_buf()).chain(kept).collect(),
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
        Ok(Output { artifacts: artifacts.clone(), ..Output::new(content, data) })
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Exported { files, preset, dissolves, has_picture, uncarried, footage, verdict, .. } =
            Exported::deserialize(data)?;
        if reply.request.earlier.is_none() {
            footage.tell_unheard_sound(reply);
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
        [done].into_iter().chain(self.footage.damage_in_words()).chain(hidden).map(Some).collect()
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

impl Deliverable {
    /// Without a preset it is not rendered. `named` is the request's destination, and which of several videos this is.
    fn of(
        sequence: &Sequence,
        preset: Option<Preset>,
        formats: &[TimelineFormat],
        details: &Details,
        (named, number): (&Destination, Option<usize>),
        session: &Path,
    ) -> Result<Self> {
        let target = preset.map(|preset| ExportTarget::new(sequence, preset, named.named_container())).transpose()?;
        let destination = named.for_output(number, target.map(|target| target.container));
        let rate =
            target.map(|target| target.rate_for(sequence.format.rate)).filter(|rate| *rate != sequence.format.rate);
        let sequence = rate.map_or_else(|| sequence.clone(), |rate| sequence.at_rate(rate));
        let text = Text::of(&sequence)?;
        let sidecars = sidecars::of(&sequence, details, &text, formats, &destination, session)?;
        Ok(Self { sequence, text, target, destination, sidecars })
    }

    fn artifacts(&self) -> Vec<Artifact> {
        let kind = |target: ExportTarget| if target.has_picture { "video" } else { "audio" };
        let video = self.target.map(|target| (kind(target), &self.destination.video));
        let files = video.into_iter().chain(self.sidecars.iter().map(|sidecar| (sidecar.kind, &sidecar.path)));
        files.map(|(kind, path)| Artifact { kind: kind.to_owned(), path: path.clone() }).collect()
    }

    fn subtitles(&self) -> Delivery {
        match (self.sequence.subtitles().map(|captions| captions.delivery), self.target) {
            (Some(Delivery::Burned), Some(target)) if target.has_picture => Delivery::Burned,
            (Some(Delivery::Track), Some(target)) if target.container.is_movie() => Delivery::Track,
            _ => Delivery::File,
        }
    }

    /// Makes its files in `folder`, and adds them to `finished` in the order of its artifacts.
    fn make(&self, folder: &Path, finished: &mut Vec<PathBuf>, context: &Context) -> Result<(Verdict, Vec<Damage>)> {
        fs::create_dir(folder).map_err(Error::at(folder))?;
        let mut verdict = Verdict { duration: self.sequence.seconds(), ..Verdict::default() };
        let mut damage = Vec::new();
        if let Some(target) = self.target {
            let video;
            let (engine, session) = (&context.engine, context.call.folder());
            let (mut pictures, key) =
                (PictureCache::of(session), engine.picture_key(&self.sequence, &self.text, target));
            let same = key.as_ref().and_then(|key| pictures.video_with(key));
            Rendered { path: video, verdict, damage } =
                engine.render(&self.sequence, &self.text, target, same, folder, &context.job)?;
            refuse_if_faulty(&video, &verdict, session)?;
            // A copied picture is not decoded, so its damage would go untold.
            key.filter(|_| damage.is_empty())
                .map(|key| pictures.note(key, &video, &self.destination.video))
                .transpose()?;
            finished.push(video);
        }
        for (number, sidecar) in self.sidecars.iter().enumerate() {
            let path = folder.join(format!("sidecar-{number}"));
            sidecar.write(&path).map_err(Error::at(&path))?;
            finished.push(path);
        }
        Ok((verdict, damage))
    }
}

fn check_assets(sequence: &Sequence, context: &Context) -> Result<()> {
    for asset in sequence.assets() {
        if context.input(&asset.path)?.digest != asset.digest {
            return Err(message!("asset.changed", path = &asset.path).into());
        }
    }
    Ok(())
}

/// The name is fixed, so that what a killed render left behind is found and removed.
fn empty_folder(session: &Path) -> Result<tempfile::TempDir, Error> {
    const NAME: &str = ".tmp-render";
    let _ = fs::remove_dir_all(session.join(NAME));
    tempfile::Builder::new().prefix(NAME).rand_bytes(0).tempdir_in(session).map_err(Error::at(session))
}

/// A render that fails a check does not get the output's name, but is kept for the user to look at.
fn refuse_if_faulty(video: &Path, verdict: &Verdict, session: &Path) -> Result<(), Error> {
    let failed = verdict.checks.iter().filter(|check| !check.passed);
    let faults: Vec<_> = failed.map(|check| format!("{}: {}", check.name, check.detail)).collect();
    if faults.is_empty() {
        return Ok(());
    }
    let kept = session.join("failed-check").with_extension(video.extension().unwrap_or_default());
    fs::rename(video, &kept).map_err(Error::at(&kept))?;
    Err(Error::Failed(message!("export.failed_check", faults = faults.join("; "), kept = &kept)))
}
