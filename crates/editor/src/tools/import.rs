//! `open_timeline`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clipwright_harness::Output;
use clipwright_media::Error;
use clipwright_timeline::exchange::{Imported, Lost, Own, Piece};
use clipwright_timeline::{Format, Kind, Music, Operation, Sound, Source, Span, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, TimelineView, VideoTool, companions};

/// Starts a timeline from an OpenTimelineIO (.otio) file, and names what in it cannot be rendered.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OpenTimeline {
    timeline_path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Opened {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) lost: Vec<Lost>,
}

/// Each target of the timeline file, and where it was found.
type Found = BTreeMap<String, PathBuf>;

impl VideoTool for OpenTimeline {
    const NAME: &'static str = "open_timeline";
    type Data = Opened;

    fn run(self, bench: &Bench) -> Result<Output<Opened>> {
        let path = bench.context.readable(&self.timeline_path)?;
        let refuse = |why: String| Fault::bad_input(format!("{} {why}", path.display()));
        let mut imported = Imported::read(&crate::text::read(&path)?).map_err(refuse)?;
        let found = locate(&imported, &path, bench).map_err(refuse)?;

        let mut files: Vec<_> = imported.pieces.iter().map(|piece| found[&piece.target].clone()).collect();
        let mut seen = std::collections::BTreeSet::new();
        files.retain(|file| seen.insert(file.clone()));
        let mut edit = bench.edit_anew(&files)?;
        let details = companions::details(&edit.timeline, &bench.sources(&edit.timeline)?, bench)?;
        let (usual, mut sources) = (edit.timeline.format, edit.timeline.sources.clone());
        let format = imported
            .own
            .as_ref()
            .map_or(Format { rate: imported.rate.unwrap_or(usual.rate), ..usual }, |own| own.format);
        if !is_plausible(format) {
            return Err(refuse("has a size or rate that no video has; export it again".to_owned()));
        }
        for source in &mut sources {
            source.frames = format.rate.frame_at(usual.rate.time_of(source.frames)).max(1);
        }
        if let Some(own) = &imported.own {
            sources = in_own_order(sources, own, &found, bench)?;
        }
        if imported.has_gaps() {
            sources.push(black(bench)?);
        }
        let source_of = |piece: Option<&Piece>| {
            let place = piece.and_then(|piece| {
                sources.iter().position(|source| source.frames > 0 && source.path == found[&piece.target])
            });
            place.unwrap_or(sources.len() - 1)
        };
        let clips = imported.clips(&sources, &details, format.rate, source_of).map_err(refuse)?;
        if clips.is_empty() {
            return Err(refuse("has no clip that lasts a frame".to_owned()));
        }
        edit.apply(Operation::Open { format, sources });
        edit.apply(Operation::SetClips { clips });
        add_layers(&mut edit, &imported, &found, bench)?;
        bench.check_can_render(&edit.timeline)?;

        imported.lost.sort();
        imported.lost.dedup();
        let timeline = TimelineView::of(&edit.timeline);
        let content = format!("{} {} thing(s) in it cannot be rendered.", timeline.summary(), imported.lost.len());
        edit.output(content, Opened { timeline, lost: imported.lost })
    }
}

/// A file that the user named stands in for one of the same name.
fn locate(imported: &Imported, timeline: &Path, bench: &Bench) -> Result<Found, String> {
    let (mut found, mut missing) = (Found::new(), Vec::new());
    for target in imported.targets() {
        let places = Imported::places(&target, timeline.parent().unwrap_or(timeline));
        let name = file_name(&places[1]);
        let named = bench.context.attachments().iter().flat_map(|file| [file.path.clone(), file.path.join(&name)]);
        let candidates = places.into_iter().chain(named.filter(|path| file_name(path) == name));
        match candidates.filter_map(|place| bench.context.readable(&place).ok()).find(|place| place.is_file()) {
            Some(place) => drop(found.insert(target, place)),
            None => missing.push(name),
        }
    }
    if missing.is_empty() {
        return Ok(found);
    }
    missing.truncate(10);
    Err(format!(
        "uses files that were not found ({}); put them beside it, or name them or their folder too",
        missing.join(", ")
    ))
}

