//! `export_video`: renders, checks, and only then publishes.

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_harness::{Artifact, ErrorKind, Output, ToolError};
use clipwright_media::Error;
use clipwright_media::render::{Damage, Preset, Rendered, Target, Text, Verdict};
use clipwright_timeline::exchange::{Details, Uncarried, uncarried};
use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{Timeline, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::Fault;
use super::companions::{self, Companion};
use super::footage_notes::FootageNotes;
use super::pictures::Pictures;
use super::{Bench, Result, VideoTool};
use crate::output::{Destination, Publisher, Remedy};
use crate::wishes::TimelineFormat;

/// Renders the timeline, or each of its shorts, and measures the result. Beside it go an OTIO timeline, any subtitles,
/// and any composed music.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ExportVideo {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// It changes no shape: `reframe_video` does.
    preset: Option<Preset>,
    /// More timelines to write.
    timelines: Vec<TimelineFormat>,
    /// False writes only the timelines and the subtitles.
    render: Option<bool>,
    /// Only the user can set this. By default, where the request said.
    output_path: Option<PathBuf>,
    /// Replace existing files. Only the user can set this.
    overwrite: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Exported {
    /// Each video, followed by what goes with it, and then the copies of any subtitles of the user's that it replaced.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) videos: usize,
    pub(crate) dissolves: usize,
    pub(crate) has_picture: bool,
    /// How any subtitles came to be delivered.
    pub(crate) subtitles: Delivery,
    /// What other editors do not get from the timelines.
    pub(crate) uncarried: Vec<Uncarried>,
    #[serde(flatten)]
    pub(crate) footage: FootageNotes,
    /// Of the longest video; with no render, only its length.
    #[serde(flatten)]
    pub(crate) verdict: Verdict,
}

/// One video and its files.
struct Parcel {
    timeline: Timeline,
    text: Text,
    /// `None` if it is not rendered.
    target: Option<Target>,
    destination: Destination,
    companions: Vec<Companion>,
}

impl VideoTool for ExportVideo {
    const NAME: &'static str = "export_video";
    type Data = Exported;

    fn run(mut self, bench: &Bench) -> Result<Output<Exported>> {
        let destination = self.destination(bench)?;
        let edit = bench.edit(self.video_path.take())?;
        let (timeline, session) = (&edit.timeline, bench.context.folder());
        let destination = destination.named_after(timeline.sources.first().map(|source| source.path.as_path()));
        let media = bench.sources(timeline)?;
        let details = companions::details(timeline, &media, bench)?;
        check_assets(timeline, bench)?;
        let videos = timeline.videos();
        let numbers = (1..).map(|number| (videos.len() > 1).then_some(number));
        let parcels = videos
            .iter()
            .zip(numbers)
            .map(|(video, number)| self.parcel(video, &details, &destination, number, session));
        let parcels: Vec<_> = parcels.collect::<Result<_>>()?;
        let artifacts: Vec<_> = parcels.iter().flat_map(Parcel::artifacts).collect();
        let targets: Vec<_> = artifacts.iter().map(|artifact| artifact.path.as_path()).collect();
        let sources = bench.context.attachments();
        let publisher = Publisher { destination, sources, receipt: session.join("published.json") };
        publisher.prepare(&targets)?;

        let (work, mut finished, mut verdicts) = (empty_folder(session)?, Vec::new(), Vec::new());
        let mut damage = Vec::new();
        for (number, parcel) in parcels.iter().enumerate() {
            let (verdict, shown) = parcel.make(&work.path().join(number.to_string()), &mut finished, bench)?;
            verdicts.push(verdict);
            damage.extend(shown);
        }
        let footage = FootageNotes::of(timeline, &media, &damage, bench)?;
        let is_spared = |path: &PathBuf| {
            targets.contains(&path.as_path())
                || publisher.destination.check_free(path, sources, Remedy::Rename).is_err()
        };
        let (mut stale, mut kept) = (Vec::new(), Vec::new());
        for Parcel { destination, companions, .. } in &parcels {
            let old: Vec<_> = companions::stale(destination).into_iter().filter(|path| !is_spared(path)).collect();
            let replaced = companions.iter().filter(|it| it.kind == companions::SUBTITLES).map(|it| &it.path);
            for path in old.iter().chain(replaced) {
                kept.extend(companions::back_up(path, destination).map_err(Error::at(path))?);
            }
            stale.extend(old);
        }
        // A video comes after its companions: once it is there, all is.
        publisher.publish(&finished.into_iter().zip(targets.iter().copied()).rev().collect::<Vec<_>>(), &bench.job)?;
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
            videos: videos.len(),
            dissolves: timeline.clips.iter().filter(|clip| clip.dissolve.is_some()).count(),
            has_picture: parcels.iter().any(|parcel| parcel.target.is_some_and(|target| target.has_picture)),
            subtitles: parcels.first().map_or(Delivery::File, Parcel::subtitles),
            uncarried: uncarried(timeline),
            footage,
            verdict,
        };
        Ok(Output { artifacts: artifacts.clone(), ..edit.output(content, data)? })
    }
}

