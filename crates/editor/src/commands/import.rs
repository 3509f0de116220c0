//! `open_timeline`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clipwright_harness::Output;
use clipwright_media::footage::{FileOrder, timeline_of};
use clipwright_media::write_black_photo;
use clipwright_messages::{Message, message};
use clipwright_timeline::exchange::{Imported, Lost, ResolvedMedia};
use clipwright_timeline::{Kind, Source, file_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, Reply, Result, Stage};

/// Starts a timeline from an OpenTimelineIO (.otio) file, and names what in it cannot be rendered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OpenTimeline {
    pub(crate) timeline_path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Opened {
    pub(crate) lost: Vec<Lost>,
}

impl Command for OpenTimeline {
    const NAME: &'static str = "open_timeline";
    const STAGE: Stage = Stage::Open;
    type Data = Opened;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Opened>> {
        let path = &context.readable(&self.timeline_path)?;
        let refuse = |why| message!("file.refused", path, why);
        let mut imported = Imported::read(&clipwright_media::read_text(path)?).map_err(refuse)?;
        let places = locate(&imported, path, context).map_err(refuse)?;
        let mut seen = std::collections::BTreeSet::new();
        let footage = imported.pieces.iter().map(|piece| places[&piece.target].clone());
        let footage: Vec<_> = footage.filter(|file| seen.insert(file.clone())).collect();
        let media = context.gather(&footage, FileOrder::Given)?.media;
        let uncut = timeline_of(&media)?.stringout();
        imported.music.as_ref().map(|music| context.open(&places[&music.target])).transpose()?;
        let file = |(target, place): (String, PathBuf)| match uncut.sources.iter().find(|source| source.path == place) {
            Some(source) => Ok((target, source.clone())),
            None => context
                .input(&place)
                .map(|it| (target, Source { path: it.path, digest: it.digest, ..Source::default() })),
        };
        let found = ResolvedMedia {
            format: uncut.format,
            files: places.into_iter().map(file).collect::<Result<_>>()?,
            black: imported.has_gaps().then(|| black(context)).transpose()?,
            details: context.details(&uncut, &media, false)?,
        };
        edit.open(imported.relinked(&found).map_err(refuse)?);
        Ok(Output::new(
            format!("{} thing(s) in it cannot be rendered.", imported.lost.len()),
            Opened { lost: imported.lost },
        ))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        reply.footage = reply.cut.duration;
        let lost = Opened::deserialize(data)?.lost.into_iter();
        reply.say_list("lost", lost.map(|lost| Message::of_variant("loss", &lost.what).with("name", lost.name)));
        Ok(())
    }
}

/// A file that the user named stands in for one of the same name.
fn locate(imported: &Imported, timeline: &Path, context: &Context) -> Result<BTreeMap<String, PathBuf>, Message> {
    let (mut found, mut missing) = (BTreeMap::new(), Vec::new());
    for target in imported.targets() {
        let places = Imported::places(&target, timeline.parent().unwrap_or(timeline));
        let name = file_name(&places[1]);
        let named = context.call.attachments().iter().flat_map(|file| [file.path.clone(), file.path.join(&name)]);
        let candidates = places.into_iter().chain(named.filter(|path| file_name(path) == name));
        match candidates.filter_map(|place| context.call.readable(&place).ok()).find(|place| place.is_file()) {
            Some(place) => drop(found.insert(target, place)),
            None => missing.push(name),
        }
    }
    if missing.is_empty() {
        return Ok(found);
    }
    missing.truncate(10);
    Err(message!("timeline.media_missing", names = missing.join(", ")))
}

/// A photo to show in the gaps.
fn black(context: &Context) -> Result<Source> {
    let path = context.call.folder().join("black.bmp");
    write_black_photo(&path)?;
    let input = context.input(&path)?;
    Ok(Source { path: input.path, digest: input.digest, kind: Kind::Photo, frames: 1, ..Source::default() })
}