fn is_plausible(Format { width, height, rate }: Format) -> bool {
    [width, height].iter().all(|side| (2..=16384).contains(side) && side % 2 == 0)
        && (0.1..=241.0).contains(&rate.per_second())
}

/// Subtitles go by the order of the sources, so each keeps its place. One that no clip uses any more may have gone,
/// and an empty stand-in holds its place.
fn in_own_order(mut fresh: Vec<Source>, own: &Own, found: &Found, bench: &Bench) -> Result<Vec<Source>> {
    let stand_in = Source { frames: 0, ..fresh[0].clone() };
    let mut sources = Vec::new();
    for known in &own.sources {
        let same = |source: &Source| source.digest == known.digest;
        let place = fresh.iter().position(same).or_else(|| fresh.iter().position(|source| source.path == known.path));
        let Some(source) = place.map(|place| fresh.remove(place)) else {
            sources.push(stand_in.clone());
            continue;
        };
        let mut synced = known.synced.clone();
        for companion in &mut synced {
            (companion.path, companion.digest) = relinked(&companion.path, found, bench)?;
        }
        sources.push(Source { tracks: known.tracks.clone(), language: known.language.clone(), synced, ..source });
    }
    sources.append(&mut fresh);
    Ok(sources)
}

fn add_layers(edit: &mut Edit, imported: &Imported, found: &Found, bench: &Bench) -> Result<()> {
    if let Some(piece) = &imported.music {
        let input = bench.open(&found[&piece.target])?.input;
        // Its own record of the music is finer than whole frames.
        let known = imported.own.as_ref().and_then(|own| own.music.as_ref()).map(|music| music.span);
        let span =
            known.filter(|span| (span.start - piece.start).abs() < 0.1 && span.length() > piece.span.length() - 0.1);
        let span = span.unwrap_or(Span::new(0.0, piece.span.length()).shifted(piece.start));
        edit.apply(Operation::SetMusic { music: Music { path: input.path, digest: input.digest, span } });
    }
    let Some(Own { format, fit, mut effects, sound, captions, .. }) = imported.own.clone() else {
        edit.apply(Operation::SetSound { sound: Sound { mute: imported.is_muted, ..Sound::default() } });
        return Ok(());
    };
    for asset in effects.assets_mut() {
        (asset.path, asset.digest) = relinked(&asset.path, found, bench)?;
    }
    let layers =
        [Operation::SetFrame { format, fit }, Operation::SetEffects { effects }, Operation::SetSound { sound }];
    layers.into_iter().chain(captions.map(Operation::SetSubtitles)).for_each(|layer| edit.apply(layer));
    Ok(())
}

fn relinked(path: &Path, found: &Found, bench: &Bench) -> Result<(PathBuf, String)> {
    let input = bench.input(&found[path.to_string_lossy().as_ref()])?;
    Ok((input.path, input.digest))
}

/// A photo to show in the gaps.
fn black(bench: &Bench) -> Result<Source> {
    const SIDE: u32 = 16;
    const HEADER_BYTES: u32 = 54;
    let pixels = SIDE * SIDE * 3;
    let header = [HEADER_BYTES + pixels, 0, HEADER_BYTES, 40, SIDE, SIDE, 1 | 24 << 16, 0, pixels, 0, 0, 0, 0];
    let bitmap = [b"BM".as_slice(), header.map(u32::to_le_bytes).as_flattened(), &vec![0; pixels as usize]].concat();
    let path = bench.context.folder().join("black.bmp");
    fs::write(&path, bitmap).map_err(Error::at(&path))?;
    let input = bench.input(&path)?;
    Ok(Source { path: input.path, digest: input.digest, kind: Kind::Photo, frames: 1, ..Source::default() })
}