impl ExportVideo {
    /// The arguments of a call that the user wrote are already in the request's destination.
    fn destination(&self, bench: &Bench) -> Result<Destination, ToolError> {
        let request = bench.context.request();
        if request.call.is_none() && (self.output_path.is_some() || self.overwrite) {
            return Err(ToolError::new(ErrorKind::Denied, "only the user can set output_path and overwrite"));
        }
        bench.destination().ok_or_else(|| ToolError::bad_input("the request does not say where the video goes"))
    }

    fn parcel(
        &self,
        timeline: &Timeline,
        details: &Details,
        named: &Destination,
        number: Option<usize>,
        session: &Path,
    ) -> Result<Parcel> {
        let named_format = TimelineFormat::of(&named.video);
        let (container, renders) = (named.named_container(), named.renders(self.render));
        let target = renders.then(|| Target::new(timeline, self.preset.unwrap_or_default(), container)).transpose()?;
        let destination = named.for_output(number, target.map(|target| target.container));
        let rate =
            target.map(|target| target.rate_for(timeline.format.rate)).filter(|rate| *rate != timeline.format.rate);
        let timeline = rate.map_or_else(|| timeline.clone(), |rate| timeline.at_rate(rate));
        let text = Text::of(&timeline)?;
        let formats: Vec<_> = self.timelines.iter().copied().chain(named_format).collect();
        let companions = companions::of(&timeline, details, &text, &formats, &destination, session)?;
        Ok(Parcel { timeline, text, target, destination, companions })
    }
}

impl Parcel {
    fn artifacts(&self) -> Vec<Artifact> {
        let kind = |target: Target| if target.has_picture { "video" } else { "audio" };
        let video = self.target.map(|target| (kind(target), &self.destination.video));
        let files = video.into_iter().chain(self.companions.iter().map(|companion| (companion.kind, &companion.path)));
        files.map(|(kind, path)| Artifact { kind: kind.to_owned(), path: path.clone() }).collect()
    }

    fn subtitles(&self) -> Delivery {
        match (self.timeline.subtitles.as_ref().map(|captions| captions.delivery), self.target) {
            (Some(Delivery::Burned), Some(target)) if target.has_picture => Delivery::Burned,
            (Some(Delivery::Track), Some(target)) if target.container.is_movie() => Delivery::Track,
            _ => Delivery::File,
        }
    }

    /// Makes its files in `folder`, and adds them to `finished` in the order of its artifacts.
    fn make(&self, folder: &Path, finished: &mut Vec<PathBuf>, bench: &Bench) -> Result<(Verdict, Vec<Damage>)> {
        fs::create_dir(folder).map_err(Error::at(folder))?;
        let mut verdict = Verdict { duration: self.timeline.seconds(), ..Verdict::default() };
        let mut damage = Vec::new();
        if let Some(target) = self.target {
            let video;
            let (engine, session) = (&bench.engine, bench.context.folder());
            let (mut pictures, key) = (Pictures::of(session), engine.picture_key(&self.timeline, &self.text, target));
            let same = key.as_ref().and_then(|key| pictures.video_with(key));
            Rendered { path: video, verdict, damage } =
                engine.render(&self.timeline, &self.text, target, same, folder, &bench.job)?;
            refuse_if_faulty(&video, &verdict, session)?;
            // A copied picture is not decoded, so its damage would go untold.
            key.filter(|_| damage.is_empty())
                .map(|key| pictures.note(key, &video, &self.destination.video))
                .transpose()?;
            finished.push(video);
        }
        for (number, companion) in self.companions.iter().enumerate() {
            let path = folder.join(format!("companion-{number}"));
            companion.write(&path).map_err(Error::at(&path))?;
            finished.push(path);
        }
        Ok((verdict, damage))
    }
}

fn check_assets(timeline: &Timeline, bench: &Bench) -> Result<()> {
    for asset in timeline.effects.assets() {
        if bench.input(&asset.path)?.digest != asset.digest {
            return Err(Fault::bad_input(format!(
                "{} has changed since it was added; add it again",
                asset.path.display()
            )));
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
    Err(Error::failed(format!("the render failed its check ({}); it is kept as {}", faults.join("; "), kept.display())))
}
